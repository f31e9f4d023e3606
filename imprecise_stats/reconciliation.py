"""Reconcile imprecise measurements of flows with the linear balances that they must meet."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from .arrays import Floats, as_floats, frozen
from .data.convert import as_data
from .data.fuzzy import FuzzyIntervals
from .data.intervals import Intervals
from .errors import NoEstimateError
from .frames import as_pandas
from .results.reconciliation import Reconciliation, name_some
from .solvers.maxmin import Balances, conflicts, maximise_membership

MOST_CONFLICTS = 5
WIDEST_RATIO = 1e8
LARGEST_FLOW = 1e140
# Which of one to four numbers serves as each corner of a trapezoid.
CORNERS = {1: [0, 0, 0, 0], 2: [0, 0, 1, 1], 3: [0, 1, 1, 2], 4: [0, 1, 2, 3]}


def reconcile(flows: Any, A: Any, b: ArrayLike | None = None, *, names: Sequence[Any] | None = None) -> Reconciliation:
    """Find the most plausible flows y with A y = b, and the range that each can have.

    Parameters
    ----------
    flows : Intervals, FuzzyIntervals or mapping
        A row for each flow; one that is open at both ends is unmeasured. A mapping gives each name a number,
        (lower, upper), (lower, mode, upper), four corners, or None for an unmeasured flow.
    A : array_like, sparse matrix, DataFrame or mapping
        A row for each balance and a column for each flow. A DataFrame names both. A mapping gives each
        balance's name a mapping from flows' names to coefficients. Named flows are matched by name.
    b : array_like, optional
        The total of each balance, 0 by default. A Series or mapping is matched to named balances by name.
    names : sequence, optional
        The flows' names, in the order of their rows.

    Raises
    ------
    NoEstimateError
        If no flows within the supports meet the balances. It names the balances in conflict.

    Examples
    --------
    >>> flows = {"ore": (90, 100, 110), "metal": (28, 30, 32), "slag": (56, 64, 72)}
    >>> result = reconcile(flows, {"smelter": {"ore": 1, "metal": -1, "slag": -1}})
    >>> round(result.consistency, 6), result.values.round(6).to_dict()
    (0.7, {'ore': 97.0, 'metal': 30.6, 'slag': 66.4})
    """
    if isinstance(flows, Mapping):
        if names is not None:
            raise ValueError("The mapping `flows` already names the flows; leave out `names`.")
        names = list(flows)
    elif names is None and isinstance(flows, pd.Series) and not isinstance(flows.index, pd.RangeIndex):
        names = flows.index
    measured = _as_flows(flows)
    matrix, rows, columns = _as_balances(A, None if names is None else _labels(names, "flow"), len(measured))
    support = measured.support()
    _check_widths(matrix, support, rows, columns)
    balances = Balances.scaled(matrix, _as_totals(b, rows), support.lower, support.upper)
    found = maximise_membership(balances, measured.levels, measured.lower, measured.upper, leximin=True)
    if found.point is None:
        causes = [
            f"{name_some(rows[conflict], 'balance')} cannot hold{' together' * (len(conflict) > 1)}, given "
            f"{name_some(columns[np.unique(matrix[conflict].nonzero()[1])]) or 'no flows'}"
            for conflict in conflicts(balances, support.lower, support.upper, MOST_CONFLICTS)
        ]
        raise NoEstimateError(
            f"The measurements contradict the balances: {'; '.join(causes) or 'they miss by a hair'}. "
            "Check those flows and their signs, widen their ranges, or add an unmeasured flow for a loss or a stock.",
            cause="inconsistent",
        )
    return Reconciliation(found.consistency, measured, columns, balances, frozen(found.point))


def _check_widths(matrix: Any, support: Intervals, rows: pd.Index, columns: pd.Index) -> None:
    """Refuse a balance in which one flow's whole range would be lost in the solver's tolerance on another."""
    size = np.abs([support.lower, support.upper])
    if (huge := ((size > LARGEST_FLOW) & (size < np.inf)).any(axis=0)).any():
        raise ValueError(f"A bound of {name_some(columns[huge])} exceeds {LARGEST_FLOW:g}; write an open end as inf.")
    width = support.upper - support.lower
    # A range that is only rounding error loses nothing.
    terms = abs(matrix) * np.where((width < np.inf) & (width > 1e-12 * np.abs(support.lower)), width, 0)
    terms = sparse.csr_array(terms).tocoo()
    lost = (terms.data > 0) & (terms.data * WIDEST_RATIO < terms.max(axis=1).toarray()[terms.row])
    if lost.any():
        row, narrow = terms.row[lost][:1], terms.col[lost][:1]
        raise ValueError(
            f"In {name_some(rows[row], 'balance')}, the range of {name_some(columns[terms.argmax(axis=1)[row]])} is "
            f"over {WIDEST_RATIO:.0e} times as wide as that of {name_some(columns[narrow])}; "
            "leave the wide one open (None or inf), or make the narrow one exact."
        )


def _as_flows(flows: Any) -> FuzzyIntervals:
    if isinstance(flows, Mapping):
        return FuzzyIntervals.trapezoidal(*np.reshape([_corners(*flow) for flow in flows.items()], (-1, 4)).T)
    data = as_data(flows, ordered=True)
    if (data.weights != 1).any():
        raise ValueError("`flows` has weights, but each row is one flow; remove them with .with_weights(None).")
    if isinstance(data, Intervals):
        return FuzzyIntervals.trapezoidal(data.lower, data.lower, data.upper, data.upper)
    if not isinstance(data, FuzzyIntervals):
        raise TypeError("Evidential flows have no membership to maximise; give flows.support() or flows.aumann().")
    return data


def _corners(name: Any, given: Any) -> Floats:
    numbers = as_floats((-np.inf, np.inf) if given is None else given, f"flows[{name!r}]")
    if len(numbers) == 2:
        numbers = np.where(np.isnan(numbers), [-np.inf, np.inf], numbers)
    if len(numbers) in CORNERS:
        a, b, c, d = corners = numbers[CORNERS[len(numbers)]]
        if (
            a <= b <= c <= d
            and b < np.inf
            and c > -np.inf
            and np.isinf(a) == np.isinf(b)
            and np.isinf(c) == np.isinf(d)
        ):
            return corners
    raise ValueError(
        f"Flow {name!r} is {given!r}; give a number, None, or in increasing order (lower, upper), "
        "(lower, mode, upper) or four corners. An open side has both its corners infinite."
    )


def _labels(names: Any, noun: str) -> pd.Index:
    labels = pd.Index(names, tupleize_cols=False)
    if not labels.is_unique:
        raise ValueError(f"More than one {noun} has the name of {name_some(labels[labels.duplicated()], noun)}.")
    return labels


def _as_balances(A: Any, names: pd.Index | None, flows: int) -> tuple[Any, pd.Index, pd.Index]:
    """The sparse matrix, with its columns in the flows' order, and the labels of its rows and columns."""
    if names is not None and len(names) != flows:
        raise ValueError(f"`names` has {len(names)} names for {flows} flows; give one for each.")
    if isinstance(frame := as_pandas(A), pd.DataFrame):
        A = frame
    if isinstance(A, pd.Series):
        A = A.to_frame().T
    if isinstance(A, Mapping):
        if names is None or not all(isinstance(terms, Mapping) for terms in A.values()):
            raise TypeError("Give `A` as {balance: {flow: coefficient}}, and name the flows by a mapping or `names`.")
        rows = _labels(list(A), "balance")
        row = np.repeat(np.arange(len(A)), [len(terms) for terms in A.values()])
        column = _positions([flow for terms in A.values() for flow in terms], names, "A", "flow")
        values = as_floats([value for terms in A.values() for value in terms.values()], "A")
        matrix = sparse.csr_array((values, (row, column)), shape=(len(A), flows))
    else:
        matrix = sparse.csr_array(
            A.reshape(-1, A.shape[-1]) if sparse.issparse(A) else as_floats(A, "A", 2), dtype=float
        )
        if matrix.shape[1] != flows:
            raise ValueError(f"`A` has shape {matrix.shape} for {flows} flows; it needs a column for each flow.")
        rows = pd.RangeIndex(matrix.shape[0])
        if isinstance(A, pd.DataFrame):
            rows, columns = _labels(A.index, "balance"), _labels(A.columns, "flow")
            if names is None:
                names = columns
            elif not isinstance(columns, pd.RangeIndex):
                matrix = matrix[:, np.argsort(_positions(columns, names, "A", "flow"))]
    names = pd.RangeIndex(flows) if names is None else names
    if not len(rows):
        raise ValueError("`A` has no rows; give at least one balance.")
    cells = matrix.tocoo()
    if len(bad := np.flatnonzero(~np.isfinite(cells.data))[:1]):
        raise ValueError(
            f"`A` is {cells.data[bad[0]]} for {name_some(names[cells.col[bad]])} in "
            f"{name_some(rows[cells.row[bad]], 'balance')}; give 0 where a flow takes no part."
        )
    return matrix, rows, names


def _as_totals(b: Any, rows: pd.Index) -> Floats:
    totals = np.zeros(len(rows))
    if isinstance(b, Mapping) or (
        isinstance(b, pd.Series) and not any(isinstance(labels, pd.RangeIndex) for labels in (b.index, rows))
    ):
        given = pd.Series(b, dtype=object)
        totals[_positions(_labels(given.index, "balance"), rows, "b", "balance")] = as_floats(given, "b")
    elif b is not None:
        numbers = as_floats(b, "b")
        if np.ndim(b) and len(numbers) != len(rows):
            raise ValueError(f"`b` has {len(numbers)} values for {len(rows)} balances; give one for each row of `A`.")
        totals[:] = numbers
    if not (finite := np.isfinite(totals)).all():
        raise ValueError(
            f"`b` is {totals[finite.argmin()]} for {name_some(rows[~finite][:1], 'balance')}; "
            "give a number, or make an unknown total an unmeasured flow."
        )
    return totals


def _positions(wanted: Any, labels: pd.Index, argument: str, noun: str) -> Any:
    wanted = pd.Index(wanted, tupleize_cols=False)
    positions = labels.get_indexer(wanted)
    if (positions < 0).any():
        raise ValueError(
            f"`{argument}` names {name_some(wanted[positions < 0].unique(), noun)}, but the {noun}s are "
            f"{name_some(labels, noun)}; check the spelling."
        )
    return positions
