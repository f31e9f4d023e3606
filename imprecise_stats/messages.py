"""Messages that keep the data they were made from, so that a caller can word them again without reading their text."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Container, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any, Self, SupportsInt


@dataclass(frozen=True, eq=False)
class RowList:
    """Positions of rows, as a field of a `Message`.

    >>> str(RowList([2])), str(RowList(range(4), most=2))
    ('row 2', 'row 0, row 1 and 2 more')
    """

    positions: Collection[SupportsInt]
    most: int = 5
    word: str = "row"

    def __str__(self) -> str:
        named = ", ".join(f"{self.word} {row}" for row in islice(self.positions, self.most))
        return named if len(self.positions) <= self.most else f"{named} and {len(self.positions) - self.most:,} more"


class Message(str):
    """A string made by `str.format` from a template and its fields, both of which it keeps.

    The template is the library's own text, in which backticks mark the name of an argument. Users' text belongs in
    the fields, where nothing rewrites it. A field may be a `RowList`, or another message.

    >>> message = Message("The text {cell!r} in {rows} needs `missing`.", cell="row 0", rows=RowList([1]))
    >>> message, message.rows
    ("The text 'row 0' in row 1 needs `missing`.", (1,))
    >>> with_flags(renumbered(message, [4, 6], "line"), {"missing"})
    "The text 'row 0' in line 6 needs --missing."
    """

    template: str
    fields: dict[str, Any]

    def __new__(cls, template: str, /, **fields: Any) -> Self:
        message = super().__new__(cls, template.format(**fields))
        message.template, message.fields = template, fields
        return message

    def __reduce__(self) -> tuple[Callable[[], Message], tuple[()]]:
        return partial(Message, self.template, **self.fields), ()

    @property
    def rows(self) -> tuple[int, ...]:
        """The positions of all the rows that it concerns, including those that the text leaves out for brevity."""
        return tuple(dict.fromkeys(map(int, self._positions())))

    def _positions(self) -> Iterator[SupportsInt]:
        for field in self.fields.values():
            yield from field.positions if isinstance(field, RowList) else getattr(field, "_positions", tuple)()


def message_of(error: BaseException) -> str:
    """The message that an exception was raised with. `str(error)` would drop its fields."""
    return error.args[0] if error.args and isinstance(error.args[0], Message) else str(error)


def renumbered(message: Any, numbers: Any, word: str = "row") -> Any:
    """The message with each row named by its entry in `numbers`: its place in all the data, or its line in a file."""
    if isinstance(message, RowList):
        # A row that is already named by its line is no position in `numbers`.
        if message.word != "row":
            return message
        return replace(message, positions=[int(numbers[int(row)]) for row in message.positions], word=word)
    if not isinstance(message, Message):
        return message
    return Message(message.template, **{name: renumbered(part, numbers, word) for name, part in message.fields.items()})


def with_flags(message: Any, options: Container[str]) -> Any:
    """The message with each argument that is one of a command's `options` spelled as its flag."""
    if not isinstance(message, Message):
        return message

    def flag(found: re.Match[str]) -> str:
        return "--" + found[1].replace("_", "-") if found[1] in options else found[0]

    fields = {name: with_flags(part, options) for name, part in message.fields.items()}
    return Message(re.sub(r"`(\w+)`", flag, message.template), **fields)


def joined(parts: Iterable[str], joint: str = " ") -> Message:
    """One message made of several, each of which keeps its fields."""
    fields = {f"part{at}": part for at, part in enumerate(parts)}
    return Message(joint.join(f"{{{name}}}" for name in fields), **fields)


def argument(name: str) -> Message:
    """The name of an argument as a field, for a message that can be about any of several."""
    return Message("`" + name.replace("{", "{{").replace("}", "}}") + "`")
