"""Observations, and the columns beside them, from a CSV, TSV or xlsx file."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import pandas as pd
from numpy.typing import ArrayLike

from ..data.fuzzy import FuzzyIntervals
from ..data.intervals import Intervals
from ..errors import check_choice
from ..messages import Message
from .delimited import read_delimited
from .frame import to_frame
from .layouts import Columns
from .marks import find_decimal
from .reading import Reading, Table
from .sheet import Sheet, count_named, find_column, listed
from .workbook import read_workbook


def read_table(
    path: str | PathLike[str],
    *,
    column: str | None = None,
    lower: str | None = None,
    upper: str | None = None,
    fuzzy: Sequence[str] | None = None,
    qualifier: str | None = None,
    weights: str | None = None,
    detection_limit: str | ArrayLike | None = None,
    convention: str | None = None,
    missing: str = "raise",
    decimal: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    header_line: int | None = None,
    sheet: str | None = None,
) -> Table:
    """Read observations, and the columns beside them, from a CSV, TSV or xlsx file.

    Give `column`, or `lower` and `upper`, or `fuzzy`; a file of one column needs none of them. Names match whatever
    their letter case and spaces, and may leave out a unit in brackets.

    Parameters
    ----------
    path : str or path-like
    column : str, optional
        A column of the notation that `Intervals.parse` reads.
    lower, upper : str, optional
        Two columns of bounds, in which one blank is an open end.
    fuzzy : sequence of str, optional
        The three or four columns of a fuzzy interval's corners, from left to right.
    qualifier : str, optional
        A column of flags, such as ``<`` or ``ND``, for the values in `column`.
    weights : str, optional
        A column of counts.
    detection_limit : str, float or array_like, optional
        The upper bound of non-detects: a column, one number for all, or one for each filled row.
    convention, missing : str, optional
        As in `Intervals.parse`.
    decimal, separator, encoding, header_line, sheet : optional
        Found from the file unless given. Lines count from 1.

    Returns
    -------
    Table
        Unpacks as the observations and a DataFrame of the other columns, indexed by line. Its `reading` tells how the
        file was taken.

    Examples
    --------
    >>> data, others = read_table("examples/wells.csv", column="lead")
    >>> len(data), list(others.columns)
    (72, ['site'])
    """
    names = _observation_names(column, lower, upper, fuzzy, qualifier, detection_limit, convention)
    extras = [name for name in (qualifier, weights, detection_limit) if isinstance(name, str)]
    if not all(isinstance(name, str | None) for name in (qualifier, weights)):
        raise TypeError(Message("`qualifier` and `weights` name columns; for counts of your own, use `with_weights`."))
    found = _open(path, names + extras, decimal, separator, encoding, header_line, sheet)
    names = names or [_only_column(found, extras)]
    at = {name: found.names.index(find_column(found.names, name)) for name in names + extras}
    chosen = [at[name] for name in names]
    decimal = decimal or find_decimal(found, {at[name] for name in at if name != qualifier})
    found = found.with_decimal(decimal)
    columns = Columns(found, decimal)

    data: Intervals | FuzzyIntervals
    if fuzzy is not None:
        data, keep = columns.fuzzy(chosen, missing)
    elif lower is not None:
        data, keep = columns.intervals(columns.bounds(*chosen), chosen, None, convention, missing)
    else:
        shown = [*chosen, at[qualifier]] if qualifier else chosen
        cells = columns.qualified(*shown) if qualifier else columns.notation(*shown)
        limit = columns.limits(at[detection_limit], cells) if isinstance(detection_limit, str) else detection_limit
        data, keep = columns.intervals(cells, shown, limit, convention, missing)

    kept = found if keep.all() else found.rows(keep)
    if weights:
        data = data.with_weights(Columns(kept, decimal).counts(at[weights]))
    others, notes = to_frame(kept, sorted(set(range(len(found.columns))) - set(at.values())), decimal)
    used, dropped = tuple(found.names[one] for one in at.values()), tuple(found.lines[~keep].tolist())
    return Table(data, others, Reading(used, *_layout(found), decimal, convention, dropped, notes))


def read_frame(
    path: str | PathLike[str],
    *,
    names: Sequence[str] = (),
    decimal: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    header_line: int | None = None,
    sheet: str | None = None,
) -> tuple[pd.DataFrame, Reading]:
    """Read all of a file's columns as `read_table` reads the other ones, and tell how the file was taken.

    A column of notation stays text, which `Intervals.parse` reads with the reading's `decimal`. `names` lists words
    that may name columns, such as those of a formula. They help to find the header, and a column that matches one comes
    back under that spelling.

    Examples
    --------
    >>> frame, reading = read_frame("examples/wells.csv")
    >>> list(frame.columns), reading.decimal
    (['site', 'lead'], '.')
    """
    found = _open(path, list(names), decimal, separator, encoding, header_line, sheet)
    decimal = decimal or find_decimal(found, range(len(found.columns)))
    frame, notes = to_frame(found.with_decimal(decimal), range(len(found.columns)), decimal)
    spelled = {find_column(frame, name): name for name in names if count_named(frame, [name])}
    return frame.rename(columns=spelled | {name: name for name in names}), Reading(
        (), *_layout(found), decimal, notes=notes
    )


def _open(
    path: str | PathLike[str],
    wanted: list[str],
    decimal: str | None,
    separator: str | None,
    encoding: str | None,
    header_line: int | None,
    sheet: str | None,
) -> Sheet:
    check_choice("decimal", decimal, None, ".", ",")
    if separator is not None and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0'):
        raise ValueError(
            Message("`separator` is {separator!r}; give one character, such as ';' or a tab.", separator=separator)
        )
    if header_line is not None and not (isinstance(header_line, int) and header_line >= 1):
        template = "`header_line` is {header_line!r}; give the number of a line, counting from 1."
        raise ValueError(Message(template, header_line=header_line))
    content = Path(path).expanduser().read_bytes()
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError("The file is an old or password-protected workbook; save it as plain xlsx or as CSV.")
    if content.startswith(b"PK\x03\x04"):
        return read_workbook(content, wanted, header_line, sheet).tidied()
    if sheet is not None:
        raise ValueError(Message("`sheet` is {sheet!r}, but the file is not a workbook; leave it out.", sheet=sheet))
    return read_delimited(content, wanted, header_line, separator, encoding).tidied()


def _layout(sheet: Sheet) -> tuple[int, str | None, str | None, str | None]:
    return sheet.header.line, sheet.separator, sheet.encoding, sheet.title


def _observation_names(
    column: str | None,
    lower: str | None,
    upper: str | None,
    fuzzy: Sequence[str] | None,
    qualifier: str | None,
    detection_limit: object,
    convention: str | None,
) -> list[str]:
    """The columns that hold the observations, once the options are seen to fit together."""
    if (lower is None) != (upper is None):
        raise ValueError(Message("Give both `lower` and `upper`, or one `column` of notation."))
    if sum(choice is not None for choice in (column, lower, fuzzy)) > 1:
        raise ValueError(Message("Give only one of `column`, `lower` with `upper`, and `fuzzy`."))
    if fuzzy is not None and (isinstance(fuzzy, str) or len(fuzzy) not in (3, 4) or convention):
        raise ValueError(Message("`fuzzy` lists the three or four columns of the corners, and takes no `convention`."))
    if (lower is not None or fuzzy is not None) and (
        qualifier or detection_limit is not None or convention == "dilution"
    ):
        raise ValueError(
            Message('`qualifier`, `detection_limit` and the "dilution" convention apply only to one `column`.')
        )
    names = [name for name in (column, lower, upper, *(() if fuzzy is None else fuzzy)) if name is not None]
    if wrong := [name for name in names if not isinstance(name, str) or not name.strip()]:
        raise TypeError(f"{wrong[0]!r} is not the name of a column; give the text of its header.")
    return names


def _only_column(sheet: Sheet, taken: list[str]) -> str:
    rest = set(filter(None, sheet.names)) - {find_column(sheet.names, name) for name in taken}
    if len(rest) != 1:
        template = (
            "The columns are {names}; say which hold the observations, with `column`, `lower` and `upper`, or `fuzzy`."
        )
        raise ValueError(Message(template, names=listed(sheet.names)))
    return rest.pop()
