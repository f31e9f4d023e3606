"""The left side of a formula as observations, and their weights."""

from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask, as_floats
from ..data.base import ImpreciseData
from ..data.convert import as_data
from ..data.fuzzy import FuzzyIntervals
from ..data.intervals import Intervals
from ..frames import aligned
from ..messages import Message, RowList, argument
from .covariates import DROP, is_number, select


def observations(parts: list[Any], missing: str, notation: dict[str, Any]) -> ImpreciseData:
    """From one column, two bounds, or a fuzzy interval's corners. A missing row, if allowed, is open at both ends."""
    if len(parts) == 1:
        return _column(pd.Series(parts[0]), missing, notation)
    check_no_notation(notation)
    numbers = np.array([as_floats(part, str(getattr(part, "name", None) or "the left side")) for part in parts])
    if len(parts) == 2:
        return Intervals(*numbers)
    a, b, c, d = corners = numbers[[0, 1, -2, -1]]
    gaps = _allowed(np.isnan(numbers).any(axis=0), missing)
    corners[:2, gaps], corners[2:, gaps] = -np.inf, np.inf
    return FuzzyIntervals.trapezoidal(a, b, c, d)


def check_no_notation(notation: dict[str, Any]) -> None:
    if notation:
        template = "{name} applies only to a left side that is a column of written notation."
        raise ValueError(Message(template, name=argument(next(iter(notation)))))


def unknown(data: ImpreciseData) -> Mask:
    """The rows that say nothing at all."""
    core = data.cut(1) if isinstance(data, FuzzyIntervals) else data
    if not isinstance(core, Intervals):
        return np.zeros(len(data), bool)
    return np.asarray((core.lower == -np.inf) & (core.upper == np.inf))


def check_known(data: ImpreciseData, missing: str) -> ImpreciseData:
    """The data, unless a row that says nothing at all is to be an error."""
    _allowed(unknown(data), missing)
    return data


def column_of(frame: pd.DataFrame, index: Any, given: Any, name: str) -> Floats:
    """Numbers for the rows of `frame`: one of its columns by name, a Series by its `index`, or an array."""
    return as_floats(select(frame, [given])[given] if isinstance(given, str) else aligned(given, index, name), name)


def _column(column: pd.Series, missing: str, notation: dict[str, Any]) -> ImpreciseData:
    gaps = column.isna().to_numpy()
    if is_number(column) and "convention" not in notation:
        values = as_floats(column, str(column.name))
        _allowed(gaps, missing)
        return Intervals(values, values)
    if not gaps.all() and isinstance(column.iloc[gaps.argmin()], pd.Interval):
        bounds, known = np.full((2, len(column)), np.nan), as_data(column[~_allowed(gaps, missing)]).support()
        bounds[:, ~gaps] = known.lower, known.upper
        return Intervals(*bounds)
    return Intervals.parse(column, missing="raise" if missing == "raise" else "unknown", **notation)


def _allowed(gaps: Mask, missing: str) -> Mask:
    if missing == "raise" and gaps.any():
        raise ValueError(
            Message("The response is missing in {rows}; {drop}.", rows=RowList(np.flatnonzero(gaps)), drop=DROP)
        )
    return gaps
