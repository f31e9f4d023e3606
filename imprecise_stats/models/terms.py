"""The columns that the right side of a formula builds, for the rows of the fit and for new ones."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import pandas as pd
from formulaic.errors import DataMismatchWarning
from formulaic.transforms import C

from ..arrays import Floats, Mask, frozen
from ..messages import Message, RowList
from .covariates import DROP, Covariates, as_frame, check_finite, check_some, is_number, listed, select
from .formula import FUNCTIONS, UNDEFINED, Sides, evaluate, factors, is_lookup
from .spelling import MARK

#: Each category is a dense column, so a column of identifiers would fill the memory.
MOST_CATEGORIES = 1000
#: Text with no more distinct numerals than this may well be the codes of categories.
FEW_NUMERALS = 10
#: How many of the fit's rows are built again alone, and beside new rows, to see whether a term depends on the others.
ROWS_ALONE, ROWS_BESIDE = 24, 200
#: A column that is built twice from the same values differs by rounding alone, as a share of its largest value.
REBUILT = 1e-9
_UNSEEN = "The column {name!r} is {value!r} in {rows}, which is not a category of the model; those are {names}."


@dataclass(frozen=True, eq=False)
class FormulaCovariates(Covariates):
    """The columns that a formula builds. `spec` remembers its categories, knots and centres."""

    sides: Sides
    spec: Any
    frame: pd.DataFrame
    context: Mapping[str, Any]

    @classmethod
    def build(cls, sides: Sides, frame: pd.DataFrame, context: Mapping[str, Any], absent: Mask, drop: bool) -> Self:
        sides = sides._replace(left=None)
        frame = sides.used(frame, context)
        kept = check_some(~(absent | frame.isna().any(axis=1).to_numpy()) if drop else ~absent)
        frame = frame if kept.all() else frame[kept]
        for factor in filter(is_lookup, factors(sides.right)):
            if (name := sides.spelling.name(factor.expr)) in frame:
                _check_labels(frame[name], kept)
        frame = _tidied(frame, kept, DROP)
        # A formula has its own np, and a module does not pickle.
        context = {name: value for name, value in context.items() if value is not FUNCTIONS.get(name, FUNCTIONS)}
        matrix, spec, _ = _materialise(sides, sides.right, frame, context)
        _check_categories(sides, spec, frame, context, kept)
        names = tuple(map(sides.spelling.restored, spec.column_names))
        matrix = frozen(check_finite(matrix, names, kept, UNDEFINED))
        return cls(names, matrix, kept, frame.index, sides, spec, frame, context)

    def encode(self, exog: Any) -> tuple[Floats, pd.Index]:
        frame = select(as_frame(exog), self.frame.columns)
        kept = np.ones(len(frame), bool)
        labels = [name for name, column in self.frame.items() if isinstance(column.dtype, pd.CategoricalDtype)]
        frame = _tidied(frame.astype(dict.fromkeys(labels, "category")), kept, "fill it in")
        for name, column in frame.items():
            if is_number(self.frame[name]) and not is_number(column):
                raise TypeError(f"The column {name!r} held numbers in the fit, and now holds {column.iloc[0]!r}.")
        frame = frame.assign(**{name: _in_order_of(self.frame[name], frame[name]) for name in labels})
        if self._computes and not frame.equals(self.frame):
            self._refuse_relative(self._relative)
        matrix, _, mismatch = _materialise(self.sides, self.spec, frame, self.context)
        if mismatch:
            _check_categories(self.sides, self.spec, frame, self.context, kept)
            raise ValueError("A term of the formula has a category in the new rows that it did not have in the fit.")
        check_finite(matrix, self.names, kept, UNDEFINED)
        if self._computes and not frame.equals(self.frame):
            # A term such as x.clip(upper=3 * x.std()) may leave every row of the fit as it is, and yet change these.
            some = frame.iloc[:ROWS_BESIDE]
            old = self.frame.iloc[:ROWS_BESIDE].astype({name: some[name].dtype for name in labels})
            self._refuse_relative(self._changed(pd.concat([some, old]), matrix[:ROWS_BESIDE]))
        return matrix, frame.index

    def variables(self) -> pd.DataFrame:
        return self.frame

    def baselines(self) -> dict[str, Any]:
        found, restored = {}, self.sides.spelling.restored
        names = {part for name in self.spec.column_names for part in (name, *name.split(":"))}
        for factor, contrasts in self.spec.factor_contrasts.items():
            absent = [label for label in contrasts.levels if f"{factor}[T.{label}]" not in names]
            if len(absent) == 1:
                found[restored(factor.expr)] = _unmarked(absent[0])
        return {name: found[name] for name in sorted(found, key=lambda name: " ".join(self.names).find(name))}

    @cached_property
    def _computes(self) -> bool:
        return not all(map(is_lookup, factors(self.sides.right)))

    @cached_property
    def _relative(self) -> list[str]:
        """The columns, such as I(x > x.mean()), that change when they are built from one of their rows alone.

        A statistic of one row is that row's value, which shows most where the column is at its least or greatest.
        """
        terms = [part for term, part in self.spec.term_slices.items() if not all(map(is_lookup, factors([term])))]
        columns = [self.matrix[:, part.start] for part in terms if part.stop > part.start]
        rows = dict.fromkeys(row for column in columns for row in (column.argmin(), column.argmax()))
        return [
            name
            for row in list(rows)[:ROWS_ALONE]
            for name in self._changed(self.frame.iloc[[row]], self.matrix[[row]])
        ]

    def _changed(self, frame: pd.DataFrame, expected: Floats) -> list[str]:
        """The columns in which the first rows that the frame builds are not as `expected`."""
        again = _materialise(self.sides, self.spec, frame, self.context)[0][: len(expected)]
        same = np.abs(again - expected) <= REBUILT * np.maximum(self._sizes, np.abs(expected))
        return [name for name, column in zip(self.names, same.T, strict=True) if not column.all()]

    @cached_property
    def _sizes(self) -> Floats:
        return np.asarray(np.abs(self.matrix).max(axis=0))

    @staticmethod
    def _refuse_relative(names: list[str]) -> None:
        if names:
            raise ValueError(
                f"The column {names[0]!r} depends on the other rows, so it would mean something else for new "
                "ones. Compute it before the fit, or use `center` or `scale`, which remember the fit's values."
            )


def _scope(sides: Sides, frame: pd.DataFrame, context: Mapping[str, Any]) -> dict[str, Any]:
    marked = {name: column.cat.rename_categories(_marked) for name, column in frame.select_dtypes("category").items()}
    # By position, since formulaic and pandas would otherwise match rows by an index that may repeat.
    frame = frame.assign(**marked).reset_index(drop=True)
    scope = sides.scope(frame, context)
    return scope | {"C": partial(_categorical, frame)} if scope["C"] is C else scope


def _materialise(sides: Sides, spec: Any, frame: pd.DataFrame, context: Mapping[str, Any]) -> tuple[Floats, Any, bool]:
    """The design, its `spec`, and whether formulaic met a category that it does not know and took the baseline."""
    scope = _scope(sides, frame, context)
    for factor in filter(is_lookup, factors(sides.right)):
        if isinstance(column := scope[factor.expr], pd.Series) and not is_number(column):
            _check_levels(column)
    rows = pd.DataFrame(index=pd.RangeIndex(len(frame)))
    with sides.spelling.plain_errors(), warnings.catch_warnings(record=True, action="always") as caught:
        built = spec.get_model_matrix(rows, context=scope, output="numpy", na_action="ignore", materializer="pandas")
        matrix = np.asarray(built, float)
    return matrix, built.model_spec, any(one.category is DataMismatchWarning for one in caught)


def _check_categories(sides: Sides, spec: Any, frame: pd.DataFrame, context: Mapping[str, Any], kept: Mask) -> None:
    scope = _scope(sides, frame, context)
    scope["C"] = lambda values, *args, **options: values
    for factor, contrasts in spec.factor_contrasts.items():
        with sides.spelling.plain_errors():
            values = pd.Series(evaluate(factor, scope))
        if (unseen := np.flatnonzero(~values.isin(_comparable(contrasts.levels, values)))).size:
            value = values.iloc[unseen].tolist()[0]
            fields = {
                "name": sides.spelling.restored(factor.expr),
                "value": int(value) if isinstance(value, float) and value.is_integer() else _unmarked(value),
                "names": listed(map(_unmarked, contrasts.levels)),
            }
            raise ValueError(Message(_UNSEEN, rows=RowList(np.flatnonzero(kept)[unseen[:1]]), **fields))


def _comparable(levels: Any, values: pd.Series) -> Any:
    return pd.Index(levels).astype(float) if values.dtype.kind == "f" and is_number(pd.Series(levels)) else levels


def _categorical(frame: pd.DataFrame, values: Any, *args: Any, **options: Any) -> Any:
    """formulaic's C, for which whole numbers are whole again, with all their digits."""
    if (name := getattr(values, "name", None)) in frame and frame[name].dtype.kind in "iu" and values.dtype.kind == "f":
        if values.equals(frame[name].astype(float)):
            values = frame[name]
        elif (values % 1 == 0).all():
            values = values.astype(np.int64)
    _check_levels(pd.Series(values))
    return C(values, *args, **options)


def _check_levels(column: pd.Series) -> None:
    levels = column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else column.dropna().unique()
    if len(levels) > MOST_CATEGORIES:
        raise ValueError(
            f"The column {column.name!r} has {len(levels):,} categories, and the limit is {MOST_CATEGORIES:,}; "
            "give it as numbers, or merge categories."
        )
    if (alike := pd.Index(map(str, levels)).duplicated(keep=False)).any():
        raise ValueError(
            f"The column {column.name!r} has the labels {listed(np.asarray(levels, object)[alike])}, which would "
            "share a coefficient's name; make them all text."
        )


def _marked(label: Any) -> Any:
    return MARK + label if isinstance(label, str) and label.startswith("__") else label


def _unmarked(label: Any) -> Any:
    return label[1:] if isinstance(label, str) and label.startswith(MARK + "__") else label


def _in_order_of(old: pd.Series, new: pd.Series) -> pd.Series:
    """New labels with the codes and the order that they had in the fit. Those that it lacked come last."""
    known = old.cat.categories
    unseen = new.cat.categories[~new.cat.categories.isin(known)]
    if len(unseen) and old.cat.ordered:
        rows = RowList(np.flatnonzero(new == unseen[0])[:1])
        raise ValueError(Message(_UNSEEN, name=new.name, value=unseen.tolist()[0], rows=rows, names=listed(known)))
    return new.cat.set_categories(known.append(unseen) if len(unseen) else known, ordered=old.cat.ordered)


def _tidied(frame: pd.DataFrame, kept: Mask, remedy: str) -> pd.DataFrame:
    """The columns as plain numbers, or as categories that all occur."""
    columns = {}
    for name, column in frame.items():
        if (gaps := column.isna().to_numpy()).any():
            template = "The column {name!r} is missing in {rows}; {remedy}."
            raise ValueError(Message(template, name=name, rows=RowList(np.flatnonzero(kept)[gaps]), remedy=remedy))
        column = _inferred(column)
        if column.dtype.kind in "biuf":
            columns[name] = column.astype({"b": bool, "i": np.int64, "u": np.uint64, "f": float}[column.dtype.kind])
        elif column.dtype.kind in "mMc":
            raise TypeError(f"The column {name!r} holds {column.dtype}; convert it to real numbers or to categories.")
        else:
            columns[name] = column.astype("category").cat.remove_unused_categories()
    return pd.DataFrame(columns, frame.index, copy=False)


def _inferred(column: pd.Series) -> pd.Series:
    """Numbers that are held as objects, as the decimals of a database are, as numbers."""
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.CategoricalDtype | pd.StringDtype):
        return column
    numbers = pd.api.types.infer_dtype(column.astype(object)) in ("decimal", "mixed-integer-float")
    return column.astype(float) if numbers else column.infer_objects()


def _check_labels(column: pd.Series, kept: Mask) -> None:
    """Refuse a column of numbers that is held as text, which would get a coefficient for each value."""
    if is_number(column) or isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind in "mM":
        return
    if is_number(labels := _inferred(pd.Series(column.dropna().unique()))):
        return
    labels = labels.astype(str)
    numeric = labels.str.fullmatch(r"\s*[-+]?[\d.,]*\d(e[-+]?\d+)?\s*", case=False)
    if numeric.sum() > max(FEW_NUMERALS, len(labels) / 2):
        words = np.flatnonzero(column.astype(str).isin(labels[~numeric]))[:1]
        rows = RowList(np.flatnonzero(kept)[words])
        cause = (
            Message(": {cell!r} in {rows} is not a number", cell=column.iloc[words[0]], rows=rows) if words.size else ""
        )
        template = (
            "The column {name!r} holds numbers as text{cause}. Make it a column of numbers, "
            "or write it in C(...) if its values are labels."
        )
        raise ValueError(Message(template, name=column.name, cause=cause))
