"""Values known as fuzzy intervals: nested intervals, from the widest possible to the most plausible."""

from __future__ import annotations

from numbers import Integral
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Indices, as_floats, frozen
from ..messages import Message, RowList
from .base import ImpreciseData, checked_weights, show_interval
from .evidential import EvidentialIntervals
from .intervals import Intervals

if TYPE_CHECKING:
    import pandas as pd

#: Each cut is a copy of the rows, and an average over this many is already exact to about four figures.
MOST_CUTS = 10_000


class FuzzyIntervals(ImpreciseData):
    """Fuzzy intervals whose sides are straight between the stored levels.

    Build them with `trapezoidal`, `triangular` or `from_cuts`.

    Attributes
    ----------
    levels : ndarray, shape (k,)
        Increasing from 0 to 1.
    lower, upper : ndarray, shape (n, k)
        The ends of each observation's cut at each level.

    Examples
    --------
    >>> FuzzyIntervals.triangular([1, 4], [2, 6], [5, 7]).cut(0.5)
    Intervals([1.5, 3.5], [5, 6.5])
    """

    def __init__(self, levels: ArrayLike, lower: ArrayLike, upper: ArrayLike, weights: ArrayLike | None = None) -> None:
        heights, low, high = as_floats(levels, "levels"), as_floats(lower, "lower", 2), as_floats(upper, "upper", 2)
        if not (len(heights) and heights[0] >= 0 and heights[-1] == 1 and (np.diff(heights) > 0).all()):
            raise ValueError(f"`levels` must increase from 0 or more to exactly 1, but they are {heights.tolist()}.")
        if low.shape != high.shape or low.shape[1] != len(heights):
            template = (
                "`lower` has shape {low} and `upper` {high}; each needs a row for every observation and a column "
                "for each of the {levels} levels. Transpose them if the levels run down."
            )
            raise ValueError(Message(template, low=low.shape, high=high.shape, levels=len(heights)))
        if heights[0] > 0:
            heights, low, high = np.r_[0.0, heights], np.c_[low[:, 0], low], np.c_[high[:, 0], high]
        if not len(low):
            raise ValueError("There are no rows; give at least one observation.")
        # Column order keeps each level's ends contiguous, which is how every computation reads them.
        self._levels: Floats = frozen(heights)
        self._lower: Floats = frozen(np.asfortranarray(low))
        self._upper: Floats = frozen(np.asfortranarray(high))
        self._weights = checked_weights(weights, len(low))
        self._check_nested()

    @classmethod
    def trapezoidal(
        cls, a: ArrayLike, b: ArrayLike, c: ArrayLike, d: ArrayLike, weights: ArrayLike | None = None
    ) -> Self:
        """Possible from `a` to `d`, and fully plausible from `b` to `c`. An open side has both its corners infinite."""
        corners = [as_floats(corner, name) for corner, name in zip((a, b, c, d), "abcd", strict=True)]
        if len({len(corner) for corner in corners}) > 1:
            raise ValueError(f"The corners have lengths {[len(x) for x in corners]}; give one of each for every row.")
        return cls(np.array([0.0, 1.0]), np.array(corners[:2]).T, np.array(corners[:1:-1]).T, weights)

    @classmethod
    def triangular(cls, a: ArrayLike, mode: ArrayLike, d: ArrayLike, weights: ArrayLike | None = None) -> Self:
        """Possible from `a` to `d`, and most plausible at `mode`."""
        return cls.trapezoidal(a, mode, mode, d, weights)

    @classmethod
    def from_cuts(cls, levels: ArrayLike, lower: ArrayLike, upper: ArrayLike, weights: ArrayLike | None = None) -> Self:
        """Any shape, by its cuts: `lower` and `upper` have a row for each observation and a column for each level.

        The levels increase to 1. The sides are straight between them, and vertical below the first.
        """
        return cls(levels, lower, upper, weights)

    @property
    def levels(self) -> Floats:
        return self._levels

    @property
    def lower(self) -> Floats:
        return self._lower

    @property
    def upper(self) -> Floats:
        return self._upper

    def __len__(self) -> int:
        return len(self._lower)

    def cut(self, alpha: float) -> Intervals:
        """The values whose membership is at least `alpha`. Level 0 gives the support."""
        if not 0 <= alpha <= 1:
            raise ValueError(f"`alpha` is {alpha}; a level lies between 0 and 1.")
        above = int(np.searchsorted(self._levels, alpha))
        low, high = self._lower[:, above], self._upper[:, above]
        if self._levels[above] > alpha:
            # Stepping outwards from the inner cut, the two ends cannot cross by rounding.
            share = (self._levels[above] - alpha) / (self._levels[above] - self._levels[above - 1])
            low, high = (
                _towards(low, self._lower[:, above - 1], share),
                _towards(high, self._upper[:, above - 1], share),
            )
        return Intervals(low, high, self._weights)

    def support(self) -> Intervals:
        return self.cut(0)

    def aumann(self) -> Intervals:
        """Each observation's mean interval: its cuts' ends, averaged over the levels."""
        low, high = (np.trapezoid(ends, self._levels) for ends in (self._lower, self._upper))
        return Intervals(low, high, self._weights)

    def membership(self, x: ArrayLike) -> Floats:
        """Each observation's membership at `x`, which is one value, one for each row, or a column of values."""
        at = as_floats(x, "x", max(np.ndim(x), 1))[..., None]
        if at.shape[-2] not in (1, len(self)) and len(self) > 1:
            raise ValueError(
                f"`x` has {at.shape[-2]} values for {len(self)} rows; give one, one for each row, or a column."
            )
        with np.errstate(all="ignore"):
            sides = [
                np.where(side >= ends[:, 1:], 1, np.fmax((side - ends[:, :-1]) / np.diff(ends), 0))
                for side, ends in [(at, self._lower), (-at, -self._upper)]
            ]
        return np.asarray(np.where(np.isnan(at[..., 0]), np.nan, np.minimum(*sides) @ np.diff(self._levels)))

    def to_evidential(self, cuts: int) -> EvidentialIntervals:
        """The cuts at the levels j / `cuts`, each with mass 1 / `cuts`: equation (22) of Guillaume and Dubois."""
        layers = [self.cut(level) for level in cut_levels(cuts)]
        return EvidentialIntervals(
            np.repeat(np.arange(len(self)), cuts),
            np.column_stack([layer.lower for layer in layers]).ravel(),
            np.column_stack([layer.upper for layer in layers]).ravel(),
            np.full(len(self) * cuts, 1 / cuts),
            self._weights,
        )

    def clip(self, low: float | None = None, high: float | None = None) -> Self:
        """Move the corners that lie beyond known limits onto them. Each core must reach inside the limits."""
        self.cut(1).clip(low, high)
        lower, upper = (np.clip(ends, low, high) for ends in (self._lower, self._upper))
        return type(self)(self._levels, lower, upper, self._weights)

    def to_frame(self) -> pd.DataFrame:
        levels = [f"{level:g}" for level in self._levels]
        if len(set(levels)) < len(levels):
            levels = [str(level) for level in self._levels]
        names = [f"lower {level}" for level in levels] + [f"upper {level}" for level in levels[::-1]]
        corners = [*self._lower.T, *self._upper.T[::-1]]
        return self._frame(dict(zip("abcd" if len(names) == 4 else names, corners, strict=True)))

    def _take(self, rows: Indices, weights: Floats | None) -> Self:
        return type(self)(self._levels, self._lower[rows], self._upper[rows], weights)

    def _show(self, row: int) -> str:
        core, support = (show_interval(self._lower[row, at], self._upper[row, at]) for at in (-1, 0))
        return f"{core} within {support}"

    def _check_nested(self) -> None:
        low, high = self._lower, self._upper
        ordered = (
            (low[:, :-1] <= low[:, 1:]).all(1) & (high[:, :-1] >= high[:, 1:]).all(1) & (low[:, -1] <= high[:, -1])
        )
        whole = (np.isfinite(low[:, 0]) | (low[:, -1] == -np.inf)) & (np.isfinite(high[:, 0]) | (high[:, -1] == np.inf))
        for valid, rule in [
            (ordered, "they must all be given and in increasing order, so that the cuts are nested"),
            (whole, "an open side must be infinite at every level"),
        ]:
            if not valid.all():
                row = valid.argmin()
                template, corners = "The corners in {rows} are {corners}; {rule}.", np.r_[low[row], high[row, ::-1]]
                raise ValueError(Message(template, rows=RowList([row]), corners=corners.tolist(), rule=rule))


def cut_levels(cuts: int) -> Floats:
    """The levels j / `cuts`, for j from 1 to `cuts`."""
    if not isinstance(cuts, Integral) or not 1 <= int(cuts) <= MOST_CUTS:
        raise ValueError(
            Message("`cuts` is {cuts!r}; give a whole number of levels, from 1 to {most:,}.", cuts=cuts, most=MOST_CUTS)
        )
    return np.arange(1, int(cuts) + 1) / int(cuts)


def _towards(inner: Floats, outer: Floats, share: float) -> Floats:
    return inner + share * np.subtract(outer, inner, out=np.zeros_like(inner), where=outer != inner)
