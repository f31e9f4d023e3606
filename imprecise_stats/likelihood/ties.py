"""Counting equal rows, in one pass and without sorting."""

import math

import numpy as np

from ..arrays import Floats, Indices

_FEWEST = 200
_BLOCK = 2**14
_FACTORS = np.random.default_rng(0).integers(2**63, size=(16, 6), dtype=np.uint64) * 2 + 1


def tally(columns: list[Floats], weight: Floats | None, depth: int = 0) -> tuple[Indices, Floats] | None:
    """Rows that stand for all, and their weights; None where a look at a few suggests that merging will not pay.

    The few fill a hash table, against which all are counted. Those that it lacks are tallied again, in another.
    """
    count = len(columns[0])
    if count < _FEWEST or depth == len(_FACTORS):
        return None
    few = np.arange(0, count, math.isqrt(count) // 8 | 1)
    bits = len(few).bit_length() + 1

    def slots(rows: Indices | slice) -> Indices:
        key = columns[0][rows].view(np.uint64) * _FACTORS[depth, 0]
        for column, factor in zip(columns[1:], _FACTORS[depth, 1:], strict=False):
            key += column[rows].view(np.uint64) * factor
        return np.asarray(np.right_shift(key, 64 - bits, out=key).view(np.intp))

    example = np.full(2**bits, -1)
    example[slots(few)] = few
    if np.count_nonzero(example >= 0) > 0.55 * len(few):
        return None
    table, totals, missed = [column[example] for column in columns], np.zeros(2**bits), []
    for start in range(0, count, _BLOCK):
        rows = slice(start, start + _BLOCK)
        slot, share = slots(rows), None if weight is None else weight[rows]
        differ = np.zeros(len(slot), bool)
        for column, known in zip(columns, table, strict=True):
            differ |= known.take(slot, mode="wrap") != column[rows]
        lacking = np.flatnonzero(differ)
        slot[lacking] = 2**bits
        totals += np.bincount(slot, share, 2**bits + 1)[:-1]
        missed.append(lacking + start)
    rest, found = np.concatenate(missed), np.flatnonzero(totals)
    counts = np.ones(len(rest)) if weight is None else weight[rest]
    if again := tally([column[rest] for column in columns], counts, depth + 1):
        rest, counts = rest[again[0]], again[1]
    return np.concatenate([example[found] % count, rest]), np.concatenate([totals[found], counts])
