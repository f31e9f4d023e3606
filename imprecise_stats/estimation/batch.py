"""Many reweightings of one small censored problem at once, where the cost of each call would otherwise dominate."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..arrays import Floats
from ..families.law import Local, Params
from ..likelihood.jets import layout
from ..likelihood.probability import probability
from ..likelihood.rows import place
from .interpolation import Interpolant
from .problem import Problem

MOST_ROWS = 5000
#: Gives the estimate for each row of weights that it can, and None for the others.
Batch = Callable[[Floats], list[Params | None]]


def batch_solver(problem: Problem, params: Params, count: int) -> Batch | None:
    """The quickest way, if there is one, to `count` reweightings of a problem whose estimate is `params`."""
    sample, tuned = problem.sample, problem.family.tuned
    if problem.method != "censored" or not sample.plain or sample.design is not None or len(sample) > MOST_ROWS:
        return None
    if problem.concave:
        return None if tuned and tuned.standard.cusp else partial(solve_many, problem, params)
    # The table costs as much as some 50 fits.
    interpolant = Interpolant.of(problem, params) if count >= 100 else None
    return interpolant.solve_many if interpolant else None


@np.errstate(all="ignore")
def solve_many(problem: Problem, start: Params, weights: Floats) -> list[Params | None]:
    """The estimate for each row of `weights` that plain Newton steps from `start` reach; None for the others.

    The criterion is concave, so a point where the steps die away under a clear curvature is its maximum.
    """
    law = problem.law(start)
    base = law.local(law.start)
    fit, row = weights.nonzero()
    rows, weight, starts = place(problem.sample, law, row), weights[fit, row], np.flatnonzero(np.diff(fit, prepend=-1))
    basis, shape = np.eye(2) if law.basis is None else law.basis, layout(2)
    theta = np.tile(law.start, (len(weights), 1))
    for _ in range(10):
        eta, tau = (np.array([base.eta, base.tau]) + (theta - law.start) @ basis.T).T
        jet = probability(Local(eta[fit], tau[fit], base.standard, law.axis), rows, 2)
        sums = np.nan_to_num(np.add.reduceat(jet * weight, starts, axis=1).T, nan=0, posinf=0, neginf=0)
        unit = np.column_stack([1 + np.abs(eta), tau]) @ basis
        sizes, axes = np.linalg.eigh(-basis.T @ sums[:, shape.square] @ basis * unit[:, None] * unit[..., None])
        along = np.einsum("bi,bij->bj", sums[:, shape.first] @ basis * unit, axes) / np.maximum(sizes, 1e-6)
        step = np.einsum("bij,bj->bi", axes, along)
        length = np.abs(step).max(axis=1)
        theta += step * unit / np.maximum(2 * length, 1)[:, None]
        if (length < 1e-5).mean() > 0.97:
            break
    settled = (length < 1e-5) & (sizes[:, 0] > 1e-3)
    return [law.params(point) if good else None for point, good in zip(theta, settled, strict=True)]
