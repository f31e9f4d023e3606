"""The censored fit of fuzzy or evidential data may do best by collapsing onto a value that every support holds."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats
from ..data.base import show_interval
from ..errors import NoEstimateError
from ..likelihood.sample import Sample
from ..messages import Message
from .existence import concentrates
from .problem import Estimate, Problem


def check_collapse(problem: Problem, solve: Callable[[], Estimate]) -> Estimate:
    """The result of `solve`, unless a law with no spread at all would be as likely."""
    sample = problem.sample
    low, high = float(sample.hull[0].max()), float(sample.hull[1].min())
    if low > high or problem.factor is not None or sample.window or not concentrates(problem.family):
        return solve()
    ends = np.unique(np.concatenate([sample.lower, sample.upper, *(sample.inner or ())]).clip(low, high))
    ends = ends[np.isfinite(ends)]
    trials = np.concatenate([ends, (ends[1:] + ends[:-1]) / 2])
    trials.sort()
    # Narrow the search down to the best value; the contour of fuzzy data has a single peak.
    for _ in range(6):
        trials = trials[:: len(trials) // 200 + 1]
        heights = [_log_contour(sample, value) for value in trials]
        top = int(np.argmax(heights))
        best, limit = float(trials[top]), heights[top]
        trials = np.sort(np.r_[best, np.linspace(trials[max(top - 1, 0)], trials[min(top + 1, len(trials) - 1)], 20)])
    if limit == -np.inf:
        return solve()
    try:
        if not sample.points.any() and (estimate := solve()).value > limit + 1e-9 * sample.nobs:
            return estimate
    except NoEstimateError:
        pass
    raise NoEstimateError(
        Message(
            "Every row allows the values {common}, and no censored fit is as likely as a collapse onto {best:.6g}. "
            "Hold the spread with `fixed`, or use the robust method.",
            common=show_interval(low, high),
            best=best,
        ),
        cause="shared_point",
        common=(low, high),
    )


def _log_contour(sample: Sample, value: float) -> float:
    """The log-likelihood of a law that is all at `value`: the sum of the logs of its plausibility under each row."""
    lower, upper = sample.inner or (sample.lower, sample.upper)
    rising = np.where(value >= lower, 1, np.fmax((value - sample.lower) / (lower - sample.lower), 0))
    falling = np.where(value <= upper, 1, np.fmax((sample.upper - value) / (sample.upper - upper), 0))
    share: Floats = np.minimum(rising, falling)
    if sample.owner is not None and sample.mass is not None:
        share = np.bincount(sample.owner, share * sample.mass).astype(float)
    return float(np.log(share).sum() if sample.weight is None else sample.weight @ np.log(share))
