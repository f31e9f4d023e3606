"""The law of a standardised value z, which location, scale and an axis turn into a family."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from ..arrays import Floats
from .tails import log_tail


class Standard(ABC):
    """A standardised density at given shapes."""

    #: The least tail probability that `cdf` and `sf` give to full relative accuracy.
    least_tail = 1e-290
    #: The absolute error that they may have below that.
    tail_error = 1e-290
    support = (-np.inf, np.inf)
    #: Whether the log density is −|z| plus a constant, whose corner the solver has to be told of.
    cusp: ClassVar[bool] = False
    unimodal = True
    shapes: tuple[float, ...] = ()

    @abstractmethod
    def logpdf(self, z: Floats) -> Floats: ...

    @abstractmethod
    def cdf(self, z: Floats) -> Floats: ...

    @abstractmethod
    def sf(self, z: Floats) -> Floats: ...

    @abstractmethod
    def ppf(self, q: Floats) -> Floats: ...

    @abstractmethod
    def slopes(self, z: Floats) -> tuple[Floats, Floats | float]:
        """The first two derivatives of `logpdf`."""

    @abstractmethod
    def peaks(self, tilt: float) -> list[float]:
        """Where the density of y has its local maxima; an infinite z stands for an end of the support.

        `tilt` is the slope that `logpdf` has there on account of a logarithmic axis, and 0 on a linear one.
        """

    @abstractmethod
    def at_mean(self, tilt: float) -> float:
        """The z of the mean of y, which is log E exp(tilt · z) / tilt on a logarithmic axis.

        It is infinite where the integral diverges in one tail, and NaN where it does in both.
        """

    def troughs(self) -> list[float]:
        """Where the density of y has local minima inside its support."""
        return []

    def logcdf(self, z: Floats) -> Floats:
        return self._log_tail(self.cdf(z), z, -1)

    def logsf(self, z: Floats) -> Floats:
        return self._log_tail(self.sf(z), z, 1)

    def _log_tail(self, tail: Floats, z: Floats, side: int) -> Floats:
        """The log of a tail probability, with the digits that a small one has lost restored from the density."""
        value = np.log(tail)
        far = np.flatnonzero(~(tail >= self.least_tail) & (z > self.support[0]) & (z < self.support[1]))
        if len(far):
            integral = log_tail(self.logpdf, z[far], self.support[side > 0], -side * self.slopes(z[far])[0])
            # Any larger difference is the quadrature's fault: it has met a corner or a second mode.
            usable = np.isfinite(integral) & ~(np.abs(np.exp(integral) - tail[far]) > self.tail_error)
            value[far[usable]] = integral[usable]
        return value


class Analytic(Standard):
    """A standard law with closed-form derivatives. Its shapes are given by their logarithms."""

    mean = 0.0
    deviation = 1.0
    #: A change in the logarithm of a shape that alters the law materially.
    shape_unit = 1.0
    #: For a law with shapes, a width of z over which eight Gauss nodes follow the density's bends to rounding.
    smooth_over = 0.0
    #: Whether a stationary point of a weighted fit to exact values is that fit's global maximum.
    regular: ClassVar[bool] = True
    #: A spread this many e-folds from the guess has run off to 0 or infinity.
    spread_limit: ClassVar[float] = 28.0
    #: Beyond this the logarithm of a shape counts as having run off to infinity.
    shape_limit: ClassVar[float] = 28.0

    def __init__(self, *shapes: float) -> None:
        self.shapes = shapes

    @classmethod
    def guesses(cls, mean: float, variance: float) -> list[tuple[float, ...]]:
        """Shapes to start from, given the moments of the data on the family's axis."""
        return [()]

    def shape_slopes(self, z: Floats) -> tuple[list[Floats], list[Floats], list[Floats]]:
        """Derivatives of `logpdf`: by each shape; by each shape and z; by each pair of shapes, in row order."""
        return [], [], []

    def sf(self, z: Floats) -> Floats:
        return self.cdf(-z)

    def at_mean(self, tilt: float) -> float:
        return self.mean
