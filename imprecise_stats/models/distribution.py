"""Fitting a distribution to imprecise observations."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from ..arrays import Floats, as_floats
from ..data.convert import as_data
from ..data.fuzzy import FuzzyIntervals
from ..errors import NoEstimateError
from ..estimation.dispatch import solve_with
from ..estimation.selection import selection
from ..families.family import Family
from ..families.law import Params
from ..frames import aligned_window, index_of
from ..results.distribution import DistributionResults
from .options import Truncation, check_method, pose

if TYPE_CHECKING:
    import pandas as pd


class ImpreciseDistribution:
    """A continuous SciPy family, to be evaluated on or fitted to imprecise observations.

    Parameters
    ----------
    family : str or scipy.stats.rv_continuous
        A name such as "gamma", the family itself, or an instance of your own subclass.
    fixed : dict, optional
        Parameters to hold. A family whose support has a fixed end holds `loc=0` by default, and `scale=1` too if it
        has two. None frees a parameter: `{"loc": None}`.

    Examples
    --------
    >>> import imprecise_stats as ims
    >>> model = ims.ImpreciseDistribution("norm")
    >>> model.worst_case(ims.Intervals([20, 30], [30, 40]), {"loc": 30, "scale": 5})
    array([20., 40.])
    """

    def __init__(self, family: Any = "norm", fixed: Mapping[str, float | None] | None = None) -> None:
        self.family = Family.of(family, fixed)

    def __repr__(self) -> str:
        return f"ImpreciseDistribution({self.family.name!r}, fixed={dict(self.family.fixed)})"

    def fit(
        self,
        data: Any,
        *,
        method: str | None = None,
        solver: str = "auto",
        fuzzy: str = "average",
        cuts: int | None = None,
        truncation: Truncation | None = None,
    ) -> DistributionResults:
        """Maximise one of the three criteria.

        Parameters
        ----------
        data : Intervals, FuzzyIntervals, EvidentialIntervals or array_like
        method : {"robust", "optimistic", "censored"}
            Required. Each observation adds the least log density on its interval, the greatest, or the log of the
            interval's probability.
        solver : {"auto", "bisection", "scenarios", "em", "cvxpy"}
            The others are the published algorithms and an independent check; they are slower.
        fuzzy : {"average", "aumann", "mean_likelihood"}
            Average the criterion over the levels, fit each observation's mean interval, or average the likelihood.
        cuts : int, optional
            Use the levels j / `cuts` alone. By default all levels are integrated over.
        truncation : (low, high), optional
            For censored fits: values outside this window were never recorded. Each limit may be one a row.

        Raises
        ------
        NoEstimateError
            If the criterion has no maximum. The message gives the cause, the rows and the remedy.
        """
        method = check_method(method)
        if not self.family.free:
            raise ValueError(
                "Every parameter is held, so there is nothing to fit; use `loglik_bounds` to evaluate them."
            )
        truncation = aligned_window(truncation, index_of(data))
        data = as_data(data, ordered=_one_a_row(truncation))
        problem = pose(data, self.family, method, fuzzy=fuzzy, cuts=cuts, truncation=truncation)
        return DistributionResults(self, data, problem, solve_with(problem, solver))

    def fit_cuts(self, data: FuzzyIntervals, levels: ArrayLike, *, method: str | None = None) -> pd.DataFrame:
        """One fit for each level: a table of the parameters and `llf`. A level with no estimate gives its `reason`."""
        import pandas as pd

        if not isinstance(data, FuzzyIntervals):
            raise TypeError(f"`fit_cuts` needs FuzzyIntervals, not {type(data).__name__}; use `fit` for other data.")
        method, heights, rows = check_method(method), as_floats(levels, "levels"), []
        for level in heights:
            try:
                result = self.fit(data.cut(level), method=method)
                rows.append({**result.params, "llf": result.llf, "reason": ""})
            except NoEstimateError as refusal:
                rows.append({"reason": str(refusal)})
        return pd.DataFrame(rows, index=pd.Index(heights, name="level"), columns=[*self.family.free, "llf", "reason"])

    def loglik_bounds(
        self, data: Any, params: Params, *, fuzzy: str = "average", cuts: int | None = None
    ) -> tuple[float, float]:
        """The least and the greatest log-likelihood over all the values that the data allow."""
        data, values = as_data(data), self.family.complete(params)
        problems = (pose(data, self.family, method, fuzzy=fuzzy, cuts=cuts) for method in ("robust", "optimistic"))
        low, high = (problem.evaluate(values) for problem in problems)
        return low, high

    def censored_loglik(
        self, data: Any, params: Params, *, cuts: int | None = None, truncation: Truncation | None = None
    ) -> float:
        """The sum of the log probabilities of the intervals, and of the log densities of exact values."""
        truncation = aligned_window(truncation, index_of(data))
        data = as_data(data, ordered=_one_a_row(truncation))
        return pose(data, self.family, "censored", cuts=cuts, truncation=truncation).evaluate(
            self.family.complete(params)
        )

    def worst_case(self, data: Any, params: Params) -> Floats:
        """The value in each row at which the density is least; for a fuzzy row, its mean over the levels."""
        return self._select(data, params, "robust")

    def best_case(self, data: Any, params: Params) -> Floats:
        """The value in each row at which the density is greatest; for a fuzzy row, its mean over the levels."""
        return self._select(data, params, "optimistic")

    def _select(self, data: Any, params: Params, method: str) -> Floats:
        problem = pose(as_data(data, ordered=True), self.family, method, every_row=True)
        return selection(problem, self.family.complete(params))


def fit(
    data: Any,
    family: Any = "norm",
    *,
    method: str | None = None,
    fixed: Mapping[str, float | None] | None = None,
    solver: str = "auto",
    fuzzy: str = "average",
    cuts: int | None = None,
    truncation: Truncation | None = None,
) -> DistributionResults:
    """Fit a SciPy family: the short form of `ImpreciseDistribution(family, fixed).fit(data, ...)`.

    Examples
    --------
    >>> import imprecise_stats as ims
    >>> ims.fit(ims.Intervals([20, 30], [30, 40]), "norm", method="robust").params.to_dict()
    {'loc': 30.0, 'scale': 10.0}
    """
    model = ImpreciseDistribution(family, fixed)
    return model.fit(data, method=method, solver=solver, fuzzy=fuzzy, cuts=cuts, truncation=truncation)


def _one_a_row(truncation: Any) -> bool:
    return isinstance(truncation, tuple | list) and any(hasattr(limit, "__len__") for limit in truncation)
