"""Other libraries' containers, as ours."""

import sys
from typing import Any

import numpy as np

from ..messages import Message, RowList
from .base import ImpreciseData
from .intervals import Intervals


def as_data(data: Any, *, ordered: bool = False) -> ImpreciseData:
    """One of our containers, from exact values, pandas intervals or SciPy's `CensoredData`.

    `ordered` says that the rows will be matched with something else, which rules out `CensoredData`.
    """
    if isinstance(data, ImpreciseData):
        return data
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


def _holds_intervals(data: Any, pandas: Any) -> bool:
    dtype = getattr(data, "dtype", None)
    if isinstance(dtype, pandas.CategoricalDtype):
        dtype = dtype.categories.dtype
    return isinstance(dtype, pandas.IntervalDtype)
