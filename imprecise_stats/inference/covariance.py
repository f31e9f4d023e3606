"""The covariance of an estimate, in working coordinates."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Mask
from ..likelihood.objective import Expansion, Kinks, Objective

PINNED = (
    "The estimate sits on a kink of the criterion that many tied rows share, as is usual with rounded data. No "
    "covariance describes that, so there are no standard errors; the limits invert the subgradient test and still hold."
)
IRREGULAR = (
    "The criterion is not smoothly curved at the estimate, as when an end of the support rests on a row or the "
    "maximum is a level stretch, so the usual theory gives no standard errors."
)
FRACTIONAL = (
    "Weights are counts, and these are not whole numbers, so the size of the sample is unknown and there are no "
    "standard errors, limits or tests. If they are shares, multiply them by the size of the sample. Sampling weights "
    "need errors based on the survey's design (`with_survey`), which this release does not yet have."
)


class Covariance(NamedTuple):
    #: NaN throughout where there is a `reason`.
    matrix: Floats
    reason: str | None = None


def covariance(objective: Objective, theta: Floats, outer: Callable[[], Floats]) -> Covariance:
    """The inverse information of a censored fit, and the sandwich for the other two criteria.

    `outer` gives the outer product of the scores at `theta`, which only a sandwich needs.
    """
    here, missing = objective.expand(theta, 4 * objective.nearby), np.full((len(theta),) * 2, np.nan)
    kinks = here.kinks() if here.kinks else None
    if not objective.criterion.linear and not kinks:
        bread, meat = here.curvature, None
    else:
        meat = outer()
        # A likelihood with cusps has no second derivative to estimate its information by.
        bread = sensitivity(here, kinks, meat, objective.nobs) if objective.criterion.linear else meat
        if kinks and objective.criterion.linear and pinned(kinks, objective.nobs).any():
            return Covariance(missing, PINNED)
    unit = objective.unit(theta)
    scaled = bread * unit * unit[:, None]
    if not np.isfinite(scaled).all() or (sizes := np.linalg.eigvalsh(scaled))[0] <= 1e-13 * sizes[-1]:
        return Covariance(missing, IRREGULAR)
    inverse = np.linalg.inv(scaled) * unit * unit[:, None]
    return Covariance(inverse if meat is None else inverse @ meat @ inverse)


def pinned(kinks: Kinks, nobs: float) -> Mask:
    """The kinks that the point is on, if they hold more observations than chance or the parameters account for."""
    on: Mask = np.abs(kinks.slack) < 1e-7
    # Untied rows hold an estimate too, one for each direction in which it cannot move.
    directions = np.linalg.matrix_rank(kinks.slope[on], rtol=1e-6) if on.any() else 0
    return on & bool(kinks.count[on].sum() > directions * max(2, math.sqrt(nobs) / 2))


def sensitivity(here: Expansion, kinks: Kinks | None, meat: Floats, nobs: float) -> Floats:
    """Minus the derivative of the expected gradient. Kinks add to it, each spread by its own sampling error."""
    if kinks is None or not np.isfinite(meat).all():
        return here.curvature
    slope, bread = kinks.slope, meat + np.abs(np.diag(np.diag(here.curvature))) * 0.5
    tied = pinned(kinks, nobs)
    for last in (False, True):
        inverse = np.linalg.pinv(bread, hermitian=True)
        error = 1.5 * np.sqrt(np.abs(np.einsum("ij,ij->i", slope @ (inverse @ meat @ inverse), slope))) + 1e-12
        error[tied & last] *= 1e-4
        density = np.exp(-0.5 * (kinks.slack / error) ** 2) / (error * math.sqrt(2 * math.pi))
        bread = here.curvature + (slope.T * (2 * kinks.weight * density)) @ slope
    return bread
