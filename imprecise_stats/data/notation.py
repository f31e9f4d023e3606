"""From what cells say to the bounds they stand for: detection limits, conventions, missing cells and the errors."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Set
from contextlib import suppress
from dataclasses import replace
from functools import partial
from numbers import Number
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from ..arrays import Mask, as_floats
from ..errors import check_choice
from ..frames import as_pandas
from ..messages import Message, RowList, joined
from .cells import LONGEST_CELL, Cells, Texts, as_column
from .conventions import as_brackets, as_dilutions, read_notation, without_convention
from .grammar import OTHER_MARK, Kind

SCREENFUL = 20
#: The cells that stand for an interval only once they are given a limit.
NEED_LIMIT = (Kind.NOT_DETECTED, Kind.NOT_QUANTIFIED, Kind.OVER_LIMIT)
_CONVENTIONS = {None: without_convention, "brackets": as_brackets, "dilution": as_dilutions}

_NEEDS_LIMIT = "is a non-detect with no limit; give `detection_limit`, or write the limit, as in <0.5"
_FAULTS = {
    Kind.NOT_DETECTED: _NEEDS_LIMIT,
    Kind.NOT_QUANTIFIED: _NEEDS_LIMIT,
    Kind.OVER_LIMIT: 'is above a limit that it does not state; give `detection_limit`, or set `missing` to "drop"',
    Kind.MISSING: 'may be a non-detect or no measurement; fill it in, or set `missing` to "drop" or "unknown"',
    Kind.UNREADABLE: "is not a value; write it like 5, <5, >=5, 5-10, [5, 10) or 5 ± 1",
    Kind.TOO_LONG: f"is longer than the limit of {LONGEST_CELL:,} characters; look for a quote that is not closed",
    Kind.DATE: "looks like a date, which spreadsheets make of ranges; format the column as text and type it again",
    Kind.OTHER_MARK: 'is no number with the decimal mark "{decimal}"; correct it, or set `decimal` to "{other}"',
    Kind.UNCLEAR_COMMAS: "can be split at more than one comma; part the two ends with a semicolon",
    Kind.UNCLEAR_SCALE: "could mean two things, as its last sign may hold for one number or both; write both in full",
    Kind.MIXED_UNITS: "brings in a second unit or currency; convert all values to one",
    Kind.REVERSED: "is in reverse order; put the smaller number first",
    Kind.NOT_FINITE: "holds no finite value; write an open end like >100",
    Kind.NOT_A_NUMBER: "is not a plain number, which this column needs; correct it",
    Kind.NOT_A_DILUTION: "is not positive, so it is no dilution reading; write the lowest step like <=0.25",
    Kind.TWO_LIMITS: "names another limit than the non-detects do; give `detection_limit` for each row",
    Kind.FRACTION: 'may be a date, a titre or two drugs; for the last, set `convention` to "dilution"',
    Kind.TITRE: "looks like a titre, which runs the other way; write 1/40 as the range 40-80",
    Kind.SHORT_START: "may leave out the thousands of its first number; write its numbers in full",
    Kind.ABOVE_BRACKETS: "lies above every bracket, so it may be the top one without its plus; write that like 65+",
    Kind.UNKNOWN_FLAG: "has a qualifier that is not known; say with `flags` whether it means <, > or =",
    Kind.CONTRADICTED: "has a qualifier that contradicts the value; correct one of them",
    Kind.BLANK_COUNT: 'is no count; write 0 for none, or set `missing` to "drop"',
    Kind.DATE_BOUND: "is a date, and a bound must be a number; give the time since a start, such as days",
    Kind.MERGED: "is merged with another cell, so it may count once or twice; split the cells",
    Kind.NOT_A_COUNT: "is no count; give a finite number, 0 or more",
    Kind.MISSING_CORNER: "lacks a corner; fill it in, with -inf or inf for an open side",
    Kind.STORED_PERCENT: "is stored as a number beside percentages, so its scale is unclear; remove the % signs",
}


def parse(
    texts: Iterable[Any], decimal: str, detection_limit: ArrayLike | None, convention: str | None, missing: str
) -> tuple[Cells, Mask]:
    """The work of `Intervals.parse`: the cells with their final bounds, and which of them to keep."""
    check_choice("decimal", decimal, ".", ",")
    column = _as_texts(texts, decimal)
    if not len(column):
        raise ValueError("There are no rows; give at least one observation.")
    cells = resolve(read_notation(column, decimal, convention), detection_limit, convention)

    def name(row: int) -> str:
        return Message("{rows}: {cell}", rows=RowList([row]), cell=quoted(column[row].as_py()))

    keep = accept(cells, missing, partial(refuse, decimal=decimal, name=name))
    if dropped := len(keep) - np.count_nonzero(keep):
        warnings.warn(f"Dropped {dropped:,} of {len(keep):,} rows as missing.", stacklevel=3)
    return cells, keep


def resolve(cells: Cells, detection_limit: ArrayLike | None, convention: str | None) -> Cells:
    """The cells with the detection limits and the convention applied."""
    check_choice("convention", convention, *_CONVENTIONS)
    cells = cells.marked((cells.lower == np.inf) | (cells.upper == -np.inf), Kind.NOT_FINITE)
    if detection_limit is not None:
        cells = with_limits(cells, detection_limit)
    return _CONVENTIONS[convention](cells)


def accept(cells: Cells, missing: str, report: Callable[[Cells, Mask], None]) -> Mask:
    """Which rows to keep. `report` is given the cells that stand for no interval, and raises if there are any."""
    check_choice("missing", missing, "raise", "drop", "unknown")
    # A non-detect is never dropped, since that would leave out just the low values.
    gaps = cells.of(Kind.MISSING, Kind.OVER_LIMIT) if missing == "drop" else cells.of(Kind.MISSING)
    wrong = cells.bad | cells.of(*NEED_LIMIT)
    report(cells, wrong | gaps if missing == "raise" else wrong & ~gaps)
    if gaps.all():
        raise ValueError("Every value is missing, so there are no observations.")
    return ~gaps if missing == "drop" else np.ones(len(gaps), bool)


def refuse(cells: Cells, wrong: Mask, decimal: str, name: Callable[[int], str], hints: Iterable[str] = ()) -> None:
    """Raise one error that lists the wrong cells, if there are any, and then the `hints`."""
    if not wrong.any():
        return
    rows = np.flatnonzero(wrong)
    # One fault repeated a thousand times must not hide another, so the first of each kind is always listed.
    firsts = rows[np.unique(cells.kind[rows], return_index=True)[1]]
    shown = sorted(list(dict.fromkeys([*firsts.tolist(), *rows[:SCREENFUL].tolist()]))[:SCREENFUL])
    marks = {"decimal": decimal, "other": OTHER_MARK[decimal]}
    lines = [joined([name(row), Message(_FAULTS[Kind(cells.kind[row])] + ".", **marks)]) for row in shown]
    if len(rows) == 1:
        raise ValueError(joined(["Cannot read", *lines, *hints]))
    rest = [f"… and {len(rows) - len(shown):,} more."] if len(rows) > len(shown) else []
    raise ValueError(joined([f"Cannot read {len(rows):,} values:", *lines, *rest, *hints], "\n  "))


def quoted(text: str, most: int = 40) -> str:
    """A user's text for a message: short, and with control characters spelled out."""
    return repr(text if len(text) <= most else text[:most] + "…") if text else "a blank cell"


def with_limits(cells: Cells, detection_limit: ArrayLike) -> Cells:
    """The cells with each limit that they do not state filled in, where it is known."""
    limits = as_floats(detection_limit, "detection_limit")
    if len(limits) not in (1, len(cells.kind)):
        template = "`detection_limit` has {count} values for {size} rows; give one, or one for each row."
        raise ValueError(Message(template, count=len(limits), size=len(cells.kind)))
    if len(limits) == 1:
        for other in [kind for kind in NEED_LIMIT if cells.of(kind).any()][1:]:
            cells = cells.marked(cells.of(other), Kind.TWO_LIMITS)
    below = cells.of(Kind.NOT_DETECTED, Kind.NOT_QUANTIFIED) & np.isfinite(limits)
    above = cells.of(Kind.OVER_LIMIT) & np.isfinite(limits)
    cells = cells.marked(below, Kind.BELOW).marked(above, Kind.ABOVE)
    return replace(cells, lower=np.where(above, limits, cells.lower), upper=np.where(below, limits, cells.upper))


def _as_texts(texts: Any, decimal: str) -> Texts:
    texts = as_pandas(texts)
    if isinstance(texts, Mapping | Set) or getattr(texts, "ndim", 1) > 1:
        raise TypeError(
            f"`texts` is a {type(texts).__name__} that is not one column; give a list or a Series of cells."
        )
    if isinstance(texts, str | bytes) or not np.iterable(texts):
        texts = [texts]
    elif not hasattr(texts, "__len__"):
        texts = list(texts)
    elif isinstance(texts, pa.Array) and texts.type not in (pa.string(), pa.large_string()):
        texts = texts.to_pylist()
    with suppress(pa.ArrowException, UnicodeError, TypeError):
        column = pa.array(texts, from_pandas=True)
        if column.type in (pa.string(), pa.large_string()):
            column = column.cast(pa.large_string()).fill_null("")
            return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    return as_column([_as_text(cell, decimal) for cell in texts])


def _as_text(cell: Any, decimal: str) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    text = "" if cell is None or cell is np.ma.masked else str(cell).encode(errors="backslashreplace").decode()
    return text.replace(".", decimal) if isinstance(cell, Number) else text
