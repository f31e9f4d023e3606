"""Fits to trapezoids over all levels, against what a user would write on 50 cuts."""

from collections.abc import Iterator

import numpy as np
from scipy import stats

import imprecise_stats as ims

from . import peers
from .harness import Timing, best_time
from .samples import TRUTH, check, trapezoids

LEVELS = (np.arange(50)[:, None] + 0.5) / 50


def run() -> Iterator[Timing]:
    seconds, ours, cuts = _ours("norm", "robust", 10**5)
    theirs, params = peers.bisection(*cuts)
    check(ours, params, "bisection", 1e-4)
    yield Timing("robust norm, 100,000", "vectorised bisection", seconds, theirs, 20)
    for family in TRUTH:
        for method in ("censored", "robust"):
            if (family, method) != ("norm", "robust"):
                yield _against_simplex(family, method, 10**4 if family == "norm" else 2000)


def _ours(family: str, method: str, size: int):
    a, b, c, d = trapezoids(family, size)
    seconds, params = best_time(
        lambda: ims.fit(ims.FuzzyIntervals.trapezoidal(a, b, c, d), family, method=method).params
    )
    return seconds, params, (a + LEVELS * (b - a), d - LEVELS * (d - c))


def _against_simplex(family: str, method: str, size: int) -> Timing:
    (seconds, ours, (lower, upper)), law = _ours(family, method, size), getattr(stats, family)

    def criterion(params: dict[str, float]) -> float:
        if method == "robust":
            return np.minimum(law.logpdf(lower, **params), law.logpdf(upper, **params)).sum() / len(LEVELS)
        return np.log((law.cdf(upper, **params) - law.cdf(lower, **params)).mean(axis=0)).sum()

    theirs, params = peers.nelder_mead(criterion, TRUTH[family])
    check(ours, params, "Nelder-Mead", 1e-3)
    return Timing(f"{method} {family}, {size:,}", "Nelder–Mead", seconds, theirs, 20 if family == "norm" else 10)
