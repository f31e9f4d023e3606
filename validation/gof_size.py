"""How often `gof()` rejects the true family at the 5% level, and how often it rejects a wrong one.

    python -m validation.gof_size [--samples N] [--jobs N]

Prints a Markdown table. Each size is over the samples that have an estimate and a test, with the normal, lognormal,
Weibull and gamma in turn. The power is that of a normal fit to Gumbel values. It exits with 1 if a size exceeds 7% by
more than three standard errors.
"""

import argparse
import math
import sys
import zlib
from collections import Counter
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from scipy import stats

import imprecise_stats as ims

TRUTHS = {
    "norm": stats.norm(10, 2),
    "lognorm": stats.lognorm(0.9),
    "weibull_min": stats.weibull_min(1.5),
    "gamma": stats.gamma(2.5),
}
#: Each design, with its method and its sizes of sample.
DESIGNS = {
    "7 brackets": ("censored", (12, 50, 300)),
    "40 brackets": ("censored", (12, 100, 1000)),
    "exact": ("censored", (12, 100)),
    "40% non-detects": ("censored", (20, 200)),
    "80% non-detects": ("censored", (40,)),
    "4 inspections": ("censored", (30, 200)),
    "truncated": ("censored", (60,)),
    "narrow rows": ("robust", (30, 300)),
    "values at outer ends": ("robust", (300,)),
}
LEVEL, MOST = 0.05, 0.07


def shares(design: str, size: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The two ends of each row, as probabilities under the true distribution."""
    u = rng.uniform(0.4 if design == "truncated" else 0, 1, size)
    if design.endswith("non-detects"):
        limits = rng.choice([0.2, 0.4, 0.6] if design.startswith("40") else [0.7, 0.8, 0.9], size)
        return np.where(u < limits, 0, u), np.maximum(u, limits)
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
    rng, found, tests = np.random.default_rng(zlib.crc32(f"{design} {size}".encode())), [], Counter()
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


def cell(design: str, size: int, samples: int) -> tuple[str, bool]:
    """A row of the table, and whether its size is acceptable."""
    true, tests = pvalues(design, size, samples, list(TRUTHS.items()))
    wrong, _ = pvalues(design, size, math.ceil(samples / 4), [("norm", stats.gumbel_r())])
    rate, power = np.mean(true < LEVEL), np.mean(wrong < LEVEL)
    row = f"| {design} | {size:,} | {tests.most_common(1)[0][0]} | {len(true):,} | {rate:.1%} | {power:.0%} |"
    return row, rate <= MOST + 3 * math.sqrt(MOST * (1 - MOST) / len(true))


def main(samples: int = 2000, jobs: int = 1) -> int:
    print("| Rows | n | Usual test | Tests | Size | Power |\n" + "|---" * 6 + "|")
    tasks = [delayed(cell)(design, size, samples) for design, (_, sizes) in DESIGNS.items() for size in sizes]
    passed = []
    for row, acceptable in Parallel(jobs, return_as="generator")(tasks):
        print(row, flush=True)
        passed.append(acceptable)
    return int(not all(passed))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=2000)
    parser.add_argument("--jobs", type=int, default=1)
    sys.exit(main(**vars(parser.parse_args())))
