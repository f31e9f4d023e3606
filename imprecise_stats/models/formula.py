"""Formulas: their two sides, the columns that they read, and the observations that the left side names.

Only the formula's own text is evaluated. A column is looked up by its name, and a cell is only ever a value.
"""

import ast
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from formulaic import Formula, SimpleFormula
from formulaic.transforms import TRANSFORMS

from ..frames import aligned, index_of
from ..messages import Message, RowList
from .covariates import select
from .spelling import MARK, Spelling

#: What may stand on the left, with the number of arguments of each.
SHAPES = {"interval": 2, "triangle": 3, "trapezoid": 4}
UNDEFINED = "check that its function is defined for those values"
_LEFT = "interval(lower, upper), triangle(a, mode, d), trapezoid(a, b, c, d) or one column"
#: The functions of a formula. formulaic's own `exp10` raises its argument to the tenth power.
FUNCTIONS = {**TRANSFORMS, "exp10": lambda x: 10.0**x}
_PROVIDED = {*FUNCTIONS, "int", "float", "str", "bool"}
#: A value that only stands in these is a table or a sample of its own, and not a value for each row.
_SUMMARIES = {"mean", "median", "std", "var", "min", "max", "sum", "quantile", "percentile"}
_TAKING_TABLES, _INDEXERS = {"map", "replace", "isin", *_SUMMARIES}, {"loc", "iloc", *_SUMMARIES}


class Sides(NamedTuple):
    #: formulaic's factor on the left, if there is one, and its terms on the right. Both are written with aliases.
    left: Any
    right: Any
    spelling: Spelling

    @classmethod
    def of(cls, formula: str, columns: Any = ()) -> Self:
        """`columns` are those that a `.` may stand for."""
        if not isinstance(formula, str):
            raise TypeError(f"`formula` is a {type(formula).__name__}; give text such as 'interval(lo, hi) ~ x'.")
        spelling = Spelling()
        with spelling.plain_errors():
            text = spelling.aliased(formula)
        spelling.refuse_lone_powers(text)
        sides = cls._parsed(spelling.with_dot_as((), text), spelling)
        taken = sides._replace(right=()).names()
        whole = spelling.with_dot_as((name for name in columns if name not in taken), text)
        return sides if whole == text else cls._parsed(whole, spelling)

    @classmethod
    def _parsed(cls, text: str, spelling: Spelling) -> Self:
        with spelling.plain_errors():
            parsed = Formula(text)
        left, right = (getattr(parsed, "lhs", None), getattr(parsed, "rhs", parsed))
        if not isinstance(right, SimpleFormula) or not isinstance(left, SimpleFormula | None):
            raise ValueError("The formula has several parts; give one response, then ~, then the covariates.")
        if left is not None and len(factors(left)) != 1:
            written = spelling.restored(str(left))
            raise ValueError(f"The left side is {written!r}; give {_LEFT}. Put a name with spaces in `backticks`.")
        sides = cls(left and factors(left)[0], right, spelling)
        for node in sides._nodes():
            match node:
                case ast.BinOp(base, ast.BitXor(), ast.Constant(power)):
                    spelling.refuse_power(ast.unparse(base), power)
        return sides

    @property
    def response_name(self) -> str | None:
        return self.left and self.spelling.restored(self.left.expr)

    def response(self, frame: pd.DataFrame, context: Mapping[str, Any]) -> list[Any]:
        """The one column on the left, or the bounds or corners, from left to right."""
        if self.left is None:
            raise ValueError(f"The formula has no left side; put {_LEFT} before the ~, or give `endog`.")
        left = self._replace(right=())
        used = left.used(frame, context)
        scope = {**dict.fromkeys(SHAPES, lambda *parts: parts), **left.scope(used, context)}
        undefined = []
        with self.spelling.plain_errors(), np.errstate(invalid="call", call=lambda *_: undefined.append(True)):
            found = evaluate(self.left, scope, marked=False)
        parts = list(found) if isinstance(found, tuple) else [found]
        if len(parts) != SHAPES.get(self.left.expr.partition("(")[0], 1):
            raise ValueError(f"The left side is {self.response_name!r}; give {_LEFT}.")
        parts = [part if np.ndim(part) else np.full(len(frame), part) for part in parts]
        # A NaN stands for an open end, which the logarithm of a negative number must not pass for.
        if undefined and (rows := np.flatnonzero(pd.isna(np.array(parts)).any(axis=0) & used.notna().all(axis=1))).size:
            template = "The left side, {left!r}, is NaN in {rows}; {remedy}."
            raise ValueError(Message(template, left=self.response_name, rows=RowList(rows), remedy=UNDEFINED))
        return parts

    def response_columns(self) -> list[str] | None:
        """The columns on the left, if it takes them as they are and computes nothing."""
        match self.left and _tree(self.left):
            case ast.Name(name):
                return [self.spelling.name(name)]
            case ast.Call(ast.Name(shape), parts, []) if SHAPES.get(shape) == len(parts):
                names = [self.spelling.name(part.id) for part in parts if isinstance(part, ast.Name)]
                return names if len(names) == len(parts) else None
        return None

    def names(self) -> list[str]:
        """Every name that may be a column's."""
        return list(dict.fromkeys(map(self.spelling.name, self._identifiers())))

    def used(self, frame: pd.DataFrame, context: Mapping[str, Any]) -> pd.DataFrame:
        """The columns that the formula reads. Any other, named C or log perhaps, must not hide a function."""
        provided = _PROVIDED - {factor.expr for factor in self._factors() if is_lookup(factor)}
        used = select(frame, [name for name in self.names() if name in frame or name not in {*context, *provided}])
        self._refuse_logical_sums(used)
        return used

    def scope(self, used: pd.DataFrame, context: Mapping[str, Any]) -> dict[str, Any]:
        """What each identifier stands for. Whole numbers become floats, since their powers would overflow unseen."""
        values = {**context, **{name: _for_arithmetic(column) for name, column in used.items()}}
        names = {identifier: self.spelling.name(identifier) for identifier in self._identifiers()}
        return {**FUNCTIONS, **context, **{one: values[name] for one, name in names.items() if name in values}}

    def with_context(
        self, frame: pd.DataFrame, index: Any, context: Mapping[str, Any]
    ) -> tuple[pd.DataFrame, dict[str, Any]]:
        """The frame with each value of the context that has one entry a row, and the rest of the context.

        As a column, such a value is checked and dropped with its rows. A Series is matched with the frame's `index`.
        """
        tables: list[ast.AST] = []
        for node in (nodes := self._nodes()):
            match node:
                case ast.Call(ast.Attribute(attr=method), [table, *_]) if method in _TAKING_TABLES:
                    tables.append(table)
                case ast.Attribute(table, method) if method in _INDEXERS:
                    tables.append(table)
                case ast.Subscript(table):
                    tables.append(table)
        columns = {}
        for name in {
            self.spelling.name(node.id) for node in nodes if isinstance(node, ast.Name) and node not in tables
        }:
            if name in context and name not in frame and np.ndim(given := context[name]) == 1:
                labels = index_of(given)
                if len(given) == len(frame) or not (labels is None or index is None or not index.isin(labels).any()):
                    columns[name] = pd.Series(aligned(given, index, name)).array
        rest = {name: given for name, given in context.items() if name not in columns}
        return frame.assign(**columns) if columns else frame, rest

    def _refuse_logical_sums(self, used: pd.DataFrame) -> None:
        """In NumPy, True + True is True, though whoever adds two conditions means to count them."""

        def is_logical(node: ast.AST) -> bool:
            match node:
                case ast.Name(identifier):
                    return (name := self.spelling.name(identifier)) in used and used[name].dtype.kind == "b"
                case ast.UnaryOp(ast.Invert(), operand):
                    return is_logical(operand)
                case ast.BinOp(left, ast.BitAnd() | ast.BitOr() | ast.Mult(), right):
                    return is_logical(left) and is_logical(right)
            return isinstance(node, ast.Compare)

        for node in self._nodes():
            match node:
                case ast.BinOp(left, ast.Add(), right) if is_logical(left) and is_logical(right):
                    a, b = (self.spelling.restored(f"({ast.unparse(side)})") for side in (left, right))
                    raise ValueError(
                        f"In a formula, {a} + {b} is never more than 1; write 1 * {a} + {b} to count what is true, "
                        f"or {a} | {b} for either."
                    )

    def _factors(self) -> list[Any]:
        return [*filter(None, [self.left]), *factors(self.right)]

    def _nodes(self) -> list[ast.AST]:
        return [node for factor in self._factors() for node in ast.walk(_tree(factor))]

    def _identifiers(self) -> list[str]:
        """Those that the formula uses as values, and not as functions."""
        nodes = self._nodes()
        called = {node.func for node in nodes if isinstance(node, ast.Call)}
        values = [node.id for node in nodes if isinstance(node, ast.Name) and node not in called]
        if both := {node.id for node in called if isinstance(node, ast.Name)}.intersection(values):
            raise ValueError(f"The formula uses {min(both)!r} both as a column and as a function; rename the column.")
        return list(dict.fromkeys(values))


def factors(terms: Any) -> list[Any]:
    return [factor for term in terms for factor in term.factors if factor.eval_method.value != "literal"]


def is_lookup(factor: Any) -> bool:
    """Whether the factor is a column as it stands, and no Python code."""
    return bool(factor.eval_method.value == "lookup")


def evaluate(factor: Any, scope: dict[str, Any], marked: bool = True) -> Any:
    """A factor's values. `marked` says whether the labels in the scope carry the `MARK` that those in the text do."""
    code = factor.expr if marked else factor.expr.replace(f"{MARK}__", "__")
    return scope[code] if is_lookup(factor) else eval(code, scope)


def _tree(factor: Any) -> ast.expr:
    return ast.Name(factor.expr) if is_lookup(factor) else ast.parse(factor.expr, mode="eval").body


def _for_arithmetic(column: pd.Series) -> pd.Series:
    return column.astype(float) if column.dtype.kind in "iu" else column
