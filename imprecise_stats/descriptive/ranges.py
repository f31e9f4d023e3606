"""What an epistemic statistic returns."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Indices
from ..data.base import show_interval
from ..data.fuzzy import FuzzyIntervals
from ..data.intervals import Intervals

MOST_SELECTED = 10**8


@dataclass(frozen=True, repr=False)
class Range:
    """The least and the largest value of a statistic. It unpacks as `lower, upper`.

    Attributes
    ----------
    lower, upper : float or ndarray
        Arrays where several quantiles or points were asked for.
    """

    lower: Any
    upper: Any

    def __iter__(self) -> Iterator[Any]:
        return iter((self.lower, self.upper))

    def __repr__(self) -> str:
        return f"Range(lower={self.lower}, upper={self.upper})" if np.ndim(self.lower) else show_interval(*self)


@dataclass(frozen=True, repr=False)
class SpreadRange(Range):
    """The range of a variance or a standard deviation.

    Attributes
    ----------
    lower, upper : float
        No choice of values falls outside them.
    attained : float
        The statistic of `selection`. It equals `upper` unless the search met its cap.
    """

    attained: float
    _rows: Intervals = field(compare=False)
    _at_upper: Callable[[], Floats] = field(compare=False)

    @property
    def gap(self) -> float:
        """How far `upper` may lie above the true largest value."""
        return 0.0 if self.exact else float(self.upper - self.attained)

    @property
    def exact(self) -> bool:
        """Whether `upper` is the largest value itself, and not only a bound on it."""
        return bool(self.upper == self.attained)

    @property
    def at_upper(self) -> Floats:
        """For each row, how much of its count `selection` puts at the upper end. The rest is at the lower end."""
        return self._at_upper()

    @property
    def selection(self) -> Floats:
        """The values that reach `attained`, in row order. A row with a count of k gives k of them."""
        rows, raised = self._rows, self.at_upper
        counts = np.column_stack([rows.weights - raised, raised]).ravel()
        if rows.nobs > MOST_SELECTED or (counts % 1).any():
            raise ValueError(
                f"A selection lists whole observations, and at most {MOST_SELECTED:,} of them; "
                "`at_upper` gives the weight at each row's upper end."
            )
        return np.repeat(np.column_stack([rows.lower, rows.upper]).ravel(), counts.astype(np.intp))

    def __repr__(self) -> str:
        return super().__repr__() + ("" if self.exact else f" (outer bound, at most {self.gap:.2g} too high)")


class FuzzyRange(FuzzyIntervals):
    """The fuzzy interval whose cut at each level is the range of a statistic over the data's cuts at that level.

    `cut` and `at` are exact at every level. The other methods join the stored `levels` by straight lines.

    Attributes
    ----------
    gap : float
        The most by which an upper end at the stored levels may be too high. Only a capped variance has one.
    """

    def __init__(self, data: FuzzyIntervals, statistic: Callable[[Intervals], Range], levels: Floats) -> None:
        self._data, self._statistic, self._gap = data, statistic, 0.0
        ends = []
        for level in levels[::-1]:
            found = self.at(level)
            ends.append((np.ravel(found.lower), np.ravel(found.upper)))
            self._gap = max(self._gap, found.gap if isinstance(found, SpreadRange) else 0.0)
        lower, upper = np.moveaxis(np.array(ends), 0, -1)
        # Rounding must not leave a cut narrower than the one above it.
        super().__init__(levels, np.minimum.accumulate(lower, 1)[:, ::-1], np.maximum.accumulate(upper, 1)[:, ::-1])

    @property
    def gap(self) -> float:
        return self._gap

    def at(self, alpha: float) -> Range:
        """The statistic's range at one level, with a variance's selection."""
        return self._statistic(self._data.cut(alpha))

    def cut(self, alpha: float) -> Intervals:
        return super().cut(alpha) if alpha in self.levels else Intervals(*map(np.ravel, self.at(alpha)))

    def clip(self, low: float | None = None, high: float | None = None) -> Any:
        return self[:].clip(low, high)

    def _take(self, rows: Indices, weights: ArrayLike | None) -> Any:
        return FuzzyIntervals(self.levels, self.lower[rows], self.upper[rows], weights)

    def __repr__(self) -> str:
        return super().__repr__() + (f" (outer bound, at most {self.gap:.2g} too high)" if self.gap else "")
