"""Observations as the descriptive statistics read them."""

from numbers import Real
from typing import TypeVar

import numpy as np

from ..data.base import ImpreciseData
from ..data.evidential import EvidentialIntervals
from ..data.intervals import Intervals
from ..likelihood.ties import tally
from ..messages import Message, RowList

LARGEST_BOUND = 1e140
MANY_ROWS = 100_000

Data = TypeVar("Data", bound=ImpreciseData)


def pooled(data: ImpreciseData) -> Intervals:
    """Intervals as they are, and evidential data as its focal intervals, each weighted by count × mass."""
    if isinstance(data, EvidentialIntervals):
        return Intervals(data.lower, data.upper, data.weights[data.observation] * data.mass)
    return data.support()


def counted(rows: Data) -> Data:
    """Without the rows of weight 0, whose open ends would otherwise count."""
    return rows[rows.weights > 0] if rows.weighted and not rows.weights.all() else rows


def merged(rows: Intervals) -> Intervals:
    """With most equal rows made one, where many rows are of few kinds, as rounded values and brackets are."""
    found = len(rows) >= MANY_ROWS and tally([rows.lower, rows.upper], rows.weights if rows.weighted else None)
    return Intervals(rows.lower[found[0]], rows.upper[found[0]], found[1]) if found else rows


def holds_shares(data: ImpreciseData) -> bool:
    """Whether the weights or masses are shares of a population, and not whole counts."""
    if isinstance(data, EvidentialIntervals) and len(data.mass) > len(data):
        return True
    return data.weighted and bool((data.weights != np.rint(data.weights)).any())


def divisor(data: ImpreciseData, ddof: float) -> float:
    """The number of observations less `ddof`."""
    if not isinstance(ddof, Real) or not ddof >= 0:
        raise ValueError(f"`ddof` is {ddof!r}; give 1 for the sample variance, or 0 to divide by n.")
    # Shares that sum to a little over 1 would otherwise be divided by almost nothing.
    if ddof and data.nobs - ddof < 1 - 1e-9:
        raise ValueError(
            f"A variance with ddof={ddof:g} needs at least {ddof + 1:g} observations, but the weights sum to "
            f"{data.nobs:g}; give ddof=0."
        )
    return data.nobs - ddof


def is_bounded(rows: Intervals) -> bool:
    """Whether every end of a counted row is finite. A finite end whose square would overflow is refused."""
    if max(-rows.lower.min(), rows.upper.max()) <= LARGEST_BOUND:
        return True
    size = np.where(rows.weights > 0, np.abs([rows.lower, rows.upper]), 0)
    if (huge := ((size > LARGEST_BOUND) & (size < np.inf)).any(axis=0)).any():
        template = (
            "The bounds in {rows} are {low:g} and {high:g}, too large to square; change the unit, or write an "
            "open end as inf."
        )
        raise ValueError(
            Message(
                template, rows=RowList([huge.argmax()]), low=rows.lower[huge.argmax()], high=rows.upper[huge.argmax()]
            )
        )
    return bool(size.max() < np.inf)
