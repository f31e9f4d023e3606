"""A fitted Choquet-integral distribution."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from numbers import Integral as Whole
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import linalg, special

from ..arrays import Floats
from ..errors import NoEstimateError
from ..inference.parallel import run_tasks
from ..measures import subsets
from ..measures.capacity import Capacity
from ..measures.integral import Integral, increments, sets_above
from ..seeds import as_generator
from .capacity_solver import extension, free_sets
from .estimation import estimate
from .lattice import Lattice
from .problem import Estimate, Problem, select

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .normal import ChoquetNormal

ASSUMPTIONS = {
    None: "Maximum likelihood takes the rows as independent draws. Rescaling one variable changes the model.",
    "robust": "The robust fit has the least log loss at the worst points of the boxes; its spread is widened.",
    "optimistic": "The optimistic fit takes the points of the boxes in the model's favour; its spread is narrowed.",
}


class AdditivityTest(NamedTuple):
    """Twice the log-likelihood ratio against the normal distribution, its p-value, and the parameters that it adds."""

    statistic: float
    pvalue: float
    df: int


class ChoquetResults:
    """What `ChoquetNormal.fit` returns."""

    def __init__(self, problem: Problem, dist: ChoquetNormal, llf: float) -> None:
        self._problem, self._dist, self._llf = problem, dist, llf

    @property
    def dist(self) -> ChoquetNormal:
        """The fitted distribution."""
        return self._dist

    @property
    def llf(self) -> float:
        """The criterion that was maximised, summed over the rows."""
        return self._llf

    @property
    def nobs(self) -> int:
        """The number of rows."""
        return int(self._problem.lower.shape[1])

    @property
    def aic(self) -> float:
        """Akaike's criterion; NaN for boxes, whose criteria are not likelihoods."""
        return self._penalised(2)

    @property
    def bic(self) -> float:
        """Schwarz's criterion; NaN for boxes."""
        return self._penalised(np.log(self.nobs))

    @property
    def loglik_bounds(self) -> tuple[float, float]:
        """The least and greatest log-likelihood that the rows allow, at the fit."""
        return self._dist.loglik_bounds(self._problem.lower.T, self._problem.upper.T, outer=True)

    @property
    def selection(self) -> Floats:
        """The n × d points at which `llf` is taken."""
        problem = self._problem
        return select(problem.lower, problem.upper, self._dist.mean[:, None], problem.method).T.copy()

    @property
    def params(self) -> pd.Series:
        """The mean if it is free, the capacity of the sets up to `order`, and the precision if it is free."""
        problem, labels = self._problem, self._problem.labels
        means = zip(labels, self._dist.mean, strict=True) if problem.mean is None else ()
        rows = [(f"mean[{label}]", value) for label, value in means]
        for mask in free_sets(len(labels), problem.order):
            rows.append((f"capacity[{', '.join(map(str, subsets.decode(mask, labels)))}]", self._capacity.values[mask]))
        for i, j in zip(*np.triu_indices(len(labels) if problem.root is None else 0), strict=True):
            rows.append((f"precision[{labels[i]}, {labels[j]}]", self._dist.precision[i, j]))
        return _series(rows)

    @property
    def bse(self) -> pd.Series:
        """The standard errors of `params`."""
        return pd.Series(np.sqrt(np.diag(self._covariance)), self.params.index)

    def cov_params(self) -> pd.DataFrame:
        """The inverse Fisher information; NaN for boxes and for an estimated precision, where it does not apply."""
        return pd.DataFrame(self._covariance.copy(), self.params.index, self.params.index)

    def conf_int(self, alpha: float = 0.05) -> pd.DataFrame:
        """Wald limits. A capacity's are on the log scale, so that they are positive."""
        if not 0 < alpha < 1:
            raise ValueError(f"`alpha` is {alpha}; give a probability such as 0.05.")
        params, reach = self.params, -special.ndtri(alpha / 2) * self.bse
        positive = params.index.str.startswith("capacity[")
        with np.errstate(all="ignore"):
            limits = [(params + step).mask(positive, params * np.exp(step / params)) for step in (-reach, reach)]
        return pd.concat(limits, axis=1)

    def test_additivity(
        self, *, bootstrap: int | None = None, rng: Any = None, n_jobs: int | None = 1
    ) -> AdditivityTest:
        """The likelihood-ratio test that the capacity is additive, which is to say that the law is normal.

        The p-value is from the χ² limit, or with `bootstrap` from that many refits to draws of the additive fit.
        """
        problem = self._problem
        df = problem.count(problem.order) - problem.count(1)
        if problem.method:
            raise ValueError("A fit to boxes maximises no likelihood, so it has no such test; fit exact rows.")
        if not df:
            raise ValueError("This fit is additive already; fit two or more variables with `order` of 2 or more.")
        if bootstrap is None and problem.root is None:
            raise ValueError(
                "An additive capacity leaves the precision's scales unidentified, so the χ² limit does not hold; "
                "give `bootstrap=199`, or hold `precision`."
            )
        if bootstrap is not None and not (isinstance(bootstrap, Whole) and bootstrap > 0):
            raise ValueError(f"`bootstrap` is {bootstrap!r}; give a number of refits, such as 199.")
        null = estimate(replace(problem, order=1))
        statistic = max(2 * (self._llf - null.llf), 0.0)
        if bootstrap is None:
            return AdditivityTest(statistic, float(special.chdtrc(df, statistic)), df)
        streams = as_generator(rng).spawn(bootstrap)
        replicates = run_tasks(_null_statistic, [(problem, null, stream) for stream in streams], n_jobs, "bootstrap")
        larger = sum(replicate >= statistic for replicate in replicates)
        return AdditivityTest(statistic, (1 + larger) / (1 + bootstrap), df)

    def summary(self, alpha: float = 0.05) -> Any:
        """A statsmodels `Summary`, with the Shapley values and the interactions of pairs."""
        from ..results.tables import build_summary

        problem, names = self._problem, [str(label) for label in self._problem.labels]
        facts = {
            "Method": problem.method or "maximum likelihood",
            "Observations": f"{self.nobs:,} {'boxes' if problem.method else 'points'}",
            "Capacity": "full" if problem.order == len(names) else f"{problem.order}-additive",
            "Free parameters": str(problem.count(problem.order)),
            "Mean": "estimated" if problem.mean is None else "given",
            "Precision": "estimated, with determinant 1" if problem.root is None else "held",
            "Log-likelihood": f"{self._llf:.4f}",
        }
        estimates, notes = self.params.to_frame("estimate"), [ASSUMPTIONS[problem.method]]
        if not problem.method:
            facts |= {"AIC": f"{self.aic:.4f}", "BIC": f"{self.bic:.4f}"}
        if self._regular:
            limits = self.conf_int(alpha).set_axis([f"[{alpha / 2:g}", f"{1 - alpha / 2:g}]"], axis=1)
            estimates = pd.concat([estimates, self.bse.rename("std err"), limits], axis=1)
            notes.append("Standard errors are asymptotic, and rough for a set whose capacity equals a subset's.")
            vague = [name for name in self.params.index[self.bse > 3 * self.params] if name.startswith("capacity[")]
            if vague:
                notes.append(f"The data say little about {subsets.abridged(vague)}, on which the indices depend.")
        shapley = zip(names, self._capacity.shapley(), strict=True)
        indices = [(f"Shapley value[{name}]", value) for name, value in shapley]
        if problem.order > 1:
            matrix, pairs = self._capacity.interactions(), combinations(range(len(names)), 2)
            indices += [(f"interaction[{names[i]}, {names[j]}]", matrix[i, j]) for i, j in pairs]
            if self._regular:
                test = self.test_additivity()
                facts["Additivity"] = f"χ²({test.df}) = {test.statistic:.4g}, p = {test.pvalue:.3g}"
            if problem.mean is None or problem.root is None:
                notes.append("This is the best maximum from several starts; nothing proves it global.")
        return build_summary("Choquet normal fit", facts, [estimates, _series(indices).to_frame("estimate")], notes)

    def plot(self, ax: Axes | None = None, *, levels: ArrayLike = (0.5, 0.8, 0.95)) -> Axes:
        """In two dimensions, the rows under the contours that enclose the probabilities `levels`."""
        from ..plots.contours import plot_contours

        return plot_contours(self._dist, self._problem.labels, levels, self._problem.lower.T, self._problem.upper.T, ax)

    def __repr__(self) -> str:
        return f"ChoquetResults({self._dist}, llf={self._llf:.6g}, nobs={self.nobs})"

    @property
    def _capacity(self) -> Capacity:
        return cast(Capacity, self._dist.capacity)

    @property
    def _regular(self) -> bool:
        return self._problem.method is None and self._problem.root is not None

    def _penalised(self, cost: float) -> float:
        problem = self._problem
        return np.nan if problem.method else float(cost * problem.count(problem.order) - 2 * self._llf)

    @cached_property
    def _covariance(self) -> Floats:
        """By symmetry the mean's estimate is uncorrelated with the capacity's, and so are the scores of z."""
        problem, values, d = self._problem, self._capacity.values, self._dist.dim
        if problem.method or problem.root is None:
            return np.full((len(self.params),) * 2, np.nan)
        free = values[free_sets(d, problem.order)]
        if problem.order == 1:
            relative = np.eye(d) / 2
        else:
            relative = Lattice(Integral(np.empty(0), (values,))).covariance(extension(d, problem.order) * free) / 4
        # A set that the law almost never visits gets a huge variance, not a failed inversion.
        parts = [np.linalg.inv(relative + 1e-12 * np.eye(len(free))) * np.outer(free, free)]
        if problem.mean is None:
            z = problem.root.T @ (problem.lower - self._dist.mean[:, None])
            information = np.mean((increments(values, sets_above(z * z)) * z) ** 2, axis=1)
            inverse = np.linalg.inv(problem.root)
            parts.insert(0, inverse.T / information @ inverse)
        return np.asarray(linalg.block_diag(*parts) / self.nobs)


def _series(rows: Sequence[tuple[str, float]]) -> pd.Series:
    return pd.Series([value for _, value in rows], [name for name, _ in rows])


def _null_statistic(problem: Problem, null: Estimate, rng: np.random.Generator) -> float:
    """The likelihood ratio for a sample from the additive fit. One with no maximum counts against rejection."""
    spread = null.values[1 << np.arange(len(null.mean)), None] ** -0.5
    draws = null.mean[:, None] + np.linalg.solve(null.root.T, spread * rng.standard_normal(problem.lower.shape))
    again = replace(problem, lower=draws, upper=draws)
    try:
        return 2 * (estimate(again).llf - estimate(replace(again, order=1)).llf)
    except NoEstimateError:
        return np.inf
