"""Columns that say something about another column's values, such as their signs or units, and were not named."""

import re
from collections.abc import Callable, Collection, Sequence

import numpy as np
import pyarrow.compute as pc

from ..arrays import Mask
from ..data.cells import Cells, as_column, read_cells
from ..data.grammar import FLAGS_ABOVE, FLAGS_BELOW, Kind, read_qualifier
from ..data.notation import quoted
from ..data.units import is_unit
from ..data.vocabulary import means
from ..messages import Message
from .header import without_unit
from .sheet import GLANCE, Sheet

#: A column of flags or of units has few distinct cells, which are short, and hardly any of them numbers.
_MOST_LABELS, _LONGEST_LABEL, _MOST_CODES = 200, 60, 12
_LIMIT = "limit"  # In a header's stem, this stands for any word for one.
_ROLES = ("FLAG_NAME", "STATUS_NAME", "UNIT_NAME", "VALUE_NAME", "FILLER")


def unit_column(sheet: Sheet, owners: Sequence[int], used: Collection[int], apart: bool = False) -> int | None:
    """The column that holds the units of the `owners`, and the nearest after them if there are several.

    With `apart`, as for limits that may share the values' units, its header or its place must show that it is theirs.
    """
    if not (candidates := [at for at in _unused(sheet, used) if _holds_units(sheet, at)]):
        return None
    found = _belonging(sheet, candidates, owners, list(map(_stem, sheet.names)), apart)
    return min(found, key=lambda at: (at < owners[0], abs(at - owners[0])), default=None)


def refuse_unnamed_flags(sheet: Sheet, cells: Cells, owners: Sequence[int], used: Collection[int]) -> None:
    """Refuse a column of signs or of status that would open an end which the values leave closed."""
    doubts = {at: _doubts(sheet, at, cells, sheet.names[owners[0]]) for at in _unused(sheet, used)}
    flagging = {at: rows for at, rows in doubts.items() if rows is not None}
    if not flagging:
        return
    # A flag such as "below LOD" speaks of the values, and not of the column of limits.
    stems = [_stem(name) - ({_LIMIT} if at in flagging else set()) for at, name in enumerate(sheet.names)]
    for at in _belonging(sheet, list(flagging), owners, stems):
        if (rows := flagging[at]).any():
            template = (
                "The column {name} seems to tell which values are censored: it is {flag} in line {line}, where "
                '{owner} does not show that. Name it as `qualifier`, or set `qualifier` to "none" if it does not.'
            )
            row, owner = int(rows.argmax()), quoted(sheet.names[owners[0]])
            name, flag = quoted(sheet.names[at] or f"column {at + 1}"), quoted(sheet.columns[at][row].as_py())
            raise ValueError(Message(template, name=name, flag=flag, line=sheet.lines[row], owner=owner))


def _doubts(sheet: Sheet, at: int, cells: Cells, owner: str) -> Mask | None:
    """The rows that a column would change, or None if it is no column of flags."""
    name, labels = sheet.names[at], _labels(sheet, at)
    if _names(name, "REGION_NAME") and all(re.fullmatch("[A-Z]{2}", label) for label in labels):
        return None  # ND is North Dakota.
    # "Status" and "below LOD" may speak of the values, but "smoking status" and "below poverty" do not.
    plain = all(means(word, "LIMIT_NAME", "EVENT_NAME") for word in _stem(name) - _stem(owner))

    def where(test: Callable[[str], object]) -> Mask:
        chosen = as_column(list(filter(test, labels)))
        return np.asarray(pc.is_in(sheet.columns[at], chosen).to_numpy(zero_copy_only=False))

    censoring = _names(name, "CENSORING_NAME")
    # Tables of reliability head their failures and suspensions F/S, or "F or S".
    outcome = (plain and _names(name, "EVENT_NAME")) or {"f", "s"} <= set(_words(name))
    events = censoring or (outcome and _names(owner, "TIME_NAME"))
    limit_flag = _names(name, "FLAG_NAME") and _LIMIT in _stem(name)
    detects = (plain and (limit_flag or _names(name, "DETECTION_NAME"))) or _words(name) == ["d", *_words(owner)]
    # Which answer means censored is not known, but the values that are read as exact should all have the same one.
    if (events or detects) and all(means(label, "YES", "NO") for label in labels):
        exact, yes = cells.of(Kind.EXACT), where(lambda label: means(label, "YES"))
        return np.asarray(exact & yes & ((exact & ~yes).any() or (censoring and exact.all())))
    if events and all(means(label, "STATUS_CODE") for label in labels):
        exact = cells.of(Kind.EXACT)
        first = sheet.columns[at][int(exact.argmax())].as_py()
        return np.asarray(exact & np.asarray(pc.not_equal(sheet.columns[at], first)))
    if not _holds_flags(labels, _names(name, "FLAG_NAME"), plain and _names(name, "STATUS_NAME")):
        nondetects = [label for label in labels if read_qualifier(label) in (Kind.NOT_DETECTED, Kind.NOT_QUANTIFIED)]
        if not (nondetects and _mostly_flags(labels) and _are_limits(cells, where(nondetects.__contains__))):
            return None
    # An interval from 0 is how many write a value that is censored on the left.
    closed_below = np.isfinite(cells.lower) & ~((cells.lower == 0) & (cells.upper > 0)) | cells.of(Kind.MISSING)
    return np.asarray(
        (where(_says_below) & closed_below)
        | (where(lambda label: read_qualifier(label) in FLAGS_ABOVE) & np.isfinite(cells.upper))
        | (where(_says_censored) & cells.of(Kind.EXACT))
    )


def _holds_flags(labels: list[str], named_flags: bool, named_status: bool) -> bool:
    """Signs speak for themselves. Words such as U, Below and Left need a header or other words that bear them out."""
    if not any(_says_below(label) or read_qualifier(label) in FLAGS_ABOVE or _says_censored(label) for label in labels):
        return False
    if named_flags or (_mostly_flags(labels) and ("=" in labels or {"U", "J"} <= set(labels))):
        return True
    if any(means(label, "SIGN") for label in labels):
        return not any(re.fullmatch(r"[0-9.,]+", label) for label in labels)
    if any("censored" in label.casefold() and len(label.split()) < 3 for label in labels):
        return True
    known = all(read_qualifier(label) != Kind.UNKNOWN_FLAG or _says_censored(label) for label in labels)
    phrases = [label for label in labels if len(label) > len("none")]
    if any(means(label, "LEFT", "RIGHT") for label in labels):
        return known and (named_status or any(means(label, "MEASURED") for label in phrases))
    return named_status and (known or any(means(label, "ND", "NQ") for label in labels))


def _says_below(label: str) -> bool:
    return read_qualifier(label) in FLAGS_BELOW or means(label, "NONDETECT_AMONG_CODES")


def _says_censored(label: str) -> bool:
    return label.casefold() == "censored"


def _mostly_flags(labels: list[str]) -> bool:
    return 2 * sum(read_qualifier(label) != Kind.UNKNOWN_FLAG for label in labels) > len(labels)


def _are_limits(cells: Cells, flagged: Mask) -> bool:
    """Whether the flagged values are blank or the least of all, as detection limits would be."""
    given = cells.of(Kind.EXACT)
    return bool((given & ~flagged).any()) and (
        cells.upper.max(where=given & flagged, initial=-np.inf) <= cells.upper[given & ~flagged].min()
    )


def _holds_units(sheet: Sheet, at: int) -> bool:
    labels, named = _labels(sheet, at), _names(sheet.names[at], "UNIT_NAME")
    # S, M and L are sizes, so a column with another header must show units that can be nothing else.
    units = [label for label in labels if is_unit(label) and (len(label) > 1 if named else "/" in label)]
    return bool(units) and (2 * len(units) >= len(labels) or (named and any("/" in unit for unit in units)))


def _belonging(
    sheet: Sheet, candidates: list[int], owners: Sequence[int], stems: list[set[str]], apart: bool = False
) -> list[int]:
    """The candidates that may speak of the `owners`: by their headers, or else as the only one or the nearest."""
    if named := [at for at in candidates if any(stems[at] == stems[owner] for owner in owners)]:
        return named
    if named := [at for at in candidates if stems[at] and any(stems[at] < stems[owner] for owner in owners)]:
        return named
    rivals = [at for at in range(len(stems)) if at not in (*owners, *candidates)]

    def claims(rival: int, at: int) -> bool:
        name, stem = sheet.names[rival], stems[rival]
        if stems[at]:
            fits = stems[at] == stem or (stems[at] < stem and not _names(name, "IDENTIFIER_NAME"))
        else:
            # With no word of its own, as in Units, a header can only be claimed by one such as Result.
            within = not stem and set() < set(_words(name)) < set(_words(sheet.names[at]))
            fits = within or (not stem and _names(name, "VALUE_NAME"))
        return fits and _holds_values(sheet, rival)

    free = [at for at in candidates if not any(claims(rival, at) for rival in rivals)]
    beside = [at for at in free if at - 1 in owners or at + 1 in owners]
    if apart:
        return [at for at in free if at - 1 in owners]
    # A header that recurs, as Q does after each substance, serves only its neighbour.
    alone = len(free) == 1 and (not sheet.names[free[0]] or sheet.names.count(sheet.names[free[0]]) == 1)
    return free if alone else beside or [at for at in free if not _beside_values(sheet, at)]


def _beside_values(sheet: Sheet, at: int) -> bool:
    return any(_holds_values(sheet, other) for other in (at - 1, at + 1) if 0 <= other < len(sheet.columns))


def _holds_values(sheet: Sheet, at: int) -> bool:
    cells = read_cells(sheet.columns[at][:GLANCE], ".")
    values = (cells.kind < Kind.MISSING) | cells.of(Kind.OTHER_MARK)
    return bool(np.count_nonzero(values) >= np.count_nonzero(~values & cells.bad))


def _unused(sheet: Sheet, used: Collection[int]) -> list[int]:
    return [at for at in range(len(sheet.columns)) if at not in used and _labels(sheet, at)]


def _labels(sheet: Sheet, at: int) -> list[str]:
    """The distinct filled cells of a column, or none if they cannot be flags or units."""
    labels = sheet.labels(at) or []
    if len(labels) > _MOST_LABELS or sum(label[-1:].isdigit() for label in labels) > _MOST_CODES:
        return []
    return [label for label in labels if 0 < len(label) <= _LONGEST_LABEL and not means(label, "MISSING")]


def _words(name: str) -> list[str]:
    """The words of a header, which a capital letter or a digit may start."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-zA-Z])", " ", name.replace("<", " below "))
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


def _names(name: str, meaning: str) -> bool:
    return any(means(word, meaning) for word in _words(name))


def _stem(name: str) -> set[str]:
    """The words of a header that tell what it is about, and not what part of a measurement it holds."""
    # In the pair r07 and v07, the letter tells the part and the number the substance.
    words = _words(re.sub(r"^[^\W\d](?=\d+$)", "", without_unit(name)))
    return {_LIMIT if means(word, "LIMIT_NAME") else word for word in words if not means(word, *_ROLES)}
