"""Wide tables, whose headers are brackets or dilutions and whose cells are counts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ..data.cells import as_column, read_cells
from ..data.grammar import Kind
from ..data.notation import quoted
from ..data.vocabulary import compiled
from ..messages import Message
from .header import find_column, listed
from .sheet import GLANCE, Row, Sheet

#: Headers that are damaged brackets, and no totals: among the others, and at either end of them.
_AMONG, _BESIDE = "{MISSING}|#.*|.*[0-9].*", "(?:(?:{LT}|{LE}|{GT}|{GE}) {CURRENCY}?|{CURRENCY}) [0-9].*"


def lengthened(sheet: Sheet, counts: Sequence[str] | None) -> tuple[Sheet, list[str]]:
    """The table with a row for each count, whose header and number are the last two columns, and notes on the rest.

    Without `counts`, the headers that are notation are taken.
    """
    names, notes = sheet.names, []
    if counts is None:
        # A header that is faulty notation, such as a range that became a date, is taken so that it is refused.
        wordy = read_cells(as_column(names), ".").of(Kind.UNREADABLE, Kind.MISSING, Kind.TOO_LONG)
        chosen = np.flatnonzero(~wordy).tolist()
        if not chosen:
            template = "No header is a bracket or a dilution: line {line} has {names}. Give `header_line`."
            raise ValueError(Message(template, line=sheet.header.line, names=listed(names)))
        counted = [at for at in np.flatnonzero(wordy).tolist() if _holds_counts(sheet, at)]
        for at in counted:
            if compiled(_AMONG if chosen[0] < at < chosen[-1] else _BESIDE).fullmatch(names[at]):
                template = (
                    "The header {name}, of column {at}, seems to be a bracket that cannot be read; correct it, or "
                    "list the headers in `counts`."
                )
                raise ValueError(Message(template, name=quoted(names[at]), at=at + 1))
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


def _holds_counts(sheet: Sheet, at: int) -> bool:
    cells = read_cells(sheet.columns[at][:GLANCE], ".")
    numbers = cells.of(Kind.EXACT, Kind.OTHER_MARK)
    return bool(numbers.any() and (numbers | cells.of(Kind.MISSING)).all())
