"""Values known to lie between two bounds."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Indices, as_floats, frozen
from ..messages import Message, RowList, argument
from .base import ImpreciseData, checked_weights, show_interval
from .dilutions import steps

if TYPE_CHECKING:
    import pandas as pd


class Intervals(ImpreciseData):
    """Observations, each known to lie between two bounds.

    Parameters
    ----------
    lower, upper : array_like
        An infinite, NaN or None bound is an open end. Equal bounds are an exact value.
    weights : array_like, optional
        How many times each row was observed.

    Examples
    --------
    >>> Intervals([None, 2, 5], [0.5, 2, 8])
    Intervals((-inf, 0.5], 2, [5, 8])
    """

    def __init__(self, lower: ArrayLike, upper: ArrayLike, weights: ArrayLike | None = None) -> None:
        low, high = as_floats(lower, "lower"), as_floats(upper, "upper")
        if len(low) != len(high):
            template = "`lower` has {lows} values and `upper` has {highs}; give one of each a row."
            raise ValueError(Message(template, lows=len(low), highs=len(high)))
        if not len(low):
            raise ValueError("There are no rows; give at least one observation.")
        # Only reversed, missing and misplaced infinite bounds fail this, so clean data takes three passes.
        if not ((low <= high).all() and low.max() < np.inf and high.min() > -np.inf):
            low[np.isnan(low)] = -np.inf
            high[np.isnan(high)] = np.inf
            _check_order(low, high)
        self._lower: Floats = frozen(low)
        self._upper: Floats = frozen(high)
        self._weights = checked_weights(weights, len(low))

    @classmethod
    def from_exact(cls, values: ArrayLike, weights: ArrayLike | None = None) -> Self:
        """Values that are known exactly."""
        known = _known(values, "values")
        return cls(known, known, weights)

    @classmethod
    def from_midrad(cls, mid: ArrayLike, radius: ArrayLike, weights: ArrayLike | None = None) -> Self:
        """Each value is `mid` ± `radius`, as hard bounds. One radius may serve all rows."""
        centre = _known(mid, "mid")
        reach = _one_a_row(radius, "radius", len(centre))
        return cls(centre - reach, centre + reach, weights)

    @classmethod
    def from_rounded(cls, values: ArrayLike, step: ArrayLike, weights: ArrayLike | None = None) -> Self:
        """Readings rounded to the nearest multiple of `step`.

        >>> Intervals.from_rounded([3, 4], 1)
        Intervals([2.5, 3.5], [3.5, 4.5])
        """
        centre = _known(values, "values")
        width = _one_a_row(step, "step", len(centre))
        # Built from whole steps, neighbours share an end exactly: 0.1 + 0.05 and 0.2 - 0.05 differ as floats.
        with np.errstate(all="ignore"):
            whole = np.rint(centre / width)
            on_grid = np.abs(whole * width - centre) <= 1e-9 * width
            ends = [np.where(on_grid, (whole + half) * width, centre + half * width) for half in (-0.5, 0.5)]
        return cls(ends[0], ends[1], weights)

    @classmethod
    def from_bins(cls, edges: ArrayLike, counts: ArrayLike) -> Self:
        """A frequency table: `counts[i]` values lie between `edges[i]` and `edges[i + 1]`."""
        cuts, numbers = as_floats(edges, "edges"), as_floats(counts, "counts")
        if len(cuts) != len(numbers) + 1:
            raise ValueError(f"{len(numbers)} counts need {len(numbers) + 1} `edges`, but there are {len(cuts)}.")
        if np.isnan(cuts[1:-1]).any():
            raise ValueError(f"Edge {np.isnan(cuts[1:-1]).argmax() + 1} is missing; only the outer edges may be open.")
        if (falling := cuts[1:] < cuts[:-1]).any():
            at = falling.argmax()
            template = "`edges` falls from {low:g} to {high:g} in {rows}; sort the edges."
            raise ValueError(Message(template, low=cuts[at], high=cuts[at + 1], rows=RowList([at])))
        return cls(cuts[:-1], cuts[1:], checked_weights(numbers, len(numbers), "counts"))

    @classmethod
    def from_nondetects(cls, values: ArrayLike, below: ArrayLike, weights: ArrayLike | None = None) -> Self:
        """Measurements, where `below` is true for the rows whose value is only a detection limit."""
        limits, flags = _known(values, "values"), _one_a_row(below, "below", np.size(values))
        if (unclear := (flags != 0) & (flags != 1)).any():
            template = "`below` is {value:g} in {rows}; give True or False."
            raise ValueError(Message(template, value=flags[unclear.argmax()], rows=RowList([unclear.argmax()])))
        return cls(np.where(flags == 1, -np.inf, limits), limits, weights)

    @classmethod
    def from_dilutions(cls, values: ArrayLike, weights: ArrayLike | None = None) -> Self:
        """Readings of a twofold dilution series: 4 means more than 2 and at most 4.

        Rounded labels stand for their steps, and a gradient strip's half steps go up to the next step.

        >>> Intervals.from_dilutions([0.06, 0.38, 4])
        Intervals([0.03125, 0.0625], [0.25, 0.5], [2, 4])
        """
        reading = _known(values, "values")
        if (reading <= 0).any():
            row = (reading <= 0).argmax()
            template = "`values` is {value:g} in {rows}; a dilution reading must be positive."
            raise ValueError(Message(template, value=reading[row], rows=RowList([row])))
        step, _ = steps(reading)
        return cls(step / 2, step, weights)

    @classmethod
    def parse(
        cls,
        texts: Iterable[Any],
        *,
        decimal: str = ".",
        detection_limit: ArrayLike | None = None,
        convention: str | None = None,
        missing: str = "raise",
        weights: ArrayLike | None = None,
    ) -> Self:
        """Values as people write them, such as ``<0.5``, ``10-20``, ``65+``, ``5 ± 1`` or ``$15,000 to $24,999``.

        Parameters
        ----------
        texts : iterable
            One cell for each row. Numbers may be mixed in.
        decimal : {".", ","}
            The decimal mark. The other one separates thousands.
        detection_limit : float or array_like, optional
            The upper bound of non-detects such as ``ND``: one for all, or one for each row.
        convention : {"brackets", "dilution"}, optional
            "brackets" closes the gap between 14,999 and 15,000. "dilution" reads 4 as 2 to 4, and >=32 as above 16.
        missing : {"raise", "drop", "unknown"}
            What a blank or ``NA`` cell is: an error, a row to leave out (a warning gives the count), or a row that is
            open at both ends.
        weights : array_like, optional
            How many times each row was observed.

        Raises
        ------
        ValueError
            Listing the cells that are unreadable or ambiguous, each with its row and the remedy.

        Examples
        --------
        >>> Intervals.parse(["<0.5", "0.75", "1.5–2.5", "4 or more", "ND"], detection_limit=0.2)
        Intervals((-inf, 0.5], 0.75, [1.5, 2.5], [4, inf), (-inf, 0.2])
        """
        from .notation import parse  # It loads Arrow, which only reading needs.

        cells, keep = parse(texts, decimal, detection_limit, convention, missing)
        data = cls(cells.lower, cells.upper, weights)
        return data if keep.all() else data[keep]

    @property
    def lower(self) -> Floats:
        """The lower bounds; -inf where open."""
        return self._lower

    @property
    def upper(self) -> Floats:
        """The upper bounds; inf where open."""
        return self._upper

    def __len__(self) -> int:
        return len(self._lower)

    def support(self) -> Self:
        return self

    def clip(self, low: float | None = None, high: float | None = None) -> Self:
        """Apply limits that the values are known to respect, which closes open ends.

        >>> Intervals([None, 5], [2, None]).clip(0, 10)
        Intervals([0, 2], [5, 10])
        """
        floor, cap = -np.inf if low is None else float(low), np.inf if high is None else float(high)
        if not floor <= cap:
            raise ValueError(f"The limits {floor:g} and {cap:g} are not in order; give the low one first.")
        if (outside := (self._upper < floor) | (self._lower > cap)).any():
            row = int(outside.argmax())
            template = "The value {value} in {rows} is outside the limits {limits}; widen them, or check the row."
            raise ValueError(
                Message(template, value=self._show(row), rows=RowList([row]), limits=show_interval(floor, cap))
            )
        return type(self)(np.maximum(self._lower, floor), np.minimum(self._upper, cap), self._weights)

    def kinds(self) -> dict[str, float]:
        """The number of observations of each kind that occurs, by weight."""
        left, right, exact = self._lower == -np.inf, self._upper == np.inf, self._lower == self._upper
        masks = {
            "exact": exact,
            "interval": ~(exact | left | right),
            "open below": left & ~right,
            "open above": right & ~left,
            "unknown": left & right,
        }
        counts = {kind: float(self.weights.sum(where=mask)) for kind, mask in masks.items()}
        return {kind: count for kind, count in counts.items() if count}

    def to_frame(self) -> pd.DataFrame:
        return self._frame({"lower": self._lower, "upper": self._upper})

    def _take(self, rows: Indices, weights: Floats | None) -> Self:
        return type(self)(self._lower[rows], self._upper[rows], weights)

    def _show(self, row: int) -> str:
        return show_interval(self._lower[row], self._upper[row])


def _check_order(lower: Floats, upper: Floats) -> None:
    if (beyond := (lower == np.inf) | (upper == -np.inf)).any():
        row = beyond.argmax()
        template = (
            "The bounds {low} and {high} in {rows} hold no finite value; an open end is -inf in `lower` and inf "
            "in `upper`."
        )
        raise ValueError(Message(template, low=lower[row], high=upper[row], rows=RowList([row])))
    if (crossed := lower > upper).any():
        row = crossed.argmax()
        template = "`lower` exceeds `upper` in {rows} ({low} > {high}); check the column order."
        raise ValueError(Message(template, rows=RowList([row]), low=lower[row], high=upper[row]))


def _known(values: ArrayLike, name: str) -> Floats:
    """Numbers that must all be there: a gap would silently become a wholly unknown row."""
    numbers = as_floats(values, name)
    if not (finite := np.isfinite(numbers)).all():
        row = finite.argmin()
        template = "{name} is {value} in {rows}; remove the row, or give its bounds to Intervals(lower, upper)."
        raise ValueError(Message(template, name=argument(name), value=numbers[row], rows=RowList([row])))
    return numbers


def _one_a_row(values: ArrayLike, name: str, rows: int) -> Floats:
    numbers = as_floats(values, name)
    if len(numbers) not in (1, rows):
        template = "{name} has {count} values for {rows} rows; give one, or one for each row."
        raise ValueError(Message(template, name=argument(name), count=len(numbers), rows=rows))
    if not (valid := numbers >= 0).all():
        template = "{name} is {value} in {rows}; it must be 0 or more."
        raise ValueError(
            Message(template, name=argument(name), value=numbers[valid.argmin()], rows=RowList([valid.argmin()]))
        )
    return numbers
