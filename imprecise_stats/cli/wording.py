"""Text for a terminal: errors that name the lines of a file, and users' labels made safe to print."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import ConvergenceError
from ..messages import message_of, renumbered


@contextmanager
def naming_lines(lines: Any) -> Iterator[None]:
    """Reword the errors of a block of work on rows that came from these lines of a file."""
    try:
        yield
    except (ValueError, TypeError, ConvergenceError) as error:
        raise ValueError(renumbered(message_of(error), lines, "line")) from error


def printable(text: object) -> str:
    """A user's text with its control characters spelled out, so that it cannot move a terminal's cursor."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", lambda found: repr(found[0])[1:-1], str(text))
