"""Statistics for sets that are themselves the data, such as a day's range of temperature.

The squared distance between two intervals is Δmid² + θ · Δspread², where the spread is half the width. Between
fuzzy intervals it is averaged over the levels. θ = 1/3 averages the squared difference over corresponding points
of the two intervals, and θ = 1 over their ends.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from numbers import Integral, Real
from typing import Any

import numpy as np

from ..arrays import Floats
from ..data.base import ImpreciseData
from ..data.convert import as_data
from ..data.evidential import EvidentialIntervals
from ..data.fuzzy import FuzzyIntervals
from ..data.intervals import Intervals
from ..errors import NoEstimateError
from ..messages import Message, RowList
from ..seeds import as_generator
from .sample import counted, divisor, holds_shares, is_bounded, pooled

__all__ = ["anova", "distance", "mean", "variance"]

BATCH_CELLS = 2**17


@dataclass(frozen=True)
class AnovaResult:
    """A test of equal Aumann means.

    Attributes
    ----------
    statistic : float
        Σ n · D²(group mean, grand mean), divided by the sum of the groups' variances (each with divisor n).
    pvalue : float
        The share of resamples whose statistic is at least as large, counting the data as one of them.
    n_resamples : int
    """

    statistic: float
    pvalue: float
    n_resamples: int


def mean(data: Any) -> Intervals | FuzzyIntervals:
    """The Aumann mean, which averages each end at each level, as a container of length 1.

    Examples
    --------
    >>> mean(Intervals([1, 4], [3, 5]))
    Intervals([2.5, 4])
    """
    data = as_data(data)
    rows = counted(data if isinstance(data, FuzzyIntervals) else pooled(data))
    # Scaling by a power of 2 keeps the sum from overflowing, and rounds nothing.
    total, exponent = np.frexp(rows.nobs)
    share = np.ldexp(rows.weights, -exponent)
    lower, upper = (np.sum(ends.T * share, axis=-1)[None] / total for ends in (rows.lower, rows.upper))
    return FuzzyIntervals(rows.levels, lower, upper) if isinstance(rows, FuzzyIntervals) else Intervals(lower, upper)


def distance(a: Any, b: Any, theta: float = 1 / 3) -> Floats:
    """The mid/spread distance between the rows of `a` and `b`. Either may be a single row.

    Examples
    --------
    >>> distance(Intervals([0, 0], [2, 10]), Intervals([3], [5]), theta=1).round(3)
    array([3.   , 4.123])
    """
    first, second = _coordinates([_bounded(as_data(x, ordered=True).with_weights(None)) for x in (a, b)], theta)
    sizes = first.shape[1], second.shape[1]
    if sizes[0] != sizes[1] and 1 not in sizes:
        raise ValueError(f"`a` has {sizes[0]} rows and `b` has {sizes[1]}; give as many of each, or a single row.")
    return np.asarray(np.linalg.norm(first - second, axis=0))


def variance(data: Any, theta: float = 1 / 3, ddof: float = 1) -> float:
    """The Fréchet variance: the squared distances from the Aumann mean, summed and divided by n − `ddof`.

    Evidential data is read as one random interval, which takes each focal interval with weight count × mass.

    Examples
    --------
    >>> variance(Intervals([0, 2], [2, 8]), theta=1)
    10.0
    """
    data = as_data(data)
    denominator, sets = divisor(data, ddof), _bounded(data)
    rows = pooled(sets) if isinstance(sets, EvidentialIntervals) else sets
    (points,) = _coordinates([rows], theta)
    return _centre(points, rows.weights)[1] / denominator


def anova(*groups: Any, theta: float = 1 / 3, n_resamples: int = 1999, rng: Any = None) -> AnovaResult:
    """Test whether groups share one Aumann mean, by a studentised bootstrap.

    Each group is centred on its own mean and resampled apart, so their variances may differ.

    Parameters
    ----------
    *groups : observations
        Two or more, each of at least two intervals or fuzzy intervals. Weights must be whole counts.
    theta : float
        The weight of the spreads in the distance.
    n_resamples : int
    rng : seed or numpy.random.Generator, optional

    Examples
    --------
    >>> low, high = Intervals([0, 1, 2, 1, 0], [2, 4, 3, 3, 3]), Intervals([5, 7, 6, 6, 5], [9, 8, 8, 9, 7])
    >>> anova(low, high, rng=0).pvalue < 0.01
    True
    """
    if len(groups) < 2:
        raise ValueError("Give two or more groups, as separate arguments: anova(first, second) or anova(*groups).")
    if not isinstance(n_resamples, Integral) or n_resamples < 1:
        raise ValueError(f"`n_resamples` is {n_resamples!r}; give a whole number, at least 1.")
    samples = [_bounded(as_data(group)) for group in groups]
    coordinates = _coordinates(samples, theta)
    for index, sample in enumerate(samples):
        if holds_shares(sample) or sample.nobs < 2:
            raise ValueError(
                f"The weights of group {index} sum to {sample.nobs:g}; resampling needs whole counts, "
                "and at least two observations in each group."
            )
    distinct = [_distinct(points, sample.weights) for points, sample in zip(coordinates, samples, strict=True)]
    if all(len(counts) == 1 for _, counts in distinct):
        raise NoEstimateError(
            "Within each group all rows are the same, so there is no variation to test against.", cause="shared_point"
        )

    generator, sizes = as_generator(rng), np.array([sample.nobs for sample in samples])
    means, squares = zip(*(_centre(points, counts) for points, counts in distinct), strict=True)
    statistic = float(_between(np.array(means), sizes) / np.sum(squares / sizes))
    draws = np.array([_resample(points, counts, int(n_resamples), generator) for points, counts in distinct])
    within = (draws[..., -1] - (draws[..., :-1] ** 2).sum(axis=-1)).sum(axis=0)
    # Multiplied out, since a resample may have no variance. The margin keeps ties from being lost to rounding.
    extreme = int((_between(draws[..., :-1], sizes) >= statistic * within * (1 - 1e-12)).sum())
    return AnovaResult(statistic, (extreme + 1) / (int(n_resamples) + 1), int(n_resamples))


def _bounded(data: ImpreciseData) -> ImpreciseData:
    """The rows that count, none of which may be open."""
    if not is_bounded(support := data.support()):
        rows = np.flatnonzero(np.isinf(support.upper - support.lower) & (data.weights > 0))
        template = "An open end, as in {rows}, is infinitely far from other sets; close it with .clip(low, high)."
        raise ValueError(Message(template, rows=RowList(rows)))
    return counted(data)


def _coordinates(samples: Sequence[ImpreciseData], theta: float) -> list[Floats]:
    """Each observation as a column, such that Euclidean distances are mid/spread distances."""
    if not isinstance(theta, Real) or not 0 <= theta < np.inf:
        raise ValueError(f"`theta` is {theta!r}; give the weight of the spreads, a number from 0 up, such as 1/3.")
    if any(isinstance(sample, EvidentialIntervals) for sample in samples):
        raise TypeError("An evidential observation is several sets, not one; give data.aumann() or data.support().")
    levels = reduce(np.union1d, [x.levels for x in samples if isinstance(x, FuzzyIntervals)], np.zeros(1))
    # Over a step h, a straight line from u to v has ∫ x² = h · ((u + v) / 2)² + h · (v − u)² / 12.
    steps = np.sqrt(np.diff(levels))[:, None]
    found = []
    for sample in samples:
        cuts = [sample.cut(level) if isinstance(sample, FuzzyIntervals) else sample.support() for level in levels]
        parts = [np.array([cut.upper + cut.lower for cut in cuts]) / 2]
        parts += [np.array([cut.upper - cut.lower for cut in cuts]) * (theta**0.5 / 2)]
        if len(steps):
            parts = [y for x in parts for y in (steps / 2 * (x[1:] + x[:-1]), steps / 12**0.5 * (x[1:] - x[:-1]))]
        found.append(np.concatenate(parts))
    return found


def _centre(points: Floats, counts: Floats) -> tuple[Floats, float]:
    """Centre the columns in place, and return their mean and their sum of squares."""
    counts = np.ascontiguousarray(counts)
    centre = points @ counts / counts.sum()
    points -= centre[:, None]
    return centre, float(np.einsum("ij,ij->j", points, points) @ counts)


def _distinct(points: Floats, weights: Floats) -> tuple[Floats, Floats]:
    order = np.lexsort(points)
    starts = np.flatnonzero(np.r_[True, np.diff(points[:, order]).any(axis=0)])
    return points[:, order[starts]], np.add.reduceat(weights[order], starts)


def _between(means: Floats, sizes: Floats) -> Floats:
    """Σ n · D²(group mean, grand mean), with groups on the first axis and coordinates on the last."""
    return np.asarray(sizes @ ((means - np.average(means, axis=0, weights=sizes)) ** 2).sum(axis=-1))


def _resample(points: Floats, counts: Floats, resamples: int, rng: np.random.Generator) -> Floats:
    """A row for each resample: its mean coordinates, then its mean squared length."""
    n, moments = int(counts.sum()), np.vstack([points, (points**2).sum(axis=0)]).T
    # A binomial draw for each distinct row costs about as much as ten uniform draws.
    grouped = 10 * len(counts) < n
    if not grouped:
        moments = np.repeat(moments, counts.astype(np.intp), axis=0)
    batch, sums = max(BATCH_CELLS // len(moments), 1), []
    for start in range(0, resamples, batch):
        size = min(batch, resamples - start)
        if grouped:
            drawn = rng.multinomial(n, counts / n, size)
        else:
            cells = rng.integers(n, size=(size, n)) + n * np.arange(size)[:, None]
            drawn = np.bincount(cells.ravel(), minlength=size * n).reshape(size, n)
        sums.append(drawn.astype(float) @ moments)
    return np.asarray(np.concatenate(sums) / n)
