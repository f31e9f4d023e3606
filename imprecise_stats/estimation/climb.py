"""The maximum for a tuned family, by Newton's method from starts that a subsample has improved."""

import math
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..errors import ConvergenceError, NoEstimateError
from ..families.law import Params
from ..likelihood.objective import Objective
from ..likelihood.rows import cut_count
from ..solvers import newton, simplex
from ..solvers.solution import Solution
from .problem import Estimate, Problem
from .runaway import Outcome, best_of, refusal
from .starts import tuned_starts

#: Each subsample is every 13th row: a prime, so that it seldom falls in step with a pattern in the rows.
STRIDE = 13
LARGE = 5000


def climb(problem: Problem, starts: list[Params] | None = None) -> Estimate:
    outcomes: list[Outcome] = []
    for start in starts or _starts(problem):
        try:
            outcomes.append(_from(problem, start))
        except (NoEstimateError, ConvergenceError) as failure:
            outcomes.append(failure)
    return best_of(problem, outcomes)


def _starts(problem: Problem) -> list[Params]:
    sample = problem.sample
    if cut_count(sample) < LARGE or len(sample) < 20 * STRIDE * len(problem.family.free):
        return tuned_starts(problem)
    if problem.factor is not None and problem.normal and problem.method == "robust":
        return tuned_starts(problem)  # Least squares on all the midpoints is closer than any subsample's fit.
    fewer = problem.on(sample.take(slice(None, None, STRIDE)))
    peaks: dict[float, Params] = {}
    for start in (
        _starts(fewer) if problem.factor is None or cut_count(fewer.sample) >= LARGE else tuned_starts(problem)
    ):
        objective = fewer.objective(start)
        solution = newton.maximise(
            objective, objective.law.start, tolerance=0.5 / math.sqrt(len(fewer.sample)), iterations=20, rough=True
        )
        if (
            solution.status == "maximum"
            and solution.flat is None
            and not any(abs(solution.value - v) < 0.1 * objective.grain for v in peaks)
        ):
            peaks[solution.value] = objective.law.params(solution.theta)
    return list(peaks.values()) or tuned_starts(problem)


def _from(problem: Problem, start: Params) -> Estimate:
    objective = problem.objective(start)
    law = objective.law
    # The optimistic criterion's curvature jumps, so its last step is not as exact as its length suggests.
    tolerance = 1e-8 if problem.method == "optimistic" else 3e-5
    solution, solver = newton.maximise(objective, law.start, tolerance=tolerance), "newton"
    if solution.status == "stalled":
        solution = _retry(objective, solution, tolerance)
    if solution.status == "stalled":
        solution, solver = simplex.search(objective.value, solution.theta, law.unit), "simplex"
        if objective.lost(solution.theta + 0.1 * (solution.theta - law.start)):
            solution = replace(solution, status="lost")
        elif len(law.start) > 4:
            solution = replace(solution, status="stalled")  # In many dimensions a simplex at rest proves little.
    if solution.status == "lost":
        raise refusal(problem, objective, solution.theta)
    if solution.status == "stalled":
        raise ConvergenceError(
            f"The {problem.method} fit of {problem.family.name} stopped short of a maximum, at "
            f"{law.params(solution.theta)}. Look for rows far out of line with the others, or hold a parameter with "
            "`fixed`."
        )
    theta, flat = solution.theta, solution.flat
    if flat is None and problem.factor is None and "loc" in law.links and law.local(theta).standard.cusp:
        flat = np.diag(law.unit(theta))[:1]  # From its very end, a level stretch looks curved.
    for direction in () if flat is None else flat:
        theta = _middle(problem, objective, theta, direction)
    value = solution.value if flat is None else objective.value(theta)
    robust = problem.method == "robust"
    gap = solution.gap if robust and problem.concave else math.nan
    return Estimate(
        problem, law.params(theta), value, "interior-point" if robust and solver == "newton" else solver, gap
    )


def _retry(objective: Objective, stalled: Solution, tolerance: float) -> Solution:
    """Once more from a wider law: an outlier in a light tail can overflow the derivatives at the first guess."""
    law = objective.law
    best, value = law.start, objective.value(law.start)
    for widening in (4.0, 16.0, 256.0, 1e4, 1e6, 1e9):
        if (wider := objective.value(theta := law.widened(widening))) > value:
            best, value = theta, wider
    return stalled if best is law.start else newton.maximise(objective, best, tolerance=tolerance)


def _middle(problem: Problem, objective: Objective, theta: Floats, direction: Floats) -> Floats:
    """The middle of the level stretch through `theta`. If the stretch has no end there is no estimate."""
    value = objective.value(theta)
    floor, ends = value - 2e-14 * (abs(value) + objective.grain), []
    for way in (direction, -direction):
        inside, outside = 0.0, 1e-6
        while (
            not (lost := objective.lost(theta + outside * way))
            and objective.value(theta + outside * way) >= floor
            and outside < 1e3
        ):
            inside, outside = outside, 4 * outside
        if outside >= 1e3 or (lost and inside):
            raise refusal(problem, objective, theta + inside * way, None if inside < 1 else theta)
        for _ in range(40 if inside else 0):
            trial = (inside + outside) / 2
            inside, outside = (trial, outside) if objective.value(theta + trial * way) >= floor else (inside, trial)
        ends.append(inside)
    return np.asarray(theta + (ends[0] - ends[1]) / 2 * direction)
