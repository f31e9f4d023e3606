"""Formulas: the observations that the left side names, and the columns that the right side builds.

Only the formula's own text is evaluated. A column is looked up by its name, and a cell is only ever a value.
"""

import ast
import keyword
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from formulaic import Formula, SimpleFormula
from formulaic.errors import FormulaicError
from formulaic.materializers import PandasMaterializer
from formulaic.transforms import TRANSFORMS
from formulaic.utils.code import sanitize_variable_names
from formulaic.utils.stateful_transforms import stateful_eval

from ..arrays import Floats, Mask, frozen
from ..messages import Message, RowList
from .covariates import DROP, Covariates, as_frame, check_finite, check_some, is_number, listed, select

#: What may stand on the left, with the number of arguments of each.
SHAPES = {"interval": 2, "triangle": 3, "trapezoid": 4}
#: Each category is a dense column, so a column of identifiers would fill the memory.
MOST_CATEGORIES = 1000
#: Text with no more distinct numerals than this may well be the codes of categories.
FEW_NUMERALS = 10
_LEFT = "interval(lower, upper), triangle(a, mode, d), trapezoid(a, b, c, d) or one column"
_WORDS = "|".join(filter(str.islower, keyword.kwlist))
_KEYWORD = re.compile(rf"`({_WORDS})`|(?<=[(,])\s*({_WORDS})\s*(?=[,)])")
_UNDEFINED = "check that its function is defined for those values"


class FormulaError(ValueError):
    """The formula cannot be parsed, or its arithmetic fails."""


class Sides(NamedTuple):
    #: formulaic's factor on the left, if there is one, and its terms on the right.
    left: Any
    right: Any

    @classmethod
    def of(cls, formula: str, columns: Any = ()) -> Self:
        """`columns` are those that a `.` may stand for."""
        if not isinstance(formula, str):
            raise TypeError(f"`formula` is a {type(formula).__name__}; give text such as 'interval(lo, hi) ~ x'.")
        parsed = _formula(formula, columns)
        left, right = (getattr(parsed, "lhs", None), getattr(parsed, "rhs", parsed))
        if not isinstance(right, SimpleFormula) or not isinstance(left, SimpleFormula | None):
            raise ValueError("The formula has several parts; give one response, then ~, then the covariates.")
        if left is None:
            return cls(None, right)
        if len(factors := _factors(left)) != 1:
            raise ValueError(f"The left side is {str(left)!r}; give {_LEFT}. Put a name with spaces in `backticks`.")
        if "." in formula and (taken := set(_names(factors)).intersection(columns)):
            # formulaic does not see the columns within Q(...), so its `.` would take them as covariates.
            right = _formula(formula, [name for name in columns if name not in taken]).rhs
        return cls(factors[0], right)

    def response(self, frame: pd.DataFrame, context: Mapping[str, Any]) -> list[Any]:
        """The one column on the left, or the bounds or corners, from left to right."""
        if self.left is None:
            raise ValueError(f"The formula has no left side; put {_LEFT} before the ~, or give `endog`.")
        columns = dict((used := _used(frame, [self.left], context)).items())
        if self.left.eval_method.value == "lookup":
            return [{**context, **columns}[self.left.expr]]
        scope = {**TRANSFORMS, **dict.fromkeys(SHAPES, lambda *parts: parts), "Q": columns.get, **context, **columns}
        undefined = []
        with _plain_errors(Exception), np.errstate(invalid="call", call=lambda *_: undefined.append(True)):
            found = stateful_eval(self.left.expr, scope, None, None, None)
        parts = list(found) if isinstance(found, tuple) else [found]
        if len(parts) != SHAPES.get(self.left.expr.partition("(")[0], 1):
            raise ValueError(f"The left side is {self.left.expr!r}; give {_LEFT}.")
        parts = [part if np.ndim(part) else np.full(len(frame), part) for part in parts]
        # A NaN stands for an open end, which the logarithm of a negative number must not pass for.
        if undefined and (rows := np.flatnonzero(pd.isna(np.array(parts)).any(axis=0) & used.notna().all(axis=1))).size:
            template = "The left side, {left!r}, is NaN in {rows}; {undefined}."
            raise ValueError(Message(template, left=self.left.expr, rows=RowList(rows), undefined=_UNDEFINED))
        return parts

    def response_columns(self) -> list[str] | None:
        """The columns on the left, if it takes them as they are and computes nothing."""
        if self.left is None or self.left.eval_method.value == "lookup":
            return self.left and [self.left.expr]
        tree, aliases = _parsed(self.left)
        match tree:
            case ast.Call(ast.Name(shape), parts, []) if SHAPES.get(shape) == len(parts):
                names = [name for part in parts if (name := _name(part, aliases))]
                return names if len(names) == len(parts) else None
        return None

    def names(self) -> list[str]:
        """Every name that may be a column's."""
        return _names([*filter(None, [self.left]), *_factors(self.right)])


@dataclass(frozen=True, eq=False)
class FormulaCovariates(Covariates):
    """The columns that a formula builds. `spec` remembers its categories, knots and centres."""

    spec: Any
    frame: pd.DataFrame
    context: Mapping[str, Any]

    @classmethod
    def build(cls, right: Any, frame: pd.DataFrame, context: Mapping[str, Any], absent: Mask, drop: bool) -> Self:
        frame = _used(frame, _factors(right), context)
        kept = check_some(~(absent | frame.isna().any(axis=1).to_numpy()) if drop else ~absent)
        frame = frame if kept.all() else frame[kept]
        for factor in _factors(right):
            if factor.eval_method.value == "lookup" and factor.expr in frame:
                _check_labels(frame[factor.expr], kept)
        frame = _tidied(frame, kept, DROP)
        # formulaic has its own np, and a module does not pickle.
        context = {name: value for name, value in context.items() if value is not TRANSFORMS.get(name, TRANSFORMS)}
        matrix, spec = _materialise(right, frame, context, kept)
        return cls(tuple(spec.column_names), frozen(matrix), kept, frame.index, spec, frame, context)

    def encode(self, exog: Any) -> tuple[Floats, pd.Index]:
        frame = select(as_frame(exog), self.frame.columns)
        kept = np.ones(len(frame), bool)
        labels = [name for name, column in self.frame.items() if isinstance(column.dtype, pd.CategoricalDtype)]
        frame = _tidied(frame.astype(dict.fromkeys(labels, "category")), kept, "fill it in")
        for name, column in frame.items():
            if is_number(self.frame[name]) and not is_number(column):
                raise TypeError(f"The column {name!r} held numbers in the fit, and now holds {column.iloc[0]!r}.")
        if self._relative and not frame.equals(self.frame):
            raise ValueError(
                f"The column {self._relative[0]!r} depends on the other rows, so it would mean something else for new "
                "ones. Compute it before the fit, or use `center` or `scale`, which remember the fit's values."
            )
        return _materialise(self.spec, frame, self.context, kept)[0], frame.index

    @cached_property
    def _relative(self) -> list[str]:
        """The columns, such as I(x - x.mean()), that change when they are built from a few of the same rows."""
        if all(factor.eval_method.value == "lookup" for factor in _factors(self.spec.formula)):
            return []
        rows = np.arange(1, 4) * len(self.frame) // 4
        with _plain_errors():
            again = _builder(self.frame.iloc[rows], self.context).get_model_matrix(self.spec).__wrapped__
        same = np.abs(again - self.matrix[rows]) <= 1e-9 * np.abs(self.matrix[rows]).max(axis=0) + 1e-12
        return [name for name, column in zip(self.names, same.T, strict=True) if not column.all()]

    def variables(self) -> pd.DataFrame:
        return self.frame

    def baselines(self) -> dict[str, Any]:
        found, names = {}, {part for name in self.names for part in (name, *name.split(":"))}
        for term, (_, state) in self.spec.encoder_state.items():
            absent = [label for label in state.get("categories", ()) if f"{term}[T.{label}]" not in names]
            if len(absent) == 1:
                found[term] = absent[0]
        return found


def _builder(frame: pd.DataFrame, context: Mapping[str, Any]) -> Any:
    return PandasMaterializer(frame, {"C": _categorical, **context})


def _materialise(spec: Any, frame: pd.DataFrame, context: Mapping[str, Any], kept: Mask) -> tuple[Floats, Any]:
    builder = _builder(frame, context)
    with _plain_errors():
        built = builder.get_model_matrix(spec, output="numpy", na_action="ignore")
    # formulaic codes a category that it does not know as the baseline.
    for term, (_, state) in built.model_spec.encoder_state.items():
        if "categories" in state:
            values = pd.Series(builder.factor_cache[term].values.__wrapped__)
            if (unseen := np.flatnonzero(~values.isin(state["categories"]))).size:
                template = (
                    "The column {term!r} is {value!r} in {rows}, which is not a category of the model; those are "
                    "{names}."
                )
                raise ValueError(
                    Message(
                        template,
                        term=term,
                        value=values.iloc[unseen].tolist()[0],
                        rows=RowList(np.flatnonzero(kept)[unseen[:1]]),
                        names=listed(state["categories"]),
                    )
                )
    matrix = np.asarray(built.__wrapped__, float)
    return check_finite(matrix, tuple(built.model_spec.column_names), kept, _UNDEFINED), built.model_spec


def _tidied(frame: pd.DataFrame, kept: Mask, remedy: str) -> pd.DataFrame:
    """The columns as plain numbers or as categories that all occur. Small integers would overflow in a product."""
    columns = {}
    for name, column in frame.items():
        if (gaps := column.isna().to_numpy()).any():
            template = "The column {name!r} is missing in {rows}; {remedy}."
            raise ValueError(Message(template, name=name, rows=RowList(np.flatnonzero(kept)[gaps]), remedy=remedy))
        column = column.infer_objects()
        if column.dtype.kind in "biuf":
            columns[name] = column.astype({"b": bool, "f": float}.get(column.dtype.kind, np.int64))
        elif column.dtype.kind in "mMc":
            raise TypeError(f"The column {name!r} holds {column.dtype}; convert it to real numbers or to categories.")
        else:
            columns[name] = _few(column.astype("category").cat.remove_unused_categories())
    return pd.DataFrame(columns, frame.index, copy=False)


def _check_labels(column: pd.Series, kept: Mask) -> None:
    """Refuse a column of numbers that is held as text, which would get a coefficient for each value."""
    if is_number(column.infer_objects()) or isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind in "mM":
        return
    labels = pd.Series(column.dropna().unique()).astype(str)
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


def _categorical(values: Any, *args: Any, **options: Any) -> Any:
    return TRANSFORMS["C"](_few(values), *args, **options)


def _few(values: Any) -> Any:
    if (count := (column := pd.Series(values)).nunique()) > MOST_CATEGORIES:
        raise ValueError(
            f"The column {column.name!r} has {count:,} categories, and the limit is {MOST_CATEGORIES:,}; "
            "give it as numbers, or merge categories."
        )
    return values


def _factors(terms: Any) -> list[Any]:
    return [factor for term in terms for factor in term.factors if factor.eval_method.value != "literal"]


def _used(frame: pd.DataFrame, factors: list[Any], context: Mapping[str, Any]) -> pd.DataFrame:
    """The columns that the factors read. Any other, named C or log perhaps, must not hide a function."""
    plain = {factor.expr for factor in factors if factor.eval_method.value == "lookup"}
    return select(
        frame,
        [
            name
            for name in _names(factors)
            if name in frame or not (name in context or (name not in plain and name in _PROVIDED))
        ],
    )


_PROVIDED = {*TRANSFORMS, "int", "float", "str", "bool"}


def _names(factors: list[Any]) -> list[str]:
    """The names that the factors use as values, and not as functions."""
    names, functions = [], set()
    for factor in factors:
        if factor.eval_method.value == "lookup":
            names.append(factor.expr)
            continue
        tree, aliases = _parsed(factor)
        nodes = list(ast.walk(tree))
        called = [node.func for node in nodes if isinstance(node, ast.Call)]
        functions |= {node.id for node in called if isinstance(node, ast.Name)}
        names += [name for node in nodes if node not in called and (name := _name(node, aliases))]
    if both := functions.intersection(names):
        raise ValueError(f"The formula uses {min(both)!r} both as a column and as a function; rename the column.")
    return list(dict.fromkeys(names))


def _name(node: ast.AST, aliases: Mapping[str, str]) -> str | None:
    match node:
        case ast.Call(ast.Name("Q"), [ast.Constant(str(name))]):
            return name
        case ast.Name(name):
            return aliases.get(name, name)
    return None


def _formula(text: str, columns: Any) -> Any:
    context = {"__formulaic_variables_available__": list(columns)}
    with _plain_errors():
        try:
            return Formula(text, _context=context)
        except SyntaxError:
            # Columns are often named as Python's keywords are, as in interval(from, to) and C(class).
            return Formula(_KEYWORD.sub(lambda found: f"Q({found[1] or found[2]!r})", text), _context=context)


def _parsed(factor: Any) -> tuple[ast.expr, dict[str, str]]:
    """A factor's syntax tree, and the names in backticks that some of its identifiers stand for."""
    aliases: dict[str, str] = {}
    with _plain_errors():
        return ast.parse(sanitize_variable_names(factor.expr, {}, aliases), mode="eval").body, aliases


@contextmanager
def _plain_errors(kind: type[Exception] = FormulaicError) -> Iterator[None]:
    """Errors become a `ValueError`. Whatever a warning would tell of, such as a log of 0, is checked afterwards."""
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            yield
    except (kind, SyntaxError) as error:
        # formulaic marks the offending token with terminal colours, after a blank line.
        raise FormulaError(f"The formula cannot be used: {str(error).partition(chr(10) * 2)[0]}") from error
