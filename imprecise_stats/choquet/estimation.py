"""Maximum likelihood. The capacity's problem is convex and is solved inside a search over the mean and precision."""

from contextlib import suppress

import numpy as np

from ..errors import NoEstimateError
from .capacity_solver import count_free
from .descent import descend
from .existence import check_bounded
from .problem import Estimate, Problem
from .profile import Drift, Profile

# The most parameters times sets, which is the size of the Hessian's recursion.
MAX_WORK = 1 << 21
MAX_STARTS = 10


def estimate(problem: Problem) -> Estimate:
    """The best local maximum from a few starts, which is global when the mean and precision are given."""
    _check_size(problem)
    check_bounded(problem)
    profile = Profile(problem)
    if not profile.size:
        return profile.estimate(np.empty(0))
    n = problem.lower.shape[1]
    # The additive problem is convex, and local maxima matter less as the rows grow.
    starts = 1 if problem.order == 1 else min(max(200_000 // n, 2), MAX_STARTS)
    # Fixed offsets of a few standard errors; the first is just enough to keep symmetric data off a kink.
    offsets = np.random.default_rng(0).standard_normal((starts, profile.size)) * min(2 / np.sqrt(n), 0.5)
    offsets[0] *= 1e-6
    rough = []
    for start in offsets:
        with suppress(Drift):
            rough.append(descend(profile, start, tolerance=0.002 / n))
    for _, start in sorted(rough, key=lambda found: found[0]):
        with suppress(Drift):
            return profile.estimate(descend(profile, start)[1])
    raise NoEstimateError(
        "From every start the likelihood keeps rising as the precision becomes singular; give `precision` as a "
        "matrix, such as the inverse of the sample covariance, or use `order=1`.",
        cause="divergence",
    )


def _check_size(problem: Problem) -> None:
    (d, n), order = problem.lower.shape, problem.order
    lower_order = "`order=2`" if order > 2 else "`order=1`"
    count = problem.count(order)
    # A normal law's parameters are moments, which need far fewer rows than there are parameters.
    if n <= (count if order > 1 else d * (problem.root is None)):
        smaller = f", or use {lower_order}, which has {problem.count(min(order - 1, 2)):,}" if order > 1 else ""
        raise NoEstimateError(
            f"{n:,} rows are too few for {count:,} parameters; give more rows{smaller}.", cause="collinear"
        )
    if order > 1 and count_free(d, order) << d > MAX_WORK:
        raise ValueError(
            f"A capacity of order {order} on {d} variables is too large to fit. The limits are 10 variables for "
            f"a full capacity, 12 for `order=3` and 14 for `order=2`; use fewer variables, or {lower_order}."
        )
