"""One-sided 95% limits of robust and optimistic fits on the value that each estimator converges to."""

import itertools
from functools import cache

import numpy as np

import imprecise_stats as ims

from .trials import generator, outcomes, percentages, sides

METHODS = ("robust", "optimistic")
COLUMNS = ("Data", "n", *METHODS)
DESIGNS = (
    "normal, random widths",
    "normal, rounded to 0.7",
    "normal, rounded to 1.5",
    "Weibull, exponential log widths",
)
#: Regressions on standard normal covariates, with their numbers of coefficients and of rows.
REGRESSIONS = {"slope among 4 coefficients": (4, (15, 60)), "slope among 25 coefficients": (25, (150,))}
CELLS = [
    *itertools.product(DESIGNS, (6, 12, 100)),
    *((name, n) for name, (_, sizes) in REGRESSIONS.items() for n in sizes),
]
#: The fit to this many rows stands for the estimator's limit.
POPULATION = 1_000_000


def fit(design: str, method: str, size: int, rng: np.random.Generator):
    if design.startswith("Weibull"):
        width = rng.exponential(0.5, size)
        lower = np.log(rng.weibull(1.5, size)) - width * rng.random(size)
        return ims.fit(ims.Intervals(np.exp(lower), np.exp(lower + width)), "weibull_min", method=method)
    values = rng.normal(size=size)
    if "rounded" in design:
        step = float(design.split()[-1])
        return ims.fit(ims.Intervals.from_rounded(step * np.round((values + 0.2) / step), step), method=method)
    width = rng.uniform(0.2, 1.5, size)
    data = ims.Intervals(lower := values - width * rng.random(size), lower + width)
    if design not in REGRESSIONS:
        return ims.fit(data, method=method)
    exog = np.c_[np.ones(size), rng.normal(size=(size, REGRESSIONS[design][0] - 1))]
    return ims.ImpreciseRegression(data, exog).fit(method=method)


@cache
def target(design: str, method: str) -> float:
    """The 95th percentile that the estimator converges to, or a slope, which is 0 by symmetry."""
    return 0.0 if design in REGRESSIONS else fit(design, method, POPULATION, generator(design)).dist.ppf(0.95)


def covered(design: str, method: str, size: int, samples: int) -> np.ndarray:
    rng = generator(design, method, size)

    def trial() -> list[float]:
        result = fit(design, method, size, rng)
        limits = result._parameter_limits("x1", 0.1, "auto") if design in REGRESSIONS else result.quantile(0.95, 0.1)
        return sides(limits, target(design, method))

    return outcomes(trial, samples)


def row(design: str, size: int, samples: int) -> list[object]:
    return [design, size, *(", ".join(percentages(covered(design, method, size, samples))) for method in METHODS)]
