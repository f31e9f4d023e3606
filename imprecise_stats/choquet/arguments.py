"""Users' arguments to `ChoquetNormal`, checked and turned into arrays."""

from numbers import Integral as Whole
from typing import Any

import numpy as np

from ..arrays import Floats, as_floats, frozen
from ..frames import as_pandas
from ..measures.capacity import Capacity
from ..measures.integral import Integral, as_points, named_like, refuse
from ..measures.level_dependent import LevelDependentCapacity
from ..measures.subsets import Labels, as_labels
from .boxes import as_boxes
from .lattice import MAX_VARIABLES
from .problem import Problem


def as_integral(capacity: Any) -> Integral:
    """The integral of a capacity that gives a finite normalising constant."""
    if isinstance(capacity, Capacity):
        breaks, pieces = np.empty(0), [capacity]
    elif isinstance(capacity, LevelDependentCapacity):
        breaks, pieces = capacity.breaks, list(capacity.capacities)
    else:
        raise TypeError(f"`capacity` is a {type(capacity).__name__}; give a Capacity or a LevelDependentCapacity.")
    _check_dimension(capacity.dim)
    if not (singletons := pieces[-1].singletons).all():
        raise ValueError(
            f"The singleton {{{capacity.labels[singletons.argmin()]}}} has capacity 0"
            f"{' at the highest levels' if len(breaks) else ''}, so the density does not fall along that variable "
            "and has no finite integral; give it a positive value."
        )
    return Integral(breaks, tuple(piece.values for piece in pieces))


def as_mean(mean: Any, labels: Labels) -> Floats:
    """One finite number for each variable."""
    centre = as_points(mean, "mean", labels)
    if centre.shape != (len(labels),):
        raise ValueError(f"`mean` has shape {np.shape(mean)}, but there are {len(labels)} variables; give one each.")
    refuse(~np.isfinite(centre), centre, "mean", "give finite numbers")
    return centre.copy()


def as_precision(precision: Any, labels: Labels) -> tuple[Floats, Floats]:
    """The matrix and its lower Cholesky factor."""
    d = len(labels)
    if precision is None:
        return frozen(np.eye(d)), np.eye(d)
    matrix = as_floats(precision := as_pandas(precision), "precision", 2)
    if matrix.shape != (d, d):
        raise ValueError(f"`precision` has shape {matrix.shape}, but there are {d} variables; give a {d} × {d} matrix.")
    if named_like(precision, "precision", labels):
        order = precision.columns.get_indexer(list(labels))
        matrix = matrix[np.ix_(order, order)]
    refuse(~np.isfinite(matrix), matrix, "precision", "give finite numbers")
    scale = np.sqrt(np.abs(np.diag(matrix)))
    refuse(np.abs(matrix - matrix.T) > 1e-8 * np.outer(scale, scale), matrix, "precision", "it must be symmetric")
    matrix = (matrix + matrix.T) / 2
    try:
        root = np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        root = np.zeros((d, d))
    # Rounding can give a singular matrix a factor.
    if (np.diag(root) <= 1e-7 * scale).any():
        raise ValueError(
            f"`precision` is not positive definite: its least eigenvalue is {np.linalg.eigvalsh(matrix)[0]:.3g}. "
            "Give the inverse of a covariance matrix of full rank."
        )
    return frozen(matrix), np.asarray(root)


def as_shape(size: Any) -> tuple[int, ...]:
    """The shape of an array of draws, without the variables' axis."""
    shape = () if size is None else tuple(size) if np.iterable(size) else (size,)
    if not all(isinstance(length, Whole) and int(length) >= 0 for length in shape):
        raise ValueError(f"`size` is {size!r}; give a whole number of draws, or a tuple of them.")
    return shape


def as_problem(x: Any, upper: Any, method: str | None, mean: Any, precision: Any, order: Any) -> Problem:
    """The arguments of `ChoquetNormal.fit`."""
    x, upper = as_pandas(x), as_pandas(upper)
    if np.ndim(x) != 2:
        raise ValueError(
            f"`x` has shape {np.shape(x)}; give a row for each observation and a column for each variable."
        )
    d = np.shape(x)[1]
    _check_dimension(d)
    labels = as_labels(getattr(x, "columns", range(d)), "x")
    if order is not None and not (isinstance(order, Whole) and int(order) >= 1):
        raise ValueError(f"`order` is {order!r}; give a whole number from 1, or None for a full capacity.")
    if isinstance(precision, str) and precision != "estimate":
        raise ValueError(f'`precision` is {precision!r}; give a matrix, "estimate" or None.')
    root = None if isinstance(precision, str) else as_precision(precision, labels)[1]
    if method not in ("robust", "optimistic") and not (method is None and upper is None):
        raise ValueError(
            f'`method` is {method!r}. Boxes need "robust", which maximises the likelihood at their worst points and '
            'widens the spread, or "optimistic", which takes their best points and narrows it.'
        )
    if upper is None:
        points = as_points(x, "x", labels)
        refuse(~np.isfinite(points), points, "x", "remove the row, or give its bounds with `upper`")
        low = high = points.T.copy()
    elif root is None or np.tril(root, -1).any():
        raise ValueError(
            "With a precision, a box's worst and best points depend on the capacity and no fit is offered; "
            "leave out `precision`, or give a diagonal one."
        )
    else:
        # Tables of bounds often have different names, such as "length_low" and "length_high".
        named = set(getattr(upper, "columns", ())) == set(labels)
        low, high = (ends.T.copy() for ends in as_boxes(x, upper if named else np.asarray(upper), "x", labels))
    centre = None if mean is None else as_mean(mean, labels)
    return Problem(low, high, labels, None if upper is None else method, centre, root, min(int(order or d), d))


def _check_dimension(d: int) -> None:
    if not 1 <= d <= MAX_VARIABLES:
        raise ValueError(
            f"There are {d} variables. The work doubles with each one, and ChoquetNormal takes 1 to {MAX_VARIABLES}; "
            "model independent groups of them separately."
        )
