"""The search for a table's header, and for its columns by name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..data.cells import as_column, read_cells
from ..data.grammar import Kind
from ..data.notation import quoted
from ..messages import Message, joined
from .sheet import Row

HEAD_ROWS = 100
#: A number after the sign makes an identifier, such as #1001.
COMMENT = re.compile(r'\s*"?#(?![0-9])')


class NoHeaderError(ValueError):
    """No row of the sheet names the columns that were asked for."""


@dataclass(frozen=True)
class Search:
    """What is known of a table before it is found."""

    wanted: Sequence[str] = ()
    line: int | None = None
    skipped: Collection[int] = ()
    #: Whether the headers are values, as the brackets of a wide table are.
    wide: bool = False


def find_header(rows: Iterable[Row], search: Search) -> Row:
    """The row that names the columns, among a sheet's first filled rows. Titles and comments may stand above it."""
    head, wanted, line = _head(rows, search.line), search.wanted, search.line
    if not head:
        raise NoHeaderError("The file is empty." if line is None else f"There is no header in line {line}.")
    if line is not None:
        if head[0].line != line:
            raise NoHeaderError(Message("`header_line` is {line}, but line {line} is empty.", line=line))
        return head[0]
    comments, values = [bool(COMMENT.match(row.cells[0])) for row in head], count_values(head)
    table = [row for row, comment in zip(head, comments, strict=True) if not comment] or head
    usual = Counter(_extent(row) for row in reversed(table)).most_common(1)[0][0]
    is_data = [values[at] > 0 and _extent(row) >= usual and not comments[at] for at, row in enumerate(head)]
    named = [count_named(row.cells, wanted) for row in head]
    if any(count == max(named) and not (comments[at] or values[at]) for at, count in enumerate(named)):
        named = [0 if comments[at] else count for at, count in enumerate(named)]
    if search.wide and not any(named):
        plain = [(row, count) for row, count, comment in zip(head, values, comments, strict=True) if not comment]
        if header := _wide_header(plain, usual):
            return header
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
    return head[
        max(fits, key=lambda at: (not values[at], not comments[at], _filled(head[at]), head[at].line - at, -at))
    ]


def _wide_header(rows: Sequence[tuple[Row, int]], width: int) -> Row | None:
    """The first row of several values that is wider than a title, unless a row above names all of its columns."""
    for at, (row, values) in enumerate(rows):
        if values > 1 and 2 * _filled(row) > width:
            columns = [column for column, cell in enumerate(row.cells) if column and cell.strip()]
            above = (other for other, _ in rows[:at] if len(other.cells) > columns[-1])
            return next((other for other in above if all(other.cells[column].strip() for column in columns)), row)
    return None


def count_named(cells: Iterable[str], wanted: Iterable[str]) -> int:
    """How many of the wanted names are among the cells."""
    return len(set(map(_key, wanted)) & {key(cell) for cell in set(cells) for key in (_key, _key_without_unit)})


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
        if len(names) == 1 and " " in names[0] and not unsplit:
            remedy = [Message('If the columns are aligned by spaces, set `separator` to " ".')]
        raise ValueError(joined([f"There is no column {wanted!r}; the columns are {listed(names)}.", *remedy]))
    return found[0]


def without_unit(name: str) -> str:
    return re.sub(r"(?<=\s)[(\[][^()\[\]]*+[)\]]\s*+$", "", name)


def listed(names: Sequence[str], most: int = 30) -> str:
    named = [quoted(name) for name in names if name]
    return ", ".join(named[:most] + ["…"] * (len(named) > most))


def _key(name: str) -> str:
    return re.sub(r'[\s_"\ufeff]', "", unicodedata.normalize("NFKC", name).casefold())


def _key_without_unit(name: str) -> str:
    return _key(without_unit(name))


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _extent(row: Row) -> int:
    return max(at + 1 for at, cell in enumerate(row.cells) if cell.strip())


def count_values(rows: Sequence[Row]) -> list[int]:
    """How many cells of each row are written values, under either decimal mark."""
    kind = read_cells(as_column([cell for row in rows for cell in row.cells]), ".").kind
    starts = np.cumsum([0] + [len(row.cells) for row in rows[:-1]])
    # A column may well be named LOD or ND, so those words do not count.
    return list(np.add.reduceat((kind <= Kind.PLUS_MINUS) | (kind == Kind.OTHER_MARK), starts, dtype=int))


def _head(rows: Iterable[Row], line: int | None) -> list[Row]:
    """The first filled rows, from `line` on. Comments do not count towards their number."""
    head, room = [], HEAD_ROWS
    for row in rows:
        if row.line >= (line or 0) and _filled(row):
            head.append(row)
            if not (room := room - (not COMMENT.match(row.cells[0]))):
                break
    return head
