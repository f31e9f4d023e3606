"""The epistemic and the ontic view of a sample, side by side."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..data.base import ImpreciseData
from ..data.convert import as_data
from ..data.fuzzy import FuzzyIntervals
from ..estimation.problem import Problem
from ..estimation.solve import solve
from ..families.family import Family
from ..likelihood.criteria import CRITERIA
from ..likelihood.sample import Sample
from ..messages import Message, RowList
from . import epistemic, ontic
from .sample import counted

QUANTILES = {"min": 0, "25%": 0.25, "median": 0.5, "75%": 0.75, "max": 1}
VIEWS = ["epistemic", "robust", "ontic"]
LEGEND = (
    "epistemic: the range over all values that the data allows.",
    "robust: the normal distribution with the least log loss in the worst case.",
    "ontic: the sets are themselves the data. Each std divides by n.",
)


@dataclass(frozen=True, eq=False, repr=False)
class Description:
    """Descriptive statistics, which print as a table.

    Attributes
    ----------
    nobs : float
    notes : tuple of str
        How to read the table, and why any cell is blank or only a bound.
    """

    nobs: float
    notes: tuple[str, ...]
    _rows: tuple[tuple[str, str, str, float, float], ...]

    def to_frame(self) -> pd.DataFrame:
        """The numbers: `statistic`, `view`, `cut`, `lower` and `upper`.

        `cut` is "support" or "core" for a fuzzy interval and otherwise empty. A single number has equal bounds.
        """
        return pd.DataFrame(self._rows, columns=["statistic", "view", "cut", "lower", "upper"])

    def _table(self) -> pd.DataFrame:
        cells: dict[str, dict[str, str]] = {}
        places = np.array([row[3:] for row in self._rows if row[0] != "std"])
        places = places[np.isfinite(places)]
        # Values far from 0, such as time stamps, need more figures to show their spread.
        spread = np.ptp(places) if len(places) else 0
        extra = max(int(np.log10(np.abs(places).max() / spread)) - 1, 0) if spread else 0
        for statistic, view, cut, lower, upper in self._rows:
            row = cells.setdefault(statistic, dict.fromkeys(VIEWS, ""))
            shown = _show(lower, upper, 6 if statistic == "std" else min(6 + extra, 17))
            row[view] = f"{shown} within {row[view]}" if cut == "core" else shown
        return pd.DataFrame.from_dict(cells, orient="index")

    def __repr__(self) -> str:
        table = [line.rstrip() for line in self._table().to_string().splitlines()]
        return "\n".join([f"Observations: {self.nobs:,.10g}", *table, *self.notes])

    def _repr_html_(self) -> str:
        notes = "<br>".join(self.notes)
        return f"<p>Observations: {self.nobs:,.10g}</p>{self._table().to_html(border=0)}<p>{notes}</p>"


def describe(data: Any) -> Description:
    """The mean, standard deviation and quartiles under both views, with the robust normal fit beside them.

    Every standard deviation here divides by n, as the robust σ does, so that they can be compared.

    Examples
    --------
    >>> import imprecise_stats as ims
    >>> describe(ims.Intervals([0, 1, 3], [4, 1.5, 3.2]))  # doctest: +ELLIPSIS
    Observations: 3
                      epistemic   robust           ontic
    mean         [1.33333, 2.9]        2  [1.33333, 2.9]
    std     [0.612372, 1.33666]  1.46515        0.908397
    ...
    """
    data = as_data(data)
    support = data.support()
    open_rows = np.flatnonzero(np.isinf(support.upper - support.lower) & (data.weights > 0))
    cuts = {"support": support, "core": data.cut(1)} if isinstance(data, FuzzyIntervals) else {"": data}
    rows: list[tuple[str, str, str, float, float]] = []
    notes = list(LEGEND)
    for cut, layer in cuts.items():
        mean: Any = epistemic.mean(layer)
        std: Any = epistemic.std(layer, ddof=0)
        quantiles = epistemic.quantile(layer, list(QUANTILES.values()))
        # The Aumann mean has the same ends as the range of the mean; only its reading differs.
        rows += [("mean", view, cut, mean.lower, mean.upper) for view in ("epistemic", "ontic")]
        rows += [("std", "epistemic", cut, std.lower, std.upper)]
        rows += [
            (name, "epistemic", cut, lower, upper)
            for name, lower, upper in zip(QUANTILES, quantiles.lower, quantiles.upper, strict=True)
        ]
        if not std.exact:
            notes.append(f"The largest std is an outer bound, at most {std.gap:.2g} too high.")
    if len(open_rows):
        notes.append(
            Message("Open ends ({rows}) leave blanks; clip the data to known limits.", rows=RowList(open_rows, 3))
        )
    else:
        robust, spread = _robust_normal(data), ontic.variance(data, ddof=0) ** 0.5
        rows += [("mean", "robust", "", robust["loc"], robust["loc"])]
        rows += [("std", "robust", "", robust["scale"], robust["scale"]), ("std", "ontic", "", spread, spread)]
    order = ["mean", "std", *QUANTILES]
    rows.sort(key=lambda row: (order.index(row[0]), VIEWS.index(row[1])))
    return Description(data.nobs, tuple(notes), tuple(rows))


def _robust_normal(data: ImpreciseData) -> Mapping[str, float]:
    support = counted(data.support())
    if support.lower.min() == support.upper.max():
        return {"loc": float(support.lower[0]), "scale": 0.0}
    return solve(Problem(Sample.of(data).counted(), Family.of("norm", None), CRITERIA["robust"])).params


def _show(lower: float, upper: float, least: int) -> str:
    """With the `least` number of figures, or as many more as tell the bounds apart."""
    if np.isclose(lower, upper, rtol=1e-14, atol=0):
        return f"{upper:.{least}g}"
    digits = next(digits for digits in range(least, 18) if f"{lower:.{digits}g}" != f"{upper:.{digits}g}")
    return f"[{lower:.{digits}g}, {upper:.{digits}g}]"
