"""Standard laws without shapes. Each serves one family on y, and may serve another on log y."""

import math

import numpy as np
from scipy import special

from ..arrays import Floats
from .standard import Analytic

_LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)


class Normal(Analytic):
    def logpdf(self, z: Floats) -> Floats:
        return -0.5 * z * z - _LOG_ROOT_TWO_PI

    def slopes(self, z: Floats) -> tuple[Floats, float]:
        return -z, -1.0

    def cdf(self, z: Floats) -> Floats:
        return np.asarray(special.ndtr(z))

    def logcdf(self, z: Floats) -> Floats:
        return np.asarray(special.log_ndtr(z))

    def logsf(self, z: Floats) -> Floats:
        return self.logcdf(-z)

    def ppf(self, q: Floats) -> Floats:
        return np.asarray(special.ndtri(q))

    def peaks(self, tilt: float) -> list[float]:
        return [-tilt]

    def at_mean(self, tilt: float) -> float:
        return tilt / 2


class Logistic(Analytic):
    deviation = math.pi / math.sqrt(3)

    def logpdf(self, z: Floats) -> Floats:
        fall = -np.abs(z)
        return np.asarray(fall - 2 * np.log1p(np.exp(fall)))

    def slopes(self, z: Floats) -> tuple[Floats, Floats]:
        first = np.tanh(-0.5 * z)
        return first, 0.5 * (first * first - 1)

    def cdf(self, z: Floats) -> Floats:
        return np.asarray(1 / (1 + np.exp(-z)))

    def ppf(self, q: Floats) -> Floats:
        return np.asarray(special.logit(q))

    def peaks(self, tilt: float) -> list[float]:
        return [-2 * math.atanh(tilt) if tilt < 1 else -math.inf]

    def at_mean(self, tilt: float) -> float:
        return math.inf if tilt >= 1 else tilt and -math.log(np.sinc(tilt)) / tilt


class Laplace(Analytic):
    deviation = math.sqrt(2)
    cusp = True

    def logpdf(self, z: Floats) -> Floats:
        return -np.abs(z) - math.log(2)

    def slopes(self, z: Floats) -> tuple[Floats, float]:
        return 1 - 2.0 * (z >= 0), 0.0

    def cdf(self, z: Floats) -> Floats:
        tail = 0.5 * np.exp(-np.abs(z))
        return np.where(z < 0, tail, 1 - tail)

    def ppf(self, q: Floats) -> Floats:
        return np.where(q < 0.5, np.log(2 * q), -np.log(2 - 2 * q))

    def peaks(self, tilt: float) -> list[float]:
        return [0.0]


class GumbelLeft(Analytic):
    """The law of the logarithm of an exponential variable."""

    mean = -np.euler_gamma
    deviation = math.pi / math.sqrt(6)

    def logpdf(self, z: Floats) -> Floats:
        return z - np.exp(z)

    def slopes(self, z: Floats) -> tuple[Floats, Floats]:
        # Capped so that a density that has underflowed to 0 is never multiplied by an infinite slope.
        second = -np.exp(np.minimum(z, 600))
        return 1 + second, second

    def cdf(self, z: Floats) -> Floats:
        return -np.expm1(-np.exp(z))

    def sf(self, z: Floats) -> Floats:
        return np.exp(-np.exp(z))

    def logsf(self, z: Floats) -> Floats:
        return -np.exp(z)

    def ppf(self, q: Floats) -> Floats:
        return np.log(-np.log1p(-q))

    def peaks(self, tilt: float) -> list[float]:
        return [math.log1p(-tilt) if tilt < 1 else -math.inf]

    def at_mean(self, tilt: float) -> float:
        return math.lgamma(1 + tilt) / tilt if tilt else self.mean


class GumbelRight(Analytic):
    """The mirror image of `GumbelLeft`."""

    mean = np.euler_gamma
    deviation = GumbelLeft.deviation
    _mirror = GumbelLeft()

    def logpdf(self, z: Floats) -> Floats:
        return self._mirror.logpdf(-z)

    def slopes(self, z: Floats) -> tuple[Floats, Floats]:
        first, second = self._mirror.slopes(-z)
        return -first, second

    def cdf(self, z: Floats) -> Floats:
        return self._mirror.sf(-z)

    def sf(self, z: Floats) -> Floats:
        return self._mirror.cdf(-z)

    def logcdf(self, z: Floats) -> Floats:
        return self._mirror.logsf(-z)

    def ppf(self, q: Floats) -> Floats:
        return -np.log(-np.log(q))

    def peaks(self, tilt: float) -> list[float]:
        return [-math.log1p(tilt)]
