"""A family in the working coordinates that solvers see.

A law is framed round a guess at the parameters: values are moved and scaled to t, so that the guess lies near the
origin whatever the data's units, and the standardised value is z = τ t − η.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np

from ..arrays import Floats, Indices
from .axes import LINEAR, Axis
from .family import Family
from .generic import ScipyStandard
from .links import Affine, Exponential, Link
from .shapes import shapes_of
from .standard import Analytic, Standard

Params = Mapping[str, float]


@dataclass(slots=True)
class Local:
    """A law at given parameters, as some rows see it. `eta` is one number, or the linear predictor of each row."""

    eta: Floats | float
    tau: float
    standard: Standard
    axis: Axis
    #: How many shapes the derivatives include, after η and τ.
    shapes: int = 0

    def z(self, t: Floats) -> Floats:
        return self.tau * t - self.eta

    def take(self, rows: Indices | slice) -> Local:
        if not isinstance(self.eta, np.ndarray):
            return self
        # A batch of fits has a τ for each row too.
        tau: Any = self.tau
        return Local(self.eta[rows], tau[rows] if np.ndim(tau) else tau, self.standard, self.axis, self.shapes)


@dataclass(slots=True)
class NumericalLocal(Local):
    """The same for a law whose derivatives, by its free coordinates, have to be taken numerically."""

    law: Law | None = None
    theta: Floats | None = None

    def moved(self, step: Floats) -> Local:
        assert self.law is not None
        assert self.theta is not None
        return self.law.local(self.theta + step)


class Law(ABC):
    """The map between a family's free parameters and a vector `theta`, and between y and t."""

    family: Family
    axis: Axis = LINEAR
    #: t = (axis(y) − offset) / spread. In a regression the offset is the design times `coefficients`.
    offset = 0.0
    spread = 1.0
    coefficients: Floats | None = None
    #: Turns the design into orthonormal columns, one for each free coefficient.
    whitening: Floats | None = None
    #: The guess.
    start: Floats
    #: For each free parameter, the map to it from its entry in `coordinates`.
    links: dict[str, Link]
    #: The derivative of (η's coefficients, τ, shapes) by `theta`, unless they are the same.
    basis: Floats | None = None

    @abstractmethod
    def local(self, theta: Floats, design: Floats | None = None) -> Local: ...

    @abstractmethod
    def coordinates(self, theta: Floats) -> Floats:
        """One unbounded number for each free parameter."""

    @abstractmethod
    def unit(self, theta: Floats) -> Floats:
        """For each entry of `theta`, a change that alters the law materially."""

    @abstractmethod
    def lost(self, theta: Floats) -> bool:
        """Whether a parameter has run off towards a limit that it cannot take."""

    def jacobian(self, theta: Floats) -> Floats:
        """The derivative of `coordinates`, a column for each entry of `theta`."""
        steps = 1e-6 * self.unit(theta)
        changes = [self.coordinates(theta + step) - self.coordinates(theta - step) for step in np.diag(steps)]
        return np.column_stack(changes) / (2 * steps)

    def origin(self, design: Floats | None) -> Floats | float:
        """The value on the axis that t counts from: in a regression, one for each row of `design`."""
        return self.offset if design is None or self.coefficients is None else design @ self.coefficients

    def whitened(self, design: Floats | None) -> Floats | None:
        """The design in orthonormal terms, a row for each free coefficient."""
        return None if design is None or self.whitening is None else self.whitening @ design.T

    def widened(self, factor: float) -> Floats:
        """The guess, with its spread this many times as large as far as the free parameters allow."""
        return self.start

    def params(self, theta: Floats) -> dict[str, float]:
        """Every parameter, held ones included."""
        free = zip(self.links.items(), self.coordinates(theta).tolist(), strict=True)
        values = {**self.family.fixed, **{name: link.value(x) for (name, link), x in free}}
        return {name: values[name] for name in self.family.names}


def frame(family: Family, guess: Params, whitening: Floats | None = None) -> Law:
    return TunedLaw(family, guess, whitening) if family.tuned else GenericLaw(family, guess)


@lru_cache(16)
def _analytic(kind: Callable[..., Analytic], *shapes: float) -> Analytic:
    """A solver asks for the same shapes several times over, and their constants cost as much as a hundred rows."""
    return kind(*shapes)


class TunedLaw(Law):
    """`theta` is the free part of (μ/σ, 1/σ, log shapes), in which log-concave families have concave criteria."""

    def __init__(self, family: Family, guess: Params, whitening: Floats | None = None) -> None:
        assert family.tuned
        tuned, self.family, self.axis, free = family.tuned, family, family.tuned.axis, family.free
        self._kind, self._drift = tuned.standard, tuned.drift
        self._shapes = [math.log(guess[name]) for name in tuned.shapes]
        self._standard = _analytic(self._kind, *self._shapes)
        power = 1 if family.predictors else tuned.power
        sigma = guess[family.spread] ** power if family.spread else 1.0
        self.spread = sigma if self.axis is LINEAR else 1.0
        self._tau = self.spread / sigma

        links: dict[str, Link] = {name: Exponential() for name in tuned.shapes}
        if family.spread:
            links[family.spread] = Exponential(self.spread**power, power)
        if family.predictors:
            self.coefficients = np.array([guess[name] for name in family.predictors])
            self._moving = [at for at, name in enumerate(family.predictors) if name in free]
            self.whitening = np.eye(len(family.predictors))[self._moving] if whitening is None else whitening
            links.update({name: Affine(guess[name], self.spread) for name in family.predictors})
        elif tuned.location:
            place = guess[tuned.location]
            self.offset = place if self.axis is LINEAR else math.log(place) + self._drift * sum(self._shapes)
            links[tuned.location] = Affine(place, self.spread) if self.axis is LINEAR else Exponential(place)
        self.links = {name: links[name] for name in free}

        self._varied = len(tuned.shapes) if any(name in free for name in tuned.shapes) else 0
        slots = [name for name in family.predictors if name in free] if family.predictors else [tuned.location]
        self._count = len(slots)
        slots += [family.spread, *tuned.shapes[: self._varied]]
        self._origin: Floats = np.array([0.0] * self._count + [self._tau, *self._shapes[: self._varied]])
        chosen = [at for at, name in enumerate(slots) if name in free]
        self._chosen: Indices = np.array(chosen, int)
        self._order: Indices = np.array([slots.index(name) for name in free], int)
        self.start = self._origin[self._chosen]
        if len(chosen) < len(slots):
            self.basis = np.eye(len(slots))[:, chosen]
            if self._drift and self._varied and tuned.location not in free:
                self.basis[0, -1] = self._drift

    def _full(self, theta: Floats) -> Floats:
        return theta if self.basis is None else self._origin + self.basis @ (theta - self.start)

    def local(self, theta: Floats, design: Floats | None = None) -> Local:
        full = self._full(theta)
        standard = _analytic(self._kind, *full[self._count + 1 :].tolist()) if self._varied else self._standard
        eta = float(full[0]) if design is None else full[: self._count] @ design
        return Local(eta, float(full[self._count]), standard, self.axis, self._varied)

    def coordinates(self, theta: Floats) -> Floats:
        full, count = self._full(theta).copy(), self._count
        tau = full[count]
        full[:count] /= tau
        full[count] = -np.log(tau)
        if self.whitening is not None:
            full[:count] = (full[:count] @ self.whitening)[self._moving]
        elif self._drift and self._varied:
            full[0] -= self._drift * (full[2] - self._shapes[0])
        return full[self._order]

    def unit(self, theta: Floats) -> Floats:
        unit = np.abs(self._full(theta))
        unit[: self._count] += self._standard.deviation
        unit[self._count + 1 :] = 1
        return unit if self.basis is None else unit[self._chosen]

    def widened(self, factor: float) -> Floats:
        full = self._origin.copy()
        if self.family.spread in self.links:
            full[self._count] /= factor
        elif self._varied:
            full[self._count + 1 :] -= math.log(factor)
        else:
            full[0] += math.log(factor)
        return full[self._chosen]

    def lost(self, theta: Floats) -> bool:
        tau, *shapes = self._full(theta)[self._count :].tolist()
        if not tau > 0 or abs(math.log(tau / self._tau)) > self._kind.spread_limit:
            return True
        return any(abs(shape) > self._kind.shape_limit for shape in shapes)


class GenericLaw(Law):
    """`theta` holds the free parameters' own coordinates, in SciPy's order."""

    #: SciPy's densities lose their accuracy at shapes much beyond exp(±13).
    SHAPE_LIMIT = 13.0

    def __init__(self, family: Family, guess: Params) -> None:
        self.family, self.offset, self.spread = family, guess["loc"], guess["scale"]
        links = {shape.name: shape.link for shape in shapes_of(family.scipy)}
        links |= {"loc": Affine(self.offset, self.spread), "scale": Exponential(self.spread)}
        self.links = {name: links[name] for name in family.free}
        self.start = np.array([link.coordinate(guess[name]) for name, link in self.links.items()])
        self._limits = np.array(
            [{"loc": 1e12, "scale": Analytic.spread_limit}.get(n, self.SHAPE_LIMIT) for n in self.links]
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
        return not (np.abs(theta) <= self._limits).all()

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
        ends, x = self._movable(theta), theta.copy()
        if ends:
            loc, scale = theta[-2], np.exp(theta[-1])
            x[-2:][: len(ends)] = [loc + scale * end for end in ends]
        return x

    def from_ends(self, x: Floats) -> Floats:
        ends, theta = self._movable(x), x.copy()
        if len(ends) == 2:
            theta[-1] = np.log((x[-1] - x[-2]) / (ends[1] - ends[0]))
        if ends:
            theta[-2] -= np.exp(theta[-1]) * ends[0]
        return theta

    def _movable(self, theta: Floats) -> list[float]:
        free = {"loc", "scale"} <= self.links.keys()
        return list(filter(math.isfinite, self.standard(theta).support)) if free else []
