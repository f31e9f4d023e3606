"""Every kind of data as one thing: observations, each a set of weighted intervals."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..data.base import ImpreciseData
from ..data.evidential import EvidentialIntervals
from ..data.fuzzy import FuzzyIntervals
from ..data.intervals import Intervals
from .ties import tally

Ends = tuple[Floats, Floats]


class Rule(NamedTuple):
    """A quadrature rule on [0, 1]."""

    nodes: Floats
    weights: Floats


def gauss(count: int) -> Rule:
    nodes, weights = np.polynomial.legendre.leggauss(count)
    return Rule((nodes + 1) / 2, weights / 2)


@dataclass(frozen=True)
class Sample:
    """Observations in the data's own units. Each has one or more pieces, which are sorted by `owner`.

    A piece is an interval or, where `inner` is given, the band of a fuzzy interval between two levels: all the cuts
    from (`lower`, `upper`) in to `inner`, evenly weighted.
    """

    lower: Floats
    upper: Floats
    #: For each observation; None stands for ones.
    weight: Floats | None = None
    #: For each piece, its observation and its share of it. None where every observation is one piece.
    owner: Indices | None = None
    mass: Floats | None = None
    inner: Ends | None = None
    #: The cuts that stand for each band. Without a rule, bands are integrated in closed form.
    rule: Rule | None = None
    #: For each observation: its covariates, its truncation window, and its position in the user's data.
    design: Floats | None = None
    window: Ends | None = None
    position: Indices | None = None

    @classmethod
    def of(cls, data: ImpreciseData) -> Sample:
        weight = data.weights if data.weighted else None
        if isinstance(data, EvidentialIntervals):
            return cls(data.lower, data.upper, weight, data.observation, data.mass)
        if isinstance(data, FuzzyIntervals):
            bands, inner = len(data.levels) - 1, (data.lower[:, 1:].ravel(), data.upper[:, 1:].ravel())
            owner = np.repeat(np.arange(len(data)), bands) if bands > 1 else None
            mass = np.tile(np.diff(data.levels), len(data)) if bands > 1 else None
            return cls(data.lower[:, :-1].ravel(), data.upper[:, :-1].ravel(), weight, owner, mass, inner)
        assert isinstance(data, Intervals)
        return cls(data.lower, data.upper, weight)

    def __len__(self) -> int:
        """The number of observations."""
        return len(self.lower) if self.owner is None else int(self.owner[-1]) + 1

    @property
    def plain(self) -> bool:
        """Whether each observation is one interval."""
        return self.owner is None and self.inner is None

    @cached_property
    def nobs(self) -> float:
        return float(len(self) if self.weight is None else self.weight.sum())

    @cached_property
    def fractional(self) -> bool:
        """Whether a weight is no count. Shares times the size of the sample are counts but for rounding."""
        weight = self.weight
        return weight is not None and bool((np.abs(weight - np.rint(weight)) > 1e-12 * weight).any())

    @cached_property
    def exact(self) -> bool:
        """Whether every observation is one exact value, so that all the criteria are the ordinary likelihood."""
        return bool((self.hull[0] == self.hull[1]).all())

    @cached_property
    def starts(self) -> Indices:
        """Where each observation's pieces begin, and where the last end."""
        edges = np.arange(len(self) + 1)
        return edges if self.owner is None else np.searchsorted(self.owner, edges)

    @cached_property
    def points(self) -> Mask:
        """The observations that are made of exact values alone."""
        exact = self.lower == self.upper
        return exact if self.owner is None else np.logical_and.reduceat(exact, self.starts[:-1])

    @cached_property
    def hull(self) -> Ends:
        """The smallest interval round each observation."""
        if self.owner is None:
            return self.lower, self.upper
        return np.minimum.reduceat(self.lower, self.starts[:-1]), np.maximum.reduceat(self.upper, self.starts[:-1])

    def piece_weights(self) -> Floats:
        weight = np.ones(len(self)) if self.weight is None else self.weight
        return weight if self.mass is None else weight[self.owner] * self.mass

    def rows_of(self, pieces: Mask) -> Indices:
        """The user's positions of the observations that hold these pieces."""
        found = np.flatnonzero(pieces) if self.owner is None else np.unique(self.owner[pieces])
        return found if self.position is None else self.position[found]

    def cut(self, pieces: Indices | slice, level: Floats | float) -> Ends:
        """The cuts that lie this share of the way up these bands."""
        if self.inner is None:
            return self.lower[pieces], self.upper[pieces]
        ends = []
        for outer, inner in zip((self.lower[pieces], self.upper[pieces]), self.inner, strict=True):
            # Stepping outwards keeps the two ends in order; an open side gives NaN, and stays open.
            step = (1 - level) * (outer - inner[pieces])
            ends.append(inner[pieces] + np.where(np.isnan(step), 0, step))
        return ends[0], ends[1]

    def take(self, rows: Indices | slice, weight: Floats | None = None) -> Sample:
        """These observations, with their own weights unless others are given."""
        pieces, owner = rows, None
        if self.owner is not None:
            sizes = np.diff(self.starts)[rows]
            owner = np.repeat(np.arange(len(sizes)), sizes)
            pieces = (self.starts[:-1][rows] - sizes.cumsum() + sizes)[owner] + np.arange(len(owner))
        if self.position is not None:
            position = self.position[rows]
        else:
            position = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows
        return Sample(
            self.lower[pieces],
            self.upper[pieces],
            weight if weight is not None or self.weight is None else self.weight[rows],
            owner,
            None if self.mass is None else self.mass[pieces],
            self.inner and (self.inner[0][pieces], self.inner[1][pieces]),
            self.rule,
            None if self.design is None else self.design[rows],
            self.window and (self.window[0][rows], self.window[1][rows]),
            position,
        )

    def counted(self) -> Sample:
        """Without the observations of weight 0, which count for nothing however impossible they are."""
        return self if self.weight is None or self.weight.all() else self.take(np.flatnonzero(self.weight))

    def merged(self) -> Sample:
        """With equal observations made one, where a look at a few suggests that it will pay."""
        if self.owner is not None or self.design is not None:
            return self
        found = tally([self.lower, self.upper, *(self.inner or ()), *(self.window or ())], self.weight)
        return self.take(*found) if found else self
