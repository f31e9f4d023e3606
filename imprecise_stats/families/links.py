"""Maps from an unbounded working coordinate to a parameter's own range."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np


class Link(ABC):
    @abstractmethod
    def value(self, x: float) -> float: ...

    @abstractmethod
    def coordinate(self, value: float) -> float: ...

    @abstractmethod
    def slope(self, x: float) -> float: ...


@dataclass(frozen=True)
class Affine(Link):
    origin: float = 0.0
    unit: float = 1.0

    def value(self, x: float) -> float:
        return self.origin + self.unit * x

    def coordinate(self, value: float) -> float:
        return (value - self.origin) / self.unit

    def slope(self, x: float) -> float:
        return self.unit


@dataclass(frozen=True)
class Exponential(Link):
    """origin + unit · exp(power · x): an open half-line."""

    unit: float = 1.0
    power: float = 1.0
    origin: float = 0.0

    def value(self, x: float) -> float:
        return self.origin + self.unit * float(np.exp(self.power * x))

    def coordinate(self, value: float) -> float:
        return float(np.log((value - self.origin) / self.unit)) / self.power

    def slope(self, x: float) -> float:
        return self.power * self.unit * float(np.exp(self.power * x))


class Stretched(Link):
    """The whole line: linear near 0 and logarithmic far out, where a shape's effect fades."""

    def value(self, x: float) -> float:
        return float(np.sinh(x))

    def coordinate(self, value: float) -> float:
        return math.asinh(value)

    def slope(self, x: float) -> float:
        return float(np.cosh(x))


@dataclass(frozen=True)
class HalfLine(Link):
    """A half-line that includes its end. The map turns back there, which makes a maximum on the end a smooth one."""

    end: float
    side: float

    @property
    def range(self) -> tuple[float, float]:
        return (self.end, math.inf) if self.side > 0 else (-math.inf, self.end)

    def value(self, x: float) -> float:
        return self.end + self.side * float(np.sinh(x / 2)) ** 2

    def coordinate(self, value: float) -> float:
        return 2 * math.asinh(math.sqrt(abs(value - self.end)))

    def slope(self, x: float) -> float:
        return self.side * float(np.sinh(x)) / 2


@dataclass(frozen=True)
class Segment(Link):
    """A bounded range, with a turn at each end."""

    low: float
    high: float

    @property
    def range(self) -> tuple[float, float]:
        return self.low, self.high

    def value(self, x: float) -> float:
        return self.low + (self.high - self.low) * float(np.sin(x / 2)) ** 2

    def coordinate(self, value: float) -> float:
        return 2 * math.asin(math.sqrt((value - self.low) / (self.high - self.low)))

    def slope(self, x: float) -> float:
        return (self.high - self.low) * float(np.sin(x)) / 2


def link_for(ends: tuple[float, float], closed: tuple[bool, bool]) -> Link:
    """The link onto a range whose ends may be infinite, and may be included."""
    low, high = ends
    if math.isfinite(low) and math.isfinite(high):
        return Segment(low, high)
    if not math.isfinite(low) and not math.isfinite(high):
        return Stretched()
    end, side, included = (low, 1.0, closed[0]) if math.isfinite(low) else (high, -1.0, closed[1])
    return HalfLine(end, side) if included else Exponential(side, origin=end)
