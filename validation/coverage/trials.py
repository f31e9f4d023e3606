"""What the topics share: true distributions, seeds, and rates over many samples."""

import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
from scipy import stats

import imprecise_stats as ims

TRUTHS = {
    "norm": stats.norm(10, 2),
    "lognorm": stats.lognorm(0.9),
    "weibull_min": stats.weibull_min(1.5),
    "gamma": stats.gamma(2.5),
}


def generator(*key: object) -> np.random.Generator:
    """A stream that depends on the cell alone, so that any number of jobs gives the same table."""
    return np.random.default_rng(zlib.crc32(" ".join(map(str, key)).encode()))


def outcomes(trial: Callable[[], Sequence[float]], samples: int) -> np.ndarray:
    """A row for each sample that has an estimate."""
    found = []
    for _ in range(samples):
        with suppress(ims.NoEstimateError):
            found.append(trial())
    return np.array(found, float)


def sides(limits: Sequence[float], truth: float) -> list[float]:
    """Whether the lower and the upper limit each hold; NaN for one that was withheld."""
    *_, lower, upper = limits
    return [np.nan if np.isnan(gap) else gap >= 0 for gap in (truth - lower, upper - truth)]


def percentages(found: np.ndarray) -> list[str]:
    """The rate in each column."""
    return [f"{np.nanmean(column):.1%}" if np.isfinite(column).any() else "withheld" for column in found.T]
