"""Regressions on ten columns, from the arrays to the parameters, and their peak memory."""

import tracemalloc
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd

import imprecise_stats as ims

from . import peers
from .harness import Timing, best_time

COLUMNS = 10
STYLES = ("continuous", "rounded")
MEMORY_TARGET = 4


def run() -> Iterator[Timing]:
    for style in STYLES:
        for family in ("norm", "lognorm", "weibull_min"):
            if peers.has_r():
                yield from _against_survreg(family, style)
            if family != "norm":
                yield _against_lifelines(family, style)
        job, (lower, upper, design), seconds, ours = _ours("norm", "robust", style, 10**4)
        theirs, coef = peers.clarabel(lower, upper, design)
        _check(ours[:-1], coef, "cvxpy", 1e-4)
        yield Timing(job, "cvxpy with Clarabel", seconds, theirs, 10 if style == "rounded" else 50)
    for method in ("robust", "optimistic"):
        yield _against_least_squares(method)
    for method in ("robust", "optimistic", "censored"):
        yield _wide_summary(method)
    print()
    for method in ("robust", "optimistic", "censored"):
        ratio = peak_memory(method, 10**6)
        verdict = f"target {MEMORY_TARGET}×" + " **missed**" * (ratio >= MEMORY_TARGET)
        print(
            f"- Peak memory, {method} norm, 1,000,000: {ratio:.2f}× the design, the caller's copy included ({verdict})."
        )


def sample(family: str, style: str, size: int, columns: int = COLUMNS) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Bounds and a design. The ends are all distinct, or lie on a grid as wide as the error's scale."""
    rng = np.random.default_rng([size, len(family), len(style)])
    design = rng.normal(size=(size, columns))
    design[:, 0] = 1
    error = np.log(rng.exponential(size=size)) if family == "weibull_min" else rng.normal(size=size)
    y = design @ rng.normal(0, 0.3, columns) + 0.5 * error
    width = 0.5 if style == "rounded" else rng.uniform(0.05, 1, size)
    lower = np.floor(y / width) * width if style == "rounded" else y - rng.random(size) * width
    return (lower, lower + width, design) if family == "norm" else (np.exp(lower), np.exp(lower + width), design)


def peak_memory(method: str, size: int) -> float:
    """The design, and the most that a fit and its standard errors allocate beside it, in multiples of the design."""
    lower, upper, design = sample("norm", "continuous", size)
    tracemalloc.start()
    _ = ims.ImpreciseRegression(ims.Intervals(lower, upper), design).fit(method=method).bse
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return 1 + peak / design.nbytes


def _ours(family: str, method: str, style: str, size: int):
    lower, upper, design = sample(family, style, size)
    seconds, params = best_time(
        lambda: ims.ImpreciseRegression(ims.Intervals(lower, upper), design, family).fit(method=method).params, 0.5
    )
    return f"{method} {family}, {style}, {size:,}", (lower, upper, design), seconds, params.to_numpy()


def _against_survreg(family: str, style: str) -> Iterator[Timing]:
    for size, target in [(200, 1), (10**5, 5)]:
        job, (lower, upper, design), seconds, ours = _ours(family, "censored", style, size)
        theirs, params, _ = peers.survreg(lower, upper, family, design)
        _check(ours, params, "survreg", 1e-6)
        yield Timing(job, "R survreg", seconds, theirs, target)


def _against_lifelines(family: str, style: str) -> Timing:
    import lifelines

    job, (lower, upper, design), seconds, ours = _ours(family, "censored", style, 10**4)
    frame = pd.DataFrame(design[:, 1:]).add_prefix("x").assign(lower=lower, upper=upper)
    fitter = lifelines.LogNormalAFTFitter if family == "lognorm" else lifelines.WeibullAFTFitter
    with warnings.catch_warnings(action="ignore"):
        theirs, fitted = best_time(lambda: fitter().fit_interval_censoring(frame, "lower", "upper"))
    *slopes, intercept, spread = fitted.params_
    _check(ours, [intercept, *slopes, np.exp(spread if family == "lognorm" else -spread)], "lifelines", 1e-3)
    return Timing(job, "lifelines", seconds, theirs, 10)


def _against_least_squares(method: str) -> Timing:
    from statsmodels.regression.linear_model import OLS

    job, (lower, upper, design), seconds, ours = _ours("norm", method, "continuous", 10**6)
    theirs, coef = best_time(lambda: OLS((lower + upper) / 2, design).fit().params)
    # The estimators differ, but with symmetric errors they estimate the same coefficients.
    _check(ours[:-1], coef, "OLS", 5e-3)
    return Timing(job, "statsmodels OLS on the midpoints", seconds, theirs, 1 / 2)


def _wide_summary(method: str) -> Timing:
    lower, upper, design = sample("norm", "continuous", 6000, columns=300)

    def fit():
        return ims.ImpreciseRegression(ims.Intervals(lower, upper), design).fit(method=method)

    # A result keeps what it has computed, so each summary needs a fit of its own.
    both, alone = best_time(lambda: fit().summary())[0], best_time(fit)[0]
    return Timing(f"{method} norm, 300 columns, with its summary", "The fit alone", both, alone, 1 / 11)


def _check(ours: np.ndarray, theirs, peer: str, tolerance: float) -> None:
    if not np.abs(ours - theirs).max() <= tolerance:
        raise SystemExit(f"{peer} gives {theirs}, and we give {ours}")
