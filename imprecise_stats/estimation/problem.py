"""A sample, a family and a criterion; and the estimate that solving them gives."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..arrays import Indices, Mask
from ..families.axes import LINEAR
from ..families.family import Family
from ..families.frame import frame
from ..families.law import Law, Params
from ..families.location_scale import Normal
from ..likelihood.criteria import Criterion
from ..likelihood.levels import GAUSS, refine
from ..likelihood.objective import Objective
from ..likelihood.sample import Ends, Sample
from .design import Factor, factorise


@dataclass(frozen=True)
class Problem:
    """`sample` holds no observation of weight 0."""

    sample: Sample
    family: Family
    criterion: Criterion
    #: Whether to maximise the mean over the levels of the likelihood. Each observation then has one cut for each level.
    mean_likelihood: bool = False

    @property
    def method(self) -> str:
        return self.criterion.name

    @property
    def normal(self) -> bool:
        tuned = self.family.tuned
        return tuned is not None and tuned.standard is Normal and tuned.axis is LINEAR

    @property
    def closed_form(self) -> bool:
        """Whether the criterion needs no quadrature over levels."""
        return self.sample.inner is None or (self.normal and not self.sample.window)

    @cached_property
    def concave(self) -> bool:
        """Whether a local maximum is known to be the global one."""
        tuned, sample = self.family.tuned, self.sample
        if tuned is None or not tuned.standard.regular or sample.window or self.mean_likelihood:
            return False
        if self.method == "optimistic":
            return tuned.axis is LINEAR or not (tuned.spread or tuned.shapes)
        return self.method == "robust" or (sample.plain and all(name in self.family.fixed for name in tuned.shapes))

    @cached_property
    def narrowest(self) -> Ends:
        """The innermost interval of each piece."""
        return self.sample.inner or (self.sample.lower, self.sample.upper)

    @cached_property
    def innermost(self) -> Ends:
        """For each observation, the greatest lower end and the least upper end of its intervals."""
        if self.sample.owner is None:
            return self.narrowest
        starts, (lower, upper) = self.sample.starts[:-1], self.narrowest
        return np.maximum.reduceat(lower, starts), np.minimum.reduceat(upper, starts)

    @cached_property
    def factor(self) -> Factor | None:
        """The design's whitening. It raises where columns are collinear."""
        return None if self.sample.design is None else factorise(self.sample, self.family)

    def on(self, sample: Sample) -> Problem:
        """The same question of a part, or another form, of the same data."""
        other = replace(self, sample=sample)
        other.__dict__["factor"] = self.factor
        return other

    def law(self, params: Params) -> Law:
        return frame(self.family, params, None if self.factor is None else self.factor.whitening)

    def objective(self, params: Params) -> Objective:
        """The criterion in coordinates framed round `params`, which is at `objective.law.start`."""
        return Objective(self.sample, self.law(params), self.criterion)

    def distance(self, first: Params, second: Params, rounded: bool = False) -> float:
        """How far two fits differ: the location or the predictions in units of the scale, other parameters relatively.

        With `rounded`, a change of location within the rounding of the data counts as none.
        """
        family, design, law = self.family, self.sample.design, self.law(first)
        moves = {name: link.coordinate(second[name]) - link.coordinate(first[name]) for name, link in law.links.items()}
        if design is not None:
            shift = design @ [moves.pop(name, 0.0) for name in family.predictors]
            moves[family.predictors[0]] = math.sqrt(np.average(shift**2, weights=self.sample.weight))
        largest = max(map(abs, moves.values()))
        if not rounded:
            return largest
        coefficients = np.abs([first[name] for name in family.predictors])
        size = abs(law.offset) if design is None else float(np.abs(design).max(0) @ coefficients)
        return max(largest - 4e-16 * (size / law.spread), 0.0)

    def discretised(self, params: Params, tolerance: float) -> Problem:
        """With cuts in place of the bands of fuzzy intervals, each erring at `params` by no more than `tolerance`."""
        if self.sample.inner is None:
            return self
        law = self.law(params)
        sample = self.sample if self.sample.rule else replace(self.sample, rule=GAUSS)
        finer = refine(sample, law, self.criterion, law.start, tolerance)
        return self if finer is self.sample else self.on(finer)

    def impossible(self) -> Mask:
        """The pieces that put the likelihood at 0 whatever the parameters, by lying outside the family's limits."""
        sample, (low, high) = self.sample, self.family.limits
        if self.criterion.linear:
            return (self.narrowest[1] < low) | (self.narrowest[0] > high)
        points = sample.points if sample.owner is None else sample.points[sample.owner]
        outside = np.where(
            points, (sample.upper < low) | (sample.lower > high), (sample.upper <= low) | (sample.lower >= high)
        )
        return outside if sample.owner is None else np.logical_and.reduceat(outside, sample.starts[:-1])[sample.owner]

    @np.errstate(all="ignore")
    def evaluate(self, params: Params) -> float:
        """The criterion at `params`, which holds every parameter."""
        if self.mean_likelihood:
            values = [level.evaluate(params) for level in self.levels()]
            return float(np.logaddexp.reduce(values)) - math.log(len(values))
        if self.impossible().any():
            return -math.inf
        objectives = (part.objective(params) for part in self.parts(params))
        return sum(objective.value(objective.law.start) for objective in objectives)

    def levels(self) -> list[Problem]:
        """For a problem of the mean likelihood, the ordinary problem at each level."""
        sample, count = self.sample, len(self.sample.lower) // len(self.sample)
        ends = ((sample.lower[at::count].copy(), sample.upper[at::count].copy()) for at in range(count))
        return [
            Problem(Sample(*pair, sample.weight, position=sample.position), self.family, self.criterion)
            for pair in ends
        ]

    def parts(self, params: Params, closed_form: bool = True) -> Iterator[Problem]:
        """The problem, ready to evaluate at `params`: in runs of observations where its cuts would fill the memory."""
        if self.sample.inner is None or (self.closed_form and closed_form):
            yield self
            return
        tolerance = 1e-10 * min(len(self.sample), 1000)
        for at in range(0, len(self.sample), 4000):
            yield self.on(self.sample.take(slice(at, at + 4000))).discretised(params, tolerance)


@dataclass(frozen=True)
class Estimate:
    #: The problem as it was finally solved: fuzzy intervals may be in cuts, and a shape may be held at its limit.
    problem: Problem
    #: Every parameter, held ones included.
    params: dict[str, float]
    value: float
    solver: str
    gap: float = math.nan
    #: The shapes that may not pass 1, each with the rows that reach the end of the support and so forbid it.
    limited: Mapping[str, Indices] = field(default_factory=dict)
    #: For the published algorithms, a record of each iteration.
    history: tuple[Mapping[str, float], ...] = ()
