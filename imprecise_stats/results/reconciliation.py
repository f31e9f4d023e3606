"""Flows after reconciliation."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask
from ..data.fuzzy import FuzzyIntervals
from ..data.intervals import Intervals
from ..solvers.maxmin import Balances, feasible_ranges
from ..solvers.programme import TOLERANCE
from ..solvers.projection import project
from .tables import build_summary


@dataclass(frozen=True, eq=False, repr=False)
class Reconciliation:
    """Flows that meet their balances. Series are indexed by the flows' names.

    Attributes
    ----------
    consistency : float
        The highest membership that all flows can have at once, from 0 to 1.
    flows : FuzzyIntervals
        The measurements.
    names : pandas.Index
    """

    consistency: float
    flows: FuzzyIntervals
    names: pd.Index
    _balances: Balances
    _point: Floats

    @property
    def values(self) -> pd.Series:
        """The leximin values. An open flow that the other values leave undetermined is NaN."""
        return self._series(np.where(self._undetermined, np.nan, self._point), "value")

    @property
    def memberships(self) -> pd.Series:
        """The membership of each value in its measurement. The lowest mark the measurements that disagree most."""
        return self._series(self.flows.membership(self._point), "membership")

    @property
    def least_squares(self) -> pd.Series:
        """Weighted least squares about the cores' middles, with σ in proportion to the supports' widths.

        It may leave the supports. A flow with an open side counts as unmeasured, and is NaN if undetermined.
        """
        return self._series(self._projection, "least squares")

    def cut(self, alpha: float) -> Intervals:
        """The range of each flow when the balances hold and every flow has a membership of at least `alpha`."""
        if alpha > self.consistency + TOLERANCE:
            raise ValueError(
                f"No flows balance at level {alpha:g}; give a level from 0 to the consistency, {self.consistency:.6g}."
            )
        return self._ranges(min(alpha, self.consistency)) if alpha else self._support

    def to_frame(self) -> pd.DataFrame:
        """For each flow: its value and membership, its reconciled range at level 0, and least squares."""
        frame = pd.concat([self.values, self.memberships, self.least_squares], axis=1)
        frame.insert(2, "lower", self._support.lower)
        frame.insert(3, "upper", self._support.upper)
        return frame

    def summary(self) -> Any:
        """The table of `to_frame`, as a statsmodels `Summary`."""
        support = self.flows.support()
        slack = TOLERANCE * self._balances.unit
        outside = (self._projection < support.lower - slack) | (self._projection > support.upper + slack)
        facts = {
            "Flows": f"{len(self.flows):,}",
            "Unmeasured or open": f"{(~self._measured).sum():,}",
            "Balances": f"{len(self._balances.totals):,}",
            "Consistency": f"{self.consistency:.6g}",
        }
        notes = [
            "The values make the least membership as high as it can be, then the next least, and so on. "
            "Lower and upper bound each flow given the balances and all the supports."
        ]
        if self._undetermined.any() or np.isnan(self._projection).any():
            notes.append("A flow shown as nan is not determined by the others.")
        if outside.any():
            notes.append(f"Least squares leaves the measured range of {name_some(self.names[outside])}.")
        return build_summary("Reconciled flows", facts, [self.to_frame()], notes)

    @cached_property
    def _measured(self) -> Mask:
        return np.isfinite(self.flows.upper[:, 0] - self.flows.lower[:, 0])

    @cached_property
    def _undetermined(self) -> Mask:
        # Leximin pins every bounded flow. An open one may take any value that keeps its membership.
        core = self.flows.cut(1)
        return self._movable(~self._measured & (self.flows.membership(self._point) > 1 - 1e-6), core.lower, core.upper)

    @cached_property
    def _projection(self) -> Floats:
        core = self.flows.cut(1)
        middle = np.add(core.lower, core.upper, out=np.zeros(len(core)), where=self._measured) / 2
        found = project(self._balances, middle, self._measured, self._point)
        return np.where(self._movable(~self._measured, -np.inf, np.inf), np.nan, found)

    def _movable(self, free: Mask, lower: Floats | float, upper: Floats | float) -> Mask:
        """Which of the `free` flows can change within the bounds, while the others keep their values."""
        if not free.any():
            return free
        low, high = (np.where(free, end, self._point) for end in (lower, upper))
        low, high = feasible_ranges(self._balances, low, high, self._point, np.flatnonzero(free))
        return high - low > 1e-6 * self._balances.unit

    @cached_property
    def _support(self) -> Intervals:
        return self._ranges(0)

    def _ranges(self, alpha: float) -> Intervals:
        cut = self.flows.cut(alpha)
        return Intervals(*feasible_ranges(self._balances, cut.lower, cut.upper, self._point, np.arange(len(cut))))

    def _series(self, values: Floats, name: str) -> pd.Series:
        return pd.Series(values, self.names, name=name, copy=True)

    def __repr__(self) -> str:
        sizes = f"flows={len(self.flows)}, balances={len(self._balances.totals)}"
        return f"Reconciliation({sizes}, consistency={self.consistency:.6g})"


def name_some(labels: pd.Index, noun: str = "flow", most: int = 8) -> str:
    """Labels as a phrase.

    >>> name_some(pd.Index(["ore", "slag"])), name_some(pd.RangeIndex(3), "balance", most=2)
    ("flow 'ore', flow 'slag'", 'balance 0, balance 1 and 1 more')
    """
    named = ", ".join(f"{noun} {label!r}" for label in labels[:most].tolist())
    return named if len(labels) <= most else f"{named} and {len(labels) - most:,} more"
