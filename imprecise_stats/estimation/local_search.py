"""The search round one start, for a generic family.

Newton's method on numerical derivatives goes first. Where the criterion is not smooth (a moving end of the support,
a corner in the density) Nelder–Mead takes over. Where it stops proves nothing, so profiles of the criterion
then tell a maximum from a pole, from a limit of the family and from the end of floating point.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..errors import ConvergenceError
from ..families.law import Params
from ..families.links import HalfLine, Link, Segment
from ..likelihood.objective import Objective
from ..messages import Message
from ..solvers import newton
from .existence import shared
from .generic_objective import GenericObjective, Peak
from .problem import Estimate
from .runaway import beyond_precision, refusal, unbounded

#: A profile that gains less than this for each observation, over its last unit, has levelled off.
LEVELLED = 1e-3
#: One that gains more than this is cut short of a maximum. A variance that is still far too large gives 1/2.
CUT_SHORT = 0.1
#: Once a profile has fallen by this many observations' weight, no higher maximum is sought beyond.
DEEP = 6.0
#: A shape that still gains at its usual limit may go on to exp(±18), where rounding in a log density reaches 1e-7.
_LAST_SHAPE = 18.0
#: At shapes of exp(±7) a family is close to its limit, so that a profile need go no farther to show a rise.
_LAST_EXPLORED = 7.0
#: A density this many times that of a uniform distribution over the rows is closing in on some of them.
_DEGENERATE = 1e4
#: This many rows show as well as any number whether the criterion is smooth.
_ENOUGH_ROWS = 10_000
#: Coordinates nearer than this to the guess are not on their way to infinity.
_FAR_LOCATION, _FAR_SCALE = 30.0, 4.0
#: Newton's method goes on to a smooth maximum once it has come this close, in units of the parameters.
_CAPTURED = 0.02
#: Ever shorter steps towards a point at which the density may overflow.
_APPROACH = 10.0 ** -np.arange(3, 11)
#: Steps along a line, from about the spacing of a thousand rows to the whole distribution.
_OFFSETS = 0.02 * np.sinh(np.linspace(-5.3, 5.3, 121))


class LocalSearch(GenericObjective):
    """Finds the maxima near one start, and judges whether each is an estimate."""

    def maximise(self, known: Sequence[Params]) -> Peak | None:
        """A maximum by Newton's method, or else a rough one for `refine`. None if it is one of the `known` maxima."""
        theta = self.feasible(self.law.start)
        # Differences that reach across an end of the support are not numbers.
        with suppress(np.linalg.LinAlgError):
            if known:
                theta = newton.maximise(self.objective, theta, tolerance=0.1, iterations=8, rough=True).theta
                if any(self.problem.distance(params, self.law.params(theta)) < _CAPTURED for params in known):
                    return None
            found = newton.maximise(self.objective, theta, iterations=40)
            theta = found.theta
            if found.status == "maximum" and found.flat is None and (curvature := self._curvature(theta)) is not None:
                return Peak(theta, self.objective.value(theta), curvature)
        return self._roughly(theta, 0.05)

    def estimate(self, peak: Peak) -> Estimate:
        if peak.error:
            raise peak.error
        solver = "simplex" if peak.curvature is None else "newton"
        return Estimate(self.problem, self.law.params(peak.theta), peak.value, solver)

    def refine(self, peak: Peak) -> Peak:
        """The maximum at a rough peak, or the point that shows why there is none."""
        if peak.curvature is not None:
            return peak
        passed: list[Peak] = []
        for _ in range(20):
            # Few runs at a time: along a ridge with no end a simplex crawls, and a profile shows sooner where it leads.
            found = self._simplex(self.value, peak.theta, self.law.unit, size=0.02, runs=3)
            theta = self.feasible(found.theta)
            here = Peak(theta, self.value(theta))
            if self._on_pole(here):
                peak = replace(here, error=unbounded(self.problem, self.law.params(theta)))
            else:
                peak = self._judge_edge(here, *edge) if (edge := self._edge(theta)) else self._outwards(here)
            if peak.unbounded:
                # A long step may have left an interior maximum for the slope that leads here.
                return next(filter(self._is_isolated, reversed(passed)), peak)
            if peak.error:
                return peak
            if peak is not here:
                passed.append(here)
                continue
            peak = self.coordinate_search(here)
            if found.status == "maximum" and peak.value < here.value + self.noise(theta):
                return peak
        return self._unfinished(peak)

    def across_shapes(self, peak: Peak) -> Iterator[Peak]:
        """Rough peaks on the profile of each shape. With few rows it can have several, or rise again to a limit."""
        floor = peak.value - DEEP * self.weight
        for at in np.flatnonzero(self._shapes).tolist():
            # Where a parabola falls that far within one unit, the rows determine the shape.
            if peak.curvature is not None:
                sizes, axes = np.linalg.eigh(peak.curvature)
                if 1 / (axes[at] ** 2 / np.abs(sizes)).sum() > 2 * DEEP * self.weight:
                    continue
            for way in (-1, 1):
                even = isinstance(self._links[at], Segment)
                steps = itertools.repeat(math.pi / 12) if even else (0.5 * 1.4**k for k in itertools.count())
                path = [peak]
                for point in self.profile(peak, at, way, steps, _LAST_EXPLORED):
                    if point.value == -math.inf or self._on_pole(point):
                        break
                    path.append(point)
                    if point.value < floor or abs(point.value - path[-2].value) < self.noise(point.theta):
                        break
                for top in _tops([point.value for point in path]):
                    if top and path[top].value > peak.value - self.weight:
                        yield self._roughly(path[top].theta, 0.05)

    def across_corners(self, peak: Peak) -> Iterator[Peak]:
        """Rough peaks close to this one. A corner in the density, as `triang` has, makes one at each row it meets."""
        if peak.curvature is not None or peak.error:
            return
        for name, link, axis in zip(self._names, self._links, np.diag(self.law.unit(peak.theta)), strict=True):
            if name == "loc" or isinstance(link, Segment):
                values = [self.value(peak.theta + offset * axis) for offset in _OFFSETS]
                near = [top for top in _tops(values) if _OFFSETS[top] and values[top] > peak.value - self.weight]
                for top in near[:5]:
                    yield self._roughly(peak.theta + _OFFSETS[top] * axis, 0.005)

    def _unfinished(self, peak: Peak) -> Peak:
        message = Message(
            "The search for the {method} fit of {family} was still rising at {params}. Hold a parameter with `fixed`, "
            "or choose a family with fewer.",
            method=self.problem.method,
            family=self.problem.family.name,
            params=self.law.params(peak.theta),
        )
        return replace(peak, error=ConvergenceError(message))

    def _roughly(self, theta: Floats, size: float) -> Peak:
        found = self._simplex(self.value, theta, self.law.unit, size=size, rough=True)
        return Peak(found.theta, found.value)

    def _is_isolated(self, peak: Peak) -> bool:
        """Whether the profile of every coordinate falls at once on both sides."""
        sides = itertools.product(range(len(peak.theta)), (-1, 1))
        points = (point for at, way in sides for point in self.profile(peak, at, way, [0.02]))
        return all(point.value < peak.value - self.noise(peak.theta) for point in points)

    def _outwards(self, peak: Peak) -> Peak:
        """`peak` itself if every profile falls away from the guess; else a higher point, or one with a refusal."""
        noise, farthest = self.noise(peak.theta), [peak]
        for at, (name, link) in enumerate(self.law.links.items()):
            if isinstance(link, Segment):
                # A simplex only crawls towards an end of the range, if a corner of the density has to follow it.
                ends = self.profile(peak, at, 1 if math.cos(peak.theta[at]) < 0 else -1, [math.pi])
                farthest += [end for end in ends if end.value > peak.value + noise]
            if isinstance(link, Segment) or (name == "loc" and abs(peak.theta[at]) < _FAR_LOCATION):
                continue
            way, last = self._outward(peak.theta[at], name, link), peak
            for count, point in enumerate(self.profile(peak, at, way, (2.0**k for k in itertools.count()))):
                if point.value < last.value - self.noise(point.theta):
                    break
                # A single level step may still lie on a flat optimum that has an end.
                if count and point.value < last.value + 100 * noise:
                    error = refusal(self.problem, self.objective, point.theta, peak.theta)
                    farthest.append(replace(point, error=error))
                    break
                if (last := point).value > peak.value + noise:
                    farthest.append(point)
                if point.value == math.inf:
                    return point
            else:
                # The profile has come to a cap without falling.
                if last is not peak:
                    return last
        best = max(point.value for point in farthest)
        return next(
            (point for point in farthest if point.error and point.value > best - 100 * noise),
            max(farthest, key=lambda point: point.value),
        )

    def _outward(self, coordinate: float, name: str, link: Link) -> int:
        """The way in which a ridge through this coordinate may run on."""
        if name == "scale" and abs(coordinate) < _FAR_SCALE:
            # The support can grow beyond a window at no loss. A Cauchy fit to two values can shrink at none.
            return 1 if self.problem.sample.window else -1
        return 1 if coordinate > 0 or isinstance(link, HalfLine) else -1

    def _edge(self, theta: Floats) -> tuple[int, int] | None:
        """The coordinate, and the direction, in which a cap or an overflow has stopped the search."""
        for at in np.flatnonzero(np.abs(theta) > 0.94 * self.law.limits).tolist():
            return at, 1 if theta[at] > 0 else -1
        floor = self.value(theta) - LEVELLED * self.objective.nobs
        for (at, axis), way in itertools.product(enumerate(np.diag(self.law.unit(theta))), (-1, 1)):
            points = theta + way * _APPROACH[:, None] * axis
            if self.value(points[0]) == -math.inf and self._overflows(points[0]):
                # A narrow distribution overflows close to a true maximum too, but the criterion falls first.
                values = (value for value in map(self.value, points[1:]) if value > -math.inf)
                if next(values, floor) >= floor:
                    return at, way
        return None

    def _overflows(self, theta: Floats) -> bool:
        local = self.law.local(theta)
        return self.law.standard(theta).overflows(local.z(np.r_[self._range, self._outermost]))

    def _judge_edge(self, peak: Peak, at: int, way: int) -> Peak:
        """The refusal that the profile justifies as it comes up to an edge, or a higher point inside."""
        problem, params = self.problem, self.law.params(peak.theta)
        inner = next(self.profile(peak, at, -way, [1.0]), None)
        if inner is None or inner.value == -math.inf:
            return self._unfinished(peak)
        if (gain := peak.value - inner.value) < -self.noise(peak.theta):
            return inner
        if gain >= LEVELLED * self.objective.nobs and self._shapes[at] and self.law.limits[at] < _LAST_SHAPE:
            self.law.limits[at] = _LAST_SHAPE
            return replace(peak)
        concentrated = self._top_density(peak.theta) > math.log(_DEGENERATE)
        degenerate = concentrated and self._has_poles
        # With no pole to gain from, only a periodic density, as `vonmises` has, gains this much as it concentrates.
        periodic = concentrated and not self._has_poles and gain > CUT_SHORT * self.objective.nobs
        if gain < LEVELLED * self.objective.nobs or shared(problem) or periodic or (degenerate and self._shapes[at]):
            return replace(peak, error=refusal(problem, self.objective, peak.theta, inner.theta))
        if degenerate:
            return replace(peak, error=unbounded(problem, params))
        if gain > CUT_SHORT * self.objective.nobs:
            return replace(peak, error=beyond_precision(problem, params, peak.value))
        return self._unfinished(peak)

    def _top_density(self, theta: Floats) -> float:
        """The log of the highest density, relative to that of a uniform distribution over the rows."""
        local = self.law.local(theta)
        # A level density has no mode, so its median stands in.
        modes = np.r_[local.standard.peaks(0.0), self.law.standard(theta).survey.quantiles(np.array([0.5]))]
        return float(local.standard.logpdf(modes).max(initial=-np.inf) + np.log(local.tau * abs(np.ptp(self._range))))

    @property
    def _has_poles(self) -> bool:
        """Whether a high density at one point can raise the criterion."""
        return self.problem.method == "optimistic" or bool(self.problem.sample.points.any())

    def _on_pole(self, peak: Peak) -> bool:
        """Whether the criterion falls like the log of the distance, as when a row lies on a pole of the density."""
        if peak.value == math.inf or not self._has_poles:
            return peak.value == math.inf
        # The step has to exceed the rounding of the data.
        size = 1e-8 + 1e-13 * abs(self.law.offset / self.law.spread) * ("loc" in self._names)
        for step in size * np.diag(self.law.unit(peak.theta)):
            near, far = (
                peak.value - max(self.objective.value(peak.theta + way * step) for way in (-length, length))
                for length in (1, 100)
            )
            # From a smooth maximum the second fall is 10,000 times the first, and from a corner 100 times.
            if near > 1e-5 * self.objective.nobs and far < 3 * near:
                return True
        return False

    def _curvature(self, theta: Floats) -> Floats | None:
        """The curvature if it is real: differences taken across a corner give one that changes with the step."""
        objective = self.objective
        if (stride := len(objective.sample) // _ENOUGH_ROWS | 1) > 1:
            objective = Objective(objective.sample.take(slice(None, None, stride)), self.law, objective.criterion)
        here, unit = objective.expand(theta, objective.nearby), self.law.unit(theta)
        if not np.isfinite(here.curvature).all():
            return None
        kinks = here.kinks and here.kinks()
        sizes, axes = np.linalg.eigh(here.curvature * unit * unit[:, None])
        for size, axis in zip(sizes, axes.T, strict=True):
            step = 2e-3 * axis * unit
            predicted = size * 2e-3**2
            if kinks:
                shift = kinks.slope @ step
                predicted += kinks.weight @ (
                    np.abs(kinks.slack + shift) + np.abs(kinks.slack - shift) - 2 * np.abs(kinks.slack)
                )
            fall = 2 * here.value - objective.value(theta + step) - objective.value(theta - step)
            # Below this, a fall cannot be told from the rounding in numerical derivatives on a level ridge.
            if not (abs(fall - predicted) < 0.1 * predicted and predicted > 1e-11 * objective.nobs):
                return None
        return here.curvature * (self.objective.nobs / objective.nobs)


def _tops(values: list[float]) -> list[int]:
    """The positions of the local maxima, highest first. An end counts."""
    padded = [-math.inf, *values, -math.inf]
    tops = [at for at, value in enumerate(values) if padded[at] < value >= padded[at + 2]]
    return sorted(tops, key=lambda at: -values[at])
