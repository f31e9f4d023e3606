"""Regression of an imprecise response on precise covariates."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from types import SimpleNamespace
from typing import Any, Self

import numpy as np
import pandas as pd

from ..arrays import Floats, frozen
from ..data.convert import as_data, holds_containers
from ..data.evidential import EvidentialIntervals
from ..data.fuzzy import FuzzyIntervals
from ..errors import check_choice
from ..estimation.dispatch import solve_with
from ..estimation.lines import Lines
from ..estimation.problem import Problem
from ..families.family import Family
from ..frames import aligned, aligned_window, as_pandas, index_of
from ..results.lines import ConsistentModels, ConstraintFit, LeastSquaresRange
from ..results.regression import RegressionResults
from .covariates import Covariates, as_frame
from .options import Truncation, check_method, pose
from .response import check_no_notation, column_of, observations, unknown


class ImpreciseRegression:
    """The model y = xβ + σε, or log y = xβ + σε for a positive family, where y is known only imprecisely.

    Parameters
    ----------
    endog : Intervals, FuzzyIntervals, EvidentialIntervals or array_like
        The responses, with their weights.
    exog : array_like or DataFrame
        The design, a row for each response. No constant is added. A frame may be pandas', polars' or Arrow's.
    family : str
        The law of y: "norm", "logistic", "laplace", "gumbel_r", "gumbel_l" or "t"; or, with the model on log y,
        "lognorm", "weibull_min", "fisk" or "expon".
    fixed : dict, optional
        Coefficients, `sigma` or `df` to hold. A coefficient held at 1 is an offset.
    missing : {"raise", "drop"}
        "drop" leaves out the rows with a missing covariate or a wholly unknown response, and warns with their count.

    Attributes
    ----------
    endog, exog
        The responses and the design, without the dropped rows.
    endog_names : str
    exog_names : list of str
    dropped : ndarray of int
        The positions of the dropped rows.

    Examples
    --------
    >>> import imprecise_stats as ims
    >>> frame = {"low": [0, 2.8, 1, 4.6, 2, 4.5], "high": [1, 3.5, 2, 5, 9, 5.5], "dose": range(6)}
    >>> model = ims.ImpreciseRegression.from_formula("interval(low, high) ~ dose", frame)
    >>> model.fit(method="robust").params.round(3).to_dict()
    {'Intercept': 0.79, 'dose': 1.177, 'sigma': 2.042}
    """

    def __init__(
        self,
        endog: Any,
        exog: Any,
        family: Any = "norm",
        fixed: Mapping[str, float | None] | None = None,
        *,
        missing: str = "raise",
    ) -> None:
        check_choice("missing", missing, "raise", "drop")
        indexes = [index for index in map(index_of, (endog, exog)) if index is not None]
        if indexes and not indexes[0].equals(indexes[-1]):
            raise ValueError("`endog` and `exog` have different indexes; align them, or give arrays.")
        endog, self._index = as_pandas(endog), indexes[0] if indexes else None
        name = endog.name if isinstance(endog, pd.Series) else None
        if missing == "drop" and isinstance(endog, pd.Series | np.ndarray | list) and not holds_containers(endog):
            endog = observations([endog], missing, {}) if np.ndim(endog) == 1 else endog
        data, drop = as_data(endog, ordered=True), missing == "drop"
        covariates = Covariates.of(exog, unknown(data) if drop else np.zeros(len(data), bool), drop)
        self._set_up(data, name, covariates, family, fixed)

    @classmethod
    def from_formula(
        cls,
        formula: str,
        frame: Any = None,
        *,
        data: Any = None,
        family: Any = "norm",
        weights: Any = None,
        fixed: Mapping[str, float | None] | None = None,
        missing: str = "raise",
        endog: Any = None,
        context: Mapping[str, Any] | None = None,
        decimal: str | None = None,
        detection_limit: Any = None,
        convention: str | None = None,
    ) -> Self:
        """The model that a formula states, with an `Intercept` unless it says otherwise.

        Parameters
        ----------
        formula : str
            On the left, ``interval(lo, hi)``, ``triangle(a, mode, d)``, ``trapezoid(a, b, c, d)``, or one column of
            numbers, pandas intervals or written notation. On the right, formulaic's terms. The formula is Python
            code, so it must come from someone you trust; the frame need not.
        frame, data : DataFrame or dict
            Two names for one argument; the second is statsmodels'. A frame may be pandas', polars' or Arrow's.
        family, fixed
            As for the class.
        weights : str, array_like or Series, optional
            How many times each row was observed. A Series is matched by its index.
        missing : {"raise", "drop", "unknown"}
            "drop" leaves out the rows that lack a covariate, the response or a weight, and warns with their count.
            "unknown" keeps a missing response as open at both ends.
        endog : Intervals, FuzzyIntervals or EvidentialIntervals, optional
            The responses, as from `read_table`. The left side then only names them.
        context : dict, optional
            Further functions and values for the formula to use. One with a value for each row is taken as a column,
            and a Series is matched by its index.
        decimal, detection_limit, convention : optional
            For written notation, as in `Intervals.parse`. `detection_limit` may name a column.
        """
        from .formula import Sides  # formulaic is slow to load.
        from .terms import FormulaCovariates

        check_choice("missing", missing, "raise", "drop", "unknown")
        if (frame is None) == (data is None):
            raise TypeError("Give the formula's columns once, as `frame` or as `data`.")
        given = data if frame is None else frame
        frame, drop = as_frame(given), missing == "drop"
        index = frame.index if isinstance(given, dict) else index_of(given)
        sides = Sides.of(formula, [name for name in frame if name not in _texts(weights, detection_limit)])
        frame, context = sides.with_context(frame, index, context or {})
        if detection_limit is not None:
            detection_limit = column_of(frame, index, detection_limit, "detection_limit")
        notation = {"decimal": decimal, "detection_limit": detection_limit, "convention": convention}
        notation = {name: value for name, value in notation.items() if value is not None}
        if endog is None:
            endog = observations(sides.response(frame, context), missing, notation)
        else:
            check_no_notation(notation)
            endog = as_data(aligned(endog, index, "endog"), ordered=True)
        if len(endog) != len(frame):
            raise ValueError(f"There are {len(endog):,} responses for {len(frame):,} rows; give one for each row.")
        absent = unknown(endog) & drop
        if weights is not None:
            if endog.weighted:
                raise ValueError("`endog` has weights of its own; give them in one place only.")
            counts = column_of(frame, index, weights, "weights")
            endog = endog.with_weights(np.where(np.isnan(counts) & drop, 0, counts))
            absent |= np.isnan(counts)
        model = cls.__new__(cls)
        model._index = index
        covariates = FormulaCovariates.build(sides, frame, context, absent, drop)
        model._set_up(endog, sides.response_name, covariates, family, fixed)
        return model

    def _set_up(self, data: Any, name: Any, covariates: Covariates, family: Any, fixed: Any) -> None:
        if not covariates.names:
            raise ValueError("The design has no columns; give at least a constant.")
        self.covariates, self.family = covariates, Family.regression(family, covariates.names, fixed)
        self.dropped = frozen(np.flatnonzero(~covariates.kept))
        self.endog = data[covariates.kept] if len(self.dropped) else data
        self.endog_names, self.exog_names = "y" if name is None else str(name), list(covariates.names)
        if not self.endog.nobs:
            raise ValueError("Every row that is left has weight 0, so there are no observations.")
        if len(self.dropped):
            warnings.warn(f"Dropped {len(self.dropped):,} of {len(data):,} rows as missing.", stacklevel=3)

    @property
    def exog(self) -> Floats:
        return self.covariates.matrix

    @property
    def data(self) -> SimpleNamespace:
        """Where statsmodels' `summary_col` looks for the parameters' names."""
        return SimpleNamespace(param_names=list(self.family.free))

    def __repr__(self) -> str:
        sizes = f"{len(self.endog):,} rows, {len(self.exog_names)} columns"
        return f"ImpreciseRegression({self.endog_names!r}, {self.family.name!r}, {sizes})"

    def fit(
        self,
        *,
        method: str | None = None,
        solver: str = "auto",
        fuzzy: str = "average",
        cuts: int | None = None,
        truncation: Truncation | None = None,
    ) -> RegressionResults:
        """Maximise one of the three criteria. The options are those of `ImpreciseDistribution.fit`.

        Raises
        ------
        NoEstimateError
            If columns are collinear, a coefficient can run to infinity, or a line through every interval leaves
            sigma no minimum. The message names the column or the rows.
        """
        method = check_method(method)
        if not self.family.free:
            raise ValueError("Every parameter is held, so there is nothing to fit; free one of them.")
        if fuzzy == "mean_likelihood":
            raise ValueError("fuzzy='mean_likelihood' is for distributions only; use 'average' or 'aumann'.")
        truncation = aligned_window(truncation, self._index)
        if isinstance(truncation, tuple | list) and len(self.dropped):
            truncation = tuple(map(self._without_dropped, truncation))
        problem = self._pose(self.endog, method, fuzzy=fuzzy, cuts=cuts, truncation=truncation)
        estimate = solve_with(problem, solver)
        return RegressionResults(self, self.endog, problem, estimate)

    def consistent_models(self, alpha: float = 0.0) -> ConsistentModels | None:
        """All the lines that pass through every interval, or None if there are none.

        Fuzzy responses are cut at the level `alpha`, and an evidential one is the hull of its focal intervals.

        >>> import imprecise_stats as ims
        >>> model = ims.ImpreciseRegression(ims.Intervals([0, 0, 2], [1, 9, 3]), [[1, 0], [1, 1], [1, 2]])
        >>> model.consistent_models().sharpened
        Intervals([0, 1], [1, 2], [2, 3])
        """
        lines = Lines(self._pose(self._cut(alpha), "optimistic"))
        inside = lines.through_all()
        return None if inside is None else ConsistentModels(self, lines, inside)

    def ols_range(self, alpha: float = 0.0) -> LeastSquaresRange:
        """The range of the least-squares fit over all the values that the intervals allow; `alpha` is as above.

        >>> import imprecise_stats as ims
        >>> ims.ImpreciseRegression(ims.Intervals([0, 2], [1, 5]), [[1, 0], [1, 1]]).ols_range().coef[1]
        Intervals([1, 5])
        """
        return LeastSquaresRange(self, Lines(self._pose(self._cut(alpha), "optimistic")))

    def fit_constraints(self) -> ConstraintFit:
        """The line whose least membership in the responses is highest. Ties go to the next least, and so on.

        >>> import imprecise_stats as ims
        >>> response = ims.FuzzyIntervals.triangular([0, 1], [2, 3], [4, 5])
        >>> ims.ImpreciseRegression(response, [1, 1]).fit_constraints()
        ConstraintFit(consistency=0.75, const=2.5)
        """
        if isinstance(self.endog, EvidentialIntervals):
            raise TypeError("`fit_constraints` needs intervals or fuzzy intervals; for evidential responses use `fit`.")
        lines = Lines(self._pose(self._cut(0), "optimistic"))
        return ConstraintFit(self, *lines.most_plausible(self.endog))

    def _without_dropped(self, limits: Any) -> Any:
        kept = self.covariates.kept
        return np.asarray(limits)[kept] if np.size(limits) == len(kept) else limits

    def _cut(self, alpha: float) -> Any:
        if not 0 <= alpha <= 1:
            raise ValueError(f"`alpha` is {alpha}; a level lies between 0 and 1.")
        return self.endog.cut(alpha) if isinstance(self.endog, FuzzyIntervals) else self.endog.support()

    def _pose(self, data: Any, method: str, **options: Any) -> Problem:
        problem = pose(data, self.family, method, design=self.exog, **options)
        if not len(self.dropped):
            return problem
        # Errors count rows as the user does, with the dropped ones.
        position = np.flatnonzero(self.covariates.kept)[data.weights > 0]
        return replace(problem, sample=replace(problem.sample, position=position))


def _texts(*values: Any) -> list[str]:
    return [value for value in values if isinstance(value, str)]
