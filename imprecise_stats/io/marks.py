"""Which decimal mark a file uses."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
import pyarrow.compute as pc

from ..data.cells import holds_any, read_cells
from ..data.grammar import OTHER_MARK
from ..data.notation import quoted
from ..messages import Message
from .sheet import GLANCE, Origin, Sheet


def find_decimal(sheet: Sheet, chosen: Collection[int]) -> str:
    """The mark that the `chosen` columns show, or else the others. A cell that stays in doubt is an error."""
    mark, doubts = _evidence(sheet, list(chosen))
    if mark:
        return mark
    mark, more = _evidence(sheet, [at for at in range(len(sheet.columns)) if at not in chosen])
    if mark:
        # Other columns may hold codes such as 1,2 or 3.1. Their word alone does not make an observation a thousand
        # times larger, unless the separator points the same way.
        usual = "," if sheet.separator == ";" else "."
        doubts = [(line, text) for line, text in doubts if mark != usual and OTHER_MARK[mark] in text]
    else:
        doubts = [(line, text) for line, text in doubts + more if "," in text or sheet.separator == ";"]
    if doubts:
        line, text = doubts[0]
        sign = "comma" if "," in text else "point"
        template = (
            "In line {line}, {cell} could mean two things: its {sign} may mark decimals or separate thousands. "
            'Set `decimal` to the file\'s decimal mark, "." or ",".'
        )
        raise ValueError(Message(template, line=line, cell=quoted(text), sign=sign))
    return mark or "."


def _evidence(sheet: Sheet, columns: Sequence[int]) -> tuple[str | None, list[tuple[int, str]]]:
    """The mark under which more cells can be read, and the lines and texts of some that read differently under each."""
    for stop in (GLANCE, None):
        votes: Counter[str] = Counter()
        doubts = []
        numeric = []
        for at in columns:
            texts = sheet.columns[at][:stop]
            if not holds_any(texts, ".,"):
                numeric.append(at)
                continue
            marked = pc.match_substring_regex(texts, "[.,][0-9]").to_numpy(zero_copy_only=False)
            rows = np.flatnonzero(marked & ~sheet.having(at, Origin.NUMBER)[:stop])
            point, comma = (read_cells(texts.take(rows), mark) for mark in ".,")
            if 2 * np.count_nonzero(point.bad & comma.bad) > len(rows):
                continue  # Prose, dates or codes.
            numeric.append(at)
            votes["."] += int(np.sum(comma.bad & ~point.bad))
            votes[","] += int(np.sum(point.bad & ~comma.bad))
            differ = rows[~point.bad & ~comma.bad & ((point.lower != comma.lower) | (point.upper != comma.upper))]
            if point.currency in ("$", "US$", "£"):
                votes["."] += len(differ)
            for sign in ",.":
                if (first := pc.index(pc.match_substring(texts.take(differ), sign), True).as_py()) >= 0:
                    doubts.append((int(sheet.lines[differ[first]]), texts[differ[first]].as_py()))
        if votes.total():
            return votes.most_common(1)[0][0], doubts
        columns = [at for at in numeric if len(sheet.lines) > GLANCE and holds_any(sheet.columns[at], ".,")]
        if not columns:
            break
    return None, doubts
