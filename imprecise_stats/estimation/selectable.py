"""The published algorithms and the convex programmes, each as a route from a problem to its estimate."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from ..errors import ConvergenceError, NoEstimateError
from ..families.axes import LINEAR
from ..families.law import Params
from ..likelihood.rows import cut_count, cuts_of, place
from ..likelihood.sample import Sample
from ..solvers import bisection, conic, em, scenarios
from ..solvers.solution import Solution
from .generic_starts import generic_starts
from .problem import Estimate, Problem
from .solve import maximum
from .starts import tuned_starts


def by_bisection(problem: Problem, start: Params | None) -> Estimate:
    sample, fixed = problem.sample, problem.family.fixed
    loc, history = (fixed["loc"], []) if "loc" in fixed else bisection.bisect(sample)
    spread = bisection.robust_scale(sample, loc)
    scale = fixed.get("scale", spread)
    value = -sample.nobs * (math.log(scale * math.sqrt(2 * math.pi)) + (spread / scale) ** 2 / 2)
    # The loss is convex, so across the last bracket it falls by no more than its slope here allows.
    bracket = history[-1]["b"] - history[-1]["a"] if history else 0.0
    gap = abs(bisection.derivative(sample, loc)) * bracket / (2 * scale**2)
    return Estimate(problem, {"loc": loc, "scale": scale}, value, "bisection", gap, history=tuple(history))


def by_scenarios(problem: Problem, start: Params | None) -> Estimate:
    return _best(partial(_over_selections, problem, scenarios.relax), problem, start)


def by_enumeration(problem: Problem, start: Params | None) -> Estimate:
    return _best(partial(_over_selections, problem, lambda ends: (scenarios.enumerate_all(ends), [])), problem, start)


def _over_selections(
    problem: Problem, algorithm: Callable[[scenarios.Ends], tuple[Solution, list[dict[str, float]]]], start: Params
) -> Estimate:
    law, family = problem.law(start), problem.family
    found, history = algorithm(scenarios.Ends(law, place(problem.sample, law, slice(0, cut_count(problem.sample)))))
    params = law.params(found.theta)
    if found.status != "maximum":
        raise ConvergenceError(
            f"The search over selections stopped short of a maximum, at {params}. Use solver='auto'."
        )
    troughs = law.local(found.theta).standard.troughs()
    if troughs and problem.objective(start).value(found.theta) < found.value - 1e-9 * problem.sample.nobs:
        raise ConvergenceError(
            f"{family.name} is not unimodal at {params}, so a worst case lies inside an interval, where no extreme "
            "selection finds it. Use solver='auto'."
        )
    gap = found.gap if problem.concave else math.nan
    return Estimate(problem, params, found.value, "scenarios", gap, history=_of_free(history, family.fixed))


def by_em(problem: Problem, start: Params | None) -> Estimate:
    def climb(guess: Params) -> Estimate:
        # At a large offset the E-step's nodes would be rounded, so it works on the residuals from the guess.
        origin = origin_of(problem, guess)
        centred = moved(problem, origin, -1)

        def refit(completed: Sample, params: Params) -> Params:
            return maximum(centred.on(completed), params).params

        apart = partial(centred.distance, rounded=True)
        steps = em.iterate(centred.sample, shifted(guess, origin, -1), centred.law, refit, apart)
        history = [shifted(step, origin, 1) for step in steps]
        params = {name: history[-1][name] for name in problem.family.names}
        if not abs(centred.evaluate(steps[-1]) - steps[-1]["llf"]) <= 1e-6 * problem.sample.nobs:
            raise ConvergenceError(f"The E-step's quadrature cannot follow the density at {params}. Use solver='auto'.")
        return Estimate(
            problem, params, problem.evaluate(params), "em", history=_of_free(history, problem.family.fixed)
        )

    return _best(climb, problem, start)


def by_cvxpy(problem: Problem, start: Params | None) -> Estimate:
    sample, family, tuned = problem.sample, problem.family, problem.family.tuned
    assert tuned
    (lower, upper), owner, mass = cuts_of(sample, slice(0, cut_count(sample)))
    weight = (
        np.ones(len(lower)) * (1 if sample.weight is None else sample.weight[owner]) * (1 if mass is None else mass)
    )
    design = np.ones((len(lower), 1)) if sample.design is None else sample.design[owner]
    origin = 0.0 if tuned.axis is LINEAR else family.limits[0]
    # On log y, SciPy's `scale` is exp μ, and the shape is a power of σ.
    exponential, power = tuned.axis is not LINEAR and not family.predictors, 1 if family.predictors else tuned.power
    free = np.array([name in family.free for name in family.locations])
    held = np.array([family.fixed[name] for name in family.locations if name in family.fixed])
    sigma = None if family.spread in family.free else family.fixed[family.spread] ** power if family.spread else 1.0
    found = conic.fit(
        family.name,
        problem.method == "robust",
        (lower - origin, upper - origin),
        weight,
        design[:, free],
        design[:, ~free] @ (np.log(held) if exponential else held),
        sigma,
    )
    moving = [name for name in family.locations if name in family.free]
    values = dict(
        zip(moving, (np.exp(found.coefficients) if exponential else found.coefficients).tolist(), strict=True)
    )
    values |= {str(family.spread): found.sigma**power, **family.fixed}
    return Estimate(problem, {name: values[name] for name in family.names}, found.value, "cvxpy")


def origin_of(problem: Problem, params: Params) -> Params:
    """The location, or the coefficients, if subtracting them from the data leaves a problem of the same kind."""
    tuned = problem.family.tuned
    return {name: params[name] for name in problem.family.locations} if tuned and tuned.axis is LINEAR else {}


def shifted(params: Params, origin: Params, sign: int) -> dict[str, float]:
    return {name: value + sign * origin.get(name, 0.0) for name, value in params.items()}


def moved(problem: Problem, origin: Params, sign: int) -> Problem:
    """The problem whose answer is this one's, `shifted`."""
    if not origin:
        return problem
    sample, family = problem.sample, problem.family
    shift = sign * (np.ones((len(sample), 1)) if sample.design is None else sample.design) @ list(origin.values())
    shift = shift if sample.owner is None else shift[sample.owner]
    inner = sample.inner and (sample.inner[0] + shift, sample.inner[1] + shift)
    sample = replace(sample, lower=sample.lower + shift, upper=sample.upper + shift, inner=inner)
    return replace(problem, family=family.holding(shifted(family.fixed, origin, sign))).on(sample)


def _best(route: Callable[[Params], Estimate], problem: Problem, start: Params | None) -> Estimate:
    """The best of the maxima that the usual starts lead to."""
    starts = [start] if start else tuned_starts(problem) if problem.family.tuned else generic_starts(problem, 3)
    found, failure = [], ConvergenceError("No start was found for this solver. Use solver='auto'.")
    for guess in starts:
        try:
            found.append(route(guess))
        except ConvergenceError as error:
            failure = error
        except NoEstimateError:
            failure = ConvergenceError("A step of this solver had no maximum. Use solver='auto'.")
    if not found:
        raise failure
    # Of maxima that differ by rounding alone, the first has the history that starts from the plainest guess.
    top = max(estimate.value for estimate in found)
    return next(estimate for estimate in found if estimate.value >= top - 1e-10 * problem.sample.nobs)


def _of_free(history: Iterable[Mapping[str, float]], fixed: Params) -> tuple[Mapping[str, float], ...]:
    return tuple({name: value for name, value in step.items() if name not in fixed} for step in history)
