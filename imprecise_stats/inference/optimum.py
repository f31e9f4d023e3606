"""A criterion at its maximum, with what limits and tests need to know of it there."""

from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import Floats
from ..estimation.problem import Estimate
from ..estimation.scatter import has_rivals, scattered_starts
from ..likelihood.objective import Contributions, Expansion, Objective
from ..likelihood.rows import place_ends, to_y
from .covariance import Covariance, covariance, inverse, sensitivity

#: A row on a kink has a score for each side. A step this long, in a fixed direction, chooses one whatever the rounding.
_OFF_THE_KINK = 1e-6
#: How far tied rows are moved apart, as a share of the interquartile range.
_SPLIT = 0.01
_SCATTERED = 30


class Optimum:
    """The estimate in working coordinates. Callers silence NumPy's warnings."""

    def __init__(self, objective: Objective, concave: bool = False, multimodal: bool = False) -> None:
        self.objective, self.law, self.theta = objective, objective.law, objective.law.start
        self.concave, self._multimodal = concave, multimodal

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, estimate: Estimate) -> Self:
        problem = estimate.problem
        if problem.sample.inner is None:
            problem = problem.on(problem.sample.merged())
        elif problem.sample.rule is None and problem.method == "robust":
            problem = problem.discretised(estimate.params, 1e-6)  # The closed form gives the value alone.
        return cls(problem.objective(estimate.params), problem.concave, has_rivals(problem))

    def expand(self, theta: Floats) -> Expansion:
        """The criterion at any point, with four times as many of the nearest kinks as a solver asks for."""
        return self.objective.expand(theta, 4 * self.objective.nearby)

    @cached_property
    def expansion(self) -> Expansion:
        return self.expand(self.theta)

    @cached_property
    def scattered(self) -> list[Floats]:
        """Starts from which to look for other branches of a profile, where the criterion can have several maxima."""
        return scattered_starts(self.objective, _SCATTERED) if self._multimodal else []

    @cached_property
    def nudge(self) -> Floats:
        """The step from a point to where its scores are taken."""
        size = _OFF_THE_KINK if self.expansion.kinks else 0.0
        return size * self.law.unit(self.theta) / np.sqrt(np.arange(1, len(self.theta) + 1))

    @cached_property
    def terms(self) -> Contributions:
        return self.terms_of(self.objective)

    def terms_of(self, objective: Objective) -> Contributions:
        """Each observation's term and score. The scores are centred, as they would be at the exact maximum."""
        terms = objective.contributions(self.theta + self.nudge)
        return terms._replace(score=terms.score - (terms.score @ terms.weight / objective.nobs)[:, None])

    @cached_property
    def untied(self) -> Objective | None:
        """The criterion with each closed row split into two halves, a little to each side of it."""
        sample, law = self.objective.sample, self.law
        if not sample.plain:
            return None
        rows, weight = np.tile(np.arange(len(sample)), 2), np.tile(sample.piece_weights() / 2, 2)
        sample = sample.take(rows, weight)
        placed, local = (
            place_ends(law, (sample.lower, sample.upper), sample.design),
            law.local(self.theta, law.whitening),
        )
        width = float(np.ptp(local.standard.ppf(np.array([0.25, 0.75])))) / local.tau
        shift, closed = np.repeat([-_SPLIT, _SPLIT], len(rows) // 2) * width, np.isfinite(placed.upper - placed.lower)
        lower, upper = (
            np.where(closed, to_y(law, t + shift, sample.design), y)
            for t, y in [(placed.lower, sample.lower), (placed.upper, sample.upper)]
        )
        return Objective(replace(sample, lower=lower, upper=upper), law, self.objective.criterion)

    @cached_property
    def outer(self) -> Floats:
        return self.objective.outer(self.theta + self.nudge)

    @cached_property
    def covariance(self) -> Covariance:
        # The information of a density with a cusp comes from its scores, so their sides must not be left to rounding.
        at = self.theta if self.objective.criterion.linear else self.theta + self.nudge
        return covariance(self.objective, self.theta, self.expansion, lambda: self.objective.outer(at))

    @cached_property
    def smoothed_curvature(self) -> Floats:
        """The negative Hessian with every kink spread by its sampling error, even one that tied rows share."""
        here = self.expand(self.theta + self.nudge) if self.nudge.any() else self.expansion
        return sensitivity(here.curvature, here.kinks() if here.kinks else None, self.outer)

    @cached_property
    def smoothed_inverse(self) -> Floats | None:
        return inverse(self.smoothed_curvature, self.law.unit(self.theta))

    @cached_property
    def scatter(self) -> Floats:
        """A rough covariance that exists at a kink and on a flat optimum too, and sets the size of the first step."""
        if self.covariance.reason is None and not self.objective.criterion.linear:
            return self.covariance.matrix
        units = np.outer(*[self.law.unit(self.theta)] * 2)
        sizes, axes = np.linalg.eigh(np.nan_to_num(self.expansion.curvature * units, posinf=0, neginf=0))
        information = np.nan_to_num(self.outer * units, posinf=0, neginf=0) + (axes * np.abs(sizes)) @ axes.T
        return np.asarray(2 * np.linalg.pinv(information + np.eye(len(sizes)), hermitian=True) * units)
