"""The Choquet integral of many points at once.

A block of points is held as `columns`, of shape (d, points), so that every operation runs along a long axis.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Floats, Indices, as_floats
from ..frames import as_pandas
from ..messages import Message, RowList, argument
from .subsets import Labels

# Long enough to hide NumPy's cost per call, and short enough to stay in the processor's cache.
BLOCK_CELLS = 1 << 17


def sets_above(columns: Floats) -> Indices:
    """For each coordinate, the bitmask of those that are larger; of equal ones, the later counts as larger.

    Comparing each pair is faster than sorting rows this short.
    """
    d = len(columns)
    above = np.zeros(columns.shape, np.min_scalar_type((1 << d) - 1))
    bits = (1 << np.arange(d)).astype(above.dtype)[:, None]
    for k in range(1, d):
        overtaken = (columns[k] >= columns[:k]).view(np.uint8).astype(above.dtype, copy=False)
        above[:k] += overtaken * bits[k]
        above[k] = (bits[k] - 1) - np.bitwise_or.reduce(overtaken * bits[:k])
    return above.astype(np.intp)


def with_own(above: Indices) -> Indices:
    """The sets of `sets_above`, each with its own coordinate added."""
    return above + (1 << np.arange(len(above)))[:, None]


def increments(values: Floats, above: Indices) -> Floats:
    """What each coordinate adds to the capacity of those above it, which is its weight in the integral."""
    weights: Floats = values.take(with_own(above))
    weights -= values.take(above)
    return weights


@dataclass(frozen=True)
class Integral:
    """The integral with respect to one table of values for each stretch of levels between `breaks`."""

    breaks: Floats
    tables: tuple[Floats, ...]

    def __call__(self, columns: Floats) -> Floats:
        above, total = sets_above(columns), np.zeros(columns.shape[1])
        for values, low, high in zip(self.tables, [-np.inf, *self.breaks], [*self.breaks, np.inf], strict=True):
            within = columns.clip(low, high) - min(max(0, low), high) if len(self.breaks) else columns
            total += np.einsum("ij,ij->j", increments(values, above), within)
        return total


def blocks(rows: int, width: int) -> Iterator[slice]:
    """Runs of rows to work on at a time, when each takes `width` numbers."""
    step = max(BLOCK_CELLS // width, 1)
    return (slice(start, start + step) for start in range(0, rows, step))


def along_last_axis(function: Callable[[Floats], Floats], points: Floats) -> Floats:
    """Apply a function of columns to every point. Overflow and NaN pass quietly, for the caller to judge."""
    rows = points.reshape(-1, points.shape[-1])
    results = np.empty(len(rows))
    with np.errstate(all="ignore"):
        for block in blocks(*rows.shape):
            results[block] = function(rows[block].T.copy())
    return results.reshape(points.shape[:-1])


def finite_integrals(function: Callable[[Floats], Floats], points: Floats, name: str) -> Any:
    """`along_last_axis` for points that must be finite. One point gives a float."""
    refuse(~np.isfinite(points), points, name, "give finite numbers")
    return along_last_axis(function, points)[()]


def as_points(x: Any, name: str, labels: Labels) -> Floats:
    """An array with one coordinate for each label along its last axis. A frame's columns are matched by name."""
    x, d = as_pandas(x), len(labels)
    if named_like(x, name, labels):
        x = x[list(labels)]
    # A million points take as long to copy as to integrate.
    ready = type(x) is np.ndarray and x.dtype == float and x.ndim > 0
    points: Floats = x if ready else as_floats(x, name, max(np.ndim(x), 1))
    if d == 1 and points.ndim == 1 and len(points) != 1:
        return points[:, None]
    if points.shape[-1] != d:
        raise ValueError(f"`{name}` has shape {points.shape}, but there are {d} variables; put them on its last axis.")
    return points


def named_like(x: Any, name: str, labels: Labels) -> bool:
    """Whether `x` is a pandas object to be read by name, which it is unless it or `labels` are merely numbered."""
    if not hasattr(x, "axes") or _numbered(labels) or _numbered(given := tuple(x.axes[-1])):
        return False
    if absent := [label for label in labels if label not in given]:
        raise ValueError(f"`{name}` has nothing named {absent[0]!r}; name its columns {labels}, or give an array.")
    return True


def refuse(wrong: Any, points: Floats, name: str, remedy: str) -> None:
    """Raise at the first cell of `points` that is marked `wrong`."""
    if wrong.any():
        row, column = divmod(int(wrong.argmax()), points.shape[-1])
        template = "{name} is {value} in {rows}, column {column}; {remedy}."
        value, rows = points.flat[wrong.argmax()], RowList([row])
        raise ValueError(Message(template, name=argument(name), value=value, rows=rows, column=column, remedy=remedy))


def _numbered(labels: Labels) -> bool:
    return labels == tuple(range(len(labels)))
