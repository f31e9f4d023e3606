"""A file's own words: its flags, and its words for a missing cell."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..data.cells import LONGEST_CELL, Texts
from ..data.grammar import Kind, read_qualifier
from ..messages import Message
from .sheet import Sheet

Kinds = NDArray[np.int8]


class Flags:
    """What each flag says of its value: the user's `meanings` first, and then the known flags.

    >>> Flags({"TRUE": "<"}).meaning("True"), Flags().meaning(">=")
    (<Kind.BELOW: 1>, <Kind.AT_LEAST: 4>)
    """

    def __init__(self, meanings: Mapping[Any, str] | None = None) -> None:
        if not isinstance(meanings, Mapping | None):
            raise TypeError(Message("`flags` maps each flag to its meaning, as in {{'TRUE': '<', 'FALSE': '='}}."))
        self._given: dict[str, Kind] = {}
        for flag, meaning in (meanings or {}).items():
            if not isinstance(meaning, str) or (kind := read_qualifier(meaning)) == Kind.UNKNOWN_FLAG:
                template = "`flags` gives {flag!r} the meaning {meaning!r}; choose one of <, <=, >, >=, = and ND."
                raise ValueError(Message(template, flag=flag, meaning=meaning))
            self._given[str(flag).strip()] = kind

    def __bool__(self) -> bool:
        return bool(self._given)

    def meaning(self, flag: str) -> Kind:
        if flag in self._given:
            return self._given[flag]
        for word, kind in self._given.items():
            if re.fullmatch(_pattern([word]), flag, re.IGNORECASE):
                return kind
        return read_qualifier(flag) if len(flag) <= LONGEST_CELL else Kind.UNKNOWN_FLAG

    def read(self, flags: Texts) -> Kinds:
        distinct = flags.dictionary_encode()
        meanings: Kinds = np.array(list(map(self.meaning, distinct.dictionary.to_pylist())), np.int8)
        return meanings.take(np.asarray(distinct.indices))

    def split(self, texts: Texts) -> tuple[Texts, Kinds]:
        """The values without the user's flags, and what those say. A flag is a whole cell, or adjoins its number."""
        words = _pattern(filter(None, self._given))
        affixes = _pattern(word for word in self._given if word and not re.search("[0-9]", word))
        pattern = (
            rf"(?i)^(?P<whole>{words})$|^(?P<before>{affixes})\s*(?P<start>[.,]?[0-9])"
            rf"|(?P<end>[0-9])\s*(?P<after>{affixes})$"
        )
        found = dict(
            zip(("whole", "before", "start", "end", "after"), pc.extract_regex(texts, pattern).flatten(), strict=True)
        )
        said = np.full(len(texts), Kind.EXACT, np.int8)
        for part in ("whole", "before", "after"):
            flags = found[part].fill_null("")
            said = np.where(pc.not_equal(flags, ""), self.read(flags), said)
        return pc.replace_substring_regex(texts, pattern, r"\3\4", max_replacements=1), said


def without_words(sheet: Sheet, words: Any, spared: int | None) -> Sheet:
    """The sheet with a blank for each of these words, but in the column that is `spared`."""
    if words is None:
        return sheet
    pattern = f"^(?:{_pattern(map(str, [words] if isinstance(words, str) or not np.iterable(words) else words))})$"
    columns = [
        texts if at == spared else pc.if_else(pc.match_substring_regex(texts, pattern, ignore_case=True), "", texts)
        for at, texts in enumerate(sheet.columns)
    ]
    return replace(sheet, columns=columns)


def _pattern(words: Iterable[str]) -> str:
    """Any of the words, whatever their spaces and apostrophes. A whole number may have decimals of 0."""
    patterns = []
    for word in words:
        if whole := re.fullmatch(r"\s*(-?[0-9]+)(?:[.,]0+)?\s*", word):
            patterns.append(f"{whole[1]}(?:[.,]0+)?")
        else:
            patterns.append(
                r"\s*".join(re.sub("['’]", "['’]", re.escape(part)) for part in re.findall(r"\w+|\S", word))
            )
    return "|".join(patterns) if patterns else r"[^\s\S]"
