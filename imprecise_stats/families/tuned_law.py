"""The working coordinates of a tuned family, or of a regression with its errors."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ..arrays import Floats, Indices
from .axes import LINEAR
from .family import Family
from .law import Law, Local, Params
from .links import Affine, Exponential, Link
from .standard import Analytic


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
        self.shapes = tuned.shapes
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
        #: How many of the first entries of `theta` belong to the location, and where 1/σ is if it is free.
        self.locations = sum(at < self._count for at in chosen)
        self.spread_index = self.locations if family.spread in free else None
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

    def departure(self, origin: Floats, theta: Floats) -> Floats:
        """How many e-folds each coordinate has moved from `origin`."""
        moved = theta - origin
        moved[: self.locations] = np.arcsinh(moved[: self.locations] / (1 + np.abs(origin[: self.locations])))
        if (at := self.spread_index) is not None:
            moved[at] = math.log(theta[at] / origin[at])
        return moved

    def spread_room(self, theta: Floats) -> float:
        """How many e-folds the spread is from the end of its working range, which is measured from the guess."""
        return self._room(float(self._full(theta)[self._count]))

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
        return self._room(tau) < 0 or not all(abs(shape) <= self._kind.shape_limit for shape in shapes)

    def _room(self, tau: float) -> float:
        return self._kind.spread_limit - abs(math.log(tau) - math.log(self._tau)) if 0 < tau < math.inf else -math.inf
