"""Why a solver found no maximum, in words."""

import numpy as np

from ..arrays import Floats
from ..errors import ConvergenceError, NoEstimateError
from ..families.law import Law
from ..likelihood.objective import Objective
from ..messages import Message
from .existence import can_gather, collapse, shared, shared_line
from .problem import Estimate, Problem

Outcome = Estimate | NoEstimateError | ConvergenceError


def best_of(problem: Problem, outcomes: list[Outcome]) -> Estimate:
    """The highest interior maximum among the outcomes of several starts.

    A collapse onto a few rows is always on offer to a heavy-tailed law, and is passed over. But a start that climbed
    higher towards a proper law, as a t does towards the normal, shows the interior maxima to be false summits.
    """
    found = [outcome for outcome in outcomes if isinstance(outcome, Estimate)]
    if len(found) == len(outcomes):
        return max(found, key=lambda estimate: estimate.value)
    refusals = [outcome for outcome in outcomes if isinstance(outcome, NoEstimateError)]
    limits = [(_height(problem, error), error) for error in refusals if error.reached and not error.unbounded]
    value, error = max(limits, key=lambda limit: limit[0], default=(-np.inf, None))
    if found and (best := max(found, key=lambda estimate: estimate.value)).value >= value:
        return best
    raise error or next(outcome for outcome in [*refusals, *outcomes] if isinstance(outcome, Exception))


def _height(problem: Problem, error: NoEstimateError) -> float:
    return problem.evaluate(error.reached or {}) if np.isnan(error.llf) else error.llf


def refusal(problem: Problem, objective: Objective, theta: Floats, origin: Floats | None = None) -> NoEstimateError:
    """The error for a criterion that does not fall on the way from `origin` out to `theta`."""
    law, family = objective.law, problem.family
    origin = law.start if origin is None else origin
    moves = _moves(law, origin, theta)
    can_shrink = problem.method != "robust" and family.spread in family.free
    if family.predictors and can_shrink and _passes_through(objective, theta):
        return shared_line(problem)
    if not family.predictors and (common := shared(problem)) and (not family.tuned or can_gather(family, common)):
        return collapse(problem, common)
    if family.tuned and not family.tuned.standard.regular and moves.get(family.spread or "") == "shrinks":
        message = Message(
            "The {method} fit of {family} collapses onto rows that share a value, at little cost to the others in its "
            "heavy tails: it only improves as {spread} shrinks to 0. Hold df higher with `fixed`, or choose another "
            "method.",
            method=problem.method,
            family=family.name,
            spread=family.spread,
        )
        return NoEstimateError(message, cause="unbounded", reached=law.params(theta), unbounded=True)
    message = Message(
        "The {method} criterion of {family} has no maximum for these rows: it does not fall as {moves} without limit. "
        "Hold {name} with `fixed`, {remedy}or choose another family.",
        method=problem.method,
        family=family.name,
        moves=" and ".join(f"{name} {way}" for name, way in moves.items()),
        name=next(iter(moves)),
        remedy="use the normal family, which is the limit, " * (moves == {"df": "grows"} and family.name == "t"),
    )
    return NoEstimateError(message, cause="divergence", reached=law.params(theta), llf=objective.value(theta))


def unbounded(problem: Problem, reached: dict[str, float]) -> NoEstimateError:
    message = Message(
        "The density of {family} can be made infinite within a row, so the {method} criterion is unbounded, and no "
        "start led to an interior maximum. Hold a parameter with `fixed`, or choose another method.",
        method=problem.method,
        family=problem.family.name,
    )
    return NoEstimateError(message, cause="unbounded", reached=reached, unbounded=True)


def beyond_precision(problem: Problem, reached: dict[str, float], llf: float) -> NoEstimateError:
    values = ", ".join(f"{name}={reached[name]:.3g}" for name in problem.family.free)
    message = Message(
        "The {method} fit of {family} lies beyond the precision of floating point, near or past {values}. If the "
        "values are far from 0 for their spread, subtract an offset or fit `norm`; otherwise hold a parameter with "
        "`fixed`, or choose another family.",
        method=problem.method,
        family=problem.family.name,
        values=values,
    )
    return NoEstimateError(message, cause="precision", reached=reached, llf=llf)


def _moves(law: Law, origin: Floats, theta: Floats) -> dict[str, str]:
    """The parameters that have gone furthest, with their direction."""
    distance = np.abs(law.coordinates(theta) - law.coordinates(origin))
    for at, name in enumerate(law.links):
        if name in law.family.locations and (law.family.predictors or name == "loc"):
            distance[at] = np.log1p(distance[at]) / 2
    before, after = law.params(origin), law.params(theta)
    far = sorted(
        ((gone, name) for gone, name in zip(distance, law.links, strict=True) if gone >= 0.4 * distance.max()),
        reverse=True,
    )
    return {
        name: "grows" if after[name] > before[name] else "shrinks" if after[name] > 0 else "falls" for _, name in far
    }


def _passes_through(objective: Objective, theta: Floats) -> bool:
    law = objective.law
    for _, rows in objective.blocks():
        local = law.local(theta, rows.design)
        line = local.eta / local.tau
        # Where intervals only touch the line, the fit ends a few of its own vanishing sigmas away.
        slack = 1e-7 + min(5 / local.tau, 1e-2)
        if not ((rows.lower <= line + slack) & (rows.upper >= line - slack)).all():
            return False
    return True
