"""Exact, independent draws: the magnitudes from smallest to largest, each by inverting the lattice's g."""

import numpy as np

from ..arrays import Floats, Indices
from ..errors import ConvergenceError
from ..measures.integral import blocks
from .lattice import Lattice
from .panels import NODES, POINTS

# From a panel's values at its nodes to the coefficients of their polynomial on [-1, 1], highest power first.
_TO_POWERS = np.linalg.inv(np.vander(POINTS))


class Sampler:
    """Draws of z from the density proportional to exp(−CI(z²)/2)."""

    def __init__(self, lattice: Lattice) -> None:
        self._lattice, self._count = lattice, len(lattice.panels.radii)
        # One polynomial for each set and panel; the empty set's is the constant 1.
        powers = np.zeros((NODES, len(lattice.values), self._count))
        powers[-1, 0] = 1
        for step in lattice.upward():
            powers[:, step.sets] = (_TO_POWERS @ step.above.reshape(-1, NODES).T).reshape(NODES, -1, self._count)
        self._powers = powers.reshape(NODES, -1)
        self._at_start: Floats = np.asarray(np.polyval(powers, -1.0))

    def draw(self, size: int, rng: np.random.Generator) -> Floats:
        """An array of shape (size, d)."""
        draws = np.empty((size, self._lattice.d))
        for block in blocks(size, NODES):
            self._fill(draws[block], rng)
        return draws

    def _fill(self, draws: Floats, rng: np.random.Generator) -> None:
        size, d = draws.shape
        rows, panels = np.arange(size), self._lattice.panels
        sets = np.full(size, (1 << d) - 1)
        weight = self._at_start[sets, 0]
        members = np.repeat(np.arange(d)[:, None], size, axis=1)
        for _ in range(d):
            panel, place = self._invert(sets, weight * (1 - rng.random(size)))
            level = panels.centres[panel] + panels.radii[panel] * place
            smaller = sets - (1 << members)
            weights = self._evaluate(smaller * self._count + panel, place)
            lost = self._lattice.values[sets] - self._lattice.values[smaller]
            exponent = np.einsum("jik,ki->ji", lost, self._lattice.spans(level))
            odds = (weights * np.exp((exponent.min(axis=0) - exponent) / 2)).cumsum(axis=0)
            chosen = (odds[:-1] < odds[-1] * (1 - rng.random(size))).sum(axis=0)
            draws[rows, members[chosen, rows]] = level
            sets, weight = smaller[chosen, rows], weights[chosen, rows]
            members[chosen, rows] = members[-1]
            members = members[:-1]
        np.copysign(draws, rng.random(draws.shape) - 0.5, out=draws)

    def _evaluate(self, cells: Indices, place: Floats) -> Floats:
        value = self._powers[0].take(cells)
        for coefficients in self._powers[1:]:
            value *= place
            value += coefficients.take(cells)
        return np.asarray(value).clip(0)

    def _invert(self, sets: Indices, target: Floats) -> tuple[Indices, Floats]:
        """The panel, and the place on it from -1 to 1, at which each set's g falls to its target."""
        panel = np.logical_and.accumulate(self._at_start[sets, 1:] > target[:, None], axis=1).sum(axis=1)
        powers = self._powers.take(sets * self._count + panel, axis=1)
        powers[-1] -= target
        return panel, _falling_roots(powers)


def _falling_roots(powers: Floats) -> Floats:
    """Where each column's polynomial falls through 0 on [-1, 1], by Newton's method inside a shrinking bracket."""
    roots, pending = np.empty(powers.shape[1]), np.arange(powers.shape[1])
    place, low, high = np.zeros(len(roots)), np.full(len(roots), -1.0), np.ones(len(roots))
    for _ in range(200):
        value, slope = powers[0].copy(), np.zeros(len(place))
        for coefficients in powers[1:]:
            slope *= place
            slope += value
            value *= place
            value += coefficients
        low, high = np.where(value > 0, place, low), np.where(value > 0, high, place)
        with np.errstate(all="ignore"):
            newton = place - value / slope
        moved = np.where((newton >= low) & (newton <= high), newton, (low + high) / 2)
        # Newton's error is the square of its step.
        unsettled = np.abs(moved - place) > 1e-7
        roots[pending] = place = moved
        if not unsettled.any():
            return roots
        if unsettled.mean() < 0.5:
            powers, pending = powers.compress(unsettled, axis=1), pending[unsettled]
            place, low, high = place[unsettled], low[unsettled], high[unsettled]
    raise ConvergenceError("A draw's quantile was not found; try variables in more comparable units.")
