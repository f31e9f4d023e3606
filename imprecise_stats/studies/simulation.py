"""Estimators tried on simulated samples, over a grid of laws, mechanisms and sizes."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..errors import check_choice
from ..inference.parallel import run_tasks
from ..seeds import as_generator
from .estimators import ESTIMATORS, Estimator
from .grid import Scenario, as_count, as_estimator, is_share, labelled, listed, scenarios_of
from .performance import CELL
from .scoring import SCORES, Judge

COLUMNS = (*CELL, "sample", "truth", "estimate", "lower", "upper", *SCORES, "tail_nominal", "failure")
LIMITS = ("auto", "wald", None)


def simulate(
    laws: Any,
    mechanisms: Any,
    sizes: Any,
    estimators: Any = tuple(ESTIMATORS),
    *,
    samples: int = 200,
    targets: Any = ("mean", 0.95),
    family: Any = None,
    alpha: float = 0.05,
    limits: str | None = "auto",
    tail: float = 0.95,
    holdout: int = 200,
    rng: Any = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Draw samples from each law, hide them by each mechanism, and give the same ones to every estimator.

    `laws`, `mechanisms` and `estimators` each take one item, a list, or a dict from labels to items.

    Parameters
    ----------
    laws : frozen SciPy distributions
    mechanisms : mechanisms
        Those of this module, a `PerLaw`, or any `function(values, rng)` that returns observations.
    sizes : int or sequence of int
    estimators : str or callable
        "robust", "optimistic", "censored", "midpoint", or any `function(data, model)` that returns the results of
        a fit, a frozen SciPy distribution, or a dict from each target to its estimate or (estimate, lower, upper).
    samples : int
        How many samples to draw for each law, mechanism and size.
    targets : str, float or a sequence of them
        What to estimate: "mean", "std", a parameter's name, or a probability for that quantile.
    family : str, SciPy family or ImpreciseDistribution, optional
        What to fit. By default it is each law's own family, with a fixed end of the support taken as known.
    alpha : float
        The error rate of the two-sided limits.
    limits : {"auto", "wald", None}
        The default limits take most of a study's time. None leaves them out.
    tail : float
        The quantile by which under-estimation of the tail is judged.
    holdout : int
        How many fresh values each sample's log losses are measured on.
    rng : int, SeedSequence, Generator or RandomState, optional
        A seed gives the same results on any workers, and in each cell whatever else the grid holds.
    n_jobs : int, optional
        As in joblib. By default `joblib.parallel_config` decides, and without one the study runs serially.

    Returns
    -------
    DataFrame
        A row for each law, mechanism, size, sample, estimator and target, ready for `summarise`. Where the
        estimator raised an exception, `failure` holds its message; elsewhere it is empty.

    Examples
    --------
    >>> from scipy import stats
    >>> from imprecise_stats.studies import Rounding
    >>> runs = simulate(stats.norm(10, 2), Rounding(2), 50, samples=5, targets="std", rng=0)
    >>> runs.groupby("estimator").estimate.mean().sort_values().index.tolist()
    ['optimistic', 'censored', 'midpoint', 'robust']
    """
    for name, share in [("alpha", alpha), ("tail", tail)]:
        if not is_share(share):
            raise ValueError(f"`{name}` is {share!r}; give a probability between 0 and 1.")
    check_choice("limits", limits, *LIMITS)
    samples, holdout = as_count("samples", samples), as_count("holdout", holdout)
    judge = Judge(tuple(dict.fromkeys(listed("targets", targets))), alpha, limits, tail)
    rivals = {label: as_estimator(one) for label, one in labelled("estimators", estimators).items()}
    scenarios = scenarios_of(laws, mechanisms, sizes, family, judge.targets)
    # Some hundreds of tasks keep every worker busy to the end, and make the cost of sending each one negligible.
    step = min(math.ceil(len(scenarios) * samples / 200), 25)
    tasks = [(one, range(samples)[at : at + step]) for one in scenarios for at in range(0, samples, step)]
    seed = as_generator(rng).integers(2**63, size=2).tolist()
    blocks = run_tasks(partial(_run, rivals, judge, holdout, seed), tasks, n_jobs, "study")
    return pd.DataFrame([row for block in blocks for row in block], columns=COLUMNS)


@np.errstate(all="ignore")
def _run(
    rivals: Mapping[Any, Estimator], judge: Judge, holdout: int, seed: list[int], scenario: Scenario, samples: range
) -> list[tuple[Any, ...]]:
    rows, nominal = [], round(1 - judge.tail, 15)
    names = [target if isinstance(target, str) else f"quantile_{target:.12g}" for target in judge.targets]
    for sample in samples:
        # With neither law nor mechanism in the key, the mechanisms all hide the same values.
        first, second = np.random.default_rng([*seed, scenario.size, sample]).spawn(2)
        data, fresh = scenario.draw(scenario.size, first)[1], scenario.draw(holdout, second)
        for label, estimator in rivals.items():
            estimates: list[Any] = [(math.nan,) * 3] * len(names)
            scores, failure = (math.nan,) * len(SCORES), ""
            try:
                fit = estimator(data, scenario.model)
                estimates, scores = judge.estimates(fit), judge.scores(fit, scenario.law, scenario.model, *fresh)
            except Exception as error:  # A user's estimator may raise anything, and one fit must not end a study.
                failure = f"{type(error).__name__}: {error}"
            rows += [
                (*scenario.labels, scenario.size, label, name, sample, truth, *found, *scores, nominal, failure)
                for name, truth, found in zip(names, scenario.truths, estimates, strict=True)
            ]
    return rows
