"""The results of a regression."""

from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from ..arrays import Floats, Indices, as_floats
from ..data.base import ImpreciseData
from ..estimation.nesting import check_nested, spans_constant
from ..estimation.selection import selection
from ..inference import quantities
from ..inference.limits import Limits, tail_rate
from ..inference.student import Student
from .base import Results
from .prediction import Prediction, labelled, target

#: More intervals than this would only blot a plot out.
DRAWN = 1500


class LikelihoodRatio(NamedTuple):
    statistic: float
    pvalue: float
    df: int


class RegressionResults(Results):
    """A fitted regression. `params` holds the free coefficients, then the error's scale `sigma` and any `df`.

    Wherever `exog` is taken it has the form that the model was given: the formula's columns, or rows of the design.

    Examples
    --------
    >>> import imprecise_stats as ims
    >>> frame = {"lead": ["<1", "1.4", "2-4", "3.1", "9", ">8"], "age": [5, 20, 30, 50, 60, 80]}
    >>> result = ims.ImpreciseRegression.from_formula("lead ~ age", frame, family="lognorm").fit(method="censored")
    >>> result.predict({"age": [10, 70]}, which="median").round(1).tolist()
    [0.9, 10.7]
    """

    @property
    def tvalues(self) -> pd.Series:
        """Each coefficient over its standard error. NaN for `sigma` and `df`, which cannot be 0."""
        return (self.params / self.bse).where(self.params.index.isin(self.family.predictors))

    @cached_property
    @np.errstate(all="ignore")
    def pvalues(self) -> pd.Series:
        """Two-sided, for each coefficient being 0.

        Those of a censored fit, and of any fit to exact rows, invert the default `conf_int`. The others refer
        `tvalues` to the normal distribution.
        """
        if (student := self._student) is None:
            return self._series(2 * special.ndtr(-self.tvalues.abs()))
        tested = self.family.predictors
        return self._series([student.pvalue(name) if name in tested else np.nan for name in self.family.free])

    @property
    def df_model(self) -> int:
        """The number of free coefficients, apart from a constant."""
        return self._coefficients - int(spans_constant(self.problem))

    @property
    def df_resid(self) -> float:
        return self.nobs - self._coefficients

    @cached_property
    def selection(self) -> Floats:
        """The disambiguated responses: each row's worst case, best case or conditional mean. NaN for weight 0."""
        values = np.full(len(self.data), np.nan)
        values[self.data.weights > 0] = selection(self.problem, self.estimate.params)
        return values

    @property
    def fittedvalues(self) -> Any:
        """The mean response in each row of the fit."""
        return self.predict()

    @property
    def dist(self) -> Any:
        """The frozen SciPy distribution, with a location for each row of the fit."""
        return self.get_distribution()

    def get_distribution(self, exog: Any = None) -> Any:
        """The frozen SciPy distribution of the response, with a location for each row of `exog`."""
        return self.family.freeze(self.estimate.params, design_of(self.model, exog)[0])

    def predict(self, exog: Any = None, *, which: str | None = None, q: ArrayLike | None = None) -> Any:
        """A prediction for each row of `exog`, by default those of the fit: a Series for pandas rows, else an array.

        Parameters
        ----------
        which : {"mean", "median", "quantile", "linear"}, optional
            The mean response unless `q` is given. "linear" is xβ, which for a positive family is on log y.
        q : float or sequence of float, optional
            The probability of a quantile. Several give a column each.
        """
        design, index = design_of(self.model, exog)
        shares = [None] if q is None else as_floats(q, "q").tolist()
        columns = [Prediction(self, design, index, target(which, share)).predicted_mean for share in shares]
        if q is None or not np.ndim(q):
            return labelled(columns[0], index)
        return np.transpose(columns) if index is None else pd.DataFrame(np.transpose(columns), index, shares)

    def get_prediction(self, exog: Any = None, *, which: str | None = None, q: float | None = None) -> Prediction:
        """The predictions of `predict` with their standard errors and limits; see its `summary_frame`."""
        return Prediction(self, *design_of(self.model, exog), target(which, q))

    def mean(self, exog: Any, alpha: float = 0.05, *, side: str = "both", limits: str = "auto") -> Limits:
        """The mean response for one row of covariates, with limits on this `side`."""
        row = self._row(exog)
        return self._limits(lambda law: quantities.mean(law, row), alpha, limits, side)

    def quantile(
        self, q: ArrayLike, exog: Any, alpha: float = 0.05, *, side: str = "both", limits: str = "auto"
    ) -> Limits:
        """The `q` quantile of the response for one row of covariates, with limits on this `side`."""
        target = partial(quantities.quantile, row=self._row(exog))
        return self._each(q, "q", lambda at: self._limits(partial(target, q=at), alpha, limits, side))

    def exceedance(
        self, x: ArrayLike, exog: Any, alpha: float = 0.05, *, side: str = "both", limits: str = "auto"
    ) -> Limits:
        """The probability of a response above `x` for one row of covariates, with limits on this `side`."""
        target = partial(quantities.exceedance, row=self._row(exog))
        return self._each(x, "x", lambda at: self._limits(partial(target, x=at), alpha, limits, side))

    def compare_lr_test(self, restricted: Self) -> LikelihoodRatio:
        """The likelihood-ratio test against a censored fit that is a special case of this one, on the same responses.

        Returns the statistic, its χ² p-value and the degrees of freedom. Fits that are not nested are refused.
        """
        if not isinstance(restricted, RegressionResults):
            raise TypeError(f"`restricted` is a {type(restricted).__name__}; give the results of a regression.")
        df = check_nested(restricted.problem, self.problem)
        statistic = max(2 * (self.llf - restricted.llf), 0.0)
        pvalue = np.nan if self.problem.sample.fractional else float(special.chdtrc(df, statistic))
        return LikelihoodRatio(statistic, pvalue, df)

    def summary(self, alpha: float = 0.05) -> Any:
        """A statsmodels `Summary`: the rows by kind, the coefficient table, and what the method assumes."""
        summary, model = super().summary(alpha), self.model
        for note in coefficient_notes(model):
            summary.add_text(note)
        if len(model.dropped):
            summary.add_text(f"Dropped {len(model.dropped):,} of {len(model.covariates.kept):,} rows as missing.")
        return summary

    def plot(self, x: str | None = None, *, ax: Any = None) -> Any:
        """The median and the 5% and 95% quantiles against the covariate `x`, over the intervals. Returns the axes.

        Other covariates are held at their medians or commonest categories, and each interval is moved by their
        fitted effect to match. On the axes of another fit, only the lines are added.
        """
        from ..plots.regression import plot_regression

        rows, axis = _drawn(self.data), self.estimate.problem.law(self.estimate.params).axis
        values, held = self.model.covariates.sweep(x, rows)
        shift = (held - self.model.exog[rows]) @ [self.estimate.params[name] for name in self.family.predictors]
        lines = [Prediction(self, held, None, target(None, q)).predicted_mean for q in (0.05, 0.5, 0.95)]
        return plot_regression(values, self.data[rows], shift, lines, axis, (self.model.endog_names, self.method), ax)

    @property
    @np.errstate(all="ignore")
    def working_covariance(self) -> Floats:
        """The covariance in the solver's coordinates, where ill-scaled columns have cost it no accuracy."""
        if self._no_inference:
            return np.full((len(self.estimate.problem.family.free),) * 2, np.nan)
        return self._default_optimum.covariance.matrix

    @cached_property
    def _student(self) -> Student | None:
        """The calibration of a fit that maximises a likelihood."""
        if self._no_inference or self._default_optimum.objective.criterion.linear:
            return None
        return Student(self._default_optimum)

    def _default_limits(self, quantity: quantities.Quantity, alpha: float, side: str) -> Limits:
        if self._student is None:
            return super()._default_limits(quantity, alpha, side)
        return self._student.row_limits(quantity, alpha, side)

    @np.errstate(all="ignore")
    def _parameter_limits(self, name: str, alpha: float, kind: str) -> Limits:
        if kind != "auto" or self._student is None:
            return super()._parameter_limits(name, alpha, kind)
        return self._student.parameter_limits(name, tail_rate(alpha))

    @property
    def _coefficients(self) -> int:
        return sum(name in self.family.free for name in self.family.predictors)

    def _row(self, exog: Any) -> Floats:
        design = design_of(self.model, exog)[0]
        if len(design) != 1:
            raise ValueError(f"`exog` has {len(design):,} rows; give one, or use `get_prediction` for many.")
        return np.asarray(design[0])

    def _table(self, alpha: float) -> pd.DataFrame:
        table = super()._table(alpha).rename(columns={"estimate": "coef"})
        for at, (name, values, form) in enumerate([("z", self.tvalues, ".3f"), ("P>|z|", self.pvalues, ".3g")]):
            table.insert(2 + at, name, ["" if np.isnan(value) else format(value, form) for value in values])
        return table


def _drawn(data: ImpreciseData) -> Indices:
    """The rows to plot, each as often as it was counted. Sorted rows, set side by side, would suggest a trend."""
    rng, counts = np.random.default_rng(0), np.ceil(data.weights)
    if counts.sum() <= DRAWN:
        return rng.permutation(np.repeat(np.arange(len(data)), counts.astype(int)))
    return rng.choice(len(data), DRAWN, replace=data.weighted, p=data.weights / data.nobs if data.weighted else None)


def coefficient_notes(model: Any) -> list[str]:
    """What the coefficients are measured in, and from."""
    if model.family.limits[0] == 0:
        scale = f"The model is for the logarithm of the response, {model.endog_names}, so exp(slope) is a ratio."
    else:
        scale = f"The coefficients are in the units of the response, {model.endog_names}."
    baselines = model.covariates.baselines().items()
    return [scale, *(f"The baseline of {term} is {str(label)!r}." for term, label in baselines)]


def design_of(model: Any, exog: Any) -> tuple[Floats, pd.Index | None]:
    """The design rows for `exog`, or the model's own, and their labels."""
    covariates = model.covariates
    return (covariates.matrix, covariates.index) if exog is None else covariates.encode(exog)
