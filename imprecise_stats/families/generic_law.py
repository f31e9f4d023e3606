"""The working coordinates of any SciPy family, and the moving ends of its support."""

from __future__ import annotations

import math
from functools import lru_cache, partial

import numpy as np

from ..arrays import Floats
from .axes import LINEAR
from .family import Family
from .generic import ScipyStandard
from .law import Law, NumericalLocal, Params
from .links import Affine, Exponential
from .shapes import shapes_of


class GenericLaw(Law):
    """`theta` holds the free parameters' own coordinates, in SciPy's order."""

    #: Beyond shapes of exp(±13), SciPy's densities begin to lose their accuracy, and some become very slow.
    SHAPE_LIMIT = 13.0

    def __init__(self, family: Family, guess: Params) -> None:
        self.family, self.offset, self.spread = family, guess["loc"], guess["scale"]
        links = {shape.name: shape.link for shape in shapes_of(family.scipy)}
        links |= {"loc": Affine(self.offset, self.spread), "scale": Exponential(self.spread)}
        self.links = {name: links[name] for name in family.free}
        self.start = np.array([link.coordinate(guess[name]) for name, link in self.links.items()])
        # A free `loc` has to be resolved in units of the scale. Without one, a shape can offset any scale.
        limits = {"loc": 1e12, "scale": 28.0 if "loc" in self.links else 280.0}
        #: How far from 0 each coordinate may go. Any finite guess has room round it, so that it can be evaluated.
        self.limits = np.maximum(
            [limits.get(name, self.SHAPE_LIMIT) for name in self.links], np.abs(np.nan_to_num(self.start)) + 2
        )
        self._standard = lru_cache(16)(partial(ScipyStandard, family.scipy))

    def local(self, theta: Floats, design: Floats | None = None) -> NumericalLocal:
        x = dict(zip(self.links, theta.tolist(), strict=True))
        tau = float(np.exp(-x.get("scale", 0.0)))
        return NumericalLocal(x.get("loc", 0.0) * tau, tau, self.standard(theta), LINEAR, law=self, theta=theta)

    def standard(self, theta: Floats) -> ScipyStandard:
        x, fixed = dict(zip(self.links, theta.tolist(), strict=True)), self.family.fixed
        names = self.family.names[:-2]
        return self._standard(tuple(self.links[name].value(x[name]) if name in x else fixed[name] for name in names))

    def coordinates(self, theta: Floats) -> Floats:
        return theta

    def unit(self, theta: Floats) -> Floats:
        scale = np.exp(theta[-1]) if "scale" in self.links else 1.0
        return np.array([scale if name == "loc" else 1.0 for name in self.links])

    def lost(self, theta: Floats) -> bool:
        return not (np.abs(theta) <= self.limits).all()

    def covering(self, theta: Floats, low: float, high: float) -> Floats:
        """`theta` with the least change of `loc` and `scale` that puts t = `low` and t = `high` in the support."""
        (left, right), x = self.standard(theta).support, dict(zip(self.links, theta.tolist(), strict=True))
        loc, scale = x.get("loc", 0.0), float(np.exp(x.get("scale", 0.0)))
        # Wide enough that SciPy, rounding in its own way, also finds the values inside.
        margin = 2e-15 * (
            abs(self.offset / self.spread) + abs(loc) + max(abs(t) for t in (low, high, 1) if np.isfinite(t))
        )
        low, high = low - margin, high + margin
        if "scale" in x and "loc" in x:
            scale = max(scale, (high - low) / (right - left))
        elif "scale" in x:
            for end, reach, outward in [(left, low, -1), (right, high, 1)]:
                if np.isfinite(end) and end * reach > 0:
                    scale = (max if end * outward > 0 else min)(scale, reach / end)
        if "loc" in x:
            loc = min(max(loc, high - scale * right), low - scale * left)
        x |= {name: value for name, value in [("loc", loc), ("scale", float(np.log(scale)))] if name in x}
        return np.array(list(x.values()))

    def to_ends(self, theta: Floats) -> Floats:
        """`theta` with a free `loc` and `scale` exchanged for the places, in t, of the support's finite ends."""
        ends, x = self.movable_ends(theta), theta.copy()
        if ends:
            loc, scale = theta[-2], np.exp(theta[-1])
            x[-2:][: len(ends)] = [loc + scale * end for end in ends]
        return x

    def from_ends(self, x: Floats) -> Floats:
        ends, theta = self.movable_ends(x), x.copy()
        if len(ends) == 2:
            theta[-1] = np.log((x[-1] - x[-2]) / (ends[1] - ends[0]))
        if ends:
            theta[-2] -= np.exp(theta[-1]) * ends[0]
        return theta

    def movable_ends(self, theta: Floats) -> list[float]:
        """The finite ends of the standard support, if both `loc` and `scale` are free."""
        free = {"loc", "scale"} <= self.links.keys()
        return list(filter(math.isfinite, self.standard(theta).support)) if free else []
