"""Smooth functions of the parameters: a parameter itself, a quantile, the mean, an exceedance probability."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy import special

from ..arrays import Floats, Mask
from ..families.axes import LINEAR, LOG, LOGIT
from ..families.law import Law, Local
from ..families.links import HalfLine, Segment
from ..families.tuned_law import TunedLaw
from ..likelihood.jets import STEP, differences, layout
from ..likelihood.rows import place_ends, to_y


@dataclass(frozen=True)
class Quantity:
    """A function of `theta`, on a working scale where it is unbounded and not far from linear."""

    law: Law
    working: Callable[[Floats], float]
    #: Monotone maps from the working scale to the user's, and back.
    outward: Callable[[float], float]
    inward: Callable[[float], float]
    #: Orthonormal rows that span the only directions in which the function changes, where they are few.
    directions: Floats | None = None
    #: Whether, at given shapes, holding it is a linear constraint on the working coordinates of a tuned family.
    linear: bool = True

    def expand(self, theta: Floats) -> tuple[float, Floats, Floats]:
        """The value, gradient and Hessian on the working scale."""
        axes = np.eye(len(theta)) if self.directions is None else self.directions
        steps, shape = STEP * np.sqrt(np.square(axes) @ np.square(self.law.unit(theta))), layout(len(axes))
        jet = differences(lambda step: self.working(theta + step @ axes), steps)
        return float(jet[0]), jet[shape.first] @ axes, axes.T @ jet[shape.square] @ axes

    def pivot(self, theta: Floats, gradient: Floats) -> int:
        """The coordinate to solve for when the quantity is held near `theta`.

        A quantile, a mean or a probability rises steadily with a location, or with the scale of a positive family. But
        far in a heavy tail it hardly feels the location, and solving for that would leave a narrow, curved ridge.
        """
        effects = np.abs(gradient * self.law.unit(theta)) * np.where(movers(self.law), 5, 1)
        return int(np.nan_to_num(effects).argmax())


def movers(law: Law) -> Mask:
    """The coordinates that move the whole distribution: a location, or else the scale."""
    if isinstance(law, TunedLaw):
        return np.arange(len(law.start)) < law.locations
    return np.array([name == ("loc" if "loc" in law.links else "scale") for name in law.links])


def parameter(law: Law, name: str) -> Quantity:
    at, link = list(law.links).index(name), law.links[name]
    if isinstance(link, HalfLine | Segment):
        low, high = link.range
        return Quantity(law, lambda theta: link.value(theta[at]), lambda x: float(np.clip(x, low, high)), float)
    column = np.array([name == other for other in law.family.predictors], float)
    return Quantity(
        law, lambda theta: float(law.coordinates(theta)[at]), link.value, link.coordinate, _directions(law, column)
    )


def quantile(law: Law, q: float, row: Floats | None = None) -> Quantity:
    """`row` holds the covariates, in a regression."""
    if not 0 < q < 1:
        raise ValueError(f"`q` is {q}; give a probability between 0 and 1, such as 0.95 for the 95th percentile.")
    ppf = lru_cache(8)(lambda standard: float(standard.ppf(np.array([q]))[0]))
    return _value_of_y(law, lambda local: ppf(local.standard), row)


def mean(law: Law, row: Floats | None = None) -> Quantity:
    def standardised(local: Local) -> float:
        return local.standard.at_mean(local.axis.tilt / local.tau)

    # A t distribution keeps its centre where it loses its mean, so a profile of the mean need not stop at df = 1.
    if "df" in law.family.free and law.family.tuned and standardised(law.local(law.start, law.whitening)) == 0:
        return quantile(law, 0.5, row)
    return replace(_value_of_y(law, standardised, row), linear=not law.axis.tilt)


def exceedance(law: Law, x: float, row: Floats | None = None) -> Quantity:
    """P(y > x), on the probit scale."""
    if math.isnan(x):
        raise ValueError("`x` is NaN; give the value whose exceedance probability you want.")
    placed = place_ends(law, (np.array([x], float), np.array([x], float)), None if row is None else row[None])

    def working(theta: Floats) -> float:
        local = law.local(theta, placed.design)
        z = local.z(placed.lower)
        above = float(local.standard.logsf(z)[0])
        return float(special.ndtri_exp(above) if above < -0.7 else -special.ndtri_exp(local.standard.logcdf(z)[0]))

    return Quantity(
        law, working, lambda x: float(special.ndtr(x)), lambda p: float(special.ndtri(p)), _directions(law, row)
    )


def _value_of_y(law: Law, standardised: Callable[[Local], float], row: Floats | None) -> Quantity:
    design = None if row is None else row[None]
    whitened = law.whitened(design)
    # A generic law works on a linear axis, which for a family with limits is no scale to set limits on.
    low, high = ((end - law.offset) / law.spread for end in law.family.limits)
    bounded = law.family.tuned is None and math.isfinite(low)
    axis, origin, unit = (
        (LINEAR, 0.0, 1.0) if not bounded else (LOG, low, 1.0) if math.isinf(high) else (LOGIT, low, high - low)
    )

    def working(theta: Floats) -> float:
        local = law.local(theta, whitened)
        t = np.asarray((standardised(local) + local.eta) / local.tau)
        return float((axis.forward((t - origin) / unit) if bounded else t).item())

    def inward(y: float) -> float:
        return float(axis.forward((place_ends(law, (np.array([y]), np.array([y])), design).lower - origin) / unit)[0])

    def outward(x: float) -> float:
        return float(to_y(law, origin + unit * axis.backward(np.array([x])), design)[0])

    return Quantity(law, working, outward, inward, _directions(law, row))


def _directions(law: Law, row: Floats | None) -> Floats | None:
    """In a regression a quantity sees the coefficients through one linear predictor alone."""
    if law.whitening is None or row is None:
        return None
    predictor, axes = law.whitening @ row, np.eye(len(law.start))
    size = float(np.linalg.norm(predictor))
    return np.vstack([*([predictor @ axes[: len(predictor)] / size] if size else []), axes[len(predictor) :]])
