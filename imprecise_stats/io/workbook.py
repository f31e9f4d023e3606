"""Excel workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from ..data.cells import as_column
from ..messages import Message, joined, message_of
from .sheet import NoHeaderError, Row, Sheet, count_named, find_header, head_of, listed

LARGEST_WORKBOOK = 500_000_000  # bytes, unpacked
LARGEST_SHEET = 50_000_000  # cells, from A1 to the last filled row and column
_FILLED_CELL = re.compile(rb"""<(?:\w++:)?c\s[^<>]*?\br=["']([A-Za-z]{1,7})(\d{1,12})["'][^<>/]*+>""")
_BARE_FORMULA = re.compile(rb'<c r="(\w++)"(?![^<>]*t="str")[^<>]*+><f>[^<]*+</f>(?:<v ?/>|<v></v>)?</c>')


def read_workbook(content: bytes, wanted: Sequence[str], header_line: int | None, sheet: str | None) -> Sheet:
    """The table in the named sheet, or else in the first visible one that has a wanted column."""
    try:
        _check_archive(content)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            if sheet is not None and sheet not in book.sheet_names:
                raise ValueError(f"There is no sheet {sheet!r}; the sheets are {listed(book.sheet_names)}.")
            visible = [one.name for one in book.sheets_metadata if one.visible == SheetVisibleEnum.Visible]
            misses = []
            for title in [sheet] if sheet else visible:
                cells = book.get_sheet_by_name(title, load_merged_cells=False)
                rows = cells.to_python(skip_empty_area=False, preserve_errors=True)
                try:
                    return _table(rows, title, wanted, header_line)
                except NoHeaderError as miss:
                    misses.append(joined([f"Sheet {title!r}:", message_of(miss)]))
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ValueError(f"The file is not a readable workbook ({error}); save it again as xlsx or CSV.") from None
    raise ValueError(joined(misses, "\n") or Message("The workbook has no visible sheet; name one with `sheet`."))


def _check_archive(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if (size := sum(part.file_size for part in archive.infolist())) > LARGEST_WORKBOOK:
            raise ValueError(
                f"The workbook unpacks to {size / 1e6:,.0f} MB, past the limit of {LARGEST_WORKBOOK / 1e6:,.0f} MB; "
                "save the sheet as CSV, which has no limit."
            )
        if "[Content_Types].xml" not in archive.namelist() or any(
            n.endswith("workbook.bin") for n in archive.namelist()
        ):
            raise zipfile.BadZipFile("it is an archive of another kind")
        for part in archive.infolist():
            with archive.open(part) as stream:
                _check_cells(stream.read(part.file_size + 1))


def _check_cells(xml: bytes) -> None:
    # A sheet is loaded as a full rectangle, so one stray cell far from the table could take all the memory.
    height, letters = 0, set()
    for cell in _FILLED_CELL.finditer(xml):
        letters.add(cell[1])
        height = max(height, int(cell[2]))
    width = max(map(_column_number, letters), default=0)
    if height * width > LARGEST_SHEET:
        raise ValueError(
            f"A sheet spans {height:,} rows by {width:,} columns, past the limit of {LARGEST_SHEET:,} cells; "
            "delete stray cells far from the table, or save the sheet as CSV."
        )
    # Such a cell would be read as blank, and so as an open end.
    if formula := _BARE_FORMULA.search(xml):
        raise ValueError(
            f"The formula in cell {formula[1].decode()} has no stored value; open the workbook in a spreadsheet "
            "program and save it."
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def _table(rows: list[list[Any]], title: str, wanted: Sequence[str], header_line: int | None) -> Sheet:
    head = head_of((Row(line, list(map(_text, row))) for line, row in enumerate(rows, 1)), header_line)
    header = find_header(head, wanted, header_line)
    if wanted and not count_named(header.cells, wanted):
        raise NoHeaderError(f"There is no column {wanted[0]!r}; the columns are {listed(header.cells)}.")
    body = rows[header.line :]
    columns, typed = [], {}
    for at in range(len(header.cells)):
        cells = [row[at] for row in body]
        columns.append(as_column(list(map(_text, cells))))
        typed[at] = np.array([type(cell) in (int, float) for cell in cells], bool)
    return Sheet(header, columns, header.line + np.arange(1, len(body) + 1), title=title, typed=typed)


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return str(cell.value if isinstance(cell, CellError) else cell)
