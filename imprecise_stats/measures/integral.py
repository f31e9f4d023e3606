"""The Choquet integral of many points at once.

A block of points is held as `columns`, of shape (d, points), so that every operation runs along a long axis.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Indices, as_floats
from .subsets import Labels

# Small enough for a block and its temporaries to stay in the processor's cache.
BLOCK_CELLS = 1 << 15


def sets_above(columns: Floats) -> Indices:
    """For each coordinate, the bitmask of those that are larger; of equal ones, the later counts as larger.

    Comparing all pairs is several times faster than sorting rows this short.
    """
    d = len(columns)
    above = np.zeros(columns.shape, np.min_scalar_type((1 << d) - 1))
    larger = np.zeros(columns.shape, bool)
    for k in reversed(range(d)):
        np.greater_equal(columns[k], columns[:k], out=larger[:k])
        np.greater(columns[k], columns[k:], out=larger[k:])
        above += above
        above += larger.view(np.uint8)
    return above.astype(np.intp)


def with_own(above: Indices) -> Indices:
    """The sets of `sets_above`, each with its own coordinate added."""
    return above + (1 << np.arange(len(above)))[:, None]


def increments(values: Floats, above: Indices) -> Floats:
    """What each coordinate adds to the capacity of those above it, which is its weight in the integral."""
    weights: Floats = values.take(with_own(above))
    weights -= values.take(above)
    return weights


class Integral(NamedTuple):
    """The integral with respect to one table of values for each stretch of levels between `breaks`."""

    breaks: Floats
    tables: tuple[Floats, ...]

    def __call__(self, columns: Floats) -> Floats:
        above, total = sets_above(columns), np.zeros(columns.shape[1])
        for values, low, high in zip(self.tables, [-np.inf, *self.breaks], [*self.breaks, np.inf], strict=True):
            within = columns.clip(low, high) - min(max(0, low), high) if len(self.breaks) else columns
            total += np.einsum("ij,ij->j", increments(values, above), within)
        return total


def blocks(rows: int, d: int) -> Iterator[slice]:
    """Runs of rows to work on at a time."""
    step = max(BLOCK_CELLS // d, 1)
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
    """An array with one coordinate for each label along its last axis. pandas' labels are matched by name."""
    d = len(labels)
    if hasattr(x, "axes") and not _numbered(labels) and not _numbered(given := tuple(x.axes[-1])):
        if absent := [label for label in labels if label not in given]:
            raise ValueError(f"`{name}` has nothing named {absent[0]!r}; name its columns {labels}, or give an array.")
        x = x[list(labels)]
    # A million points take as long to copy as to integrate.
    ready = type(x) is np.ndarray and x.dtype == float and x.ndim > 0
    points: Floats = x if ready else as_floats(x, name, max(np.ndim(x), 1))
    if d == 1 and points.ndim == 1 and len(points) != 1:
        return points[:, None]
    if points.shape[-1] != d:
        raise ValueError(f"`{name}` has shape {points.shape}, but there are {d} variables; put them on its last axis.")
    return points


def refuse(wrong: Any, points: Floats, name: str, remedy: str) -> None:
    """Raise at the first cell of `points` that is marked `wrong`."""
    if wrong.any():
        row, column = divmod(int(wrong.argmax()), points.shape[-1])
        raise ValueError(f"`{name}` is {points.flat[wrong.argmax()]} in row {row}, column {column}; {remedy}.")


def _numbered(labels: Labels) -> bool:
    return labels == tuple(range(len(labels)))
