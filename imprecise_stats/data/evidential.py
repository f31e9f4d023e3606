"""Values known through a belief function whose focal sets are intervals."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..arrays import Floats, Indices, as_floats, frozen
from ..messages import Message, RowList
from .base import ImpreciseData, checked_weights
from .intervals import Intervals

if TYPE_CHECKING:
    import pandas as pd

MASS_TOLERANCE = 1e-6


class EvidentialIntervals(ImpreciseData):
    """Observations that each spread a mass of 1 over several intervals, given in long form.

    Parameters
    ----------
    observation : array_like
        For each focal interval, the label of its observation. Observations keep the order in which they first appear.
    lower, upper, mass : array_like
        Each focal interval and its mass.
    weights : array_like, optional
        A count for each observation.

    Attributes
    ----------
    observation : ndarray of int
        The position of each focal interval's observation. The focal intervals are sorted by it.

    Examples
    --------
    >>> EvidentialIntervals(["a", "a", "b"], [1, 0, 4], [2, 5, 6], [0.7, 0.3, 1])
    EvidentialIntervals({[1, 2]: 0.7, [0, 5]: 0.3}, {[4, 6]: 1})
    """

    def __init__(
        self,
        observation: ArrayLike,
        lower: ArrayLike,
        upper: ArrayLike,
        mass: ArrayLike,
        weights: ArrayLike | None = None,
    ) -> None:
        import pandas as pd

        focal, masses = Intervals(lower, upper), as_floats(mass, "mass")
        owner, labels = pd.factorize(pd.Series(observation))
        if not len(owner) == len(masses) == len(focal):
            raise ValueError(
                f"`observation` has {len(owner)} values and `mass` has {len(masses)} for {len(focal)} intervals; "
                "give one of each a row."
            )
        if (owner < 0).any():
            raise ValueError(
                Message("`observation` is missing in {rows}; give every row a label.", rows=RowList([owner.argmin()]))
            )
        if not (valid := masses >= 0).all():
            template = "`mass` is {value} in {rows}; it must be 0 or more."
            raise ValueError(Message(template, value=masses[valid.argmin()], rows=RowList([valid.argmin()])))
        totals = np.bincount(owner, masses)
        if (wrong := np.abs(totals[owner] - 1) > MASS_TOLERANCE).any():
            row = wrong.argmax()
            template = (
                "The masses of observation {label}, which starts in {rows}, sum to {total:.10g}; make them sum to 1."
            )
            raise ValueError(Message(template, label=labels[owner[row]], rows=RowList([row]), total=totals[owner[row]]))
        order = np.argsort(owner, kind="stable")
        order = order[masses[order] > 0]
        self._focal = focal[order]
        self._observation: Indices = frozen(owner[order])
        self._mass: Floats = frozen((masses / totals[owner])[order])
        self._labels: NDArray[Any] = frozen(np.array(labels))
        self._starts: Indices = np.searchsorted(self._observation, np.arange(len(labels) + 1))
        self._weights = checked_weights(weights, len(labels))

    @property
    def observation(self) -> Indices:
        return self._observation

    @property
    def lower(self) -> Floats:
        return self._focal.lower

    @property
    def upper(self) -> Floats:
        return self._focal.upper

    @property
    def mass(self) -> Floats:
        return self._mass

    def __len__(self) -> int:
        return len(self._labels)

    def support(self) -> Intervals:
        first = self._starts[:-1]
        return Intervals(np.minimum.reduceat(self.lower, first), np.maximum.reduceat(self.upper, first), self._weights)

    def aumann(self) -> Intervals:
        """Each observation's mean interval: its focal intervals' ends, averaged by mass."""
        low, high = (np.bincount(self._observation, self._mass * ends) for ends in (self.lower, self.upper))
        return Intervals(low, high, self._weights)

    def clip(self, low: float | None = None, high: float | None = None) -> Self:
        focal = self._focal.clip(low, high)
        return type(self)(self._labels[self._observation], focal.lower, focal.upper, self._mass, self._weights)

    def to_frame(self) -> pd.DataFrame:
        frame = self._focal.to_frame().assign(mass=self._mass)
        frame.insert(0, "observation", self._labels[self._observation])
        return frame if self._weights is None else frame.assign(weight=self._weights[self._observation])

    def _take(self, rows: Indices, weights: Floats | None) -> Self:
        sizes = self._starts[rows + 1] - self._starts[rows]
        focal = np.repeat(self._starts[rows] - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
        # A row taken twice is two observations, which its one label could not tell apart.
        labels = self._labels[rows] if len(np.unique(rows)) == len(rows) else np.arange(len(rows))
        return type(self)(np.repeat(labels, sizes), self.lower[focal], self.upper[focal], self._mass[focal], weights)

    def _show(self, row: int) -> str:
        focal = range(self._starts[row], self._starts[row + 1])
        return "{" + ", ".join(f"{self._focal._show(at)}: {self._mass[at]:.3g}" for at in focal) + "}"
