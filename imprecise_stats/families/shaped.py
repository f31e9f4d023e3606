"""Standard laws with shapes: Student's t, and the gamma and beta on axes that make them smooth and unbounded."""

import math

import numpy as np
from numpy.polynomial.polynomial import polyval
from scipy import special

from ..arrays import Floats
from .standard import Analytic

#: Above this shape SciPy's incomplete gamma function cuts its series short in the tails.
_LARGE_SHAPE = 1e5
#: Below this logarithm a value is too small to pass to a special function, and only its leading power counts.
_UNDERFLOW = -600.0
_TEMME = (
    [-1 / 3, 1 / 12, -2 / 135, 1 / 864, 1 / 2835, -139 / 777600, 1 / 25515],
    [-1 / 540, -1 / 288, 1 / 378, -77 / 77760],
)


class Student(Analytic):
    regular = False
    # Heavy tails let the fit collapse onto a cluster, which has to be seen before rounding halts it.
    spread_limit = 16.0
    # Past a million degrees of freedom no sample tells the law from a normal one.
    shape_limit = 14.0

    def __init__(self, log_df: float) -> None:
        super().__init__(log_df)
        self.df = math.exp(log_df)
        self.deviation, self.smooth_over = 1 + 1 / self.df, min(0.4 * math.sqrt(self.df), 1.2)
        half, whole = _stirling(self.df / 2 + 0.5), _stirling(self.df / 2)
        ratio, bend = self.df / (self.df + 1), self.df / 2 * math.log1p(1 / self.df)
        # The log of the normalising constant and its derivatives, arranged so that nothing cancels at large df.
        self._constant = (
            bend - 0.5 - 0.5 * math.log(2 * math.pi) + half[0] - whole[0],
            bend - ratio / 2 + ratio * half[1] - whole[1],
            bend - ratio / 2 + ratio * (1 - ratio) * (half[1] - 0.5) + ratio**2 * half[2] - whole[2],
        )

    @classmethod
    def guesses(cls, mean: float, variance: float) -> list[tuple[float, ...]]:
        return [(math.log(df),) for df in (5, 1, 30)]

    def logpdf(self, z: Floats) -> Floats:
        return self._constant[0] - (self.df + 1) / 2 * np.log1p(z * z / self.df)

    def slopes(self, z: Floats) -> tuple[Floats, Floats]:
        inverse = 1 / (self.df + z * z)
        factor = -(self.df + 1) * inverse
        return factor * z, factor * (2 * self.df * inverse - 1)

    def shape_slopes(self, z: Floats) -> tuple[list[Floats], list[Floats], list[Floats]]:
        df, square = self.df, z * z
        share, log = square / (df + square), np.log1p(square / df)
        first = self._constant[1] - df / 2 * log + (df + 1) / 2 * share
        second = self._constant[2] - df / 2 * log + share * (df - (df + 1) / 2 * (1 - share))
        return [first], [df * z * (1 - square) / (df + square) ** 2], [second]

    def cdf(self, z: Floats) -> Floats:
        return np.asarray(special.stdtr(self.df, z))

    def ppf(self, q: Floats) -> Floats:
        return np.asarray(special.stdtrit(self.df, q))

    def peaks(self, tilt: float) -> list[float]:
        return [0.0]

    def at_mean(self, tilt: float) -> float:
        return 0.0 if self.df > 1 else math.nan


class LogGamma(Analytic):
    """The law of log(y / mean) for a gamma variable. Unlike the scale, the mean is orthogonal to the shape."""

    def __init__(self, log_a: float) -> None:
        super().__init__(log_a)
        self.a = math.exp(log_a)
        self.smooth_over = 1.2 / math.sqrt(1 + self.a)
        error = _stirling(self.a)
        self._constant = ((log_a - math.log(2 * math.pi)) / 2 - error[0], 0.5 - error[1], -error[2])
        self.mean = -self._constant[1] / self.a
        self.deviation = math.sqrt(self._constant[1] - self._constant[2] + self.a) / self.a

    @classmethod
    def guesses(cls, mean: float, variance: float) -> list[tuple[float, ...]]:
        return [(math.log((1 + math.sqrt(1 + 2.5 * variance)) / (2 * variance)),)]

    def logpdf(self, z: Floats) -> Floats:
        return self.a * (z - np.expm1(z)) + self._constant[0]

    def slopes(self, z: Floats) -> tuple[Floats, Floats]:
        first = -self.a * np.expm1(np.minimum(z, 600))
        return first, first - self.a

    def shape_slopes(self, z: Floats) -> tuple[list[Floats], list[Floats], list[Floats]]:
        slope = self.slopes(z)[0]
        kernel = self.a * z + slope
        return [kernel + self._constant[1]], [slope], [kernel + self._constant[2]]

    def cdf(self, z: Floats) -> Floats:
        if self.a > _LARGE_SHAPE:
            return self._tail(z, -1)
        value = np.asarray(special.gammainc(self.a, self.a * np.exp(z)))
        return value if self.a > 1 else np.where(z < _UNDERFLOW, np.exp(self._near_zero(z)), value)

    def sf(self, z: Floats) -> Floats:
        if self.a > _LARGE_SHAPE:
            return self._tail(z, 1)
        value = np.asarray(special.gammaincc(self.a, self.a * np.exp(z)))
        return value if self.a > 1 else np.where(z < _UNDERFLOW, -np.expm1(self._near_zero(z)), value)

    def ppf(self, q: Floats) -> Floats:
        small = (np.log(q) + math.lgamma(self.a + 1)) / self.a - self.shapes[0]
        return np.where(small < _UNDERFLOW, small, np.log(special.gammaincinv(self.a, q) / self.a))

    def peaks(self, tilt: float) -> list[float]:
        return [math.log1p(-1 / self.a) if self.a > 1 else -math.inf]

    def at_mean(self, tilt: float) -> float:
        return 0.0

    def _near_zero(self, z: Floats) -> Floats:
        """The log of the distribution function where y underflows, as its quantiles do at small shapes."""
        return self.a * (np.minimum(z, 0) + self.shapes[0]) - math.lgamma(self.a + 1)

    def _tail(self, z: Floats, side: int) -> Floats:
        """Temme's uniform expansion (DLMF 8.12), in z itself: a · exp z would lose the digits that matter."""
        z = z.clip(-1, 1)
        eta = np.copysign(np.sqrt(2 * np.abs(np.expm1(z) - z)), z)
        series = polyval(eta, _TEMME[0]) + polyval(eta, _TEMME[1]) / self.a
        rest = np.exp(-self.a * eta * eta / 2) / math.sqrt(2 * math.pi * self.a) * series
        return np.asarray(special.ndtr(-side * eta * math.sqrt(self.a)) + side * rest)


class LogitBeta(Analytic):
    """The law of logit y for a beta variable."""

    def __init__(self, log_a: float, log_b: float) -> None:
        super().__init__(log_a, log_b)
        self.a, self.b = math.exp(log_a), math.exp(log_b)
        self.unimodal = max(self.a, self.b) >= 1
        self.shape_unit = 1 / math.sqrt(1 + min(self.a, self.b))
        self.smooth_over = 1.2 * self.shape_unit
        # The log of the normalising constant and its derivatives by Stirling's formula, so that nothing cancels when
        # one shape is huge. `_logs` are its leading terms, and `_first` and `_second` the derivatives of the rest.
        a, b, total = self.a, self.b, self.a + self.b
        own, whole, shares = (_stirling(a), _stirling(b)), _stirling(total), (a / total, b / total)
        self._logs, both = (math.log1p(b / a), math.log1p(a / b)), shares[0] * shares[1]
        rest = math.log(a * shares[1] / (2 * math.pi)) / 2 - own[0][0] - own[1][0] + whole[0]
        self._constant = a * self._logs[0] + b * self._logs[1] + rest
        self._first = [(1 - share) / 2 - one[1] + whole[1] * share for share, one in zip(shares, own, strict=True)]
        crossed = both * (total + 0.5 - whole[1])
        self._second = [whole[2] * share**2 - one[2] - crossed for share, one in zip(shares, own, strict=True)]
        self._crossed = crossed + both * whole[2]

    @classmethod
    def guesses(cls, mean: float, variance: float) -> list[tuple[float, ...]]:
        tempered, size = mean / math.sqrt(1 + variance / 3), (1 + math.sqrt(1 + variance)) / (2 * variance)
        return [tuple(float(np.logaddexp(0, side * tempered)) + math.log(size) for side in (1, -1))]

    def logpdf(self, z: Floats) -> Floats:
        log_y, log_rest = _log_shares(z)
        return np.asarray(self.a * log_y + self.b * log_rest + self._constant)

    def slopes(self, z: Floats) -> tuple[Floats, Floats]:
        y, rest = 1 / (1 + np.exp(-z)), 1 / (1 + np.exp(z))
        return self.a * rest - self.b * y, -(self.a + self.b) * y * rest

    def shape_slopes(self, z: Floats) -> tuple[list[Floats], list[Floats], list[Floats]]:
        a, b, (log_y, log_rest) = self.a, self.b, _log_shares(z)
        by_a, by_b = a * (log_y + self._logs[0]), b * (log_rest + self._logs[1])
        first = [by_a + self._first[0], by_b + self._first[1]]
        second = [by_a + self._second[0], np.full_like(z, self._crossed), by_b + self._second[1]]
        return first, [a * np.exp(log_rest), -b * np.exp(log_y)], second

    def cdf(self, z: Floats) -> Floats:
        return _beta_cdf(self.a, self.b, z)

    def sf(self, z: Floats) -> Floats:
        return _beta_cdf(self.b, self.a, -z)

    def ppf(self, q: Floats) -> Floats:
        logs = []
        for a, b, share in [(self.a, self.b, q), (self.b, self.a, 1 - q)]:
            small = (np.log(share * a) - self._constant) / a
            logs.append(np.where(small < _UNDERFLOW, small, np.log(special.betaincinv(a, b, share))))
        return np.asarray(logs[0] - logs[1])

    def peaks(self, tilt: float) -> list[float]:
        if not self.unimodal:
            return [-math.inf, math.inf]
        if min(self.a, self.b) > 1:
            return [math.log((self.a - 1) / (self.b - 1))]
        return [math.copysign(math.inf, self.a - self.b)]

    def at_mean(self, tilt: float) -> float:
        return self.shapes[0] - self.shapes[1]

    def troughs(self) -> list[float]:
        return [] if self.unimodal else [math.log((1 - self.a) / (1 - self.b))]


def _log_shares(z: Floats) -> tuple[Floats, Floats]:
    """log y and log(1 − y), for y = expit z."""
    common = np.log1p(np.exp(-np.abs(z)))
    return np.minimum(z, 0) - common, np.minimum(-z, 0) - common


def _beta_cdf(a: float, b: float, z: Floats) -> Floats:
    value = np.asarray(special.betainc(a, b, special.expit(z)))
    # Close to 1, y has lost the digits that 1 − y still holds.
    top = z > 5
    value[top] = special.betaincc(b, a, special.expit(-z[top]))
    return value


def _stirling(x: float) -> tuple[float, float, float]:
    """The error of Stirling's formula for log Γ(x), and its first two derivatives by log x."""
    if x > 50:
        terms = [(1 / (12 * x), 1), (-1 / (360 * x**3), 3), (1 / (1260 * x**5), 5), (-1 / (1680 * x**7), 7)]
        return sum(t for t, _ in terms), -sum(k * t for t, k in terms), sum(k * k * t for t, k in terms)
    log = math.log(x)
    first = x * (float(special.digamma(x)) - log) + 0.5
    second = first - 0.5 + x * (x * float(special.zeta(2, x)) - 1)
    return math.lgamma(x) - (x - 0.5) * log + x - 0.5 * math.log(2 * math.pi), first, second
