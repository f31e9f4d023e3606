"""The G² test of a censored fit to a table of brackets."""

from typing import NamedTuple

import numpy as np
from scipy import special

from ..data.base import ImpreciseData
from ..data.intervals import Intervals
from ..estimation.problem import Estimate


class GoodnessOfFit(NamedTuple):
    statistic: float
    pvalue: float
    df: int


@np.errstate(all="ignore")
def g_test(data: ImpreciseData, estimate: Estimate) -> GoodnessOfFit:
    """Twice the log-likelihood ratio of the brackets' own shares to the fit. Brackets with a count of 0 count too."""
    problem = estimate.problem
    if problem.method != "censored":
        raise _no_test(f"the {problem.method} fit does not estimate the law that generated the data")
    if not isinstance(data, Intervals):
        raise _no_test("fuzzy and evidential rows are not counts in brackets")
    low, high = problem.family.limits
    if window := problem.sample.window:
        if any(np.ptp(np.nan_to_num(limit)) for limit in window):
            raise _no_test("the rows have different truncation windows")
        low, high = max(low, window[0][0]), min(high, window[1][0])
    if ((data.lower == data.upper) & (data.weights > 0)).any():
        raise _no_test("some rows are exact values, which belong to no bracket")
    lower, upper = data.lower.clip(low, high), data.upper.clip(low, high)
    # A wholly unknown row is no bracket, and adds nothing to the likelihood.
    kept = (lower < upper) & ((lower > low) | (upper < high))
    starts, which = np.unique(lower[kept], return_inverse=True)
    stops = np.empty_like(starts)
    stops[which] = upper[kept]
    # Ends computed apart, such as midpoint ± radius, may differ in their last digits.
    slack = 1e-9 * np.nan_to_num(stops - starts, posinf=0)
    nested = (np.abs(upper[kept] - stops[which]) > slack[which]).any()
    if nested or (stops[:-1] - starts[1:] > slack[:-1] + slack[1:]).any():
        raise _no_test("the rows overlap, so they are not counts in disjoint brackets")
    counts, df = np.bincount(which, data.weights[kept]), len(starts) - 1 - len(problem.family.free)
    if df < 1:
        raise _no_test(f"{len(starts)} brackets leave no degree of freedom after {len(problem.family.free)} parameters")
    statistic = max(2 * float(special.xlogy(counts, counts / counts.sum()).sum() - estimate.value), 0.0)
    return GoodnessOfFit(statistic, float(special.chdtrc(df, statistic)), df)


def _no_test(reason: str) -> ValueError:
    return ValueError(
        f"No test of fit applies: {reason}. Judge the fit by its probability plot, plot(kind='probability')."
    )
