"""The best interior maximum for a generic family, from several starts."""

import math
from dataclasses import replace

import numpy as np

from ..errors import ConvergenceError, NoEstimateError
from ..families.generic_law import GenericLaw
from ..families.law import Params
from ..families.shapes import shapes_of, trial_shapes
from ..likelihood.criteria import RobustAtEnds
from ..messages import Message
from .existence import collapse, shared
from .generic_objective import Peak
from .generic_starts import generic_starts, match_quantiles, required_range
from .local_search import LEVELLED, LocalSearch
from .problem import Estimate, Problem
from .runaway import Outcome, best_of, beyond_precision

SUBSAMPLE = 1000
#: The tolerances of a rough search: in the criterion, for each observation's weight, and in the parameters.
_SAME_VALUE, _SAME_PLACE = 1e-3, 1e-2
#: A rough peak this far below a refined one, for each observation's weight, can still overtake it.
_CLOSE = 0.02
#: The largest whole-number shape that is tried.
_MOST_WHOLE = 2**23


def search(problem: Problem, starts: list[Params] | None = None) -> Estimate:
    if problem.method != "robust":
        return _search(problem, starts)
    # Few densities have a trough, and looking for one is most of the cost. The ends alone give an upper bound on the
    # criterion, so what they lead to stands wherever the two agree.
    bound = replace(problem, criterion=RobustAtEnds())

    def attained(params: Params) -> bool:
        return problem.evaluate(params) >= bound.evaluate(params) - 1e-10 * problem.sample.nobs

    try:
        if attained((estimate := _search(bound, starts)).params):
            return replace(estimate, problem=problem)
    except NoEstimateError as error:
        if error.reached is None or attained(error.reached):
            raise
    except ConvergenceError:
        pass
    return _search(problem, starts)


def _search(problem: Problem, starts: list[Params] | None = None) -> Estimate:
    family = problem.family
    if whole := [shape.name for shape in shapes_of(family.scipy) if shape.whole and shape.name in family.free]:
        return _over_integers(problem, whole[0])
    if not family.free:
        return Estimate(problem, dict(family.fixed), problem.evaluate(family.fixed), "none")
    if not starts and len(problem.sample) > 3 * SUBSAMPLE:
        fewer = problem.on(problem.sample.take(slice(None, None, len(problem.sample) // SUBSAMPLE | 1)))
        try:
            return _search(problem, [_search(fewer).params])
        except (NoEstimateError, ConvergenceError):
            pass  # What the subsample lacks, the whole sample may have.
    shapes = sum(name not in ("loc", "scale") for name in family.free)
    # The optimistic criterion has the most peaks.
    count = 1 + (3 if problem.method == "optimistic" and shapes == 1 else 2) * shapes
    peaks: list[tuple[Peak, LocalSearch]] = []
    for start in starts or generic_starts(problem, count):
        known = [local.law.params(peak.theta) for peak, local in peaks if peak.curvature is not None]
        local = LocalSearch(problem, start)
        if (peak := local.maximise(known)) and peak.value > -math.inf:
            peaks.append((peak, local))
    if not peaks:
        raise _no_start(problem)
    peak, local = _highest(peaks, explore=not starts)
    return local.estimate(peak)


def _highest(queue: list[tuple[Peak, LocalSearch]], explore: bool) -> tuple[Peak, LocalSearch]:
    """Refine the rough peaks that could be the highest, and look round each new best for others.

    A pole is on offer in many families, and is passed over if there is anything else. But a limit of the family that
    lies higher than every interior maximum shows that none of them is the estimate.
    """
    best, poles, seen = None, [], list[tuple[Peak, LocalSearch]]()
    while queue:
        queue.sort(key=lambda entry: entry[0].value)
        rough, local = queue.pop()
        if best and rough.value < best[0].value - _CLOSE * local.weight:
            break
        if any(_repeats(rough, local, *entry) for entry in seen):
            continue
        peak = local.refine(rough)
        seen += [(replace(rough, error=peak.error), local), (peak, local)]
        if peak.unbounded:
            poles.append((peak, local))
        elif not best or peak.value > best[0].value + local.noise(peak.theta):
            best = peak, local
            others = [*local.across_corners(peak), *(local.across_shapes(peak) if explore else ())]
            queue += [(other, local) for other in others]
    return best or poles[0]


def _repeats(peak: Peak, local: LocalSearch, other: Peak, others: LocalSearch) -> bool:
    """Whether two peaks are one. On the way to a limit, points far apart are."""
    if not math.isclose(peak.value, other.value, rel_tol=0, abs_tol=_SAME_VALUE * local.weight):
        return False
    distance = local.problem.distance(local.law.params(peak.theta), others.law.params(other.theta))
    return other.error is not None or distance < _SAME_PLACE


def _no_start(problem: Problem) -> NoEstimateError | ConvergenceError:
    """A refusal if the support provably cannot hold the rows; otherwise only the search has failed."""
    family, (low, high) = problem.family, required_range(problem)
    trials = trial_shapes(family.scipy, family.fixed)
    law = GenericLaw(family, match_quantiles(problem, tuple(trials[0]), np.linspace(1, 2, 5)))
    ends = (np.array([low, high]) - law.offset) / law.spread
    local = law.local(law.covering(law.start, *ends))
    (first, last), (left, right) = local.z(ends), law.standard(law.start).support
    fields = {"method": problem.method, "family": family.name}
    # `covering` finds a place for the support if there is one, and that settles it if no shape moves the ends.
    if (first < left or last > right) and all(
        np.all(end == np.ravel(end)[0]) for end in family.scipy.support(*trials.T)
    ):
        template = (
            "The {method} fit needs a support that reaches down to {low:g} and up to {high:g}, and {family} has none "
            "with {held}. Check the rows, change `fixed`, or choose another family."
        )
        return NoEstimateError(Message(template, low=low, high=high, held=family.held, **fields), cause="support")
    template = (
        "No start was found for the {method} fit of {family}: at each one tried, some row has a likelihood of 0. "
        "Look for rows far out of line with the others, change `fixed`, or choose another family."
    )
    return ConvergenceError(Message(template, **fields))


def _over_integers(problem: Problem, name: str) -> Estimate:
    """For a shape that has to be a whole number: double it while that helps, then close in."""
    outcomes: dict[int, Outcome] = {}

    def value(count: int) -> float:
        if count not in outcomes:
            try:
                outcomes[count] = _search(replace(problem, family=problem.family.holding({name: count})))
            except (NoEstimateError, ConvergenceError) as failure:
                outcomes[count] = failure
        return outcome.value if isinstance(outcome := outcomes[count], Estimate) else -math.inf

    best, nobs = 1, problem.sample.nobs
    while value(2 * best) >= value(best):
        # Two doublings, because one gains little if it steps over the maximum.
        gain, best = value(2 * best) - value(max(best // 2, 1)), 2 * best
        if not isinstance(fit := outcomes[best], Estimate):
            if best >= _MOST_WHOLE:
                return best_of(problem, list(outcomes.values()))
        elif (best > 2**12 and gain < LEVELLED * nobs) or best >= _MOST_WHOLE:
            if common := shared(problem):
                raise collapse(problem, common)
            if gain >= LEVELLED * nobs:
                raise beyond_precision(problem, fit.params, fit.value)
            message = Message(
                "The {method} criterion of {family} does not fall as {name} grows without limit. Hold {name} with "
                "`fixed`, or choose another family.",
                method=problem.method,
                family=problem.family.name,
                name=name,
            )
            raise NoEstimateError(message, cause="divergence", reached=fit.params, llf=fit.value)
    stride = best // 2
    while stride:
        nearby = max((count for count in (best, best - stride, best + stride) if count), key=value)
        best, stride = nearby, stride // 2 if nearby == best else stride
    return best_of(problem, list(outcomes.values()))
