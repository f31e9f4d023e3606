"""The root of a monotone function of one number, from a guess and with no bracket."""

import math
from collections.abc import Callable

#: Secants converge faster than linearly, so a step this small, in units of `scale`, leaves only rounding behind.
_LAST_STEP = 1e-10
#: A search that steps outside the domain this often is running into its edge.
_MOST_MISSES = 12


def find_root(function: Callable[[float], float], x: float, slope: float, scale: float) -> float:
    """Where `function` is 0, or NaN if that is not found. A linear function with the given `slope` takes two calls.

    SciPy's bracketing solvers take far longer to set up than this takes to finish. The function may return NaN outside
    its domain, and `scale` is a step of ordinary size.
    """
    value, longest, below, above = function(x), 4 * scale, math.nan, math.nan
    misses = 0
    for _ in range(60):
        if not (math.isfinite(value) and math.isfinite(slope) and slope):
            return math.nan
        below, above = (x, above) if value < 0 else (below, x)
        step = -value / slope
        if abs(step) <= _LAST_STEP * scale + 4e-16 * abs(x):
            return x + step
        if math.isnan(below + above):
            step, longest = max(min(step, longest), -longest), 4 * longest
        elif abs(above - below) <= _LAST_STEP * scale + 4e-16 * abs(x):
            return x
        elif not 0 < step * (below + above - 2 * x) < 0.9 * (above - below) ** 2:
            step = (below + above) / 2 - x
        while not math.isfinite(there := function(x + step)) and (misses := misses + 1) < _MOST_MISSES:
            step /= 4
        # Where the function has levelled off, or turned back, the old slope still points the way.
        secant = (there - value) / step
        x, value, slope = x + step, there, secant if secant * slope > 0 else slope / 4
    return math.nan
