"""Families by methods by groups, as one table."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from ..inference.limits import SIDES, Limits
from ..models.options import Truncation
from .fits import Entry, Target, as_models, fit_each, targets


def compare(
    data: Any,
    families: Any = "norm",
    methods: str | Sequence[str] | None = None,
    by: Any = None,
    *,
    quantiles: ArrayLike = (),
    mean: bool = False,
    exceedances: ArrayLike = (),
    gof: bool = False,
    alpha: float = 0.05,
    side: str = "both",
    fixed: Mapping[str, float | None] | None = None,
    fuzzy: str = "average",
    cuts: int | None = None,
    truncation: Truncation | None = None,
    n_jobs: int | None = 1,
) -> pd.DataFrame:
    """Fit several families by several methods, to each group, and give one table.

    Parameters
    ----------
    data : observations
    families : family or sequence of them
        Names, SciPy families or `ImpreciseDistribution` models.
    methods : str or sequence of str, optional
        All three by default, and with `truncation` the censored method alone.
    by : array_like, Series or DataFrame, optional
        Each row's group, matched by position; a frame may be pandas', polars' or Arrow's. Missing labels make a group
        of their own.
    quantiles, mean, exceedances : optional
        What to estimate with limits: some quantiles, the mean, and the probabilities of exceeding some values.
    gof : bool
        Whether to test each fit, as its `gof()` does. This adds the columns `gof_test` and `gof_pvalue`, and `notes`
        then says if the family is rejected, or why there is no test.
    alpha : float
        The error rate: 0.05 for 95% limits.
    side : {"both", "upper", "lower"}
        Two-sided limits, or one limit that takes the whole of `alpha`.
    fixed : dict, optional
        Parameters to hold, in each family that has them.
    fuzzy, cuts, truncation : optional
        As in `ImpreciseDistribution.fit`.
    n_jobs : int or None
        As in joblib.

    Returns
    -------
    DataFrame
        A row for each method, group and family. `rank` orders the families within one method and group: by AIC for
        censored fits, and otherwise by `llf`. A row with no estimate gives the `reason`.

    Examples
    --------
    >>> import imprecise_stats as ims
    >>> data = ims.Intervals.from_bins([1, 10, 20, 40, 80], [9, 21, 14, 6])
    >>> compare(data, ["norm", "gamma"], ["robust", "censored"])[["method", "family", "rank"]]
         method family  rank
    0    robust   norm     2
    1    robust  gamma     1
    2  censored   norm     2
    3  censored  gamma     1
    """
    wanted = targets(quantiles, mean, exceedances)
    options: dict[str, Any] = {"fuzzy": fuzzy, "cuts": cuts, "truncation": truncation, "n_jobs": n_jobs}
    entries = fit_each(data, as_models(families, fixed), methods, by, wanted, alpha, side, gof=gof, **options)
    return as_table(entries, wanted, side, gof)


def as_table(entries: Sequence[Entry], wanted: Sequence[Target], side: str, gof: bool) -> pd.DataFrame:
    """The table of `compare`: a row for each fit."""
    parameters = list(dict.fromkeys(name for entry in entries for name in entry.model.family.free))
    table = pd.DataFrame([_row(entry, parameters, wanted, side, gof) for entry in entries]).astype({"rank": "Int64"})
    groups = pd.DataFrame([entry.group for entry in entries])
    return pd.concat([groups.rename(columns={name: f"{name}_group" for name in table}), table], axis=1)


def _row(entry: Entry, parameters: Sequence[str], wanted: Sequence[Target], side: str, gof: bool) -> dict[str, Any]:
    result, family = entry.result, entry.model.family
    values = result.estimate.params if result else {}
    figures = (result.llf, *result.loglik_bounds, result.aic) if result else (math.nan,) * 4
    row = {"method": entry.method, "family": family.name, "rank": entry.rank, "nobs": entry.nobs}
    row |= {name: values.get(name, math.nan) for name in parameters}
    row |= zip(("llf", "loglik_lower", "loglik_upper", "aic"), figures, strict=True)
    if gof:
        row |= {
            "gof_test": entry.gof.test if entry.gof else "",
            "gof_pvalue": entry.gof.pvalue if entry.gof else math.nan,
        }
    for target in wanted:
        limits = entry.estimates.get(target, Limits(math.nan, math.nan, math.nan))
        row |= {target.column: limits.value} | {f"{target.column}_{end}": getattr(limits, end) for end in SIDES[side]}
    return row | {"held": entry.held, "notes": " ".join(entry.notes), "reason": str(entry.reason)}
