"""Seeded starts spread over the parameters, for criteria whose local maxima no rule can place."""

import numpy as np

from ..arrays import Floats
from ..likelihood.objective import Objective
from .divergence import tuned_law
from .problem import Problem

#: Among more observations than this, rival maxima lie far below the highest.
_FEW = 300


def has_rivals(problem: Problem) -> bool:
    """Whether it is a small problem with truncation, mixtures or heavy tails, each of which makes several maxima."""
    sample, tuned = problem.sample, problem.family.tuned
    if tuned is None or len(sample) > _FEW:
        return False
    mixture = not problem.criterion.linear and not sample.plain
    return mixture or sample.window is not None or not tuned.standard.regular


def scattered_starts(objective: Objective, count: int) -> list[Floats]:
    """Lines through a few random rows each, some of them exaggerated, with random spreads and shapes."""
    law, rng, rows = tuned_law(objective), np.random.default_rng(0), next(objective.blocks())[1]
    design = np.ones((law.locations, len(rows.lower))) if rows.design is None else rows.design
    ends = np.array([rows.lower, rows.upper])
    ends = np.nan_to_num(np.where(np.isfinite(ends), ends, ends[::-1]), posinf=0, neginf=0)
    starts = []
    for at in range(count):
        theta, few = law.start.copy(), rng.permutation(ends.shape[1])[: law.locations]
        theta[law.locations :] += rng.normal(size=len(theta) - law.locations)
        if law.spread_index is not None:
            theta[law.spread_index] = law.start[law.spread_index] * np.exp(rng.uniform(-1, 2.5))
        t = (ends[0] + rng.random(ends.shape[1]) * (ends[1] - ends[0]))[few] * (1, 1, 4)[at % 3]
        theta[: law.locations] = np.linalg.lstsq(design[:, few].T, t)[0] * law.local(theta, design).tau
        starts.append(theta)
    return [theta for theta in starts if not law.lost(theta)]
