"""A family in the working coordinates that solvers see.

A law is framed round a guess at the parameters: values are moved and scaled to t, so that the guess lies near the
origin whatever the data's units, and the standardised value is z = τ t − η.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Floats, Indices
from .axes import LINEAR, Axis
from .family import Family
from .links import Link
from .standard import Standard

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
