"""What the hidden values allow: the range of a statistic over every choice of one value from each observation.

Intervals give a `Range`. Fuzzy data gives a `FuzzyRange`, whose cuts are the ranges over the data's cuts.
A count of k stands for k separate hidden values. Fractional weights and the masses of evidential data are
shares of a population, which may spread over their interval in any way.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, as_floats, frozen
from ..data.base import ImpreciseData
from ..data.convert import as_data
from ..data.fuzzy import FuzzyIntervals, cut_levels
from ..data.intervals import Intervals
from . import ontic
from .ranges import FuzzyRange, Range, SpreadRange
from .sample import counted, divisor, holds_shares, is_bounded, merged, pooled
from .squares import Largest, largest_squares, least_squares

__all__ = ["ecdf", "mean", "quantile", "std", "variance"]

Found = TypeVar("Found", bound=Range)


def mean(data: Any) -> Range | FuzzyRange:
    """The range of the mean.

    Examples
    --------
    >>> mean(Intervals([1, 4], [3, 5]))
    [2.5, 4]
    """
    # The mean's sides are straight between the data's own levels, so it needs no others.
    return _extend(_mean, data, cuts=1)


def variance(data: Any, ddof: float = 1, *, cuts: int = 10) -> SpreadRange | FuzzyRange:
    """The range of the variance.

    The largest variance is NP-hard. It is found to a relative 1e-12, with the values that attain it. Where the
    search meets its cap, `upper` is a certified outer bound, `exact` is False, and `gap` is its greatest excess.

    Parameters
    ----------
    data : observations
    ddof : float
        The divisor is the number of observations less `ddof`.
    cuts : int
        For fuzzy data, the result stores the levels j / `cuts` besides the data's own.

    Examples
    --------
    >>> found = variance(Intervals([0, 2, 3], [1, 5, 4]))
    >>> found, found.selection
    ([1, 7], array([0., 5., 4.]))
    """
    return _extend(partial(_variance, ddof=ddof), data, cuts)


def std(data: Any, ddof: float = 1, *, cuts: int = 10) -> SpreadRange | FuzzyRange:
    """The range of the standard deviation: the square root of `variance`, with the same parameters.

    Examples
    --------
    >>> std(Intervals([0, 4], [2, 6]), ddof=0)
    [1, 3]
    """
    return _extend(partial(_std, ddof=ddof), data, cuts)


def quantile(data: Any, q: ArrayLike, *, method: str = "linear", cuts: int = 10) -> Range | FuzzyRange:
    """The range of one quantile, or of each of several.

    Parameters
    ----------
    data : observations
    q : float or array_like
        Between 0 and 1.
    method : {"linear", "inverted_cdf"}
        As in `numpy.quantile`. Shares have no neighbouring values to interpolate, so they always take the second.
    cuts : int
        As for `variance`.

    Examples
    --------
    >>> quantile(Intervals([None, 2, 6], [1, 3, None]), 0.5)
    [2, 3]
    """
    levels = _points(q, "q")
    if (outside := (levels < 0) | (levels > 1)).any():
        raise ValueError(f"`q` holds {levels[outside].flat[0]:g}; give a share from 0 to 1, such as 0.95.")
    if method not in ("linear", "inverted_cdf"):
        raise ValueError(f"`method` is {method!r}; give 'linear' or 'inverted_cdf'.")
    return _extend(partial(_quantile, q=levels, linear=method == "linear"), data, cuts)


def ecdf(data: Any, x: ArrayLike, *, cuts: int = 10) -> Range | FuzzyRange:
    """The range of the share of values that are at most `x`, for one point or each of several.

    It runs from the share that must be to the share that can be. Intervals hold both their ends.

    Examples
    --------
    >>> ecdf(Intervals([0, 1, 2, 5], [1, 3, 4, 6]), 2.5)
    [0.25, 0.75]
    """
    return _extend(partial(_ecdf, x=_points(x, "x")), data, cuts)


def _extend(statistic: Callable[[ImpreciseData], Found], data: Any, cuts: int) -> Found | FuzzyRange:
    data = as_data(data)
    if isinstance(data, FuzzyIntervals):
        return FuzzyRange(data, statistic, np.union1d(data.levels, cut_levels(cuts)))
    return statistic(data)


def _points(values: ArrayLike, name: str) -> Floats:
    points = as_floats(values, name)
    if not len(points) or np.isnan(points).any():
        raise ValueError(f"`{name}` is empty or has a missing value; give one number, or a list of them.")
    return points.reshape(np.shape(values))


def _range(lower: Floats, upper: Floats) -> Range:
    return Range(frozen(lower), frozen(upper)) if np.ndim(lower) else Range(float(lower), float(upper))


def _mean(data: ImpreciseData) -> Range:
    average = ontic.mean(data).support()
    return _range(average.lower[0], average.upper[0])


def _variance(data: ImpreciseData, ddof: float) -> SpreadRange:
    denominator, every, shares = divisor(data, ddof), pooled(data), holds_shares(data)
    bounded, rows = is_bounded(data.support()), merged(counted(every))
    weights = rows.weights if rows.weighted else None
    least, centre = least_squares(rows.lower, rows.upper, weights)
    if not bounded:
        top = 0.0 if data.nobs == 1 and not shares else np.inf
        return SpreadRange(least / denominator, top, top, every, partial(_open_at_upper, every))
    largest = largest_squares(rows.lower, rows.upper, weights, centre, shares)
    # Exact values have one variance, which the two routes may round differently.
    least = largest.found if least > largest.found * (1 - 1e-14) else least
    lower, upper, attained = (x / denominator for x in (least, largest.bound, largest.found))
    return SpreadRange(lower, upper, attained, every, partial(_largest_at_upper, largest, every))


def _largest_at_upper(largest: Largest, rows: Intervals) -> Floats:
    raised, present = np.zeros(len(rows)), rows.weights > 0
    raised[present] = largest.at_upper(rows.lower[present], rows.upper[present], rows.weights[present])
    return raised


def _open_at_upper(rows: Intervals) -> Floats:
    return np.where(rows.upper == np.inf, rows.weights, 0.0)


def _std(data: ImpreciseData, ddof: float) -> SpreadRange:
    found = _variance(data, ddof)
    return replace(found, lower=found.lower**0.5, upper=found.upper**0.5, attained=found.attained**0.5)


def _sorted(ends: Floats, rows: Intervals) -> tuple[Floats, Floats]:
    """The ends in order, and the weight up to and including each."""
    if not rows.weighted:
        return np.sort(ends), np.arange(1.0, len(ends) + 1)
    order = np.argsort(ends)
    return ends[order], np.cumsum(rows.weights[order])


def _quantile(data: ImpreciseData, q: Floats, linear: bool) -> Range:
    rows, shares = counted(pooled(data)), holds_shares(data)
    found = []
    for ends in (rows.lower, rows.upper):
        values, totals = _sorted(ends, rows)
        if shares or not linear:
            # Rounding in q · n, or in a sum of shares, must not move the quantile on to the next value.
            found.append(values[np.searchsorted(totals, q * totals[-1] * (1 - 1e-14))])
            continue
        position = q * (totals[-1] - 1)
        position = np.where(np.isclose(position, np.rint(position), rtol=1e-15, atol=0), np.rint(position), position)
        below, above = (
            values[np.searchsorted(totals, rank, "right")] for rank in (np.floor(position), np.ceil(position))
        )
        with np.errstate(invalid="ignore"):
            between = (1 - position % 1) * below + position % 1 * above
        found.append(np.where(np.isinf(below) | (below == above), below, between))
    return _range(np.minimum(*found), found[1])


def _ecdf(data: ImpreciseData, x: Floats) -> Range:
    rows = pooled(data)
    found = []
    for ends in (rows.upper, rows.lower):
        values, totals = _sorted(ends, rows)
        found.append(np.r_[0, totals][np.searchsorted(values, x, "right")] / totals[-1])
    return _range(np.minimum(*found), found[1])
