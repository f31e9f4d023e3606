"""From one start to a local maximum of a tuned family, or to a refusal that has been shown to be true."""

import math
import sys
from functools import partial

import numpy as np

from ..arrays import Floats
from ..errors import ConvergenceError
from ..families.law import Params
from ..likelihood.objective import Objective
from ..messages import Message
from ..solvers import newton, simplex
from ..solvers.constrained import FEW_DIMENSIONS
from ..solvers.solution import Solution
from .divergence import at_infinite_spread, collapses, examine, tuned_law
from .existence import has_maximum, is_current_status, reversed_status
from .problem import Estimate, Problem
from .runaway import beyond_precision, refusal

#: Where a maximum need not exist, Newton's method is trusted for this many e-folds. Farther along a ridge, rounding in
#: its derivatives can pass for a maximum.
_TRUSTED = 4.0
#: A least curvature below this, for each observation, may be the error of numerical derivatives on a ridge.
_FIRM = 1e-5
#: A mean log-likelihood below this has a row so far in a tail that its derivatives may have no digits left.
_FAR_TAIL = -1e4
#: How often a climb may change its direction or its frame.
_ROUNDS = 8
#: A flat optimum this many standard deviations long is beyond what floating point can place.
_ENDLESS = 1e15


def local_maximum(problem: Problem, start: Params, trusted: bool = True) -> Estimate:
    """Unless Newton's method is `trusted`, even its strict maxima are examined."""
    objective, solution, solver = _ascend(problem, start, trusted)
    law, theta, flat = objective.law, solution.theta, solution.flat
    if flat is None and problem.factor is None and "loc" in law.links and law.local(theta).standard.cusp:
        flat = np.diag(law.unit(theta))[:1]  # From its very end, a flat optimum looks curved.
    for direction in () if flat is None else flat:
        theta = _middle(problem, objective, theta, direction)
    value = solution.value if flat is None else objective.value(theta)
    robust = problem.method == "robust"
    gap = solution.gap if robust and problem.concave else math.nan
    solver = "interior-point" if robust and solver == "newton" else solver
    return Estimate(problem, _representable(problem, law.params(theta), value), value, solver, gap)


def _ascend(problem: Problem, start: Params, trusted: bool) -> tuple[Objective, Solution, str]:
    """The maximum in working coordinates, with the name of the solver that found it."""
    objective, exists = problem.objective(_representable(problem, start)), has_maximum(problem)
    theta = objective.law.start
    for _ in range(_ROUNDS):
        law = tuned_law(objective)
        if law.lost(theta):
            raise beyond_precision(problem, law.params(theta), -math.inf)
        solution, solver = _newton(problem, objective, theta, exists)
        firm = solution.least_curvature > _FIRM * objective.nobs
        if (firm and trusted) or (exists and solution.status == "maximum"):
            return objective, solution, solver
        if problem.concave and law.spread_index is not None and not exists and is_current_status(problem):
            theta, exists = at_infinite_spread(objective)
            if not exists:
                raise reversed_status()
            continue
        if not math.isfinite(solution.value) or (exists and solution.status == "stalled"):
            break
        solution = solution if exists else examine(objective, solution)
        theta = solution.theta
        if solution.status == "maximum":
            return objective, solution, solver
        if solution.status == "diverged":
            raise refusal(problem, objective, theta)
        if solution.status == "lost" and law.spread_room(theta) > 2:
            # Only rows that share a point would let a gamma or a beta distribution shrink for ever.
            if problem.family.spread:
                raise refusal(problem, objective, theta)
            raise beyond_precision(problem, law.params(theta), solution.value)
        if solution.status == "lost":
            if not exists and law.departure(law.start, theta)[law.spread_index] > 0 and collapses(objective, theta):
                raise refusal(problem, objective, theta)
            # The working range of the spread is measured from the start, so a new start extends it.
            objective = problem.objective(_representable(problem, law.params(theta), solution.value))
            theta = objective.law.start
    raise ConvergenceError(
        Message(
            "The {method} fit of {family} stopped short of a maximum, at {params}. Look for rows far out of line with "
            "the others, or hold a parameter with `fixed`.",
            method=problem.method,
            family=problem.family.name,
            params=law.params(solution.theta),
        )
    )


def _newton(problem: Problem, objective: Objective, theta: Floats, exists: bool) -> tuple[Solution, str]:
    law = tuned_law(objective)

    def too_far(point: Floats) -> bool:
        return not exists and np.abs(law.departure(theta, point)).max() > _TRUSTED

    # The optimistic criterion's curvature jumps, so its last step is not as exact as its length suggests.
    maximise = partial(
        newton.maximise, objective, tolerance=1e-8 if problem.method == "optimistic" else 3e-5, too_far=too_far
    )
    solution = maximise(theta)
    doubtful = solution.status == "stalled" or solution.value < _FAR_TAIL * objective.nobs
    if doubtful and (wider := _widened(objective, solution.value)) is not None:
        solution = maximise(wider)
    # A simplex also comes to rest on a ridge, so it is of use only where a maximum is known to exist.
    if solution.status != "stalled" or len(theta) > FEW_DIMENSIONS or not exists:
        return solution, "newton"
    return simplex.search(objective.value, solution.theta, law.unit), "simplex"


def _representable(problem: Problem, params: Params, value: float = -math.inf) -> dict[str, float]:
    """The parameters, unless one has overflowed, or a positive one has underflowed."""
    family, params = problem.family, dict(params)
    for name in family.free:
        least = -math.inf if name == "loc" or name in family.predictors else sys.float_info.min
        if not least < params[name] < math.inf:
            raise beyond_precision(problem, params, value)
    return params


def _widened(objective: Objective, value: float) -> Floats | None:
    """A start that beats `value`: an outlier in a light tail can overflow the derivatives at the first guess.

    It is wider, or where the spread is held it is moved out to the farthest row.
    """
    law = tuned_law(objective)
    trials = [law.widened(factor) for factor in (4.0, 16.0, 256.0, 1e4, 1e6, 1e9)]
    for _, rows in objective.blocks() if law.locations and law.spread_index is None else ():
        z = law.local(law.start, rows.design).z(np.array([rows.lower, rows.upper]))
        constant = np.ones(1) if rows.design is None else np.linalg.lstsq(rows.design.T, np.ones(z.shape[1]))[0]
        shift = np.pad(constant, (0, len(law.start) - law.locations))
        trials += [law.start + end(z, where=np.isfinite(z), initial=0) * shift for end in (np.min, np.max)]
    best = max(trials, key=objective.value)
    return best if objective.value(best) > value else None


def _middle(problem: Problem, objective: Objective, theta: Floats, direction: Floats) -> Floats:
    """The middle of the flat optimum through `theta`. If it has no end there is no estimate."""
    value = objective.value(theta)
    floor, ends = value - 2e-14 * (abs(value) + objective.grain), []
    for way in (direction, -direction):
        inside, outside = 0.0, 1e-6
        while objective.value(theta + outside * way) >= floor:
            inside, outside = outside, 4 * outside
            if outside > _ENDLESS:
                raise refusal(problem, objective, theta + inside * way, theta)
        for _ in range(40 if inside else 0):
            trial = (inside + outside) / 2
            inside, outside = (trial, outside) if objective.value(theta + trial * way) >= floor else (inside, trial)
        ends.append(inside)
    return np.asarray(theta + (ends[0] - ends[1]) / 2 * direction)
