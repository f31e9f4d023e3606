"""The library's messages in the command line's terms: lines for rows, and flags for keywords."""

import re
from collections.abc import Container, Iterator
from contextlib import contextmanager
from typing import Any

from ..data.messages import QUOTED, renumbered
from ..errors import ConvergenceError


def with_flags(message: str, options: Container[str]) -> str:
    """The message with each keyword that is one of the command's `options` spelled as its flag.

    >>> with_flags("Give `header_line`, not `rng`.", {"header_line"})
    'Give --header-line, not `rng`.'
    """

    def flag(found: re.Match[str]) -> str:
        return "--" + found[1].replace("_", "-") if found[1] and found[1] in options else found[0]

    return re.sub(QUOTED + r"|`(\w+)`", flag, message)


def with_lines(message: str, lines: Any) -> str:
    """The message with each row named by its line, which `lines` holds."""
    return renumbered(message, lines, "line")


@contextmanager
def naming_lines(lines: Any) -> Iterator[None]:
    """Reword the errors of a block of work on rows that came from these lines of a file."""
    try:
        yield
    except (ValueError, TypeError, ConvergenceError) as error:
        raise ValueError(with_lines(str(error), lines)) from error


def printable(text: object) -> str:
    """A user's text with its control characters spelled out, so that it cannot move a terminal's cursor."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", lambda found: repr(found[0])[1:-1], str(text))
