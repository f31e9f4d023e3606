"""The equal-local-levels band for a distribution function, which holds whatever chose the rows' bounds.

The k-th least of n true values has F(Y) ~ beta(k, n + 1 − k), and lies between the k-th least lower end and the k-th
least upper end. The band cuts the same *local level* from each tail of each of those beta distributions.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
from scipy import optimize, special

from ..arrays import Floats
from ..data.intervals import Intervals

#: More ranks than this narrow the band by next to nothing. Leaving ranks out can only widen it.
MOST_RANKS = 300
#: The terms of the sum in `band_size` vary slowly, so that one rank can stand for each of this many groups.
_GROUPS = 400


class Band(NamedTuple):
    """The distribution functions F with F(`upper`) ≥ `least` and F(`lower`) ≤ `most`. Each array is increasing."""

    upper: Floats
    least: Floats
    lower: Floats
    most: Floats


@dataclass(frozen=True)
class OrderStatistics:
    """The two ends of some rows, each sorted on its own, at selected ranks. A count of k stands for k rows."""

    nobs: float
    upper: Floats
    upper_ranks: Floats
    lower: Floats
    lower_ranks: Floats

    @classmethod
    def of(cls, rows: Intervals) -> Self:
        ranks, weights = _spread_ranks(rows.nobs, MOST_RANKS), rows.weights if rows.weighted else None
        upper, _, last = _runs(rows.upper, weights, ranks)
        lower, first, _ = _runs(rows.lower, weights, ranks)
        # Among tied ends, the last rank says most about an upper end, and the first about a lower end.
        return cls(rows.nobs, upper, last, lower, first)

    def band(self, level: float) -> Band:
        """The band at a local level."""
        # Counted from the top, the lower ends mostly have the same ranks as the upper ends, so each is found once.
        ranks, at = np.unique(np.concatenate([self.upper_ranks, self.nobs + 1 - self.lower_ranks]), return_inverse=True)
        least, beyond = np.split(special.betaincinv(ranks, self.nobs + 1 - ranks, level)[at], [len(self.upper_ranks)])
        # Rounding up keeps the band from narrowing where 1 − `beyond` loses digits.
        return Band(self.upper, least, self.lower, np.nextafter(1 - beyond, 1))


def band_size(level: float, nobs: float) -> float:
    """The probability that the true distribution function leaves the band. At high levels the result exceeds 1.

    This is the crossing rate of an Ornstein–Uhlenbeck process, with Siegmund's correction for discrete time.

    >>> round(band_size(0.00102, 100), 3)
    0.05
    """
    z, (steps, counts) = -float(special.ndtri(level)), _steps(nobs)
    half = z * np.sqrt(steps) / 2
    overshoot = special.erf(half / math.sqrt(2)) / (2 * half * (half * special.ndtr(half) + _normal_pdf(half)))
    return float(2 * level + z * _normal_pdf(z) * (counts * steps) @ overshoot)


@lru_cache(1024)
def local_level(size: float, nobs: float) -> float:
    """The least local level at which the band has this size."""
    # Bonferroni's bound brackets it from below. At a level of ½ every band has size 1, so stop short of that.
    low, high = size / (4 * nobs), min(size / 2, 0.499)
    if band_size(high, nobs) <= size:
        return high
    return math.exp(optimize.brentq(lambda x: band_size(math.exp(x), nobs) - size, math.log(low), math.log(high)))


@lru_cache(64)
def _steps(nobs: float) -> tuple[Floats, Floats]:
    """The process's step in time from a rank to the next, and how many ranks each step stands for."""
    edges = _spread_ranks(nobs, _GROUPS)
    k = (edges[:-1] + edges[1:] - 1) / 2
    return np.log1p(1 / k) + np.log1p(1 / (nobs - k)), np.diff(edges)


def _spread_ranks(nobs: float, most: int) -> Floats:
    """Ranks from 1 to `nobs`: all of them, or at most `most` that are evenly spaced in the logit of their share."""
    if nobs <= most:
        return np.arange(1.0, nobs + 1)
    shares = special.expit(np.linspace(-1, 1, most) * math.log(nobs))
    return np.unique(np.rint((nobs + 1) * shares).clip(1, nobs))


def _runs(ends: Floats, weights: Floats | None, ranks: Floats) -> tuple[Floats, Floats, Floats]:
    """The distinct values at these ranks, each with the first and the last rank that it takes."""
    if weights is None:
        ends, before = np.sort(ends), np.arange(len(ends) + 1.0)
    else:
        order = np.argsort(ends)
        ends, before = ends[order], np.r_[0, np.cumsum(weights[order])]
    values = np.unique(ends[np.searchsorted(before, ranks.clip(max=before[-1])) - 1])
    return values, before[np.searchsorted(ends, values)] + 1, before[np.searchsorted(ends, values, "right")]


def _normal_pdf(z: Floats | float) -> Floats:
    return np.asarray(np.exp(-z * z / 2) / math.sqrt(2 * math.pi))
