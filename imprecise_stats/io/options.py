"""The options of `read_table`, and how they must fit together."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from ..messages import Message, argument
from .header import Search, find_column, listed
from .sheet import Sheet

#: Given as `qualifier` or `unit`, this says that no column is one, whatever it looks like.
NO_COLUMN = "none"


def says_none(option: str, value: object) -> bool:
    return option in ("qualifier", "unit") and isinstance(value, str) and value == NO_COLUMN


def as_search(wanted: list[str], header_line: Any, skip_lines: Any, wide: bool = False) -> Search:
    skipped = [] if skip_lines is None else list(skip_lines) if np.iterable(skip_lines) else [skip_lines]
    for name, lines in [("header_line", [header_line] * (header_line is not None)), ("skip_lines", skipped)]:
        if wrong := [line for line in lines if not (isinstance(line, Integral) and int(line) >= 1)]:
            template = "{name} has {line!r}; give the number of a line, counting from 1."
            raise ValueError(Message(template, name=argument(name), line=wrong[0]))
    return Search(wanted, header_line, set(skipped), wide)


def observation_names(column: Any, lower: Any, upper: Any, fuzzy: Any, counts: Any) -> list[str]:
    """The columns that hold the observations, of which there are none if they are to be found."""
    if (lower is None) != (upper is None):
        raise ValueError(Message("Give both `lower` and `upper`, or one `column` of notation."))
    if sum(choice is not None for choice in (column, lower, fuzzy, counts)) > 1:
        raise ValueError(Message("Give only one of `column`, `lower` with `upper`, `fuzzy` and `counts`."))
    if fuzzy is not None and (isinstance(fuzzy, str) or len(fuzzy) not in (3, 4)):
        raise ValueError(Message("`fuzzy` lists the three or four columns of the corners."))
    if isinstance(counts, str) and counts == "auto":
        return []
    if counts is not None:
        if isinstance(counts, str) or not np.iterable(counts) or not (headers := list(map(str, counts))):
            raise ValueError(Message('`counts` lists the headers of a wide table, or is "auto"; see also `weights`.'))
        return headers
    names = [name for name in (column, lower, upper, *(() if fuzzy is None else fuzzy)) if name is not None]
    if wrong := [name for name in names if not isinstance(name, str) or not name.strip()]:
        raise TypeError(f"{wrong[0]!r} is not the name of a column; give the text of its header.")
    return names


def check_together(names: list[str], counts: Any, options: dict[str, Any], convention: str | None) -> None:
    """Refuse the options that do not apply to the way in which the observations are laid out."""
    given = [name for name, value in options.items() if value is not None and not says_none(name, value)]
    for name in ("qualifier", "weights", "unit", "limit_unit"):
        if not isinstance(options[name], str | None):
            remedy = " For counts of your own, use `with_weights` on the data." * (name == "weights")
            raise TypeError(Message("{name} must be the name of a column.{remedy}", name=argument(name), remedy=remedy))
    if "limit_unit" in given and not isinstance(options["detection_limit"], str):
        raise ValueError(Message("`limit_unit` needs a column of limits; name it as `detection_limit`."))
    if counts is not None:
        layout, barred = "`counts`", ["qualifier", "weights"]
    elif len(names) == 2:
        layout, barred = "`lower` and `upper`", ["detection_limit", *["flags"] * ("qualifier" not in given)]
    else:
        layout, barred = "`fuzzy`", ["qualifier", "flags", "detection_limit", "convention"] * (len(names) > 2)
    if wrong := [name for name in [*given, *["convention"] * bool(convention)] if name in barred]:
        raise ValueError(Message("{name} does not go with {layout}.", name=argument(wrong[0]), layout=Message(layout)))
    if counts is None and len(names) == 2 and convention == "dilution":
        raise ValueError(Message('The "dilution" convention applies only to one `column`, or to `counts`.'))


def only_column(sheet: Sheet, taken: Iterable[str]) -> str:
    rest = set(filter(None, sheet.names)) - {find_column(sheet.names, name) for name in taken}
    if len(rest) != 1:
        template = (
            "The columns are {names}; say which hold the observations, with `column`, `lower` and `upper`, `fuzzy`, "
            "or `counts` for a wide table."
        )
        raise ValueError(Message(template, names=listed(sheet.names)))
    return rest.pop()
