"""The covariance of an estimate, in working coordinates."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Mask
from ..likelihood.objective import Expansion, Kinks, Objective

#: A kink whose slack is below this holds the point.
ON_KINK = 1e-7

PINNED = (
    "The estimate sits on a kink of the criterion that many tied rows share, as is usual with rounded data. No "
    "covariance describes that, so there are no standard errors; the confidence limits do not need them."
)
IRREGULAR = (
    "The criterion is not smoothly curved at the estimate, as when an end of the support rests on a row or the "
    "optimum is flat, so the usual theory gives no standard errors."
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


def covariance(objective: Objective, theta: Floats, here: Expansion, outer: Callable[[], Floats]) -> Covariance:
    """The inverse information of a censored fit, and the sandwich for the other two criteria.

    `here` is the expansion at `theta`. `outer` gives the outer product of the scores there, if it is needed.
    """
    missing, kinks = np.full((len(theta),) * 2, np.nan), here.kinks() if here.kinks else None
    if not objective.criterion.linear:
        # A likelihood with cusps has no second derivative to estimate its information by.
        bread, meat = outer() if kinks else here.curvature, None
    elif kinks and pinned(kinks.slack, kinks, objective.nobs).any():
        return Covariance(missing, PINNED)
    else:
        bread = sensitivity(here.curvature, kinks, meat := outer())
    if (matrix := inverse(bread, objective.unit(theta))) is None:
        return Covariance(missing, IRREGULAR)
    return Covariance(matrix if meat is None else matrix @ meat @ matrix)


def inverse(curvature: Floats, unit: Floats) -> Floats | None:
    """None unless the matrix is positive definite beyond rounding, in coordinates with these units."""
    scaled = curvature * unit * unit[:, None]
    if not np.isfinite(scaled).all() or (sizes := np.linalg.eigvalsh(scaled))[0] <= 1e-13 * max(sizes[-1], 1):
        return None
    return np.asarray(np.linalg.inv(scaled) * unit * unit[:, None])


def pinned(slack: Floats, kinks: Kinks, nobs: float) -> Mask:
    """The kinks that the point is on, if they hold more observations than chance or the parameters account for."""
    on: Mask = np.abs(slack) < ON_KINK
    # Untied rows hold an estimate too, one for each direction in which it cannot move.
    directions = np.linalg.matrix_rank(kinks.slope[on], rtol=1e-6) if on.any() else 0
    return on & bool(kinks.count[on].sum() > directions * max(2, math.sqrt(nobs) / 2))


def sensitivity(curvature: Floats, kinks: Kinks | None, meat: Floats, sharp: Mask | None = None) -> Floats:
    """Minus the derivative of the expected gradient. Kinks add to it, each spread by its own sampling error.

    Those marked `sharp` are all but left as they are.
    """
    if kinks is None or not np.isfinite(meat + curvature).all():
        return curvature
    slope, bread = kinks.slope, meat + np.abs(np.diag(np.diag(curvature))) * 0.5
    for last in (False, True):
        inverted = np.linalg.pinv(bread, hermitian=True)
        error = 1.5 * np.sqrt(np.abs(np.einsum("ij,ij->i", slope @ (inverted @ meat @ inverted), slope))) + 1e-12
        if last and sharp is not None:
            error[sharp] *= 1e-4
        density = np.exp(-0.5 * (kinks.slack * (True if sharp is None else ~sharp) / error) ** 2) / error
        bread = curvature + (slope.T * (2 * kinks.weight * density / math.sqrt(2 * math.pi))) @ slope
        if not np.isfinite(bread).all():
            break
    return bread
