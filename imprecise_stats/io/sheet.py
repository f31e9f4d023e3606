"""A file's table as columns of text."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import IntFlag, auto
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..arrays import Indices, Mask
from ..data.cells import Texts
from ..data.notation import quoted
from ..data.vocabulary import means
from ..messages import Message

#: How many rows are enough to tell what kind of column they belong to.
GLANCE = 1000


class Origin(IntFlag):
    """What a workbook knows of a cell besides its text."""

    NUMBER = auto()  # It is stored as a number, so its text has a decimal point whatever the file's mark.
    MERGED = auto()  # It repeats the first cell of a merged range.
    UNCALCULATED = auto()  # It is a formula with no stored value, and its text is blank.


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    """The filled rows below a header."""

    header: Row
    columns: list[Texts]
    lines: Indices
    separator: str | None = None
    encoding: str | None = None
    title: str | None = None
    #: For a workbook, the `Origin` of each cell by column, and of each header.
    origins: dict[int, NDArray[np.int8]] = field(default_factory=dict)
    header_origins: dict[int, int] = field(default_factory=dict)
    #: For a wide table that was made long, the headers that are now the last column but one.
    spread: tuple[str, ...] = ()
    _distinct: dict[int, list[str] | None] = field(default_factory=dict, init=False, repr=False)

    @property
    def names(self) -> list[str]:
        return [name.strip() for name in self.header.cells]

    def having(self, at: int, origin: Origin) -> Mask:
        """Which cells of a column have this origin."""
        return self.origins[at] & origin.value > 0 if at in self.origins else np.zeros(len(self.lines), bool)

    def labels(self, at: int) -> list[str] | None:
        """The distinct cells of a column, or None if it has too many of them to be a column of labels."""
        if at not in self._distinct:
            few = len(self.columns[at][:GLANCE].unique()) <= GLANCE // 2
            found = self.columns[at].unique() if few else None
            self._distinct[at] = found.to_pylist() if found is not None and len(found) <= GLANCE else None
        return self._distinct[at]

    def tidied(self) -> Self:
        """The sheet without its empty rows, and without the space round its cells."""
        columns = [_trimmed(column) for column in self.columns]
        filled = [pc.binary_length(column).to_numpy() > 0 for column in columns]
        keep = np.logical_or.reduce(filled + [self.having(at, Origin.UNCALCULATED) for at in self.origins])
        if not keep.any():
            raise ValueError(f"There are no rows below the header in line {self.header.line}.")
        sheet = replace(self, columns=columns)
        return sheet if keep.all() else sheet.rows(np.flatnonzero(keep))

    def rows(self, rows: Indices) -> Self:
        columns = [column.take(pa.array(rows)) for column in self.columns]
        origins = {at: cells[rows] for at, cells in self.origins.items()}
        return replace(self, columns=columns, lines=self.lines[rows], origins=origins)

    def with_decimal(self, decimal: str) -> Self:
        """The sheet with a workbook's own numbers written with the mark that its text uses."""
        if not self.origins or decimal == ".":
            return self
        columns = [
            pc.if_else(self.having(at, Origin.NUMBER), pc.replace_substring(column, ".", decimal), column)
            for at, column in enumerate(self.columns)
        ]
        return replace(self, columns=columns)

    def refuse_summary(self, anywhere: bool = False) -> None:
        """A total below the data, or `anywhere` among it, reads like any row and would join the observations."""
        for at, column in enumerate(self.columns):
            others = (self.labels(at) or [column[0].as_py()]) if anywhere else []
            for label in [*others, column[-1].as_py()]:
                if not means(label, "SUMMARY", *["WHOLE"] * anywhere):
                    continue
                # Elsewhere a label that recurs is a category, as Total is beside Dissolved.
                count = pc.sum(pc.equal(column, label)).as_py()
                if count < len(column) if anywhere else count == 1:
                    template = (
                        "The row in line {line} is labelled {label}, so it looks like a summary of the others; leave "
                        "it out with `skip_lines`, or label it otherwise if it is an observation.{more}"
                    )
                    more = Message(" Or keep such lines apart with `by`.") if anywhere else ""
                    line = self.lines[pc.index(column, label).as_py()]
                    raise ValueError(Message(template, line=line, label=quoted(label), more=more))

    def refuse_uncalculated(self, columns: Iterable[int]) -> None:
        """Such a cell would be read as blank, and so perhaps as an open end."""
        for at in columns:
            if (cells := self.having(at, Origin.UNCALCULATED)).any():
                raise ValueError(
                    f"The formula in line {self.lines[cells.argmax()]}, under {quoted(self.names[at])}, has no value "
                    "that a spreadsheet has calculated; open the workbook in a spreadsheet program and save it."
                )


def _trimmed(column: Texts) -> Texts:
    # As signed bytes, spaces, controls and all that is not ASCII lie below "!". Most columns of values have none.
    plain = np.frombuffer(column.buffers()[2] or b"", np.int8).min(initial=127) >= ord("!")
    return column if plain else pc.utf8_trim_whitespace(column)
