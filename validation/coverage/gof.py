"""How often `gof()` rejects the true family at the 5% level, and a normal fit to Gumbel values."""

import math
from collections import Counter
from typing import Any

import numpy as np
from scipy import stats

import imprecise_stats as ims

from .trials import TRUTHS, generator

#: Each design, with its method and its sizes of sample.
DESIGNS = {
    "7 brackets": ("censored", (12, 50, 300)),
    "40 brackets": ("censored", (12, 100, 1000)),
    "exact": ("censored", (12, 100)),
    "40% non-detects": ("censored", (20, 200)),
    "80% non-detects": ("censored", (40,)),
    "98% non-detects": ("censored", (500, 4000)),
    "99% survivors": ("censored", (2000, 10_000)),
    "4 inspections": ("censored", (30, 200)),
    "truncated": ("censored", (60,)),
    "narrow rows": ("robust", (30, 300)),
    "values at outer ends": ("robust", (300,)),
}
#: The detection limits, as probabilities.
LIMITS = {"40% non-detects": (0.2, 0.4, 0.6), "80% non-detects": (0.7, 0.8, 0.9), "98% non-detects": (0.97, 0.98, 0.99)}
LEVEL = 0.05
COLUMNS = ("Rows", "n", "Usual test", "Tests", "Size", "Power")
CELLS = [(design, size) for design, (_, sizes) in DESIGNS.items() for size in sizes]


def shares(design: str, size: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The two ends of each row, as probabilities under the true distribution."""
    u = rng.uniform(0.4 if design == "truncated" else 0, 1, size)
    if design in LIMITS:
        limits = rng.choice(LIMITS[design], size)
        return np.where(u < limits, 0, u), np.maximum(u, limits)
    if design.endswith("survivors"):
        stops = rng.uniform(0, 0.02, size)
        return np.minimum(u, stops), np.where(u < stops, u, 1)
    if design.endswith("brackets"):
        # One row for each observation, so that empty brackets leave no trace. The outer ones are the rarest.
        edges = np.r_[0, stats.norm.cdf(np.linspace(-2.5, 2.5, int(design.split()[0]) + 1)[1:-1]), 1]
        at = np.searchsorted(edges, u)
        return edges[at - 1], edges[at]
    if design.endswith("inspections"):
        times = rng.random((4, size))
        return np.where(times < u, times, 0).max(axis=0), np.where(times < u, 1, times).min(axis=0)
    if design == "narrow rows":
        return u - 0.02 * rng.random(size) * u, u + 0.02 * rng.random(size) * (1 - u)
    if design == "values at outer ends":
        inner = u + (0.5 - u) * rng.random(size)
        return np.minimum(u, inner), np.maximum(u, inner)
    return u, u


def pvalues(design: str, size: int, samples: int, pairs: list[tuple[str, Any]]) -> tuple[np.ndarray, Counter]:
    """The p-values, and how often each test gave them, where each family in turn is fitted to its partner's values."""
    rng, found, tests = generator(design, size), [], Counter()
    for at in range(samples):
        family, truth = pairs[at % len(pairs)]
        data = ims.Intervals(*map(truth.ppf, shares(design, size, rng)))
        window = (truth.ppf(0.4), None) if design == "truncated" else None
        try:
            test = ims.fit(data, family, method=DESIGNS[design][0], truncation=window).gof()
        except ims.NoEstimateError:
            continue
        if not test.reason:
            found.append(test.pvalue)
            tests[test.test] += 1
    return np.array(found), tests


def row(design: str, size: int, samples: int) -> list[object]:
    true, tests = pvalues(design, size, samples, list(TRUTHS.items()))
    wrong, _ = pvalues(design, size, math.ceil(samples / 4), [("norm", stats.gumbel_r())])
    rates = f"{np.mean(true < LEVEL):.1%}", f"{np.mean(wrong < LEVEL):.0%}"
    return [design, f"{size:,}", tests.most_common(1)[0][0], f"{len(true):,}", *rates]
