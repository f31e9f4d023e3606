"""Columns of text as covariates and groups: numbers as numbers, and labels as text."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ..arrays import Floats
from ..data.cells import Texts, as_column, read_cells
from ..data.grammar import Kind
from ..data.notation import quoted
from ..messages import Message
from .sheet import GLANCE, Origin, Sheet


def to_frame(sheet: Sheet, columns: Iterable[int], decimal: str) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The given columns, indexed by line, and notes on those that may not be what they seem."""
    names, found, notes = sheet.names, {}, []
    for at in columns:
        texts = sheet.columns[at]
        if not names[at] and not pc.max(pc.binary_length(texts)).as_py():
            continue
        name = unicodedata.normalize("NFC", names[at]) or f"column {at + 1}"
        while name in found:
            name += f" ({at + 1})"
        found[name], note = _convert(sheet, at, decimal)
        if (blanks := sheet.having(at, Origin.UNCALCULATED)).any():
            note = f"is blank in line {sheet.lines[blanks.argmax()]}, whose formula has no calculated value"
        if note:
            notes.append(Message("Column {name} {note}.", name=quoted(name), note=note, column=name))
    return pd.DataFrame(found, index=pd.Index(sheet.lines, name="line"), copy=False), tuple(notes)


def _convert(sheet: Sheet, at: int, decimal: str) -> tuple[Any, str | None]:
    texts = sheet.columns[at]
    glance = read_cells(texts[:GLANCE], decimal)
    if np.mean(glance.bad & ~glance.of(Kind.OTHER_MARK)) > 0.5:
        return _labels(texts), _near_twins(sheet.labels(at) or [])
    cells = read_cells(texts, decimal)
    exact, gaps = cells.of(Kind.EXACT), cells.of(Kind.MISSING)
    if not (exact | gaps).all():
        row, misprinted = (exact | gaps).argmin(), cells.of(Kind.OTHER_MARK)
        note = f"is kept as text, since {quoted(texts[row].as_py())} in line {sheet.lines[row]} is not a number"
        note += f' with the decimal mark "{decimal}"' if misprinted[row] else ""
        stray = misprinted.any() or (cells.bad.any() and (cells.kind < Kind.MISSING).any())
        return _labels(texts), note if stray or np.mean(exact[~gaps]) > 0.5 else None
    if not exact.any() or cells.unit not in ("", "%"):
        return _labels(texts), None
    numbers = np.where(gaps, np.nan, cells.lower)
    if cells.last_place.any():
        return numbers, None
    if _are_codes(texts, numbers):
        return _labels(texts), None
    return numbers.astype(np.int64) if (np.abs(numbers) < 2**53).all() and not (numbers % 1).any() else numbers, None


def _are_codes(texts: Texts, numbers: Floats) -> bool:
    """Whether whole numbers would lose leading zeros or last digits, as postcodes and serial numbers do."""
    suspects = pc.starts_with(texts, "0").to_numpy(zero_copy_only=False) | (np.abs(numbers) >= 2**53)
    return bool(pc.any(pc.match_substring_regex(texts.filter(suspects), "^(0[0-9]+|[0-9]{16,})$")).as_py())


def _labels(texts: Texts) -> Any:
    """Text in which a blank is missing, and an accent is one character however it was typed."""
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        distinct = texts.dictionary_encode()
        # Arrow's own normalisation, in some releases, takes accents apart and never joins them.
        composed = [unicodedata.normalize("NFC", text) for text in distinct.dictionary.to_pylist()]
        texts = as_column(composed).take(distinct.indices)
    return pd.array(pc.if_else(pc.equal(texts, ""), None, texts), dtype=pd.StringDtype("pyarrow", np.nan))


def _near_twins(labels: list[str]) -> str | None:
    """Two spellings of one label would make two groups."""
    seen: dict[str, str] = {}
    for label in (unicodedata.normalize("NFC", label) for label in labels if label):
        twin = seen.setdefault(re.sub(r"\s|\.$", "", unicodedata.normalize("NFKC", label).casefold()), label)
        if twin != label:
            return f"has both {quoted(twin)} and {quoted(label)}, which count as different labels"
    return None
