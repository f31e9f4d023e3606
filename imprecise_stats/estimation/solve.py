"""The default route from a problem to its estimate."""

import itertools
import math
from dataclasses import replace

import numpy as np

from ..arrays import Indices
from ..errors import ConvergenceError
from ..families.law import Params
from ..likelihood.criteria import RobustAtEdge
from ..likelihood.levels import GAUSS
from ..solvers.normal import graded_minimax_centre, minimax, worst_squares
from . import existence
from .climb import climb
from .mean_likelihood import solve_mean
from .mixtures import check_collapse
from .problem import Estimate, Problem
from .search import search


@np.errstate(all="ignore")
def solve(problem: Problem, start: Params | None = None) -> Estimate:
    """The estimate. `start`, such as the fit to like data, takes the place of the usual guesses."""
    if problem.mean_likelihood:
        return solve_mean(problem, solve)
    at_edge = existence.check(problem)
    if problem.normal and problem.method == "robust" and problem.factor is None:
        return _robust_normal(problem)
    problem = problem.on(problem.sample.merged())
    if at_edge and problem.family.tuned:
        return _within_shape_limits(replace(problem, criterion=RobustAtEdge()), at_edge)
    if problem.method == "censored" and not problem.sample.plain:
        return check_collapse(problem, lambda: maximum(problem, start))
    return maximum(problem, start)


def maximum(problem: Problem, start: Params | None = None) -> Estimate:
    """The maximum of a problem that has passed the checks of existence."""
    route, starts = climb if problem.family.tuned else search, [start] if start else None
    if problem.sample.inner is None or (problem.closed_form and problem.method != "robust"):
        return route(problem, starts) if problem.family.free else _held(problem)
    if not problem.family.free:
        return _held(problem)
    # Fuzzy intervals by quadrature: refine the cuts where the estimate needs them, until it stops moving.
    estimate, size = route(problem.on(replace(problem.sample, rule=GAUSS)), starts), max(problem.sample.nobs, 10)
    # Among many rows the errors of single bands average out; among few, each has to be small.
    for tolerance in min(1e-11 * len(problem.sample) ** 2, 1e-3) / 16.0 ** np.arange(8):
        coarse, finer = estimate, estimate.problem.discretised(estimate.params, tolerance)
        if finer is not coarse.problem:
            estimate = route(finer, [coarse.params])
        elif tolerance > 1e-9:
            continue
        if problem.distance(coarse.params, estimate.params) < 2e-5 and abs(estimate.value - coarse.value) < 4e-7 * size:
            return estimate
    raise ConvergenceError("The integral over the levels did not settle. Give `cuts`, to use a fixed number of levels.")


def _held(problem: Problem) -> Estimate:
    return Estimate(problem, dict(problem.family.fixed), problem.evaluate(problem.family.fixed), "none", 0.0)


def _within_shape_limits(problem: Problem, at_edge: dict[int, Indices]) -> Estimate:
    """The robust fit where rows reach an end of the support, at which the density is 0 for shapes above 1.

    The criterion is concave, so its maximum is the best fit that respects the limits, with each shape free or at 1.
    """
    family, limited, fits = problem.family, existence.limited_shapes(problem.family, at_edge), []
    for count in range(len(limited) + 1):
        for names in itertools.combinations(limited, count):
            fit = maximum(replace(problem, family=family.holding(dict.fromkeys(names, 1.0))))
            if not existence.past_limit(family, fit.params, limited):
                fits.append(fit)
        if fits and not count:
            break
    return replace(max(fits, key=lambda fit: fit.value), limited=limited)


def _robust_normal(problem: Problem) -> Estimate:
    sample, fixed = problem.sample, problem.family.fixed
    weight = None if sample.weight is None and sample.mass is None else sample.piece_weights()
    if sample.inner is None and "loc" in fixed:
        loc, loss = fixed["loc"], worst_squares(sample.lower, sample.upper, weight, fixed["loc"])
    elif sample.inner is None:
        loc, loss = minimax(sample.lower, sample.upper, weight)
    else:
        radius, narrow = (sample.upper - sample.lower) / 2, (sample.inner[1] - sample.inner[0]) / 2
        centres, weight = (sample.lower + radius, sample.inner[0] + narrow), sample.piece_weights()
        loc = fixed["loc"] if "loc" in fixed else graded_minimax_centre(centres, (radius, narrow), weight)
        unit = float(max(sample.upper.max() - loc, loc - sample.lower.min()))
        # With any scale the criterion is a constant minus loss / 2 scale².
        objective = problem.objective({"loc": loc, "scale": unit})
        value = objective.value(objective.law.start)
        loss = -2 * unit**2 * (value + sample.nobs * math.log(unit * math.sqrt(2 * math.pi)))
    scale = fixed.get("scale", math.sqrt(loss / sample.nobs))
    if not scale:
        raise existence.collapse(problem, (loc, loc))
    value = -sample.nobs * math.log(scale * math.sqrt(2 * math.pi)) - loss / (2 * scale**2)
    return Estimate(problem, {"loc": loc, "scale": scale}, value, "exact", 0.0)
