"""The grammar of written values.

It reads a cell's *shape*, which is its text with every digit written as 0. A million cells have few shapes, so each
is matched once, and `cells` then lifts the numbers out of all the cells together.
"""

import re
from enum import IntEnum, auto
from functools import cache
from typing import NamedTuple

from .vocabulary import compiled, expanded


class Kind(IntEnum):
    """What a cell says, or, from `UNREADABLE` on, what is wrong with it."""

    EXACT = 0
    BELOW = auto()
    AT_MOST = auto()
    ABOVE = auto()
    AT_LEAST = auto()
    RANGE = auto()
    RANGE_BELOW = auto()  # The upper end is left out, as in "10 to under 20".
    PAIR = auto()  # As in "18 and 19", which is a range if the numbers prove to be neighbours.
    PLUS_MINUS = auto()
    NOT_DETECTED = auto()
    NOT_QUANTIFIED = auto()
    OVER_LIMIT = auto()  # Above a limit that the cell does not state.
    MISSING = auto()
    UNREADABLE = auto()
    TOO_LONG = auto()
    DATE = auto()
    OTHER_MARK = auto()
    UNCLEAR_COMMAS = auto()
    UNCLEAR_SCALE = auto()
    MIXED_UNITS = auto()
    REVERSED = auto()
    NOT_FINITE = auto()
    NOT_A_NUMBER = auto()
    NOT_A_DILUTION = auto()
    TWO_LIMITS = auto()
    FRACTION = auto()
    TITRE = auto()
    SHORT_START = auto()
    ABOVE_BRACKETS = auto()
    UNKNOWN_FLAG = auto()
    CONTRADICTED = auto()
    BLANK_COUNT = auto()
    DATE_BOUND = auto()
    MERGED = auto()
    NOT_A_COUNT = auto()
    MISSING_CORNER = auto()
    STORED_PERCENT = auto()


class Number(NamedTuple):
    """Where a number's digits lie in its cell, in bytes, and how to take them. Infinity has no digits."""

    start: int = 0
    stop: int = 0
    sign: int = 1
    power: int = 0  # 3 for "k"
    places: int = 0  # digits after the decimal mark
    grouped: bool = False
    scientific: bool = False


class Form(NamedTuple):
    """How to read every cell of one shape."""

    kind: Kind
    first: Number = Number()
    second: Number = Number()
    currency: str = ""
    unit: str = ""
    separators: frozenset[str] = frozenset()


#: The kinds of flag that put a value below its number, and above it.
FLAGS_BELOW = (Kind.BELOW, Kind.AT_MOST, Kind.NOT_DETECTED, Kind.NOT_QUANTIFIED)
FLAGS_ABOVE = (Kind.ABOVE, Kind.AT_LEAST)
OTHER_MARK = {".": ",", ",": "."}
SPACERS = " \u00a0\u202f\u2009'’"
_POWERS = {"": 0, "k": 3, "t": 3, "m": 6, "b": 9}  # By the first letter of k, thousand, million and so on.

#: Powers of ten, a true minus in an exponent, full-width forms and invisible spaces.
RARE_SPELLINGS = "10[⁻⁰¹²³⁴-⁹^]|[eE]−|[！-～\u200b\ufeff]"
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {0x200B: ord(" "), 0xFEFF: ord(" ")}
_LOWERED = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789")

_MINUS = "-−–"
_SAME_UNITS = {"percent": "%", "y": "year", "yr": "year", "mo": "month", "wk": "week", "h": "hour", "hr": "hour"}
_SAME_UNITS |= {"min": "minute", "sec": "second"}
#: Patterns in the manner of `vocabulary`, in which {A} and {B} are numbers.
_RULES = [
    (Kind.EXACT, r"={0,2} {A}(?: (?-i:J))?"),
    (Kind.BELOW, "{SUBJECT}? {LT} {A}"),
    (Kind.AT_MOST, "{SUBJECT}? {LE} {A}"),
    (Kind.AT_MOST, "{A} {OR_LESS}"),
    (Kind.ABOVE, "{SUBJECT}? {GT} {A}"),
    (Kind.AT_LEAST, "{SUBJECT}? {GE} {A}"),
    (Kind.AT_LEAST, "{A} {OR_MORE}(?: (?P<unit>{UNIT}))?"),
    (Kind.RANGE, "(?:from|between|{GE}|{GT})? {A} {TO} (?:{LE}|(?P<open>{LT}))? {B}(?: inclusive)?"),
    (Kind.RANGE_BELOW, "{A} under {B}"),
    (Kind.RANGE, "{A} (?:{LE}|{LT}) [a-z] (?:{LE}|(?P<open>{LT})) {B}"),
    (Kind.RANGE, "between {A} (?:and|&) {B}"),
    (Kind.RANGE, "(?:{GE}|{GT})? {A} ,? (?:and|but|&|,) (?:{LE}|(?P<open>{LT})) {B}"),
    (Kind.RANGE, r"[\[(\]] {A} (?:(?P<comma>,(?!\s))|[,;]|{TO}) {B} (?:\]|(?P<open>[)\[]))"),
    (Kind.PAIR, "{A} (?:and|&|or) {B}"),
    (Kind.BELOW, r"[\[(\]] [,;] {A} [)\[]"),
    (Kind.AT_MOST, r"[\[(\]] [,;] {A} \]"),
    (Kind.ABOVE, r"[\[(\]] {A} [,;] [\])\[]"),
    (Kind.PLUS_MINUS, "{A} {PM} {B}"),
    (Kind.PLUS_MINUS, r"(?P<whole>\()? {A} (?(whole)|\() {PM} {B} \)(?: (?P<unit>{UNIT}))?"),
    (Kind.BELOW, r"(?:{ND}|{NQ}) (?:[(\[=@]|at)? <? {A} [)\]]?"),
    (Kind.BELOW, r"<? {A} \(?(?:(?-i:UJ?)|(?<!0){ND}|{NQ})\)?"),  # Not "2nd".
    (Kind.NOT_DETECTED, "{ND}"),
    (Kind.NOT_QUANTIFIED, "{NQ}"),
    (Kind.OVER_LIMIT, "{OVER_LIMIT}"),
    (Kind.MISSING, "{MISSING}"),
    (Kind.DATE, r"(?:0{1,4} [-/.]? {MONTH}|{MONTH}(?=[-/.\s]*0))[-/.,\s0]*+"),
    (Kind.DATE, r"0{1,4}(?:[-/.]0{1,2}[-/.]|/)0{1,4}(?:[t\s][0:.\sapm]++)?"),
]
#: What a flag in a column of its own says of the value beside it.
_FLAGS = [
    (Kind.EXACT, "{MEASURED}"),
    (Kind.BELOW, "{LT}|{LEFT}"),
    (Kind.AT_MOST, "le|{LE}"),
    (Kind.ABOVE, "{GT}|{RIGHT}"),
    (Kind.AT_LEAST, "ge|{GE}"),
    (Kind.NOT_DETECTED, "uj?|{ND}"),
    (Kind.NOT_QUANTIFIED, "{NQ}"),
    (Kind.ABOVE, "{OVER_LIMIT}"),
]


def read_shape(shape: str, decimal: str) -> Form:
    """The form of the cells whose text, with every digit written as 0, is `shape`.

    >>> read_shape("<0.0", ".").kind, read_shape("<0,0", ".").kind
    (<Kind.BELOW: 1>, <Kind.OTHER_MARK: 16>)
    """
    if form := _match(shape, decimal):
        return form
    fits_other = OTHER_MARK[decimal] in shape and _match(shape, OTHER_MARK[decimal])
    return Form(Kind.OTHER_MARK if fits_other else Kind.UNREADABLE)


def respelled(text: str) -> str:
    """A cell that holds one of the `RARE_SPELLINGS`, in the usual ones. A shape cannot tell 10^3 from 20^3.

    >>> respelled("＜１.５×10⁻³"), respelled("10^3-10^4")
    ('<1.5e-3', '1e3-1e4')
    """
    text = re.sub("(?<=10)(?=[⁻⁰¹²³⁴-⁹])", "^", text.translate(_NARROW))
    text = re.sub(r"(?:\^|(?<=\d)[eE])[−⁻⁰¹²³⁴-⁹]+", lambda power: power[0].translate(_LOWERED), text)
    if re.match(r"\D*+[\d.,]++(?! ?[x×*·^eE])\D++[\d.,]++\W?[x×*·] ?10\^", text):
        return text  # In 1-2×10^3 the power may hold for one number or both, so it stays unreadable.
    return re.sub(r"(?<![\d.,])10\^", "1e", re.sub(r"(?<=\d) ?[x×*·] ?10\^", "e", text))


def read_qualifier(text: str) -> Kind:
    """What a flag in a column of its own says of the value beside it."""
    return next((kind for kind, rule in _FLAGS if compiled(rule).fullmatch(text)), Kind.UNKNOWN_FLAG)


def _match(shape: str, decimal: str) -> Form | None:
    numeric = re.search("0|inf|∞", shape, re.IGNORECASE)
    for kind, rule in _RULES:
        # A rule with a number is slow to compile, so that waits until a cell may need it.
        if (numeric or "{A}" not in rule) and (match := _pattern(rule, decimal).fullmatch(shape)):
            return _form(kind, match, decimal)
    return None


@cache
def _pattern(rule: str, decimal: str) -> re.Pattern[str]:
    return compiled(expanded(rule, A=_value("a", decimal), B=_value("b", decimal)))


def _value(name: str, decimal: str) -> str:
    mark = re.escape(decimal)
    thousands = "|".join(rf"0{{1,3}}(?:\u{ord(spacer):04x}000)+" for spacer in OTHER_MARK[decimal] + SPACERS)
    lakhs = "|0{1,2}(?:,00)+,000" if decimal == "." else ""
    digits = rf"(?:(?:{thousands}{lakhs}|0++)(?:{mark}(?!\.)0*+)?|{mark}0++)(?:e[-+]?0++)?"
    # "5 K" may be kelvins and "5m" metres, so a bare m is a million only after a currency sign.
    scale = rf"k| (?:(?-i:k)|thousand|million|billion|mn|bn)|(?(a_currency) [kmb]|(?({name}_currency) [kmb]|(?!)))"
    scale = rf"(?:{scale})(?![^\W\d])"  # The k of "kg" is no scale.
    return (
        rf"(?:age[ds]? )?(?P<{name}_sign>[{_MINUS}+])?"
        rf"(?:(?P<{name}_currency>{{CURRENCY}}) (?P<{name}_late>[{_MINUS}])?)?"
        rf"(?:(?P<{name}>{digits})(?P<{name}_scale>{scale})?|inf(?:inity)?|∞)"
        rf"(?: (?:(?P<{name}_money>{{CURRENCY}})|(?P<{name}_unit>{{UNIT}})))?"
    )


def _form(kind: Kind, match: re.Match[str], decimal: str) -> Form:
    found = {name: text for name, text in match.groupdict().items() if text}
    currencies = {text.upper() for name, text in found.items() if name.endswith(("currency", "money"))}
    units = {_unit(text) for name, text in found.items() if name.endswith("unit")}
    if kind == Kind.PLUS_MINUS and "%" in units and "a_unit" not in found:
        return Form(Kind.UNCLEAR_SCALE)
    if len(currencies) > 1 or len(units) > 1:
        return Form(Kind.MIXED_UNITS)
    if "comma" in found and match.string.count(",") > 1:
        return Form(Kind.UNCLEAR_COMMAS)
    return Form(
        Kind.RANGE_BELOW if "open" in found else kind,
        _number(match, found, "a", decimal),
        _number(match, found, "b", decimal),
        currency="".join(currencies),
        unit="".join(units),
        separators=frozenset(found.get("a", "") + found.get("b", "")) & frozenset(OTHER_MARK[decimal] + SPACERS),
    )


def _number(match: re.Match[str], found: dict[str, str], name: str, decimal: str) -> Number:
    sign = -1 if found.get(f"{name}_late", found.get(f"{name}_sign", "+")) in _MINUS else 1
    if name not in found:
        return Number(sign=sign)
    start, stop = (len(match.string[:at].encode()) for at in match.span(name))
    mantissa, exponent, _ = found[name].lower().partition("e")
    whole, _, fraction = mantissa.partition(decimal)
    power = _POWERS["".join(filter(str.isalpha, found.get(f"{name}_scale", "")))[:1].casefold()]
    return Number(start, stop, sign, power, len(fraction), bool(whole.strip("0")), bool(exponent))


def _unit(text: str) -> str:
    """One spelling for each unit."""
    text = re.sub(r"\s", "", text.casefold()).replace("μ", "u").replace("mcg", "ug").replace("³", "0")
    text = re.sub(r"^(per(?!cent)|an?)", "/", re.sub(r"s?(old)?$", "", text))
    per = "/" * text.startswith("/")
    return per + _SAME_UNITS.get(text.removeprefix("/"), text.removeprefix("/"))
