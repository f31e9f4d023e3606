"""Weighted rows that each cover a run of cells on a line, and the linear algebra of their masses.

In terms of the cumulative masses each row joins two boundaries, so a Hessian is the Laplacian of that graph.
Few cells with mass lie inside any narrow row, which makes it nearly banded: the band is factored, and conjugate
gradients account for the wide rows.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import lapack

from ..arrays import Floats, Indices, Mask


@dataclass(frozen=True)
class Runs:
    """Each row covers the cells from `start` up to but not including `stop`."""

    start: Indices
    stop: Indices
    weight: Floats
    cells: int

    def totals(self, mass: Floats) -> Floats:
        """The mass in each row."""
        running = np.zeros(self.cells + 1)
        mass.cumsum(out=running[1:])
        return running.take(self.stop) - running.take(self.start)

    def precise_totals(self, mass: Floats) -> Floats:
        """The same, such that a small mass keeps its digits far along the line: multiples of 2⁻⁵⁰ add up exactly."""
        coarse = np.rint(mass * 2.0**50) / 2.0**50
        return self.totals(coarse) + self.totals(mass - coarse)

    def flux(self, values: Floats) -> Floats:
        """At each boundary, the values of the rows that start there less those of the rows that stop."""
        return _sums(self.start, values, self.cells + 1) - _sums(self.stop, values, self.cells + 1)

    def touching(self, values: Floats) -> Floats:
        """At each boundary, the values of the rows that start or stop there."""
        return _sums(self.start, values, self.cells + 1) + _sums(self.stop, values, self.cells + 1)

    def covering(self, values: Floats) -> Floats:
        """In each cell, the values of the rows that cover it."""
        return self.flux(values)[:-1].cumsum()

    def on(self, used: Mask) -> Runs:
        """The same rows over the `used` cells alone."""
        before = np.cumulative_sum(used, dtype=np.intp, include_initial=True)
        return Runs(before.take(self.start), before.take(self.stop), self.weight, int(before[-1]))

    def merged(self) -> Runs:
        """With equal rows joined, where a table of every start and span is small enough to find them."""
        span = self.stop - self.start
        width = int(span.max()) + 1
        if width * self.cells > 4 * len(span):
            return self
        weight = _sums(self.start * width + span, self.weight)
        keys = np.flatnonzero(weight > 0)
        start = keys // width
        return Runs(start, keys - start * (width - 1), weight[keys], self.cells)


def between(boundaries: Floats, last: float = 0) -> Floats:
    """The masses between boundaries that run from 0, through those given, to `last`."""
    whole: Floats = np.concatenate([[0], boundaries, [last]])
    return whole[1:] - whole[:-1]


def newton_step(runs: Runs, pull: Floats, curvature: Floats) -> Floats:
    """The change of masses, summing to 0, that maximises Σ pull · Δ − curvature · Δ² / 2 over the rows' totals."""
    k = runs.cells
    if k == 1:
        return np.zeros(1)
    span = runs.stop - runs.start
    # A row at either end of the line moves with one boundary only, so it needs no room in the band.
    inner = (runs.start > 0) & (runs.stop < k) & (span > 0)
    banded = inner & (span <= 2 + np.sqrt((200 * len(span) + 1e6) / k))
    if (inner & ~banded).any():
        # Iteration is needed anyway, so the band need only hold most of what it could.
        held = np.cumsum(np.bincount(span * banded, curvature * span**2 * banded))
        banded &= span <= np.searchsorted(held, 0.9 * held[-1])
    wide, offset = inner & ~banded, span * banded
    width = max(int(offset.max()), 1) + 1
    band = _sums(runs.start * width + offset, -curvature * banded, (k + 1) * width).reshape(k + 1, width).T
    band[0] = runs.touching(curvature * (span > 0))
    local, target = _solver(band), -runs.flux(pull)[1:-1]
    if not wide.any():
        return between(local(target))

    def hessian(x: Floats) -> Floats:
        moved = np.concatenate([[0], x, [0]])
        return runs.flux(curvature * (moved.take(runs.start) - moved.take(runs.stop)))[1:-1]

    # Left on the diagonal, wide rows are right for a local change but far too stiff for a smooth one.
    # A second band, in which they resist each cell that they cover, is the reverse, and the two solves are added.
    across = runs.covering(curvature * wide).clip(0)
    band[0] = runs.touching(curvature * np.where(wide, (span / k) ** 2, span > 0))
    band[0, 1:-1] += across[1:] + across[:-1]
    band[1, :-1] -= across
    smooth = _solver(band)
    return between(_conjugate_gradients(hessian, lambda x: local(x) + smooth(x), target))


def _sums(places: Indices, values: Floats, length: int = 0) -> Floats:
    return np.asarray(np.bincount(places, values, length), dtype=float)


def _solver(band: Floats) -> Callable[[Floats], Floats]:
    """The inverse of a band over the inner boundaries; the outer two never move."""
    # LAPACK's routines for three diagonals are several times faster than those for any band.
    if len(band) == 2 and band.shape[1] > 3:
        *factor, failed = lapack.dpttrf(band[0, 1:-1], band[1, 1:-2])
        solve = partial(lapack.dpttrs, *factor)
    else:
        *factor, failed = lapack.dpbtrf(band[:, 1:-1], lower=True)
        solve = partial(lapack.dpbtrs, *factor, lower=True)
    if failed:
        raise np.linalg.LinAlgError("The band is not positive definite.")
    return lambda x: solve(x)[0]


def _conjugate_gradients(apply: Callable[[Floats], Floats], solve: Callable[[Floats], Floats], rest: Floats) -> Floats:
    """SciPy's version stops on the plain residual, which hides smooth errors; this stops on the preconditioned one."""
    found, direction = np.zeros_like(rest), solve(rest)
    energy = first = rest @ direction
    for _ in range(200):
        if energy <= 1e-8 * first:
            break
        image = apply(direction)
        size = energy / (direction @ image)
        found, rest = found + size * direction, rest - size * image
        rough, before = solve(rest), energy
        energy = rest @ rough
        direction = rough + energy / before * direction
    return found
