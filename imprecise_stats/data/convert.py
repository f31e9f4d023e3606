"""Other libraries' containers, as ours."""

import sys
from typing import Any

import numpy as np

from ..frames import as_pandas
from ..messages import Message, RowList
from .base import ImpreciseData
from .evidential import EvidentialIntervals
from .fuzzy import FuzzyIntervals
from .intervals import Intervals


def as_data(data: Any, *, ordered: bool = False) -> ImpreciseData:
    """One of our containers, from a list of them, exact values, pandas intervals or SciPy's `CensoredData`.

    `ordered` says that the rows will be matched with something else, which rules out `CensoredData`.
    """
    if isinstance(data, ImpreciseData):
        return data
    if holds_containers(data):
        return concatenate(list(data))
    data = as_pandas(data)
    # An object of these types cannot exist before its library is loaded, so neither is imported here.
    stats, pandas = sys.modules.get("scipy.stats"), sys.modules.get("pandas")
    if stats and isinstance(data, stats.CensoredData):
        if ordered:
            raise TypeError("A CensoredData has lost the order of its rows; give Intervals(lower, upper) instead.")
        exact, left, right, (low, high) = data._uncensored, data._left, data._right, data._interval.T
        return Intervals(
            np.r_[exact, np.full(len(left), -np.inf), right, low], np.r_[exact, left, np.full(len(right), np.inf), high]
        )
    if pandas and _holds_intervals(data, pandas):
        data = data if hasattr(data, "dtype") else pandas.Series(data, dtype=object)
        bins = pandas.arrays.IntervalArray(data.astype(object) if np.any(pandas.isna(data)) else data)
        if (missing := bins.isna()).any():
            template = (
                "The interval in {rows} is missing, as for a value outside the bins of pd.cut; remove the row, or "
                "widen the bins."
            )
            raise ValueError(Message(template, rows=RowList([missing.argmax()])))
        return Intervals(bins.left, bins.right)
    if np.ndim(data) > 1:
        raise ValueError(f"`data` has shape {np.shape(data)}; for two columns of bounds give Intervals(lower, upper).")
    return Intervals.from_exact(data)


def holds_containers(data: Any) -> bool:
    """Whether it is a list of containers, as scikit-learn makes of one that it splits."""
    return isinstance(_first(data), ImpreciseData)


def concatenate(parts: list[Any]) -> ImpreciseData:
    """The rows of several containers of one kind, in order."""
    for at, part in enumerate(parts):
        if type(part) is not type(parts[0]):
            raise TypeError(
                f"The data holds {type(parts[0]).__name__} and, in position {at}, a {type(part).__name__}; give "
                "containers of one kind. Of what `read_table` returns, give the first part."
            )
    weights = np.concatenate([part.weights for part in parts]) if any(part.weighted for part in parts) else None
    if isinstance(parts[0], FuzzyIntervals):
        levels = np.unique(np.concatenate([part.levels for part in parts]))
        cuts = [concatenate([part.cut(level) for part in parts]).support() for level in levels]
        ends = np.array([(cut.lower, cut.upper) for cut in cuts])
        return FuzzyIntervals(levels, ends[:, 0].T, ends[:, 1].T, weights)
    lower, upper = np.concatenate([(part.lower, part.upper) for part in parts], axis=1)
    if isinstance(parts[0], Intervals):
        return Intervals(lower, upper, weights)
    starts = np.cumsum([0, *map(len, parts[:-1])])
    owners = np.concatenate([part.observation + start for part, start in zip(parts, starts, strict=True)])
    return EvidentialIntervals(owners, lower, upper, np.concatenate([part.mass for part in parts]), weights)


def _first(data: Any) -> Any:
    listed = isinstance(data, list | tuple) or (getattr(data, "dtype", None) == np.dtype(object) and data.ndim == 1)
    return next(iter(data), None) if listed else None


def _holds_intervals(data: Any, pandas: Any) -> bool:
    dtype = getattr(data, "dtype", None)
    if isinstance(dtype, pandas.CategoricalDtype):
        dtype = dtype.categories.dtype
    return isinstance(dtype, pandas.IntervalDtype) or isinstance(_first(data), pandas.Interval)
