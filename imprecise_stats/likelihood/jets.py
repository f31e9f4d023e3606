"""Values with their first and second derivatives.

A jet is an array with a column for each value. Its rows are the value, the k first derivatives, and the second
derivatives of the upper triangle, row by row. A jet of order 0 has the first row only.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Indices

#: Balances truncation against rounding in a second difference, for coordinates whose natural unit is 1.
STEP = 1e-4


class Layout(NamedTuple):
    size: int
    rows: int
    first: slice
    second: slice
    #: For each second derivative, the rows of the two first derivatives that it pairs.
    left: Indices
    right: Indices
    #: The row of each entry of the Hessian.
    square: Indices


@cache
def layout(size: int) -> Layout:
    left, right = np.triu_indices(size)
    square = np.zeros((size, size), np.intp)
    square[left, right] = square[right, left] = 1 + size + np.arange(len(left))
    return Layout(size, 1 + size + len(left), slice(1, 1 + size), slice(1 + size, None), left + 1, right + 1, square)


def layout_of(jet: Floats) -> Layout:
    return layout((math.isqrt(8 * len(jet) + 1) - 3) // 2)


def subtract_outer(jet: Floats) -> None:
    """Turn the second derivatives of P, divided by P, into those of log P."""
    shape = layout_of(jet)
    row = 1 + shape.size
    for at in range(1, 1 + shape.size):
        jet[row : row + shape.size + 1 - at] -= jet[at] * jet[at : 1 + shape.size]
        row += shape.size + 1 - at


def mixture(jet: Floats, log_mass: Floats, starts: Indices) -> Floats:
    """The jet of log Σ mass · exp(value) over each run of columns that begins at `starts`."""
    sizes = np.diff(starts, append=jet.shape[1])
    value = jet[0] + log_mass
    top = np.nan_to_num(np.maximum.reduceat(value, starts), neginf=0, posinf=0)
    share = np.exp(value - np.repeat(top, sizes))
    shape, parts = layout_of(jet), jet.copy()
    parts[0] = 1
    parts[shape.second] += jet[shape.left] * jet[shape.right]
    # A part with no probability has no derivatives either.
    parts[:, share == 0] = 0
    mixed: Floats = np.add.reduceat(parts * share, starts, axis=1)
    mixed[1:] /= mixed[0]
    mixed[0] = top + np.log(mixed[0])
    subtract_outer(mixed)
    return mixed


def integral(jet: Floats, weights: Floats) -> Floats:
    """The jet of log Σ weight · exp(value) over the nodes of a rule, which are the middle axis of `jet`."""
    shape, top = layout_of(jet), np.nan_to_num(jet[0].max(axis=0), neginf=0, posinf=0)
    share = np.exp(jet[0] - top) * weights[:, None]
    whole, mixed = share.sum(axis=0), np.empty((len(jet), jet.shape[2]))
    share /= whole
    mixed[0], mixed[1:] = top + np.log(whole), np.einsum("knm,nm->km", jet[1:], share)
    for row, (left, right) in enumerate(zip(shape.left, shape.right, strict=True), 1 + shape.size):
        mixed[row] += np.einsum("nm,nm,nm->m", jet[left], jet[right], share) - mixed[left] * mixed[right]
    return mixed


def differences(function: Callable[[Floats], Any], steps: Floats, centre: Floats | None = None) -> Floats:
    """The jet of `function`, which maps a displacement to one value or many, by central differences."""
    shape, moves = layout(len(steps)), np.diag(steps)
    here = function(np.zeros(len(steps))) if centre is None else centre
    jet = np.empty((shape.rows, *np.shape(here)))
    jet[0] = here
    bends = []
    for at, move in enumerate(moves):
        ahead, behind = function(move), function(-move)
        jet[1 + at] = (ahead - behind) / (2 * steps[at])
        bends.append(ahead + behind - 2 * here)
        jet[shape.square[at, at]] = bends[at] / steps[at] ** 2
        for other in range(at):
            both = function(move + moves[other]) + function(-move - moves[other]) - 2 * here
            jet[shape.square[at, other]] = (both - bends[at] - bends[other]) / (2 * steps[at] * steps[other])
    return jet


def scores(jet: Floats, design: Floats | None) -> Floats:
    """First derivatives by the coefficients and the shared parameters, a column for each value."""
    first = jet[layout_of(jet).first]
    return first if design is None else np.vstack([design * first[0], first[1:]])


def total(jet: Floats, weight: Floats, design: Floats | None) -> tuple[float, Floats, Floats]:
    """The weighted sum: its value, and its gradient and Hessian by the coefficients and the shared parameters."""
    shape, sums = layout_of(jet), jet @ weight
    if design is None:
        return float(sums[0]), sums[shape.first], sums[shape.square]
    count = len(design)
    crossed = design @ (jet[[1, *shape.square[0, 1:]]] * weight).T
    hessian = np.empty((count + shape.size - 1,) * 2)
    hessian[:count, :count] = (design * (jet[shape.square[0, 0]] * weight)) @ design.T
    hessian[:count, count:], hessian[count:, :count] = crossed[:, 1:], crossed[:, 1:].T
    hessian[count:, count:] = sums[shape.square[1:, 1:]]
    return float(sums[0]), np.concatenate([crossed[:, 0], sums[2 : 1 + shape.size]]), hessian
