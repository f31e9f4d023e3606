"""The profile of a criterion along any smooth quantity, and the confidence limits that invert a test on it.

To hold the quantity ψ away from its estimate, the criterion is maximised less stiffness · (ψ − anchor)² / 2. Whatever
ψ comes out, that point is the exact maximum with ψ held there, and the spring's pull is the profile's slope, or its
subgradient at a kink. So the ordinary solver serves, with no constraints and no change of parameters.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import Floats
from ..errors import ConvergenceError
from ..estimation.problem import Estimate
from ..likelihood.objective import Contributions, Expansion, Objective
from ..solvers import newton, simplex
from .covariance import Covariance, covariance, sensitivity
from .quantities import Quantity

STIFFNESS = 4.0


class Summit:
    """A criterion at its maximum, with what the tests need to know of it there."""

    def __init__(self, objective: Objective) -> None:
        self.objective, self.law, self.theta = objective, objective.law, objective.law.start

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, estimate: Estimate) -> Self:
        problem = estimate.problem
        if problem.sample.inner is None:
            problem = problem.on(problem.sample.merged())
        elif problem.sample.rule is None and problem.method == "robust":
            problem = problem.discretised(estimate.params, 1e-6)  # The closed form gives the value alone.
        return cls(problem.objective(estimate.params))

    @cached_property
    def expansion(self) -> Expansion:
        return self.objective.expand(self.theta, self.objective.nearby)

    @cached_property
    def terms(self) -> Contributions:
        return self.objective.contributions(self.theta)

    @cached_property
    def outer(self) -> Floats:
        return self.objective.outer(self.theta)

    @cached_property
    def covariance(self) -> Covariance:
        return covariance(self.objective, self.theta, lambda: self.outer)

    @cached_property
    def scatter(self) -> Floats:
        """A rough covariance that exists at a kink too, and sets the size of the first step."""
        if self.covariance.reason is None and not self.objective.criterion.linear:
            return self.covariance.matrix
        sizes, axes = np.linalg.eigh(self.expansion.curvature)
        return np.asarray(2 * np.linalg.pinv(self.outer + (axes * np.abs(sizes)) @ axes.T, hermitian=True))


class Spring:
    """The criterion, with a quantity pulled towards an anchor."""

    def __init__(self, objective: Objective, quantity: Quantity, anchor: float, stiffness: float) -> None:
        self.objective, self.quantity, self.anchor, self.stiffness = objective, quantity, anchor, stiffness
        self.nobs, self.grain, self.nearby = objective.nobs, objective.grain, objective.nearby
        self.unit, self.lost = objective.unit, objective.lost

    def value(self, theta: Floats) -> float:
        if (value := self.objective.value(theta)) > -math.inf:
            value -= self.stiffness * np.square(self.quantity.working(theta) - self.anchor) / 2
        return -math.inf if math.isnan(value) else float(value)

    def expand(self, theta: Floats, nearby: int = 0) -> Expansion:
        here, (value, gradient, hessian) = self.objective.expand(theta, nearby), self.quantity.expand(theta)
        pull = self.stiffness * (value - self.anchor)
        curvature = here.curvature + self.stiffness * gradient * gradient[:, None] + pull * hessian
        return replace(
            here,
            value=here.value - pull * (value - self.anchor) / 2,
            gradient=here.gradient - pull * gradient,
            curvature=curvature,
        )


@dataclass(frozen=True)
class Point:
    """The maximum with the quantity held at `working`."""

    theta: Floats
    working: float
    #: How far the criterion lies below its summit, and how fast that grows with the quantity.
    drop: float
    slope: float
    spring: Spring

    @cached_property
    def gradient(self) -> Floats:
        """That of the quantity."""
        return self.spring.quantity.expand(self.theta)[1]


Statistic = Callable[[Summit, Point, int], float]


def likelihood_root(summit: Summit, point: Point, side: int) -> float:
    """The signed root r of the likelihood ratio, counted positive on this side of the estimate."""
    return math.copysign(math.sqrt(2 * max(point.drop, 0)), side * point.slope)


def modified_root(summit: Summit, point: Point, side: int) -> float:
    """r* = r + log(u / r) / r, with Severini's empirical u, which needs only each observation's term and score."""
    root = likelihood_root(summit, point, side)
    if abs(root) < 0.05 or summit.expansion.kinks:
        return root
    top, held = summit.terms, summit.objective.contributions(point.theta)
    weighted, gradient = top.score * top.weight, point.gradient

    def bordered(matrix: Floats, column: Floats) -> Floats:
        """Its determinant, negated, is that of the matrix across the directions in which the quantity stays."""
        return np.vstack([np.column_stack([matrix, column]), np.append(gradient, 0)])

    sign, log = np.linalg.slogdet(
        [
            bordered(weighted @ held.score.T, weighted @ (top.value - held.value)),
            bordered(point.spring.expand(point.theta).curvature, gradient),
        ]
    )
    signs, logs = np.linalg.slogdet([summit.outer, summit.expansion.curvature])
    # u has the sign of estimate − ψ, and the determinant the opposite one.
    if sign[0] * point.slope <= 0 or sign[1] >= 0 or signs.min() <= 0 or len(top.weight) <= len(gradient):
        return root
    correction = (log[0] - logs[0] + (logs[1] - log[1]) / 2 - math.log(abs(root))) / root
    return float(root + correction) if math.isfinite(correction) else root


def subgradient(summit: Summit, point: Point, side: int) -> float:
    """The score statistic, which needs no likelihood and holds at a kink: the profile's slope over its error."""
    objective = summit.objective
    here, meat = point.spring.expand(point.theta, 4 * objective.nearby), objective.outer(point.theta)
    bread = sensitivity(here, here.kinks() if here.kinks else None, meat, objective.nobs)
    if not np.isfinite(bread + meat).all():
        return 0.0
    direction = np.linalg.lstsq(bread, point.gradient)[0]
    return float(side * point.slope * abs(direction @ point.gradient) / np.sqrt(direction @ meat @ direction + 1e-300))


class Profile:
    """Callers silence NumPy."""

    def __init__(self, summit: Summit, quantity: Quantity) -> None:
        self.summit, self.quantity = summit, quantity
        self.centre, gradient, _ = quantity.expand(summit.theta)
        self.error = math.sqrt(max(float(gradient @ summit.scatter @ gradient), 0))
        #: How the maximum moves at first, as the anchor moves by one error.
        self._tangent = summit.scatter @ gradient / (self.error * (1 + 1 / STIFFNESS))

    def limit(self, statistic: Statistic, level: float, side: int) -> float:
        """The working value on this side (±1) at which the statistic reaches `level`; infinite if it never does."""
        if level <= 0 or self.error == 0:
            return self.centre
        point, found = self._solve(lambda point: statistic(self.summit, point, side), level, side, 1e-4)
        # A search that ends against a pole of the quantity, as where a mean ceases to exist, has found no limit.
        return found if point and np.isfinite(point.gradient).all() else side * math.inf

    def drop(self, working: float) -> float:
        """How far the criterion falls when the quantity is held at this working value."""
        side, distance = (1 if working > self.centre else -1), abs(working - self.centre) / self.error
        if distance < 1e-9:
            return 0.0
        point = None
        if math.isfinite(distance):
            point, _ = self._solve(
                lambda point: side * (point.working - self.centre) / self.error, distance, side, 1e-6
            )
        return max(point.drop + point.slope * (working - point.working), 0.0) if point else math.inf

    def _solve(
        self, measure: Callable[[Point], float], level: float, side: int, tolerance: float
    ) -> tuple[Point | None, float]:
        """Move the anchor out until `measure` is `level`, by secants, within a bracket once there is one."""
        inner, outer = 0.0, math.inf
        reach, theta = min(level, 3) * (1 + 1 / STIFFNESS), self.summit.theta
        last, heading = (0.0, 0.0, self.centre), side * self._tangent
        for _ in range(80):
            point = self._point(self.centre + side * reach * self.error, theta, heading * (reach - last[0]))
            if point is None:
                # The solver could not follow so long a stride, so take a shorter one.
                if reach - last[0] < 1e-3 * reach:
                    break
                reach = (last[0] + reach) / 2 if reach > last[0] else (inner + reach) / 2
                continue
            measured, heading, theta = measure(point), (point.theta - theta) / (reach - last[0]), point.theta
            share = (level - measured) / (measured - last[1]) if measured != last[1] else math.inf
            if abs(level - measured) < tolerance * max(level, 1) and abs(share) < 1:
                return point, point.working + share * (point.working - last[2])
            inner, outer = (reach, outer) if measured < level else (inner, reach)
            if outer - inner < 1e-6 * outer:
                return point, point.working
            # With few rows a score statistic levels off, however far the criterion falls; and a heavy-tailed law can
            # rise above its summit by collapsing onto a few rows. Either way nothing further out is excluded.
            if inner > 1e7 or point.drop < -0.5 or (measured < level and point.drop > 1e5 * max(level, 1) ** 2):
                return None, math.nan
            guess, last = reach + share * (reach - last[0]), (reach, measured, point.working)
            if outer == math.inf:
                reach = guess if reach < guess < 4 * reach else 4 * reach
            else:
                reach = guess if inner < guess < outer and (abs(share) < 0.6 or not inner) else (inner + outer) / 2
        if outer == math.inf:
            return None, math.nan
        raise ConvergenceError("The search for a confidence limit did not settle; use limits='wald' or the bootstrap.")

    def _at_wall(self, theta: Floats, anchor: float) -> bool:
        """Whether it is the quantity itself that can go no further."""
        (working, gradient, _), unit = self.quantity.expand(theta), self.summit.law.unit(theta)
        pull = np.sign(anchor - working) * gradient * unit
        return self.summit.law.lost(theta + 0.1 * unit * pull / np.abs(pull).max())

    def _point(self, anchor: float, theta: Floats, move: Floats) -> Point | None:
        """The maximum for this anchor, from the last one, `theta`, and a guess at the `move` from there."""
        spring = Spring(self.summit.objective, self.quantity, anchor, STIFFNESS / self.error**2)
        short = (np.abs(move) < 0.5 * spring.unit(theta)).all()
        if short and spring.objective.law.family.tuned:  # A generic family's support may end on the way.
            theta = theta + move
        found = newton.maximise(spring, theta, tolerance=3e-4, iterations=60)
        top = self.summit.expansion.value
        if found.status == "stalled" and len(theta) <= 4 and found.value <= top:
            found = simplex.search(spring.value, found.theta, spring.unit, size=0.05, runs=4)
        if (found.status == "stalled" and found.value <= top) or not math.isfinite(found.value):
            return None
        # A nuisance parameter that has run off has all but reached the supremum, which serves as well as a maximum.
        if found.status == "lost" and found.value <= top and self._at_wall(found.theta, anchor):
            return None
        working = self.quantity.working(found.theta)
        slope = spring.stiffness * (anchor - working)
        return Point(found.theta, working, top - found.value - slope * (anchor - working) / 2, slope, spring)
