"""How one estimate compares with the law that its sample came from."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import stats

from ..arrays import Floats
from ..data.base import ImpreciseData
from ..families.shapes import shapes_of
from ..inference.limits import Limits
from ..models.distribution import ImpreciseDistribution
from ..results.distribution import DistributionResults

#: "mean", "std", the name of a parameter, or the probability of a quantile.
Target = str | float
MOMENTS = ("mean", "std")
SCORES = ("log_loss", "worst_log_loss", "tail_mass")


def is_law(law: Any) -> bool:
    """Whether it is a frozen continuous SciPy distribution."""
    return isinstance(getattr(law, "dist", None), stats.rv_continuous)


def parameters(law: Any) -> dict[str, float]:
    """Every parameter of a frozen distribution, whether it was given by position, by name or not at all."""
    names = [*(shape.name for shape in shapes_of(law.dist)), "loc", "scale"]
    return {"loc": 0.0, "scale": 1.0} | dict(zip(names, law.args, strict=False)) | dict(law.kwds)


def value_of(target: Target, law: Any) -> float:
    if not isinstance(target, str):
        return float(law.ppf(target))
    return float(getattr(law, target)() if target in MOMENTS else parameters(law)[target])


@dataclass(frozen=True)
class Judge:
    """What is asked of every estimate in a study. The fields are the arguments of `simulate`."""

    targets: tuple[Target, ...]
    alpha: float
    limits: str | None
    tail: float

    def estimates(self, fit: Any) -> list[Limits]:
        """Each target's estimate, with NaN for limits that the estimator does not give."""
        if isinstance(fit, DistributionResults):
            found = [self._with_limits(fit, target) for target in self.targets]
        elif is_law(fit):
            found = [Limits(value_of(target, fit), math.nan, math.nan) for target in self.targets]
        elif isinstance(fit, Mapping) and all(target in fit for target in self.targets):
            given: list[Any] = [fit[target] for target in self.targets]
            found = [Limits._make(map(float, x if np.iterable(x) else [x, math.nan, math.nan])) for x in given]
        else:
            raise TypeError(
                f"The estimator gave a {type(fit).__name__}; return the results of a fit, a frozen SciPy "
                f"distribution, or a dict with the keys {list(self.targets)}."
            )
        if any(math.isnan(estimate.value) for estimate in found):
            raise ValueError("The estimate is NaN.")
        return found

    def scores(
        self, fit: Any, law: Any, model: ImpreciseDistribution, values: Floats, seen: ImpreciseData
    ) -> tuple[float, ...]:
        """The `SCORES` of a fitted distribution, on fresh `values` from `law` that were `seen` as the sample was."""
        if isinstance(fit, Mapping):
            return (math.nan,) * len(SCORES)
        fitted, model = (fit.dist, fit.model) if isinstance(fit, DistributionResults) else (fit, _model_of(fit, model))
        worst = -model.loglik_bounds(seen, parameters(fitted))[0] / seen.nobs
        return -float(np.mean(fitted.logpdf(values))), worst, float(law.sf(fitted.ppf(self.tail)))

    def _with_limits(self, fit: DistributionResults, target: Target) -> Limits:
        if self.limits and target in fit.family.free:
            return fit._parameter_limits(str(target), self.alpha, self.limits)
        if self.limits and (target == "mean" or not isinstance(target, str)):
            find = fit.mean if isinstance(target, str) else partial(fit.quantile, target)
            return find(self.alpha, limits=self.limits)
        return Limits(value_of(target, fit.dist), math.nan, math.nan)


def _model_of(fitted: Any, model: ImpreciseDistribution) -> ImpreciseDistribution:
    """A model that holds a bare distribution. Rows are cut to a support that was known, never to an estimated one."""
    if type(fitted.dist) is not type(model.family.scipy):
        model = ImpreciseDistribution(fitted.dist)
    values = parameters(fitted)
    moved = [name for name, value in model.family.fixed.items() if values[name] != value]
    if not moved:
        return model
    return ImpreciseDistribution(fitted.dist, {**model.family.fixed, **dict.fromkeys([*model.family.free, *moved])})
