"""A criterion summed over a sample, as a function of a law's working coordinates."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices
from ..families.law import Law
from .criteria import Criterion
from .jets import layout_of, scores, total
from .rows import Rows, blocks_of, cut_count, place
from .sample import Sample

#: Intervals are taken this many at a time, so that every temporary array stays in the processor's cache.
BLOCK = 8000
#: Up to this many are kept once placed. More are placed anew at each pass, which costs little and saves memory.
KEPT = 2**18


@dataclass
class Kinks:
    """The kinks nearest to a point. After a step δ they add −Σ weight · (|slack + slope δ| − sign · slope δ)."""

    ids: Indices
    slack: Floats
    slope: Floats
    weight: Floats
    #: How many observations each stands for.
    count: Floats
    #: The side of each kink that the gradient was taken on.
    sign: Floats
    #: No other kink has a slack smaller than this.
    band: float
    #: The Hessian of a weighted sum of the slacks.
    bend: Callable[[Floats], Floats]


@dataclass
class Expansion:
    """A criterion to second order at a point."""

    value: float
    gradient: Floats
    #: Minus the Hessian.
    curvature: Floats
    #: Computed only when asked for, since a rejected trial point needs none.
    kinks: Callable[[], Kinks] | None = None


class Contributions(NamedTuple):
    """Each observation's term, its gradient (a column each) and its weight."""

    value: Floats
    score: Floats
    weight: Floats


class Objective:
    """Callers silence NumPy: an impossible trial point is meant to give −∞."""

    def __init__(self, sample: Sample, law: Law, criterion: Criterion) -> None:
        self.sample, self.law, self.criterion = sample, law, criterion
        self.nobs = sample.nobs
        self.unit, self.lost = law.unit, law.lost
        #: The least weight of an observation, below which no curvature or gain is real.
        self.grain = 1.0 if sample.weight is None else float(sample.weight.min())
        self._cuts = cut_count(sample)
        #: How many kinks to treat exactly at first: enough to hold the solution once the others are smoothed over.
        self.nearby = max(64, int(3 * math.sqrt(self._cuts * len(law.start))))
        self._spans = blocks_of(sample, BLOCK)
        self._kept = [place(sample, law, span) for span in self._spans] if self._cuts <= KEPT else None

    def blocks(self) -> Iterator[tuple[slice, Rows]]:
        return zip(self._spans, self._kept or (place(self.sample, self.law, span) for span in self._spans), strict=True)

    def value(self, theta: Floats) -> float:
        if self.lost(theta):
            return -math.inf
        value = 0.0
        for _, rows in self.blocks():
            jet, weight, _, _ = self._evaluate(theta, rows, 0)
            value += float(jet[0] @ weight)
        return -math.inf if math.isnan(value) else value

    def expand(self, theta: Floats, nearby: int = 0) -> Expansion:
        """The value and derivatives, with up to `nearby` of the nearest kinks."""
        parts, nearest = [], _Nearest(nearby)
        for span, rows in self.blocks():
            jet, weight, design, slack = self._evaluate(theta, rows, 2)
            parts.append(total(jet, weight, design))
            if slack is not None and nearby:
                nearest.add(slack, span.start, self._cuts)
        value, gradient, hessian = parts.pop()
        for part in parts:
            value, gradient, hessian = value + part[0], gradient + part[1], hessian + part[2]
        if (basis := self.law.basis) is not None:
            gradient, hessian = gradient @ basis, basis.T @ hessian @ basis
        kinks = (lambda: self._kinks(theta, *nearest.result())) if nearest.count else None
        return Expansion(-math.inf if math.isnan(value) else value, gradient, -hessian, kinks)

    def first_order(self, theta: Floats) -> tuple[float, Floats]:
        """The value and the gradient, which with many columns cost far less than the Hessian."""
        if self.lost(theta):
            return -math.inf, theta * math.nan
        value, gradient = 0.0, np.zeros(1)
        for _, rows in self.blocks():
            jet, weight, design, _ = self._evaluate(theta, rows, 2)
            first = jet[layout_of(jet).first] * weight
            moved = first[:1].sum(axis=1) if design is None else design @ first[0]
            value, gradient = value + float(jet[0] @ weight), gradient + np.concatenate([moved, first[1:].sum(axis=1)])
        return value, np.asarray(gradient if self.law.basis is None else gradient @ self.law.basis)

    def contributions(self, theta: Floats) -> Contributions:
        return Contributions(*(np.concatenate(part, axis=-1) for part in zip(*self._observed(theta), strict=True)))

    def outer(self, theta: Floats) -> Floats:
        """The weighted sum of the outer products of the observations' gradients."""
        return np.asarray(sum((part.score * part.weight) @ part.score.T for part in self._observed(theta)))

    def _observed(self, theta: Floats) -> Iterator[Contributions]:
        for _, rows in self.blocks():
            assert rows.count is not None
            local = self.law.local(theta, rows.design)
            jet = self.criterion.observations(local, rows, self.criterion.terms(local, rows, 2)[0], 2)
            score = scores(jet, _observed_design(rows))
            yield Contributions(jet[0], score if self.law.basis is None else self.law.basis.T @ score, rows.count)

    def _evaluate(self, theta: Floats, rows: Rows, order: int) -> tuple[Floats, Floats, Floats | None, Floats | None]:
        assert rows.weight is not None
        assert rows.count is not None
        local = self.law.local(theta, rows.design)
        jet, slack = self.criterion.terms(local, rows, order)
        if self.criterion.linear:
            return jet, rows.weight, rows.design, slack
        return self.criterion.observations(local, rows, jet, order), rows.count, _observed_design(rows), slack

    def _kinks(self, theta: Floats, ids: Indices, slack: Floats, band: float) -> Kinks:
        kind, cut = np.divmod(ids, self._cuts)
        rows = place(self.sample, self.law, cut)
        jets, scale = self.criterion.kinks(self.law.local(theta, rows.design), rows)
        jet = jets[0] if len(jets) == 1 else jets[kind, :, np.arange(len(ids))].T
        basis = self.law.basis

        def bend(weight: Floats) -> Floats:
            hessian = total(jet, weight, rows.design)[2]
            return hessian if basis is None else basis.T @ hessian @ basis

        slope = scores(jet, rows.design).T
        assert rows.weight is not None
        sign = np.where(slack >= 0, 1.0, -1.0)
        return Kinks(
            ids, slack, slope if basis is None else slope @ basis, rows.weight * scale, rows.weight, sign, band, bend
        )


def _observed_design(rows: Rows) -> Floats | None:
    return rows.design if rows.design is None or rows.starts is None else rows.design[:, rows.starts]


class _Nearest:
    """The smallest slacks seen so far, in memory that does not grow with the sample."""

    def __init__(self, size: int) -> None:
        self.size, self.count, self._band = size, 0, math.inf
        self._ids: list[Indices] = []
        self._slacks: list[Floats] = []

    def add(self, slacks: Floats, first: int, cuts: int) -> None:
        for kind, slack in enumerate(slacks):
            close = (np.abs(slack) < self._band).nonzero()[0]
            self._ids.append(close + (first + kind * cuts))
            self._slacks.append(slack[close])
            self.count += len(close)
        if self.count > 2 * self.size + BLOCK:
            self.result()

    def result(self) -> tuple[Indices, Floats, float]:
        ids, slack = np.concatenate(self._ids), np.concatenate(self._slacks)
        if len(ids) > self.size:
            order = np.abs(slack).argpartition(self.size)
            self._band = abs(float(slack[order[self.size]]))
            ids, slack = ids[order[: self.size]], slack[order[: self.size]]
        self._ids, self._slacks, self.count = [ids], [slack], len(ids)
        return ids, slack, self._band
