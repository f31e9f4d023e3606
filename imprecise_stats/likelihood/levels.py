"""Adaptive quadrature over the levels of fuzzy intervals.

Each band is stood for by three cuts. Where a second rule disagrees, as it does at a kink, near a zero of the density
or in a far tail, the band is split. Most rows never are, so the work follows the rows and not rows times levels.
"""

import math
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Indices
from ..families.law import Law
from .criteria import Criterion
from .objective import BLOCK
from .rows import blocks_of, place
from .sample import Rule, Sample, gauss

GAUSS = gauss(3)
#: How far inside a band its outermost cuts are taken: a fuzzy interval may start where the density is 0.
INSIDE = 1e-9
# Lobatto's rule has nodes at the ends, so it sees a kink that lies beyond Gauss's outer nodes.
_LOBATTO = [INSIDE, 0.5 - math.sqrt(0.05), 0.5 + math.sqrt(0.05), 1 - INSIDE]
_BOTH = Rule(np.r_[GAUSS.nodes, _LOBATTO], np.r_[GAUSS.weights, -np.array([1, 5, 5, 1]) / 12])
_PARTS = 4
_DEPTH = 14


def refine(sample: Sample, law: Law, criterion: Criterion, theta: Floats, tolerance: float) -> Sample:
    """The sample with its bands split until none errs at `theta` by more than `tolerance`; itself if none does."""
    owner = np.arange(len(sample)) if sample.owner is None else sample.owner
    pending = replace(sample, owner=owner, mass=np.ones(len(owner)) if sample.mass is None else sample.mass)
    done: list[Sample] = []
    settled = np.full(len(sample), -np.inf)
    for depth in range(_DEPTH):
        assert pending.owner is not None
        assert pending.mass is not None
        values = _values(pending, law, criterion, theta)
        if not criterion.linear:
            # Errors in a probability count in proportion to the whole observation's, to which points add nothing.
            values[pending.lower == pending.upper] = -np.inf
            # A band's largest value overstates it, by less with each split, so the whole is estimated anew each time.
            sizes = values.max(1) + np.log(pending.mass / 2)
            values = np.exp(values - _added(settled, pending.owner, sizes)[pending.owner, None])
        rough = pending.mass * np.abs(values @ _BOTH.weights) > tolerance
        if not criterion.linear:
            settled = _added(settled, pending.owner[~rough], sizes[~rough])
        if not rough.any() or depth == _DEPTH - 1:
            break
        done.append(_bands(pending, np.flatnonzero(~rough), 1))
        pending = _bands(pending, np.flatnonzero(rough), _PARTS)
    return _joined(sample, [*done, pending]) if done else sample


def _added(totals: Floats, owner: Indices, logs: Floats) -> Floats:
    """The log of each observation's total, with these parts added."""
    totals = totals.copy()
    np.logaddexp.at(totals, owner, logs)
    return totals


def _values(bands: Sample, law: Law, criterion: Criterion, theta: Floats) -> Floats:
    """Each band's terms at the nodes of both rules."""
    design = None if bands.design is None else bands.design[bands.owner]
    window = bands.window and (bands.window[0][bands.owner], bands.window[1][bands.owner])
    probe = Sample(bands.lower, bands.upper, inner=bands.inner, rule=_BOTH, design=design, window=window)
    values = []
    for span in blocks_of(probe, BLOCK):
        rows = place(probe, law, span)
        values.append(criterion.terms(law.local(theta, rows.design), rows, 0)[0][0])
    return np.concatenate(values).reshape(-1, len(_BOTH.nodes))


def _bands(sample: Sample, pieces: Indices, parts: int) -> Sample:
    """These bands, each in so many equal parts."""
    assert sample.owner is not None
    assert sample.mass is not None
    pieces, part = np.repeat(pieces, parts), np.tile(np.arange(parts), len(pieces))
    lower, upper = sample.cut(pieces, part / parts)
    # The widest cut keeps its own ends, which may lie exactly on a limit of the family.
    lower[::parts], upper[::parts] = sample.lower[pieces[::parts]], sample.upper[pieces[::parts]]
    inner = sample.cut(pieces, (part + 1) / parts)
    return replace(
        sample, lower=lower, upper=upper, owner=sample.owner[pieces], mass=sample.mass[pieces] / parts, inner=inner
    )


def _joined(sample: Sample, parts: list[Sample]) -> Sample:
    columns = zip(
        *((part.owner, part.mass, part.lower, part.upper, *(part.inner or ())) for part in parts), strict=True
    )
    owner = np.concatenate(next(columns))
    order = np.argsort(owner, kind="stable")
    mass, lower, upper, low, high = (np.concatenate(column)[order] for column in columns)
    return replace(sample, lower=lower, upper=upper, owner=owner[order], mass=mass, inner=(low, high))
