"""CSV and TSV files."""

import codecs
import csv
import io
import math
from collections.abc import Iterator, Sequence
from itertools import islice

import charset_normalizer
import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.csv

from ..arrays import Indices
from ..data.cells import Texts, as_column, holds_any
from ..data.notation import quoted
from ..messages import Message
from .sheet import HEAD_ROWS, Row, Sheet, find_header, head_of

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SEPARATORS = [",", ";", "\t", "|"]
_UNSPLIT = "\x1f"  # A separator that no file holds.


def read_delimited(
    content: bytes, wanted: Sequence[str], header_line: int | None, separator: str | None, encoding: str | None
) -> Sheet:
    """The table in a text file."""
    content, encoding = _as_utf8(content, encoding)
    content = content.removeprefix(codecs.BOM_UTF8).replace(b"\0", b" ")  # Fixed-width exports pad with NUL.
    separator = separator or _detect_separator(content, header_line)
    header = find_header(head_of(_rows(content, separator), header_line), wanted, header_line)
    width, above = len(header.cells), header.line + sum(cell.count("\n") for cell in header.cells)
    if width == 1:
        # Under a single name, commas are decimal marks or belong to the notation.
        separator = _UNSPLIT
    columns, lines = _split_regular(content, separator, width, above) or _split_any(content, separator, width, above)
    return Sheet(header, columns, lines, None if separator == _UNSPLIT else separator, encoding)


def _as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    if encoding:
        try:
            return content.decode(encoding).encode(), encoding
        except (LookupError, UnicodeError) as error:
            template = "The file cannot be read with the `encoding` {encoding!r}: {error}."
            raise ValueError(Message(template, encoding=encoding, error=error)) from None
    # The library's measure of noise, made for prose, takes a run of ≤ and µ for mojibake, so it gets no sample.
    match = charset_normalizer.from_bytes(
        content, steps=1, chunk_size=1, threshold=math.inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None:
        raise ValueError(
            Message(
                "The file is not text in UTF-8, UTF-16 or Windows-1252; save it as CSV in UTF-8, or give its "
                "`encoding`."
            )
        )
    return content if match.encoding == "utf_8" else str(match).encode(), match.encoding


def _detect_separator(content: bytes, header_line: int | None) -> str:
    lines = [line[:500].rstrip("\n") for line in islice(_lines(content, (header_line or 1) - 1), HEAD_ROWS)]
    dialect = clevercsv.Detector().detect("\n".join(lines), delimiters=_SEPARATORS)
    return str(dialect.delimiter) if dialect and dialect.delimiter else _UNSPLIT


def _lines(content: bytes, above: int) -> Iterator[str]:
    return islice(io.TextIOWrapper(io.BytesIO(content), encoding="utf_8"), above, None)


def _rows(content: bytes, separator: str, above: int = 0) -> Iterator[Row]:
    """Each record after the first `above` lines, with the line it starts in."""
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for text in _lines(content, above):
            taken.append(text)
            yield text

    line = above + 1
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
            f"The row in line {line} has a quote that is not closed, or a cell longer than the limit of "
            f"{csv.field_size_limit():,} characters; correct it."
        ) from None


def _split_regular(content: bytes, separator: str, width: int, above: int) -> tuple[list[Texts], Indices] | None:
    """The columns and their lines, at Arrow's speed, if each line is one full row."""
    has_quotes = b'"' in content
    if has_quotes and f'{separator} "'.encode() in content:  # Arrow takes a quote after a space for text.
        return None
    names = list(map(str, range(width)))
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(column_names=names, skip_rows=above),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False, newlines_in_values=has_quotes),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    columns = [column.combine_chunks() for column in table.columns]
    if has_quotes and any(holds_any(column, "\r\n") for column in columns):
        return None
    return columns, np.arange(above + 1, above + 1 + len(table))


def _split_any(content: bytes, separator: str, width: int, above: int) -> tuple[list[Texts], Indices]:
    """The columns and their lines, where rows may stop short, end in spare separators, or span lines."""
    cells, lines = [], []
    for line, row in _rows(content, separator, above):
        if len(row) > width and any(spare.strip() for spare in row[width:]):
            template = (
                "The row in line {line}, {cell}, has more cells than the header's {width}; put quotes round a "
                "cell that holds {separator!r}, or give `separator` or `header_line`."
            )
            raise ValueError(
                Message(template, line=line, cell=quoted(separator.join(row)), width=width, separator=separator)
            )
        cells += row[:width] + [""] * (width - len(row))
        lines.append(line)
    return [as_column(cells[at::width]) for at in range(width)], np.array(lines, np.intp)
