"""The least and the largest sum of squares about the mean that a set of intervals allows.

For the largest, let μ minimise U = Σ (|μ − centre| + radius)². Every choice of ends then has

    sum of squares = U − cost − drift² / n,

where the drift is Σ (x − μ), and the cost adds 4 · radius · |centre − μ| for each value at its end nearer to μ.
So only the few values whose centres are close to μ are ever in doubt.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq

from ..arrays import Floats, Indices
from ..solvers.normal import minimax
from .flips import Flips, best_flips

TOLERANCE = 1e-12


@dataclass(frozen=True)
class Largest:
    """The largest sum of squares found, a `bound` that none exceeds, and the ends chosen.

    μ lies at `centre` from `origin`, and an offset from it of at most `tie` counts as 0. A row's values sit at the
    end farther from μ, unless its offset + i · radius is among the sorted `kinds`.
    Then `raised` says how many of the values of that kind sit at the upper end.
    """

    found: float
    bound: float
    origin: float
    centre: float
    tie: float
    kinds: NDArray[np.complex128]
    raised: Floats

    def at_upper(self, lower: Floats, upper: Floats, weights: Floats) -> Floats:
        """How many of each row's values sit at its upper end. Rows that were merged may be given apart."""
        offset, radius = _midrad(lower, upper, self.origin)
        offset -= self.centre
        offset[np.abs(offset) <= self.tie] = 0
        counts = np.where(offset > 0, weights, 0.0)
        rows = np.flatnonzero(np.isin(offset, self.kinds.real))
        keys = offset[rows] + 1j * radius[rows]
        kind = np.searchsorted(self.kinds, keys).clip(max=len(self.kinds) - 1)
        order = np.flatnonzero(self.kinds[kind] == keys)
        order = order[np.argsort(kind[order], kind="stable")]
        rows, kind = rows[order], kind[order]
        before = np.cumsum(weights[rows]) - weights[rows]
        counts[rows] = np.clip(self.raised[kind] - (before - before[np.searchsorted(kind, kind)]), 0, weights[rows])
        return counts


def least_squares(lower: Floats, upper: Floats, weights: Floats | None) -> tuple[float, float]:
    """The least sum of squares, and the mean at which it is reached: each value is as near to it as it can be."""
    low, high = float(upper.min()), float(lower.max())
    if high <= low:
        return 0.0, high
    scratch = np.empty_like(lower)

    def deviations(mean: float) -> Floats:
        np.minimum(np.maximum(lower, mean, out=scratch), upper, out=scratch)
        return np.subtract(scratch, mean, out=scratch)

    def pull(mean: float) -> float:
        return float(deviations(mean).sum() if weights is None else deviations(mean) @ weights)

    # The range of the mean is usually a far tighter bracket; the margin allows for rounding in it.
    margin = 1e-9 * max(abs(low), abs(high))
    low = max(low, np.average(lower, weights=weights) - margin)
    high = min(high, np.average(upper, weights=weights) + margin)
    # An error in the mean reaches the sum only as its square.
    mean = brentq(pull, low, high, xtol=max((high - low) * 1e-11, 5e-324), maxiter=5000)
    gaps = deviations(mean)
    total, n = (gaps.sum(), len(gaps)) if weights is None else (gaps @ weights, weights.sum())
    return _dot(gaps, gaps, weights) - float(total**2 / n), mean


def largest_squares(lower: Floats, upper: Floats, weights: Floats | None, origin: float, divisible: bool) -> Largest:
    """The largest sum of squares of bounded rows. `origin` is any value amid them, which spares digits.

    A `divisible` row may split between its ends in any proportion; otherwise it splits in whole numbers.
    """
    offset, radius = _midrad(lower, upper, origin)
    centre = minimax(offset - radius, offset + radius, weights)[0]
    offset -= centre
    n = len(offset) if weights is None else float(weights.sum())
    distance = np.abs(offset)
    reach = distance + radius
    ceiling = _dot(reach, reach, weights)
    tolerance = TOLERANCE * ceiling

    tie = 1e-14 * (ceiling / n) ** 0.5
    tied = np.flatnonzero(distance <= tie)
    offset[tied] = reach[tied] = 0
    radii, counts = _count(radius[tied], None if weights is None else weights[tied])
    np.copysign(reach, offset, out=reach)
    raised, drift = _balance(radii, counts, float(reach.sum() if weights is None else reach @ weights), divisible)
    if divisible or drift**2 / n <= tolerance:
        return Largest(ceiling - drift**2 / n, ceiling - drift**2 / n, origin, centre, tie, 1j * radii, raised)

    near = np.flatnonzero(np.multiply(distance, radius, out=distance) < drift**2 / n / 4)
    near = near[(offset[near] != 0) & (radius[near] > 0)]
    others, sizes = _count(offset[near] + 1j * radius[near], None if weights is None else weights[near])
    kinds, counts, raised = np.r_[1j * radii, others], np.r_[counts, sizes], np.r_[raised, sizes * (others.real > 0)]
    kind, moved = _bundles(kinds, counts, raised)
    choice = best_flips(Flips(2 * moved * kinds.imag[kind], 2 * np.abs(kinds.real[kind]), drift, n, tolerance))
    np.add.at(raised, kind[choice.taken], moved[choice.taken])
    order = np.argsort(kinds)
    found, bound = (max(float(ceiling - loss), 0.0) for loss in (choice.value, choice.floor))
    return Largest(found, bound, origin, centre, tie, kinds[order], raised[order])


def _midrad(lower: Floats, upper: Floats, origin: float) -> tuple[Floats, Floats]:
    radius = upper - lower
    radius /= 2
    offset = lower - origin
    offset += radius
    return offset, radius


def _dot(x: Floats, y: Floats, weights: Floats | None) -> float:
    return float(x @ y if weights is None else (x * weights) @ y)


def _count(keys: NDArray[Any], weights: Floats | None) -> tuple[NDArray[Any], Floats]:
    if weights is None:
        distinct, counts = np.unique(keys, return_counts=True)
        return distinct, counts.astype(float)
    distinct, which = np.unique(keys, return_inverse=True)
    return distinct, np.bincount(which, weights).astype(float)


def _balance(radii: Floats, counts: Floats, drift: float, divisible: bool) -> tuple[Floats, float]:
    """Share the values centred on μ between their ends, widest first, to bring the drift near 0."""
    raised = []
    for radius, count in zip(radii[::-1].tolist(), counts[::-1].tolist(), strict=True):
        ideal = min(max((count - drift / radius) / 2, 0), count) if radius else 0
        raised.append(ideal if divisible else round(ideal))
        drift += (2 * raised[-1] - count) * radius
    return np.array(raised[::-1], dtype=float), drift


def _bundles(kinds: NDArray[np.complex128], counts: Floats, raised: Floats) -> tuple[Indices, Floats]:
    """Flips of 1, 2, 4, … values, which add up to any number: their kinds, and how many values each moves up."""
    movable = np.r_[counts - raised, raised]
    lengths = np.frexp(movable)[1]
    source = np.repeat(np.arange(len(movable)), lengths)
    power = 2.0 ** (np.arange(len(source)) - (np.cumsum(lengths) - lengths)[source])
    kind = source % len(kinds)
    moved = np.minimum(power, movable[source] - power + 1) * np.where(source < len(kinds), 1, -1)
    # Flips of one price are mixed by the golden ratio, so that a capped search has every size to work with.
    order = np.lexsort((np.arange(len(kind)) * 5**0.5 % 2, np.abs(kinds.real[kind])))
    return kind[order], moved[order]
