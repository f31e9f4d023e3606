"""Turnbull's estimate, against surpyval's."""

import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
import surpyval

import imprecise_stats as ims

from .harness import Timing, best_time


def samples(n: int, rng: np.random.Generator):
    """Lifetimes seen through windows that overlap: each as (kind, lower, upper)."""
    x = 10 + 10 * rng.weibull(1.5, n)
    for kind, width in {
        "overlapping rows": rng.uniform(2, 8, n),
        "narrow overlapping rows": rng.uniform(0.05, 0.5, n),
        "rows, half of them exact": rng.uniform(2, 8, n) * (rng.random(n) < 0.5),
    }.items():
        lower = x - rng.random(n) * width
        yield kind, lower, lower + width


def their_llf(model, lower, upper) -> float:
    """The likelihood of surpyval's survival curve. An exact value has the curve's drop at it."""
    before = np.where(lower == upper, np.nextafter(lower, -np.inf), lower)
    return float(np.log(model.sf(before) - model.sf(upper)).sum())


def run() -> Iterator[Timing]:
    for n, label, target in [(200, "200", 2), (10**4, "10⁴", 10)]:
        for kind, lower, upper in samples(n, np.random.default_rng(0)):
            ours, found = best_time(lambda lower=lower, upper=upper: ims.npmle(ims.Intervals(lower, upper)))
            with warnings.catch_warnings(action="ignore"):
                # The Kaplan-Meier form is the one that maximises the likelihood.
                fit = partial(surpyval.Turnbull.fit, xl=lower, xr=upper, turnbull_estimator="Kaplan-Meier")
                theirs, model = best_time(fit)
            shortfall = found.llf - their_llf(model, lower, upper)
            assert -1e-11 * n <= shortfall < 1e-3 * n, shortfall
            yield Timing(f"NPMLE, {label} {kind}", "surpyval's Turnbull", ours, theirs, target)
