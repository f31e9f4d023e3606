"""Wide tables, whose headers are brackets or dilutions and whose cells are counts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ..arrays import Mask
from ..data.cells import LONGEST_CELL, as_column, read_cells
from ..data.grammar import FLAGS_ABOVE, FLAGS_BELOW, Kind
from ..data.intervals import Intervals
from ..data.notation import quoted
from ..data.vocabulary import compiled
from ..messages import Message
from .header import find_column, listed
from .sheet import GLANCE, Row, Sheet

#: Headers that are damaged brackets, and no totals: among the others, and beyond an end of them that is not open.
_AMONG = "{MISSING}|#.*|.*[0-9].*"
_BEYOND = (
    r"(?:(?:.*[\W_])?(?:{LT}|{LE}|{GT}|{GE}) {CURRENCY}?|{CURRENCY}|[0-9.,]+ {TO}) [0-9].*"
    r"|.*[0-9] \w* (?:{OR_LESS}|{OR_MORE}).*"
)


def lengthened(sheet: Sheet, counts: Sequence[str] | None) -> tuple[Sheet, list[str]]:
    """The table with a row for each count, whose header and number are the last two columns, and notes on the rest.

    Without `counts`, the headers that are notation are taken.
    """
    names, notes = sheet.names, []
    if counts is None:
        chosen, counted = _found_headers(sheet)
        if left := list(filter(None, (names[at] for at in counted))):
            notes.append(f"These columns may hold counts too, but their headers are no values: {listed(left)}.")
    else:
        chosen = list(dict.fromkeys(names.index(find_column(names, name)) for name in counts))
    sheet.refuse_uncalculated(chosen)

    height, rest = len(sheet.lines), [at for at in range(len(names)) if at not in chosen]
    line, header = np.divmod(np.arange(height * len(chosen)), len(chosen))
    columns = [sheet.columns[at].take(line) for at in rest]
    columns.append(as_column([names[at] for at in chosen]).take(header))
    columns.append(pa.concat_arrays([sheet.columns[at] for at in chosen]).take(header * height + line))
    origins = []
    if sheet.origins:
        origins = [sheet.origins[at][line] for at in rest]
        origins.append(np.array([sheet.header_origins[at] for at in chosen], np.int8)[header])
        origins.append(np.array([sheet.origins[at] for at in chosen])[header, line])
    long = Row(sheet.header.line, [*(names[at] for at in rest), "", ""])
    parts = {"columns": columns, "lines": sheet.lines[line], "origins": dict(enumerate(origins))}
    return replace(sheet, header=long, spread=tuple(names[at] for at in chosen), **parts), notes  # type: ignore[arg-type]


def refuse_overlaps(sheet: Sheet, data: Intervals, keep: Mask) -> None:
    """Refuse a line with counts under a bracket and under another header that holds it, as a subtotal does."""
    counted = data.weights > 0
    lower, upper, rows = data.lower[counted], data.upper[counted], np.flatnonzero(keep)[counted]
    if not (np.isfinite(lower) & np.isfinite(upper) & (lower < upper)).any():
        return
    order = np.lexsort((-upper, lower, sheet.lines[rows]))
    outer, inner = order[:-1], order[1:]
    # A plain number may stand at a bracket's end, and 0 beside "under 10".
    inside = np.isfinite(lower[outer]) & (lower[outer] < lower[inner]) & (upper[inner] < upper[outer])
    held = np.where(lower[inner] == upper[inner], inside, upper[inner] <= upper[outer])
    if (pairs := np.flatnonzero(held & (np.diff(sheet.lines[rows[order]]) == 0))).size:
        template = (
            "Line {line} has counts under {inner} and under {outer}, which holds it, so they may be counted twice; "
            "list the headers to take in `counts`, each with a name of its own."
        )
        first, second = rows[inner[pairs[0]]], rows[outer[pairs[0]]]
        small, large = (quoted(sheet.spread[row % len(sheet.spread)]) for row in (first, second))
        raise ValueError(Message(template, line=sheet.lines[first], inner=small, outer=large))


def _found_headers(sheet: Sheet) -> tuple[list[int], list[int]]:
    """The columns whose headers are notation, and the others that hold numbers."""
    names = sheet.names
    cells = read_cells(as_column(names), ".")
    # A header that is faulty notation, such as a range that became a date, is taken so that it is refused.
    wordy = cells.of(Kind.UNREADABLE, Kind.MISSING, Kind.TOO_LONG)
    percentiles = cells.of(Kind.EXACT) & np.array([name.endswith("%") for name in names])
    if (cells.of(Kind.EXACT) & ~percentiles).any():
        wordy |= percentiles  # Tables of dilutions end in 50% and 90%.
    if not (chosen := np.flatnonzero(~wordy).tolist()):
        template = "No header is a bracket or a dilution: line {line} has {names}. Give `header_line`."
        raise ValueError(Message(template, line=sheet.header.line, names=listed(names)))
    counted = [at for at in np.flatnonzero(wordy).tolist() if _holds_counts(sheet, at)]
    is_open = cells.of(*FLAGS_BELOW, *FLAGS_ABOVE)
    for at in counted:
        among, end = chosen[0] < at < chosen[-1], chosen[0 if at < chosen[0] else -1]
        if (among or not is_open[end]) and compiled(_AMONG if among else _BEYOND).fullmatch(names[at][:LONGEST_CELL]):
            template = (
                "The header {name}, of column {at}, seems to be a bracket that cannot be read; correct it, or "
                "list the headers in `counts`."
            )
            raise ValueError(Message(template, name=quoted(names[at]), at=at + 1))
    return chosen, counted


def _holds_counts(sheet: Sheet, at: int) -> bool:
    cells = read_cells(sheet.columns[at][:GLANCE], ".")
    numbers = cells.of(Kind.EXACT, Kind.OTHER_MARK)
    return bool(numbers.any() and (numbers | cells.of(Kind.MISSING)).all())
