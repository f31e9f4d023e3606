"""Comparisons of two mass functions, each a mapping from bitmasks to masses."""

from collections.abc import Collection

import numpy as np

from ..arrays import Mask
from .subsets import zeta

Focal = dict[int, float]

TOLERANCE = 1e-12
# Frames that the focal sets cut into at most this many parts are compared on every event.
MAX_PARTS = 22
# Larger ones are searched, for at most this many tests of one set against another.
MAX_TESTS = 20_000_000
# SciPy's flows are 32-bit integers, and an edge and its reverse must fit together.
FLOW_UNITS = 1 << 29


def membership(sets: Collection[int], size: int) -> Mask:
    """A row for each set and a column for each element."""
    width = (size + 7) // 8
    packed = np.frombuffer(b"".join(mask.to_bytes(width, "little") for mask in sets), np.uint8)
    return np.unpackbits(packed.reshape(-1, width), axis=1, count=size, bitorder="little").view(bool)


def mass_within(focal: Focal, event: int) -> float:
    """The mass of the subsets of an event."""
    return sum((mass for mask, mass in focal.items() if mask | event == event), 0.0)


def belief_at_most(first: Focal, second: Focal, size: int) -> bool:
    """Whether no event holds more of the first's mass than of the second's. The empty set may have mass."""
    # Elements that belong to the same focal sets act as one.
    parts = list({column.tobytes(): column for column in membership([*first, *second], size).T}.values())
    if len(parts) <= MAX_PARTS:
        signed = np.r_[list(first.values()), np.negative(list(second.values()))]
        table = np.bincount((1 << np.arange(len(parts))) @ parts, signed, 1 << len(parts))
        return bool(zeta(np.asarray(table, float)).max() <= TOLERANCE)
    return flows_upward(second, first, size) or _holds_on_unions(first, second)


def flows_upward(first: Focal, second: Focal, size: int) -> bool:
    """Whether the first's masses can all be moved to supersets so as to give the second's."""
    from scipy import sparse
    from scipy.sparse.csgraph import maximum_flow

    outside = ~membership(second, size)
    included = sparse.csr_array(membership(first, size).astype(np.float32) @ outside.T == 0, dtype=float)
    supply, demand = np.array([list(first.values())]), np.array([list(second.values())]).T
    stages = sparse.block_diag([supply, included, demand], format="csr")
    nodes = len(first) + len(second) + 2
    residual = sparse.csr_array((stages.data, stages.indices + 1, np.r_[stages.indptr, stages.nnz]), (nodes, nodes))
    left = 1.0
    # Each round moves what is left to within rounding, and the next one counts in finer units.
    while left > TOLERANCE:
        unit = left / FLOW_UNITS
        found = maximum_flow((residual.minimum(left) / unit).astype(np.int32), 0, nodes - 1)
        if found.flow_value < FLOW_UNITS // 2:
            return False
        residual = (residual - found.flow * unit).maximum(0)
        left -= found.flow_value * unit
    return True


def _holds_on_unions(first: Focal, second: Focal) -> bool:
    """An event can shrink to a union of the first's focal sets with no loss to the first, so those suffice."""
    # With no spare mass on the empty set, a union of separate pieces fails only if a piece does.
    connected = second.get(0, 0) <= first.get(0, 0)
    events, seen = [0], {0}
    for done, event in enumerate(events):
        if mass_within(first, event) > mass_within(second, event) + TOLERANCE:
            return False
        if done * (2 * len(first) + len(second)) > MAX_TESTS or len(events) > MAX_TESTS // 10:
            raise ValueError(
                f"These mass functions overlap in too many ways to compare: {done:,} events agree with the ordering "
                f"and more remain. Merge labels, down to {MAX_PARTS} groups, or use `specializes`."
            )
        grown = {event | mask for mask in first if mask & event or not (connected and event)} - seen
        seen |= grown
        events.extend(grown)
    return True
