"""One-sided 95% limits of a censored fit on the true 95th percentile."""

import itertools

import numpy as np

import imprecise_stats as ims

from .trials import TRUTHS, generator, outcomes, percentages, sides

COLUMNS = ("Data", "n", *TRUTHS, "Wald's upper limit, at worst")
CELLS = list(itertools.product(("non-detects", "brackets", "inspections"), (12, 30, 200)))


def observe(truth, design: str, size: int, rng: np.random.Generator) -> ims.Intervals:
    values = truth.rvs(size, random_state=rng)
    if design == "non-detects":
        limits = np.resize(truth.ppf([0.2, 0.4, 0.6]), size)
        return ims.Intervals.from_nondetects(np.maximum(values, limits), values < limits)
    if design == "brackets":
        edges = truth.ppf([0, 0.1, 0.25, 0.45, 0.65, 0.8, 0.92, 1])
        return ims.Intervals.from_bins(edges, np.histogram(values, edges)[0])
    # Each unit is inspected at four times of its own, and is known to fail between two of them.
    times = np.c_[np.full(size, -np.inf), truth.ppf(np.sort(rng.random((size, 4)))), np.full(size, np.inf)]
    after = (times < values[:, None]).sum(axis=1)
    return ims.Intervals(times[np.arange(size), after - 1], times[np.arange(size), after])


def covered(family: str, design: str, size: int, samples: int) -> np.ndarray:
    """For each sample, whether the lower limit, the upper limit and Wald's upper limit hold."""
    truth, rng = TRUTHS[family], generator(family, design, size)
    target = truth.ppf(0.95)

    def trial() -> list[float]:
        result = ims.fit(observe(truth, design, size, rng), family, method="censored")
        default, wald = (sides(result.quantile(0.95, 0.1, limits=kind), target) for kind in ("auto", "wald"))
        return [*default, wald[1]]

    return outcomes(trial, samples)


def row(design: str, size: int, samples: int) -> list[object]:
    found = [covered(family, design, size, samples) for family in TRUTHS]
    wald = min(np.nanmean(one[:, 2]) for one in found)
    return [design, size, *(", ".join(percentages(one[:, :2])) for one in found), f"{wald:.1%}"]
