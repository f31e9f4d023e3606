"""Ways to hide exact values. A mechanism is any `function(values, rng)` that gives an observation for each value."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from ..arrays import Floats, as_floats
from ..data.base import ImpreciseData
from ..data.fuzzy import FuzzyIntervals
from ..data.intervals import Intervals
from ..errors import check_choice
from ..seeds import as_generator

ENDS = ("lower", "upper", "outer", "inner")


class Mechanism(ABC):
    """Call it with the exact values, and a seed or a generator."""

    def __call__(self, values: ArrayLike, rng: Any = None) -> ImpreciseData:
        return self._hide(Intervals.from_exact(values).lower, as_generator(rng))

    @abstractmethod
    def _hide(self, values: Floats, rng: Generator) -> ImpreciseData: ...


@dataclass(frozen=True)
class Exact(Mechanism):
    """Hides nothing, which shows what the other mechanisms cost."""

    def _hide(self, values: Floats, rng: Generator) -> Intervals:
        return Intervals(values, values)


@dataclass(frozen=True)
class Rounding(Mechanism):
    """Each value is read to the nearest multiple of `step`.

    Examples
    --------
    >>> Rounding(10)([12.5, 27])
    Intervals([5, 15], [25, 35])
    """

    step: float

    def __post_init__(self) -> None:
        _check_positive("step", self.step)

    def _hide(self, values: Floats, rng: Generator) -> Intervals:
        return Intervals.from_rounded(np.rint(values / self.step) * self.step, self.step)


@dataclass(frozen=True)
class Brackets(Mechanism):
    """Each value is known only to lie between two of the increasing `edges`, or beyond the first or the last.

    Examples
    --------
    >>> Brackets([10, 20])([3, 12, 25])
    Intervals((-inf, 10], [10, 20], [20, inf))
    """

    edges: ArrayLike

    def __post_init__(self) -> None:
        edges = _numbers("edges", self.edges)
        if (np.asarray(edges[1:]) <= edges[:-1]).any():
            raise ValueError(f"`edges` is {list(edges)}; give them in increasing order, each once.")
        object.__setattr__(self, "edges", edges)

    def _hide(self, values: Floats, rng: Generator) -> Intervals:
        edges = np.r_[-np.inf, self.edges, np.inf]
        above = np.searchsorted(edges, values)
        return Intervals(edges[above - 1], edges[above])


@dataclass(frozen=True)
class DetectionLimits(Mechanism):
    """Each value gets one of the `limits` at random. Under it, the value is known only to lie between `floor` and it.

    Examples
    --------
    >>> DetectionLimits(1)([0.4, 3])
    Intervals((-inf, 1], 3)
    """

    limits: ArrayLike
    floor: float = -math.inf

    def __post_init__(self) -> None:
        limits = _numbers("limits", self.limits)
        if not (isinstance(self.floor, Real) and self.floor < min(limits)):
            raise ValueError(f"`floor` is {self.floor!r}; give a number below the least limit, {min(limits):g}.")
        object.__setattr__(self, "limits", limits)

    def _hide(self, values: Floats, rng: Generator) -> Intervals:
        limits = rng.choice(np.asarray(self.limits), len(values))
        # The rare value under the floor is recorded as under it, so that every row holds its value.
        under = values < self.floor
        lower = np.select([under, values < limits], [-np.inf, self.floor], values)
        return Intervals(lower, np.where(under, self.floor, np.maximum(values, limits)))


@dataclass(frozen=True)
class Missing(Mechanism):
    """Each value is lost with probability `share`.

    Parameters
    ----------
    share : float
    within : (low, high), optional
        The known range, which a lost value is recorded as. One that lies outside it is recorded as beyond that end.
    above : float, optional
        Only values above this can be lost, which makes the mechanism informative.
    """

    share: float
    within: Sequence[float] = (-math.inf, math.inf)
    above: float = -math.inf

    def __post_init__(self) -> None:
        if not (isinstance(self.share, Real) and 0 <= float(self.share) <= 1):
            raise ValueError(f"`share` is {self.share!r}; give a probability from 0 to 1.")
        if len(ends := _numbers("within", self.within)) != 2 or ends[0] >= ends[1]:
            raise ValueError(f"`within` is {self.within!r}; give the known range as (low, high).")
        _numbers("above", self.above)

    def _hide(self, values: Floats, rng: Generator) -> Intervals:
        lost = (rng.random(len(values)) < self.share) & (values > self.above)
        known = Brackets(self.within)._hide(values, rng)
        return Intervals(np.where(lost, known.lower, values), np.where(lost, known.upper, values))


@dataclass(frozen=True)
class RandomWidths(Mechanism):
    """Intervals whose widths are uniform from 0 to twice `width`, with the value anywhere in them.

    If `centred`, the value is the midpoint. That is informative: the interval gives the value away.
    """

    width: float
    centred: bool = False

    def __post_init__(self) -> None:
        _check_positive("width", self.width)

    def _hide(self, values: Floats, rng: Generator) -> Intervals:
        return _around(values, self.width, 0.5 if self.centred else rng.random(len(values)), rng)


@dataclass(frozen=True)
class NearEnd(Mechanism):
    """Informative: widths as in `RandomWidths`, but the value lies in the tenth of the interval at one end.

    Parameters
    ----------
    width : float
    end : {"upper", "lower", "outer", "inner"}
        The outer end is the one away from `centre`, as when reports play down extremes.
    centre : float, optional
        Needed for "outer" and "inner".
    """

    width: float
    end: str = "upper"
    centre: float | None = None

    def __post_init__(self) -> None:
        _check_positive("width", self.width)
        check_choice("end", self.end, *ENDS)
        if (self.centre is None) != (self.end in ENDS[:2]):
            raise ValueError("Give a `centre` with end='outer' or 'inner', and with no other end.")
        _numbers("centre", self.centre or 0)

    def _hide(self, values: Floats, rng: Generator) -> Intervals:
        inset = rng.random(len(values)) / 10
        high = self.end == "upper" if self.centre is None else (values > self.centre) == (self.end == "outer")
        return _around(values, self.width, np.where(high, 1 - inset, inset), rng)


@dataclass(frozen=True)
class GrowingWidths(Mechanism):
    """Informative: as `RandomWidths`, but the mean width is `rate` times the value's distance from `origin`."""

    rate: float
    origin: float = 0.0

    def __post_init__(self) -> None:
        _check_positive("rate", self.rate)
        if not (isinstance(self.origin, Real) and math.isfinite(self.origin)):
            raise ValueError(f"`origin` is {self.origin!r}; give a finite number.")

    def _hide(self, values: Floats, rng: Generator) -> Intervals:
        return _around(values, self.rate * np.abs(values - self.origin), rng.random(len(values)), rng)


@dataclass(frozen=True)
class FuzzySpreads(Mechanism):
    """Triangles whose two spreads are each uniform from 0 to twice `spread`.

    The value lies in the triangle with a density in proportion to its membership, as the censored method assumes.
    """

    spread: float

    def __post_init__(self) -> None:
        _check_positive("spread", self.spread)

    def _hide(self, values: Floats, rng: Generator) -> FuzzyIntervals:
        left, right = 2 * self.spread * (1 - rng.random((2, len(values))))
        mode = values - rng.triangular(-left, 0, right)
        return FuzzyIntervals.triangular(mode - left, mode, mode + right)


@dataclass(frozen=True)
class PerLaw:
    """A mechanism made for each law of a study, to suit its scale: `PerLaw(lambda law: Rounding(law.std()))`."""

    make: Callable[[Any], Callable[..., Any]]


def _around(values: Floats, mean_width: float | Floats, position: float | Floats, rng: Generator) -> Intervals:
    """Intervals of random widths, each with its value at the share `position` of the way up."""
    width = 2 * mean_width * rng.random(len(values))
    return Intervals(values - position * width, values + (1 - position) * width)


def _check_positive(name: str, value: Any) -> None:
    if not (isinstance(value, Real) and 0 < float(value) < math.inf):
        raise ValueError(f"`{name}` is {value!r}; give a finite number above 0.")


def _numbers(name: str, values: ArrayLike) -> tuple[float, ...]:
    numbers = as_floats(values, name)
    if not len(numbers) or np.isnan(numbers).any():
        raise ValueError(f"`{name}` is {values!r}; give at least one number, and no missing value.")
    return tuple(numbers.tolist())
