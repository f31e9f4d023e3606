"""Whole columns of text, read by the grammar at the speed of arrays."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..arrays import Floats, Indices, Mask
from .grammar import FLAGS_ABOVE, FLAGS_BELOW, RARE_SPELLINGS, Form, Kind, Number, read_shape, respelled

Texts = Any  # An Arrow array of `large_string` without nulls.

LONGEST_CELL = 1000
_SAMPLE = 20_000
_BLOCK = 2**16
_ZEROS = bytes.maketrans(b"123456789", b"000000000")
_TWO_NUMBERS = (Kind.RANGE, Kind.RANGE_BELOW, Kind.PAIR, Kind.PLUS_MINUS)


@dataclass(frozen=True)
class Cells:
    """What each cell of a column says. The bounds mean nothing for a kind that has no number."""

    kind: NDArray[np.int8]
    lower: Floats
    upper: Floats
    last_place: NDArray[np.int16]  # The power of ten of the upper end's last written digit.
    currency: str = ""
    unit: str = ""
    notes: tuple[str, ...] = ()  # What was done to the cells beyond what they say.

    def take(self, rows: Indices) -> Self:
        arrays = {name: getattr(self, name).take(rows) for name in ("kind", "lower", "upper", "last_place")}
        return replace(self, **arrays)

    def of(self, *kinds: Kind) -> Mask:
        """Which cells are of one of these kinds."""
        return np.asarray(np.logical_or.reduce([self.kind == kind.value for kind in kinds]))

    @property
    def bad(self) -> Mask:
        return self.kind >= Kind.UNREADABLE.value

    def marked(self, rows: Mask, kind: Kind) -> Self:
        """The same cells with another kind in some rows. A fault that is already known stands."""
        return replace(self, kind=np.where(rows & ~self.bad, np.int8(kind), self.kind))


def as_column(texts: list[str]) -> Texts:
    return pa.array(texts, pa.large_string())


def holds_any(texts: Texts, characters: str) -> bool:
    """Whether any cell holds one of these characters, found far sooner than by a pattern."""
    content = _unpacked(texts)[1]
    return any(character.encode() in content for character in characters)


def read_cells(texts: Texts, decimal: str) -> Cells:
    """Read a column.

    >>> read_cells(as_column(["<2", "1,500-2k"]), ".").upper
    array([   2., 2000.])
    """
    if _repeats(texts):
        distinct = texts.dictionary_encode()
        return _read(distinct.dictionary, decimal).take(distinct.indices.cast(pa.int64()).to_numpy())
    return _read(texts, decimal)


def _repeats(texts: Texts) -> bool:
    """Whether it pays to work on the distinct cells alone: hashing a million of them costs more than reading them."""
    return len(texts) > _SAMPLE and len(texts[:_SAMPLE].unique()) < _SAMPLE // 2


def _read(texts: Texts, decimal: str) -> Cells:
    offsets, content = _unpacked(texts)
    if b"^" in content or not content.isascii():
        rare = pc.match_substring_regex(texts, RARE_SPELLINGS)
        if plain := list(map(respelled, texts.filter(rare).to_pylist())):
            offsets, content = _unpacked(pc.replace_with_mask(texts, rare, as_column(plain)))
    shapes = _strings(offsets, content.translate(_ZEROS)).dictionary_encode()
    shape = shapes.indices.to_numpy().astype(np.intp)
    forms, currency, unit = _in_one_unit(
        [
            read_shape(text, decimal) if len(text) <= LONGEST_CELL else Form(Kind.TOO_LONG)
            for text in shapes.dictionary.to_pylist()
        ],
        np.bincount(shape),
    )
    source = _Source(content, offsets, decimal, frozenset().union(*(form.separators for form in forms)))
    kind = np.array([form.kind for form in forms], np.int8).take(shape)
    last = [form.second if form.kind in _TWO_NUMBERS else form.first for form in forms]
    last_place = np.array([number.power - number.places for number in last], np.int16).take(shape)

    firsts, seconds = [form.first for form in forms], [form.second for form in forms]
    lower = source.numbers(firsts, shape, np.arange(len(shape)), kind)
    upper = lower.copy()
    pairs = np.flatnonzero(np.array([form.kind in _TWO_NUMBERS for form in forms], bool).take(shape))
    upper[pairs] = source.numbers(seconds, shape[pairs], pairs, kind)

    if any(form.second.power and not form.first.power for form in forms):
        power = np.array([0 if form.first.power else form.second.power for form in forms]).take(shape)
        _share_scale(kind, lower, upper, power)
    _to_bounds(kind, lower, upper, {form.kind for form in forms})
    return Cells(kind, lower, upper, last_place, currency, unit)


@dataclass(frozen=True)
class _Source:
    """The bytes of a column, and the marks that its numbers are written with."""

    content: bytes
    offsets: NDArray[np.int64]
    decimal: str
    separators: frozenset[str]

    def numbers(self, places: list[Number], shape: Indices, rows: Indices, kind: NDArray[np.int8]) -> Floats:
        """One number from each of `rows`, found by its shape's entry in `places`. Faults are marked in `kind`."""
        table, values = np.array(places).T.copy(), np.empty(len(rows))
        # Blocks reuse their temporary memory, where whole columns would wait for fresh pages.
        for at in range(0, len(rows), _BLOCK):
            some = slice(at, at + _BLOCK)
            values[some] = self._block(table, shape[some], rows[some], kind)
        return values

    def _block(self, places: Indices, shape: Indices, rows: Indices, kind: NDArray[np.int8]) -> Floats:
        start, stop, sign, power, _, grouped, scientific = places
        # Every other string of this array is a number, and the text between two numbers is a null: nothing is copied.
        cuts, first = np.empty(2 * len(rows), np.int64), self.offsets.take(rows)
        np.add(first, start.take(shape), out=cuts[::2])
        np.add(first, stop.take(shape), out=cuts[1::2])
        valid = np.zeros(len(cuts), bool)
        valid[::2] = written = (stop > start).take(shape)
        digits = _strings(cuts, self.content, pa.py_buffer(np.packbits(valid, bitorder="little")))
        for separator in self.separators:
            digits = pc.replace_substring(digits, separator, "")
        if self.decimal != ".":
            digits = pc.replace_substring(digits, self.decimal, ".")
        values = np.where(
            written, np.frombuffer(digits.cast(pa.float64()).buffers()[1], count=len(cuts) - 1)[::2], np.inf
        )
        if grouped.any():
            # Nobody writes five hundred as 0,500.
            kind[rows[(grouped > 0).take(shape) & (values < 1000)]] = Kind.OTHER_MARK
        for scale in np.unique(power[power > 0]).tolist():
            # Read as 1.1e3, 1.1k is exactly 1100, which 1.1 × 1000 is not.
            at = np.flatnonzero((power == scale).take(shape))
            kind[rows[at[scientific[shape[at]] > 0]]] = Kind.UNREADABLE
            at = at[scientific[shape[at]] == 0]
            exponent, joint = (pa.scalar(text, pa.large_string()) for text in (str(scale), "e"))
            values[at] = pc.binary_join_element_wise(digits.take(2 * at), exponent, joint).cast(pa.float64())
        kind[rows[written & (values == np.inf)]] = Kind.NOT_FINITE
        return values * sign.take(shape) if (sign < 0).any() else values


def _unpacked(texts: Texts) -> tuple[NDArray[np.int64], bytes]:
    """Where each cell starts, and the bytes of them all."""
    offsets = np.frombuffer(texts.buffers()[1], np.int64)[texts.offset : texts.offset + len(texts) + 1]
    return offsets - offsets[0], texts.buffers()[2][offsets[0] : offsets[-1]].to_pybytes()


def _strings(offsets: NDArray[np.int64], content: bytes, validity: Any = None) -> Texts:
    buffers = [validity, pa.py_buffer(offsets), pa.py_buffer(content)]
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)


def _in_one_unit(forms: list[Form], counts: Indices) -> tuple[list[Form], str, str]:
    """The column's usual currency and unit, and its forms with those that name another marked."""
    currencies, units = Counter({"": 0}), Counter({"": 0})
    for form, count in zip(forms, counts.tolist(), strict=True):
        currencies[form.currency] += count * bool(form.currency)
        units[form.unit] += count * bool(form.unit)
    currency, unit = currencies.most_common(1)[0][0], units.most_common(1)[0][0]
    other = Form(Kind.MIXED_UNITS)
    return [f if f.currency in ("", currency) and f.unit in ("", unit) else other for f in forms], currency, unit


def _share_scale(kind: NDArray[np.int8], first: Floats, second: Floats, power: NDArray[np.int64]) -> None:
    """In 10-15k both ends are thousands and in 500-2k only one is; 1-50k and 10 ± 2k could be either."""
    rows = np.flatnonzero((power > 0) & (first != 0) & (kind < Kind.UNREADABLE))
    with np.errstate(over="ignore"):
        scaled = np.round(first[rows] * 10.0 ** power[rows], 6)
    within = np.abs(scaled) <= np.abs(second[rows])
    shared = within & (np.abs(scaled) > np.abs(second[rows]) / 10)
    first[rows[shared]] = scaled[shared]
    kind[rows[(within & ~shared) | (scaled < 0) | (kind[rows] == Kind.PLUS_MINUS)]] = Kind.UNCLEAR_SCALE


def _to_bounds(kind: NDArray[np.int8], first: Floats, second: Floats, present: set[Kind]) -> None:
    """Turn the numbers as written into lower and upper bounds, in place."""
    no_lower = (*FLAGS_BELOW, Kind.OVER_LIMIT, Kind.MISSING)
    for side, end, kinds in [(first, -np.inf, no_lower), (second, np.inf, FLAGS_ABOVE)]:
        for one in present.intersection(kinds):
            side[np.flatnonzero(kind == one.value)] = end
    if Kind.PAIR in present:
        rows = np.flatnonzero(kind == Kind.PAIR.value)
        neighbours = (second[rows] == first[rows] + 1) & (first[rows] == np.floor(first[rows]))
        kind[rows] = np.where(neighbours, Kind.RANGE, Kind.UNREADABLE)
    if Kind.PLUS_MINUS in present:
        rows = np.flatnonzero(kind == Kind.PLUS_MINUS.value)
        with np.errstate(all="ignore"):
            first[rows], second[rows] = first[rows] - second[rows], first[rows] + second[rows]
        kind[rows[~(np.isfinite(first[rows]) & np.isfinite(second[rows]))]] = Kind.NOT_FINITE
    kind[(first > second) & (kind < Kind.UNREADABLE.value)] = Kind.REVERSED
