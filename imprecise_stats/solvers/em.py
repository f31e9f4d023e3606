"""The EM algorithm for the censored likelihood, with Denœux's extension to fuzzy and evidential data.

The E-step spreads each observation over nodes, in proportion to the density times its plausibility. The M-step is the
ordinary weighted fit to those exact values. So one algorithm serves every family and every kind of data.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices
from ..errors import ConvergenceError
from ..families.law import Law, Params
from ..likelihood.density import density
from ..likelihood.rows import place_ends, to_y
from ..likelihood.sample import Sample

ROUNDS = 2000
TOLERANCE = 1e-8
NOISE = 1e-7

# The tanh-sinh rule on [0, 1]. Its nodes crowd at both ends, so it follows a tail, or a pole of the density.
_GRID = np.arange(-50, 51) / 16
_NODES = 1 / (1 + np.exp(-np.pi * np.sinh(_GRID)))
_WEIGHTS = np.pi / 16 * np.cosh(_GRID) * _NODES * _NODES[::-1]
_PROBES = 2.0 ** np.arange(-6, 6)


class Segments(NamedTuple):
    """Stretches on which an observation's plausibility is a straight line, from `first` to `last`."""

    owner: Indices
    lower: Floats
    upper: Floats
    first: Floats
    last: Floats


def iterate(
    sample: Sample,
    params: Params,
    law_at: Callable[[Params], Law],
    refit: Callable[[Sample, Params], Params],
    distance: Callable[[Params, Params], float],
) -> list[dict[str, float]]:
    """The parameters and the log-likelihood at each iteration. The last is the estimate."""
    segments, history, step, rate = _segments(sample), [], math.inf, 0.0
    for _ in range(ROUNDS):
        completed, value = expectation(sample, segments, law_at(params))
        history.append({**params, "llf": value})
        # Steps shrink by a steady rate, so the way still to go is the sum of a geometric series.
        # Tiny steps that no longer shrink are the M-step's rounding.
        if step <= (TOLERANCE * (1 - min(rate, 0.999)) if rate < 1 else NOISE):
            return history
        before, params = params, refit(completed, params)
        moved = distance(before, params)
        step, rate = moved, moved / step
    raise ConvergenceError(
        f"EM was still moving after {ROUNDS:,} iterations, as it does when the intervals hide most of the information. "
        "Use solver='auto'."
    )


def expectation(sample: Sample, segments: Segments, law: Law) -> tuple[Sample, float]:
    """Weighted exact values that stand for each observation's posterior under the law, and the log-likelihood."""
    owner, y, log_weight = (
        np.concatenate(column) for column in zip(_spread(sample, segments, law), _points(sample, law), strict=True)
    )
    top = np.full(len(sample), -np.inf)
    np.maximum.at(top, owner, log_weight)
    share = np.exp(log_weight - top[owner])
    sums, count = np.bincount(owner, share), np.ones(len(sample)) if sample.weight is None else sample.weight
    share /= sums[owner]
    # A node far out in a tail can round onto an end of the support.
    kept = (share > 1e-15) & (sample.points[owner] | ((law.family.limits[0] < y) & (y < law.family.limits[1])))
    if not share[kept].sum() > len(sample) * (1 - 1e-8):
        raise ConvergenceError(
            "The E-step needs values too near the end of the support to tell apart. Use solver='auto'."
        )
    y, owner = y[kept], owner[kept]
    design = None if sample.design is None else sample.design[owner]
    return Sample(y, y, count[owner] * share[kept], design=design), float(count @ (top + np.log(sums)))


def _segments(sample: Sample) -> Segments:
    owner = np.arange(len(sample)) if sample.owner is None else sample.owner
    mass = np.ones(len(owner)) if sample.mass is None else sample.mass
    low, high = sample.inner or (sample.lower, sample.upper)
    sides = [
        (owner, sample.lower, low, 0 * mass, mass),
        (owner, low, high, mass, mass),
        (owner, high, sample.upper, mass, 0 * mass),
    ]
    every = [np.concatenate(column) for column in zip(*sides, strict=True)]
    return Segments._make(column[every[1] < every[2]] for column in every)


def _spread(sample: Sample, segments: Segments, law: Law) -> tuple[Indices, Floats, Floats]:
    """The nodes of each segment: their observations, their values and their log weights."""
    if not len(segments.owner):
        return segments.owner, np.empty(0), np.empty(0)
    design = None if sample.design is None else sample.design[segments.owner]
    rows = place_ends(law, (segments.lower, segments.upper), design)
    local = law.local(law.start, rows.design)
    standard, low, high = local.standard, local.z(rows.lower), local.z(rows.upper)
    # Split at the median, each part has its bulk at one end, and x / (1 + x) draws in the other however far it is.
    first, middle, last = standard.ppf(np.array([0.05, 0.5, 0.95]))
    anchor, unit = np.clip(middle, low, high), last - first
    width = rows.width(np.arange(len(low))) * local.tau
    below = np.where(high <= middle, width, anchor - low)
    reach = np.array([below, np.where(high <= middle, 0, np.where(below > 0, high - anchor, width))]) / unit
    side, at = np.nonzero(reach > 0)
    # A light tail is dropped where the density has fallen by e⁻⁴⁰, or it would be a cliff between two nodes.
    heights = standard.logpdf((anchor[at] + (2 * side - 1) * unit * _PROBES[:, None]).ravel()).reshape(-1, len(at))
    spent = np.logical_and.accumulate(heights[::-1] < heights[0] - 40)[::-1]
    span = 1 / (1 + 1 / np.minimum(reach[side, at], np.where(spent, _PROBES[:, None], np.inf).min(axis=0)))
    near = np.outer(_NODES, span)
    rest = 1 - span + np.outer(_NODES[::-1], span)
    z = anchor[at] + (2 * side - 1) * unit * near / rest
    y = to_y(law, (z + local.take(at).eta) / local.tau, None if design is None else design[at])
    lower, upper, start, stop = (column[at] for column in segments[1:])
    y = y.clip(lower, upper)
    height = np.where(start == stop, start, start + (stop - start) * (y - lower) / (upper - lower))
    log_weight = standard.logpdf(z.ravel()) + np.log(np.outer(_WEIGHTS, span) * unit * height / rest**2).ravel()
    return np.tile(segments.owner[at], len(_NODES)), y.ravel(), np.where(log_weight < np.inf, log_weight, -np.inf)


def _points(sample: Sample, law: Law) -> tuple[Indices, Floats, Floats]:
    """The same for the observations that are exact values."""
    owner = np.arange(len(sample)) if sample.owner is None else sample.owner
    exact = sample.points[owner]
    owner, y = owner[exact], sample.lower[exact]
    if not len(y):
        return owner, y, y
    rows = place_ends(law, (y, y), None if sample.design is None else sample.design[owner])
    log_weight = density(law.local(law.start, rows.design), rows.lower, 0)[0] + rows.shift
    log_weight[y != y.clip(*law.family.limits)] = -np.inf
    return owner, y, log_weight if sample.mass is None else log_weight + np.log(sample.mass[exact])
