"""Units, as far as telling whether two of them differ by more than their metric prefixes."""

import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .vocabulary import UNIT_SYMBOLS, compiled, means

_PREFIXES = {"": 0, "k": 3, "h": 2, "d": -1, "c": -2, "m": -3, "u": -6, "mc": -6, "n": -9, "p": -12, "f": -15}
_PARTS_PER = {"ppm": -6, "ppb": -9}
_METRIC = r"(?P<times>10*)? (?P<prefix>mc|[khdcmunpf])??(?P<base>{METRIC_BASE})(?P<dimension>\^?[23])?"
#: A capital M is mega before these. In a concentration, before g or l, it is a milli that was typed in capitals.
_MEGA = re.compile(r"M(?:Bq|Pa|Wh?|J|V|Hz)")
_PER_AMOUNT = ("g", "l", "m3")


class Unit(NamedTuple):
    """Ten to the `power` of the `base`. Units of one base can be converted."""

    base: str
    power: int = 0


def read_unit(text: str) -> Unit:
    """The unit that a text spells. One that is not metric is a base of its own.

    >>> read_unit("µg/L"), read_unit("NG/ML"), read_unit("mg/L as N"), read_unit("NTU")
    (Unit(base='g/l', power=-6), Unit(base='g/l', power=-6), Unit(base='g/l as n', power=-3), Unit(base='ntu', power=0))
    """
    parts, remark = _split(text)
    units = [_read_part(part) for part in parts]
    if parts[0] in ("Mg", "ML", "Ml") and len(parts) > 1 and units[1].base not in _PER_AMOUNT and not text.isupper():
        units[0] = Unit(parts[0])  # In Mg/ha and ML/day it may be either, so those convert to nothing.
    return Unit("/".join(unit.base for unit in units) + remark, units[0].power - sum(unit.power for unit in units[1:]))


def is_unit(text: str) -> bool:
    """Whether the text is a unit that the reader knows, or a ratio of such."""
    return all(compiled(_METRIC).fullmatch(part) or means(part, "OTHER_UNIT") for part in _split(text)[0])


def scaled(values: Floats, power: int) -> Floats:
    """The values as if they had been written with the decimal point moved, which a product would miss by rounding."""
    distinct, at = np.unique(values, return_inverse=True)
    return np.array([float(Decimal(repr(value)).scaleb(power)) for value in distinct.tolist()])[at]


def _split(text: str) -> tuple[list[str], str]:
    """The parts of a ratio, and what follows it, such as "as N" or "dry weight"."""
    text = unicodedata.normalize("NFKC", text).strip().replace("μ", "u").replace("Μ", "u")
    for written, symbol in UNIT_SYMBOLS.items():
        text = re.sub(written, symbol, text, flags=re.IGNORECASE)
    text = re.sub(r"(?i)\s*/\s*|(?<=\S)\s+per\s+", "/", re.sub(r"(?<=[0-9])\s+", "", text))
    text = re.sub(r"[ ·.]([a-zA-Z]+)\^?[-−]1$", r"/\1", text)
    unit, *remark = text.split() if "/" in text else [text]
    return unit.split("/"), "".join(f" {word}" for word in remark).casefold()


def _read_part(part: str) -> Unit:
    if part.casefold() in _PARTS_PER:
        return Unit("parts", _PARTS_PER[part.casefold()])
    if not (match := compiled(_METRIC).fullmatch(part)):
        return Unit(re.sub(r"\s|(?<=\w\w)s$", "", part.casefold()))
    dimension = int((match["dimension"] or "1")[-1])
    prefix = 6 if _MEGA.fullmatch(part) else _PREFIXES[(match["prefix"] or "").casefold()]
    base = match["base"].casefold() + str(dimension) * (dimension > 1)
    return Unit(base, prefix * dimension + len(match["times"] or "1") - 1)
