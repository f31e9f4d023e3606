"""Observations from the columns that hold them: notation, value and qualifier, two bounds, or fuzzy corners."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..data.cells import Cells, Texts, read_cells
from ..data.conventions import read_notation
from ..data.fuzzy import FuzzyIntervals
from ..data.grammar import FLAGS_ABOVE, FLAGS_BELOW, Kind
from ..data.notation import NEED_LIMIT, accept, quoted, refuse
from ..messages import Message, message_of, renumbered
from .flags import Flags, Kinds
from .sheet import Origin, Sheet

_WORDS = Message("A word that means no value goes in `missing_values`, and one that means < or > in `flags`.")
_LINES = Message("A line that is no observation, such as one of units or a footnote, goes in `skip_lines`.")


@dataclass(frozen=True)
class Columns:
    """A sheet's columns, by position, read under one decimal mark. Errors quote the cells as they were `written`."""

    sheet: Sheet
    written: Sheet
    decimal: str

    def notation(self, at: int, qualifier: int | None, flags: Flags, convention: str | None) -> Cells:
        """A column of values, with the flags that stand beside it or else among its cells."""
        texts, said = self.sheet.columns[at], None
        if qualifier is not None:
            said = flags.read(self.sheet.columns[qualifier])
        elif flags:
            texts, said = flags.split(texts)
        cells = self._checked(at, texts, read_notation(texts, self.decimal, convention))
        return cells if said is None else _qualified(cells, said)

    def numbers(self, at: int) -> Cells:
        cells = self._checked(at, self.sheet.columns[at], read_cells(self.sheet.columns[at], self.decimal))
        wrong = cells.of(Kind.UNREADABLE) | ~(cells.of(Kind.EXACT, Kind.MISSING) | cells.bad)
        return replace(cells, kind=np.where(wrong, np.int8(Kind.NOT_A_NUMBER), cells.kind))

    def limits(self, at: int, values: Cells) -> Cells:
        """A column of detection limits, of which only those beside a value that needs one matter."""
        cells = self._checked(at, self.sheet.columns[at], read_cells(self.sheet.columns[at], self.decimal))
        cells = cells.marked(~cells.of(Kind.EXACT, Kind.BELOW, Kind.AT_MOST, Kind.MISSING), Kind.NOT_A_NUMBER)
        self.report([at], cells, cells.bad & values.of(*NEED_LIMIT))
        return cells

    def counts(self, at: int, keep: Mask, missing: str) -> Floats:
        """The counts, of which only those in the rows to `keep` matter. A blank one is NaN if it is to be dropped."""
        cells = self.numbers(at).marked(self.sheet.having(at, Origin.MERGED), Kind.MERGED)
        blank = cells.of(Kind.MISSING)
        cells = cells.marked(~blank & (~(cells.lower >= 0) | (cells.upper == np.inf)), Kind.NOT_A_COUNT)
        cells = cells if missing == "drop" else cells.marked(blank, Kind.BLANK_COUNT)
        self.report([at], cells, cells.bad & keep)
        return np.where(blank, np.nan, cells.lower)

    def accept(self, cells: Cells, owners: Sequence[int], shown: Sequence[int], missing: str) -> Mask:
        """Which rows to keep. `owners` hold the observations, and an error quotes the `shown` columns."""
        if self.sheet.origins:
            repeated = np.logical_and.reduce([self.sheet.having(at, Origin.MERGED) for at in owners])
            cells = cells.marked(repeated & ~cells.of(Kind.MISSING), Kind.MERGED)
        return accept(cells, missing, partial(self.report, shown))

    def fuzzy(self, parts: Sequence[Cells], rows: Indices) -> FuzzyIntervals:
        try:
            return FuzzyIntervals.trapezoidal(*(corner[rows] for corner in _corners(parts)))
        except ValueError as error:
            raise ValueError(renumbered(message_of(error), self.sheet.lines[rows], "line")) from None

    def report(self, columns: Sequence[int], cells: Cells, wrong: Mask) -> None:
        """Refuse the wrong cells of these columns, if there are any."""
        if not wrong.any():
            return
        if self.sheet.spread and columns[0] == len(self.sheet.columns) - 2:
            # A wide table's headers recur in every line, but each is one fault.
            headers = np.flatnonzero(wrong) % len(self.sheet.spread)
            first = np.flatnonzero(wrong)[np.unique(headers, return_index=True)[1]]
            wrong = np.isin(np.arange(len(wrong)), first)
        words = (wrong & cells.of(Kind.UNREADABLE, Kind.NOT_A_NUMBER)).any()
        outer = (wrong & cells.of(Kind.UNREADABLE, Kind.NOT_A_NUMBER, Kind.MISSING))[[0, -1]].any()
        hints = [_WORDS] * bool(words) + [_LINES] * bool(outer)
        refuse(cells, wrong, self.decimal, partial(self._name, columns), hints)

    def _checked(self, at: int, texts: Texts, cells: Cells) -> Cells:
        if cells.unit != "%" or not self.sheet.origins:
            return cells
        # A spreadsheet stores a typed 5% as 0.05, and a program that copies it may lose the format which shows that.
        bare = np.array([not text.endswith("%") for text in texts.to_pylist()])
        return cells.marked(self.sheet.having(at, Origin.NUMBER) & bare & (cells.lower != 0), Kind.STORED_PERCENT)

    def _name(self, columns: Sequence[int], row: int) -> str:
        sheet = self.written
        cells, names = [column[row].as_py() for column in sheet.columns], sheet.names
        if sheet.spread:
            if columns[0] == len(names) - 2:
                return f"line {sheet.header.line}: the header {quoted(cells[-2])}"
            names[-1] = cells[-2]
        texts, headers = (", ".join(quoted(part[at]) for at in columns) for part in (cells, names))
        # A blank cell often belongs to a footnote, which the rest of its row gives away.
        beside = "" if any(cells[at] for at in columns) else f", beside {quoted(next(filter(None, cells), ''))},"
        return f"line {sheet.lines[row]}: {texts} under {headers}{beside}"


def between(low: Cells, high: Cells, said: Kinds | None) -> Cells:
    """The intervals between two bounds. What a flag has `said` may open one end, if the other is given."""
    no_low, no_high = low.of(Kind.MISSING), high.of(Kind.MISSING)
    kind = np.select(
        [low.of(Kind.DATE) | high.of(Kind.DATE), low.bad, high.bad, no_low & no_high, low.lower == high.upper],
        [Kind.DATE_BOUND, low.kind, high.kind, Kind.MISSING, Kind.EXACT],
        Kind.RANGE,
    )
    cells = replace(high, kind=kind.astype(np.int8), lower=low.lower)
    cells = _in_one_currency(cells, [low, high]).marked(cells.lower > cells.upper, Kind.REVERSED)
    if said is None:
        return cells
    below, above = _sides(said)
    given = ~cells.of(Kind.MISSING)
    cells = cells.marked(said == Kind.UNKNOWN_FLAG, Kind.UNKNOWN_FLAG)
    cells = cells.marked(
        given & ((below & (cells.upper == np.inf)) | (above & (cells.lower == -np.inf))), Kind.CONTRADICTED
    )
    cells = cells.marked(given & below, Kind.BELOW).marked(given & above, Kind.ABOVE)
    return replace(cells, lower=np.where(below, -np.inf, cells.lower), upper=np.where(above, np.inf, cells.upper))


def cornered(parts: Sequence[Cells]) -> Cells:
    """What the corners of each fuzzy interval say together."""
    gaps = np.sum([part.of(Kind.MISSING) for part in parts], axis=0)
    cells = _in_one_currency(replace(parts[0], kind=np.max([part.kind for part in parts], axis=0)), parts)
    cells = cells.marked((gaps > 0) & (gaps < len(parts)), Kind.MISSING_CORNER)
    a, b, c, d = _corners(parts)
    return cells.marked((a > b) | (b > c) | (c > d), Kind.REVERSED)


def _corners(parts: Sequence[Cells]) -> list[Floats]:
    return [parts[0].lower, parts[1].lower, parts[-2].upper, parts[-1].upper]


def _sides(said: Kinds) -> tuple[Mask, Mask]:
    return np.isin(said, FLAGS_BELOW), np.isin(said, FLAGS_ABOVE)


def _qualified(cells: Cells, said: Kinds) -> Cells:
    (below, above), nondetect = _sides(said), np.isin(said, [Kind.NOT_DETECTED, Kind.NOT_QUANTIFIED])
    cells = cells.marked(cells.of(Kind.EXACT) & np.isinf(cells.lower), Kind.NOT_FINITE)
    exact, blank = cells.of(Kind.EXACT), cells.of(Kind.MISSING)
    # Beside a non-detect flag, a blank or 0 is a placeholder and not the limit.
    no_limit = (below & blank) | (nondetect & exact & (cells.upper == 0))
    agree = (said == Kind.EXACT) | (below & (exact | (cells.lower == -np.inf)))
    agree |= above & (exact | blank | cells.of(Kind.ABOVE, Kind.AT_LEAST, Kind.OVER_LIMIT))
    kind = np.select(
        [no_limit & nondetect, no_limit, above & blank, exact & nondetect, exact],
        [said, Kind.NOT_DETECTED, Kind.OVER_LIMIT, Kind.BELOW, said],
        cells.kind,
    )
    lower, upper = np.where(below, -np.inf, cells.lower), np.where(above, np.inf, cells.upper)
    cells = replace(cells, kind=kind.astype(np.int8), lower=lower, upper=upper)
    return cells.marked(said == Kind.UNKNOWN_FLAG, Kind.UNKNOWN_FLAG).marked(~agree, Kind.CONTRADICTED)


def _in_one_currency(cells: Cells, parts: Sequence[Cells]) -> Cells:
    mixed = len({part.currency for part in parts} - {""}) > 1
    return cells.marked(~cells.of(Kind.MISSING), Kind.MIXED_UNITS) if mixed else cells
