"""Tests of whether the data could have come from a family, and the choice among them."""

from __future__ import annotations

import math
import sys
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from ..arrays import Floats, Mask
from ..data.base import ImpreciseData
from ..data.intervals import Intervals
from ..estimation.problem import Estimate
from ..families.family import Family
from ..families.law import Law, Params
from ..likelihood.sample import Ends, Sample
from .band import OrderStatistics, band_size, local_level
from .confidence_set import location_scale
from .covariance import FRACTIONAL
from .log_odds import log_odds, share_of_window
from .smooth import Uniforms, extreme_row_test, smooth_test

G_TEST, SMOOTH_TEST, BAND_TEST = "G-test", "smooth test", "band test"

#: A table is well filled if this share of its cells expect this many observations or more.
_FILLED_SHARE, _FILLED_COUNT = 0.75, 5
#: The part of the smooth test's error rate that is spent on the extreme row.
_EXTREME_SHARE = 0.1
#: Ends computed apart, such as midpoint ± radius, are the same if they differ by less than the first share of their
#: size and the second of the row's width.
_ROUNDING, _ROUNDING_OF_WIDTH = 1e-12, 1e-3
#: The band is not widened beyond this local level, so the least p-values are upper bounds.
_LEAST_LEVEL = 1e-12
#: The band's local level is found to this relative accuracy, and rounded up.
_LEVEL_TOLERANCE = 0.005

_NO_FREEDOM = (
    "The rows leave no degree of freedom after the parameters are fitted, so they cannot contradict the family."
)
_INCOMPUTABLE = "The fitted distribution function cannot be computed at these rows."
_TRUNCATED = "The band test, which fuzzy and evidential rows need, does not allow for truncation."
_OTHER_FAMILY = (
    "The band test, which this fit needs, takes only location-scale families on y or log y, gamma, and families whose "
    "shapes are fixed."
)


class _Triple(NamedTuple):
    statistic: float
    pvalue: float
    df: int | None


class GoodnessOfFit(_Triple):
    """A test of whether the data could have come from the family. It unpacks as (statistic, pvalue, df).

    Attributes
    ----------
    test : {"G-test", "smooth test", "band test"}
    statistic : float
        G², the smooth test's chi-square, or the local level of the narrowest band that holds a distribution of the
        family. That level is not sought beyond the one whose p-value is 1.
    pvalue : float
        A small value rejects the family. That of the smooth test also allows for the most extreme row.
    df : int or None
        The degrees of freedom, which the band test does not have.
    reason : str
        Why the p-value is NaN. Otherwise it is empty.
    """

    test = reason = ""

    def __new__(cls, statistic: float, pvalue: float, df: int | None, test: str = "", reason: str = "") -> Self:
        found = super().__new__(cls, statistic, pvalue, df)
        found.test, found.reason = test, reason
        return found

    def __repr__(self) -> str:
        return super().__repr__()[:-1] + f", test={self.test!r}" + f", reason={self.reason!r}" * bool(self.reason) + ")"


@np.errstate(all="ignore")
def goodness_of_fit(data: ImpreciseData, family: Family, estimate: Estimate) -> GoodnessOfFit:
    """The test that suits the method and the rows. The estimate's own family may fix a shape that `family` does not."""
    problem = estimate.problem
    likelihood = not problem.criterion.linear and isinstance(data, Intervals)
    if data.weighted and (data.weights % 1).any():
        return _untested(SMOOTH_TEST if likelihood else BAND_TEST, FRACTIONAL)
    if likelihood:
        return _censored_test(estimate)
    if problem.sample.window:
        return _untested(BAND_TEST, _TRUNCATED)
    return band_test(OrderStatistics.of(data.support()), family, estimate.params)


def band_test(ends: OrderStatistics, family: Family, guess: Params) -> GoodnessOfFit:
    """The size of the narrowest band that holds a distribution of the family. It assumes nothing of the coarsening."""
    if (model := location_scale(family, guess)) is None:
        return _untested(BAND_TEST, _OTHER_FAMILY)
    low, high = _LEAST_LEVEL, local_level(1.0, ends.nobs)
    if model.meets(ends.band(high)):
        return GoodnessOfFit(high, 1.0, None, BAND_TEST)
    if not model.meets(ends.band(low)):
        high = low
    while high > low * (1 + _LEVEL_TOLERANCE):
        middle = math.sqrt(low * high)
        low, high = (middle, high) if model.meets(ends.band(middle)) else (low, middle)
    return GoodnessOfFit(high, min(band_size(high, ends.nobs), 1.0), None, BAND_TEST)


def _censored_test(estimate: Estimate) -> GoodnessOfFit:
    problem = estimate.problem
    law, free = problem.law(estimate.params), len(problem.family.free)
    rows = _distinct(problem.sample, problem.family.limits)
    if rows.nobs <= free:
        return _untested(SMOOTH_TEST, _NO_FREEDOM)
    most_df = sys.maxsize
    if (cells := _cells(rows, law)) is not None:
        if (most_df := len(cells) - 1 - free) < 1:
            return _untested(G_TEST, _NO_FREEDOM)
        if np.mean(rows.nobs * cells >= _FILLED_COUNT) >= _FILLED_SHARE:
            assert rows.weight is not None
            statistic = max(2 * float(rows.weight @ np.log(rows.weight / rows.nobs) - estimate.value), 0.0)
            return GoodnessOfFit(statistic, float(special.chdtrc(most_df, statistic)), most_df, G_TEST)
    uniforms = Uniforms(rows, law)
    if np.isnan(uniforms.lower + uniforms.upper).any():
        return _untested(SMOOTH_TEST, _INCOMPUTABLE)
    statistic, df = smooth_test(uniforms, most_df)
    if not df:
        return _untested(SMOOTH_TEST, _NO_FREEDOM)
    extreme = extreme_row_test(uniforms, *_tails(rows, problem.family, estimate.params))
    pvalue = min(1.0, float(special.chdtrc(df, statistic)) / (1 - _EXTREME_SHARE), extreme / _EXTREME_SHARE)
    return GoodnessOfFit(statistic, pvalue, df, SMOOTH_TEST)


def _distinct(sample: Sample, limits: tuple[float, float]) -> Sample:
    """The rows cut to their windows, sorted, and with equal ones merged, so that their layout cannot matter.

    Each has a window, which lies within the family's `limits`. A row that fills it says nothing, and is left out.
    """
    sample = sample.merged()
    low, high = (np.broadcast_to(np.clip(end, *limits), len(sample)) for end in sample.window or limits)
    lower, upper = sample.lower.clip(low, high), sample.upper.clip(low, high)
    keys = [high, low, upper, lower] if sample.window else [upper, lower]
    # The first key needs no stable sort, and leaves the others nearly in order, which halves the time.
    order = np.argsort(keys[0])
    order = order[np.lexsort([key[order] for key in keys[1:]])]
    order = order[((lower > low) | (upper < high))[order]]
    slack, fresh = _slack(lower, upper)[order[1:]], np.ones(len(order), bool)
    fresh[1:] = np.any([np.abs(np.diff(key[order])) > slack for key in keys], axis=0)
    weight = np.bincount(np.cumsum(fresh) - 1, None if sample.weight is None else sample.weight[order]).astype(float)
    at = order[fresh]
    return Sample(lower[at], upper[at], weight, window=(low[at], high[at]))


def _slack(lower: Floats, upper: Floats) -> Floats:
    """How far each row's ends may be out through rounding."""
    size = np.maximum(*(np.where(np.isinf(ends), 0, np.abs(ends)) for ends in (lower, upper)))
    return np.asarray(np.minimum(_ROUNDING * size, _ROUNDING_OF_WIDTH * (upper - lower)))


def _cells(rows: Sample, law: Law) -> Floats | None:
    """The probabilities of disjoint brackets, and of the gaps round them that have any. None for other rows."""
    assert rows.window
    if rows.points.any() or any((limits != limits[0]).any() for limits in rows.window):
        return None
    window: Ends = rows.window[0][:1], rows.window[1][:1]
    starts, stops = np.concatenate([window[0], rows.upper]), np.concatenate([rows.lower, window[1]])
    slack = _slack(rows.lower, rows.upper)
    slack = np.append(slack, 0) + np.append(0, slack)
    if (starts - stops > slack).any():
        return None
    gaps = stops - starts > slack
    ends = np.concatenate([rows.lower, starts[gaps]]), np.concatenate([rows.upper, stops[gaps]])
    (lower, upper), seen = log_odds(law, ends), log_odds(law, window)
    # A gap far in the upper tail has a probability that rounds to 0, but its log odds still differ.
    kept = (np.arange(len(lower)) < len(rows)) | (upper > lower)
    return np.asarray((share_of_window(upper, seen) - share_of_window(lower, seen))[kept])


def _tails(rows: Sample, family: Family, params: Params) -> tuple[Mask, Mask]:
    """The rows that can count as extreme, on the low side and on the high side.

    An exact value on the limit of its window is a rounded one and no outlier. Nor is the row that an estimated end of
    the support was drawn towards.
    """
    assert rows.window
    ends = family.limits if family.tuned else family.scipy.support(**params)
    low, high = (math.isinf(end) or math.isfinite(limit) for end, limit in zip(ends, family.limits, strict=True))
    return low & (rows.upper > rows.window[0]), high & (rows.lower < rows.window[1])


def _untested(test: str, reason: str) -> GoodnessOfFit:
    return GoodnessOfFit(math.nan, math.nan, None, test, reason)
