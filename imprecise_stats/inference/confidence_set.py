"""The distributions of a family that lie within a band.

For a location-scale family, on y or on log y, they form a polygon. With one free shape each shape has a polygon of its
own, and branch and bound searches the shapes. No grid is used, because a grid can step over the set.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import special

from ..arrays import Floats
from ..families.axes import LINEAR
from ..families.family import Family
from ..families.frame import frame
from ..families.generic import ScipyStandard
from ..families.law import Params
from .band import Band

#: After this many cells the search for a shape stops and counts the set as not empty, which errs on the safe side.
MOST_CELLS = 200
#: Above this shape, Wilson and Hilferty's formula for gamma quantiles is more accurate than SciPy's in the tails.
_LARGE_GAMMA = 1e5
#: Below this, a gamma quantile is given to rounding by the first term of its series, whose logarithm cannot underflow.
_SMALL_QUANTILE = 1e-20


class Polygon(NamedTuple):
    """The pairs (μ, σ), with σ > 0, for which μ + σ `least` ≤ `upper` and μ + σ `most` ≥ `lower`."""

    upper: Floats
    least: Floats
    lower: Floats
    most: Floats

    @np.errstate(all="ignore")
    def scales(self) -> tuple[float, float]:
        """The least and the greatest σ for which some μ will do. The first exceeds the second if there is none."""
        above, below = (self.upper < np.inf) & (self.least > -np.inf), (self.lower > -np.inf) & (self.most < np.inf)
        if (self.upper[above] == -np.inf).any() or (self.lower[below] == np.inf).any():
            return math.inf, 0.0
        # Eliminating μ leaves σ × `reach` ≤ `room` for each pair of constraints.
        room, reach = self.upper[above, None] - self.lower[below], self.least[above, None] - self.most[below]
        ratio = room / reach
        return float(ratio.max(where=reach < 0, initial=0)), float(ratio.min(where=reach > 0, initial=np.inf))


@dataclass(frozen=True)
class LocationScale:
    """A family whose quantile at q is μ + σ `quantiles`(q, shape) on y or, if `origin` is given, on log(y − `origin`).

    Each of the `quantiles` is monotone in the shape.
    """

    quantiles: Callable[[Floats, float], Floats]
    origin: float | None = None
    #: μ and σ, where they are fixed.
    location: float | None = None
    scale: float | None = None
    #: The range of the logarithm of a free shape, with a value in it to try first.
    shapes: tuple[float, float, float] | None = None

    @np.errstate(all="ignore")
    def meets(self, band: Band) -> bool:
        """Whether some distribution of the family lies within the band."""
        if self.origin is not None:
            upper, lower = (np.log(np.maximum(ends - self.origin, 0)) for ends in (band.upper, band.lower))
            band = band._replace(upper=upper, lower=lower)
        shares, count = np.concatenate([band.least, band.most]), len(band.least)
        standard = cache(lambda log_shape: self.quantiles(shares, math.exp(log_shape)))

        def possible(first: float, last: float) -> bool:
            """False only if no shape in this cell will do, since one polygon holds those of all its shapes."""
            least, most = np.minimum(standard(first), standard(last)), np.maximum(standard(first), standard(last))
            return self._allows(Polygon(band.upper, least[:count], band.lower, most[count:]))

        if self.shapes is None:
            return possible(0.0, 0.0)
        cells = deque([self.shapes])
        for _ in range(MOST_CELLS):
            first, middle, last = cells.popleft()
            if possible(middle, middle):
                return True
            cells += [(a, (a + b) / 2, b) for a, b in [(first, middle), (middle, last)] if possible(a, b)]
            if not cells:
                return False
        return True

    def _allows(self, polygon: Polygon) -> bool:
        if self.location is not None:
            # A fixed μ is one more constraint on each side.
            polygon = Polygon(*map(np.append, polygon, [self.location, 0.0] * 2))
        low, high = polygon.scales()
        return low <= high and high > 0 if self.scale is None else low <= self.scale <= high


def location_scale(family: Family, guess: Params) -> LocationScale | None:
    """The family in that form, where it has one. `guess` holds every parameter, and affects only the speed."""
    fixed, tuned = family.fixed, family.tuned
    shapes = [name for name in family.names[:-2] if name not in fixed]
    if tuned and tuned.location and not any(name in shapes for name in tuned.shapes):
        law = frame(family, guess)
        standard = law.local(law.start).standard
        scale = 1.0 if not tuned.spread else fixed[tuned.spread] ** tuned.power if tuned.spread in fixed else None
        if tuned.axis is LINEAR:
            return LocationScale(lambda q, _: standard.ppf(q), None, fixed.get("loc"), scale)
        if not tuned.shapes:
            return LocationScale(lambda q, _: standard.ppf(q), fixed["loc"], _log(fixed.get("scale")), scale)
    if not shapes:
        held = ScipyStandard(family.scipy, tuple(fixed[name] for name in family.names[:-2]))
        return LocationScale(lambda q, _: held.ppf(q), None, fixed.get("loc"), fixed.get("scale"))
    if family.name not in _ONE_SHAPE or not (tuned or Family.of(family.scipy).tuned):
        return None
    return _with_shape(_ONE_SHAPE[family.name], family, guess[shapes[0]])


class _Shaped(NamedTuple):
    #: The logarithms of the quantiles at `scale=1`, as a constant and their differences from it.
    log_quantiles: Callable[[Floats, float], tuple[float, Floats]]
    #: Beyond these shapes the ratio of the quartiles overflows, or the family is at its limit to within rounding.
    least: float
    most: float


def _with_shape(shaped: _Shaped, family: Family, guess: float) -> LocationScale:
    """Unstandardised quantiles are monotone in the shape too, but the standardised ones change far less over a cell."""
    loc, scale = family.fixed.get("loc"), family.fixed.get("scale")

    def logs(q: Floats, shape: float) -> Floats:
        constant, rest = shaped.log_quantiles(q, shape)
        return constant + rest

    def from_median(q: Floats, shape: float) -> Floats:
        """Monotone by the star order."""
        rest = shaped.log_quantiles(np.append(q, 0.5), shape)[1]
        return np.asarray(rest[:-1] - rest[-1])

    def from_quartiles(q: Floats, shape: float) -> Floats:
        """Monotone by the convex transform order."""
        rest = shaped.log_quantiles(np.append(q, [0.25, 0.75]), shape)[1]
        return np.asarray(np.expm1(rest[:-2] - rest[-2]) / np.expm1(rest[-1] - rest[-2]))

    first, middle, last = np.log([shaped.least, np.clip(guess, shaped.least, shaped.most), shaped.most]).tolist()
    model = LocationScale(from_quartiles, shapes=(first, middle, last))
    if loc is not None:
        return replace(model, quantiles=logs if scale else from_median, origin=loc, location=_log(scale), scale=1.0)
    return replace(model, quantiles=lambda q, shape: np.exp(logs(q, shape)), scale=scale) if scale else model


def _gamma(q: Floats, a: float) -> tuple[float, Floats]:
    if a > _LARGE_GAMMA:
        return math.log(a), 3 * np.log1p(np.maximum(special.ndtri(q) / (3 * math.sqrt(a)) - 1 / (9 * a), -1))
    values = special.gammaincinv(a, q)
    return 0.0, np.where(values > _SMALL_QUANTILE, np.log(values), (np.log(q) + math.lgamma(a + 1)) / a)


def _log(value: float | None) -> float | None:
    return None if value is None else math.log(value)


_ONE_SHAPE = {
    "gamma": _Shaped(_gamma, 2e-3, 1e32),
    "lognorm": _Shaped(lambda q, s: (0.0, s * special.ndtri(q)), 1e-16, 400),
    "weibull_min": _Shaped(lambda q, c: (0.0, np.log(-np.log1p(-q)) / c), 2.5e-3, 1e16),
}
