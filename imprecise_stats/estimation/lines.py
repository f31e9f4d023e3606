"""Questions about a regression's lines that need no error law: which fit the intervals, and how far they can move."""

import copy
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..data.base import ImpreciseData
from ..data.fuzzy import FuzzyIntervals
from ..errors import NoEstimateError
from ..families.axes import LINEAR
from ..likelihood.sample import Sample
from ..messages import Message, RowList
from ..solvers import polytope
from ..solvers.maxmin_line import maxmin_line, telling_rows
from .design import check_separation
from .problem import Problem

#: The most distinct rows for which each may take a pass over the data, or two linear programmes.
MOST_ROWS = 30_000


class Lines:
    """The lines x β on the family's axis, with the held coefficients, beside a problem's plain intervals."""

    def __init__(self, problem: Problem) -> None:
        sample, family, factor = problem.sample, problem.family, problem.factor
        assert sample.design is not None
        assert factor is not None
        assert family.tuned
        self.problem, self.design, self.factor, self.axis = problem, sample.design, factor, family.tuned.axis
        self.held = np.array([family.fixed.get(name, 0.0) for name in family.predictors])
        self.offset = self.design @ self.held
        self.lower, self.upper = (self._forward(end) - self.offset for end in (sample.lower, sample.upper))

    def centred(self) -> Self:
        """The same lines, measured from a rough fit, so that an offset in the responses takes no tolerance with it."""
        value = np.where(np.abs(self.lower) < np.abs(self.upper), self.lower, self.upper)
        known, other = np.isfinite(value), copy.copy(self)
        shift = np.linalg.lstsq(self._whitened[known], value[known])[0] @ self.factor.whitening
        other.held, other.offset = self.held + shift, self.offset + self.design @ shift
        other.lower, other.upper = self.lower - self.design @ shift, self.upper - self.design @ shift
        return other

    def through_all(self) -> Floats | None:
        """A line through every interval, in working coordinates, if there is one."""
        if self.upper.min() == -np.inf:
            return None
        lower, upper = (np.broadcast_to(end[:, None] / self._unit, (len(end), 2)) for end in (self.lower, self.upper))
        return maxmin_line(self._whitened, np.arange(2.0), lower, upper, telling_rows(self._whitened), False).point

    def scattered(self) -> bool:
        """A quick proof, where it succeeds, that no line passes through every interval.

        The least-squares residuals e of the midpoints are orthogonal to every line, so one inside needs Σe² ≤ Σ|e|r.
        """
        closed = (self.lower > -np.inf) & (self.upper < np.inf)
        design, radius = self._whitened[closed], (self.upper[closed] - self.lower[closed]) / 2
        centre = self.lower[closed] + radius
        errors = np.abs(centre - design @ np.linalg.lstsq(design, centre)[0])
        return bool(errors @ (errors - radius - 1e-6 * np.abs(centre).max(initial=0)) > 0)

    def consistent_range(self, inside: Floats, rows: Floats) -> Floats:
        """The least and the greatest of each row times β, over the lines through every interval."""
        first, copies = _distinct(rows, len(self.factor.columns) > polytope.FEW_DIMENSIONS)
        ends, directions = (self.lower / self._unit, self.upper / self._unit), rows[first] @ self.factor.whitening.T
        found = polytope.ranges(self._whitened, *ends, inside, directions)
        return np.asarray(found[:, copies] * self._unit + rows @ self.held)

    def least_squares_range(self, rows: Floats) -> Floats:
        """The same over the least-squares lines. Each is Σ h y, so its extremes take an end by the sign of each h."""
        sample, whitening = self.problem.sample, self.factor.whitening
        if (outside := self.upper == -np.inf).any():
            raise NoEstimateError(
                Message(
                    "The response in {rows} is not positive, so it has no logarithm. Check the row, or choose a "
                    "family on y itself.",
                    rows=RowList(sample.rows_of(outside)),
                ),
                cause="support",
            )
        below, above, share = self.lower == -np.inf, self.upper == np.inf, sample.piece_weights() / sample.nobs
        lower = np.where(below, np.where(above, 0, self.upper), self.lower)
        radius = (np.where(above, lower, self.upper) - lower) / 2
        centre = self.held + self.factor.least_squares(self.design, share * (lower + radius))
        # A second pass removes the rounding that ill-scaled columns leave in the first.
        rest = lower + radius + self.offset - self.design @ centre
        centre += self.factor.least_squares(self.design, share * rest)

        first, copies = _distinct(rows, True)
        directions, reach = rows[first] @ whitening.T, np.zeros((2, len(first)))
        noise, step = 1e-10 * np.linalg.norm(directions, axis=1)[:, None], 2**18 // len(first) + 1
        sources, pull, below, above = _merged(self.design, share * radius, below, above, len(first) > 100)
        for block in (slice(at, at + step) for at in range(0, len(sources), step)):
            h = directions @ (whitening @ sources[block].T)
            for sign, open_rows in [(-1, below[block]), (1, above[block])]:
                reach[0, (sign * h[:, open_rows] < -noise).any(axis=1)] = np.inf
                reach[1, (sign * h[:, open_rows] > noise).any(axis=1)] = np.inf
            reach += np.abs(h, out=h) @ pull[block]
        return np.asarray(rows @ centre + reach[:, copies] * [[-1], [1]])

    def most_plausible(self, data: ImpreciseData) -> tuple[float, Floats | None]:
        """The highest least membership in `data`, whose supports are this problem's rows, and the β that has it."""
        if self.upper.min() == -np.inf:
            return 0.0, None
        data = data if data.weights.all() else data[data.weights > 0]
        fuzzy, working = isinstance(data, FuzzyIntervals), telling_rows(self._whitened)
        levels = grid = data.levels if isinstance(data, FuzzyIntervals) else np.array([0.0, 1.0])
        if fuzzy and self.axis is not LINEAR:
            # Straight sides are curved on log y. Their chords are exact at the levels, so close those in on the answer.
            levels = grid = np.union1d(levels, np.linspace(0, 1, 9))
            for _ in range(5):
                level = maxmin_line(self._whitened, levels, *self._cuts(data, levels), working, False).consistency
                above = np.searchsorted(levels, level).clip(1, len(levels) - 1)
                levels = np.union1d(grid, np.linspace(levels[above - 1], levels[above], 9))
        found = maxmin_line(self._whitened, levels, *self._cuts(data, levels), working, True)
        if found.point is None:
            return 0.0, None
        opens = self.lower == -np.inf, self.upper == np.inf
        check_separation(self.problem.sample, self.problem.family, self.factor, opens)
        return found.consistency, self.held + self._unit * found.point @ self.factor.whitening

    def _cuts(self, data: ImpreciseData, levels: Floats) -> tuple[Floats, Floats]:
        cuts = [data.cut(level) if isinstance(data, FuzzyIntervals) else data.support() for level in levels]
        lower, upper = np.array([cut.lower for cut in cuts]), np.array([cut.upper for cut in cuts])
        if self.axis is not LINEAR:
            # A sloping side that reaches 0 must stay finite on log y.
            lower = np.maximum(lower, 1e-9 * lower[-1])
            upper = np.maximum(upper, 1e-9 * np.where(upper[-1] > 0, upper[-1], upper[0]))
        return (self._forward(lower) - self.offset).T / self._unit, (self._forward(upper) - self.offset).T / self._unit

    def _forward(self, y: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return self.axis.forward(y.clip(*self.axis.support))

    @cached_property
    def _whitened(self) -> Floats:
        return np.asarray(self.design @ self.factor.whitening.T)

    @cached_property
    def _unit(self) -> float:
        """The narrowest width, unless rounding in the values would then exceed HiGHS's absolute tolerance."""
        width, nearest = self.upper - self.lower, np.minimum(np.abs(self.lower), np.abs(self.upper))
        size = float(nearest.max(where=nearest < np.inf, initial=0))
        size += 0.02 * (float((np.abs(self.design) @ np.abs(self.held)).max()) + self.axis.tilt)
        narrowest = float(width.min(where=width > 0, initial=size or np.inf)) if width.all() else 0.0
        return max(narrowest, 1e-4 * size) if 0 < narrowest + size < np.inf else 1.0


def admits_line(problem: Problem) -> bool:
    """Whether a line passes through all the innermost intervals."""
    sample, family = problem.sample, problem.family
    assert sample.design is not None
    # A line through all the rows passes through a few of them, and the few nearly always rule it out.
    count = len(sample.lower)
    for pieces in (slice(None, None, count // (20 * len(family.free)) + 1), slice(None)):
        design = sample.design[pieces if sample.owner is None else sample.owner[pieces]]
        lines = Lines(problem.on(Sample(problem.narrowest[0][pieces], problem.narrowest[1][pieces], design=design)))
        if lines.scattered() or lines.centred().through_all() is None:
            return False
    return True


def _distinct(rows: Floats, limited: bool) -> tuple[Indices, Indices]:
    """The first of each set of equal rows, and for every row its set."""
    import pandas as pd

    copies = pd.DataFrame(rows, copy=False).groupby(list(range(rows.shape[1])), sort=False).ngroup().to_numpy()
    if limited and copies.max() >= MOST_ROWS:
        raise ValueError(
            f"There are {copies.max() + 1:,} distinct rows of covariates, and the limit for a range in each is "
            f"{MOST_ROWS:,}; give `predict` the rows that you need."
        )
    return np.unique(copies, return_index=True)[1], copies


def _merged(design: Floats, pull: Floats, below: Mask, above: Mask, wanted: bool) -> tuple[Floats, Floats, Mask, Mask]:
    """Rows with equal covariates as one, which keeps a grouped design from taking quadratic time."""
    if not wanted:
        return design, pull, below, above
    first, copies = _distinct(design, False)
    return (
        design[first],
        np.bincount(copies, pull).astype(float),
        np.bincount(copies, below) > 0,
        np.bincount(copies, above) > 0,
    )
