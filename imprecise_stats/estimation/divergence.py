"""Whether a criterion has a maximum in the direction in which Newton's method was heading when it gave up.

A solver that fails proves nothing. So the coordinate that ran off is held, the others are maximised, and that profile
is followed uphill one e-fold at a time, until it falls, levels off, or reaches the end of the working range.
"""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..families.tuned_law import TunedLaw
from ..likelihood.criteria import Optimistic
from ..likelihood.density import EDGE
from ..likelihood.objective import Objective
from ..solvers.constrained import Constrained, Linear
from ..solvers.solution import Solution

#: A change in the criterion below this, for an observation of the least weight, is no change.
_NEGLIGIBLE = 1e-6
#: A location this many times as far out as any row is in the tail that it will keep all the way to infinity.
_BEYOND_THE_ROWS = 300.0


def examine(objective: Objective, solution: Solution) -> Solution:
    """What lies beyond a point at which a solver stopped without a strict maximum.

    The status is "diverged" where a profile rises to a limit of the parameters and never falls, "lost" where it is
    still rising steadily at the end of the working range, and "stalled" where it leads to a higher point to climb
    from. It is "maximum" only if every profile falls on both sides.
    """
    law, theta = tuned_law(objective), solution.theta
    if law.spread_room(theta) < 1:
        return replace(solution, status="lost")
    direction, efolds = theta - law.start, np.abs(law.departure(law.start, theta))
    if solution.flat is not None:
        direction = solution.flat[0] * np.copysign(1, solution.flat[0] @ direction)
        efolds = np.abs(direction) / law.unit(theta)
    places = np.arange(len(theta))
    groups = [places == at for at in places[law.locations :]] + [places < law.locations] * (law.locations > 0)
    # On a curved ridge the location runs off with a spread or a shape, which then describes the ridge better.
    for group in sorted(groups, key=lambda group: -efolds[group].max() * (0.3 if group[: law.locations].any() else 1)):
        axis = (direction + 1e-12) * group
        found = _follow(_Path(objective, theta, axis / np.linalg.norm(axis)), theta)
        if found.status != "maximum":
            return found
        if found.value > solution.value + _NEGLIGIBLE * objective.grain + _rounding(objective, theta):
            return replace(found, status="stalled")
    # A solver that was only stopped for going far can still say more of the maximum than these profiles do.
    return replace(solution, status="stalled" if solution.status == "lost" else "maximum")


def tuned_law(objective: Objective) -> TunedLaw:
    assert isinstance(objective.law, TunedLaw)
    return objective.law


def _rounding(objective: Objective, theta: Floats) -> float:
    """A bound on the rounding error of the criterion, from its scatter. On a ridge, huge terms cancel in it."""
    values = [objective.value(theta * (1 + step * 1e-13)) for step in range(5)]
    scatter = float(np.abs(np.diff(values, 2)).max())
    return 10 * scatter + 1e-14 * abs(values[0]) if math.isfinite(scatter) else 0.0


def _follow(path: _Path, theta: Floats) -> Solution:
    """The highest point of one profile: a maximum if it falls on both sides, and otherwise the end that does not."""
    points, ends = {0: path.at(0, theta)}, []
    for way in (1, -1):
        at, gains = 0, [math.inf]
        while True:
            here = points[at]
            tolerance = _NEGLIGIBLE * path.objective.grain + _rounding(path.objective, here.theta)
            if here.value < max(point.value for point in points.values()) - tolerance:
                break
            # A location can cross a flat stretch and fall again, so it goes on until a whole step is past every row.
            beyond = path.is_location and at and path.passed_the_rows(points[at - way].theta)
            if beyond if path.is_location else max(map(abs, gains[-2:])) < tolerance:
                ends.append((replace(here, status="diverged"), tolerance))
                break
            ahead = path.at(at + way, here.theta, points[at - way].theta if at else None)
            # On a level ridge another coordinate can reach the end of its range first, and the fall there is not real.
            blocked = ahead.status == "lost" and abs(gains[-1]) < tolerance
            if blocked or path.law.lost(ahead.theta) or path.law.spread_room(here.theta) < 1:
                # A distribution that is shrinking to a point gains about 1 an e-fold for each observation there.
                gain = gains[-1] if at else here.value - path.at(-way, here.theta).value
                steady = gain > tolerance + 1e-4 * path.objective.nobs or path.law.spread_room(here.theta) < 1
                ends.append((replace(here, status="lost" if steady else "diverged"), tolerance))
                break
            at += way
            points[at] = ahead
            gains.append(ahead.value - here.value)
    best = max(points, key=lambda position: points[position].value)
    highest = [end for end, tolerance in ends if end.value >= points[best].value - tolerance]
    return highest[0] if highest else path.refined(best, points[best])


class _Path:
    """The maxima with `axis @ theta` held. Position 0 is at `theta`, and positions count e-folds along the axis."""

    def __init__(self, objective: Objective, theta: Floats, axis: Floats) -> None:
        self.objective, self.law, self._function = objective, tuned_law(objective), Linear(axis)
        self._pivot, self._origin = int(np.abs(axis).argmax()), float(axis @ theta)
        self._locations = np.arange(len(theta)) < self.law.locations
        self.is_location, self._is_spread = self._pivot < self.law.locations, self._pivot == self.law.spread_index
        ends = (np.abs([rows.lower, rows.upper]) for _, rows in objective.blocks())
        self._extent = max(float(end.max(where=end < np.inf, initial=0)) for end in ends)

    def at(self, position: float, last: Floats, before: Floats | None = None) -> Solution:
        """The maximum at a position, given those at the last position and the one before it."""
        axis = self._function.axis
        if self.is_location:
            target = math.sinh(math.asinh(self._origin) + position)
        elif self._is_spread:
            target = self._origin * math.exp(position * axis[self._pivot])
        else:
            target = self._origin + position
        near = last + (target - axis @ last) * axis
        if self.objective.lost(near):
            return Solution(near, -math.inf, "lost")
        # The location may keep its place, or its ratio to the held coordinate, or its product with it.
        starts = [np.where(self._locations, factor * near, near) for factor in (1, math.e, 1 / math.e)]
        starts += [] if before is None else [2 * last - before]
        constrained = Constrained(self.objective, self._function, target, self._pivot, near, axis[self._pivot])
        return constrained.maximise(starts)

    def passed_the_rows(self, theta: Floats) -> bool:
        tau = self.law.local(theta, np.zeros((self.law.locations, 1))).tau
        # A best case follows the mode, so it must stay within the values that stand for 0 on a logarithmic axis.
        if self.law.axis.tilt and isinstance(self.objective.criterion, Optimistic):
            return abs(self._function.working(theta)) > tau * (self._extent + EDGE / 50)
        return abs(self._function.working(theta)) > _BEYOND_THE_ROWS * (1 + tau * self._extent)

    def refined(self, position: int, point: Solution) -> Solution:
        """The highest point between the two neighbours of the best position."""
        from scipy.optimize import minimize_scalar

        found = [point]

        def loss(x: float) -> float:
            found.append(self.at(x, max(found, key=lambda one: one.value).theta))
            # The profile can fall doubly exponentially, which would spoil the parabolas of Brent's method.
            return math.asinh(min(point.value - found[-1].value, 1e300))

        minimize_scalar(loss, bounds=(position - 1, position + 1), options={"xatol": 1e-4})
        return replace(max(found, key=lambda one: one.value), status="maximum")


def at_infinite_spread(objective: Objective) -> tuple[Floats, bool]:
    """For current-status data under a concave criterion: a start, and whether a maximum exists.

    With 1/σ = 0 the model is a binary regression, so the criterion is finite there. A maximum exists if and only if
    the criterion rises from the best such model as 1/σ grows, and from that model no ascent can return to the boundary.
    """
    law = tuned_law(objective)
    assert law.spread_index is not None
    at, theta = law.spread_index, law.start.copy()
    theta[at] *= 1e-11
    axis = Linear(np.eye(len(theta))[at])
    theta = Constrained(objective, axis, theta[at], at, theta, 1.0).maximise([theta], tolerance=1e-9).theta
    here = objective.expand(theta)
    step = np.linalg.lstsq(here.curvature, here.gradient)[0]
    exists = step[at] > 1e-8 * law.start[at]
    while exists and not objective.value(theta + step) >= here.value and step[at] > theta[at]:
        step /= 2
    return theta + step if exists else theta, bool(exists)


def collapses(objective: Objective, theta: Floats) -> bool:
    """Whether the rows that carry the distribution at `theta` share one point, or one line, so that it can shrink on.

    Rows that are merely close together look the same to a solver, until its spread is as small as theirs.
    """
    law, designs, gaps = tuned_law(objective), [], []
    for _, rows in objective.blocks():
        local = law.local(theta, rows.design)
        gap = np.clip(0, local.z(rows.lower), local.z(rows.upper))
        binding = (np.abs(gap) < 100) & ((gap != 0) | (rows.lower == rows.upper))
        designs.append((np.ones((law.locations, len(gap))) if rows.design is None else rows.design)[:, binding])
        gaps.append(gap[binding])
    design, gap = np.hstack(designs).T, np.concatenate(gaps)
    return bool(np.abs(gap - design @ np.linalg.lstsq(design, gap)[0]).max(initial=0) < 1e-7)
