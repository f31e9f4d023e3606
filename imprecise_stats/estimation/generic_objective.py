"""The criterion of a generic family as a search without derivatives sees it, and its profiles."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..arrays import Floats
from ..errors import ConvergenceError, NoEstimateError
from ..families.generic_law import GenericLaw
from ..families.law import Params
from ..families.links import HalfLine, Segment
from ..solvers import simplex
from .generic_starts import match_quantiles, required_range, rough_quantiles
from .problem import Problem


@dataclass(frozen=True)
class Peak:
    theta: Floats
    value: float
    #: Minus the Hessian, where derivatives have shown a strict local maximum.
    curvature: Floats | None = None
    #: Why it is no estimate, where that has been shown.
    error: NoEstimateError | ConvergenceError | None = None

    @property
    def unbounded(self) -> bool:
        return isinstance(self.error, NoEstimateError) and self.error.unbounded


class GenericObjective:
    """The criterion in coordinates framed round one start."""

    def __init__(self, problem: Problem, start: Params) -> None:
        self.problem, self.objective = problem, problem.objective(start)
        assert isinstance(self.objective.law, GenericLaw)
        self.law = self.objective.law
        self._range = (np.array(required_range(problem)) - self.law.offset) / self.law.spread
        ends = np.r_[problem.sample.lower, problem.sample.upper]
        ends = (ends[np.isfinite(ends)] - self.law.offset) / self.law.spread
        #: The outermost values at which the criterion takes the distribution function.
        self._outermost = np.array([ends.min(), ends.max()] if problem.method == "censored" and len(ends) else [])
        self._names, self._links = list(self.law.links), list(self.law.links.values())
        self._shapes = np.array([name not in ("loc", "scale") for name in self._names])
        weight = problem.sample.weight
        #: The weight of a typical observation, by Kish's effective sample size.
        self.weight = 1.0 if weight is None else float(weight @ weight / weight.sum())
        self._simplex = partial(simplex.search, weight=self.weight)

    def feasible(self, theta: Floats) -> Floats:
        return self.law.covering(theta, *self._range.tolist())

    def value(self, theta: Floats) -> float:
        """Project an infeasible point onto the support and add a penalty, because Nelder–Mead stalls at infinities."""
        if self.law.lost(theta):
            return -math.inf
        inside = self.feasible(theta)
        if len(self._outermost) and self.law.standard(inside).loses_tail(self.law.local(inside).z(self._outermost)):
            return -math.inf
        beyond = (theta - inside) / self.law.unit(inside)
        value = self.objective.value(inside)
        return value - self.objective.nobs * float(beyond @ beyond) if math.isfinite(value) else value

    def noise(self, theta: Floats) -> float:
        """The least difference in the criterion that is real. Past exp(13), rounding grows with a shape."""
        size = np.abs(theta[self._shapes]).max(initial=0.0)
        return 1e-7 * max(self.objective.nobs / 10, 10 * self.objective.grain) * math.exp(max(size - 13, 0))

    def profile(self, peak: Peak, at: int, way: int, steps: Iterable[float], rough_to: float = 0) -> Iterator[Peak]:
        """The best points with one coordinate held at each of these steps from `peak`, until its range ends.

        With `rough_to` they are found only roughly, and the coordinate goes no farther than that from 0.
        """
        link, theta, high = self._links[at], peak.theta.copy(), rough_to or 0.97 * self.law.limits[at]
        low = -high
        if isinstance(link, HalfLine | Segment):
            theta[at] = link.coordinate(link.value(theta[at]))
            low, high = 0.0, math.pi if isinstance(link, Segment) else high
        for step in steps:
            unit = max(self.law.unit(theta)[at], abs(theta[at]) / 2) if self._names[at] == "loc" else 1.0
            held = min(theta[at] + step * unit, high) if way > 0 else max(theta[at] - step * unit, low)
            if way * (held - theta[at]) <= 0:
                return
            yield (point := self._holding(theta, at, held, rough=rough_to > 0))
            theta = point.theta

    def _aligned(self, theta: Floats, former: Floats) -> Floats:
        """`theta`, or if better the `loc` and `scale` that keep the former quantiles, which a shape can move far."""
        if self._shapes.all() or not (standard := self.law.standard(theta)).valid:
            return theta
        quantiles = rough_quantiles(self.problem, self.law.params(former))
        matched = match_quantiles(self.problem, standard.shapes, quantiles)
        aligned = np.array([link.coordinate(matched[name]) for name, link in self.law.links.items()])
        return max(theta, np.where(self._shapes, theta, aligned), key=self.value)

    def _holding(self, former: Floats, at: int, held: float, rough: bool) -> Peak:
        """The best point near `former` that has one coordinate at `held`."""
        law, start = self.law, np.where(np.arange(len(former)) == at, held, former)
        if self._shapes[at]:
            start = self._aligned(start, former)
        if len(start) == 1:
            return Peak(start, self.value(start))
        # Far out, `loc` and `scale` offset each other along a ridge too narrow to follow. In place of `loc` the search
        # moves a point that stays among the rows: the median as a shape runs off, a lone finite end as the scale does.
        anchor: Callable[[Floats], float] | None = None
        if self._names[at] == "scale" and len(law.movable_ends(former)) == 1:
            anchor, origin = lambda x: sum(law.movable_ends(x)), former
        elif self._shapes[at] and self._names[-2:] == ["loc", "scale"] and law.standard(start).valid:
            median = float(law.standard(start).survey.quantiles(np.array([0.5]))[0])
            anchor, origin = lambda _: median, start
        if anchor:
            start[-2] = origin[-2] + np.exp(origin[-1]) * anchor(origin)

        def whole(rest: Floats) -> Floats:
            theta = np.insert(rest, at, held)
            if anchor:
                theta[-2] -= np.exp(theta[-1]) * anchor(theta)
            return theta

        def unit(rest: Floats) -> Floats:
            units = law.unit(whole(rest))
            return np.delete(np.minimum(units, 1) if anchor else units, at)

        found = self._simplex(lambda rest: self.value(whole(rest)), np.delete(start, at), unit, runs=3, rough=rough)
        return Peak(self.feasible(whole(found.theta)), found.value)

    def coordinate_search(self, peak: Peak) -> Peak:
        """A simplex sticks where an end of the support meets a row, or two shapes meet. Search along those edges."""
        law, theta = self.law, peak.theta
        x, best = law.to_ends(theta), peak.value
        for _ in range(10):
            before = best
            for axis in [*np.eye(len(x)), *([self._shapes.astype(float)] if self._shapes.sum() > 1 else [])]:
                found = self._simplex(partial(self._on_line, x, axis), np.zeros(1), np.ones_like, size=0.01, runs=2)
                if found.value > best:
                    x, best = x + found.theta * axis, found.value
                    theta = law.from_ends(x)
            if best < before + 1e-7 * self.weight:
                break
        return Peak(theta := self.feasible(theta), self.objective.value(theta))

    def _on_line(self, x: Floats, axis: Floats, step: Floats) -> float:
        return self.value(self.law.from_ends(x + step * axis))
