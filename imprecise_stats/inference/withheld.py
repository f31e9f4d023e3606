"""The samples on which default limits would not hold their level, and the reasons that are given in their place."""

from ..estimation.problem import Problem
from ..messages import Message

#: Limits of robust and optimistic fits were found to hold from this many observations on.
FEWEST_OBSERVATIONS = 6
#: With fewer detects than this, a mean depends on the family more than on the data.
FEW_DETECTS = 5


def too_few_observations(problem: Problem) -> str:
    if not problem.criterion.linear or problem.sample.exact or problem.sample.nobs >= FEWEST_OBSERVATIONS:
        return ""
    return (
        f"The limits of {problem.method} fits hold their level only from {FEWEST_OBSERVATIONS} observations on, and "
        f"there are {problem.sample.nobs:g}, so none are given."
    )


def too_few_detects(problem: Problem, is_mean: bool) -> str:
    """One detect for each free parameter is needed, and one more for the mean, which reaches farthest into the tail."""
    count, needed = detects(problem), len(problem.family.free) + is_mean
    if count is None or count >= needed:
        return ""
    return (
        f"With only {_counted(count)}, limits on {'the mean' if is_mean else 'quantiles and probabilities'} would be "
        f"unreliable, so none are given. They need at least {needed} detects."
    )


def few_detects_caveat(problem: Problem) -> str:
    count = detects(problem)
    if count is None or count >= FEW_DETECTS:
        return ""
    return Message(
        "With only {count}, the mean rests on the tail of {family} more than on the data.",
        count=_counted(count),
        family=problem.family.name,
    )


def detects(problem: Problem) -> float | None:
    """The number of detects, in a distribution fit to non-detects and detects alone."""
    sample, (low, high) = problem.sample, problem.family.limits
    (lower, upper), floor = problem.innermost, low if sample.window is None else sample.window[0].clip(low)
    undetected = (lower <= floor) & (lower < upper)
    if problem.family.predictors or not undetected.any() or (~undetected & (upper >= high) & (lower < upper)).any():
        return None
    return float((~undetected).sum() if sample.weight is None else sample.weight @ ~undetected)


def _counted(count: float) -> str:
    return f"{count:g} detect{'s' * (count != 1)}"
