"""Array types, and the conversion of users' numbers to them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def as_floats(values: ArrayLike, name: str, ndim: int = 1) -> Floats:
    """A new float array with `ndim` dimensions, in which None and pandas' NA are NaN.

    Text is refused even where it spells a number, and so are dates, whose unit would be a silent guess.
    """
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.nan, as_floats(values.filled(0), name, ndim))
    try:
        array = np.array(values, copy=None, ndmin=ndim)
    except ValueError:
        raise ValueError(f"`{name}` has rows of unequal length; give a rectangular array of numbers.") from None
    if array.ndim != ndim:
        raise ValueError(f"`{name}` must have {ndim} dimension(s), but its shape is {array.shape}.")
    if array.dtype.kind in "fiub":
        return array.astype(float)
    if array.dtype.kind in "mM":
        raise TypeError(f"`{name}` holds dates or durations; convert them to numbers, such as days since a start.")
    cells = np.array(values, dtype=object, ndmin=ndim)
    return np.array([_number(cell, name, at[0]) for at, cell in np.ndenumerate(cells)]).reshape(array.shape)


def _number(cell: Any, name: str, row: int) -> float:
    if cell is None or type(cell).__name__ == "NAType":
        return np.nan
    if isinstance(cell, str | bytes):
        raise TypeError(
            f"`{name}` holds the text {cell!r} in row {row}; give numbers, or read it with Intervals.parse."
        )
    try:
        # These have a `float`, which drops the unit or the imaginary part.
        if isinstance(cell, np.datetime64 | np.timedelta64 | np.complexfloating):
            raise TypeError
        return float(cell)
    except OverflowError:
        raise ValueError(f"`{name}` holds a number in row {row} that is too large for a float; rescale it.") from None
    except (TypeError, ValueError):
        raise TypeError(f"`{name}` holds {cell!r} in row {row}, which is not a real number.") from None


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """The same array, made read-only."""
    array.flags.writeable = False
    return array
