"""What reading a file gives: the table, and an account of how the file was taken."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import pandas as pd

from ..data.fuzzy import FuzzyIntervals
from ..data.intervals import Intervals
from .header import count_named

_SEPARATOR_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", " ": "spaces"}


@dataclass(frozen=True)
class Reading:
    """How a file was taken. `str` gives it in words.

    Attributes
    ----------
    columns : tuple of str
        The columns that made the observations, as the file spells them.
    header_line : int
    separator, encoding : str or None
        None for a workbook. A file of one column has no separator.
    sheet : str or None
    decimal : str
    convention : str or None
    dropped : tuple of int
        The lines that ``missing="drop"`` left out.
    notes : tuple of str
        What was done to the observations, such as a change of unit. Then remarks on other columns, such as one of
        numbers that a single word keeps as text.
    """

    columns: tuple[str, ...]
    header_line: int
    separator: str | None
    encoding: str | None
    sheet: str | None
    decimal: str
    convention: str | None = None
    dropped: tuple[int, ...] = ()
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "\n".join(self.sentences())

    @property
    def converted(self) -> bool:
        """Whether any number was converted to another unit."""
        return any("conversions" in getattr(note, "fields", ()) for note in self.notes)

    def about(self, columns: Iterable[str]) -> Self:
        """The reading without its remarks on the other columns, except these."""
        subjects = [getattr(note, "fields", {}).get("column") for note in self.notes]
        notes = [
            note
            for note, name in zip(self.notes, subjects, strict=True)
            if name is None or count_named([name], columns)
        ]
        return replace(self, notes=tuple(notes))

    def sentences(self) -> list[str]:
        """How the file was laid out, and then each note."""
        dropped = ", ".join([f"line {line}" for line in self.dropped[:5]] + ["…"] * (len(self.dropped) > 5))
        facts = [
            f"Header in line {self.header_line}" + (f" of sheet {self.sheet!r}" if self.sheet else ""),
            self.separator and f"separated by {_SEPARATOR_NAMES.get(self.separator, repr(self.separator))}",
            self.encoding == "cp1252" and "encoding Windows-1252",
            f"decimal {'point' if self.decimal == '.' else 'comma'}",
            self.convention and f"{self.convention} convention",
            dropped and f"{len(self.dropped):,} dropped as missing ({dropped})",
        ]
        return ["; ".join(fact for fact in facts if fact) + ".", *self.notes]


class _Pair(NamedTuple):
    data: Intervals | FuzzyIntervals
    others: pd.DataFrame


class Table(_Pair):
    """The pair `data, others` that `read_table` returns, and its `reading`.

    The index of `others` is each row's line in the file.
    """

    _reading: Reading

    def __new__(cls, data: Intervals | FuzzyIntervals, others: pd.DataFrame, reading: Reading) -> Self:
        table = super().__new__(cls, data, others)
        table._reading = reading
        return table

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), (*self, self._reading)

    def __repr__(self) -> str:
        return f"Table({self.data!r}, others={list(self.others.columns)})"

    @property
    def reading(self) -> Reading:
        """How the file was taken."""
        return self._reading
