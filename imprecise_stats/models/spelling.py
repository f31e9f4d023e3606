"""The text of a formula: names that neither Python nor formulaic can take as they are, the dot, and powers.

Each such name is replaced by an alias before formulaic sees it, and put back in whatever the user is shown.
"""

import ast
import keyword
import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np

#: A letter that marks the aliases, and the labels that formulaic would skip for their leading underscores.
MARK = "ǂ"
_TEXT = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_KEYWORDS = "|".join(filter(str.islower, keyword.kwlist))
_NAME = re.compile(
    rf"`(?P<ticked>[^`]*)`|(?<![\w.])Q\(\s*(?P<quoted>{_TEXT})\s*\)|(?P<text>{_TEXT})"
    rf"|(?<=[(,])\s*(?P<keyword>{_KEYWORDS})\s*(?=[,)])|(?<![\w.])(?P<word>[^\W\d]\w*)"
)
_DOT = re.compile(rf"{_TEXT}|(?P<dot>(?<![\w.)\]])\.(?![\w.]))")
_PIECE = re.compile(rf"{_TEXT}|(?P<open>[\w.]*[(\[{{])|(?P<close>[)\]}}])|[\w.]+|(?:\^|\*\*)\s*(?P<power>[\d.]+)")
_ALIAS = re.compile(rf"(?P<whole>(?<![^:]){MARK}\d+{MARK}(?![^:\[]))|{MARK}\d+{MARK}|{MARK}(?=__)")


class FormulaError(ValueError):
    """The formula cannot be parsed, or its arithmetic fails."""


class Spelling:
    """The aliases of one formula.

    >>> spelling = Spelling()
    >>> spelling.aliased("log(`dose (µg)`) + `1`")
    'log(ǂ0ǂ) + ǂ1ǂ'
    >>> spelling.restored("log(ǂ0ǂ):ǂ1ǂ"), spelling.name("ǂ0ǂ")
    ('log(`dose (µg)`):1', 'dose (µg)')
    """

    def __init__(self) -> None:
        #: For each alias, the column's name and how it is written within a call.
        self._aliases: dict[str, tuple[str, str]] = {}

    def aliased(self, formula: str) -> str:
        return _NAME.sub(self._replace, formula)

    def with_dot_as(self, columns: Iterable[str], aliased: str) -> str:
        """The text with each dot replaced by the sum of these columns."""
        if not any(found["dot"] for found in _DOT.finditer(aliased)):
            return aliased
        known = {name: alias for alias, (name, _) in self._aliases.items()}
        terms = " + ".join(known.get(name) or self._ticked(name) for name in columns) or "1"
        return _DOT.sub(lambda found: f"({terms})" if found["dot"] else found[0], aliased)

    def name(self, identifier: str) -> str:
        return self._aliases.get(identifier, (identifier,))[0]

    def restored(self, text: str) -> str:
        """A label or a message, as the user would write it. A name that is a whole factor needs no backticks."""

        def restore(found: re.Match[str]) -> str:
            name, written = self._aliases.get(found[0], ("", ""))
            return name if found["whole"] and written.startswith("`") else written

        return _ALIAS.sub(restore, text)

    def refuse_lone_powers(self, aliased: str) -> None:
        """Outside a call, x^2 crosses x with itself and adds nothing, though its writer meant a square."""
        opened: list[re.Match[str]] = []
        start = 0
        for piece in _PIECE.finditer(aliased):
            if piece["open"]:
                opened.append(piece)
            elif piece["power"] is None:
                start = opened.pop().start() if piece["close"] and opened else piece.start()
            elif all(one["open"] == "(" for one in opened):
                base = aliased[start : piece.start()].strip()
                if not (base.startswith("(") and re.search(r"[-+*/]|\(\s*\.\s*\)", base)) and base != ".":
                    self.refuse_power(base, piece["power"])

    def refuse_power(self, base: str, power: object) -> None:
        base = self.restored(f"({base})")[1:-1]
        raise FormulaError(f"In a formula, {base}^{power} is no power of {base}; write I({base}**{power}).")

    @contextmanager
    def plain_errors(self) -> Iterator[None]:
        """Errors become a `FormulaError`. What a warning would tell of, such as a log of 0, is checked afterwards."""
        try:
            with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                yield
        except Exception as error:  # A formula is Python code, which may raise anything.
            # formulaic marks the offending token with terminal colours, after a blank line.
            cause = self.restored(str(error).partition("\n\n")[0]).replace("``", "`")
            raise FormulaError(f"The formula cannot be used: {cause}") from error

    def _replace(self, found: re.Match[str]) -> str:
        if found["ticked"] is not None:
            return self._ticked(found["ticked"])
        if found["quoted"] or found["keyword"]:
            # Columns are often named as Python's keywords are, as in interval(from, to) and C(class).
            name = found["keyword"] or ast.literal_eval(found["quoted"])
            return self._alias(name, f"Q({name!r})")
        if found["text"]:
            return re.sub("^(.)(?=__)", rf"\1{MARK}", found["text"])
        return found[0] if _is_stable(found[0]) else self._alias(found[0], found[0])

    def _ticked(self, name: str) -> str:
        plain = name.isidentifier() and not keyword.iskeyword(name) and _is_stable(name)
        return name if plain else self._alias(name, f"`{name}`")

    def _alias(self, name: str, written: str) -> str:
        aliases = {spelled: alias for alias, spelled in self._aliases.items()}
        alias = aliases.get((name, written), f"{MARK}{len(aliases)}{MARK}")
        self._aliases[alias] = name, written
        return alias


def _is_stable(name: str) -> bool:
    """Python changes some letters in a name, such as the micro sign, so that it no longer finds its column."""
    return unicodedata.is_normalized("NFKC", name)
