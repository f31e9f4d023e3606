"""The design matrix of a regression, and the matching rows for new covariates."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from ..arrays import Floats, Indices, Mask, as_floats, frozen
from ..frames import as_pandas
from ..messages import Message, RowList

DROP = Message('fill it in, or set `missing` to "drop"')


@dataclass(frozen=True, eq=False)
class Covariates:
    """Columns of numbers, used as they are."""

    names: tuple[str, ...]
    matrix: Floats
    #: Which of the user's rows are in the matrix, and their labels if they came from a frame.
    kept: Mask
    index: pd.Index | None

    @classmethod
    def of(cls, exog: Any, absent: Mask, drop: bool) -> Self:
        """`absent` marks the rows to leave out for another reason."""
        matrix, names, index = _numbers(as_pandas(exog))
        if len(matrix) != len(absent):
            raise ValueError(f"`exog` has {len(matrix):,} rows and `endog` has {len(absent):,}; give one for each.")
        kept = ~(absent | np.isnan(matrix).any(axis=1)) if drop else ~absent
        if not kept.all():
            matrix, index = matrix[check_some(kept)], None if index is None else index[kept]
        names = names or _default_names(matrix)
        return cls(names, frozen(check_finite(matrix, names, kept, DROP)), kept, index)

    def encode(self, exog: Any) -> tuple[Floats, pd.Index | None]:
        """The design rows for new covariates, and their labels."""
        exog = as_pandas(exog)
        if isinstance(exog, dict) or (isinstance(exog, pd.Series) and set(map(str, exog.index)) >= set(self.names)):
            exog = as_frame(exog)
        if isinstance(exog, pd.DataFrame) and self.index is not None:
            exog = select(as_frame(exog), self.names)
        elif np.ndim(exog) == 1 and len(self.names) > 1:
            exog = [exog]
        matrix, _, index = _numbers(exog)
        if matrix.shape[1] != len(self.names):
            raise ValueError(
                f"`exog` has {matrix.shape[1]} column(s), and the model has {len(self.names)}: {listed(self.names)}."
            )
        return check_finite(matrix, self.names), index

    def variables(self) -> pd.DataFrame:
        """The covariates as the user gave them."""
        return pd.DataFrame(self.matrix, columns=self.names, copy=False)

    def baselines(self) -> dict[str, Any]:
        """For each variable whose coefficients are differences from one of its categories, that category."""
        return {}

    def sweep(self, name: str | None, rows: Indices) -> tuple[pd.Series, Floats]:
        """One variable in these rows, and their design with every other at its median or its commonest category."""
        frame = self.variables().iloc[rows]
        varying = [column for column in frame if frame[column].nunique() > 1]
        if name is None:
            if not varying:
                raise ValueError("No covariate varies, so there is no line to draw; plot a distribution fit instead.")
            name = max(varying, key=lambda column: min(frame[column].nunique(), 3) * is_number(frame[column]))
        elif name not in frame:
            raise ValueError(f"`x` is {name!r}; give one of {listed(varying)}.")
        held = frame.assign(**{column: _typical(frame[column]) for column in varying if column != name})
        return frame[name], self.encode(held)[0]


def as_frame(data: Any) -> pd.DataFrame:
    """A DataFrame with text for its column names. A Series, or a dict of single values, is one row."""
    data = as_pandas(data)
    if isinstance(data, pd.Series):
        data = pd.DataFrame([data]).infer_objects()
    elif isinstance(data, dict):
        data = pd.DataFrame(data if any(map(np.ndim, data.values())) else [data])
    if not isinstance(data, pd.DataFrame):
        raise TypeError(f"The covariates of a formula must be a data frame or a dict, not {type(data).__name__}.")
    return data.rename(columns=str)


def select(frame: pd.DataFrame, names: Any) -> pd.DataFrame:
    for name in names:
        if (count := list(frame.columns).count(name)) != 1:
            problem = "no column" if count == 0 else "more than one column"
            raise ValueError(f"There is {problem} {name!r}; the choices are {listed(frame.columns) or 'none'}.")
    return frame[list(names)]


def check_some(kept: Mask) -> Mask:
    if not kept.any():
        raise ValueError("Every row has a missing value, so there are no observations.")
    return kept


def check_finite(
    matrix: Floats, names: tuple[str, ...], kept: Mask | None = None, remedy: str = "fill it in"
) -> Floats:
    """The matrix, unless it holds NaN, for which `remedy` is advised, or an infinity."""
    with np.errstate(all="ignore"):
        flat = matrix.ravel("K")
        if np.isfinite(flat @ flat):
            return matrix
    for name, column in zip(names, matrix.T, strict=True):
        if (wrong := np.flatnonzero(~(np.abs(column) < 1e140))).size:
            value, rows = column[wrong[0]], RowList(wrong if kept is None else np.flatnonzero(kept)[wrong])
            advice = remedy if np.isnan(value) else "correct the value, or rescale the column"
            template = "The column {name!r} is {value:g} in {rows}; {advice}."
            raise ValueError(Message(template, name=name, value=value, rows=rows, advice=advice))
    return matrix


def listed(names: Any, most: int = 12) -> str:
    names = list(names)
    return ", ".join([*map(repr, names[:most]), *["…"] * (len(names) > most)])


def is_number(column: pd.Series) -> bool:
    return bool(pd.api.types.is_numeric_dtype(column))


def _typical(column: pd.Series) -> Any:
    return np.sort(column)[len(column) // 2] if is_number(column) else column.mode().iloc[0]


def _numbers(exog: Any) -> tuple[Floats, tuple[str, ...], pd.Index | None]:
    """A new matrix, with pandas' labels if there are any."""
    if isinstance(exog, pd.Series):
        exog = exog.to_frame("x1" if exog.name is None else exog.name)
    if not isinstance(exog, pd.DataFrame):
        if hasattr(exog, "toarray"):
            raise TypeError("`exog` is sparse; give a dense array, as from its `toarray()`.")
        return (as_floats(exog, "exog")[:, None] if np.ndim(exog) < 2 else as_floats(exog, "exog", 2)), (), None
    matrix, names = np.empty(exog.shape, order="F"), tuple(map(str, exog.columns))
    for at, (name, column) in enumerate(exog.items()):
        if isinstance(column.dtype, pd.CategoricalDtype) or pd.api.types.is_string_dtype(column):
            raise TypeError(f"The column {name!r} holds text or categories; use `from_formula`, which codes them.")
        matrix[:, at] = as_floats(column, str(name))
    return matrix, names, exog.index


def _default_names(matrix: Floats) -> tuple[str, ...]:
    """statsmodels' names: const for a column of ones, and x1, x2 and so on for the others."""
    names = [f"x{at + 1}" for at in range(matrix.shape[1])]
    for at in np.flatnonzero(matrix[0] == 1):
        if (matrix[:, at] == 1).all():
            return (*names[:at], "const", *names[at:-1])
    return tuple(names)
