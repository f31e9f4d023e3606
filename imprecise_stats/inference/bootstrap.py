"""The nonparametric bootstrap, which resamples whole observations by their counts."""

from __future__ import annotations

from dataclasses import dataclass, replace
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Floats
from ..errors import ConvergenceError, NoEstimateError
from ..estimation.batch import Batch, batch_solver
from ..estimation.problem import Problem
from ..estimation.solve import solve
from ..families.law import Params
from ..messages import Message, RowList
from ..seeds import as_generator
from .limits import tail_rate
from .parallel import run_tasks

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Bootstrap:
    """Estimates from resamples of the observations.

    Attributes
    ----------
    params : DataFrame
        A row for each resample that has an estimate.
    n_failed : int
        How many have none. Those are the most extreme resamples, so the rest understate the spread.
    """

    params: pd.DataFrame
    n_failed: int

    def conf_int(self, alpha: float = 0.05) -> pd.DataFrame:
        """Percentile limits, in columns 0 and 1. Each resample with no estimate counts as lying beyond both limits.

        Parameters
        ----------
        alpha : float
            Each limit fails with probability `alpha` / 2. If more than that share of the resamples have no estimate,
            the limits are NaN, and the table's `attrs["reason"]` says so.
        """
        reason, spare = self._reason(alpha), self._spare(alpha)
        tail = 0.0 if reason else spare / max(len(self.params) - 1, 1)
        limits = self.params.quantile([tail, 1 - tail]).T.set_axis([0, 1], axis=1) * (np.nan if reason else 1)
        limits.attrs["reason"] = reason
        return limits

    @property
    def bse(self) -> pd.Series:
        """The standard deviations of the estimates. They are NaN where there is a `reason`."""
        return self.params.std() * (np.nan if self.reason else 1)

    @property
    def reason(self) -> str:
        """Why `bse` and the 95% limits are NaN. Otherwise it is empty."""
        return self._reason(0.05)

    def _spare(self, alpha: float) -> float:
        """How many estimates lie beyond a limit, besides the resamples that have none."""
        return tail_rate(alpha) * (len(self.params) + self.n_failed - 1) - self.n_failed

    def _reason(self, alpha: float) -> str:
        if self._spare(alpha) >= 0 and len(self.params):
            return ""
        return (
            f"{self.n_failed:,} of {len(self.params) + self.n_failed:,} resamples have no estimate, which is more than "
            f"may lie beyond a limit at alpha={alpha:g}. Limits from the rest would be too narrow; use the fit's own."
        )

    def __repr__(self) -> str:
        return f"Bootstrap({len(self.params):,} estimates, {self.n_failed:,} resamples without one)"


def bootstrap(problem: Problem, params: Params, count: int, rng: Any, n_jobs: int | None) -> Bootstrap:
    import pandas as pd

    if not isinstance(count, Integral) or count < 1:
        raise ValueError(f"`n` is {count!r}; give a whole number of resamples, at least 1.")
    sample = problem.sample
    if sample.weight is not None and (broken := sample.weight % 1 != 0).any():
        raise ValueError(
            Message(
                "The weight in {row} is {weight:g}; the bootstrap resamples counted observations, so weights must be "
                "whole numbers.",
                row=RowList([broken.argmax() if sample.position is None else sample.position[broken.argmax()]]),
                weight=sample.weight[broken][0],
            )
        )
    problem = replace(problem, sample=sample.merged())
    # The tasks and their seeds depend on the data alone, so that any `n_jobs` draws the same resamples.
    size = int(np.clip(10_000 // len(problem.sample), 1, 100))
    sizes = [min(size, count - at) for at in range(0, count, size)]
    quick, seeds = batch_solver(problem, params, count), as_generator(rng).spawn(len(sizes))
    tasks = [(problem, params, quick, *task) for task in zip(sizes, seeds, strict=True)]
    fits = [fit for batch in run_tasks(_resample, tasks, n_jobs, "bootstrap") for fit in batch if fit]
    return Bootstrap(pd.DataFrame(fits, columns=list(problem.family.free), dtype=float), count - len(fits))


def _resample(
    problem: Problem, params: Params, quick: Batch | None, size: int, rng: np.random.Generator
) -> list[Params | None]:
    sample = problem.sample
    shares = np.full(len(sample), 1 / len(sample)) if sample.weight is None else sample.weight / sample.nobs
    counts: Floats = rng.multinomial(round(sample.nobs), shares, size).astype(float)
    fits: list[Params | None] = quick(counts) if quick else [None] * size
    for at, weight in enumerate(counts):
        if fits[at] is None:
            try:
                resampled = replace(problem, sample=replace(sample, weight=weight).counted())
                fits[at] = solve(resampled, params).params
            except (NoEstimateError, ConvergenceError):
                pass
    return fits
