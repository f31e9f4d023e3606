"""Each estimator's performance over the samples of a study, with Monte Carlo errors."""

from typing import Any

import numpy as np
import pandas as pd

from ..frames import as_pandas

CELL = ("law", "mechanism", "size", "estimator", "target")


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    """Average the rows of `simulate` over its samples.

    Returns
    -------
    DataFrame
        A row for each law, mechanism, size, estimator and target. It has the `truth`, the numbers of `samples`, of
        `fits` that gave an estimate and of those `with_limits`, and these measures, each with its Monte Carlo
        standard error in a column that ends in `_se`. All but `failures` are among the fits that succeeded.

        - `bias`, `rmse`: of the target's estimate.
        - `coverage`: the share of the limits that hold the truth.
        - `log_loss`, `worst_log_loss`: the mean of −log density at fresh values, and at the worst values that
          their coarsened form allows.
        - `tail_under`: the share of fits that put the `tail` quantile too low.
        - `tail_mass`: the true probability above the fitted `tail` quantile.
        - `failures`: the share of samples without an estimate.
    """
    runs = as_pandas(runs)
    if not isinstance(runs, pd.DataFrame) or not {*CELL, "estimate", "failure"} <= set(runs.columns):
        raise TypeError("`runs` must be the table that `simulate` returns, or some of its rows.")
    runs = runs.reset_index(drop=True)
    # A table that has been through a CSV file has NaN for the empty text.
    error, failed = runs["estimate"] - runs["truth"], runs["failure"].fillna("") != ""
    covered = (runs["lower"] <= runs["truth"]) & (runs["truth"] <= runs["upper"])
    outcomes = pd.DataFrame(
        {
            "bias": error,
            "rmse": error**2,
            "coverage": covered.astype(float).where(runs["lower"].notna() & runs["upper"].notna()),
            "log_loss": runs["log_loss"],
            "worst_log_loss": runs["worst_log_loss"],
            "tail_under": (runs["tail_mass"] > runs["tail_nominal"]).astype(float).where(runs["tail_mass"].notna()),
            "tail_mass": runs["tail_mass"],
            "failures": failed.astype(float),
        }
    )
    keys = [runs[name] for name in CELL]
    cells = outcomes.groupby(keys, sort=False, dropna=False)
    means, errors, counts = cells.mean(), cells.sem(), cells.count()
    # The delta method takes the mean square's error to its root's.
    means["rmse"] = np.sqrt(means["rmse"])
    errors["rmse"] /= 2 * means["rmse"].where(means["rmse"] != 0, 1)
    table = pd.DataFrame(
        {
            "truth": runs["truth"].groupby(keys, sort=False, dropna=False).first(),
            "samples": counts["failures"],
            "fits": counts["bias"],
            "with_limits": counts["coverage"],
        }
    )
    for name in outcomes:
        table[name], table[f"{name}_se"] = means[name], errors[name]
    return table.reset_index()


def plot(summary: pd.DataFrame, measure: str = "rmse", ax: Any = None, *, target: str | None = None) -> Any:
    """Draw one measure for each estimator, with bars of two Monte Carlo errors either way. Returns `ax`.

    Parameters
    ----------
    summary : DataFrame
        What `summarise` or `simulate` returns, or some of its rows.
    measure : str
        A measure of `summarise`, such as "bias" or "coverage".
    ax : matplotlib.axes.Axes, optional
    target : str, optional
        A label in the `target` column. By default it is the first.
    """
    from ..plots.studies import plot_study

    return plot_study(
        summary if "rmse_se" in getattr(summary, "columns", ()) else summarise(summary), measure, ax, target
    )
