"""Exact conditions for a maximum, where there are any.

In (β/σ, 1/σ) the criteria of log-concave families are concave, or within a bounded term of it. They then lack a
maximum only if some direction lowers no row's term, or if the best value lies at 1/σ = 0.
"""

import numpy as np
from scipy import optimize

from .criterion import Criterion
from .densities import LINEAR, Array

#: In units of the data's spread, a slack below this is the linear programme's own error.
SLACK = 1e-6


def concave(criterion: Criterion) -> bool:
    """Whether every local maximum is global."""
    problem, family = criterion.problem, criterion.family
    if problem.truncation or problem.options.get("fuzzy") == "mean_likelihood":
        return False
    if problem.method == "robust":
        return family.log_concave or problem.family_name in ("gamma", "beta")
    return family.log_concave and (criterion.single if problem.method == "censored" else family.axis is LINEAR)


def _constraints(criterion: Criterion) -> Array:
    """A matrix A such that the direction v of (β/σ, 1/σ) lowers no term if and only if Av ≤ 0."""
    coordinates, spans, rows = criterion.coordinates, criterion.spans, []
    design = spans.design[:, coordinates.moving] @ coordinates.basis.T / coordinates.unit
    for way, ends in [(1, spans.lower), (-1, spans.upper)]:
        residuals = (ends - spans.design @ coordinates.origin) / coordinates.unit
        residuals[np.abs(residuals) * coordinates.unit < 1e-14 * np.abs(ends)] = 0  # That is rounding.
        rows.append(way * np.column_stack([-design, residuals])[np.isfinite(ends)])
    matrix = np.vstack(rows)
    return np.vstack([matrix, -matrix]) if criterion.problem.method == "robust" else matrix


def _furthest(matrix: Array, gain: Array, shrinks: bool) -> float:
    """The greatest gain of a direction that lowers no term."""
    bounds = [(-1, 1)] * (len(gain) - 1) + [(0, int(shrinks))]
    options = {"primal_feasibility_tolerance": 1e-10}
    return -optimize.linprog(-gain, matrix, np.zeros(len(matrix)), bounds=bounds, options=options).fun


def can_shrink(criterion: Criterion) -> bool:
    """Whether the spread can go to 0, with the location where it is."""
    coordinates, name = criterion.coordinates, criterion.problem.family_name
    if name in ("gamma", "invgamma", "beta"):
        return not criterion.problem.fixed
    return coordinates.spread in coordinates.positive


def shared_point(criterion: Criterion) -> bool:
    """Whether the distribution can collapse on a point, or a line, that all the intervals hold."""
    if not can_shrink(criterion):
        return False
    if criterion.coordinates.plain and len(criterion.coordinates.names) > 1 and "loc" not in criterion.problem.fixed:
        if criterion.problem.method == "robust":
            return bool(criterion.lower.min() == criterion.upper.max())
        return bool(criterion.lower.max() <= criterion.upper.min())
    matrix = _constraints(criterion)
    return _furthest(matrix, np.eye(matrix.shape[1])[-1], True) > SLACK


def has_maximum(criterion: Criterion) -> bool | None:
    """Whether the maximisers are a bounded set that is not empty. None if only a search can tell."""
    problem, coordinates, family = criterion.problem, criterion.coordinates, criterion.family
    lower, upper, method = criterion.lower, criterion.upper, problem.method
    if coordinates.collinear or criterion.spans.outside.any():
        return False
    if method == "robust" and np.isinf(upper if family.axis is not LINEAR else upper - lower).any():
        return None if family.location is None else False
    if shared_point(criterion):
        return None if problem.truncation else False
    closed = np.isfinite(upper - lower)
    if not family.log_concave or problem.truncation or (method == "censored" and not criterion.single):
        return None
    if closed.all():
        return True
    if method != "censored" and family.axis is not LINEAR:
        return None
    matrix = _constraints(criterion)
    if not len(matrix) or _furthest(matrix, -matrix.sum(0), False) > SLACK:
        return False
    if closed.any() or method != "censored" or not can_shrink(criterion):
        return True
    return _rises_from_infinite_spread(criterion) if coordinates.plain and coordinates.lines else None


def _rises_from_infinite_spread(criterion: Criterion) -> bool | None:
    """With one inspection a row, that is so if the rows below their limits have the higher limits on average."""
    below, above = (
        np.average(ends[np.isfinite(ends)], weights=criterion.weights[np.isfinite(ends)])
        for ends in (criterion.upper, criterion.lower)
    )
    return None if abs(below - above) < SLACK * criterion.coordinates.unit else bool(below > above)
