"""A file's table as columns of text, and the search for its header."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Indices, Mask
from ..data.cells import Texts, as_column, read_cells
from ..data.grammar import Kind
from ..data.notation import quoted
from ..messages import Message, joined

HEAD_ROWS = 100
_SUMMARY = re.compile(r"((grand |sub-?)?totals?|sum|summe|gesamt|mean|average|median)\s*:?", re.IGNORECASE)


class Row(NamedTuple):
    line: int
    cells: list[str]


class NoHeaderError(ValueError):
    """No row of the sheet names the columns that were asked for."""


@dataclass(frozen=True)
class Sheet:
    """The filled rows below a header. `typed` marks, by column, the cells that a workbook holds as numbers."""

    header: Row
    columns: list[Texts]
    lines: Indices
    separator: str | None = None
    encoding: str | None = None
    title: str | None = None
    typed: dict[int, Mask] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return [name.strip() for name in self.header.cells]

    def tidied(self) -> Self:
        """The sheet without its empty rows, and without the space round its cells."""
        columns = [_trimmed(column) for column in self.columns]
        filled = np.logical_or.reduce([pc.binary_length(column).to_numpy() > 0 for column in columns])
        if not filled.any():
            raise ValueError(f"There are no rows below the header in line {self.header.line}.")
        sheet = replace(self, columns=columns)
        sheet = sheet if filled.all() else sheet.rows(filled)
        sheet._refuse_summary()
        return sheet

    def rows(self, keep: Mask) -> Self:
        columns = [column.filter(pa.array(keep)) for column in self.columns]
        typed = {at: cells[keep] for at, cells in self.typed.items()}
        return replace(self, columns=columns, lines=self.lines[keep], typed=typed)

    def with_decimal(self, decimal: str) -> Self:
        """The sheet with a workbook's own numbers written with the mark that its text uses."""
        columns = list(self.columns)
        for at, cells in self.typed.items():
            columns[at] = pc.if_else(cells, pc.replace_substring(columns[at], ".", decimal), columns[at])
        return replace(self, columns=columns)

    def _refuse_summary(self) -> None:
        """A total below the data reads like any other row, and would silently join the observations."""
        for column in self.columns:
            label = column[-1].as_py()
            if _SUMMARY.fullmatch(label) and pc.index(column, label).as_py() == len(column) - 1:
                raise ValueError(
                    f"The last row, in line {self.lines[-1]}, is labelled {quoted(label)}, so it looks like a summary "
                    "of the others; delete it, or label it otherwise if it is an observation."
                )


def find_header(head: Sequence[Row], wanted: Sequence[str], line: int | None) -> Row:
    """The row that names the columns, among a sheet's first filled rows. Titles and notes may stand above it."""
    if not head:
        raise NoHeaderError("The file is empty." if line is None else f"There is no header in line {line}.")
    if line is not None:
        if head[0].line != line:
            raise NoHeaderError(Message("`header_line` is {line}, but line {line} is empty.", line=line))
        return head[0]
    usual = Counter(_extent(row) for row in reversed(head)).most_common(1)[0][0]
    values = _count_values(head)
    is_data = [count > 0 and _extent(row) >= usual for row, count in zip(head, values, strict=True)]
    named = [count_named(row.cells, wanted) for row in head]
    start = named.index(max(named))
    end = next((at for at in range(start + any(named), len(head)) if is_data[at]), len(head))
    if any(named):
        fits = [at for at in range(start, end) if named[at] == named[start]]
    else:
        words = [at for at in range(end) if not values[at]]
        fits = [at for at in words if _extent(head[at]) >= usual]
        if not fits and end < len(head) and values[end] < _filled(head[end]):
            return head[end]  # Names such as 2019 and 2020 make a header look like data.
        if not (fits := fits or words):
            raise NoHeaderError(f"The values start in line {head[0].line} with no header; add a line of names above.")
    # Of the fullest rows, take the first after the last gap, since empty lines set titles apart.
    return head[max(fits, key=lambda at: (not values[at], _filled(head[at]), head[at].line - at, -at))]


def count_named(cells: Iterable[str], wanted: Iterable[str]) -> int:
    """How many of the wanted names are among the cells."""
    return len(set(map(_key, wanted)) & {key(cell) for cell in cells for key in (_key, _key_without_unit)})


def find_column(names: Iterable[str], wanted: str) -> str:
    """The name that `wanted` stands for, whatever its letter case and spaces, and with or without its unit.

    >>> find_column(["Site", "LEAD level (µg/L)"], "lead_level")
    'LEAD level (µg/L)'
    """
    names = list(names)
    found = [name for name in names if name == wanted]
    for key in (_key, _key_without_unit):
        found = found or [name for name in names if key(name) == _key(wanted)]
    if len(set(found)) > 1:
        raise ValueError(f"{len(found)} columns are named {wanted!r}: {listed(found)}; spell out the one you mean.")
    if len(found) > 1:
        raise ValueError(f"{len(found)} columns are named {wanted!r}; give each a name of its own.")
    if not found:
        unsplit = any(re.search(r"[,;\t|]", name) for name in names)
        remedy = [Message("If the file was split wrongly, give `separator` or `header_line`.")] * unsplit
        raise ValueError(joined([f"There is no column {wanted!r}; the columns are {listed(names)}.", *remedy]))
    return found[0]


def listed(names: Sequence[str], most: int = 30) -> str:
    named = [quoted(name) for name in names if name]
    return ", ".join(named[:most] + ["…"] * (len(named) > most))


def _trimmed(column: Texts) -> Texts:
    # As signed bytes, spaces, controls and all that is not ASCII lie below "!". Most columns of values have none.
    plain = np.frombuffer(column.buffers()[2] or b"", np.int8).min(initial=127) >= ord("!")
    return column if plain else pc.utf8_trim_whitespace(column)


def _key(name: str) -> str:
    return re.sub(r'[\s_"\ufeff]', "", unicodedata.normalize("NFKC", name).casefold())


def _key_without_unit(name: str) -> str:
    return _key(re.sub(r"(?<=\s)[(\[][^()\[\]]*+[)\]]\s*+$", "", name))


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _extent(row: Row) -> int:
    return max(at + 1 for at, cell in enumerate(row.cells) if cell.strip())


def _count_values(rows: Sequence[Row]) -> list[int]:
    """How many cells of each row are written values, under either decimal mark."""
    kind = read_cells(as_column([cell for row in rows for cell in row.cells]), ".").kind
    starts = np.cumsum([0] + [len(row.cells) for row in rows[:-1]])
    # A column may well be named LOD or ND, so those words do not count.
    return list(np.add.reduceat((kind <= Kind.PLUS_MINUS) | (kind == Kind.OTHER_MARK), starts, dtype=int))


def head_of(rows: Iterable[Row], line: int | None) -> list[Row]:
    """The first filled rows, from `line` on."""
    head = []
    for row in rows:
        if row.line >= (line or 0) and _filled(row):
            head.append(row)
            if len(head) == HEAD_ROWS:
                break
    return head
