"""Observations, and the columns beside them, from a CSV, TSV or xlsx file."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..arrays import Indices
from ..errors import check_choice
from ..messages import Message
from .delimited import read_delimited
from .flags import Flags, without_words
from .frame import to_frame
from .header import Search, count_named, find_column
from .layouts import Columns
from .marks import find_decimal
from .observations import Roles, Rules, read_observations
from .options import NO_COLUMN, as_search, check_together, observation_names, only_column, says_none
from .reading import Reading, Table
from .sheet import Sheet
from .wide import lengthened, refuse_overlaps


def read_table(
    path: str | PathLike[str],
    *,
    column: str | None = None,
    lower: str | None = None,
    upper: str | None = None,
    fuzzy: Sequence[str] | None = None,
    counts: Sequence[str] | str | None = None,
    qualifier: str | None = None,
    flags: Mapping[Any, str] | None = None,
    weights: str | None = None,
    detection_limit: str | ArrayLike | None = None,
    unit: str | None = None,
    limit_unit: str | None = None,
    to_unit: str | None = None,
    by: str | Sequence[str] | None = None,
    convention: str | None = None,
    missing: str = "raise",
    missing_values: Iterable[Any] | None = None,
    decimal: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    header_line: int | None = None,
    skip_lines: Iterable[int] | None = None,
    sheet: str | None = None,
) -> Table:
    """Read observations, and the columns beside them, from a CSV, TSV or xlsx file.

    Give `column`, or `lower` and `upper`, or `fuzzy`, or `counts`; a file of one column needs none of them. Names
    match whatever their letter case and spaces, and may leave out a unit in brackets.

    Parameters
    ----------
    path : str or path-like
    column : str, optional
        A column of the notation that `Intervals.parse` reads.
    lower, upper : str, optional
        Two columns of bounds, in which one blank is an open end.
    fuzzy : sequence of str, optional
        The three or four columns of a fuzzy interval's corners, from left to right.
    counts : sequence of str, or "auto", optional
        The headers of a wide table, each a bracket or a dilution above its counts. "auto" takes every header that is
        notation. Each count becomes a row, beside the other cells of its line.
    qualifier : str, optional
        A column of flags, such as ``<`` or ``ND``. Beside two bounds, ``<`` opens the lower and ``>`` the upper. One
        that is not named is an error if it would change the rows, unless this is "none".
    flags : dict, optional
        What the file's own flags mean, as in ``{"TRUE": "<", "FALSE": "="}``. With no `qualifier`, they are looked
        for among the values.
    weights : str, optional
        A column of counts.
    detection_limit : str, float or array_like, optional
        The bound of cells such as ``ND``: a column, one number for all, or one for each filled row. Numbers are in
        the unit that the values are converted to.
    unit, limit_unit : str, optional
        Columns of units, for the values and for the detection limits. One that is not named is an error if its units
        differ. With ``unit="none"``, units are ignored.
    to_unit : str, optional
        The unit to convert to, such as "mg/L"; by default the commonest. Only metric prefixes are converted.
    by : str or sequence of str, optional
        Columns of labels. Units need agree, and are converted, only within their groups.
    convention, missing : str, optional
        As in `Intervals.parse`. "drop" also leaves out a blank count, and a ``>`` with no value or limit.
    missing_values : iterable, optional
        More words or codes for a missing cell, in every column but the `qualifier`.
    decimal, separator, encoding, header_line, sheet : optional
        Found from the file unless given. Lines count from 1. With ``separator=" "``, a run of spaces is one.
    skip_lines : iterable of int, optional
        Lines to leave out, such as a row of units under the header.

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
    names = observation_names(column, lower, upper, fuzzy, counts)
    extras = {"qualifier": qualifier, "weights": weights, "unit": unit, "limit_unit": limit_unit}
    check_together(names, counts, extras | {"detection_limit": detection_limit, "flags": flags}, convention)
    if isinstance(detection_limit, str):
        extras["detection_limit"], detection_limit = detection_limit, None
    named = {role: name for role, name in extras.items() if name and not says_none(role, name)}
    grouping, known = [by] if isinstance(by, str) else list(by or ()), Flags(flags)
    search = as_search([*names, *named.values()], header_line, skip_lines, wide=counts is not None)
    written, notes = _open(path, search, decimal, separator, encoding, sheet), list[str]()
    written.refuse_summary(anywhere=counts is not None and not grouping)

    def position(name: str) -> int:
        return written.names.index(find_column(written.names, name))

    if counts is None:
        owners = list(map(position, names or [only_column(written, named.values())]))
        roles = Roles(owners, **{role: position(name) for role, name in named.items()})
    else:
        written, notes = lengthened(written, names or None)
        last = len(written.columns) - 1
        roles = Roles([last - 1], weights=last, **{role: position(name) for role, name in named.items()})
    labels = list(map(position, grouping))
    written.refuse_uncalculated([*roles.used, *labels])
    found = without_words(written, missing_values, roles.qualifier)
    decimal = decimal or find_decimal(found, set(roles.used) - {roles.qualifier, roles.unit, roles.limit_unit})
    found = found.with_decimal(decimal)

    heed = {"heed_flags": qualifier != NO_COLUMN and counts is None, "heed_units": unit != NO_COLUMN}
    rules = Rules(
        known, convention, missing, detection_limit, to_unit, partial(_groups, found, labels, decimal), **heed
    )
    data, keep, changes = read_observations(Columns(found, written, decimal), roles, rules)
    if found.spread and not names and convention != "dilution":
        refuse_overlaps(found, data.support(), keep)
    kept = found if keep.all() else found.rows(np.flatnonzero(keep))
    spent = set(roles.used) - ({roles.unit} & set(labels))
    others, remarks = to_frame(kept, [at for at in range(len(found.columns)) if at not in spent], decimal)
    used = (*found.spread, *filter(None, (found.names[at] for at in roles.used)))
    dropped = tuple(np.setdiff1d(found.lines[~keep], kept.lines if found.spread else []).tolist())
    if found.spread and not keep.all():
        notes.append(f"Left out {np.count_nonzero(~keep):,} of the counts as missing.")
    return Table(
        data, others, Reading(used, *_layout(found), decimal, convention, dropped, (*changes, *notes, *remarks))
    )


def read_frame(
    path: str | PathLike[str],
    *,
    names: Sequence[str] = (),
    missing_values: Iterable[Any] | None = None,
    decimal: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    header_line: int | None = None,
    skip_lines: Iterable[int] | None = None,
    sheet: str | None = None,
) -> tuple[pd.DataFrame, Reading]:
    """Read all of a file's columns as `read_table` reads the other ones, and tell how the file was taken.

    A column of notation stays text, which `Intervals.parse` reads with the reading's `decimal`. `names` lists words
    that may name columns, such as those of a formula. They help to find the header, and a column that matches one comes
    back under that spelling. The other options are those of `read_table`.

    Examples
    --------
    >>> frame, reading = read_frame("examples/wells.csv")
    >>> list(frame.columns), reading.decimal
    (['site', 'lead'], '.')
    """
    found = _open(path, as_search(list(names), header_line, skip_lines), decimal, separator, encoding, sheet)
    found.refuse_summary()
    found.refuse_uncalculated(at for at, name in enumerate(found.names) if not names or count_named([name], names))
    found = without_words(found, missing_values, None)
    decimal = decimal or find_decimal(found, range(len(found.columns)))
    frame, notes = to_frame(found.with_decimal(decimal), range(len(found.columns)), decimal)
    spelled = {find_column(frame, name): name for name in names if count_named(frame, [name])}
    return frame.rename(columns=spelled | {name: name for name in names}), Reading(
        (), *_layout(found), decimal, notes=notes
    )


def _open(
    path: str | PathLike[str],
    search: Search,
    decimal: str | None,
    separator: str | None,
    encoding: str | None,
    sheet: str | None,
) -> Sheet:
    check_choice("decimal", decimal, None, ".", ",")
    if separator is not None and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0'):
        raise ValueError(
            Message("`separator` is {separator!r}; give one character, such as ';' or a tab.", separator=separator)
        )
    content = Path(path).expanduser().read_bytes()
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError("The file is an old or password-protected workbook; save it as plain xlsx or as CSV.")
    if content.startswith(b"PK\x03\x04"):
        from .workbook import read_workbook  # openpyxl is slow to load.

        return read_workbook(content, search, sheet).tidied()
    if sheet is not None:
        raise ValueError(Message("`sheet` is {sheet!r}, but the file is not a workbook; leave it out.", sheet=sheet))
    return read_delimited(content, search, separator, encoding).tidied()


def _layout(sheet: Sheet) -> tuple[int, str | None, str | None, str | None]:
    return sheet.header.line, sheet.separator, sheet.encoding, sheet.title


def _groups(sheet: Sheet, labels: list[int], decimal: str) -> Indices:
    """Each row's group, as the labels come back in `others`."""
    frame = to_frame(sheet, labels, decimal)[0]
    if not len(frame.columns):
        return np.zeros(len(sheet.lines), np.intp)
    return np.asarray(frame.groupby([frame[name].to_numpy() for name in frame], dropna=False).ngroup(), np.intp)
