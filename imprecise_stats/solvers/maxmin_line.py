"""The line whose least membership is highest, for any number of rows.

Only a few rows hold the line in place. So the programme is solved on a working set, which the rows that its answer
serves worst then join, until none would change it.
"""

from itertools import pairwise

import numpy as np
from scipy import sparse

from ..arrays import Floats, Indices, Mask
from .maxmin import Balances, MaxMin, maximise_membership
from .programme import TOLERANCE


def telling_rows(design: Floats) -> Mask:
    """A first working set: rows spread through the data, and each column's extremes, which a rare category holds."""
    chosen = np.zeros(len(design), bool)
    chosen[:: len(design) // batch(design) + 1] = True
    for column in design.T:
        chosen[[column.argmin(), column.argmax()]] = True
    return chosen


def batch(design: Floats) -> int:
    """How many rows join a working set at a time."""
    return int(2 * design.shape[1] + 16)


def least(values: Floats, among: Mask, count: int) -> Indices:
    """Up to `count` of the rows `among`, with the least values."""
    rows = np.flatnonzero(among)
    return rows if len(rows) <= count else rows[values[rows].argpartition(count)[:count]]


def maxmin_line(design: Floats, levels: Floats, lower: Floats, upper: Floats, working: Mask, leximin: bool) -> MaxMin:
    """`design` is whitened, and the cuts are in a unit that HiGHS's tolerances suit. Rows are added to `working`."""
    free, cuts = np.full((design.shape[1], len(levels)), np.inf), _with_middles(lower, upper)
    # The ties are costly to break, so that waits until the least membership has settled.
    for refined in (False, True)[: 1 + leximin]:
        while True:
            count, size = int(working.sum()), int(working.sum()) + len(free)
            matrix = sparse.hstack([sparse.eye_array(count), sparse.csr_array(-design[working])], format="csr")
            balances = Balances(matrix, np.zeros(count), np.zeros(size), np.ones(size))
            ends = np.vstack([lower[working], -free]), np.vstack([upper[working], free])
            found = maximise_membership(balances, levels, *ends, leximin=refined)
            if found.point is None:
                return found
            line = found.point[count:]
            height = _heights(design @ line, *cuts)
            if refined:
                fresh = _decisive(design, height, working)
            else:
                fresh = ~working & (height < height[working].min(initial=len(levels) - 1) - TOLERANCE)
            if not fresh.any():
                break
            working[least(height, fresh, batch(design))] = True
    return MaxMin(found.consistency, line)


def _with_middles(lower: Floats, upper: Floats) -> tuple[list[Floats], list[Floats]]:
    """The cuts level by level, and above them the cores' middles, to which leximin goes on."""
    low, high = lower[:, -1].copy(), upper[:, -1].copy()
    bounded = np.isfinite(high - low)
    low[bounded] = high[bounded] = (low[bounded] + high[bounded]) / 2
    return [*lower.T, low], [*upper.T, high]


@np.errstate(all="ignore")
def _heights(fitted: Floats, lower: list[Floats], upper: list[Floats]) -> Floats:
    """How many levels up each row's value lies; outside its support, minus the distance."""
    sides = []
    for sign, ends in [(1, lower), (-1, upper)]:
        gaps = [sign * (fitted - end) + TOLERANCE for end in ends]
        climbed = (
            np.where(inner >= 0, 1, np.fmax(outer, 0) / (np.fmax(outer, 0) - inner)) for outer, inner in pairwise(gaps)
        )
        sides.append(np.minimum(gaps[0], 0) + sum(climbed))
    return np.minimum(*sides)  # type: ignore[no-any-return]


def _decisive(design: Floats, height: Floats, working: Mask) -> Mask:
    """Rows left out that lie lower than the working rows that pin the line in their direction."""
    sizes = np.einsum("ij,ij->i", design, design)
    loose, pinned = sizes.copy(), np.empty((0, design.shape[1]))
    while True:
        live: Mask = loose > 1e-10 * sizes
        if not (live & working).any():
            return live
        lowest = least(height, live & working, 1)[0]
        fresh: Mask = live & ~working & (height < height[lowest] - 1e-7)
        if fresh.any():
            return fresh
        direction = design[lowest] - pinned @ design[lowest] @ pinned
        pinned = np.vstack([pinned, direction / np.linalg.norm(direction)])
        loose -= np.square(design @ pinned[-1])
