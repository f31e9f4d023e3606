"""BFGS for functions with kinks.

SciPy's line search needs the slope to become small, which it never does across a kink. Asking only that the slope
has risen (the weak Wolfe condition) lets BFGS learn the kink as a direction of high curvature and travel along it.
"""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats
from ..errors import ConvergenceError

Objective = Callable[[Floats], tuple[float, Floats]]

TOLERANCE = 1e-10


def descend(objective: Objective, start: Floats, tolerance: float = TOLERANCE) -> tuple[float, Floats]:
    """A local minimum's value and place, for an objective whose curvature is of order 1."""
    point, inverse = start, np.eye(len(start))
    value, gradient = objective(point)
    for _ in range(500 * len(start)):
        direction = -inverse @ gradient
        if -gradient @ direction < tolerance:
            return value, point
        step, value, reached = _search(objective, point, value, float(gradient @ direction), direction)
        point, change, gradient = point + step, reached - gradient, reached
        if (curvature := step @ change) > 0:
            image = inverse @ change / curvature
            inverse += np.outer(step, step * (1 + change @ image) / curvature - image) - np.outer(image, step)
    raise ConvergenceError("The mean or precision did not converge; give `mean` or `precision`, or lower `order`.")


def _search(
    objective: Objective, point: Floats, value: float, slope: float, direction: Floats
) -> tuple[Floats, float, Floats]:
    """A step of at most 1 in any coordinate, with the value and gradient at its end."""
    longest = 1 / np.abs(direction).max()
    low, high, length = 0.0, np.inf, min(1.0, longest)
    for _ in range(60):
        found, gradient = objective(point + length * direction)
        # The allowance is for rounding in the objective.
        if found > value + 1e-4 * length * slope + TOLERANCE / 20:
            high = length
        elif gradient @ direction < 0.9 * slope and length < longest:
            low = length
        else:
            return length * direction, found, gradient
        length = (low + high) / 2 if high < np.inf else min(2 * length, longest)
    raise ConvergenceError("The mean or precision stopped improving; give `mean` or `precision`, or lower `order`.")
