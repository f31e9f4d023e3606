"""Array types, and the conversion of users' numbers to them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .messages import Message, RowList, argument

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
        raise ValueError(
            Message("{name} has rows of unequal length; give a rectangular array of numbers.", name=argument(name))
        ) from None
    if array.ndim != ndim:
        template = "{name} must have {ndim} dimension(s), but its shape is {shape}."
        raise ValueError(Message(template, name=argument(name), ndim=ndim, shape=array.shape))
    if array.dtype.kind in "fiub":
        return array.astype(float)
    if array.dtype.kind in "mM":
        template = "{name} holds dates or durations; convert them to numbers, such as days since a start."
        raise TypeError(Message(template, name=argument(name)))
    cells = np.array(values, dtype=object, ndmin=ndim)
    return np.array([_number(cell, name, at[0]) for at, cell in np.ndenumerate(cells)]).reshape(array.shape)


def _number(cell: Any, name: str, row: int) -> float:
    if cell is None or type(cell).__name__ == "NAType":
        return np.nan
    if isinstance(cell, str | bytes):
        template = "{name} holds the text {cell!r} in {rows}; give numbers, or read it with Intervals.parse."
        raise TypeError(Message(template, name=argument(name), cell=cell, rows=RowList([row])))
    try:
        # These have a `float`, which drops the unit or the imaginary part.
        if isinstance(cell, np.datetime64 | np.timedelta64 | np.complexfloating):
            raise TypeError
        return float(cell)
    except OverflowError:
        template = "{name} holds a number in {rows} that is too large for a float; rescale it."
        raise ValueError(Message(template, name=argument(name), rows=RowList([row]))) from None
    except (TypeError, ValueError):
        template = "{name} holds {cell!r} in {rows}, which is not a real number."
        raise TypeError(Message(template, name=argument(name), cell=cell, rows=RowList([row]))) from None


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """The same array, made read-only."""
    array.flags.writeable = False
    return array
