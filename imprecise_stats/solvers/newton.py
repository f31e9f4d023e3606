"""Newton's method, for criteria with kinks or without.

Where the criterion is smooth this is the ordinary damped method. Where it has kinks, the first steps treat the nearby
ones as curvature. The last steps keep them as absolute values and solve that model by the interior-point method,
with all other rows frozen on their present side; each new expansion checks those sides.
"""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..arrays import Floats, Indices
from ..likelihood.objective import Expansion, Kinks
from . import interior
from .solution import Solution

LONGEST_STEP = 3.0
_NO_MULTIPLIERS: dict[int, float] = {}


class Maximand(Protocol):
    nobs: float
    grain: float
    nearby: int

    def value(self, theta: Floats) -> float: ...
    def expand(self, theta: Floats, nearby: int = 0) -> Expansion: ...
    def unit(self, theta: Floats) -> Floats: ...
    def lost(self, theta: Floats) -> bool: ...


@dataclass(slots=True)
class _Step:
    """A step in the law's units, with the gain that the model predicts for it."""

    move: Floats
    gain: float
    #: The curvature, and its eigenvalues if they are known.
    curvature: Floats
    sizes: Floats | None = None
    #: The multipliers of the kinks that the step ends on.
    held: dict[int, float] | None = None
    #: How far the step moves the slacks, as a share of the band in which the kinks are known.
    reach: float = 0.0
    #: The slopes of the kinks that the step ends on, a row each.
    normals: Floats | None = None

    def face_curvature(self) -> Floats:
        """The curvature along those kinks. Across them the criterion falls at once, whatever its curvature is."""
        if self.normals is None or not len(self.normals):
            return self.curvature
        sizes, axes = np.linalg.eigh(self.normals.T @ self.normals)
        across = axes[:, sizes > 1e-11 * sizes[-1]]
        along = np.eye(len(sizes)) - across @ across.T
        return np.asarray(along @ self.curvature @ along + max(np.abs(self.curvature).max(), 1) * across @ across.T)


def maximise(
    objective: Maximand,
    theta: Floats,
    *,
    tolerance: float = 3e-5,
    accuracy: float = 1e-10,
    iterations: int = 200,
    rough: bool = False,
    too_far: Callable[[Floats], bool] = lambda theta: False,
) -> Solution:
    """Climb from `theta`. The last step is at most `tolerance` units long, so it leaves an error of about its square.

    `accuracy` is the error allowed in the value. A rough climb gives only a start for another, and so never stops to
    place the kinks exactly. A climb is given up as lost at the first point that is `too_far`, or close to the end of
    the working range.
    """
    nearby, smoothing, held = objective.nearby, True, _NO_MULTIPLIERS
    here = objective.expand(theta, nearby)
    recent = deque([here.value], maxlen=3)
    for iteration in range(iterations):
        if not math.isfinite(here.value + here.gradient.sum() + here.curvature.sum()):
            break
        unit, kinks = objective.unit(theta), here.kinks() if here.kinks else None
        if kinks and not math.isfinite(kinks.slope.sum()):
            break
        step = None
        if kinks and smoothing and 0 < kinks.band < math.inf:
            step = _smoothed_step(here, kinks, unit, objective.grain)
            smoothing = step.reach > 0.3 or rough
        if kinks and not (step and smoothing):
            step, smoothing = _exact_step(here, kinks, unit, objective.grain, held), False
            held = step.held or _NO_MULTIPLIERS
        step = step or _plain_step(here.gradient, here.curvature, unit, objective.grain)

        size, noise = float(np.abs(step.move).max()), 1e-14 * (abs(here.value) + objective.grain)
        if rough:
            settled = size <= tolerance
        elif kinks:
            # A step this short lands on its kinks but for rounding, so another pass would only confirm it.
            landed = size < 1e-7 and step.gain <= min(1e-11 * objective.nobs, 1e-7)
            settled = not smoothing and (landed or step.gain <= 10 * noise + 1e-14 * objective.nobs)
        else:
            settled = step.gain <= noise or (
                size <= tolerance and step.gain * size <= accuracy * objective.grain + 10 * noise
            )
        if settled:
            sizes, axes = (step.sizes, None) if step.sizes is not None else np.linalg.eigh(step.face_curvature())
            level = 1e-9 * max(sizes[-1], objective.grain)
            if sizes[0] > level and (size < max(tolerance, 1e-3) or rough):
                return Solution(
                    theta + step.move * unit, here.value + step.gain, gap=max(step.gain, 0.0), least_curvature=sizes[0]
                )
            sizes, axes = np.linalg.eigh(step.face_curvature())
            if sizes[0] > -1e3 * level:
                flat = axes.T[sizes <= max(level, sizes[0])] * unit
                return Solution(theta, here.value, gap=max(step.gain, 0.0), flat=flat)
            # A saddle, as between two equal clusters: leave it along its rising direction.
            step.move, step.gain, size = 0.3 * axes[:, 0], 0.0, 0.3

        # A step along a curved kink leaves it by a little, and would be refused if every step had to gain.
        floor = min(recent) if step.held and step.reach < 1 and size < 0.1 else here.value
        length, move = min(1.0, LONGEST_STEP / size), step.move * unit
        found = _line_search(objective, theta, move, length, step.gain, floor - noise, nearby)
        if step.reach > 1 and not smoothing:
            nearby *= 4
        elif found is None and not smoothing:
            break
        if found is None:
            if not kinks:
                break
            smoothing, here = False, objective.expand(theta, nearby)
            continue
        length, there = found
        # Derivatives that promise a thousand times what they deliver are rounding noise.
        if not kinks and length * size < 1e-3 * min(size, 1) and there.value - here.value < 1e-9 * objective.nobs:
            break
        if iteration > 2 and there.value - here.value > 1.2 * step.gain * length > 0 and size > 0.1:
            length, there = _extend(objective, theta, move, length, there, nearby, too_far)
        smoothing &= length >= min(1.0, LONGEST_STEP / size) or size * length > 0.1
        theta, here = theta + length * move, there
        recent.append(here.value)
        # The look ahead is in the units of the new point: after a long step, the old ones can reach past 1/σ = 0.
        if too_far(theta) or objective.lost(theta + 0.01 * step.move / size * objective.unit(theta)):
            return Solution(theta, here.value, "lost")
    return Solution(theta, here.value, "stalled")


def _line_search(
    objective: Maximand, theta: Floats, move: Floats, length: float, gain: float, floor: float, nearby: int
) -> tuple[float, Expansion] | None:
    for attempt in range(30):
        trial, wanted = theta + length * move, floor + 1e-3 * length * gain
        # The first trial usually stands, so it alone is expanded before it is judged.
        if not objective.lost(trial) and (not attempt or objective.value(trial) >= wanted):
            there = objective.expand(trial, nearby)
            if there.value >= wanted:
                return length, there
        length *= 0.4
    return None


def _extend(
    objective: Maximand,
    theta: Floats,
    move: Floats,
    length: float,
    there: Expansion,
    nearby: int,
    too_far: Callable[[Floats], bool],
) -> tuple[float, Expansion]:
    """Keep doubling a step that gained more than was predicted: in an exponential tail Newton's steps stay short."""
    longest, value = length, there.value
    for _ in range(10):
        trial = theta + 2 * longest * move
        if objective.lost(trial) or too_far(trial) or not (farther := objective.value(trial)) > value:
            break
        longest, value = 2 * longest, farther
    return (length, there) if longest == length else (longest, objective.expand(theta + longest * move, nearby))


def _plain_step(gradient: Floats, curvature: Floats, unit: Floats, grain: float) -> _Step:
    gradient, curvature = gradient * unit, curvature * unit * unit[:, None]
    sizes, axes = np.linalg.eigh(curvature)
    # Taking the size of a curvature of the wrong sign keeps the step uphill, and of a sensible length.
    move = axes @ (gradient @ axes / np.maximum(np.abs(sizes), 1e-13 * max(sizes[-1], grain)))
    return _Step(move, float(gradient @ move) / 2, curvature, sizes)


def kink_curvature(kinks: Kinks) -> Floats:
    """The curvature that the kinks have between them, when each is spread evenly over the band."""
    return np.asarray((kinks.slope.T * kinks.weight) @ kinks.slope / kinks.band)


def _smoothed_step(here: Expansion, kinks: Kinks, unit: Floats, grain: float) -> _Step:
    step = _plain_step(here.gradient, here.curvature + kink_curvature(kinks), unit, grain)
    step.reach = _reach(kinks, kinks.slope @ (step.move * unit))
    return step


def _exact_step(here: Expansion, kinks: Kinks, unit: Floats, grain: float, held: dict[int, float]) -> _Step:
    guess, curvature, slope = kinks.sign, here.curvature, kinks.slope * unit
    if held:
        guess = np.array([held.get(kink, sign) for kink, sign in zip(kinks.ids.tolist(), guess.tolist(), strict=True)])
        curvature = curvature - kinks.bend(kinks.weight * (kinks.sign - guess))
    curvature = curvature * unit * unit[:, None]
    sizes, axes = np.linalg.eigh(curvature)
    convex = (axes * np.maximum(np.abs(sizes), 1e-10 * max(sizes[-1], grain))) @ axes.T
    gradient = here.gradient * unit + (kinks.weight * kinks.sign) @ slope
    move, u = interior.minimise(interior.Quadratic(convex, gradient, kinks.slack, slope, kinks.weight), guess)
    # The duality gap: how far the weighted fit that the multipliers define lies above the criterion here.
    gain = kinks.weight @ (np.abs(kinks.slack) - u * kinks.slack) + move @ convex @ move / 2
    on: Indices = (np.abs(u) < 1 - 1e-6).nonzero()[0]
    held = dict(zip(kinks.ids[on].tolist(), u[on].tolist(), strict=True))
    return _Step(move, float(gain), curvature, None, held, _reach(kinks, slope @ move), slope[on])


def _reach(kinks: Kinks, shift: Floats) -> float:
    return math.sqrt(float(shift @ shift) / len(shift)) / max(kinks.band, 1e-12)
