"""What all containers of observations share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from numbers import Integral
from typing import TYPE_CHECKING, Any, NoReturn, Self

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Indices, as_floats, frozen
from ..messages import Message, RowList, argument

if TYPE_CHECKING:
    import pandas as pd

    from .intervals import Intervals

SHOWN_ROWS = 6


class ImpreciseData(ABC):
    """An immutable sequence of imprecise observations, each with a count."""

    _weights: Floats | None

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def support(self) -> Intervals:
        """The smallest interval that holds every possible value of each observation."""

    @abstractmethod
    def clip(self, low: float | None = None, high: float | None = None) -> Self:
        """Apply limits that the values are known to respect, which closes open ends."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """The observations as a table."""

    @abstractmethod
    def _take(self, rows: Indices, weights: Floats | None) -> Self:
        """The given rows, with the given counts."""

    @abstractmethod
    def _show(self, row: int) -> str:
        """One observation, for `repr`."""

    @property
    def weights(self) -> Floats:
        """How many times each row was observed."""
        return np.broadcast_to(1.0, len(self)) if self._weights is None else self._weights

    @property
    def weighted(self) -> bool:
        """Whether counts were given."""
        return self._weights is not None

    @property
    def nobs(self) -> float:
        """The sum of the weights."""
        return float(len(self) if self._weights is None else self._weights.sum())

    def with_weights(self, weights: ArrayLike | None) -> Self:
        """The same observations with other counts."""
        return self._take(np.arange(len(self)), checked_weights(weights, len(self)))

    def __getitem__(self, key: Any) -> Self:
        """Rows by position, slice or mask. One position gives a container of length 1."""
        if isinstance(key, Integral):
            # Without the array of all positions, a loop over the rows takes linear time.
            if not -len(self) <= int(key) < len(self):
                raise IndexError(f"There is no row {key} among {len(self):,} rows.")
            rows = np.array([int(key) % len(self)])
        else:
            rows = np.atleast_1d(np.arange(len(self))[key])
        if rows.ndim != 1:
            raise IndexError("Select rows by a position, a slice, or a one-dimensional array of positions or flags.")
        return self._take(rows, None if self._weights is None else self._weights[rows])

    def __array__(self, *args: Any, **options: Any) -> NoReturn:
        # Without this NumPy would take each row for a sequence of rows, and fail with a message about dimensions.
        raise TypeError(
            f"{type(self).__name__} were given where plain numbers are needed. Imprecise values go in as the data or "
            "the response; for their bounds, use `support().lower` and `support().upper`."
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        # NumPy makes an array writable again when it is unpickled or deep-copied.
        vars(self).update(
            {name: frozen(part) if isinstance(part, np.ndarray) else part for name, part in state.items()}
        )

    def __repr__(self) -> str:
        shown = [
            self._show(row) + ("" if self._weights is None else f" × {self._weights[row]:g}")
            for row in range(min(len(self), SHOWN_ROWS))
        ]
        rest = [f"… {len(self):,} rows"] if len(self) > SHOWN_ROWS else []
        return f"{type(self).__name__}({', '.join(shown + rest)})"

    def _frame(self, columns: dict[str, Any]) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(columns if self._weights is None else {**columns, "weight": self._weights})


def checked_weights(weights: ArrayLike | None, rows: int, name: str = "weights") -> Floats | None:
    """Counts as a read-only array: one for each row, finite and not negative."""
    if weights is None:
        return None
    counts = as_floats(weights, name)
    if len(counts) != rows:
        template = "{name} has {count} values for {rows} rows; give one for each row."
        raise ValueError(Message(template, name=argument(name), count=len(counts), rows=rows))
    valid = (counts >= 0) & (counts < np.inf)
    if not valid.all():
        row = valid.argmin()
        template = "{name} is {value} in {rows}; a count must be finite and not negative."
        raise ValueError(Message(template, name=argument(name), value=counts[row], rows=RowList([row])))
    if not counts.any():
        raise ValueError(Message("All {name} are 0, so there are no observations.", name=argument(name)))
    return frozen(counts)


def show_interval(lower: float, upper: float) -> str:
    """Bounds as people write them, with enough digits to tell them apart."""
    if lower == upper:
        return f"{lower:.10g}"
    digits = 10 if f"{lower:.10g}" != f"{upper:.10g}" else 17
    return f"{'(' if lower == -np.inf else '['}{lower:.{digits}g}, {upper:.{digits}g}{')' if upper == np.inf else ']'}"
