"""The maximum of a criterion where a smooth function of its parameters has a given value.

The constraint is solved for one coordinate, the pivot, which leaves an ordinary problem in the others. Every trial
point then meets it to rounding, and a linear constraint keeps a concave criterion concave.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from ..arrays import Floats
from ..likelihood.objective import Expansion, Kinks
from . import newton, simplex
from .roots import find_root
from .solution import Solution

#: In more dimensions than this, a simplex at rest proves little.
FEW_DIMENSIONS = 4


class Smooth(Protocol):
    @property
    def working(self) -> Callable[[Floats], float]: ...

    def expand(self, theta: Floats) -> tuple[float, Floats, Floats]:
        """The value, the gradient and the Hessian."""


@dataclass(frozen=True)
class Linear:
    """The function `axis @ theta`."""

    axis: Floats

    def working(self, theta: Floats) -> float:
        return float(self.axis @ theta)

    def expand(self, theta: Floats) -> tuple[float, Floats, Floats]:
        return self.working(theta), self.axis, np.zeros((len(theta),) * 2)


class Constrained:
    """The criterion as a function of every coordinate but the pivot. `near` is a point close to the constraint."""

    def __init__(
        self, objective: newton.Maximand, function: Smooth, target: float, pivot: int, near: Floats, slope: float
    ) -> None:
        self.objective, self.function, self.target, self.pivot = objective, function, target, pivot
        self.nobs, self.grain, self.nearby = objective.nobs, objective.grain, objective.nearby
        self._others = np.arange(len(near)) != pivot
        #: Where the constraint was last expanded, its slope in the pivot there, and how the pivot follows the others.
        self._near, self._slope, self._tangent = near, slope, np.zeros(len(near) - 1)
        self._solved: tuple[bytes, Floats] | None = None

    def maximise(self, starts: list[Floats], polish: bool = True, **tolerances: Any) -> Solution:
        """The maximum, in all coordinates, from the best of these starts. Its value is −∞ if none is feasible.

        With `polish`, a simplex search takes over where Newton's method stalls. `tolerances` are the latter's.
        """
        rests = [start[self._others] for start in starts]
        rest = rests[0] if len(rests) == 1 else max(rests, key=self.value)
        if not len(rest) or not np.isfinite(self.whole(rest)).all():
            return Solution(self.whole(rest), self.value(rest), least_curvature=math.inf)
        found = newton.maximise(self, rest, iterations=60, **tolerances)
        if polish and found.status == "stalled" and len(rest) <= FEW_DIMENSIONS:
            found = simplex.search(self.value, found.theta, self.unit, size=0.05, runs=4)
        return replace(found, theta=self.whole(found.theta), flat=None)

    def whole(self, rest: Floats) -> Floats:
        """The point with these other coordinates that meets the constraint. Its pivot is NaN if there is none."""
        if self._solved and self._solved[0] == rest.tobytes():
            return self._solved[1]
        theta = self._predicted(rest)

        def excess(x: float) -> float:
            theta[self.pivot] = x
            return math.nan if self.objective.lost(theta) else self.function.working(theta) - self.target

        scale = float(self.objective.unit(theta)[self.pivot])
        theta[self.pivot] = find_root(excess, float(theta[self.pivot]), self._slope, scale)
        self._solved = rest.tobytes(), theta
        return theta

    def value(self, theta: Floats) -> float:
        whole = self.whole(theta)
        return -math.inf if math.isnan(whole[self.pivot]) else self.objective.value(whole)

    def expand(self, theta: Floats, nearby: int = 0) -> Expansion:
        whole, pivot = self.whole(theta), self.pivot
        if math.isnan(whole[pivot]):
            return Expansion(-math.inf, theta * math.nan, np.full((len(theta),) * 2, math.nan))
        here, (_, gradient, hessian) = self.objective.expand(whole, nearby), self.function.expand(whole)
        # The derivative of the whole point by the other coordinates, and the pivot's own second derivative.
        basis = np.eye(len(whole))[:, self._others]
        basis[pivot] = -gradient[self._others] / gradient[pivot]
        bend = basis.T @ hessian @ basis / -gradient[pivot]
        if math.isfinite(basis[pivot].sum()):
            self._near, self._slope, self._tangent = whole, float(gradient[pivot]), basis[pivot]

        def reduced(kinks: Kinks) -> Kinks:
            return replace(
                kinks,
                slope=kinks.slope @ basis,
                bend=lambda weight: basis.T @ kinks.bend(weight) @ basis + weight @ kinks.slope[:, pivot] * bend,
            )

        curvature, kinks = basis.T @ here.curvature @ basis - here.gradient[pivot] * bend, here.kinks
        return Expansion(here.value, here.gradient @ basis, curvature, (lambda: reduced(kinks())) if kinks else None)

    def unit(self, theta: Floats) -> Floats:
        return np.asarray(self.objective.unit(self.whole(theta))[self._others])

    def lost(self, theta: Floats) -> bool:
        whole = self._near.copy()
        whole[self._others] = theta
        return self.objective.lost(whole)

    def _predicted(self, rest: Floats) -> Floats:
        theta = self._near.copy()
        theta[self.pivot] += self._tangent @ (rest - theta[self._others])
        theta[self._others] = rest
        return theta
