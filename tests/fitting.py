"""Seeded samples, and the three criteria straight from their definitions, for the tests of fitting."""

import numpy as np
from scipy import optimize, special, stats

import imprecise_stats as ims
from imprecise_stats.families.tuned import TUNED

METHODS = ["robust", "optimistic", "censored"]
_VALUES = {"loc": 3.0, "scale": 2.0, "s": 0.6, "c": 2.2, "a": 2.5, "b": 4.0, "df": 3.0}


def truth(family):
    """Values for the free parameters."""
    return {name: _VALUES[name] for name in ims.ImpreciseDistribution(family).family.free}


def intervals(family, size=40, seed=0, width=0.6, params=None):
    """Bounded intervals round a family's draws, inside its support."""
    rng, law, params = np.random.default_rng(seed), getattr(stats, family), params or truth(family)
    low, high = law.support(**params)
    there, back = (special.logit, special.expit) if high == 1 else (np.log, np.exp) if low == 0 else (np.positive,) * 2
    t = there(law.rvs(**params, size=size, random_state=rng))
    widths = width * stats.iqr(t) * rng.exponential(size=size)
    lower = t - rng.random(size) * widths
    return back(lower), back(lower + widths)


def trapezoids(family, size=12, seed=0):
    a, d = intervals(family, size, seed)
    first, second = np.sort(np.random.default_rng(seed).random((2, size)), axis=0)
    return a, a + first * (d - a), a + second * (d - a), d


def terms(family, method, params, lower, upper):
    """Each interval's term, for a unimodal density."""
    law = getattr(stats, family)
    with np.errstate(all="ignore"):
        if method == "robust":
            return np.minimum(law.logpdf(lower, **params), law.logpdf(upper, **params))
        if method == "censored":
            mass = np.log(law.cdf(upper, **params) - law.cdf(lower, **params))
            return np.where(lower == upper, law.logpdf(lower, **params), mass)
        bounds = law.ppf([1e-9, 1 - 1e-9], **params)
        for _ in range(6):
            grid = np.linspace(*bounds, 201)
            top = law.logpdf(grid, **params).argmax()
            bounds = grid[max(top - 1, 0)], grid[min(top + 1, 200)]
        return law.logpdf(np.clip(grid[top], lower, upper), **params)


def search(criterion, start):
    """The highest value that a simplex search reaches from `start`, and where."""
    start = dict(start)

    def moved(x):
        pairs = zip(start.items(), x, strict=True)
        return {
            name: v + step * start.get("scale", 1) if name == "loc" else v * np.exp(step) for (name, v), step in pairs
        }

    simplex = np.vstack([np.zeros(len(start)), 0.02 * np.eye(len(start))])
    options = {"initial_simplex": simplex, "xatol": 1e-7, "fatol": 1e-10}
    found = optimize.minimize(
        lambda x: min(-criterion(moved(x)), 1e300), simplex[0], method="Nelder-Mead", options=options
    )
    return -found.fun, moved(found.x)


def held(family):
    """Holds the t's degrees of freedom, which small samples seldom determine."""
    return {"df": 3.0} if family == "t" else None


FAMILIES = list(TUNED)
