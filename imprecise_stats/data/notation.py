"""From what cells say to the bounds they stand for: detection limits, conventions, missing cells and the errors."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Set
from contextlib import suppress
from dataclasses import replace
from numbers import Number
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from ..arrays import Floats, Mask, as_floats
from ..errors import check_choice
from ..messages import Message, RowList, joined
from .cells import LONGEST_CELL, Cells, Texts, as_column, read_cells
from .grammar import OTHER_MARK, Kind

SCREENFUL = 20

_NEEDS_LIMIT = "is a non-detect with no limit; give `detection_limit`, or write the limit, as in <0.5"
_FAULTS = {
    Kind.NOT_DETECTED: _NEEDS_LIMIT,
    Kind.NOT_QUANTIFIED: _NEEDS_LIMIT,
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
    Kind.BAD_QUALIFIER: "has a qualifier that is unknown or contradicts the value; use <, <=, >, >=, =, ND, U or J",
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
    cells = resolve(read_cells(column, decimal), detection_limit, convention)

    def name(row: int) -> str:
        return Message("{rows}: {cell}", rows=RowList([row]), cell=quoted(column[row].as_py()))

    keep = accept(cells, missing, decimal, name)
    if dropped := len(keep) - np.count_nonzero(keep):
        warnings.warn(f"Dropped {dropped:,} of {len(keep):,} rows as missing.", stacklevel=3)
    return cells, keep


def resolve(cells: Cells, detection_limit: ArrayLike | None, convention: str | None) -> Cells:
    """The cells with the detection limits and the convention applied."""
    check_choice("convention", convention, None, "brackets", "dilution")
    cells = cells.marked((cells.lower == np.inf) | (cells.upper == -np.inf), Kind.NOT_FINITE)
    if convention == "brackets":
        cells = replace(cells, upper=_without_gaps(cells))
    if convention == "dilution":
        readings = cells.of(Kind.EXACT, Kind.AT_LEAST)
        cells = cells.marked((cells.upper <= 0) | (readings & (cells.lower <= 0)), Kind.NOT_A_DILUTION)
        cells = replace(cells, lower=np.where(readings, cells.lower / 2, cells.lower))
    return cells if detection_limit is None else _with_limits(cells, as_floats(detection_limit, "detection_limit"))


def accept(cells: Cells, missing: str, decimal: str, name: Callable[[int], str]) -> Mask:
    """Which rows to keep. A cell that stands for no interval is an error, worded with `name(row)`."""
    check_choice("missing", missing, "raise", "drop", "unknown")
    gaps = cells.of(Kind.MISSING)
    wrong = cells.bad | cells.of(Kind.NOT_DETECTED, Kind.NOT_QUANTIFIED)
    refuse(cells, wrong | gaps if missing == "raise" else wrong, decimal, name)
    if gaps.all():
        raise ValueError("Every value is missing, so there are no observations.")
    return ~gaps if missing == "drop" else np.ones(len(gaps), bool)


def refuse(cells: Cells, wrong: Mask, decimal: str, name: Callable[[int], str]) -> None:
    """Raise one error that lists the wrong cells, if there are any."""
    if not wrong.any():
        return
    rows = np.flatnonzero(wrong)
    # One fault repeated a thousand times must not hide another, so the first of each kind is always listed.
    firsts = rows[np.unique(cells.kind[rows], return_index=True)[1]]
    shown = sorted(list(dict.fromkeys([*firsts.tolist(), *rows[:SCREENFUL].tolist()]))[:SCREENFUL])
    marks = {"decimal": decimal, "other": OTHER_MARK[decimal]}
    lines = [joined([name(row), Message(_FAULTS[Kind(cells.kind[row])] + ".", **marks)]) for row in shown]
    if len(rows) == 1:
        raise ValueError(joined(["Cannot read", *lines]))
    rest = [f"… and {len(rows) - len(shown):,} more."] if len(rows) > len(shown) else []
    raise ValueError(joined([f"Cannot read {len(rows):,} values:", *lines, *rest], "\n  "))


def quoted(text: str, most: int = 40) -> str:
    """A user's text for a message: short, and with control characters spelled out."""
    return repr(text if len(text) <= most else text[:most] + "…") if text else "a blank cell"


def _with_limits(cells: Cells, limits: Floats) -> Cells:
    if len(limits) not in (1, len(cells.kind)):
        template = "`detection_limit` has {count} values for {size} rows; give one, or one for each row."
        raise ValueError(Message(template, count=len(limits), size=len(cells.kind)))
    if len(limits) == 1 and cells.of(Kind.NOT_DETECTED).any():
        cells = cells.marked(cells.of(Kind.NOT_QUANTIFIED), Kind.TWO_LIMITS)
    rows = cells.of(Kind.NOT_DETECTED, Kind.NOT_QUANTIFIED) & np.isfinite(limits)
    return replace(cells.marked(rows, Kind.BELOW), upper=np.where(rows, limits, cells.upper))


def _without_gaps(cells: Cells) -> Floats:
    """Upper ends, moved up by one in their last written digit, though never past the start of another bracket."""
    rows = np.flatnonzero(cells.of(Kind.RANGE, Kind.AT_MOST) & np.isfinite(cells.upper))
    starts = np.unique(cells.lower[cells.of(Kind.RANGE, Kind.RANGE_BELOW, Kind.ABOVE, Kind.AT_LEAST)])
    ends, place = cells.upper[rows], cells.last_place[rows].clip(-22, 22)
    # Whole steps and exact powers of ten land 1.9 + 0.1 on the same float as a written 2.0.
    times, over = 10.0 ** np.maximum(place, 0), 10.0 ** np.maximum(-place, 0)
    with np.errstate(all="ignore"):
        steps = np.rint(ends * over / times)
        moved, nines = (steps + 1) * times / over, steps % 10 == 9
    following = np.append(starts, np.inf)[np.searchsorted(starts, ends)]
    # A bracket's neighbour may not occur in the data, so one gap anywhere, or a last digit of 9, shows the style.
    gapped = ((ends < following) & (following <= moved)).any() | nines
    upper = cells.upper.copy()
    upper[rows] = np.where(gapped & np.isfinite(moved), np.clip(moved, ends, following), ends)
    return upper


def _as_texts(texts: Any, decimal: str) -> Texts:
    if isinstance(texts, Mapping | Set) or getattr(texts, "ndim", 1) > 1:
        raise TypeError(
            f"`texts` is a {type(texts).__name__} that is not one column; give a list or a Series of cells."
        )
    if isinstance(texts, str | bytes) or not np.iterable(texts):
        texts = [texts]
    elif not hasattr(texts, "__len__"):
        texts = list(texts)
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
