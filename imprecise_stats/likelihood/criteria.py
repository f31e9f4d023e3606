"""The three criteria: what one interval, and one observation, adds to the log-likelihood.

A criterion may have kinks. Near one, an interval's term is a smooth function minus weight · |d|, and the criterion
tells the solver of each d, its slack, so that the solver can land on the kink exactly.
"""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import ClassVar

import numpy as np

from ..arrays import Floats, Mask
from ..families.law import Local
from . import normal_bands
from .density import EDGE, density, extreme, follow_turning_point, height
from .jets import mixture
from .probability import probability
from .rows import Rows


class Criterion(ABC):
    name: ClassVar[str]
    #: Whether an observation's term is the mass-weighted sum of its intervals' terms.
    linear: ClassVar[bool] = True

    @abstractmethod
    def terms(self, local: Local, rows: Rows, order: int) -> tuple[Floats, Floats | None]:
        """The jet of each interval's term, and its slacks, a row for each kind of kink; infinite for no kink."""

    @abstractmethod
    def cusps(self, rows: Rows) -> tuple[Floats, float]:
        """For a density with a cusp: the values of t at which it puts a kink in each term, and that kink's weight."""

    def kinks(self, local: Local, rows: Rows) -> tuple[Floats, Floats | float]:
        """The jets of the slacks, one for each kind of kink, and their weights."""
        t, weight = self.cusps(rows)
        jets = np.zeros((len(t), 6, t.shape[1]))
        jets[:, 0], jets[:, 1], jets[:, 2] = local.z(t), -1, t
        return jets, weight

    def observations(self, local: Local, rows: Rows, jet: Floats, order: int) -> Floats:
        """The jet of each observation's term, from those of its intervals."""
        if rows.starts is None or rows.mass is None:
            return jet
        return np.add.reduceat(jet * rows.mass, rows.starts, axis=1)

    def _cusp_slacks(self, local: Local, rows: Rows, order: int) -> Floats | None:
        return local.z(self.cusps(rows)[0]) if order and local.standard.cusp and rows.inner is None else None


class Extreme(Criterion):
    """A criterion that picks one value from each interval."""

    @abstractmethod
    def select(self, local: Local, rows: Rows) -> Floats:
        """The value of t that each interval's term is taken at."""


class Robust(Extreme):
    """The least log density on the interval. It has a kink where the two ends change places."""

    name = "robust"
    troughs: ClassVar[bool] = True

    def select(self, local: Local, rows: Rows) -> Floats:
        return self._worst(local, rows)[0]

    def terms(self, local: Local, rows: Rows, order: int) -> tuple[Floats, Floats | None]:
        if rows.inner:
            return normal_bands.lowest(local, rows) + rows.shift, None
        t, value, lead, inside = self._worst(local, rows)
        jet = density(local, t, order, value)
        jet[0] += rows.shift
        if not order or local.standard.cusp:
            return jet, (lead[None] if order else None)
        width = rows.upper - rows.lower
        slack = lead / (2 * width)
        if width.min() < 1e-10 / local.tau:
            slack[width < 1e-10 / local.tau] = np.inf
        if inside is not None:
            follow_turning_point(local, t, jet, inside)
            slack[inside] = np.inf
        return jet, slack[None]

    def cusps(self, rows: Rows) -> tuple[Floats, float]:
        return ((rows.lower + rows.upper) / 2)[None], 1.0

    def kinks(self, local: Local, rows: Rows) -> tuple[Floats, Floats | float]:
        if local.standard.cusp:
            return super().kinks(local, rows)
        # Divided by the width, a slack measures the way to the kink alike for wide and narrow rows.
        width, count = rows.upper - rows.lower, len(rows.lower)
        both = density(local.take(np.arange(-count, count)), np.concatenate([rows.lower, rows.upper]), 2)
        return ((both[:, :count] - both[:, count:]) / (2 * width))[None], width

    def _worst(self, local: Local, rows: Rows) -> tuple[Floats, Floats, Floats, Mask | None]:
        low, high = height(local, rows.lower), height(local, rows.upper)
        lead = low - high
        if local.standard.cusp:
            lead = np.nan_to_num(local.z(self.cusps(rows)[0][0]))
        t, value = np.where(lead >= 0, rows.upper, rows.lower), np.minimum(low, high)
        return t, value, lead, extreme(local, rows.lower, rows.upper, t, value, -1) if self.troughs else None


class RobustAtEnds(Robust):
    """The smaller log density of the two ends, which is the robust criterion unless a trough lies between them."""

    troughs = False


class RobustAtEdge(Robust):
    """The robust criterion where rows reach an end of the support, for shapes whose density is not 0 there.

    It agrees with `Robust` at those shapes, and goes on smoothly beyond them, where `Robust` is −∞.
    """

    def terms(self, local: Local, rows: Rows, order: int) -> tuple[Floats, Floats | None]:
        return super().terms(local, self._inside(rows), order)

    def kinks(self, local: Local, rows: Rows) -> tuple[Floats, Floats | float]:
        return super().kinks(local, self._inside(rows))

    def _inside(self, rows: Rows) -> Rows:
        return replace(rows, lower=rows.lower.clip(-EDGE, EDGE), upper=rows.upper.clip(-EDGE, EDGE))


class Optimistic(Extreme):
    """The greatest log density on the interval."""

    name = "optimistic"

    def select(self, local: Local, rows: Rows) -> Floats:
        return self._best(local, rows)[0]

    def terms(self, local: Local, rows: Rows, order: int) -> tuple[Floats, Floats | None]:
        if rows.inner:
            jet = normal_bands.highest(local, rows, order)
        else:
            t, value, inside = self._best(local, rows)
            jet = density(local, t, order, value)
            if order and inside is not None:
                follow_turning_point(local, t, jet, inside)
        jet[0] += rows.shift
        return jet, self._cusp_slacks(local, rows, order)

    def cusps(self, rows: Rows) -> tuple[Floats, float]:
        return np.array([rows.lower, rows.upper]), 0.5

    def _best(self, local: Local, rows: Rows) -> tuple[Floats, Floats | None, Mask | None]:
        if not local.standard.unimodal:
            low, high = height(local, rows.lower), height(local, rows.upper)
            t, value = np.where(low >= high, rows.lower, rows.upper), np.maximum(low, high)
            return t, value, extreme(local, rows.lower, rows.upper, t, value, 1)
        peak = local.standard.peaks(local.axis.tilt / local.tau)[0]
        mode = (peak + local.eta) / local.tau
        t = np.minimum(np.maximum(rows.lower, mode), rows.upper)
        if local.standard.cusp:
            return t, None, (local.z(rows.lower) < 0) & (local.z(rows.upper) >= 0)
        # A row that the mode just touches counts as holding it, so that a plateau shows as flat from its edge too.
        return t, None, (np.abs(t - mode) < 1e-9 / local.tau) & (rows.lower < rows.upper) if np.isfinite(peak) else None


class Censored(Criterion):
    """The log probability of the interval, divided by that of the truncation window."""

    name = "censored"
    linear = False

    def terms(self, local: Local, rows: Rows, order: int) -> tuple[Floats, Floats | None]:
        if rows.inner:
            return normal_bands.plausibility(local, rows, order), None
        return probability(local, rows, order), self._cusp_slacks(local, rows, order)

    def cusps(self, rows: Rows) -> tuple[Floats, float]:
        # Inside a mixture a cusp has no fixed weight, so the solver is told only of those that stand alone.
        alone = np.isfinite(centre := (rows.lower + rows.upper) / 2) & (True if rows.mass is None else rows.mass == 1)
        return np.where(alone, centre, np.inf)[None], 1.0

    def _cusp_slacks(self, local: Local, rows: Rows, order: int) -> Floats | None:
        """Seen from outside, a narrow interval is as good as a point. Inside one the term is smooth."""
        slacks = super()._cusp_slacks(local, rows, order)
        if slacks is not None:
            reach = local.tau * (rows.upper - rows.lower) / 2
            slacks[(np.abs(slacks) < reach) | (reach > 0.15)] = np.inf
        return slacks

    def observations(self, local: Local, rows: Rows, jet: Floats, order: int) -> Floats:
        if rows.starts is not None and rows.mass is not None:
            jet, local = mixture(jet, np.log(rows.mass), rows.starts), local.take(rows.starts)
        return jet - probability(local, rows.window, order) if rows.window else jet


CRITERIA = {criterion.name: criterion for criterion in (Robust(), Optimistic(), Censored())}
