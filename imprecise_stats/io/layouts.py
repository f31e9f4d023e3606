"""Observations from the columns that hold them: notation, value and qualifier, two bounds, or fuzzy corners."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Mask
from ..data.cells import Cells, read_cells
from ..data.fuzzy import FuzzyIntervals
from ..data.grammar import Kind, read_qualifier
from ..data.intervals import Intervals
from ..data.notation import accept, quoted, refuse, resolve
from ..messages import message_of, renumbered
from .sheet import Sheet


@dataclass(frozen=True)
class Columns:
    """A sheet's columns, by position, read under one decimal mark."""

    sheet: Sheet
    decimal: str

    def notation(self, at: int) -> Cells:
        cells = read_cells(self.sheet.columns[at], self.decimal)
        if cells.unit == "%" and at in self.sheet.typed:
            # A spreadsheet stores a typed 5% as 0.05, but leaves <5% as text.
            cells = cells.marked(self.sheet.typed[at] & (cells.lower != 0), Kind.STORED_PERCENT)
        return cells

    def numbers(self, at: int) -> Cells:
        cells = self.notation(at)
        wrong = cells.of(Kind.UNREADABLE) | ~(cells.of(Kind.EXACT, Kind.MISSING) | cells.bad)
        return replace(cells, kind=np.where(wrong, np.int8(Kind.NOT_A_NUMBER), cells.kind))

    def qualified(self, value: int, qualifier: int) -> Cells:
        cells, flags = self.notation(value), self.sheet.columns[qualifier].dictionary_encode()
        said = np.array([read_qualifier(flag) for flag in flags.dictionary.to_pylist()])[flags.indices.to_numpy()]
        nondetect = np.isin(said, [Kind.NOT_DETECTED, Kind.NOT_QUANTIFIED])
        below, above = nondetect | np.isin(said, [Kind.BELOW, Kind.AT_MOST]), np.isin(said, [Kind.ABOVE, Kind.AT_LEAST])
        exact = cells.of(Kind.EXACT)
        # Beside a non-detect flag, a blank or 0 is a placeholder and not the limit.
        no_limit = (below & cells.of(Kind.MISSING)) | (nondetect & exact & (cells.upper == 0))
        agree = (said == Kind.EXACT) | (below & (exact | (cells.lower == -np.inf)))
        agree |= above & (exact | cells.of(Kind.ABOVE, Kind.AT_LEAST))
        kind = np.where(exact, np.where(nondetect, Kind.BELOW, said), cells.kind)
        kind = np.where(no_limit, np.where(nondetect, said, Kind.NOT_DETECTED), kind).astype(np.int8)
        lower, upper = np.where(below, -np.inf, cells.lower), np.where(above, np.inf, cells.upper)
        return replace(cells, kind=kind, lower=lower, upper=upper).marked(~agree, Kind.BAD_QUALIFIER)

    def bounds(self, lower: int, upper: int) -> Cells:
        low, high = self.numbers(lower), self.numbers(upper)
        no_low, no_high = low.of(Kind.MISSING), high.of(Kind.MISSING)
        kind = np.select(
            [low.bad, high.bad, no_low & no_high, low.lower == high.upper],
            [low.kind, high.kind, Kind.MISSING, Kind.EXACT],
            Kind.RANGE,
        )
        cells = replace(high, kind=kind.astype(np.int8), lower=low.lower)
        return _in_one_unit(cells, [low, high]).marked(cells.lower > cells.upper, Kind.REVERSED)

    def intervals(
        self, cells: Cells, shown: Sequence[int], limit: ArrayLike | None, convention: str | None, missing: str
    ) -> tuple[Intervals, Mask]:
        """The observations in the rows to keep, and which rows those are."""
        cells = resolve(cells, limit, convention)
        keep = accept(cells, missing, self.decimal, self._namer(shown))
        rows = slice(None) if keep.all() else keep
        return Intervals(cells.lower[rows], cells.upper[rows]), keep

    def fuzzy(self, corners: Sequence[int], missing: str) -> tuple[FuzzyIntervals, Mask]:
        """The observations in the rows to keep, and which rows those are."""
        parts = [self.numbers(at) for at in corners]
        gaps = np.sum([part.of(Kind.MISSING) for part in parts], axis=0)
        cells = _in_one_unit(replace(parts[0], kind=np.max([part.kind for part in parts], axis=0)), parts)
        cells = cells.marked((gaps > 0) & (gaps < len(parts)), Kind.MISSING_CORNER)
        a, b, c, d = parts[0].lower, parts[1].lower, parts[-2].upper, parts[-1].upper
        cells = cells.marked((a > b) | (b > c) | (c > d), Kind.REVERSED)
        keep = accept(cells, missing, self.decimal, self._namer(corners))
        try:
            return FuzzyIntervals.trapezoidal(a[keep], b[keep], c[keep], d[keep]), keep
        except ValueError as error:
            raise ValueError(renumbered(message_of(error), self.sheet.lines[keep], "line")) from None

    def counts(self, at: int) -> Floats:
        cells = self.numbers(at)
        cells = cells.marked(~(cells.lower >= 0) | (cells.upper == np.inf), Kind.NOT_A_COUNT)
        refuse(cells, cells.bad, self.decimal, self._namer([at]))
        return cells.lower

    def limits(self, at: int, values: Cells) -> Floats:
        """A column of detection limits, of which only those beside a non-detect matter."""
        cells = self.notation(at)
        cells = cells.marked(~cells.of(Kind.EXACT, Kind.BELOW, Kind.AT_MOST, Kind.MISSING), Kind.NOT_A_NUMBER)
        cells = _in_one_unit(cells, [cells, values])
        refuse(cells, cells.bad & values.of(Kind.NOT_DETECTED, Kind.NOT_QUANTIFIED), self.decimal, self._namer([at]))
        return cells.upper

    def _namer(self, columns: Sequence[int]) -> Callable[[int], str]:
        sheet = self.sheet

        def name(row: int) -> str:
            cells = [column[row].as_py() for column in sheet.columns]
            texts = ", ".join(quoted(cells[at]) for at in columns)
            names = ", ".join(quoted(sheet.names[at]) for at in columns)
            # A blank cell often belongs to a footnote, which the rest of its row gives away.
            beside = "" if any(cells[at] for at in columns) else f", beside {quoted(next(filter(None, cells)))},"
            return f"line {sheet.lines[row]}: {texts} under {names}{beside}"

        return name


def _in_one_unit(cells: Cells, parts: Sequence[Cells]) -> Cells:
    mixed = len({part.unit for part in parts} - {""}) > 1 or len({part.currency for part in parts} - {""}) > 1
    return cells.marked(~cells.of(Kind.MISSING), Kind.MIXED_UNITS) if mixed else cells
