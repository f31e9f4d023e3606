"""Turning a user's data and options into a problem."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, as_floats
from ..data.base import ImpreciseData, show_interval
from ..data.evidential import EvidentialIntervals
from ..data.fuzzy import FuzzyIntervals
from ..errors import check_choice
from ..estimation.problem import Problem
from ..families.family import Family
from ..likelihood.criteria import CRITERIA
from ..likelihood.sample import Sample
from ..messages import Message, RowList

Truncation = tuple[ArrayLike | None, ArrayLike | None]

METHODS = """The three answer different questions:
  "robust"      Which model has the least log loss in the worst case over the true values? Its spread is widened.
  "optimistic"  Which model fits best if the values are chosen in its favour? Its spread is usually narrowed.
  "censored"    Which model generated the values, if their coarsening is unrelated to them?"""
READINGS = ("average", "aumann", "mean_likelihood")


def check_method(method: str | None) -> str:
    if method is None:
        raise TypeError(Message("Give `method`. {methods}", methods=METHODS))
    if method not in tuple(CRITERIA):
        raise ValueError(Message("`method` is {method!r}. {methods}", method=method, methods=METHODS))
    return method


def reading(data: ImpreciseData, fuzzy: str, cuts: int | None) -> ImpreciseData:
    """The data as `fuzzy` and `cuts` take it. Plain intervals are the same under every reading."""
    check_choice("fuzzy", fuzzy, *READINGS)
    if fuzzy == "mean_likelihood" and (cuts is None or not isinstance(data, FuzzyIntervals)):
        raise ValueError("fuzzy='mean_likelihood' needs FuzzyIntervals and a number of `cuts`, such as cuts=10.")
    if isinstance(data, FuzzyIntervals) and cuts is not None:
        data = data.to_evidential(cuts)
    return data.aumann() if fuzzy == "aumann" and isinstance(data, FuzzyIntervals | EvidentialIntervals) else data


def pose(
    data: ImpreciseData,
    family: Family,
    method: str,
    *,
    fuzzy: str = "average",
    cuts: int | None = None,
    truncation: Truncation | None = None,
    design: Floats | None = None,
    every_row: bool = False,
) -> Problem:
    """The problem. Rows of weight 0 are left out unless `every_row` is set."""
    if fuzzy == "mean_likelihood" and method == "censored":
        raise ValueError("fuzzy='mean_likelihood' is for the robust and optimistic methods; use fuzzy='average'.")
    sample = Sample.of(reading(data, fuzzy, cuts))
    if method == "censored" and isinstance(data, EvidentialIntervals) and fuzzy != "aumann":
        _check_unmixed(sample)
    if design is not None:
        sample = replace(sample, design=design)
    if truncation is not None:
        if method != "censored":
            raise ValueError(
                Message("`truncation` applies to the censored method only; for known limits use `clip` on the data.")
            )
        sample = _truncated(sample, truncation)
    return Problem(sample if every_row else sample.counted(), family, CRITERIA[method], fuzzy == "mean_likelihood")


def _check_unmixed(sample: Sample) -> None:
    if (mixed := (sample.lower == sample.upper) & ~sample.points[sample.owner]).any():
        raise ValueError(
            Message(
                "The observation in {rows} mixes the exact value {value:g} with intervals. A sum of a density and "
                "probabilities would depend on the units; give that value its real width.",
                rows=RowList(sample.rows_of(mixed)),
                value=sample.lower[mixed][0],
            )
        )


def _truncated(sample: Sample, truncation: Truncation) -> Sample:
    if not isinstance(truncation, tuple | list) or len(truncation) != 2:
        raise TypeError(
            "`truncation` must be a pair (low, high): numbers, None for no limit, or arrays with one a row."
        )
    window = []
    for given, open_end in zip(truncation, (-np.inf, np.inf), strict=True):
        limits = as_floats(np.nan if given is None else given, "truncation")
        if len(limits) not in (1, len(sample)):
            raise ValueError(f"`truncation` has {len(limits)} limits for {len(sample)} rows; give one, or one a row.")
        window.append(np.broadcast_to(np.where(np.isnan(limits), open_end, limits), len(sample)))
    (low, high), (lower, upper) = window, sample.hull
    inside = (low < high) & np.where(lower == upper, (low <= lower) & (upper <= high), (upper > low) & (lower < high))
    if (outside := ~inside & (True if sample.weight is None else sample.weight > 0)).any():
        row = int(outside.argmax())
        raise ValueError(
            Message(
                "The value {value} in {row} could not have been seen through the truncation window from {low:g} to "
                "{high:g}; check the row and the window.",
                value=show_interval(lower[row], upper[row]),
                row=RowList([row if sample.position is None else sample.position[row]]),
                low=low[row],
                high=high[row],
            )
        )
    return replace(sample, window=(low, high))
