"""Nelder and Mead's search, restarted until it gains nothing: for criteria that Newton's method cannot follow."""

import math
from collections.abc import Callable

import numpy as np

from ..arrays import Floats
from .solution import Solution


def search(
    value: Callable[[Floats], float],
    theta: Floats,
    unit: Callable[[Floats], Floats],
    *,
    size: float = 0.2,
    runs: int = 25,
    rough: bool = False,
    weight: float = 1.0,
) -> Solution:
    """Climb from `theta`, with a first simplex `size` units wide, in at most `runs` runs, or one loose one.

    The tolerances on `value` are in proportion to `weight`, that of a typical observation.
    """
    from scipy.optimize import minimize

    best, count = value(theta), len(theta)
    turns = np.random.default_rng(0)
    for restart in range(1 if rough else runs):
        # A simplex that has collapsed on a ridge is rebuilt at another angle.
        axes = np.linalg.qr(turns.normal(size=(count, count)))[0] * unit(theta) if restart else np.diag(unit(theta))
        noise = 1e-10 * weight + (1e-14 * abs(best) if math.isfinite(best) else 0)
        found = minimize(
            lambda x, origin=theta, axes=axes: -min(max(value(origin + x @ axes), -1e300), 1e300),
            np.zeros(count),
            method="Nelder-Mead",
            options={
                "initial_simplex": np.vstack([np.zeros(count), size * np.eye(count)]),
                "xatol": 1e-2 if rough else 1e-6,
                "fatol": 1e-3 * weight if rough else noise,
                "maxfev": (100 if rough else 300) * count,
                "adaptive": count > 2,
            },
        )
        gain = -found.fun - best
        if gain > 0:
            theta = theta + found.x @ axes
            best = value(theta)
        if rough or not math.isfinite(best) or (restart and gain <= 10 * noise):
            return Solution(theta, best, "maximum" if math.isfinite(best) else "stalled")
        size = min(0.2, max(1e-2, float(np.abs(found.x).max())))
    return Solution(theta, best, "stalled")
