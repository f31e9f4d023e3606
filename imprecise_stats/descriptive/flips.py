"""The search behind the largest variance: which flips bring cost + drift² / n lowest.

A flip moves some values to the other end of their interval. It adds its shift to the drift, and costs a price
for each unit of shift. With no prices this is number partitioning, so the search is capped and returns a
lower bound beside the best set that it found.

Two lists of partial choices are grown over different flips, and then paired. That reaches twice as many flips
as one list of the same size.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression

from ..arrays import Floats, Indices, Mask

MOST_STATES = 2**18
MOST_WORK = 2**22
STEP_WORK = 1000


@dataclass(frozen=True)
class Flips:
    """The problem. Flips are sorted by price, and a gain below `tolerance` is not worth finding."""

    shift: Floats
    price: Floats
    drift: float
    n: float
    tolerance: float

    def floor(self, drift: Floats, free: Mask) -> Floats:
        """The least further cost + drift² / n from each drift, if the `free` flips could be taken in part."""
        floor = np.empty_like(drift)
        for states, helpful in [(drift > 0, self.shift < 0), (drift <= 0, self.shift > 0)]:
            size, price = np.abs(self.shift[free & helpful]), self.price[free & helpful]
            moved, paid = np.cumulative_sum([size, size * price], axis=1, include_initial=True)
            # A flip is worth taking while the drift that is left exceeds n · price / 2.
            knots = np.repeat(moved, 2)[:-1]
            excess = np.abs(drift[states])
            taken = np.interp(excess, knots + np.r_[0, np.repeat(self.n * price / 2, 2)], knots)
            floor[states] = np.interp(taken, moved, paid) + (excess - taken) ** 2 / self.n
        return floor


@dataclass(frozen=True)
class Choice:
    """The flips taken, their cost + drift² / n, and a value that no other set of flips goes below."""

    taken: list[int]
    value: float
    floor: float


@dataclass(frozen=True)
class _States:
    """Partial choices that may still beat `best`, by increasing drift."""

    drift: Floats
    cost: Floats
    # For each flip considered, where each state came from: twice its parent, plus 1 if it took the flip.
    history: list[tuple[int, Indices]]
    best: Choice


def best_flips(flips: Flips) -> Choice:
    """The best set of flips. Its `floor` equals its `value` unless the search met its cap."""
    # Large flips settle the drift and cheap ones raise the floor, so they take turns.
    by_size = np.argsort(np.argsort(-np.abs(flips.shift)))
    order = np.argsort(np.minimum(2 * by_size, 2 * np.arange(len(by_size)) + 1))
    first = _grow(flips, order, Choice([], flips.drift**2 / flips.n, 0.0))
    if not len(first.drift):
        return first.best
    second = _grow(flips, order[len(first.history) :], first.best)
    if not len(second.drift):
        return second.best
    best = _pair(flips, first, second)
    finished = len(first.history) + len(second.history) == len(order) or best.value - best.floor <= flips.tolerance
    return Choice(best.taken, best.value, best.value) if finished else best


def _grow(flips: Flips, order: Indices, best: Choice) -> _States:
    """Branch on the flips in `order`, until no state is left, or no flip, or the cap is met."""
    drift, cost = np.array([flips.drift]), np.zeros(1)
    free = np.ones(len(flips.shift), dtype=bool)
    history: list[tuple[int, Indices]] = []
    work = 0
    for flip in order:
        if len(drift) >= MOST_STATES or work >= MOST_WORK:
            break
        free[flip] = False
        drift = np.add.outer(drift, [0, flips.shift[flip]]).ravel()
        cost = np.add.outer(cost, [0, abs(flips.shift[flip]) * flips.price[flip]]).ravel()
        value = cost + drift**2 / flips.n
        if value.min() < best.value:
            best = Choice(_trace([*history, (flip, value.argmin(keepdims=True))], 0), value.min(), best.floor)
        floor = cost + flips.floor(drift, free)
        kept = np.flatnonzero(floor < best.value - flips.tolerance)
        if not len(kept):
            return _States(drift[kept], cost[kept], history, Choice(best.taken, best.value, best.value))
        best = Choice(best.taken, best.value, max(best.floor, floor.min()))
        kept = kept[np.argsort(drift[kept])]
        kept = kept[_lower_hull(drift[kept], value[kept], grain=(flips.n * flips.tolerance) ** 0.5 * 1e-7)]
        drift, cost = drift[kept], cost[kept]
        history.append((flip, kept))
        work += len(kept) + len(free) // 4 + STEP_WORK
    return _States(drift, cost, history, best)


def _lower_hull(drift: Floats, value: Floats, grain: float) -> Indices:
    """Whatever flips follow add a linear function of the drift to the value, so only these states can win."""
    new = np.diff(drift, prepend=-np.inf) > grain
    run = np.cumsum(new) - 1
    least = np.flatnonzero(value == np.minimum.reduceat(value, np.flatnonzero(new))[run])
    distinct = least[np.diff(run[least], prepend=-1) > 0]
    if len(distinct) < 3:
        return distinct
    steps = np.diff(drift[distinct])
    corners: Indices = isotonic_regression(np.diff(value[distinct]) / steps, weights=steps).blocks
    return distinct[corners]


def _pair(flips: Flips, first: _States, second: _States) -> Choice:
    """The best union of a state from each list."""
    shift = first.drift - flips.drift
    slopes = np.diff(second.cost + second.drift**2 / flips.n) / np.diff(second.drift)
    partner = np.searchsorted(slopes, -2 * shift / flips.n)
    value = first.cost + second.cost[partner] + (shift + second.drift[partner]) ** 2 / flips.n
    state = int(value.argmin())
    if value[state] >= second.best.value:
        return second.best
    return Choice(
        _trace(first.history, state) + _trace(second.history, partner[state]), value[state], second.best.floor
    )


def _trace(history: list[tuple[int, Indices]], state: int) -> list[int]:
    taken = []
    for flip, origin in reversed(history):
        state, flipped = divmod(int(origin[state]), 2)
        if flipped:
            taken.append(flip)
    return taken
