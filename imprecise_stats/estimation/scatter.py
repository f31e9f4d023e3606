"""Seeded starts spread over the parameters, for criteria whose local maxima no rule can place."""

import numpy as np

from ..arrays import Floats
from ..families.law import Params
from ..likelihood.objective import Objective
from ..solvers import newton
from .divergence import tuned_law
from .problem import Problem

#: Among more observations than this, rival maxima lie far below the highest.
_FEW = 300
_STARTS = 48


def has_rivals(problem: Problem) -> bool:
    """Whether it is a small problem with truncation, mixtures or heavy tails, each of which makes several maxima."""
    sample, tuned = problem.sample, problem.family.tuned
    if tuned is None or len(sample) > _FEW:
        return False
    mixture = not problem.criterion.linear and not sample.plain
    return mixture or sample.window is not None or not tuned.standard.regular


def is_rugged(problem: Problem) -> bool:
    """Whether any line through as many rows as there are coefficients can be a local maximum."""
    family = problem.family
    lines = sum(name in family.free for name in family.predictors)
    return lines > 0 and problem.sample.window is not None and family.tuned is not None and family.tuned.standard.cusp


def scattered_starts(objective: Objective, count: int) -> list[Floats]:
    """Lines through a few random rows each, some of them exaggerated, with random spreads and shapes."""
    law, rng, rows = tuned_law(objective), np.random.default_rng(0), next(objective.blocks())[1]
    design = np.ones((law.locations, len(rows.lower))) if rows.design is None else rows.design
    ends = np.array([rows.lower, rows.upper])
    ends = np.nan_to_num(np.where(np.isfinite(ends), ends, ends[::-1]), posinf=0, neginf=0)
    # A narrow row pins a line more firmly than a wide one, so it is drawn more often.
    widths = np.nan_to_num(rows.upper - rows.lower, posinf=np.ptp(ends))
    starts, chances = [], 1 / (widths + 0.1 * widths.mean() + 1e-300)
    for at in range(count):
        theta, few = law.start.copy(), np.argsort(rng.exponential(size=len(chances)) / chances)[: law.locations]
        theta[law.locations :] += rng.uniform(-2.5, 1, len(theta) - law.locations)
        if law.spread_index is not None:
            theta[law.spread_index] = law.start[law.spread_index] * np.exp(rng.uniform(-1, 2.5))
        t = (ends[0] + rng.random(ends.shape[1]) * (ends[1] - ends[0]))[few]
        t[-1:] *= (1, 1, 3)[at % 3]
        if law.locations:
            theta[: law.locations] = np.linalg.lstsq(design[:, few].T, t)[0] * law.local(theta, design).tau
        starts.append(theta)
    return [theta for theta in starts if not law.lost(theta)]


def scattered_maxima(objective: Objective) -> list[Params]:
    """The highest few strict maxima that Newton's method reaches from scattered starts."""
    ends = (newton.maximise(objective, start, iterations=20) for start in scattered_starts(objective, _STARTS))
    heights = {round(end.value, 5): end.theta for end in ends if end.strict}
    return [objective.law.params(heights[height]) for height in sorted(heights, reverse=True)[:3]]
