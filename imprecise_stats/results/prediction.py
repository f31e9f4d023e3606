"""A regression's predictions, with limits by the delta method."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Floats
from ..families.law import Law
from ..families.standard import Standard
from ..inference import quantities
from ..inference.student import Student
from ..likelihood.rows import to_y
from ..solvers.roots import find_root

Target = Callable[..., quantities.Quantity]


def target(which: str | None, q: float | None) -> Target | None:
    """What to predict, as a function of the law and the `row`. None stands for the linear predictor."""
    which = which or ("mean" if q is None else "quantile")
    if which not in ("mean", "median", "quantile", "linear"):
        raise ValueError(f"`which` is {which!r}; give 'mean', 'median', 'quantile' or 'linear'.")
    if (which == "quantile") == (q is None) or hasattr(q, "__len__"):
        raise ValueError("Give one probability `q`, such as q=0.9, for a quantile, and for nothing else.")
    if which in ("mean", "linear"):
        return quantities.mean if which == "mean" else None
    return partial(quantities.quantile, q=0.5 if q is None else q)


def _at_normal_score(standard: Standard, score: float) -> float:
    """The quantile at Φ(`score`), found from the log of the tail, since with few rows Φ rounds to 0 or 1."""
    side, tail = math.copysign(1, score), float(special.log_ndtr(-abs(score)))
    log_tail = standard.logsf if side > 0 else standard.logcdf
    guess = float(standard.ppf(special.ndtr(np.array([side * min(abs(score), 5)])))[0])
    z = find_root(lambda z: float(log_tail(np.array([z]))[0]) - tail, guess, -side, 1 + abs(guess))
    return side * math.inf if math.isnan(z) else z


def labelled(values: Floats, index: pd.Index | None) -> Any:
    return values if index is None else pd.Series(values, index)


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """A prediction for each row, under statsmodels' names: "mean" stands for whatever was predicted.

    The limits are on the scale of the linear predictor. Those of a censored fit allow for its estimated sigma, and
    the others are Wald's. They are NaN where the fit has no standard errors.
    """

    _result: Any
    _design: Floats
    _index: pd.Index | None
    _target: Target | None

    @property
    def predicted_mean(self) -> Floats:
        return self._outward(self._centre(self._target))

    @property
    def se_mean(self) -> Floats:
        stretch = self.predicted_mean if self._target and self._law.axis.tilt else 1.0
        return self._error(self._target) * self._law.spread * stretch

    @np.errstate(all="ignore")
    def conf_int(self, obs: bool = False, alpha: float = 0.05) -> Floats:
        """Two columns of limits for what was predicted or, with `obs`, for a new response."""
        if not 0 < alpha < 1:
            raise ValueError(f"`alpha` is {alpha}; give the error rate, between 0 and 1: 0.05 for 95% limits.")
        student = self._result._student
        level = student.multiplier(alpha / 2) if student else -float(special.ndtri(alpha / 2))
        if not obs and student and student.size < math.inf and self._target:
            return np.column_stack([self._outward(end) for end in self._recovered(student, self._target, alpha / 2)])
        if not obs:
            centre, reach = self._centre(self._target), level * self._error(self._target)
            return np.column_stack([self._outward(centre + side * reach) for side in (-1, 1)])
        # The median's own error is added in quadrature to the way from it to each end of the fitted distribution.
        median, local = target("median", None), self._law.local(self._law.start, self._law.whitening)
        middle, error = self._centre(median), level * self._error(median)
        ways = {side: _at_normal_score(local.standard, side * level) / local.tau - middle for side in (-1, 1)}
        return np.column_stack([self._outward(middle + side * np.hypot(way, error)) for side, way in ways.items()])

    def summary_frame(self, alpha: float = 0.05) -> pd.DataFrame:
        """`mean`, `mean_se` and the limits `mean_ci_*`; then `obs_ci_*`, those of a new response."""
        names = ["mean", "mean_se", "mean_ci_lower", "mean_ci_upper", "obs_ci_lower", "obs_ci_upper"]
        columns = [self.predicted_mean, self.se_mean, self.conf_int(False, alpha), self.conf_int(True, alpha)]
        return pd.DataFrame(np.column_stack(columns), self._index, names)

    def __repr__(self) -> str:
        return f"Prediction({len(self._design):,} rows)"

    @cached_property
    def _law(self) -> Law:
        estimate = self._result.estimate
        return estimate.problem.law(estimate.params)  # type: ignore[no-any-return]

    @np.errstate(all="ignore")
    def _centre(self, what: Target | None) -> float:
        """The working value, which is measured from each row's own linear predictor and so is the same for all."""
        return what(self._law, row=np.zeros(self._design.shape[1])).working(self._law.start) if what else 0.0

    def _recovered(self, student: Student, what: Target, tail: float) -> list[Floats]:
        """Working limits that add Student's on the line and the chi-squared ones on sigma as correlated errors.

        Wald's limits would rest on an estimate of sigma that is too small, by more with each coefficient.
        """
        law, at, covariance = self._law, student.law.spread_index, self._result.working_covariance
        quantity, is_spread = what(law, row=np.zeros(self._design.shape[1])), np.arange(len(law.start)) == at
        factors = [student.sigma_factors(0.5)[0], *student.sigma_factors(tail)]
        centre, *ends = (quantity.working(law.start / np.where(is_spread, factor, 1)) for factor in factors)
        gradient = self._gradient(what)
        rest, by_spread = gradient * ~is_spread, np.sign(gradient[:, at])
        error = np.sqrt(np.einsum("ij,ij->i", rest @ covariance, rest))
        correlation = np.nan_to_num(by_spread * (rest @ covariance[at]) / (error * np.sqrt(covariance[at, at])))
        line, estimate, limits = student.multiplier(tail) * error, self._centre(what), []
        for side, end in zip((-1, 1), sorted(ends), strict=True):
            way = abs(end - centre)
            reach = np.hypot(way + correlation * line, line * np.sqrt(np.abs(1 - correlation**2)))
            limits.append(side * np.maximum(side * centre + reach, side * estimate))
        return limits

    @np.errstate(all="ignore")
    def _error(self, what: Target | None) -> Floats:
        gradient = self._gradient(what)
        return np.asarray(np.sqrt(np.einsum("ij,ij->i", gradient @ self._result.working_covariance, gradient)))

    def _gradient(self, what: Target | None) -> Floats:
        """That of each row's working value."""
        law = self._law
        assert law.whitening is not None
        gradient = np.zeros((len(self._design), len(law.start)))
        if what and len(law.start) > len(law.whitening):
            gradient += what(law, row=np.zeros(self._design.shape[1])).expand(law.start)[1]
        gradient[:, : len(law.whitening)] = self._design @ law.whitening.T / law.local(law.start, law.whitening).tau
        return gradient

    @np.errstate(all="ignore")
    def _outward(self, working: Floats | float) -> Floats:
        law = self._law
        if self._target is None:
            assert law.coefficients is not None
            return np.asarray(self._design @ law.coefficients + working * law.spread)
        return to_y(law, np.asarray(working), self._design)
