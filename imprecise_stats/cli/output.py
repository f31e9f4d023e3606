"""Printing: wrapped text, aligned tables and strict JSON."""

import json
import math
import shutil
import textwrap
import unicodedata
from typing import Any

from .tables import Table


def say(*paragraphs: str, indent: str = "") -> None:
    wrapper = textwrap.TextWrapper(_columns(), indent, indent, break_on_hyphens=False, break_long_words=False)
    for paragraph in paragraphs:
        print(wrapper.fill(paragraph))


def print_table(table: Table) -> None:
    """The title, the rows with each remark beside or beneath its own, and the notes."""
    lines = [table.header, *(row.cells for row in table.rows)]
    widths = [max(_width(cells[at]) for cells in lines if at < len(cells)) for at in range(len(table.header))]

    def aligned(cells: list[str]) -> str:
        padded = []
        for at, cell in enumerate(cells):
            gap = " " * (widths[at] - _width(cell))
            padded.append(cell + gap if at < table.words else gap + cell)
        return "  ".join(padded).rstrip()

    print(f"\n{table.title}\n{aligned(table.header)}\n{aligned(['-' * width for width in widths])}")
    for cells, remark in table.rows:
        line = aligned([*cells, remark]) if remark and len(cells) < len(widths) else ""
        fits = 0 < len(line) <= _columns()
        print(line if fits else aligned(cells))
        if remark and not fits:
            say(remark, indent="    ")
    if table.notes:
        print()
        say(*table.notes)


def print_json(content: Any) -> None:
    """JSON has no words for them, so NaN is written as null, and the infinities as "inf" and "-inf"."""
    print(json.dumps(_strict(content), indent=2, allow_nan=False))


def _columns() -> int:
    return min(max(shutil.get_terminal_size((100, 24)).columns, 60), 120)


def _width(text: str) -> int:
    """In a terminal, an East Asian letter takes two columns."""
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(one) in "WF") for one in text)


def _strict(content: Any) -> Any:
    if isinstance(content, dict):
        return {name: _strict(part) for name, part in content.items()}
    if isinstance(content, list | tuple):
        return [_strict(part) for part in content]
    if isinstance(content, float) and not math.isfinite(content):
        return None if math.isnan(content) else str(content)
    return content
