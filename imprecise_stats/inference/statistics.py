"""The test statistics that confidence limits invert. Each grows with the distance from the estimate."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from ..arrays import Floats
from ..likelihood.criteria import RobustAtEdge
from ..likelihood.objective import Contributions, Objective
from .covariance import IRREGULAR, PINNED, pinned, sensitivity
from .optimum import Optimum
from .point import Point
from .quantities import Quantity

#: Scores that vary less than this in some direction, relative to the others, span too few directions to estimate u.
_SINGULAR = 1e-11
#: A drop this small is within the accuracy of a profile's points, so the point may be a maximiser too. Its score is
#: then a ratio of two solver errors.
_FLAT = 1e-5


class Test(NamedTuple):
    """A value is rejected where the statistic reaches the level."""

    statistic: Callable[[Point], float]
    level: float


def profile_test(optimum: Optimum, quantity: Quantity, tail: float) -> Test:
    """The likelihood ratio."""
    return Test(lambda point: point.root, -float(special.ndtri(tail)))


def modified_test(optimum: Optimum, quantity: Quantity, tail: float, share: float | None = None) -> Test:
    """The modified likelihood root r* = r + log(u / r) / r.

    With `share`, the log-likelihood counts only for that share of itself, which allows for the coefficients that the
    quantity does not depend on. They are then left out of u.
    """
    curvature = optimum.smoothed_curvature if optimum.expansion.kinks else optimum.expansion.curvature
    log_ratio = _Severini(optimum, curvature, None if share is None else _least_favourable(quantity, curvature))

    def statistic(point: Point) -> float:
        root = point.root * math.sqrt(share or 1)
        # Exact limits from two values need corrections of 1 and −1.7. Beyond those the expansion means nothing.
        return root + _correction(root, point, log_ratio, -2, 1)

    return Test(statistic, -float(special.ndtri(tail)))


def score_test(optimum: Optimum, quantity: Quantity, tail: float) -> Test:
    """The profile's slope over its standard error, which needs no likelihood and holds at a kink."""
    objective = optimum.objective

    def statistic(point: Point) -> float:
        if point.drop < _FLAT + 1e-14 * abs(optimum.expansion.value):
            return 0.0
        meat = objective.outer(point.theta + optimum.nudge)
        tied = (
            pinned(kinks.slack - kinks.slope @ optimum.nudge, kinks, objective.nobs) if (kinks := point.kinks) else None
        )
        bread = sensitivity(point.curvature, kinks, meat, tied)
        if not np.isfinite(bread + meat + point.gradient).all():
            return 0.0
        direction = np.linalg.lstsq(bread, point.gradient)[0]
        return float(
            abs(point.slope * (direction @ point.gradient)) / np.sqrt(abs(direction @ meat @ direction) + 1e-300)
        )

    return Test(statistic, -float(special.ndtri(tail)))


class Influence(NamedTuple):
    """How the observations move an estimate that maximises no likelihood."""

    #: The negative Hessian, with each kink spread by its sampling error.
    curvature: Floats
    #: The sandwich variance, with the correction for degrees of freedom, and its ratio to the naive variance.
    variance: float
    inflation: float
    #: Satterthwaite's degrees of freedom for that variance.
    df: float

    @classmethod
    def of(cls, optimum: Optimum, gradient: Floats) -> "Influence | None":
        """None where it is not defined, as on a flat optimum."""
        count, weight, curvature = optimum.objective.nobs, optimum.terms.weight, optimum.smoothed_curvature
        if optimum.covariance.reason == IRREGULAR or count <= len(gradient) or optimum.smoothed_inverse is None:
            return None
        direction = optimum.smoothed_inverse @ gradient
        squares, naive = np.square(direction @ optimum.terms.score), float(direction @ gradient)
        if not (variance := float(weight @ squares)) > 1e-10 * naive > 0:
            return None
        kurtosis = float(weight @ np.square(squares / variance)) - 1 / count
        df = min(count - len(gradient), 2 / kurtosis if kurtosis > 0 else math.inf)
        variance *= count / (count - len(gradient))
        return cls(curvature, variance, variance / naive, df)


def sandwich_test(optimum: Optimum, quantity: Quantity, tail: float) -> Test:
    """For criteria that are no likelihoods: the root of the drop, rescaled by the sandwich and corrected as r* is."""
    score, influence = score_test(optimum, quantity, tail), Influence.of(optimum, quantity.expand(optimum.theta)[1])
    if influence is None:
        return score
    level, limited = -float(special.stdtrit(influence.df, tail)), isinstance(optimum.objective.criterion, RobustAtEdge)

    log_ratio = _Severini(optimum, influence.curvature, _least_favourable(quantity, influence.curvature))

    def statistic(point: Point) -> float:
        value = point.root / math.sqrt(influence.inflation)
        # The limit of a shape is a kink so steep that no curvature describes it, so it leaves no correction.
        value += 0.0 if limited else _correction(point.root, point, log_ratio, -1, 1)
        if optimum.covariance.reason != PINNED and not limited:
            return value
        # On a kink that several rows share, a value is rejected only if the score test rejects it too.
        return min(value, score.statistic(point) * level / score.level)

    return Test(statistic, level)


def _correction(root: float, point: Point, log_ratio: Callable[[Point], float], least: float, most: float) -> float:
    """log(u / r) / r. It fades in between r = 0.3 and 0.8, since nearer the estimate it is mostly rounding."""
    weight = min((root - 0.3) / 0.5, 1)
    return weight * min(max(log_ratio(point) / root, least), most) if weight > 0 else 0.0


def _least_favourable(quantity: Quantity, curvature: Floats) -> Floats | None:
    """In a regression, the directions in which the estimate moves with the few parameters that the quantity sees."""
    if quantity.directions is None or len(quantity.directions) == len(curvature) or not np.isfinite(curvature).all():
        return None
    return np.asarray(np.linalg.qr(np.linalg.lstsq(curvature, quantity.directions.T)[0])[0])


class _Severini:
    """log(u / r), with Severini's empirical u, which needs only each observation's term and score. 0 if undefined.

    `axes` holds, as columns, the directions to take it in; by default, all.
    """

    def __init__(self, optimum: Optimum, curvature: Floats, axes: Floats | None) -> None:
        self._optimum = optimum
        self._axes = np.diag(optimum.law.unit(optimum.theta)) if axes is None else axes
        curvature = self._axes.T @ curvature @ self._axes
        # With no more distinct rows than parameters u is 0 / 0. Its limit is found by moving tied rows a little apart.
        if not self._set_up(optimum.objective, optimum.terms, curvature) and (untied := optimum.untied):
            self._set_up(untied, optimum.terms_of(untied), curvature)

    def _set_up(self, objective: Objective, terms: Contributions, curvature: Floats) -> bool:
        scores = self._axes.T @ terms.score
        self._objective, self._values, self._constant = objective, terms.value, math.nan
        self._weighted = scores * terms.weight
        if np.isfinite((outer := self._weighted @ scores.T) + curvature).all():
            spans, sizes = np.linalg.eigvalsh([outer, curvature])
            if sizes[0] > 0 and spans[0] > _SINGULAR * max(spans[-1], sizes[-1]):
                self._constant = float(np.log(sizes).sum() / 2 - np.log(spans).sum())
        return not math.isnan(self._constant)

    def __call__(self, point: Point) -> float:
        if math.isnan(self._constant) or not point.strict:
            return 0.0
        optimum, axes = self._optimum, self._axes
        held, gradient = self._objective.contributions(point.theta + optimum.nudge), point.gradient @ axes
        # The determinant of a matrix with this border, negated, is the matrix's own along the constraint.
        bordered = np.zeros((2, len(gradient) + 1, len(gradient) + 1))
        bordered[0, :-1, :-1] = self._weighted @ held.score.T @ axes
        outer = (held.score * held.weight) @ held.score.T if point.kinks else point.curvature
        bordered[1, :-1, :-1] = axes.T @ sensitivity(point.curvature, point.kinks, outer) @ axes
        bordered[:, :-1, -1] = self._weighted @ (self._values - held.value), gradient
        bordered[:, -1, :-1] = gradient
        sign, log = np.linalg.slogdet(bordered)
        ratio = float(log[0] - log[1] / 2 + self._constant - math.log(point.root))
        # u has the sign of the estimate less the held value, and the first determinant the opposite one.
        return ratio if sign[0] * point.side > 0 > sign[1] and math.isfinite(ratio) else 0.0
