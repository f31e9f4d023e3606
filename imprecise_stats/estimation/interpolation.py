"""Many reweightings of a censored fit to plain intervals with two free parameters, from one table of its terms.

Each row's term is interpolated by Chebyshev polynomials on a box a few standard errors wide. Any weighted sum of the
terms is then a polynomial, whose maximum takes no further call of the family's costly functions.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.polynomial import chebyshev

from ..arrays import Floats
from ..families.law import Params
from ..families.links import Link
from ..likelihood.rows import place
from .problem import Problem

_COUNT = 16
_NODES = chebyshev.chebpts1(_COUNT)
_FROM_VALUES = np.linalg.inv(chebyshev.chebvander(_NODES, _COUNT - 1))
#: Turn a series into that of its derivative of order 0, 1 and 2.
_DERIVATIVES = np.array([np.pad(chebyshev.chebder(np.eye(_COUNT), k), [(0, k), (0, 0)]) for k in range(3)])
#: Last coefficients this small leave an error of about a millionth of a standard error.
_TOLERANCE = 1e-8


@dataclass(frozen=True)
class Interpolant:
    links: dict[str, Link]
    fixed: Params
    #: The links' coordinates are centre + axes @ x, for x in [−1, 1]².
    centre: Floats
    axes: Floats
    #: For each row, a square of coefficients.
    series: Floats

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, problem: Problem, params: Params) -> Self | None:
        """Round the estimate `params`; None unless two parameters are free and the terms are smooth enough."""
        if len(problem.family.free) != 2:
            return None
        objective = problem.objective(params)
        law, curvature = objective.law, objective.expand(objective.law.start).curvature
        if not np.isfinite(curvature).all() or np.linalg.eigvalsh(curvature)[0] <= 0:
            return None
        errors = law.jacobian(law.start) @ np.linalg.inv(np.linalg.cholesky(curvature)).T
        for width in (4.0, 2.5):
            box = cls(law.links, problem.family.fixed, law.coordinates(law.start), width * errors, np.empty(0))
            values = np.array([[_terms(problem, box.params(np.array([x, y]))) for y in _NODES] for x in _NODES])
            series = _FROM_VALUES @ values.transpose(2, 0, 1) @ _FROM_VALUES.T
            if _error(np.tensordot(problem.sample.piece_weights(), series, 1)) < _TOLERANCE / 10:
                return replace(box, series=series)
        return None

    def params(self, x: Floats) -> dict[str, float]:
        free = zip(self.links.items(), (self.centre + self.axes @ x).tolist(), strict=True)
        return {**self.fixed, **{name: link.value(coordinate) for (name, link), coordinate in free}}

    @np.errstate(all="ignore")
    def solve_many(self, weights: Floats) -> list[Params | None]:
        """The estimate for each row of `weights` that has a clear maximum inside the box; None for the others."""
        series, x = np.tensordot(weights, self.series, 1), np.zeros((len(weights), 2))
        for _ in range(12):
            first, second = (np.moveaxis(chebyshev.chebvander(part, _COUNT - 1) @ _DERIVATIVES, 0, 1) for part in x.T)
            slopes = first @ series @ second.mT
            gradient, hessian = slopes[:, [1, 0], [0, 1]], slopes[:, [[2, 1], [1, 0]], [[0, 1], [1, 2]]]
            sizes, axes = np.linalg.eigh(-hessian)
            step = np.matvec(axes, np.vecmat(gradient, axes) / np.maximum(sizes, 1))
            x = (x + step).clip(-1, 1)
        settled = (np.abs(step).max(axis=1) < 1e-8) & (sizes[:, 0] > 1) & (_error(series) < _TOLERANCE)
        return [self.params(point) if good else None for point, good in zip(x, settled, strict=True)]


def _terms(problem: Problem, params: Params) -> Floats:
    law, criterion = problem.law(params), problem.criterion
    rows, local = place(problem.sample, law, slice(0, len(problem.sample))), law.local(law.start)
    return np.asarray(criterion.observations(local, rows, criterion.terms(local, rows, 0)[0], 0)[0])


def _error(series: Floats) -> Floats:
    size = np.abs(series)
    return np.asarray(np.maximum(size[..., -2:, :].max(axis=(-2, -1)), size[..., -2:].max(axis=(-2, -1))))
