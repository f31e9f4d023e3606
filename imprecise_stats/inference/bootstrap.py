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
from .limits import tail_rate
from .parallel import run_tasks

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Bootstrap:
    """The estimates from the resamples that have one, a row each, and the number that have none."""

    params: pd.DataFrame
    n_failed: int

    def conf_int(self, alpha: float = 0.05) -> pd.DataFrame:
        """Percentile limits, from the resamples that have an estimate; with many failures they are too narrow."""
        tail = tail_rate(alpha)
        return self.params.quantile([tail, 1 - tail]).T.set_axis([0, 1], axis=1)

    @property
    def bse(self) -> pd.Series:
        return self.params.std()

    def __repr__(self) -> str:
        return f"Bootstrap({len(self.params):,} estimates, {self.n_failed:,} resamples without one)"


def bootstrap(problem: Problem, params: Params, count: int, rng: Any, n_jobs: int | None) -> Bootstrap:
    import pandas as pd

    if not isinstance(count, Integral) or count < 1:
        raise ValueError(f"`n` is {count!r}; give a whole number of resamples, at least 1.")
    sample = problem.sample
    if sample.weight is not None and (broken := sample.weight % 1 != 0).any():
        at = broken.argmax()
        raise ValueError(
            f"The weight in row {at if sample.position is None else sample.position[at]} is {sample.weight[at]:g}; "
            "the bootstrap resamples counted observations, so weights must be whole numbers."
        )
    problem = replace(problem, sample=sample.merged())
    # The tasks and their seeds depend on the data alone, so that any `n_jobs` draws the same resamples.
    size = int(np.clip(10_000 // len(problem.sample), 1, 100))
    sizes = [min(size, count - at) for at in range(0, count, size)]
    quick, seeds = batch_solver(problem, params, count), np.random.default_rng(rng).spawn(len(sizes))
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
