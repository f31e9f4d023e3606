"""Fuzzy constraints: the x with A x = b whose least membership is highest, and its leximin refinement.

Every variable has a fuzzy interval, which may be open. A line through fuzzy responses is the case
x = (fitted values, coefficients) and A = [I, −X], with the coefficients open on both sides.

Between two stored levels the cuts' ends are linear in the level, so each such stretch is one linear programme.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, Self

import numpy as np
from scipy import sparse

from ..arrays import Floats, Indices
from .programme import TOLERANCE, Programme, stopped


@dataclass(frozen=True)
class Balances:
    """A x = b, restated as `matrix @ t = totals` in t = (x − origin) / unit.

    HiGHS has absolute tolerances. With each variable in units of its own width, they mean the same for any data.
    """

    matrix: Any
    totals: Floats
    origin: Floats
    unit: Floats

    @classmethod
    def scaled(cls, matrix: Any, totals: Floats, lower: Floats, upper: Floats) -> Self:
        """For variables between `lower` and `upper`. Exact ones drop out of the matrix."""
        matrix = sparse.csr_array(matrix)
        size, width = abs(matrix), upper - lower
        bounded = np.isfinite(width)
        origin = np.clip(0, lower, upper)
        origin[bounded] = lower[bounded] + width[bounded] / 2
        unit = np.where(bounded, width / 2, 0)
        # Rounding in a balance's terms must stay below the tolerance, however narrow their ranges.
        noise = 1e-5 * (size @ np.abs(origin) + np.abs(totals))
        while True:
            reach = np.maximum(size @ unit, noise)
            # An open variable takes the finest unit among its balances, and may pass it on to other open ones.
            waiting = np.flatnonzero(~bounded & (unit == 0))
            finest = (size[:, waiting] * _inverse(reach)[:, None]).max(axis=0).toarray()
            if not finest.any():
                break
            unit[waiting] = _inverse(finest)
        unit[waiting] = 1
        shrink = _inverse(np.maximum(size @ unit, noise))
        scaled = sparse.csr_array(matrix * shrink[:, None] * unit)
        return cls(scaled, (totals - matrix @ origin) * shrink, origin, np.where(unit > 0, unit, 1))

    def inward(self, x: Floats) -> Floats:
        return (x - self.origin) / self.unit

    def outward(self, t: Floats) -> Floats:
        return self.origin + t * self.unit


@dataclass(frozen=True)
class MaxMin:
    """The highest least membership, and a point that has it. `point` is None where not even the supports balance."""

    consistency: float
    point: Floats | None


def maximise_membership(
    balances: Balances, levels: Floats, lower: Floats, upper: Floats, *, leximin: bool = False
) -> MaxMin:
    """Maximise the least membership. `lower` and `upper` hold the cuts, with a column for each level.

    With `leximin`, go on to maximise the next least, and so on. Where cores leave freedom, the same rule then
    moves the bounded variables towards their cores' middles, so that each has one answer.
    """
    cuts = [balances.inward(np.array(ends)) for ends in zip(lower.T, upper.T, strict=True)]
    if leximin:
        cuts.append(cuts[-1].copy())
        bounded = np.isfinite(cuts[-1]).all(axis=0)
        cuts[-1][:, bounded] = cuts[-1][:, bounded].mean(axis=0)
    rounds = _rounds(balances, cuts)
    if (first := next(rounds, None)) is None:
        return MaxMin(0.0, None)
    last = deque(chain([first], rounds), maxlen=1)[0] if leximin else first
    point = balances.outward(last[1])
    # Beside a vertical side, a point that rounding had moved off its corner would lose membership.
    corners = np.c_[lower, upper]
    nearest = corners[np.arange(len(point)), np.abs(corners - point[:, None]).argmin(axis=1)]
    close = np.abs(nearest - point) <= TOLERANCE * balances.unit + 4 * np.spacing(np.abs(point))
    consistency = float(np.interp(first[0], np.arange(len(levels)), levels))
    return MaxMin(consistency, np.where(close, nearest, point).clip(lower[:, 0], upper[:, 0]))


def _rounds(balances: Balances, cuts: list[Floats]) -> Iterator[tuple[float, Floats]]:
    """Each level at which some variables can rise no further, as a fractional index into `cuts`, and a point there.

    Those variables keep their values in later rounds. Nothing is yielded if the widest cuts cannot balance.
    """
    settled = np.zeros(len(balances.unit), dtype=bool)
    point, totals = None, balances.totals
    for stretch, (outer, inner) in enumerate(pairwise(cuts)):
        if point is not None:
            outer, inner = np.where(settled, point, np.array([_holding(point, *outer), inner]))
            totals = balances.matrix @ point
        programme, owner, slope = _stretch(balances.matrix, totals, outer, inner)
        while (share := programme.maximise(len(settled))) < 1 - TOLERANCE:
            if share < -TOLERANCE and point is None:
                return
            if share == -np.inf:
                raise stopped("it lost a feasible point")
            point = programme.point()[:-1]
            yield stretch + share, point
            # Only a side with a multiplier holds the level down; one that is merely tight may yet be moved off.
            blame = np.abs(programme.multipliers()[len(totals) :]) * slope * ~settled[owner]
            if not blame.any():
                raise stopped("no constraint has a multiplier")
            blocking = np.unique(owner[blame > TOLERANCE * blame.max()])
            settled[blocking] = True
            programme.fix_columns(blocking, point[blocking])
            programme.free_rows(len(totals) + np.flatnonzero(np.isin(owner, blocking)))
        point = programme.point()[:-1]
    yield len(cuts) - 1, programme.point()[:-1]


def feasible_ranges(
    balances: Balances, lower: Floats, upper: Floats, inside: Floats, wanted: Indices
) -> tuple[Floats, Floats]:
    """The bounds, with those of the `wanted` variables narrowed to what the balances allow. `inside` is feasible."""
    # Measured from a feasible point, the programme is feasible without any rounding.
    bounds = (np.array(_holding(inside, lower, upper)) - inside) / balances.unit
    zeros = np.zeros_like(balances.totals)
    programme = Programme(balances.matrix, (zeros, zeros), (bounds[0], bounds[1]))
    ends = np.array([lower, upper])
    # Any solution that puts a variable on its own bound saves the programme for that bound.
    reached = bounds == 0
    for side, sign in enumerate((-1, 1)):
        for column in wanted.tolist():
            if reached[side, column]:
                continue
            value = programme.maximise(column, sign)
            if value == -np.inf:
                raise stopped("it lost a feasible point")
            if value < np.inf:
                reached |= bounds == programme.point()
            if not reached[side, column]:
                ends[side, column] = inside[column] + sign * value * balances.unit[column]
    return _holding(inside, *ends)


def conflicts(balances: Balances, lower: Floats, upper: Floats, most: int) -> list[Indices]:
    """Up to `most` disjoint sets of balances, each impossible within the bounds but possible with any one left out."""
    totals = balances.totals
    programme = Programme(balances.matrix, (totals, totals), (balances.inward(lower), balances.inward(upper)))

    def needed(rows: Indices) -> list[int]:
        """Lift as many of `rows` as leaves the rest in conflict, and return those that stay."""
        programme.free_rows(rows)
        if programme.maximise(0, 0) < 0:
            return []
        programme.bound_rows(rows, totals[rows], totals[rows])
        half = len(rows) // 2
        return needed(rows[half:]) + needed(rows[:half]) if half else rows.tolist()

    found: list[Indices] = []
    rest = np.arange(len(totals))
    while len(found) < most and programme.maximise(0, 0) < 0:
        found.append(np.sort(needed(rest)))
        rest = np.setdiff1d(rest, found[-1])
        programme.free_rows(found[-1])
        programme.bound_rows(rest, totals[rest], totals[rest])
    return found


def _stretch(matrix: Any, totals: Floats, outer: Floats, inner: Floats) -> tuple[Programme, Indices, Floats]:
    """The programme whose last variable is the share of the way from the `outer` cuts to the `inner`.

    After the balances it has a row for each sloping side, whose variable and slope are returned too.
    """
    n = matrix.shape[1]
    # An upper side is the lower side of the negated variable.
    start, end = np.r_[outer[0], -outer[1]], np.r_[inner[0], -inner[1]]
    sides = np.flatnonzero(end > start)
    slope, owner = end[sides] - start[sides], sides % n
    signs = sparse.csr_array((np.where(sides < n, 1.0, -1.0), (np.arange(len(sides)), owner)), shape=(len(sides), n))
    whole = sparse.block_array([[matrix, None], [signs, sparse.csr_array(-slope[:, None])]])
    rows = np.r_[totals, start[sides]], np.r_[totals, np.full(len(sides), np.inf)]
    start[sides] = -np.inf
    return Programme(whole, rows, (np.r_[start[:n], -np.inf], np.r_[-start[n:], 1])), owner, slope


def _holding(point: Floats, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    """Bounds widened to hold a point that met them only to within the tolerance."""
    return np.minimum(lower, point), np.maximum(upper, point)


def _inverse(x: Floats) -> Floats:
    return np.divide(1, x, out=np.zeros(len(x)), where=x > 0)
