"""The fits as convex programmes for cvxpy and Clarabel: a check that shares no numerical code with the other solvers.

Each family is a standard law for z = (t − xβ) / σ, where t is y or its logarithm. A distribution has the one column
x = 1.
"""

import math
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from ..errors import ConvergenceError

#: For each family, its standard law and whether that is the law of log y.
FORMS = {
    "norm": ("normal", False),
    "laplace": ("laplace", False),
    "logistic": ("logistic", False),
    "gumbel_l": ("gumbel_l", False),
    "gumbel_r": ("gumbel_r", False),
    "expon": ("gumbel_l", True),
    "lognorm": ("normal", True),
    "weibull_min": ("gumbel_l", True),
    "fisk": ("logistic", True),
}
_LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2
#: Log densities of the form −|z|^p / p − constant. Their best location does not depend on σ.
_POWERS = {"norm": (2, _LOG_ROOT_TWO_PI), "laplace": (1, math.log(2))}
_LOG_DENSITIES: dict[str, Callable[[Any, Any], Any]] = {
    "normal": lambda cp, z: -cp.square(z) / 2 - _LOG_ROOT_TWO_PI,
    "logistic": lambda cp, z: z - 2 * cp.logistic(z),
    "gumbel_l": lambda cp, z: z - cp.exp(z),
    "gumbel_r": lambda cp, z: -z - cp.exp(-z),
}


class Attempt(NamedTuple):
    """Clarabel's settings. On exponential cones it often stalls, and no one choice suits every programme."""

    tolerance: float
    step: float
    #: Whether the criterion is summed over the rows, and not averaged.
    summed: bool = False
    #: After a step shorter than this it changes its scaling, which suits many rows, but not the light cuts of a few.
    switch: float = 0.1


_QUADRATIC = [Attempt(1e-14, 0.99), Attempt(1e-12, 0.99), Attempt(1e-10, 0.8), Attempt(1e-8, 0.8)]
_EXPONENTIAL = [
    Attempt(1e-12, 0.99, summed=True),
    Attempt(1e-10, 0.8, summed=True),
    Attempt(1e-8, 0.8),
    Attempt(1e-8, 0.8, summed=True),
    Attempt(1e-8, 0.5),
    Attempt(1e-8, 0.8, summed=True, switch=1e-3),
]


class Fit(NamedTuple):
    coefficients: Floats
    sigma: float
    value: float


def fit(
    family: str,
    robust: bool,
    ends: tuple[Floats, Floats],
    weight: Floats,
    design: Floats,
    offset: Floats,
    sigma: float | None,
) -> Fit:
    """The robust fit, or the optimistic one of the normal. `offset` is the held part of xβ, and `sigma` σ if held."""
    law, logarithmic = FORMS[family]
    share, (lower, upper) = weight / weight.sum(), ends
    if logarithmic:
        # Rows from 0 allow only densities that fall all the way, whose worst case is the upper end.
        lower, upper = np.log(np.where(lower > 0, lower, upper)), np.log(upper)
    jacobians = (-lower, -upper) if logarithmic else (np.zeros(len(share)),) * 2
    lower, upper = lower - offset, upper - offset

    # Clarabel's tolerances are absolute, so it is given the departure from least squares, on orthonormal columns.
    q, r = np.linalg.qr(design * np.sqrt(share)[:, None])
    bounds = np.array([lower, upper])
    known, middle = np.isfinite(bounds), np.nan_to_num(bounds, posinf=0, neginf=0)
    middle = middle.sum(0) / known.sum(0).clip(1)
    columns, guess = q / np.sqrt(share)[:, None], np.linalg.solve(r, (np.sqrt(share) * middle) @ q)
    lower, upper = lower - design @ guess, upper - design @ guess
    unit = _power_mean(share, lower, upper, robust, 2) or sigma or 1.0
    lower, upper, held = lower / unit, upper / unit, sigma and sigma / unit

    if family in _POWERS:
        power, constant = _POWERS[family]
        shift = _least_distance(lower, upper, share, columns, robust, power)
        spread = _power_mean(share, lower - columns @ shift, upper - columns @ shift, robust, power)
        scale = held or spread
        value = -math.log(scale) - constant - (spread / scale) ** power / power
    else:
        shift, scale, value = _max_min(law, (lower, upper), jacobians, share, columns, held)
    coefficients = guess + unit * np.linalg.solve(r, shift)
    return Fit(coefficients, scale * unit, float(weight.sum()) * (value - math.log(unit)))


def _power_mean(share: Floats, lower: Floats, upper: Floats, robust: bool, power: int) -> float:
    """Of the way from 0 to the farthest, or the nearest, point of each interval."""
    way = np.maximum(-lower, upper) if robust else np.abs(np.clip(0, lower, upper))
    return math.pow(share @ way**power, 1 / power)


def _least_distance(lower: Floats, upper: Floats, share: Floats, columns: Floats, robust: bool, power: int) -> Floats:
    """Problem (19), or its optimistic counterpart, as a quadratic programme; for the Laplace, a linear one."""
    import cvxpy as cp

    if not columns.shape[1]:
        return np.empty(0)
    shift, distance = cp.Variable(columns.shape[1]), cp.Variable(len(share))
    left, right = (lower, upper) if robust else (upper, lower)
    constraints = [
        distance[closed] >= side * (columns[closed] @ shift - end[closed])
        for side, end in [(1, left), (-1, right)]
        if (closed := np.isfinite(end)).any()
    ]
    _maximise(-share @ distance**power, constraints, len(share), _QUADRATIC)
    return np.asarray(shift.value)


def _max_min(
    law: str,
    ends: tuple[Floats, Floats],
    jacobians: tuple[Floats, Floats],
    share: Floats,
    columns: Floats,
    sigma: float | None,
) -> tuple[Floats, float, float]:
    """Problem (6), which is concave in β / σ and 1 / σ: the coefficients, σ and the mean criterion."""
    import cvxpy as cp

    slopes = cp.Variable(columns.shape[1]) if columns.shape[1] else None
    precision = cp.Constant(1 / sigma) if sigma else cp.Variable()
    location, level = 0 if slopes is None else columns @ slopes, float(share @ jacobians[1])
    heights = [
        _LOG_DENSITIES[law](cp, precision * end - location) + (jacobian - jacobians[1])
        for end, jacobian in zip(ends, jacobians, strict=True)
    ]
    criterion = share @ cp.minimum(*heights) + cp.log(precision)
    if criterion.variables():
        _maximise(criterion, [], len(share), _EXPONENTIAL)
    scale = 1 / float(precision.value)
    return np.empty(0) if slopes is None else slopes.value * scale, scale, float(criterion.value) + level


def _maximise(mean: Any, constraints: list[Any], rows: int, attempts: list[Attempt]) -> None:
    import cvxpy as cp

    for tolerance, step, summed, switch in attempts:
        programme = cp.Problem(cp.Maximize(rows * mean if summed else mean), constraints)
        settings = dict.fromkeys(["tol_gap_abs", "tol_gap_rel", "tol_feas"], tolerance)
        try:
            with warnings.catch_warnings(action="ignore"):
                programme.solve(solver=cp.CLARABEL, max_step_fraction=step, min_switch_step_length=switch, **settings)
            status = programme.status
        except cp.SolverError:
            status = "solver_error"
        if status == cp.OPTIMAL:
            return
    raise ConvergenceError(f"Clarabel ended with the status {status!r}, so its answer is not used. Use solver='auto'.")
