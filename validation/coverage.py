"""How often the default one-sided 95% limits of a censored fit cover the 95th percentile, and the size of `gof()`.

    python -m validation.coverage [--samples N] [--jobs N]

Prints a Markdown table. Coverage is among the samples that have an estimate; a cell outside 93% to 97% is starred.
"""

import argparse
import itertools
import zlib

import numpy as np
from joblib import Parallel, delayed
from scipy import stats

import imprecise_stats as ims

LAWS = {
    "norm": stats.norm(10, 2),
    "lognorm": stats.lognorm(0.9),
    "weibull_min": stats.weibull_min(1.5),
    "gamma": stats.gamma(2.5),
}
DESIGNS = ("non-detects", "brackets", "inspections")
SIZES = (12, 30, 200)


def observe(law, design: str, size: int, rng: np.random.Generator) -> ims.Intervals:
    values = law.rvs(size, random_state=rng)
    if design == "non-detects":
        limits = np.resize(law.ppf([0.2, 0.4, 0.6]), size)
        return ims.Intervals.from_nondetects(np.maximum(values, limits), values < limits)
    if design == "brackets":
        edges = law.ppf([0, 0.1, 0.25, 0.45, 0.65, 0.8, 0.92, 1])
        return ims.Intervals.from_bins(edges, np.histogram(values, edges)[0])
    # Each unit is inspected at four times of its own, and is known to fail between two of them.
    times = np.c_[np.full(size, -np.inf), law.ppf(np.sort(rng.random((size, 4)))), np.full(size, np.inf)]
    after = (times < values[:, None]).sum(axis=1)
    return ims.Intervals(times[np.arange(size), after - 1], times[np.arange(size), after])


def cell(family: str, design: str, size: int, samples: int) -> dict[str, float]:
    law, rng = LAWS[family], np.random.default_rng(zlib.crc32(f"{family} {design} {size}".encode()))
    truth, outcomes = law.ppf(0.95), []
    for _ in range(samples):
        try:
            result = ims.fit(observe(law, design, size, rng), family, method="censored")
        except ims.NoEstimateError:
            continue
        limits, wald = result.quantile(0.95, alpha=0.1), result.quantile(0.95, alpha=0.1, limits="wald")
        rejected = result.gof().pvalue < 0.05 if design == "brackets" else np.nan
        outcomes.append([limits.lower <= truth, limits.upper >= truth, wald.upper >= truth, rejected])
    return {
        "fits": len(outcomes),
        **dict(zip(["lower", "upper", "wald", "gof"], np.mean(outcomes, axis=0), strict=True)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=2000)
    parser.add_argument("--jobs", type=int, default=1)
    options, grid = parser.parse_args(), list(itertools.product(LAWS, DESIGNS, SIZES))
    print(
        "| Family | Data | n | Fits | Lower limit | Upper limit | Wald upper limit | Size of `gof()` |\n"
        + "|---" * 8
        + "|"
    )
    cells = Parallel(options.jobs, return_as="generator")(delayed(cell)(*key, options.samples) for key in grid)
    for key, found in zip(grid, cells, strict=True):
        limits = [f"{found[side]:.1%}" + ("" if 0.93 <= found[side] <= 0.97 else " \\*") for side in ("lower", "upper")]
        size = "" if np.isnan(found["gof"]) else f"{found['gof']:.1%}"
        print(
            "|",
            " | ".join([*map(str, key), f"{found['fits']:,}", *limits, f"{found['wald']:.1%}", size]),
            "|",
            flush=True,
        )


if __name__ == "__main__":
    main()
