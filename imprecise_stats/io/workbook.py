"""Excel workbooks."""

import io
import warnings
import zipfile
import zlib
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from typing import Any
from xml.etree import ElementTree

import numpy as np
import openpyxl
from numpy.typing import NDArray
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from ..data.cells import Texts, as_column
from ..messages import Message, joined, message_of
from .header import NoHeaderError, Search, count_named, count_values, find_header, listed
from .sheet import Origin, Row, Sheet
from .shown import in_font, show_number, show_text

LARGEST_WORKBOOK = 500_000_000  # bytes, unpacked
LARGEST_SHEET = 50_000_000  # cells, from A1 to the last filled row and column

#: The text and the `Origin` of the filled cells, by column and line, both counted from 1.
Grid = dict[int, dict[int, tuple[str, int]]]
#: The first column and line of a range of cells, and the last.
Range = tuple[int, int, int, int]
_BLANK, _NUMBER, _UNCALCULATED = ("", 0), int(Origin.NUMBER), ("", int(Origin.UNCALCULATED))


class _TooLargeError(ValueError):
    """The file is sound, but past a limit."""


def read_workbook(content: bytes, search: Search, sheet: str | None) -> Sheet:
    """The table in the named sheet, or else in the first visible one that has a wanted column."""
    with _plain_errors():
        stale = _check_archive(content)
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, keep_links=False, rich_text=True)
    pages = {page.title: page for page in book.worksheets}
    if sheet is not None and sheet not in pages:
        raise ValueError(f"There is no sheet {sheet!r}; the sheets are {listed(list(pages))}.")
    misses = []
    for title in [sheet] if sheet else [title for title, page in pages.items() if page.sheet_state == "visible"]:
        with _plain_errors():
            grid, merged = _read_grid(pages[title], stale)
        try:
            return _table(grid, merged, title, search)
        except NoHeaderError as miss:
            misses.append(joined([f"Sheet {title!r}:", message_of(miss)]))
    none = "The workbook shows no sheet that can be read; name one with `sheet`, or save it again as plain xlsx."
    raise ValueError(joined(misses, "\n") or Message(none))


class _Parser(WorkSheetParser):  # type: ignore[misc]
    """openpyxl's parser, which also tells which stored values are those of formulas.

    Its public readers give either the formulas or their values, and merged ranges only with every sheet in memory.
    """

    def __init__(self, page: Any, source: Any) -> None:
        book = page.parent
        super().__init__(source, page._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats)
        self.rich_text = True

    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell: dict[str, Any] = super().parse_cell(element)
        # A formula whose value is empty text has been calculated.
        cell["formula"] = None if element.get("t") == "str" else element.find(FORMULA_TAG)
        return cell


@contextmanager
def _plain_errors() -> Iterator[None]:
    """openpyxl warns of parts that it would not write back, and meets a damaged file with errors of many types."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except _TooLargeError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        RuntimeError,
        SyntaxError,
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
    ) as error:
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise ValueError(f"The file is not a readable workbook ({cause}); save it again as xlsx or CSV.") from None


def _check_archive(content: bytes) -> bool:
    """Whether the workbook asks to be calculated, as it does until a spreadsheet program has saved it."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if (size := sum(part.file_size for part in archive.infolist())) > LARGEST_WORKBOOK:
            raise _TooLargeError(
                f"The workbook unpacks to {size / 1e6:,.0f} MB, past the limit of {LARGEST_WORKBOOK / 1e6:,.0f} MB; "
                "save the sheet as CSV, which has no limit."
            )
        if not (parts := [name for name in archive.namelist() if name.endswith("workbook.xml")]):
            raise zipfile.BadZipFile("it is an archive of another kind")
        # openpyxl reports this setting as true where it is absent.
        settings = ElementTree.fromstring(archive.read(parts[0])).find("{*}calcPr")
    return settings is not None and settings.get("fullCalcOnLoad") in ("1", "true")


def _read_grid(page: Any, stale: bool) -> tuple[Grid, list[Range]]:
    """A sheet's cells and merged ranges. In a `stale` workbook, a formula's 0 only stands in for its value."""
    grid: Grid = defaultdict(dict)
    styles: dict[int, tuple[str, Any]] = {}
    pending, height, width = [], 0, 0
    with page._get_source() as source:
        parser = _Parser(page, source)
        for line, cells in parser.parse():
            for cell in cells:
                value, style, column = cell["value"], cell["style_id"] or 0, cell["column"]
                if cell["formula"] is not None and (value is None or (stale and value == 0)):
                    grid[column][line] = _UNCALCULATED
                    if cell["formula"].get("t") == "array":
                        pending.append(range_boundaries(cell["formula"].get("ref")))
                elif value is not None:
                    if style not in styles:
                        styles[style] = _style(ReadOnlyCell(page, line, column, None, style_id=style))
                    grid[column][line] = _shown(value, *styles[style])
                else:
                    continue
                height, width = max(height, line), max(width, column)
            if height * width > LARGEST_SHEET:
                raise _TooLargeError(
                    f"A sheet spans at least {height:,} rows by {width:,} columns, past the limit of "
                    f"{LARGEST_SHEET:,} cells; delete stray cells far from the table, or save the sheet as CSV."
                )
    lines = _lines(grid)
    for column, line in _places(pending, lines, width):
        grid[column][line] = _UNCALCULATED
    return grid, [merged.bounds for merged in (parser.merged_cells.mergeCell if parser.merged_cells else ())]


def _style(cell: Any) -> tuple[str, Any]:
    """A cell's number format, and its font if that can change its meaning."""
    font = cell.font if cell.has_style else None
    return cell.number_format, font if font is not None and (font.strike or font.u) else None


def _shown(value: Any, form: str, font: Any = None) -> tuple[str, int]:
    if font is not None and not isinstance(value, list):
        text, origin = _shown(value, form)
        return in_font(text, font), origin
    if type(value) in (int, float):
        text, digits = (repr(value).removesuffix(".0"), True) if form == "General" else show_number(value, form)
        return text, _NUMBER * digits
    if isinstance(value, str | list):
        text = show_text(value, form)
        return unescape(text) if "_x" in text else text, 0
    return str(value).removesuffix(" 00:00:00"), 0


def _table(grid: Grid, merged: list[Range], title: str, search: Search) -> Sheet:
    lines, width = [line for line in _lines(grid) if line not in search.skipped], max(grid, default=0)
    rows = (Row(line, [grid[column].get(line, _BLANK)[0] for column in range(1, width + 1)]) for line in lines)
    header = find_header(rows, search)
    if search.wanted and not count_named(header.cells, search.wanted):
        raise NoHeaderError(f"There is no column {search.wanted[0]!r}; the columns are {listed(header.cells)}.")
    if search.wide and not search.wanted and not count_values([header])[0]:
        raise NoHeaderError(f"No header is a bracket or a dilution; the columns are {listed(header.cells)}.")
    for left, top, _, bottom in merged:
        if top < header.line <= bottom and left <= width:
            header.cells[left - 1] = grid[left].get(top, _BLANK)[0]
    for block in (block for block in merged if block[1] > header.line):
        text, origin = grid[block[0]].get(block[1], _BLANK)
        for column, line in _places([block], lines, width):
            grid[column][line] = text, origin | Origin.MERGED.value * ((column, line) != block[:2])

    body = [line for line in lines if line > header.line]
    # One stray cell may leave thousands of columns empty, so they share their memory.
    empty = _column({}, body)
    columns, origins = zip(*(_column(grid[at], body) if grid[at] else empty for at in range(1, width + 1)), strict=True)
    return Sheet(
        header,
        list(columns),
        np.array(body, np.intp),
        title=title,
        origins=dict(enumerate(origins)),
        header_origins={at: grid[at + 1].get(header.line, _BLANK)[1] for at in range(width)},
    )


def _column(filled: dict[int, tuple[str, int]], lines: list[int]) -> tuple[Texts, NDArray[np.int8]]:
    cells = [filled.get(line, _BLANK) for line in lines]
    return as_column([text for text, _ in cells]), np.array([origin for _, origin in cells], np.int8)


def _lines(grid: Grid) -> list[int]:
    return sorted(set().union(*grid.values()))


def _places(ranges: list[Range], lines: list[int], width: int) -> Iterator[tuple[int, int]]:
    """The columns and lines of the cells in these ranges, as far as the sheet is filled."""
    for left, top, right, bottom in ranges:
        within = lines[bisect_left(lines, top) : bisect_right(lines, bottom)]
        yield from product(range(left, min(right, width) + 1), within)
