"""Robust fits, from the arrays of bounds to the parameters."""

from collections.abc import Iterator

import numpy as np
from scipy import stats

import imprecise_stats as ims

from . import peers
from .harness import Timing, best_time
from .samples import STYLES, check, intervals


def run() -> Iterator[Timing]:
    for style in STYLES:
        job, (lower, upper), seconds, ours = _ours("norm", style, 10**4)
        theirs, coef = peers.clarabel(lower, upper)
        check(ours, {**ours, "loc": coef[0]}, "cvxpy", 1e-5)
        yield Timing(job, "cvxpy with Clarabel", seconds, theirs, 200)

        job, (lower, upper), seconds, ours = _ours("norm", style, 10**6)
        theirs, params = peers.bisection(lower, upper)
        check(ours, params, "bisection", 1e-9)
        yield Timing(job, "vectorised bisection", seconds, theirs, 5)

        for family in ("weibull_min", "gamma", "lognorm"):
            for size in (10**3, 10**4, 10**5):
                yield _against_simplex(family, style, size)

        job, (lower, upper), seconds, _ = _ours("weibull_min", style, 10**6)
        points = (lower + upper) / 2
        yield Timing(job, "SciPy's fit of exact points", seconds, peers.scipy_fit(points, points, "weibull_min")[0], 2)


def _ours(family: str, style: str, size: int):
    lower, upper = intervals(family, style, size)
    seconds, params = best_time(lambda: ims.fit(ims.Intervals(lower, upper), family, method="robust").params, 0.5)
    return f"{family}, {style}, {size:,}", (lower, upper), seconds, params


def _against_simplex(family: str, style: str, size: int) -> Timing:
    job, (lower, upper), seconds, ours = _ours(family, style, size)
    law = getattr(stats, family)
    # The peer is given the fit to the midpoints as its start, and not charged for it.
    start = dict(zip(ours.index, np.delete(law.fit((lower + upper) / 2, floc=0), 1), strict=True))
    theirs, params = peers.nelder_mead(
        lambda p: np.minimum(law.logpdf(lower, **p), law.logpdf(upper, **p)).sum(), start
    )
    check(ours, params, "Nelder-Mead", 1e-4)
    return Timing(job, "Nelder–Mead", seconds, theirs, 10)
