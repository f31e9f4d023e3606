"""Every fit of some families, by some methods, to each group. `compare` and the command line both show these."""

from __future__ import annotations

import copy
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..arrays import Indices, as_floats
from ..data.base import ImpreciseData
from ..data.convert import as_data
from ..errors import ConvergenceError, NoEstimateError
from ..frames import aligned_window, as_pandas, index_of
from ..inference.goodness import GoodnessOfFit
from ..inference.limits import Limits, tail_rate
from ..inference.parallel import run_tasks
from ..likelihood.criteria import CRITERIA
from ..messages import Message, message_of, renumbered
from ..models.distribution import ImpreciseDistribution
from ..models.options import check_method, pose
from ..results.distribution import DistributionResults
from ..results.summaries import notes, verdict

EMPTY = "Every count is 0, so there are no observations."

Group = dict[Any, Any]


@dataclass(frozen=True)
class Target:
    """A quantity to estimate with limits: `kind` names a method of the results, which takes `at` if it is given."""

    kind: str
    at: float | None = None

    @property
    def column(self) -> str:
        return self.kind if self.at is None else f"{self.kind}_{self.at:.12g}"


@dataclass(frozen=True)
class Entry:
    """One fit. Without a `result`, `reason` and `cause` say why. Rows are named by position in all of the data."""

    group: Group
    model: ImpreciseDistribution
    method: str
    nobs: float
    result: DistributionResults | None = None
    estimates: Mapping[Target, Limits] = field(default_factory=dict)
    reason: str = ""
    cause: str = ""
    notes: tuple[str, ...] = ()
    rank: int | None = None
    gof: GoodnessOfFit | None = None

    @property
    def held(self) -> str:
        return self.model.family.held


def targets(quantiles: ArrayLike = (), mean: bool = False, exceedances: ArrayLike = ()) -> list[Target]:
    shares, values = as_floats(quantiles, "quantiles").tolist(), as_floats(exceedances, "exceedances").tolist()
    if not all(0 < share < 1 for share in shares):
        raise ValueError(f"`quantiles` is {shares}; give probabilities between 0 and 1, such as 0.95.")
    chosen = [Target("quantile", share) for share in shares] + [Target("mean")] * bool(mean)
    return list(dict.fromkeys(chosen + [Target("exceedance", value) for value in values]))


def as_models(families: Any, fixed: Mapping[str, float | None] | None = None) -> list[ImpreciseDistribution]:
    """A model for each family, holding those of the `fixed` parameters that it has."""
    given = [families] if isinstance(families, str) or not np.iterable(families) else list(families)
    if not given:
        raise ValueError("`families` is empty; give at least one, such as ['lognorm', 'gamma'].")
    bare = [(one if isinstance(one, ImpreciseDistribution) else ImpreciseDistribution(one)).family for one in given]
    names, fixed = dict.fromkeys(name for family in bare for name in family.names), dict(fixed or {})
    if unknown := [name for name in fixed if name not in names]:
        raise ValueError(
            Message(
                "`fixed` names {name!r}, which no family here has; they have {names}.",
                name=unknown[0],
                names=", ".join(names),
            )
        )
    return [
        ImpreciseDistribution(
            family.source or family.name, {name: fixed.get(name, family.fixed.get(name)) for name in family.names}
        )
        for family in bare
    ]


def fit_each(
    data: Any,
    models: Sequence[ImpreciseDistribution],
    methods: str | Sequence[str] | None,
    by: Any,
    wanted: Sequence[Target],
    alpha: float,
    side: str,
    *,
    gof: bool = False,
    n_jobs: int | None = 1,
    **options: Any,
) -> list[Entry]:
    """The work of `compare`: an entry for each method, group and model, in that order. `options` go to `fit`."""
    tail_rate(alpha, side)
    window = aligned_window(options.pop("truncation", None), index_of(data))
    if methods is None:
        methods = list(CRITERIA) if window is None else "censored"
    methods = [check_method(one) for one in dict.fromkeys([methods] if isinstance(methods, str) else methods) or [""]]
    data = as_data(data, ordered=by is not None or window is not None)
    for method in methods:
        # Faults in the options show here, before any fit, and with each row's position in all of the data.
        pose(data, models[0].family, method, truncation=window, **options)
    parts = [(group, rows, part_of(data, rows), _window(window, rows)) for group, rows in split(by, len(data))]
    tasks = [
        (Entry(group, model, method, 0.0), part, rows, options | {"truncation": seen})
        for method in methods
        for group, rows, part, seen in parts
        for model in models
    ]
    entries = run_tasks(partial(_fit, wanted, alpha, side, gof), tasks, n_jobs, "fits")
    return [entry for at in range(0, len(entries), len(models)) for entry in _ranked(entries[at : at + len(models)])]


def split(by: Any, count: int) -> list[tuple[Group, Indices]]:
    """Each group's labels and rows, in the order of first appearance. A missing label is None."""
    if isinstance(by, str):
        raise TypeError(f"`by` is the text {by!r}; give the labels themselves, one a row, as in by=frame[{by!r}].")
    if isinstance(by, ImpreciseData):
        raise TypeError(f"`by` is {type(by).__name__}; give one label for each row.")
    by = as_pandas(by)
    labels = by if isinstance(by, pd.DataFrame) else pd.DataFrame() if by is None else pd.Series(by).to_frame()
    if labels.columns.empty:
        return [({}, np.arange(count))]
    if len(labels) != count:
        raise ValueError(f"`by` has {len(labels):,} labels for {count:,} rows; give one for each row.")
    names = list(labels.columns) if labels is by or getattr(by, "name", None) not in (None, "") else ["group"]
    labels = labels.set_axis(range(len(names)), axis=1).reset_index(drop=True)
    codes = labels.groupby(list(labels.columns), sort=False, dropna=False, observed=True).ngroup().to_numpy()
    rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    firsts = labels.iloc[[each[0] for each in rows]].astype(object)
    values = firsts.where(firsts.notna(), None).to_numpy().tolist()
    return [(dict(zip(names, one, strict=True)), each) for one, each in zip(values, rows, strict=True)]


def part_of(data: ImpreciseData, rows: Indices) -> ImpreciseData | None:
    """A group's observations, if it has any. Indexing would take time in proportion to all of the data."""
    weights = data.weights[rows] if data.weighted else None
    if weights is not None and not weights.any():
        return None
    return data if len(rows) == len(data) else data._take(rows, weights)


def _window(truncation: Any, rows: Indices) -> Any:
    return truncation and tuple(np.asarray(end)[rows] if np.size(end) > 1 else end for end in truncation)


def _fit(
    wanted: Sequence[Target],
    alpha: float,
    side: str,
    gof: bool,
    entry: Entry,
    data: ImpreciseData | None,
    rows: Indices,
    options: dict[str, Any],
) -> Entry:
    if data is None:
        return replace(entry, reason=EMPTY)
    try:
        result = entry.model.fit(data, method=entry.method, **options)
    except (NoEstimateError, ConvergenceError) as refusal:
        return replace(entry, nobs=data.nobs, reason=renumbered(message_of(refusal), rows), cause=refusal.cause)
    test = result.gof() if gof else None
    estimates = {target: _estimate(result, target, alpha, side) for target in wanted}
    remarks = [*(verdict(test) if test else []), *notes(result)[1:], *(limits.reason for limits in estimates.values())]
    # A copy leaves behind what the search for the limits worked on, which is as large as the data.
    kept, said = copy.copy(result), tuple(renumbered(remark, rows) for remark in dict.fromkeys(remarks) if remark)
    return replace(entry, nobs=data.nobs, result=kept, estimates=estimates, notes=said, gof=test)


def _estimate(result: DistributionResults, target: Target, alpha: float, side: str) -> Limits:
    limits: Limits = getattr(result, target.kind)(*([] if target.at is None else [target.at]), alpha=alpha, side=side)
    return limits


def _ranked(rivals: list[Entry]) -> list[Entry]:
    """The families of one method and group, with 1 for the best. Only a censored fit has an AIC."""
    losses = [
        math.nan if not entry.result else entry.result.aic if entry.method == "censored" else -entry.result.llf
        for entry in rivals
    ]
    return [
        replace(entry, rank=1 + sum(other < loss for other in losses)) if entry.result else entry
        for entry, loss in zip(rivals, losses, strict=True)
    ]
