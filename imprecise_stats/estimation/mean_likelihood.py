"""The mean over the levels of the lower or the upper likelihood: Definition 1 of Guillaume and Dubois.

Its logarithm is not concave. It is climbed as a mixture is by EM: weight each level by its share of the mean, solve
the pooled problem with those weights, and repeat. Each round can only raise it.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy.special import logsumexp, softmax

from ..errors import ConvergenceError, NoEstimateError
from ..families.law import Params
from .problem import Estimate, Problem

Solver = Callable[[Problem, Params | None], Estimate]


def solve_mean(problem: Problem, solve: Solver) -> Estimate:
    """The best maximum reached from the fits to the cores, and to some of the wider levels."""
    levels = problem.levels()
    starts = [solve(levels[-1], None)]
    # Near a moving end of the support, any level's own fit can be the best. A level with none has likelihood 0.
    for level in levels[: -1 : max(len(levels) // (2 if problem.family.tuned else 10), 1)]:
        with suppress(NoEstimateError):
            starts.append(solve(level, None))
    return max((_ascend(problem, levels, start.params, solve) for start in starts), key=lambda estimate: estimate.value)


def _ascend(problem: Problem, levels: list[Problem], params: Params, solve: Solver) -> Estimate:
    sample, height = problem.sample, -np.inf
    assert sample.owner is not None
    for _ in range(1000):
        values = [level.evaluate(params) for level in levels]
        before, height = height, float(logsumexp(values, b=1 / len(levels)))
        if height - before < 1e-12 * (abs(height) + 1):
            return Estimate(problem, dict(params), height, "mixture")
        mass = np.tile(softmax(values), len(sample))
        kept = mass > 1e-14
        pooled = replace(
            sample, lower=sample.lower[kept], upper=sample.upper[kept], owner=sample.owner[kept], mass=mass[kept]
        )
        params = solve(replace(problem, sample=pooled, mean_likelihood=False), params).params
    raise ConvergenceError("The mean likelihood was still rising after 1,000 rounds; use fuzzy='average'.")
