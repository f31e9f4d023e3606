"""One point of a profile, with the derivatives that test statistics need there."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..likelihood.objective import Expansion, Kinks
from .covariance import ON_KINK
from .optimum import Optimum
from .quantities import Quantity


@dataclass(frozen=True)
class Point:
    """The maximum with the quantity held at `working`, `distance` standard errors to one `side` of its estimate."""

    optimum: Optimum
    quantity: Quantity
    theta: Floats
    working: float
    side: int
    distance: float
    #: How far the criterion lies below its maximum.
    drop: float
    #: False where another parameter has run off to a limit, or is not determined.
    strict: bool = True

    @property
    def root(self) -> float:
        """The root r of the likelihood ratio."""
        return math.sqrt(2 * max(self.drop, 0))

    @property
    def gradient(self) -> Floats:
        """That of the quantity."""
        return self._quantity[1]

    @cached_property
    def kinks(self) -> Kinks | None:
        return self._criterion.kinks() if self._criterion.kinks else None

    @cached_property
    def slope(self) -> float:
        """How fast the drop grows with the quantity: the constraint's multiplier, found with those of the kinks."""
        unit, kinks = self.optimum.law.unit(self.theta), self.kinks
        normal, rise = self.gradient * unit, self._criterion.gradient * unit
        if kinks and (on := np.abs(kinks.slack - kinks.slope @ self.optimum.nudge) < ON_KINK).any():
            pulls = (kinks.slope[on] * unit).T * kinks.weight[on]
            rise = rise + pulls @ kinks.sign[on]
            along = pulls - np.outer(normal, normal @ pulls) / (normal @ normal)
            if np.isfinite(along.sum() + rise.sum()):
                rise = rise - pulls @ np.linalg.lstsq(along, rise, 1e-7)[0].clip(-1, 1)
        return float(-(normal @ rise) / (normal @ normal))

    @cached_property
    def curvature(self) -> Floats:
        """Minus the Hessian of the Lagrangian, which is the criterion's own along the constraint."""
        return self._criterion.curvature - self.slope * self._quantity[2]

    @cached_property
    def _criterion(self) -> Expansion:
        return self.optimum.expand(self.theta + self.optimum.nudge)

    @cached_property
    def _quantity(self) -> tuple[float, Floats, Floats]:
        return self.quantity.expand(self.theta)
