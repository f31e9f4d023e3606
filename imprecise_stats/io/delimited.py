"""CSV and TSV files."""

import codecs
import csv
import io
import math
import re
from collections.abc import Collection, Iterator
from itertools import islice

import charset_normalizer
import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..arrays import Indices
from ..data.cells import Texts, as_column, holds_any
from ..data.notation import quoted
from ..messages import Message
from .header import COMMENT, HEAD_ROWS, Search, find_header
from .sheet import Row, Sheet

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SEPARATORS = [",", ";", "\t", "|"]
_UNSPLIT = "\x1f"  # A separator that no file holds.


def read_delimited(content: bytes, search: Search, separator: str | None, encoding: str | None) -> Sheet:
    """The table in a text file."""
    content, encoding = _as_utf8(content, encoding)
    content = content.removeprefix(codecs.BOM_UTF8).replace(b"\0", b" ")  # Fixed-width exports pad with NUL.
    content = _without_lines(content, search.skipped)
    separator = separator or _detect_separator(content, search.line)
    header = find_header(_rows(content, separator), search)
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
    # Without its byte-order mark, UTF-16 is valid as UTF-8, with a NUL beside each letter.
    if match is None or (match.encoding != "utf_16" and b"\0" in content[:2]) or content.startswith(codecs.BOM_UTF32):
        raise ValueError(
            Message(
                "The file is not text in UTF-8, UTF-16 with a byte-order mark, or Windows-1252; save it as CSV in "
                "UTF-8, or give its `encoding`."
            )
        )
    if match.encoding == "cp1252" and not content.decode(errors="ignore").isascii():
        template = "The file is in UTF-8 but for some bytes, first in line {line}; correct them, or give `encoding`."
        before = content.decode(errors="replace").partition("\ufffd")[0]
        raise ValueError(Message(template, line=len(f"{before}.".encode().splitlines())))
    return content if match.encoding == "utf_8" else str(match).encode(), match.encoding


def _without_lines(content: bytes, skipped: Collection[int]) -> bytes:
    """The content with these lines left empty, so that the others keep their numbers."""
    if not skipped:
        return content
    lines = content.splitlines(keepends=True)
    for line in skipped:
        if line <= len(lines):
            lines[line - 1] = lines[line - 1][len(lines[line - 1].rstrip(b"\r\n")) :]
    return b"".join(lines)


def _detect_separator(content: bytes, header_line: int | None) -> str:
    def sample(comments: bool) -> list[str]:
        lines = (line[:2000].rstrip("\n") for line in _lines(content, (header_line or 1) - 1))
        return list(islice((line for line in lines if line and (comments or not COMMENT.match(line))), HEAD_ROWS))

    lines = sample(comments=False) or sample(comments=True)
    dialect = clevercsv.Detector().detect("\n".join(line[:500] for line in lines), delimiters=_SEPARATORS)
    found = str(dialect.delimiter) if dialect and dialect.delimiter else _UNSPLIT
    # Commas stand in names and as decimal marks, and may do so evenly. The others hardly do, unless they separate.
    split = [line for line in (re.sub('"[^"]*"', "", line) for line in lines) if found in line]
    rivals = [other for other in _SEPARATORS[1:] if split and all(other in line for line in split)]
    return rivals[0] if found == "," and rivals else found


def _lines(content: bytes, above: int) -> Iterator[str]:
    return islice(io.TextIOWrapper(io.BytesIO(content), encoding="utf_8"), above, None)


def _rows(content: bytes, separator: str, above: int = 0) -> Iterator[Row]:
    """Each record after the first `above` lines, with the line it starts in."""
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for text in _lines(content, above):
            taken.append(text)
            yield text.strip(" \n") + "\n" if separator == " " else text

    line = above + 1
    try:
        for cells in csv.reader(remembered(), delimiter=separator, skipinitialspace=True):
            if len(taken) > 1:
                # A stray quote would swallow the rows after it, so a cell that spans lines must be quoted properly.
                next(csv.reader(taken, delimiter=separator, skipinitialspace=True, strict=True))
            if _has_ditto_marks(cells, "".join(taken), separator):
                raise ValueError(
                    f"The row in line {line} has a cell that is a lone quote, which would swallow the cells after "
                    "it; write out what such ditto marks repeat."
                )
            yield Row(line, cells)
            line += len(taken)
            taken.clear()
    except csv.Error:
        template = (
            "The row in line {line} has a quote that is not closed, or a cell longer than the limit of {most:,} "
            "characters; correct it, or leave it out with `skip_lines`."
        )
        raise ValueError(Message(template, line=line, most=csv.field_size_limit())) from None


def _has_ditto_marks(cells: list[str], text: str, separator: str) -> bool:
    """Whether a quoted cell is really all that lies between two lone quotes, from one cell's edge to another's."""
    edges = (separator, "\n")
    return '"' in text and any(
        cell.startswith(edges) and cell.endswith(edges) and separator in cell and separator != " " for cell in cells
    )


def _split_regular(content: bytes, separator: str, width: int, above: int) -> tuple[list[Texts], Indices] | None:
    """What `_split_any` would give, at Arrow's speed. None unless each line is one full row with plain quotes."""
    has_quotes = b'"' in content
    if separator == " " or (has_quotes and not _quotes_are_plain(content, separator)):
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


def _quotes_are_plain(content: bytes, separator: str) -> bool:
    """Whether no quote stands alone in a cell, or after the spaces that start one, which Arrow would take for text."""
    edge = rf"[\x{ord(separator):02x}\r\n]"
    odd = pc.match_substring_regex(pa.array([content], pa.large_binary()), rf'{edge}(?: +"|"(?:{edge}|$))')
    return not odd[0].as_py()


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
        if separator == " " and 0 < len(row) < width:
            raise ValueError(
                f"The row in line {line}, {quoted(' '.join(row))}, has fewer cells than the header's {width}, and "
                "spaces do not show which is blank; write NA in its place."
            )
        cells += row[:width] + [""] * (width - len(row))
        lines.append(line)
    return [as_column(cells[at::width]) for at in range(width)], np.array(lines, np.intp)
