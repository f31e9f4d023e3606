"""What a column of brackets or of dilutions means beyond what each cell says."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from ..arrays import Floats, Indices, Mask
from .cells import Cells, Texts, read_cells
from .dilutions import steps
from .grammar import Kind

_CLOSED = (Kind.RANGE, Kind.RANGE_BELOW)
_WITH_START = (*_CLOSED, Kind.ABOVE, Kind.AT_LEAST)
_WITH_END = (*_CLOSED, Kind.BELOW, Kind.AT_MOST)
_FRACTION = r"^(?P<first>[^/]*[0-9])\s*/\s*(?P<second>[0-9]*[.,]?[0-9]+)(?P<unit>\s*[a-zA-Zµμ]+/[a-zA-Z]+)?\s*$"
#: Trimethoprim is tested with 19 times as much sulfamethoxazole. No other pair of drugs is as uneven as 1/10.
_UNEVEN_PAIR, _LEAST_TITRE = 19, 10


def read_notation(texts: Texts, decimal: str, convention: str | None) -> Cells:
    """Read a column, with the spellings that only its other cells or its convention can settle."""
    cells = read_cells(texts, decimal)
    if cells.bad.any():
        cells = _with_fractions(cells, texts, decimal, convention)
    cells = _with_thousands(cells, convention)
    return _without_short_top(cells) if cells.currency or convention == "brackets" else cells


def as_dilutions(cells: Cells) -> Cells:
    """Each label as its step, and each reading as the interval from the step below."""
    readings = cells.of(Kind.EXACT, Kind.AT_LEAST)
    cells = cells.marked((cells.upper <= 0) | (readings & (cells.lower <= 0)), Kind.NOT_A_DILUTION)
    written = np.array([cells.lower, cells.upper])
    labels = (written > 0) & (written < np.inf) & ~cells.bad
    ends, half = written.copy(), np.zeros_like(labels)
    ends[labels], half[labels] = steps(written[labels])
    # What lies above 0.38 need not lie above 0.5, and a range states its own ends.
    stated = half & ~(readings | cells.of(Kind.AT_MOST))
    lower, upper = np.where(stated, written, ends)
    moved = np.count_nonzero((half & ~stated).any(axis=0))
    notes = [f"The half steps of gradient strips, in {moved:,} of the rows, went up to the next step."] * bool(moved)
    return replace(cells, lower=np.where(readings, lower / 2, lower), upper=upper, notes=(*cells.notes, *notes))


def as_brackets(cells: Cells) -> Cells:
    """Brackets that meet. A plain number that no bracket covers may be one of them."""
    plain = cells.of(Kind.EXACT)
    if cells.of(*_WITH_START).any():
        cells = _with_plain_brackets(cells)
    return replace(cells, upper=_without_gaps(cells, counted=bool((plain & cells.of(*_CLOSED)).any())))


def without_convention(cells: Cells) -> Cells:
    """The cells as they stand, unless their one plain number is just where the next of their brackets would start."""
    plain = cells.of(Kind.EXACT)
    number = cells.lower[plain.argmax()]
    if not plain.any() or (plain & (cells.lower != number)).any() or (cells.lower[~cells.bad] > number).any():
        return cells
    rows = np.flatnonzero(cells.of(Kind.RANGE))
    following = _next(cells.upper[rows], cells.last_place[rows])
    taken = (cells.lower[~plain] == number).any() or (cells.upper[rows] >= number).any()
    chained = number in following and not taken and np.isin(following, cells.lower[rows]).any()
    return cells.marked(plain, Kind.ABOVE_BRACKETS) if chained else cells


def _with_fractions(cells: Cells, texts: Texts, decimal: str, convention: str | None) -> Cells:
    """Among dilutions, 8/4 is a reading of two drugs, and counts as that of the first."""
    firsts = read_cells(pc.replace_substring_regex(texts, _FRACTION, r"\1\3"), decimal)
    fractions = cells.bad & ~firsts.bad
    if convention != "dilution":
        return replace(cells, kind=np.where(fractions, np.int8(Kind.FRACTION), cells.kind))
    seconds = read_cells(pc.replace_substring_regex(texts, _FRACTION, r"\2"), decimal).lower
    titres = fractions & ((firsts.lower == 1) | (firsts.upper == 1)) & (seconds != _UNEVEN_PAIR) & (seconds > 1)
    # 1/4 is a reading of two drugs, unless the second number is all that varies.
    all_titres = (titres == fractions).all() and len(np.unique(seconds[titres])) > 1
    return firsts.marked(titres & (all_titres | (seconds >= _LEAST_TITRE)), Kind.TITRE)


def _with_thousands(cells: Cells, convention: str | None) -> Cells:
    """$25-$49,999 starts at 25,000 if another bracket ends there, and at 25 if one ends there. Else it is in doubt."""
    rows = np.flatnonzero((cells.upper >= 1000) & (cells.upper < np.inf))
    if not (rows := rows[(cells.lower[rows] >= 1) & (cells.lower[rows] < 1000)]).size:
        return cells
    rows = rows[cells.of(*_CLOSED)[rows]]
    low, high = cells.lower[rows], cells.upper[rows]
    scaled = np.round(low * 1000 ** np.floor(np.log10(np.minimum(high / low, 1e15)) / 3), 6)
    bracketed = (np.floor(high) % 1000 == 999) | (convention == "brackets")
    suspect = (bracketed | bool(cells.currency)) & (scaled > low)
    if not suspect.any():
        return cells
    edges = _edges(cells)
    meeting = suspect & np.isin(low, edges)
    suspect &= ~meeting
    shown = suspect & bracketed & np.isin(scaled, edges) & ~np.isin(scaled, cells.lower)
    # A lowest bracket often starts at 1, and hardly any bracket ends at ten times its start.
    suspect = shown | (suspect & (low > 1) & (scaled > high / 10))
    if not shown.any():
        return cells.marked(_mask(rows[suspect], cells), Kind.SHORT_START)
    lower, first = cells.lower.copy(), suspect.argmax()
    lower[rows[suspect]] = scaled[suspect]
    note = f"Brackets leave out the thousands of their starts: {low[first]:g} was read as {scaled[first]:,.10g}."
    # Once that style is shown, the bracket that ends at 25 may have lost its thousands too.
    cells = cells.marked(_mask(rows[meeting & (low > 1) & (scaled > high / 10)], cells), Kind.SHORT_START)
    return replace(cells, lower=lower, notes=(*cells.notes, note))


def _without_short_top(cells: Cells) -> Cells:
    """Refuse $150+ where another bracket ends at 150,000, and none at 150."""
    tops = cells.of(Kind.ABOVE, Kind.AT_LEAST) & (cells.lower > 0) & (cells.lower < 1000)
    if not tops.any():
        return cells
    edges = _edges(cells)
    short = np.isin(cells.lower[tops] * 1000, edges) & ~np.isin(cells.lower[tops], edges)
    return cells.marked(_mask(np.flatnonzero(tops)[short], cells), Kind.SHORT_START)


def _edges(cells: Cells) -> Floats:
    """Where a bracket could start so as to follow another."""
    rows = np.flatnonzero(cells.of(*_WITH_END))
    return np.concatenate([cells.upper[rows], _next(cells.upper[rows], cells.last_place[rows])])


def _with_plain_brackets(cells: Cells) -> Cells:
    """Plain numbers that fill a hole between brackets, as 20 and 21 do between 15-19 and 22-24, are brackets too."""
    rows, brackets = np.flatnonzero(cells.of(Kind.EXACT)), np.flatnonzero(cells.of(*_WITH_START, *_WITH_END))
    numbers, first, number = np.unique(cells.lower[rows], return_index=True, return_inverse=True)
    step = 10.0 ** cells.last_place[rows[first]].clip(-22, 22)
    # The first value in each bracket, and the first beyond it. Neither "under 1" nor "over 5" holds its own number.
    starts, ends, place = cells.lower[brackets], cells.upper[brackets], cells.last_place[brackets]
    starts = np.where(cells.of(Kind.ABOVE)[brackets], _next(starts, place), starts)
    ends = np.where(cells.of(Kind.RANGE, Kind.AT_MOST)[brackets], _next(ends, place), ends)
    order = np.argsort(starts)
    hole = np.searchsorted(starts[order], numbers, "right")
    since = np.r_[numbers[:1], np.maximum.accumulate(ends[order])][hole]
    until = np.r_[starts[order], np.inf][hole]
    free = numbers >= since
    # Some years may not occur in the data, but a few amounts among wide brackets leave their hole nearly empty.
    single = free & (since + 2 * np.bincount(hole, free * step)[hole] >= until)
    on_top = free & (until == np.inf) & cells.of(*_CLOSED).any()

    lower, upper, singles = cells.lower.copy(), cells.upper.copy(), rows[single[number]]
    upper[singles] = _next(upper[singles], cells.last_place[singles])
    after = cells.of(Kind.ABOVE) & np.isin(lower, numbers[single])
    lower[after] = _next(lower[after], cells.last_place[after])
    cells = replace(cells, lower=lower, upper=upper).marked(_mask(singles, cells), Kind.RANGE_BELOW)
    return cells.marked(_mask(rows[on_top[number]], cells), Kind.ABOVE_BRACKETS)


def _without_gaps(cells: Cells, counted: bool) -> Floats:
    """Upper ends, moved up by one in their last written digit, though never past the start of another bracket.

    `counted` says that some brackets are one unit wide, so that the others too must hold their last unit.
    """
    rows = np.flatnonzero(cells.of(Kind.RANGE, Kind.AT_MOST) & np.isfinite(cells.upper))
    starts = np.unique(cells.lower[cells.of(*_WITH_START)])
    ends, place = cells.upper[rows], cells.last_place[rows]
    moved, following = _next(ends, place), np.append(starts, np.inf)[np.searchsorted(starts, ends)]
    with np.errstate(all="ignore"):
        nines = np.rint(ends / 10.0**place) % 10 == 9
    # A bracket's neighbour may not occur in the data, so one gap anywhere, or a last digit of 9, shows the style.
    gapped = ((ends < following) & (following <= moved)).any() | nines | (counted and not (ends == following).any())
    upper = cells.upper.copy()
    upper[rows] = np.where(gapped, np.clip(moved, ends, following), ends)
    return upper


def _next(numbers: Floats, place: np.ndarray) -> Floats:
    """Each number, plus one in its last written digit."""
    # Whole steps and exact powers of ten land 1.9 + 0.1 on the same float as a written 2.0.
    times, over = 10.0 ** place.clip(0, 22), 10.0 ** (-place).clip(0, 22)
    with np.errstate(all="ignore"):
        moved = (np.rint(numbers * over / times) + 1) * times / over
    return np.where(np.isfinite(moved), moved, numbers)


def _mask(rows: Indices, cells: Cells) -> Mask:
    return np.bincount(rows, minlength=len(cells.kind)) > 0
