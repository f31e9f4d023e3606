"""The profile of a criterion along any smooth quantity, and the search along it for a confidence limit."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..families.tuned_law import TunedLaw
from ..solvers.constrained import Constrained
from ..solvers.solution import Solution
from .branches import COLLAPSED, best_branch
from .optimum import Optimum
from .point import Point
from .quantities import Quantity, parameter

#: From this many parameters on, a Hessian costs as much as several gradients.
MANY_PARAMETERS = 20
#: The relative error allowed in the statistic at a limit, before a last secant step takes off most of it.
_TOLERANCE = 1e-4
#: The last Newton step at a point of the profile, and the error in its value, that leave the statistic that accurate.
_ENOUGH = {"tolerance": 3e-3, "accuracy": 1e-6}
#: A limit this many standard errors away is as good as infinite.
_FARTHEST = 1e12
#: How often the solver may fail, and try a shorter stride, before a search is given up.
_MOST_STALLS = 8
#: A point this many e-folds from the estimate is on a ridge.
_FAR_ALONG = 3.0
#: How often a search may move on to a higher branch of the profile.
_MOST_BRANCHES = 4


@dataclass
class _Path:
    """The state of one walk along the profile."""

    side: int
    #: A second point, which with the base of a stride predicts the next.
    neighbour: Point | None = None
    #: The longest stride to try, and how often the solver has failed at a feasible point.
    longest: float = math.inf
    stalls: int = 0


class Profile:
    """The criterion's maximum at each value of a quantity. Callers silence NumPy's warnings.

    Attributes
    ----------
    centre, error : float
        The quantity's estimate on its working scale, and its rough standard error.
    """

    def __init__(self, optimum: Optimum, quantity: Quantity) -> None:
        self.optimum, self.quantity = optimum, quantity
        self.centre, gradient, _ = quantity.expand(optimum.theta)
        self.error = math.sqrt(max(float(gradient @ optimum.scatter @ gradient), 0))
        self._tangent = optimum.scatter @ gradient / self.error
        self._estimate = Point(optimum, quantity, optimum.theta, self.centre, 0, 0.0, 0.0)
        self._gradient = gradient

    def limit(self, statistic: Callable[[Point], float], level: float, side: int) -> float:
        """The working value on this side (±1) at which a statistic that grows outwards reaches `level`.

        It is infinite if the statistic never gets there, and NaN if the solver cannot follow the profile.
        """
        if not (self.error > 0 and level > 0):
            return self.centre
        if self.error == math.inf or level == math.inf:
            return side * math.inf
        start = self._estimate
        for _ in range(_MOST_BRANCHES):
            limit, point = self._crossing(statistic, level, _Path(side), start)
            if point is None or (start := best_branch(point)) is point or statistic(start) >= level:
                break
        if len(start.theta) == 1 and not self.quantity.linear and math.isfinite(limit):
            # With one parameter, a quantity that turns back can be most extreme at that parameter's other limit.
            alone = Profile(self.optimum, parameter(self.optimum.law, self.optimum.law.family.free[0]))
            ends = (alone._crossing(statistic, level, _Path(way), alone._estimate)[1] for way in (-1, 1))
            limit = side * max([side * limit, *(side * self.quantity.working(end.theta) for end in ends if end)])
        return limit

    def drop(self, working: float) -> float:
        """How far the criterion falls when the quantity is held at this working value; NaN if that is not found."""
        side, distance = (1 if working > self.centre else -1), abs(working - self.centre) / np.float64(self.error)
        if working == self.centre or distance < 1e-9:
            return 0.0
        if not math.isfinite(distance):
            return math.inf
        # A profile with several branches is followed in short strides, so as to stay on the estimate's own.
        inner, path, growth = self._estimate, _Path(side), 4 if self.optimum.concave else 1.5
        while inner.distance < distance:
            if (point := self._towards(min(distance, growth * max(inner.distance, 1)), inner, path)) is inner:
                return math.nan if path.stalls else math.inf
            inner, path.neighbour = point, inner
        return max(best_branch(inner).drop, 0.0)

    def _crossing(
        self, statistic: Callable[[Point], float], level: float, path: _Path, inner: Point
    ) -> tuple[float, Point | None]:
        """The limit beyond `inner` along its branch of the profile, by secants, and a point at it if there is one."""
        last, previous, outer = inner, statistic(inner) if inner.distance else 0.0, None
        distance = 1.5 * inner.distance or min(level, 3)
        for _ in range(200):
            if (point := self._towards(distance, inner, path)) is inner:
                if not path.stalls:
                    return inner.working if outer else self._edge(inner, path.side), None
                # Far along a ridge it is rounding that stops the solver, and nothing so far has been rejected.
                on_ridge = not outer and self._efolds(self._estimate, inner) > _FAR_ALONG
                return path.side * math.inf if on_ridge else math.nan, None
            value = statistic(point)
            share = (level - value) / (value - previous) if value != previous else math.inf
            if abs(level - value) < _TOLERANCE * level and abs(share) < 1:
                return point.working + share * (point.working - last.working), point
            if value >= level:
                outer = path.neighbour = point
            elif not outer and self._never_excludes(inner, point, abs(share), level):
                return path.side * math.inf, None
            else:
                inner, path.neighbour = point, outer or inner
            distance, last, previous = point.distance + share * (point.distance - last.distance), point, value
            if not outer:
                distance = distance if inner.distance < distance < 4 * inner.distance else 4 * inner.distance
            elif outer.distance - inner.distance < 1e-7 * max(inner.distance, 1):
                return outer.working, outer  # A statistic can jump, as at a kink.
            elif not (inner.distance < distance < outer.distance and (abs(share) < 0.6 or not inner.distance)):
                distance = (inner.distance + outer.distance) / 2
        return math.nan, None

    def _never_excludes(self, before: Point, point: Point, strides: float, level: float) -> bool:
        """Whether nothing beyond a point that the statistic accepts can be rejected.

        At its last rate, the statistic would reach its level in so many more `strides`.
        """
        # Far along a ridge the criterion drowns in rounding, so one that is not concave is left once it levels off.
        long = point.distance > 2 * before.distance > 0 or self._efolds(before, point) > 1.5
        levelled = long and strides > 30 and abs(point.drop - before.drop) < 0.02 * point.drop > 1e-9
        # A heavy-tailed distribution can rise above its maximum by collapsing onto a few rows. With few rows, a score
        # statistic is bounded however far the criterion falls.
        unbounded = point.drop < COLLAPSED or point.drop > 1e5 * max(level, 1) ** 2
        saturated = self.quantity.outward(point.working) == self.quantity.outward(point.side * math.inf)
        law = self.optimum.law
        exhausted = point.distance > _FARTHEST or (isinstance(law, TunedLaw) and law.spread_room(point.theta) < 3)
        return (levelled and not self.optimum.concave) or unbounded or saturated or exhausted

    def _efolds(self, first: Point, second: Point) -> float:
        """How far apart two points are, in the coordinate that differs most."""
        units = np.array([self.optimum.law.unit(point.theta) for point in (first, second)])
        return float(
            max(np.ptp(np.log(units), axis=0).max(), (np.abs(first.theta - second.theta) / units.max(0)).max())
        )

    def _edge(self, point: Point, side: int) -> float:
        """The limit, where no parameters give a value beyond this point."""
        law, unit = self.optimum.law, self.optimum.law.unit(point.theta)
        pull = side * point.gradient * unit
        # At a pole, as where a mean ceases to exist, and at the end of the working range, the quantity would go on.
        if not np.isfinite(pull).all():
            return side * math.inf
        moving = np.abs(pull).max() > 1e-6 * self.error
        beyond = law.lost(point.theta + 0.1 * unit * pull / np.abs(pull).max())
        return side * math.inf if moving and beyond else point.working

    def _towards(self, distance: float, base: Point, path: _Path) -> Point:
        """The point at this distance, or as far towards it as the solver can stride; `base` if it can go no further."""
        if (neighbour := path.neighbour) is None:
            heading = path.side * self._tangent * (base is self._estimate)
        else:
            heading = (neighbour.theta - base.theta) / (neighbour.distance - base.distance)
            if neighbour.distance < base.distance and not self.optimum.concave:
                rate = self._efolds(neighbour, base) / (base.distance - neighbour.distance)
                distance = min(distance, base.distance + 3 / max(rate, 1e-300))
        distance = min(distance, base.distance + path.longest)
        while path.stalls < _MOST_STALLS:
            stride, working = distance - base.distance, self.centre + path.side * distance * self.error
            found = self._maximum(working, base, heading * stride)
            drop = self.optimum.expansion.value - found.value
            # A nuisance parameter that has run off has all but reached the supremum, which serves as well as a maximum.
            # A long stride can land on the slope to a collapse, which counts only if short ones lead there too.
            collapsed = drop < COLLAPSED and path.stalls < _MOST_STALLS // 2
            # A solver that stalls no lower than the base has still shown that the profile has not fallen.
            if math.isfinite(drop) and not collapsed and (found.status != "stalled" or drop < base.drop + 1e-3):
                path.longest *= 2
                return Point(self.optimum, self.quantity, found.theta, working, path.side, distance, drop, found.strict)
            path.longest, path.stalls = stride / 4, path.stalls + math.isfinite(drop)
            if path.longest < 1e-7 * max(base.distance, 1e-2):
                break
            distance = base.distance + path.longest
        return base

    def _maximum(self, working: float, base: Point, move: Floats) -> Solution:
        objective = self.optimum.objective
        relative = np.abs(move / objective.unit(base.theta))
        # The predicted start stands alone only where it is sure to be feasible. A generic family's support may end.
        sure = relative.max() < 0.5 and objective.law.family.tuned and base.strict
        if sure and not objective.lost(base.theta + move) and math.isfinite(self.quantity.working(base.theta + move)):
            starts = [base.theta + move]
        else:
            starts = [base.theta + move * np.fmin(1, 0.75 / relative), base.theta]
        gradient = self._gradient if base is self._estimate else base.gradient
        pivot = self.quantity.pivot(base.theta, gradient)
        near = starts[0] if len(starts) == 1 else base.theta
        constrained = Constrained(objective, self.quantity, working, pivot, near, float(gradient[pivot]))
        many = len(move) >= MANY_PARAMETERS and self.optimum.concave and not self.optimum.expansion.kinks
        return (many and self._by_chords(constrained, starts[0])) or constrained.maximise(starts, True, **_ENOUGH)

    def _by_chords(self, constrained: Constrained, theta: Floats) -> Solution | None:
        """Newton's steps with the Hessian of the estimate, which holding one of many parameters hardly changes."""
        optimum, others = self.optimum, np.arange(len(theta)) != constrained.pivot
        theta, floor = constrained.whole(theta[others]), -math.inf
        if optimum.covariance.reason or optimum.objective.criterion.linear or optimum.law.lost(theta):
            return None
        normal = self.quantity.expand(theta)[1]
        across = optimum.scatter @ normal
        for _ in range(12):
            value, gradient = optimum.objective.first_order(theta)
            step = optimum.scatter @ gradient - across * (across @ gradient) / (across @ normal)
            if not value > floor:
                break
            if (gain := float(step @ gradient) / 2) < 1e-5:
                return Solution(constrained.whole((theta + step)[others]), value + gain, least_curvature=math.inf)
            theta, floor = constrained.whole((theta + step)[others]), value
        return None
