"""Rewording messages about rows."""

import re
from typing import Any

#: Messages quote users' text with `repr`. A pattern that matches this first leaves that text as it is.
QUOTED = r"""(?<!\w)(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")"""


def renumbered(message: str, numbers: Any, word: str = "row") -> str:
    """The message with each row named by its entry in `numbers`: its place in all of the data, or its line in a file.

    >>> renumbered("The text 'row 0' in row 1.", [4, 6], "line")
    "The text 'row 0' in line 6."
    """

    def rename(found: re.Match[str]) -> str:
        return f"{word} {numbers[int(found[1])]}" if found[1] and int(found[1]) < len(numbers) else found[0]

    return re.sub(QUOTED + r"|\brow (\d+)", rename, message)
