"""Limits and p-values of a censored regression that allow for its estimated sigma, as Student's do."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy import special

from ..arrays import Floats
from ..families.tuned_law import TunedLaw
from .limits import Limits, confidence_limits, inverted
from .optimum import Optimum
from .profile import Profile
from .quantities import Quantity, parameter
from .statistics import Test, modified_test

#: The most by which the drops two standard errors each way may differ, as a share of their sum, on a parabola.
_ASYMMETRY = 0.15


@dataclass(frozen=True)
class Student:
    """The calibration of one fit. Callers silence NumPy's warnings."""

    optimum: Optimum

    @cached_property
    def law(self) -> TunedLaw:
        assert isinstance(self.optimum.law, TunedLaw)
        return self.optimum.law

    @cached_property
    def size(self) -> float:
        """How many exact normal rows would estimate sigma as closely. It is infinite if sigma is not estimated."""
        if (at := self.law.spread_index) is None:
            return math.inf
        size = float(self.optimum.theta[at] ** 2 / (2 * self.optimum.covariance.matrix[at, at]))
        # On a nearly flat optimum the size tends to 0, where the quantiles of t and chi-squared overflow.
        return self.optimum.objective.nobs if math.isnan(size) else max(size, 1.0)

    @cached_property
    def df(self) -> float:
        count = self.optimum.objective.nobs
        return math.inf if self.size == math.inf else self.size * max(count - self.law.locations, 1) / count

    def multiplier(self, tail: float) -> float:
        """How many standard errors a limit lies from the estimate."""
        if self.size == math.inf:
            return -float(special.ndtri(tail))
        return -float(special.stdtrit(self.df, tail)) * math.sqrt(self.size / self.df)

    def sigma_factors(self, tail: float) -> list[float]:
        """The two limits of sigma, as multiples of its estimate."""
        return [float(np.sqrt(self.size / special.chdtri(self.df, share))) for share in (tail, 1 - tail)]

    def parameter_limits(self, name: str, tail: float) -> Limits:
        quantity = parameter(self.law, name)
        centre = quantity.working(self.optimum.theta)
        if name == self.law.family.spread and self.size > 1:
            return Limits._make(quantity.outward(centre + math.log(x)) for x in (1, *self.sigma_factors(tail)))
        if name not in self.law.family.predictors:
            return confidence_limits(self.optimum, quantity, 2 * tail, "auto")
        multiplier = self.multiplier(tail)
        if (error := self._parabolas[name]) is not None:
            return Limits._make(quantity.outward(centre + way * multiplier * error) for way in (0, -1, 1))
        square = np.square(multiplier)
        level = multiplier if self.size == math.inf else math.sqrt(self.size * np.log1p(square / self.size))
        return inverted(self.optimum, quantity, Test(lambda point: point.root, level), "both")

    def pvalue(self, name: str, value: float = 0.0) -> float:
        """The error rate at which a limit of this coefficient reaches `value`."""
        quantity = parameter(self.law, name)
        if (error := self._parabolas[name]) is not None:
            square = ((quantity.inward(value) - quantity.working(self.optimum.theta)) / error) ** 2
        else:
            square = 2 * Profile(self.optimum, quantity).drop(quantity.inward(value))
            square = square if self.size == math.inf else float(self.size * np.expm1(square / self.size))
        if self.size == math.inf:
            return float(2 * special.ndtr(-math.sqrt(square)))
        return float(2 * special.stdtr(self.df, -math.sqrt(square * self.df / self.size)))

    def row_limits(self, quantity: Quantity, alpha: float, side: str) -> Limits:
        """Limits on a mean, a quantile or a probability at one row of covariates.

        Each coefficient beyond the first costs an observation. So sigma is widened, and the log-likelihood scaled, to
        those of a fit with one coefficient to that many fewer. For exact normal rows this is the marginal likelihood.
        Censored rows count as the geometric mean of their number and their `size`, which was chosen by simulation.
        """
        rows, at = self.optimum.objective.nobs, self.law.spread_index
        if at is None or self.law.locations < 2:
            return confidence_limits(self.optimum, quantity, alpha, "auto", side)
        count = max(math.sqrt(rows * min(self.size, rows)), self.law.locations + 1)
        share = (count - self.law.locations + 1) / count
        factors = np.where(np.arange(len(self.optimum.theta)) <= at, math.sqrt(share), 1)
        widened = replace(quantity, working=lambda theta: quantity.working(theta * factors))
        found = confidence_limits(self.optimum, widened, alpha, "auto", side, partial(modified_test, share=share))
        value = quantity.outward(quantity.working(self.optimum.theta))
        return Limits(value, float(np.minimum(found.lower, value)), float(np.maximum(found.upper, value)), found.reason)

    @cached_property
    def _parabolas(self) -> dict[str, float | None]:
        """The standard error of each coefficient whose profile is a parabola, on its working scale."""
        optimum, law, found = self.optimum, self.law, {}
        for name, gradient in zip(law.links, law.jacobian(optimum.theta), strict=True):
            if name in law.family.predictors:
                step = optimum.covariance.matrix @ gradient
                error = math.sqrt(abs(gradient @ step))
                drops = [self._drop(way * step / np.float64(error)) for way in (2, -2)]
                found[name] = error if abs(drops[0] - drops[1]) < _ASYMMETRY * sum(drops) else None
        return found

    def _drop(self, step: Floats) -> float:
        """After a step that is taken in a straight line in the coefficients and log sigma."""
        theta, at = self.optimum.theta + step, self.law.spread_index
        if at is not None:
            theta[at] = self.optimum.theta[at]
            theta[: at + 1] *= np.exp(step[at] / theta[at])
        return self.optimum.expansion.value - self.optimum.objective.value(theta)
