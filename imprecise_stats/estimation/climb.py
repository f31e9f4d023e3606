"""The highest maximum for a tuned family: which starts to try, and when to try more."""

import math
from dataclasses import replace

from ..errors import ConvergenceError, NoEstimateError
from ..families.law import Params
from ..likelihood.rows import cut_count
from ..solvers import newton
from .ascent import local_maximum
from .problem import Estimate, Problem
from .runaway import Outcome, best_of
from .scatter import has_rivals, is_rugged, scattered_maxima
from .starts import restarts, tuned_starts

#: Each subsample is every 13th row: a prime, so that it seldom falls in step with a pattern in the rows.
STRIDE = 13
LARGE = 5000


def climb(problem: Problem, starts: list[Params] | None = None) -> Estimate:
    outcomes = [_outcome(problem, start) for start in starts or _starts(problem)]
    if problem.concave:
        return best_of(problem, outcomes)
    if "df" in problem.family.free and not _highest(outcomes):
        # The profile of df can rise to the normal limit and yet have a higher peak among the heavy tails.
        held = (replace(problem, family=problem.family.holding({"df": df})) for df in (1.0, 2.0, 4.0))
        fits = [_highest([_outcome(one, start) for start in tuned_starts(one)[:2]]) for one in held]
        outcomes += [_outcome(problem, fit.params) for fit in fits if fit]
    if not starts and has_rivals(problem) and _in_doubt(problem, outcomes):
        rivals = scattered_maxima(problem.objective(tuned_starts(problem)[0]))
        outcomes += [_outcome(problem, start) for start in rivals]
    height = -math.inf
    while (best := _highest(outcomes)) and best.value - 1e-9 * abs(best.value) > height:
        height = best.value
        outcomes += [_outcome(problem, start) for start in restarts(problem, best.params)]
    best, tuned = best_of(problem, outcomes), problem.family.tuned
    # Beyond its window a Laplace distribution is the same wherever it lies, and from its edge that ridge looks curved.
    return (
        local_maximum(problem, best.params, False) if problem.sample.window and tuned and tuned.standard.cusp else best
    )


def _in_doubt(problem: Problem, outcomes: list[Outcome]) -> bool:
    """Whether the usual starts may have missed the highest maximum of a criterion that can have several."""
    if is_rugged(problem):
        return True
    limits = (one.llf for one in outcomes if isinstance(one, NoEstimateError))
    return not (best := _highest(outcomes)) or any(llf > best.value for llf in limits)


def _highest(outcomes: list[Outcome]) -> Estimate | None:
    return max((one for one in outcomes if isinstance(one, Estimate)), key=lambda one: one.value, default=None)


def _outcome(problem: Problem, start: Params) -> Outcome:
    try:
        return local_maximum(problem, start)
    except (NoEstimateError, ConvergenceError) as failure:
        return failure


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
