"""One value for each observation: its worst case, its best case, or its conditional mean."""

import numpy as np

from ..arrays import Floats, Indices
from ..families.axes import LINEAR
from ..families.law import Law, Local, Params
from ..likelihood.criteria import Extreme
from ..likelihood.density import height
from ..likelihood.probability import probability
from ..likelihood.rows import Rows, cuts_of, to_y
from ..likelihood.sample import Ends, gauss
from .problem import Problem

_SHORT, _LONG = gauss(10), gauss(48)


@np.errstate(all="ignore")
def selection(problem: Problem, params: Params) -> Floats:
    """For an observation of several intervals, the mean of their values: by mass, or by posterior if censored."""
    chosen = []
    for part in problem.parts(params, closed_form=False):
        objective, sample = part.objective(params), part.sample
        for span, rows in objective.blocks():
            law, ((lower, upper), owner, _) = objective.law, cuts_of(sample, span)
            design, local = None if sample.design is None else sample.design[owner], law.local(law.start, rows.design)
            if isinstance(problem.criterion, Extreme):
                t, share = problem.criterion.select(local, rows), rows.mass
                y = np.where(t == rows.lower, lower, np.where(t == rows.upper, upper, to_y(law, t, design)))
            else:
                log_mass = probability(local, rows, 0)[0]
                y, share = _conditional_means(law, local, rows, log_mass, design), _posterior(rows, log_mass)
            y = y.clip(*problem.family.limits).clip(lower, upper)
            if share is not None and rows.starts is not None:
                y = np.add.reduceat(np.where(share > 0, share * y, 0), rows.starts)
            chosen.append(y)
    return np.concatenate(chosen)


def _posterior(rows: Rows, log_mass: Floats) -> Floats | None:
    if rows.starts is None or rows.mass is None:
        return None
    joint = log_mass + np.log(rows.mass)
    return np.asarray(
        np.exp(joint - np.logaddexp.reduceat(joint, rows.starts).repeat(np.diff(rows.starts, append=len(joint))))
    )


def _conditional_means(law: Law, local: Local, rows: Rows, log_mass: Floats, design: Floats | None) -> Floats:
    """By a fixed rule wherever that rule gives the interval's probability right, and adaptively elsewhere."""
    means = np.where(np.isfinite(log_mass) | (rows.lower == rows.upper), to_y(law, rows.lower, design), np.nan)
    hard = np.flatnonzero((rows.lower < rows.upper) & np.isfinite(log_mass))
    for rule in (_even, _graded):
        if not len(hard):
            return means
        some = local.take(hard)
        nodes, weights = rule(some, rows, hard)
        share = weights * np.exp(np.array([_log_density(some, t) for t in nodes]) - log_mass[hard])
        parts = share * to_y(law, nodes, None if design is None else design[hard])
        means[hard] = parts.sum(0) / share.sum(0)
        # An open side may hold little of the probability, and yet much of the mean.
        spills = np.isinf(rows.upper[hard]) & ~(np.abs(parts[-1]) < 1e-12 * np.abs(parts).sum(0))
        hard = hard[~(np.abs(share.sum(0) - 1) < 1e-9) | spills]
    if len(hard):
        means[hard] = _adaptive(law, local, rows, log_mass, design, hard)
    return means


def _even(local: Local, rows: Rows, some: Indices) -> Ends:
    """Nodes in t and their weights, for short intervals."""
    width = rows.width(some)
    return rows.lower[some] + width * _SHORT.nodes[:, None], width * _SHORT.weights[:, None]


def _graded(local: Local, rows: Rows, some: Indices) -> Ends:
    """The same for long and open intervals: the nodes thin out away from the point nearest to the law's centre."""
    lower, upper = rows.lower[some], rows.upper[some]
    anchor, unit = np.clip(local.eta / local.tau, lower, upper), getattr(local.standard, "deviation", 1.0) / local.tau
    start, stop = (np.arcsinh((end - anchor) / unit).clip(-4.3, 4.3) for end in (lower, upper))
    steps = start + (stop - start) * _LONG.nodes[:, None]
    return anchor + unit * np.sinh(steps), unit * np.cosh(steps) * (stop - start) * _LONG.weights[:, None]


def _log_density(local: Local, t: Floats) -> Floats:
    return np.asarray(height(local, t) - local.axis.log_jacobian(t) + np.log(local.tau))


def _adaptive(law: Law, local: Local, rows: Rows, log_mass: Floats, design: Floats | None, hard: Indices) -> Floats:
    from scipy.integrate import tanhsinh

    standard, some = local.standard, local.take(hard)
    # Non-detects share a few limits, so most of these integrals are the same one.
    ends, first, copies = np.unique(
        [some.z(rows.lower[hard]), some.z(rows.upper[hard])], axis=1, return_index=True, return_inverse=True
    )
    low, high = ends.clip(*getattr(standard, "support", LINEAR.support))
    middle = float(standard.ppf(np.array([0.5]))[0])
    anchor, unit = np.clip(middle, low, high), getattr(standard, "deviation", 1.0)

    def change(z: Floats, base: Floats) -> Floats:
        """y at z as a multiple of, or a step from, y at `base`, which leaves each row's own location out of it."""
        if local.axis is LINEAR:
            return (z - base) / local.tau * law.spread
        return np.expm1((z - base) / local.tau) if local.axis.tilt else to_y(law, z) - to_y(law, base)

    def integrand(x: Floats, base: Floats, log_total: Floats) -> Floats:
        z = base + unit * x
        weight = np.exp(standard.logpdf(z.ravel()).reshape(z.shape) - log_total)
        return np.asarray(np.where(weight > 0, unit * weight * change(z, base), 0))

    # Split at the median, each half has its bulk at one end, where this rule puts its nodes.
    halves = [((low - anchor) / unit, 0.0), (0.0, (high - anchor) / unit)]
    step = np.zeros(len(anchor))
    for side, (start, stop) in zip((-1, 1), halves, strict=True):
        found = tanhsinh(
            integrand, start, stop, args=(anchor, log_mass[hard][first]), rtol=1e-10, atol=1e-300, maxlevel=8
        )
        # In a tail too heavy to have a mean the estimates never agree.
        diverged = np.isinf(start + stop) & ~(found.error <= 1e-3 * np.abs(found.integral))
        step += np.where(diverged, side * np.inf, found.integral)
    base = to_y(law, (anchor[copies] + some.eta) / local.tau, None if design is None else design[hard])
    return base + step[copies] * (base - law.family.limits[0] if local.axis.tilt else 1)
