"""What a density alone tells of its far tails: their probability, and whether they have a mean."""

import math
from collections.abc import Callable

import numpy as np

from ..arrays import Floats

LogDensity = Callable[[Floats], Floats]

# The double-exponential rule on (0, ∞) of Takahasi and Mori, which suits exponential and power tails alike.
_STEP = 0.1
_T = np.arange(-4.2, 5.2, _STEP)
_NODES = np.exp(np.sinh(_T))
_WEIGHTS = _STEP * np.cosh(_T) * _NODES

#: The logarithms of the distances at which a tail is examined, out to nearly the largest float.
_LOG_DISTANCES = np.geomspace(1, 690, 64)
#: A tail follows a power where its exponent changes by less than this from one distance to the next.
_STEADY = 1e-4
#: A power tail counts as cut off once the density lies this many e-folds below it, which rounding never causes.
_CUT_OFF = 10.0


def log_tail(logpdf: LogDensity, z: Floats, end: float, rate: Floats) -> Floats:
    """The log of the integral of the density from each `z` out to `end`, towards which its log falls at `rate`."""
    room = np.abs(end - z)
    length = 1 / np.fmax(rate, 1 / np.minimum(room, 1 + np.abs(z)))
    reach = _NODES[:, None] * length
    # This maps (0, ∞) onto the room that a finite end leaves, and is 1 for an infinite end.
    shrink = 1 / (1 + reach / room)
    nodes = end + (z - end) * shrink if math.isfinite(end) else z + math.copysign(1, end) * reach
    height = logpdf(z)
    ratio = np.exp(logpdf(nodes.ravel()).reshape(nodes.shape) - height)
    return np.asarray(height + np.log(length * (_WEIGHTS @ np.nan_to_num(ratio * shrink**2, posinf=0))))


def mean_diverges(logpdf: LogDensity, side: int) -> bool:
    """Whether the tail below (`side` −1) or above (1) ends as a power |z|^−(1 + α) with an index α of at most 1.

    Far enough out a formula overflows or levels off, so the index is read where it was last steady and positive.
    """
    log_mass = logpdf(side * np.exp(_LOG_DISTANCES)) + _LOG_DISTANCES
    index = -np.diff(log_mass) / np.diff(_LOG_DISTANCES)
    change = np.abs(np.diff(index))
    steady = np.flatnonzero((change < _STEADY) & (index[1:] > _STEADY))
    if not len(steady):
        return False
    at = steady[-1]
    shortfall = log_mass[at] - index[at] * (_LOG_DISTANCES[at:] - _LOG_DISTANCES[at]) - log_mass[at:]
    if (shortfall[np.isfinite(shortfall)] > _CUT_OFF).any():
        return False
    # An index of exactly 1, as the Cauchy has, is measured with an error about as large as its last change.
    return bool(index[at] <= 1 + 2 * change[at] + 1e-12)
