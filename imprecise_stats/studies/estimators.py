"""The estimators that a study knows by name. An estimator is any `function(data, model)`."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..data.convert import as_data
from ..data.evidential import EvidentialIntervals
from ..data.fuzzy import FuzzyIntervals
from ..data.intervals import Intervals
from ..errors import NoEstimateError
from ..likelihood.criteria import CRITERIA
from ..models.distribution import ImpreciseDistribution
from ..results.distribution import DistributionResults

Estimator = Callable[[Any, ImpreciseDistribution], Any]


def midpoints(data: Any, low: float = -math.inf, high: float = math.inf) -> Intervals:
    """The usual shortcut, which treats the middle of each row as an exact value.

    Rows that are open at both ends are dropped. The others are cut to `low` and `high`, and one that is still open
    gives its finite end. A fuzzy or evidential row gives the middle of its mean interval.

    Examples
    --------
    >>> midpoints(Intervals([None, 2, 8, None], [1, 4, None, None]), low=0)
    Intervals(0.5, 3, 8)
    """
    data = as_data(data)
    rows = data.aumann() if isinstance(data, FuzzyIntervals | EvidentialIntervals) else data.support()
    known = (np.isfinite(rows.lower) | np.isfinite(rows.upper)) & (rows.weights > 0)
    if not known.any():
        raise NoEstimateError("Every row is open at both ends, so none has a midpoint.", cause="open_end")
    rows = rows[known].clip(low, high)
    lower = np.where(np.isfinite(rows.lower), rows.lower, rows.upper)
    upper = np.where(np.isfinite(rows.upper), rows.upper, rows.lower)
    return Intervals.from_exact(lower / 2 + upper / 2, rows.weights if rows.weighted else None)


def _by_method(method: str, data: Any, model: ImpreciseDistribution) -> DistributionResults:
    return model.fit(data, method=method)


def _by_midpoints(data: Any, model: ImpreciseDistribution) -> DistributionResults:
    # On exact values the censored method is plain maximum likelihood, with its usual limits.
    return model.fit(midpoints(data, *model.family.limits), method="censored")


ESTIMATORS: dict[str, Estimator] = {name: partial(_by_method, name) for name in CRITERIA} | {"midpoint": _by_midpoints}
