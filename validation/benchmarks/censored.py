"""Censored fits and their bootstrap, from the arrays of bounds to the parameters."""

from collections.abc import Iterator

import imprecise_stats as ims

from . import peers
from .harness import Timing, best_time
from .samples import STYLES, TRUTH, check, intervals

SURVREG_TARGETS = {100: 1, 10**4: 5, 10**6: 10}


def run() -> Iterator[Timing]:
    for family in TRUTH:
        for style in STYLES:
            for size in (100, 10**4, 10**5, 10**6):
                yield from _fit(family, style, size)
    if peers.has_r():
        yield from _bootstrap()


def _fit(family: str, style: str, size: int) -> Iterator[Timing]:
    lower, upper = intervals(family, style, size)
    job = f"{family}, {style}, {size:,}"
    seconds, ours = best_time(lambda: ims.fit(ims.Intervals(lower, upper), family, method="censored").params, 0.5)
    others = [("SciPy", peers.scipy_fit, 10 if family == "gamma" else 30)] if size <= 10**5 else []
    if family != "gamma" and size in SURVREG_TARGETS:
        others += [("surpyval", peers.surpyval, 10), ("lifelines", peers.lifelines, 10)]
        if peers.has_r():
            theirs, answer, _ = peers.survreg(lower, upper, family)
            check(ours, peers.as_scipy(family, *answer), "survreg", 1e-6)
            yield Timing(job, "R survreg", seconds, theirs, SURVREG_TARGETS[size])
    for name, peer, target in others:
        theirs, params = peer(lower, upper, family)
        check(ours, params, name)
        yield Timing(job, name, seconds, theirs, target)


def _bootstrap() -> Iterator[Timing]:
    for family, name, parameter in [
        ("lognorm", "lnorm", "s"),
        ("weibull_min", "weibull", "c"),
        ("gamma", "gamma", "a"),
    ]:
        lower, upper = intervals(family, "overlapping", 100)
        result = ims.fit(ims.Intervals(lower, upper), family, method="censored")
        seconds, ours = best_time(lambda result=result: result.bootstrap(1000, rng=0))
        prepare = f"first <- fitdistcens(data.frame(left = lower, right = upper), '{name}')"
        answer = f"sd(fit$estim[, {2 if family == 'lognorm' else 1}])"
        theirs, error = peers.run_r(
            [lower, upper], "fitdistrplus", "bootdistcens(first, niter = 1000)", answer, prepare
        )
        # Two runs of 1,000 resamples agree on a standard error to about 3%.
        check({parameter: ours.bse[parameter]}, {parameter: error}, "bootdistcens", 0.15)
        yield Timing(f"1,000 bootstrap fits, {family}, 100", "R bootdistcens", seconds, theirs, 20)
