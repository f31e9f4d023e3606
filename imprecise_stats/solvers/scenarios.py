"""Algorithm 2 of Guillaume and Dubois round Algorithm 1: the robust fit, by adding worst cases one at a time.

A scenario is an extreme selection: one end of each interval. It is kept as a row of weights, on the lower ends and
then the upper ends, so the log-likelihoods of all the scenarios are one matrix product.
"""

import math
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Mask
from ..families.generic_law import GenericLaw
from ..families.law import Law
from ..likelihood.density import EDGE, density
from ..likelihood.jets import scores, total
from ..likelihood.rows import Rows
from . import simplex
from .solution import Solution

ROUNDS = 500


class Ends:
    """The ends of the intervals under a law. Log-likelihoods are per observation, and short of `constant`."""

    def __init__(self, law: Law, rows: Rows) -> None:
        assert rows.weight is not None
        self.law, self.nobs = law, float(rows.weight.sum())
        self.share = rows.weight / self.nobs
        self.constant = float((self.share * rows.shift).sum())
        self.t = np.nan_to_num(np.r_[rows.lower, rows.upper], neginf=-EDGE, posinf=EDGE)
        self.design = None if rows.design is None else np.tile(rows.design, 2)
        self.cusp = law.local(law.start, rows.design).standard.cusp

    def scenarios(self, upper: Mask) -> Floats:
        """The selections that take the upper end where `upper` is set."""
        return np.concatenate([~upper * self.share, upper * self.share], axis=-1)

    def jet(self, theta: Floats, order: int = 0) -> Floats:
        """The log density at each end, kept finite so that an end with no weight adds nothing."""
        local = self.law.local(theta, self.design)
        jet = density(local, self.t, order)
        if self.cusp:
            # The lesser of −|z| at the two ends is the lesser of z at the lower and −z at the upper, which are smooth.
            side, z = np.repeat([1, -1], len(self.share)), local.z(self.t)
            jet[0] += np.abs(z) + side * z
            if order:
                jet[1], jet[2] = -side, side * self.t + 1 / local.tau
        jet[0] = np.fmin(np.fmax(jet[0], -1e100), 1e100)
        jet[1:][~np.isfinite(jet[1:])] = 0
        return jet

    def lowest(self, scenarios: Floats, theta: Floats) -> float:
        """Equation (12)."""
        return -math.inf if self.law.lost(theta) else float((scenarios @ self.jet(theta)[0]).min())

    def worst_case(self, theta: Floats) -> Floats:
        """Rules (7) to (9): the end with the smaller density."""
        low, high = self.jet(theta)[0].reshape(2, -1)
        return self.scenarios(high < low)

    def summed(self, value: float) -> float:
        return self.nobs * (value + self.constant)


def relax(ends: Ends) -> tuple[Solution, list[dict[str, float]]]:
    """Algorithm 2, with the bounds on the optimum at each step."""
    theta, upper, lower, history = ends.law.start, math.inf, -math.inf, []
    # Step 0. One selection alone may be a single value repeated, whose likelihood has no maximum.
    chosen = ends.scenarios(np.outer([False, True], np.ones(len(ends.share), bool)))
    for _ in range(ROUNDS):
        worst = ends.worst_case(theta)  # Step 2
        h = ends.lowest(worst, theta)
        lower = max(lower, h)
        history.append({**ends.law.params(theta), "llf": ends.summed(h)})
        history[-1] |= {"lower": ends.summed(lower), "upper": ends.summed(max(upper, lower))}
        if h >= upper - 1e-14 * (1 + abs(h)):  # Step 3
            return Solution(theta, ends.summed(h), gap=ends.nobs * max(upper - h, 0)), history
        chosen = np.vstack([chosen, worst])  # Step 5
        found = balance(ends, chosen, theta)  # Step 6
        if found.status != "maximum":
            # Too few scenarios may leave a way to infinity, which the worst case on that way closes.
            if ends.lowest(worst := ends.worst_case(found.theta), found.theta) < found.value - 1e-9:
                chosen = np.vstack([chosen, worst])
                continue
            found = search(ends, chosen, found.theta)
            if found.status != "maximum":
                break
        theta, upper = found.theta, min(upper, found.value + found.gap)
    return Solution(theta, ends.summed(h), "stalled"), history


def enumerate_all(ends: Ends) -> Solution:
    """Problem (10) as it stands: Algorithm 1 on all 2ⁿ extreme selections, with no use of the worst-case rules."""
    count = len(ends.share)
    every = ends.scenarios(np.arange(2**count)[:, None] >> np.arange(count) & 1 == 1)
    found = balance(ends, every, ends.law.start)
    if found.status != "maximum":
        found = search(ends, every, found.theta)
    return replace(found, value=ends.summed(found.value), gap=ends.nobs * found.gap)


def balance(ends: Ends, scenarios: Floats, theta: Floats) -> Solution:
    """Algorithm 1: the parameters at which the least of the scenarios' log-likelihoods is greatest.

    As in Uzawa's method, the parameters move towards the fit that the multipliers weight. The multipliers are those
    that bring the value of that fit, to second order, lowest; it bounds the optimum from above.
    """
    law, multipliers = ends.law, np.full(len(scenarios), 1 / len(scenarios))
    for _ in range(100):
        jet, unit = ends.jet(theta, 2), law.unit(theta)
        values, basis = scenarios @ jet[0], np.diag(unit) if law.basis is None else law.basis * unit
        least = float(values.min())
        sizes, axes = np.linalg.eigh(basis.T @ total(jet, multipliers @ scenarios, ends.design)[2] @ basis)
        # Under a cusp the location has no curvature of its own, and is held by the scenarios alone.
        root = axes / np.sqrt(np.maximum(np.abs(sizes), 1e-3 if ends.cusp else 1e-9))
        slopes = scenarios @ (scores(jet, ends.design).T @ basis @ root)
        multipliers = _multipliers(slopes, values - least)
        pull = multipliers @ slopes
        gap, move = float(multipliers @ (values - least) + pull @ pull / 2), root @ pull
        if gap <= 2e-15 * (1 + abs(least)):
            # So short a step gains nothing that shows, but it squares the error of the parameters.
            value = ends.lowest(scenarios, last := theta + move * unit)
            return Solution(last if value >= least - gap - 1e-15 else theta, least, gap=gap)
        for length in 0.5 ** np.arange(40) / max(1, np.abs(move).max()):
            # A step along a curved kink leaves it by a little, so the last ones need not gain.
            if ends.lowest(scenarios, trial := theta + length * move * unit) >= least - (1e-9 if gap < 1e-9 else 0):
                break
        else:
            break
        theta = trial
    return Solution(theta, ends.lowest(scenarios, theta), "stalled")


def search(ends: Ends, scenarios: Floats, theta: Floats) -> Solution:
    """Algorithm 1's problem without derivatives, for a corner in the density or an end of the support that moves."""
    law = ends.law

    def inside(trial: Floats) -> Floats:
        return law.covering(trial, ends.t.min(), ends.t.max()) if isinstance(law, GenericLaw) else trial

    def height(trial: Floats) -> float:
        return ends.lowest(scenarios, near := inside(trial)) - float(np.square(trial - near).sum())

    found = simplex.search(height, theta, law.unit)
    value = ends.lowest(scenarios, theta := inside(found.theta))
    return Solution(theta, value, found.status if value > -1e50 else "stalled", gap=0.0)


def _multipliers(slopes: Floats, excess: Floats) -> Floats:
    """Weights λ on the simplex that make λ · excess + |λ · slopes|² / 2 least, ever more exactly as that nears 0.

    They are the multipliers of a least-distance programme, which is one non-negative least-squares problem.
    """
    from scipy.optimize import nnls

    system = np.vstack([slopes.T, np.ones(len(excess)), 1 - excess.clip(max=1e6)])
    weights: Floats = nnls(system, np.eye(len(system))[-1], maxiter=1000)[0]
    return weights / float(weights.sum())
