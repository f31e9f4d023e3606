"""Bringing a file's values, bounds and detection limits to one unit."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ..arrays import Indices, Mask
from ..data.cells import Cells
from ..data.grammar import read_shape
from ..data.notation import quoted
from ..data.units import is_unit, read_unit, scaled
from ..data.vocabulary import means
from ..messages import Message, argument
from .sheet import Sheet

_IN_BRACKETS = re.compile(r"[(\[]([^()\[\]]+)[)\]]\s*$")
_AT_THE_END = re.compile(r"(?i)(?<![^\W_])((?:mc|[kmuµμnp])?(?:g|mol))(?:[/_. ]|[_. ]per[_. ])?([kmd]?[lg])$")


@dataclass(frozen=True)
class Measured:
    """A column of numbers, and where its units stand."""

    at: int
    cells: Cells
    #: The rows whose numbers count.
    rows: Mask
    #: A column of units. If the user did not name it, `option` is the argument that would.
    units: int | None = None
    option: str | None = None


def in_one_unit(
    sheet: Sheet, parts: list[Measured], to_unit: str | None, groups: Callable[[], Indices]
) -> tuple[list[Cells], list[str]]:
    """The cells of each part in `to_unit`, or else in the commonest unit of each group, and notes that say so.

    A part with no unit of its own has that of the first part, row by row.
    """
    spellings: dict[str, int] = {"": 0}
    codes = [_codes(sheet, part, spellings) for part in parts]
    names, units = list(spellings), [read_unit(name) for name in spellings]
    if to_unit and not np.any(codes[0]):
        template = "The file states no unit for {name}, so `to_unit` cannot apply; name its column as `unit`."
        raise ValueError(Message(template, name=quoted(sheet.names[parts[0].at])))
    if len(set(units[1:])) < 2 and not to_unit:
        return [part.cells for part in parts], []
    # Spellings of one unit share the code of the first.
    same = np.array([units.index(unit) for unit in units])
    table = same[np.array([np.broadcast_to(code, len(sheet.lines)) for code in codes])]
    table = np.where(table > 0, table, table[0]) if table[0].any() else table
    counted, powers, changes = np.array([part.rows for part in parts]), np.zeros(table.shape, int), Counter[str]()

    for rows in _members(groups()):
        found, matter = table[:, rows], counted[:, rows]
        # The values decide, and the limits only in a group that has nothing else.
        stated = [code[mask & (code > 0)] for code, mask in zip(found, matter, strict=True)]
        if not (present := np.unique(np.concatenate(stated))).size:
            present = np.unique(found[found > 0])
        if not present.size or (len(present) == 1 and not to_unit):
            continue
        own = next((code for code in stated if code.size), present)
        target = to_unit or names[np.bincount(own).argmax()]
        for part, code, mask, power in zip(parts, found, matter, powers, strict=True):
            for one in np.unique(code[mask]).tolist():
                here = rows[mask & (code == one)]
                if not one and len(np.unique(own)) > 1:
                    raise ValueError(
                        f"The value in line {sheet.lines[here[0]]}, under {quoted(sheet.names[part.at])}, has no "
                        "unit, and the others have several; fill it in."
                    )
                name = names[one or own[0]]
                if (unit := read_unit(name)) != (goal := read_unit(target)):
                    _check(sheet, part, here[0], name, target, asked=bool(to_unit) and len(present) == 1)
                    power[here] = unit.power - goal.power
                    changes[f"from {name} to {target}"] += len(here)
    note = ", and ".join(f"{count:,} {change}" for change, count in changes.most_common(5))
    note += ", and more" * (len(changes) > 5)
    converted = [_converted(part.cells, power) for part, power in zip(parts, powers, strict=True)]
    return converted, [Message("Values converted: {conversions}.", conversions=note)] * bool(changes)


def header_unit(name: str) -> str:
    """The unit that a header states, if any.

    >>> header_unit("Lead (µg/L)"), header_unit("lead_mg_l"), header_unit("Lead (total)")
    ('µg/L', 'mg/l', '')
    """
    # Alone, L and U are as likely to stand for lower and upper.
    if (found := _IN_BRACKETS.search(name)) and is_unit(found[1]) and found[1].casefold() not in ("l", "u"):
        return found[1].strip()
    return f"{found[1]}/{found[2]}" if (found := _AT_THE_END.search(name)) else ""


def _codes(sheet: Sheet, part: Measured, spellings: dict[str, int]) -> Indices | int:
    """Each row's unit, as its entry in `spellings`: from its column of units, or else the cells or the header."""
    in_cells, in_header = _with_digits(part.cells.unit), header_unit(sheet.names[part.at])
    own = in_cells or in_header
    if part.units is None:
        _check_cells(sheet, part, [in_header], "the header")
        return spellings.setdefault(own, len(spellings))
    distinct = sheet.columns[part.units].dictionary_encode()
    labels = [own if means(label, "MISSING") else label for label in distinct.dictionary.to_pylist()]
    _check_cells(sheet, part, labels, f"the column {quoted(sheet.names[part.units])}")
    codes = np.array([spellings.setdefault(label, len(spellings)) for label in labels])
    return np.asarray(codes[distinct.indices.cast(pa.int64()).to_numpy()])


def _with_digits(unit: str) -> str:
    """A unit as the grammar gives it, whose digits are all 0, as it is written."""
    return unit.replace("000", "100").replace("m0", "m3")


def _check_cells(sheet: Sheet, part: Measured, units: list[str], source: str) -> None:
    """Refuse cells such as "6 months" where the header, or the column of units, says something else."""
    if not (own := _with_digits(part.cells.unit)):
        return
    several = len(set(map(read_unit, units))) > 1
    for unit in units:
        # The grammar gives yrs and years one spelling. A unit that it does not know may be the cells' in other words.
        known = _with_digits(read_shape(re.sub("[0-9]", "0", f"0 {unit}"), ".").unit)
        if (known or several) and read_unit(known or unit) != read_unit(own):
            template = (
                "Cells under {name} state the unit {own}, and {source} {unit}; write them in one unit, or set `unit` "
                'to "none" to ignore units.'
            )
            name = quoted(sheet.names[part.at])
            raise ValueError(Message(template, name=name, own=quoted(own), source=source, unit=quoted(unit)))


def _check(sheet: Sheet, part: Measured, row: int, unit: str, target: str, asked: bool) -> None:
    """Refuse a conversion that cannot be made, or that rests on a column which was only guessed to hold the units."""
    where = {
        "name": quoted(sheet.names[part.at if part.units is None else part.units]),
        "line": sheet.lines[row],
        "unit": quoted(unit),
        "target": quoted(target),
    }
    if read_unit(unit).base != read_unit(target).base:
        template = (
            "The column {name} gives the unit {unit} in line {line}, which differs from {target} by more than a metric "
            'prefix. Keep such rows apart with `by`, or convert them first; set `unit` to "none" to ignore units.'
        )
        raise ValueError(Message(template, **where))
    if part.option and not asked:
        template = (
            "The column {name} gives the unit {unit} in line {line}, where other values are in {target}. Name it as "
            '{option} to convert them, or keep them apart with `by`; set `unit` to "none" to ignore units.'
        )
        raise ValueError(Message(template, **where, option=argument(part.option)))


def _members(groups: Indices) -> list[Indices]:
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])


def _converted(cells: Cells, powers: Indices) -> Cells:
    lower, upper = cells.lower.copy(), cells.upper.copy()
    for power in np.unique(powers[powers != 0]).tolist():
        rows = powers == power
        lower[rows], upper[rows] = scaled(lower[rows], power), scaled(upper[rows], power)
    return replace(cells, lower=lower, upper=upper, last_place=(cells.last_place + powers).astype(np.int16), unit="")
