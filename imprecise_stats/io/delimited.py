"""CSV and TSV files."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice

import charset_normalizer
import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.csv

from ..arrays import Indices
from ..data.cells import Texts, as_column
from ..data.notation import quoted
from .sheet import HEAD_ROWS, Row, Sheet, find_header, head_of

_SEPARATORS = [",", ";", "\t", "|"]
_UNSPLIT = "\x1f"  # A separator that no file holds.
_LINE = re.compile(r"[^\n]*\n")


def read_delimited(
    content: bytes, wanted: Sequence[str], header_line: int | None, separator: str | None, encoding: str | None
) -> Sheet:
    """The table in a text file."""
    text, encoding = _decode(content, encoding)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = text if text.endswith("\n") else text + "\n"
    separator = separator or _detect_separator(text, header_line)
    header = find_header(head_of(_rows(text, separator), header_line), wanted, header_line)
    if len(header.cells) == 1:
        # Under a single name, commas are decimal marks or belong to the notation.
        separator = _UNSPLIT
    above = header.line + sum(cell.count("\n") for cell in header.cells)
    body = text[sum(map(len, islice(_lines(text), above))) :]
    width = len(header.cells)
    columns, lines = _split_regular(body, separator, width) or _split_any(body, separator, width, above)
    return Sheet(header, columns, above + lines, None if separator == _UNSPLIT else separator, encoding)


def _decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    choices = [encoding] if encoding else ["utf_8", "utf_16", "cp1252"]
    match = charset_normalizer.from_bytes(content, cp_isolation=choices).best()
    if match is None:
        raise ValueError(
            f"The file is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}; "
            "save it as CSV in UTF-8 or as xlsx, or give its `encoding`."
        )
    return str(match), match.encoding


def _detect_separator(text: str, header_line: int | None) -> str:
    start = (header_line or 1) - 1
    sample = "".join(line[:500].rstrip("\n") + "\n" for line in islice(_lines(text), start, start + HEAD_ROWS))
    dialect = clevercsv.Detector().detect(sample, delimiters=_SEPARATORS)
    return str(dialect.delimiter) if dialect and dialect.delimiter else _UNSPLIT


def _lines(text: str) -> Iterator[str]:
    return (line[0] for line in _LINE.finditer(text))


def _rows(text: str, separator: str, above: int = 0) -> Iterator[Row]:
    """Each record with the line it starts in. `above` lines of the file come before the text."""
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for line in _lines(text):
            taken.append(line)
            yield line

    line = 1
    try:
        for cells in csv.reader(remembered(), delimiter=separator, skipinitialspace=True):
            if len(taken) > 1:
                # A stray quote would swallow the rows after it, so a cell that spans lines must be quoted properly.
                next(csv.reader(taken, delimiter=separator, skipinitialspace=True, strict=True))
            yield Row(line, cells)
            line += len(taken)
            taken.clear()
    except csv.Error:
        raise ValueError(
            f"The row in line {above + line} has a quote that is not closed, or a cell longer than the limit of "
            f"{csv.field_size_limit():,} characters; correct it."
        ) from None


def _split_regular(body: str, separator: str, width: int) -> tuple[list[Texts], Indices] | None:
    """The columns, at Arrow's speed, if each line is one full row."""
    has_quotes = '"' in body
    if has_quotes and ' "' in body:  # Arrow takes a quote after a space for text.
        return None
    names = list(map(str, range(width)))
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(body.encode()),
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False, newlines_in_values=has_quotes),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    if has_quotes and len(table) != body.count("\n"):
        return None
    return [column.combine_chunks() for column in table.columns], np.arange(1, len(table) + 1)


def _split_any(body: str, separator: str, width: int, above: int) -> tuple[list[Texts], Indices]:
    """The columns, where rows may stop short, end in spare separators, or span lines."""
    cells, lines = [], []
    for line, row in _rows(body, separator, above):
        if len(row) > width and any(spare.strip() for spare in row[width:]):
            raise ValueError(
                f"The row in line {above + line}, {quoted(separator.join(row))}, has more cells than the header's "
                f"{width}; put quotes round a cell that holds {separator!r}, or give `separator` or `header_line`."
            )
        cells += row[:width] + [""] * (width - len(row))
        lines.append(line)
    return [as_column(cells[at::width]) for at in range(width)], np.array(lines, np.intp)
