"""The best interior maximum for a generic family, from several starts.

Newton's method on numerical derivatives goes first. Where the criterion is not smooth (a moving end of the support,
a corner in the density) a simplex search takes over, and its resting place is then tested for being a true maximum.
"""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..arrays import Floats
from ..errors import ConvergenceError, NoEstimateError
from ..families.generic_law import GenericLaw
from ..families.law import Params
from ..families.links import Segment
from ..families.shapes import shapes_of
from ..likelihood.criteria import RobustAtEnds
from ..messages import Message
from ..solvers import newton, simplex
from .generic_starts import generic_starts, match_quantiles, required_range, rough_quantiles
from .problem import Estimate, Problem
from .runaway import Outcome, best_of, refusal, unbounded

SUBSAMPLE = 1000


def search(problem: Problem, starts: list[Params] | None = None) -> Estimate:
    if problem.method != "robust":
        return _search(problem, starts)
    # Few densities have a trough, and looking for one is most of the cost. The ends alone give an upper bound on the
    # criterion, so what they lead to stands wherever the two agree.
    bound = replace(problem, criterion=RobustAtEnds())

    def attained(params: Params) -> bool:
        return problem.evaluate(params) >= bound.evaluate(params) - 1e-10 * problem.sample.nobs

    try:
        if attained((estimate := _search(bound, starts)).params):
            return replace(estimate, problem=problem)
    except NoEstimateError as error:
        if error.reached is None or attained(error.reached):
            raise
    except ConvergenceError:
        pass
    return _search(problem, starts)


def _search(problem: Problem, starts: list[Params] | None = None) -> Estimate:
    family = problem.family
    if whole := [shape.name for shape in shapes_of(family.scipy) if shape.whole and shape.name in family.free]:
        return _over_integers(problem, whole[0])
    if not family.free:
        return Estimate(problem, dict(family.fixed), problem.evaluate(family.fixed), "none")
    if not starts and len(problem.sample) > 3 * SUBSAMPLE:
        fewer = problem.on(problem.sample.take(slice(None, None, len(problem.sample) // SUBSAMPLE | 1)))
        try:
            return _search(problem, [_search(fewer).params])
        except (NoEstimateError, ConvergenceError):
            pass  # What the subsample lacks, the whole sample may have.
    shapes = sum(name not in ("loc", "scale") for name in family.free)
    # The optimistic criterion has the most peaks, and loses starts to the poles of the density.
    count = 1 + (4 if problem.method == "optimistic" and shapes == 1 else 2) * shapes
    hills = [_Hill(problem, start) for start in starts or generic_starts(problem, count)]
    peaks = sorted(((hill.ascend(), hill) for hill in hills), key=lambda entry: -entry[0].value)
    outcomes: list[Outcome] = []
    for at, (peak, hill) in enumerate(peaks):
        repeated = at and abs(peak.value - peaks[at - 1][0].value) < 1e-3 and not peak.certain
        if peak.value == -math.inf or repeated:
            continue
        try:
            return best_of(problem, [*outcomes, hill.settle(peak)])
        except (NoEstimateError, ConvergenceError) as failure:
            outcomes.append(failure)
            if isinstance(failure, NoEstimateError) and not failure.unbounded:
                break  # The lower peaks cannot be the maximum.
    if not outcomes:
        raise NoEstimateError(
            f"No parameters of {family.name} were found that give every row a positive {problem.method} likelihood: "
            "its density is 0 somewhere that the rows require. Check them against its support, or try another family.",
            cause="support",
        )
    return best_of(problem, outcomes)


@dataclass(frozen=True)
class _Peak:
    theta: Floats
    value: float
    #: Whether derivatives have shown it to be a strict local maximum.
    certain: bool = False


class _Hill:
    """The criterion round one start."""

    def __init__(self, problem: Problem, start: Params) -> None:
        self.problem, self.objective = problem, problem.objective(start)
        assert isinstance(self.objective.law, GenericLaw)
        self.law = self.objective.law
        self._range = [(end - self.law.offset) / self.law.spread for end in required_range(problem)]

    def feasible(self, theta: Floats) -> Floats:
        return self.law.covering(theta, *self._range)

    def height(self, theta: Floats) -> float:
        """Past a wall that the support sets, the wall's value less a gentle penalty: a simplex sticks at cliffs."""
        if self.law.lost(theta):
            return -math.inf
        inside = self.feasible(theta)
        beyond = (theta - inside) / self.law.unit(inside)
        return self.objective.value(inside) - self.objective.nobs * float(beyond @ beyond)

    def ascend(self) -> _Peak:
        found = newton.maximise(self.objective, self.feasible(self.law.start), iterations=40)
        if found.status == "maximum" and found.flat is None and self._smooth(found.theta):
            return _Peak(found.theta, self.objective.value(found.theta), certain=True)
        found = simplex.search(self.height, found.theta, self.law.unit, size=0.05, rough=True)
        return _Peak(found.theta, found.value)

    def settle(self, peak: _Peak) -> Estimate:
        """The maximum at `peak`; an error if it is a spike, or lies on a ridge or a slope that has no end."""
        theta = peak.theta
        for _ in range(0 if peak.certain else 20):
            # Few runs at a time: along a ridge with no end a simplex crawls, and a push shows sooner where it leads.
            found = simplex.search(self.height, theta, self.law.unit, size=0.05, runs=3)
            theta = self.feasible(found.theta)
            if found.value == math.inf or self._spike(theta, found.value):
                raise unbounded(self.problem, self.law.params(theta))
            if self.law.lost(theta * 1.08):
                raise refusal(self.problem, self.objective, theta)
            farther, value = self._push(theta)
            margin = 1e-7 * max(self.objective.nobs / 10, 10 * self.objective.grain)
            if value > found.value + 100 * margin:
                theta = farther
            elif value > found.value - margin:
                raise refusal(self.problem, self.objective, self.feasible(farther), theta)
            elif found.status == "maximum":
                theta = self._along_creases(theta)
                if self.height(theta) < found.value + margin:
                    break
        else:
            if not peak.certain:
                raise ConvergenceError(
                    Message(
                        "The search for the {method} fit of {family} was still rising at {params}. Hold a parameter "
                        "with `fixed`, or choose a family with fewer.",
                        method=self.problem.method,
                        family=self.problem.family.name,
                        params=self.law.params(theta),
                    )
                )
        return Estimate(
            self.problem, self.law.params(theta), self.objective.value(theta), "newton" if peak.certain else "simplex"
        )

    def _along_creases(self, theta: Floats) -> Floats:
        """A simplex sticks where an end of the support meets a row, or two shapes meet. Climb along those creases."""
        law = self.law
        x, best = law.to_ends(theta), self.height(theta)
        shapes = np.array([name not in ("loc", "scale") for name in law.links], float)
        for _ in range(10):
            before = best
            for axis in [*np.eye(len(x)), *([shapes] if shapes.sum() > 1 else [])]:
                found = simplex.search(partial(self._on_line, x, axis), np.zeros(1), np.ones_like, size=0.01, runs=2)
                if found.value > best:
                    x, best = x + found.theta * axis, found.value
                    theta = law.from_ends(x)
            if best < before + 1e-7:
                break
        return self.feasible(theta)

    def _on_line(self, x: Floats, axis: Floats, step: Floats) -> float:
        return self.height(self.law.from_ends(x + step * axis))

    def _smooth(self, theta: Floats) -> bool:
        """Whether the curvature is real: differences taken across a corner give one that changes with the step."""
        here, unit = self.objective.expand(theta, self.objective.nearby), self.law.unit(theta)
        if not np.isfinite(here.curvature).all():
            return False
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
            fall = 2 * here.value - self.objective.value(theta + step) - self.objective.value(theta - step)
            # Below this, a fall cannot be told from the rounding in numerical derivatives on a level ridge.
            if not (abs(fall - predicted) < 0.1 * predicted and predicted > 1e-11 * self.objective.nobs):
                return False
        return True

    def _spike(self, theta: Floats, value: float) -> bool:
        """Whether the criterion drops at once on both sides: a value has been caught on a pole of the density."""
        if self.problem.method != "optimistic" and not self.problem.sample.points.any():
            return False
        sides = (
            (self.height(theta + step), self.height(theta - step)) for step in 1e-8 * np.diag(self.law.unit(theta))
        )
        return any(-math.inf < max(pair) < value - 1e-5 * self.objective.nobs for pair in sides)

    def _push(self, theta: Floats) -> tuple[Floats, float]:
        """The best point with some parameter held one unit farther out."""
        best, value, law = theta, -math.inf, self.law
        quantiles = rough_quantiles(self.problem, law.params(theta))
        for at, (name, link) in enumerate(law.links.items()):
            if isinstance(link, Segment) or abs(theta[at]) < {"loc": 30, "scale": 4}.get(name, 0):
                continue
            pushed = theta.copy()
            pushed[at] += math.copysign(law.unit(theta)[at], theta[at])
            if name not in ("loc", "scale") and (standard := law.standard(pushed)).valid:
                matched = match_quantiles(self.problem, standard.shapes, quantiles)
                aligned = np.array([other.coordinate(matched[key]) for key, other in law.links.items()])
                pushed = max(pushed, aligned, key=self.height)
            found = self._holding(pushed, at)
            if found.value > value:
                best, value = found.theta, found.value
        return best, value

    def _holding(self, theta: Floats, at: int) -> _Peak:
        def whole(rest: Floats) -> Floats:
            return np.insert(rest, at, theta[at])

        if len(theta) == 1:
            return _Peak(theta, self.height(theta))

        def unit(rest: Floats) -> Floats:
            return np.delete(self.law.unit(whole(rest)), at)

        found = simplex.search(lambda rest: self.height(whole(rest)), np.delete(theta, at), unit, runs=3)
        return _Peak(whole(found.theta), found.value)


def _over_integers(problem: Problem, name: str) -> Estimate:
    """For a shape that has to be a whole number: double it while that helps, then close in."""
    fits: dict[int, Estimate | None] = {}

    def value(count: int) -> float:
        if count not in fits:
            try:
                fits[count] = _search(replace(problem, family=problem.family.holding({name: count})))
            except NoEstimateError:
                fits[count] = None
        return fit.value if (fit := fits[count]) else -math.inf

    best = 1
    while value(2 * best) >= value(best):
        if (best := 2 * best) > 2**12:
            raise NoEstimateError(
                Message(
                    "The {method} criterion of {family} does not fall as {name} grows past {best}. Hold {name} with "
                    "`fixed`, or choose another family.",
                    method=problem.method,
                    family=problem.family.name,
                    name=name,
                    best=best,
                ),
                cause="divergence",
            )
    stride = best // 2
    while stride:
        nearby = max((count for count in (best, best - stride, best + stride) if count), key=value)
        best, stride = nearby, stride // 2 if nearby == best else stride
    found = fits[best]
    assert found
    return found
