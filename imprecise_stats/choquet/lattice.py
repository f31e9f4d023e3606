"""Integrals of exp(−CI(z²)/2), by a recursion over the subsets of the variables.

Raise a level t from 0, and watch the set A of coordinates whose magnitude is above it: it starts as all of them and
loses one at a time. With M_A(u) the capacity of A integrated over the levels up to u, and g_∅ = 1,

    g_A(t) = Σ_{j∈A} ∫_t^∞ exp(−[M_A(s²) − M_{A∖j}(s²)]/2) g_{A∖j}(s) ds

is the weight of all that can happen above t, so the normalising constant is 2^d g_N(0). The same sum taken from
below gives f_A(t), and f_A(t) g_A(t) / g_N(0) is the probability that A is the set above t.
"""

from collections import deque
from collections.abc import Iterator
from functools import cached_property, lru_cache
from math import log, log10, sqrt
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..arrays import Floats, Indices
from ..measures import subsets
from ..measures.integral import Integral
from .panels import NODES, Panels

MAX_VARIABLES = 18
# The most values of g, over all sets and nodes: a table of them takes 1 GB.
MAX_CELLS = 1 << 27
# A set's weight is taken as 0 once its exponent passes this, which keeps its reciprocal finite.
CUTOFF = 300.0


class Layer(NamedTuple):
    """The sets of one size, and the matrices that sum between them and their subsets of one element fewer."""

    sets: Indices
    from_smaller: Any
    to_smaller: Any


class Step(NamedTuple):
    """One layer's exp(−M/2) and g at the nodes, and g(0) for its first set."""

    sets: Indices
    decay: Floats
    above: Floats
    total: float


@lru_cache(maxsize=MAX_VARIABLES)
def layers(d: int) -> tuple[Layer, ...]:
    """The layers of sizes 1 to d."""
    sizes, bits = subsets.sizes(d), 1 << np.arange(d)
    found, smaller = [], np.zeros(1, np.intp)
    for size in range(1, d + 1):
        sets = np.flatnonzero(sizes == size)
        rows, dropped = np.nonzero(sets[:, None] & bits)
        links = sparse.csr_array((np.ones(len(rows)), (rows, np.searchsorted(smaller, sets[rows] ^ bits[dropped]))))
        # On few sets a dense product beats the overhead of a sparse one.
        found.append(Layer(sets, *((links.toarray(), links.T.toarray()) if d <= 7 else (links, links.T.tocsr()))))
        smaller = sets
    return tuple(found)


class Lattice:
    """The recursion for one capacity, ordinary or level-dependent, whose last singletons are positive."""

    def __init__(self, integral: Integral) -> None:
        first = int(np.searchsorted(integral.breaks, 0, side="right"))
        starts = [0.0, *integral.breaks[first:].tolist()]
        self.values = np.array(integral.tables[first:]).T
        self.d = len(self.values).bit_length() - 1
        self.starts, self.ends = np.array(starts), np.array([*starts[1:], np.inf])
        least = float(self.values[1 << np.arange(self.d), -1].min())
        self.panels = Panels(_edges(starts, self.values[-1].tolist(), least, self.d))
        self._spans = self.spans(self.panels.nodes)

    def spans(self, levels: Floats) -> Floats:
        """How much of each capacity's stretch lies below each squared level."""
        return np.asarray(np.minimum(levels * levels, self.ends[:, None]) - self.starts[:, None]).clip(0)

    def upward(self) -> Iterator[Step]:
        """The recursion for g, a layer at a time. Dividing g by exp(−M/2) makes each sum one matrix product."""
        scaled = np.ones((1, len(self.panels.nodes)))
        for layer in layers(self.d):
            exponent = np.dot(self.values[layer.sets], self._spans / -2)
            alive = exponent > -CUTOFF
            decay = np.exp(np.maximum(exponent, -CUTOFF, out=exponent), out=exponent)
            integrand = layer.from_smaller @ scaled
            integrand *= decay
            above = self.panels.tails(integrand)
            above *= alive
            yield Step(layer.sets, decay, above, float(integrand[0] @ self.panels.weights))
            scaled = np.divide(above, decay, out=integrand)

    def log_constant(self) -> float:
        """log K, holding only two layers at a time."""
        return self._log_constant(deque(self.upward(), maxlen=1)[0].total)

    def log_constant_and_gaps(self) -> tuple[float, Floats]:
        """log K and, for each set A, the mean of T_A = (min of z² in A − max of z² outside)₊."""
        return self._log_constant(self._tables[2]), self.gaps_by_stretch().sum(axis=1)

    def gaps_by_stretch(self) -> Floats:
        """For each set and capacity, the mean length of squared levels in that stretch with that set above."""
        stretch = self.panels.nodes[:, None] ** 2
        inside = (stretch >= self.starts) & (stretch < self.ends)
        return np.asarray((self._below * self._tables[1]) @ (self._measure[:, None] * inside))

    def covariance(self, basis: Floats) -> Floats:
        """The covariance of the Choquet integrals of z² for the columns of `basis`: 4 times the Hessian of log K."""
        decay, above, _ = self._tables
        reach = self._below * self._measure
        source = above * (2 * self.panels.unit * self.panels.nodes)
        moments = np.zeros((basis.shape[1],) * 2)
        step = max((1 << 21) // above.size, 1)
        for start in range(0, basis.shape[1], step):
            # The same recursion, with each path weighted by its integral above the level, for a few columns at once.
            columns, scaled = basis[:, start : start + step], None
            for layer in layers(self.d):
                integrand = columns[layer.sets, :, None] * source[layer.sets, None]
                weight = decay[layer.sets, None]
                if scaled is not None:
                    integrand += (layer.from_smaller @ scaled).reshape(integrand.shape) * weight
                weighted = self.panels.tails(integrand)
                moments[:, start : start + step] += basis[layer.sets].T @ np.matvec(weighted, reach[layer.sets])
                weighted *= (weight > np.exp(-CUTOFF)) / weight
                scaled = weighted.reshape(len(layer.sets), -1)
        means = np.vecdot(reach, above) @ basis
        return np.asarray(moments + moments.T - np.outer(means, means))

    @property
    def _measure(self) -> Floats:
        """The quadrature weights for an integral over squared levels, divided by g_N(0)."""
        return (2 * self.panels.unit / self._tables[2]) * self.panels.nodes * self.panels.weights

    def _log_constant(self, total: float) -> float:
        return self.d * log(2 * self.panels.unit) + log(total)

    @cached_property
    def _tables(self) -> tuple[Floats, Floats, float]:
        """exp(−M/2) and g for every set and node, and g_N(0)."""
        decay, above = np.ones((2, len(self.values), len(self.panels.nodes)))
        for step in self.upward():
            decay[step.sets], above[step.sets] = step.decay, step.above
        return decay, above, step.total

    @cached_property
    def _below(self) -> Floats:
        """f, for every set but the empty one, which no integral counts."""
        decay = self._tables[0]
        below = np.zeros_like(decay)
        below[-1] = 1
        stack = layers(self.d)
        for layer, smaller in zip(stack[:0:-1], stack[-2::-1], strict=True):
            integrand = layer.to_smaller @ (decay[layer.sets] * below[layer.sets])
            below[smaller.sets] = self.panels.heads(integrand / decay[smaller.sets])
        return below


def _edges(starts: list[float], totals: list[float], least: float, d: int) -> Floats:
    """Panels that widen geometrically after 0 and after each break, from the scale of the fastest decay there."""
    end = starts[-1] + (sqrt(d) + 8) ** 2 / least
    if not d * log10(end * max(totals + [1 / start for start in starts[1:]])) < 300:
        raise ValueError(
            f"The capacity runs from {least:g} to {max(totals):g}, which with its levels is too wide a range for "
            f"{d} variables; measure them in comparable units."
        )
    levels = []
    for start, stop, total in zip(starts, [*starts[1:], end], totals, strict=True):
        levels.append(start)
        offset = min(1 / total if total else stop, start or stop)
        while start + offset < stop:
            levels.append(start + offset)
            offset *= 2 if start else 4
    if len(levels) * NODES << d > MAX_CELLS:
        raise ValueError(
            f"This capacity needs {len(levels) * NODES:,} nodes for each of {1 << d:,} sets, and the limit is "
            f"{MAX_CELLS:,} in all; use fewer variables or breaks, or a narrower range of values."
        )
    return np.unique(np.sqrt([*levels, end]))
