"""What the results of distribution fits and of regressions share."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, as_floats
from ..data.base import ImpreciseData
from ..estimation.problem import Estimate, Problem
from ..estimation.selection import selection
from ..estimation.solve import maximum
from ..families.law import Law
from ..inference import quantities
from ..inference.bootstrap import Bootstrap, bootstrap
from ..inference.limits import Limits, check_kind, confidence_limits, tail_rate
from ..inference.optimum import Optimum
from ..inference.withheld import no_inference, too_few_observations
from ..likelihood.criteria import CRITERIA
from .possibility import Possibility
from .summaries import summarise

if TYPE_CHECKING:
    import pandas as pd

#: A quantity, given the working coordinates of a fit.
Target = Callable[[Law], quantities.Quantity]
_ALL_AT_LIMITS = "Every parameter is at its limit, so there are no standard errors."
#: These hold closures and copies of the data, and are built again on demand.
_UNPICKLED = ("_optimum", "_default_optimum", "_student")


class Results:
    """The estimate, with its uncertainty. Costly attributes are computed on first use.

    Results pickle, for passing between processes only: a pickle may not load in another release.

    Attributes
    ----------
    model : ImpreciseDistribution or ImpreciseRegression
    data : Intervals, FuzzyIntervals or EvidentialIntervals
    method, solver : str
    llf : float
        The criterion that was maximised.
    gap : float
        A bound on how far a robust `llf` lies below the optimum; NaN where there is no proof.
    nobs : float
        The sum of the weights.
    """

    def __init__(self, model: Any, data: ImpreciseData, problem: Problem, estimate: Estimate) -> None:
        self.model, self.data, self.problem, self.estimate = model, data, problem, estimate
        self.family, self.method, self.nobs = problem.family, problem.method, problem.sample.nobs
        self.llf, self.gap, self.solver = estimate.value, estimate.gap, estimate.solver

    @cached_property
    def params(self) -> pd.Series:
        """The free parameters."""
        return self._series([self.estimate.params[name] for name in self.family.free])

    @cached_property
    def bse(self) -> pd.Series:
        """Standard errors. Where there are none they are NaN, and `bse_reason` says why."""
        return self._series(np.sqrt(self._covariance.diagonal().clip(0)))

    @property
    @np.errstate(all="ignore")
    def bse_reason(self) -> str | None:
        """Why standard errors are missing, if any are."""
        if self._no_inference:
            return self._no_inference
        held = ", ".join(name for name in self.family.free if name not in self.estimate.problem.family.free)
        return self._optimum.covariance.reason or (
            f"{held} is at its limit, so it has no standard error." if held else None
        )

    @property
    def caveats(self) -> list[str]:
        """What a reader of the limits has to know of these data."""
        return [] if self._no_inference else list(filter(None, [too_few_observations(self.problem)]))

    def cov_params(self) -> pd.DataFrame:
        """The inverse observed information of a censored fit; for the others, a sandwich that allows for the kinks."""
        import pandas as pd

        return pd.DataFrame(self._covariance, index=self.params.index, columns=self.params.index, copy=True)

    def conf_int(self, alpha: float = 0.05, *, limits: str = "auto") -> pd.DataFrame:
        """Two-sided limits for the free parameters, in columns 0 and 1.

        Parameters
        ----------
        alpha : float
            Each limit fails with probability `alpha` / 2.
        limits : {"auto", "modified", "profile", "score", "wald"}
            The default inverts the modified likelihood root of a censored fit, or in a regression allows for the
            estimated sigma as Student's limits do. For robust and optimistic fits it inverts the root of the
            criterion's drop, rescaled by the sandwich; those limits describe the estimator's own target, and not the
            true distribution.

        Returns
        -------
        DataFrame
            A limit that cannot be given is NaN, and `summary()` says why.
        """
        import pandas as pd

        return pd.DataFrame(
            [self._parameter_limits(name, alpha, limits)[1:] for name in self.family.free], self.params.index
        )

    @cached_property
    def loglik_bounds(self) -> tuple[float, float]:
        """The lower and the upper log-likelihood at the estimate."""
        problem, params = self.problem, self.estimate.params
        bounds = (replace(problem, criterion=CRITERIA[name]) for name in ("robust", "optimistic"))
        low, high = (self.llf if bound.method == self.method else bound.evaluate(params) for bound in bounds)
        return low, high

    @property
    def aic(self) -> float:
        """Akaike's criterion; NaN unless the fit is censored, since the other two criteria are no likelihoods."""
        return 2 * len(self.family.free) - 2 * self.llf if self.method == "censored" else math.nan

    @property
    def bic(self) -> float:
        """Schwarz's criterion; NaN unless the fit is censored."""
        return self.aic + len(self.family.free) * (math.log(self.nobs) - 2)

    @cached_property
    def selection(self) -> Floats:
        """For each row its worst case, best case or conditional mean, by method. NaN for a row of weight 0."""
        values, position = np.full(len(self.data), np.nan), self.problem.sample.position
        values[slice(None) if position is None else position] = selection(self.problem, self.estimate.params)
        return values

    @property
    def history(self) -> pd.DataFrame:
        """The iterations of a published algorithm, a row each; empty for the other solvers."""
        import pandas as pd

        return pd.DataFrame(list(self.estimate.history)).rename_axis("iteration")

    def possibility(self, name: str) -> Possibility:
        """The relative profile likelihood of a free parameter, as a possibility distribution."""
        if name not in self.estimate.problem.family.free:
            raise ValueError(f"{name!r} is not a free parameter here; give one of {', '.join(self.family.free)}.")
        return self._possibility(name, lambda law: quantities.parameter(law, name))

    def bootstrap(self, n: int = 1000, *, rng: Any = None, n_jobs: int | None = 1) -> Bootstrap:
        """Refit `n` resamples of the counted observations. A seed gives the same draws at any `n_jobs`."""
        return bootstrap(self.problem, self.estimate.params, n, rng, n_jobs)

    def summary(self, alpha: float = 0.05) -> Any:
        """A statsmodels `Summary`: the rows by kind, the estimates, and what the method assumes."""
        return summarise(self, self._table(alpha))

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={self.estimate.params[name]:.6g}" for name in self.family.free)
        return f"<{self.method} fit of {self.family.name} to {self.nobs:,.10g} observations: {values}>"

    def _repr_html_(self) -> str:
        return str(self.summary().as_html())

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if name not in _UNPICKLED}

    def _table(self, alpha: float) -> pd.DataFrame:
        limits = self.conf_int(alpha).set_axis([f"[{alpha / 2:g}", f"{1 - alpha / 2:g}]"], axis=1)
        return self.params.to_frame("estimate").assign(**{"std err": self.bse}).join(limits)

    def _series(self, values: Any) -> pd.Series:
        import pandas as pd

        return pd.Series(np.array(values, float), _index(self.family.free).view(), copy=False)

    @cached_property
    def _optimum(self) -> Optimum:
        return Optimum.of(self.estimate)

    @cached_property
    def _default_optimum(self) -> Optimum:
        """Where default limits come from. With every row exact, each criterion is the ordinary likelihood."""
        if not (self.problem.criterion.linear and self.problem.sample.exact):
            return self._optimum
        return Optimum.of(replace(self.estimate, problem=replace(self.problem, criterion=CRITERIA["censored"])))

    @cached_property
    @np.errstate(all="ignore")
    def _covariance(self) -> Floats:
        free = self.family.free
        matrix = np.full((len(free), len(free)), np.nan)
        if not self._no_inference:
            law = self._optimum.law
            slopes = [link.slope(x) for link, x in zip(law.links.values(), law.coordinates(law.start), strict=True)]
            jacobian, at = law.jacobian(law.start) * np.array(slopes)[:, None], [free.index(name) for name in law.links]
            matrix[np.ix_(at, at)] = jacobian @ self._optimum.covariance.matrix @ jacobian.T
        return matrix

    @property
    def _no_inference(self) -> str:
        """Why there are neither standard errors nor limits of any kind, if so."""
        held = "" if self.estimate.problem.family.free else _ALL_AT_LIMITS
        return no_inference(self.problem) or held

    @np.errstate(all="ignore")
    def _limits(self, target: Target, alpha: float, kind: str, side: str = "both", withheld: str = "") -> Limits:
        """The estimate and limits of any quantity. `withheld` is a reason to give no default limits."""
        if reason := self._reason(alpha, kind, side, withheld):
            law = self.problem.law(self.estimate.params)
            return Limits(target(law).outward(target(law).working(law.start)), math.nan, math.nan, reason)
        if kind == "auto":
            return self._default_limits(target(self._default_optimum.law), alpha, side)
        return confidence_limits(self._optimum, target(self._optimum.law), alpha, kind, side)

    def _default_limits(self, quantity: quantities.Quantity, alpha: float, side: str) -> Limits:
        return confidence_limits(self._default_optimum, quantity, alpha, "auto", side)

    def _reason(self, alpha: float, kind: str, side: str = "both", withheld: str = "") -> str:
        """Why there are no limits of this kind, if so. It checks the arguments first."""
        tail_rate(alpha, side)
        check_kind(kind, self.problem.criterion)
        return self._no_inference or ((withheld or too_few_observations(self.problem)) if kind == "auto" else "")

    def _each(self, given: ArrayLike, name: str, limits: Callable[[float], Limits]) -> Limits:
        """The limits at one number, or arrays of them at several."""
        found = [limits(x) for x in as_floats(given, name).tolist()]
        if not np.ndim(given):
            return found[0]
        value, lower, upper = np.reshape(found, (-1, 3)).T
        return Limits(value, lower, upper, next((one.reason for one in found if one.reason), ""))

    @np.errstate(all="ignore")
    def _parameter_limits(self, name: str, alpha: float, kind: str) -> Limits:
        estimate, value = self.estimate, self.estimate.params[name]
        if name in estimate.problem.family.free or not estimate.limited:
            found = self._limits(lambda law: quantities.parameter(law, name), alpha, kind)
        elif no_inference(self.problem) or (kind == "auto" and too_few_observations(self.problem)):
            return Limits(value, math.nan, math.nan, self._reason(alpha, kind))
        else:
            # A shape that rests on its limit is tested on the criterion as it goes on beyond the limit. Only the slope
            # of that continuation means anything, so the default is the score test.
            optimum = Optimum.of(maximum(replace(estimate.problem, family=self.family)))
            found = confidence_limits(
                optimum, quantities.parameter(optimum.law, name), alpha, "score" if kind == "auto" else kind
            )
        if name not in estimate.limited:
            return found
        keep = np.maximum if self.family.predictors else np.minimum
        return Limits(value, float(keep(found.lower, 1.0)), float(keep(found.upper, 1.0)), found.reason)

    @np.errstate(all="ignore")
    def _possibility(self, name: str, target: Target) -> Possibility:
        if self._no_inference:
            raise ValueError(f"This fit has no profile likelihood. {self._no_inference}")
        return Possibility(name, self._optimum, target(self._optimum.law))


@lru_cache(64)
def _index(names: tuple[str, ...]) -> pd.Index:
    """Building an index of strings takes as long as a small fit."""
    import pandas as pd

    return pd.Index(names)
