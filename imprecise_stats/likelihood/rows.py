"""A block of a sample's intervals, placed on a law's working axis."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..families.axes import LINEAR
from ..families.law import Law
from .sample import Ends, Sample


@dataclass
class Rows:
    """Intervals in t. All arrays but `starts` and `count` have an entry for each."""

    lower: Floats
    upper: Floats
    #: The widths of some of the intervals, to full relative accuracy however narrow they are.
    width: Callable[[Indices], Floats]
    #: Where the censored likelihood takes the density, and not the probability.
    point: Mask
    #: What turns a log density by t into one by y, apart from the axis's own Jacobian.
    shift: Floats | float = 0.0
    #: The whitened design, a row for each free coefficient.
    design: Floats | None = None
    inner: Ends | None = None
    #: The weight of each observation, where its intervals start, and their masses. None for one interval each.
    count: Floats | None = None
    starts: Indices | None = None
    mass: Floats | None = None
    #: Each interval's weight: its observation's count times its mass.
    weight: Floats | None = None
    #: The truncation window of each observation.
    window: Rows | None = None

    @cached_property
    def kinds(self) -> list[tuple[str, Indices | slice]]:
        """The rows of each kind that occurs, since each kind has its own formula for the censored likelihood."""
        if self.lower.min() > -np.inf and self.upper.max() < np.inf and (self.lower < self.upper).all():
            return [("between", slice(None))]
        below, above = self.lower == -np.inf, self.upper == np.inf
        # Bounds that differ as y can coincide as t.
        wide = self.lower < self.upper
        same = np.flatnonzero(~(wide | self.point))
        wide[same] = self.width(same) > 0
        wide &= ~self.point
        masks = {
            "point": self.point,
            "between": wide & ~(below | above),
            "below": wide & below & ~above,
            "above": wide & above & ~below,
            "anywhere": wide & below & above,
            "nowhere": ~(wide | self.point),
        }
        return [(kind, np.flatnonzero(mask)) for kind, mask in masks.items() if mask.any()]


def cut_count(sample: Sample) -> int:
    """How many intervals stand for the sample."""
    return len(sample.lower) * (len(sample.rule.nodes) if sample.rule else 1)


def blocks_of(sample: Sample, size: int) -> list[slice]:
    """Runs of about `size` intervals that keep each observation whole."""
    nodes = len(sample.rule.nodes) if sample.rule else 1
    edges = [*range(0, len(sample.lower), max(size // nodes, 1))]
    if sample.owner is not None:
        edges = np.unique(sample.starts[sample.owner[edges]]).tolist()
    return [slice(a * nodes, b * nodes) for a, b in zip(edges, [*edges[1:], len(sample.lower)], strict=True)]


def cuts_of(sample: Sample, ids: Indices | slice) -> tuple[Ends, Indices | slice, Floats | None]:
    """Some of the intervals that stand for the sample: their ends, their observations and their masses."""
    pieces, mass = ids, None
    if sample.rule:
        pieces, node = np.divmod(
            np.arange(ids.start, ids.stop) if isinstance(ids, slice) else ids, len(sample.rule.nodes)
        )
        ends, mass = sample.cut(pieces, sample.rule.nodes[node]), sample.rule.weights[node]
    else:
        ends = sample.lower[ids], sample.upper[ids]
    if sample.owner is None or sample.mass is None:
        return ends, pieces, mass
    return ends, sample.owner[pieces], sample.mass[pieces] * (1 if mass is None else mass)


def place(sample: Sample, law: Law, ids: Indices | slice) -> Rows:
    ends, owner, mass = cuts_of(sample, ids)
    design = None if sample.design is None else sample.design[owner]
    point = sample.points[owner]
    if sample.window:
        low, high = sample.window[0][owner], sample.window[1][owner]
        point, ends = point & (ends[0] >= low) & (ends[0] <= high), (ends[0].clip(low, high), ends[1].clip(low, high))
    inner = sample.inner and not sample.rule and (sample.inner[0][ids], sample.inner[1][ids])
    rows = place_ends(law, ends, design, point, inner or None)
    rows.count = rows.weight = np.ones(len(ends[0])) if sample.weight is None else sample.weight[owner]
    if mass is not None:
        assert isinstance(owner, np.ndarray)
        rows.starts = np.flatnonzero(np.diff(owner, prepend=-1))
        rows.mass, rows.weight, rows.count = mass, rows.count * mass, rows.count[rows.starts]
        owner = owner[rows.starts]
    if sample.window:
        window = sample.window[0][owner], sample.window[1][owner]
        rows.window = place_ends(law, window, None if sample.design is None else sample.design[owner])
    return rows


@np.errstate(all="ignore")
def place_ends(
    law: Law, ends: Ends, design: Floats | None = None, point: Mask | None = None, inner: Ends | None = None
) -> Rows:
    """Intervals in y as rows in t, cut to the limits of the family."""
    (lower, upper), (low, high), axis = ends, law.family.limits, law.axis
    point = np.zeros(len(lower), bool) if point is None else point
    if (low > -math.inf and lower.min() < low) or (high < math.inf and upper.max() > high):
        point = point & (lower >= low) & (upper <= high)
        lower, upper = lower.clip(low, high), upper.clip(low, high)
    stretch = 1.0
    if axis is not LINEAR and (low, high) != axis.support:
        stretch = high - low if high < math.inf else 1.0
        lower, upper = (lower - low) / stretch, (upper - low) / stretch
    offset = law.origin(design)

    def to_t(y: Floats) -> Floats:
        t = axis.forward(y) - offset
        return t if law.spread == 1 else np.divide(t, law.spread, out=t)

    return Rows(
        to_t(lower),
        to_t(upper),
        lambda some: axis.width(lower[some], upper[some]) / law.spread,
        point,
        (-offset if axis.tilt else 0.0) - math.log(law.spread * stretch),
        law.whitened(design),
        inner and (to_t(inner[0]), to_t(inner[1])),
    )


def to_y(law: Law, t: Floats, design: Floats | None = None) -> Floats:
    """Values on the working axis, back in the data's units."""
    y = law.axis.backward(t * law.spread + law.origin(design))
    low, high = law.family.limits
    return y if law.axis is LINEAR else low + y * (high - low if high < math.inf else 1.0)
