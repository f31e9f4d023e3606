"""A primal-dual interior-point method for a quadratic with absolute values.

    minimise  ½ δ′Cδ − g′δ + Σ w |d + Jδ|

Each absolute value has a multiplier u in [−1, 1]. For the robust criterion (1 + u) / 2 is the weight on the row's
upper end: the 2ⁿ multipliers of Guillaume and Dubois, collapsed to one a row. A step solves only a p × p system.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats

_SIDES = np.array([[-1.0], [1.0]])


class Quadratic(NamedTuple):
    curvature: Floats
    gradient: Floats
    slack: Floats
    slope: Floats
    weight: Floats


def minimise(problem: Quadratic, guess: Floats) -> tuple[Floats, Floats]:
    """The minimiser and its multipliers. Right multipliers in `guess`, as from the last solve, spare the iterations."""
    if found := _on_face(problem, guess):
        return found
    curvature, gradient, slack, slope, weight = problem
    weighted, count = slope.T * weight, 2 * len(slack)
    step, u, residual = np.zeros(len(gradient)), np.zeros(len(slack)), slack
    # The residual is the difference of two positive parts, each complementary to the room that u has on its side.
    size = np.abs(slack).mean() + 1e-9
    parts = np.maximum(-_SIDES * slack, 0) + size
    ridge = 1e-15 * np.eye(len(gradient))
    for _ in range(60):
        room = 1 + _SIDES * u
        products, ratios = parts * room, parts / room
        centre = products.sum() / count
        stiffness = 1 / (ratios[0] + ratios[1])
        if centre < 1e-3 * size:
            if found := _on_face(problem, np.where(stiffness * centre > np.abs(residual), u, np.sign(residual))):
                return found
            # A kink that only just holds leaves the face in doubt, and the steps then run on until rounding ends them.
            if centre < 1e-15 * (size + np.abs(residual).mean()) or room.min() <= 0:
                break
        pulled = weighted * stiffness
        system = curvature + pulled @ slope
        # Once a kink's stiffness has swamped the curvature, only this ridge keeps the system regular.
        inverse = np.linalg.inv(system + ridge * system.trace())
        balance, target = gradient - curvature @ step - weighted @ u, np.zeros_like(parts)
        # Mehrotra: a trial step towards no complementarity at all tells how much to ask for, and what to correct.
        for corrected in (False, True):
            error = target[0] - target[1] - residual
            move = inverse @ (balance + pulled @ error)
            shift = slope @ move
            change = (shift - error) * stiffness
            widening = _SIDES * change
            growth = target - parts - ratios * widening
            length = 1 / max(1, -1.005 * min((widening / room).min(), (growth / parts).min()))
            if not corrected:
                cross = growth * widening
                reached = (1 - length) + length * length * cross.sum() / (count * centre)
                target = (max(reached, 0) ** 3 * centre - cross) / room
        step, u, residual, parts = (
            step + length * move,
            u + length * change,
            residual + length * shift,
            parts + length * growth,
        )
    return step, u


def _on_face(problem: Quadratic, u: Floats) -> tuple[Floats, Floats] | None:
    """The exact solution, if it has the kinks with |u| < 1 at zero and the others on the sides that `u` gives."""
    curvature, gradient, slack, slope, weight = problem
    active = (np.abs(u) < 1).nonzero()[0]
    pull = gradient - (weight * u) @ slope
    if not len(active):
        step = np.asarray(np.linalg.solve(curvature, pull), float)
    else:
        held, u = slope[active], u.copy()
        weighted = held.T * weight[active]
        # Tied rows give the same constraint many times over, so the constraints are reduced to their span.
        sizes, axes = np.linalg.eigh(weighted @ held)
        rank = np.count_nonzero(sizes > 1e-11 * sizes[-1])
        free, bound = axes[:, : len(sizes) - rank], axes[:, len(sizes) - rank :]
        inverse = (bound / sizes[len(sizes) - rank :]) @ bound.T
        step = -inverse @ (weighted @ slack[active])
        if rank < len(sizes):
            step += free @ np.linalg.solve(free.T @ curvature @ free, (pull - curvature @ step) @ free)
        u[active] += held @ (inverse @ (pull - curvature @ step))
        if np.abs(u[active]).max() > 1:
            return None
    residual = slack + slope @ step
    return (step, u) if weight @ (np.abs(residual) - u * residual) <= 1e-14 * weight.sum() else None
