"""The likelihood as a possibility distribution: section 3 of Dubois's paper on incomplete information."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .optimum import Optimum
from .profile import Profile
from .quantities import Quantity


class LikelihoodPossibility:
    """The profile likelihood of a quantity, relative to its maximum. Call it on one value or many.

    Its cuts are the focal sets of the least committed belief function that has this contour, so `necessity` is that
    function's belief and `possibility` its plausibility.

    Attributes
    ----------
    name : str
    mode : float
        The estimate, whose possibility is 1.
    """

    @np.errstate(all="ignore")
    def __init__(self, name: str, optimum: Optimum, quantity: Quantity) -> None:
        self._profile, self._quantity = Profile(optimum, quantity), quantity
        self.name, self.mode = name, quantity.outward(self._profile.centre)

    def __repr__(self) -> str:
        return f"LikelihoodPossibility({self.name!r}, mode={self.mode:.6g})"

    @np.errstate(all="ignore")
    def __call__(self, value: ArrayLike) -> Any:
        values = np.asarray(value, float)
        heights = np.exp([-self._profile.drop(self._quantity.inward(x)) for x in values.ravel().tolist()])
        return np.where(np.isnan(values), np.nan, heights.reshape(values.shape))[()]

    @np.errstate(all="ignore")
    def cut(self, alpha: float) -> tuple[float, float]:
        """The range of values whose possibility is at least `alpha`. At 0.1465 it is the 95% profile interval."""
        if not 0 < alpha <= 1:
            raise ValueError(f"`alpha` is {alpha}; a level is above 0 and at most 1.")
        # The top cut of a flat optimum is all of it, which ends where the drop first rises above rounding.
        level = max(math.sqrt(-2 * math.log(alpha)), 1e-5)
        ends = (self._profile.limit(lambda point: point.root, level, side) for side in (-1, 1))
        low, high = sorted(map(self._quantity.outward, ends))
        return low, high

    def possibility(self, low: float = -math.inf, high: float = math.inf) -> float:
        """How plausible it is that the quantity lies between `low` and `high`."""
        _check_order(low, high)
        return float(self(min(max(self.mode, low), high)))

    def necessity(self, low: float = -math.inf, high: float = math.inf) -> float:
        """How certain it is that the quantity lies between `low` and `high`: 1 less the possibility of the rest."""
        _check_order(low, high)
        return float(1 - self([low, high]).max()) if low <= self.mode <= high else 0.0


def _check_order(low: float, high: float) -> None:
    if not low <= high:
        raise ValueError(f"The range from {low} to {high} is not in order; give the low end first.")
