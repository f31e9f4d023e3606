"""Which solvers take a problem, and what the named ones share: the refusals, the limits of shapes, and the levels."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..errors import ConvergenceError
from ..families.law import Params
from ..families.shapes import shapes_of, trial_shapes
from ..likelihood.levels import GAUSS
from ..solvers.conic import FORMS
from . import existence, selectable
from .mean_likelihood import solve_mean
from .problem import Estimate, Problem
from .solve import solve

Route = Callable[[Problem, Params | None], Estimate]


class Solver(NamedTuple):
    route: Route
    applies: Callable[[Problem], bool]
    #: What it applies to, in words.
    scope: str
    #: The most intervals that it takes.
    limit: float = np.inf
    #: Whether it needs cuts in place of whole fuzzy intervals.
    by_cuts: bool = True


def _real_shapes(problem: Problem) -> bool:
    family = problem.family
    return bool(family.tuned) or not any(shape.whole and shape.name in family.free for shape in shapes_of(family.scipy))


def _still_support(problem: Problem) -> bool:
    """Whether no free parameter moves an end of the support, which EM could draw in but never push out."""
    family = problem.family
    if family.tuned:
        return True
    ends = np.array([family.scipy.support(*shapes) for shapes in trial_shapes(family.scipy, family.fixed)])
    return bool((np.isfinite(ends) == np.isfinite(family.limits)).all())


def _conic(problem: Problem) -> bool:
    if problem.method == "robust":
        return problem.family.tuned is not None and problem.family.name in FORMS
    return problem.method == "optimistic" and problem.normal


SOLVERS = {
    "bisection": Solver(
        selectable.by_bisection,
        lambda problem: problem.method == "robust" and problem.normal and not problem.family.predictors,
        "the robust fit of a normal distribution",
        by_cuts=False,
    ),
    "scenarios": Solver(
        selectable.by_scenarios,
        lambda problem: problem.method == "robust" and _real_shapes(problem),
        "robust fits of unimodal families with no whole-number shape free",
        200_000,
    ),
    "em": Solver(
        selectable.by_em,
        lambda problem: problem.method == "censored" and not problem.sample.window and _still_support(problem),
        "censored fits with no truncation and no end of the support that moves",
        10_000,
        by_cuts=False,
    ),
    "cvxpy": Solver(
        selectable.by_cvxpy, _conic, f"the optimistic fit of norm and robust fits of {', '.join(FORMS)}", 200_000
    ),
}
#: For comparisons only, so `fit` does not offer it.
ENUMERATION = Solver(
    selectable.by_enumeration,
    lambda problem: SOLVERS["scenarios"].applies(problem) and problem.sample.inner is None,
    "robust fits",
    16,
)


def excess(solver: Solver, problem: Problem) -> str:
    """Where the problem has more intervals than the solver takes, words that say so."""
    count = len(problem.sample.merged().lower)
    return f"takes up to {solver.limit:,} intervals, not {count:,}" if count > solver.limit else ""


def _objection(solver: Solver, problem: Problem) -> str:
    return excess(solver, problem) if solver.applies(problem) else f"does not apply here: it is for {solver.scope}"


def solve_with(problem: Problem, solver: str) -> Estimate:
    """The estimate by the solver that the user named."""
    if solver == "auto":
        return solve(problem)
    chosen = SOLVERS.get(solver) if isinstance(solver, str) else None
    if chosen is None or _objection(chosen, problem):
        usable = ["auto", *(name for name, entry in SOLVERS.items() if not _objection(entry, problem))]
        reason = f"The solver {solver!r} {_objection(chosen, problem)}" if chosen else f"There is no solver {solver!r}"
        raise ValueError(
            f"{reason}. For this {problem.method} fit of {problem.family.name}, use {' or '.join(map(repr, usable))}."
        )
    # Some problems are found to have no answer only on the way to it. The default finds those; its answer is not used.
    with suppress(ConvergenceError):
        solve(problem)
    return replace(run(chosen, problem), solver=solver)


@np.errstate(all="ignore")
def run(solver: Solver, problem: Problem, start: Params | None = None) -> Estimate:
    """The estimate of a problem that has one."""
    if too_many := excess(solver, problem):
        raise ConvergenceError(f"This solver {too_many}. Use solver='auto'.")
    if problem.mean_likelihood:
        return solve_mean(problem, lambda pooled, near: run(solver, pooled, near))
    family, limited = problem.family, existence.limited_shapes(problem.family, existence.check(problem))
    problem = problem.on(problem.sample.merged())
    estimate = _over_levels(solver, problem, start)
    # The criterion is concave, so a shape that would pass its limit rests on it.
    if existence.past_limit(family, estimate.params, limited):
        if len(limited) > 1:
            raise ConvergenceError("Rows at both ends of the support limit both shapes. Use solver='auto'.")
        estimate = _over_levels(solver, replace(problem, family=family.holding(dict.fromkeys(limited, 1.0))), None)
    return replace(estimate, limited=limited)


def _over_levels(solver: Solver, problem: Problem, start: Params | None) -> Estimate:
    """For whole fuzzy intervals, solve on cuts and split them where the estimate needs it, until it stops moving."""
    if not problem.family.free:
        return solve(problem)
    stretch = _level_stretch(problem)

    def route(posed: Problem, guess: Params | None) -> Estimate:
        found = solver.route(posed, guess)
        # Only an answer that is on the stretch is moved, so that a wrong one still shows.
        loc = found.params.get("loc", 0.0)
        if stretch and max(stretch[0] - loc, loc - stretch[1]) <= 1e-6 * found.params["scale"]:
            return replace(found, params=found.params | {"loc": (stretch[0] + stretch[1]) / 2})
        return found

    if problem.sample.inner is None or not solver.by_cuts:
        return route(problem, start)
    # An error e in a band with a kink is one of √e in its slope, and those of many rows partly cancel.
    rows = problem.sample.nobs / (1 if problem.sample.weight is None else problem.sample.weight.max())
    finest, near = (1e-14 * rows, 1e-7) if problem.normal else (min(1e-10 * rows, 1e-7), 2e-5)
    estimate = route(problem.on(replace(problem.sample, rule=GAUSS)), start)
    for tolerance in np.maximum(10.0 ** -np.arange(4, 40, 3), finest):
        coarse, finer = estimate, _refined(estimate.problem, estimate.params, tolerance)
        if finer is not coarse.problem:
            estimate = route(finer, coarse.params)
        if tolerance == finest and problem.distance(coarse.params, estimate.params, rounded=True) < near:
            return estimate
    raise ConvergenceError("The cuts did not settle for this solver. Give `cuts`, or use solver='auto'.")


def _refined(problem: Problem, params: Params, tolerance: float) -> Problem:
    """With finer cuts, chosen on the residuals: at a large offset, rounding would look like roughness everywhere."""
    origin = selectable.origin_of(problem, params)
    centred = selectable.moved(problem, origin, -1)
    finer = centred.discretised(selectable.shifted(params, origin, -1), tolerance)
    return problem if finer is centred else problem.on(selectable.moved(finer, origin, 1).sample)


def _level_stretch(problem: Problem) -> tuple[float, float] | None:
    """The locations that are all equally good, if there are several."""
    family, sample = problem.family, problem.sample
    if "loc" not in family.free or family.predictors or not family.tuned:
        return None
    if problem.method == "optimistic":
        return existence.shared(problem)
    if not family.tuned.standard.cusp:
        return None
    # The Laplace location is a median: of whole rows if censored, else of the centres, which fill a range in a band.
    if problem.method == "censored":
        (first, last), weight = sample.hull, np.ones(len(sample)) if sample.weight is None else sample.weight
    else:
        first, last = np.sort([(sample.lower + sample.upper) / 2, np.mean(problem.narrowest, axis=0)], axis=0)
        weight = sample.piece_weights()
    order = first.argsort()
    share = weight[order].cumsum()[:-1] / sample.nobs
    below, above = np.maximum.accumulate(last[order])[:-1], first[order][1:]
    at = np.flatnonzero((np.abs(share - 0.5) < 1e-12) & (below < above))
    return (float(below[at[0]]), float(above[at[0]])) if len(at) else None
