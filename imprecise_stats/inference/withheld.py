"""The samples on which default limits would not hold their level, and the reasons that are given in their place."""

from ..estimation.problem import Problem
from ..estimation.scatter import is_rugged
from ..messages import Message
from .covariance import FRACTIONAL

#: Limits of robust and optimistic fits were found to hold from this many observations on.
FEWEST_OBSERVATIONS = 6
#: With fewer detects than this, a mean depends on the family more than on the data.
FEW_DETECTS = 5


def no_inference(problem: Problem) -> str:
    """Why there are neither standard errors nor limits of any kind, if so."""
    if problem.sample.fractional:
        return FRACTIONAL
    if problem.mean_likelihood:
        return "The mean likelihood is not a sum over the observations, so it has no standard errors or limits."
    if is_rugged(problem):
        return (
            "A truncated Laplace regression has local maxima at many lines through its rows, so it has no reliable "
            "standard errors or limits. Use the bootstrap, or the logistic family."
        )
    return ""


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
    """It is given for few failures among survivors too, whose mean is extrapolated even farther."""
    for side, noun in enumerate(("detect", "failure")):
        if (count := detects(problem, side)) is not None and count < FEW_DETECTS:
            template = "With only {count}, the mean rests on the tail of {family} more than on the data."
            return Message(template, count=_counted(count, noun), family=problem.family.name)
    return ""


def detects(problem: Problem, side: int = 0) -> float | None:
    """The number of closed rows, in a distribution fit whose other rows are all open below (`side` 0) or above (1)."""
    sample, (lower, upper), (low, high) = problem.sample, problem.innermost, problem.family.limits
    floor = low if sample.window is None else sample.window[0].clip(low)
    opens = (lower <= floor) & (lower < upper), (upper >= high) & (lower < upper)
    if problem.family.predictors or not opens[side].any() or (opens[1 - side] & ~opens[side]).any():
        return None
    return float((~opens[side]).sum() if sample.weight is None else sample.weight @ ~opens[side])


def _counted(count: float, noun: str = "detect") -> str:
    return f"{count:g} {noun}{'s' * (count != 1)}"
