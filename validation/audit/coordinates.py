"""The audit's coordinates for the free parameters, in which the ridges that lead to a limit are nearly straight.

A point holds the inverse hyperbolic sines of the whitened coefficients, then log σ and the logarithms of the shapes.
A distribution fit is a regression on a constant. Every method takes many points at once, one a row.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .densities import LINEAR, Array
from .problem import Problem

#: The search goes this far from a guess in each coordinate. Its edge stands for the limits of the parameters.
REACH = 18.0


class State(NamedTuple):
    coefficients: Array
    sigma: Array
    shapes: tuple[Array, ...]

    @property
    def form(self) -> tuple[Array, ...]:
        return self.sigma, *self.shapes


class Coordinates:
    def __init__(self, problem: Problem, design: Array, typical: Array) -> None:
        """`typical` has a value on the axis for each row of `design`, and sets the origin and the unit."""
        self.family = family = problem.family
        self.plain, self.fixed = problem.design is None, problem.fixed
        self.columns = problem.columns or [family.location]
        self.spread, self.power = (family.spread, family.power) if self.plain else (family.spread and "sigma", 1)
        self.moving = np.array([name is not None and name not in self.fixed for name in self.columns])
        self.positive = [name for name in (self.spread, *family.shapes) if name and name not in self.fixed]
        self.names = [name for name, moves in zip(self.columns, self.moving, strict=True) if moves] + self.positive
        self.lines = int(self.moving.sum())

        self.origin = np.array([self._inward(self.fixed[name]) if name in self.fixed else 0.0 for name in self.columns])
        free = design[:, self.moving]
        norms = np.linalg.norm(free, axis=0) + np.finfo(float).tiny
        _, sizes, turn = np.linalg.svd(free / norms, full_matrices=False)
        self.collinear = int((sizes > 1e-11).sum()) < self.lines
        self.origin[self.moving] = np.linalg.lstsq(free / norms, typical - design @ self.origin)[0] / norms
        residuals = typical - design @ self.origin
        self.unit = float(np.sqrt(np.mean(residuals**2))) if family.location else float(typical.std())
        if not self.unit > 1e-14 * np.abs(typical).max():
            self.unit = float(typical.std()) or 1.0
        self.basis = np.eye(self.lines)
        if not self.collinear:
            self.basis = turn / sizes[:, None] / norms * np.sqrt(len(design)) * self.unit
        self.guess = np.r_[np.zeros(self.lines), [self._guess(name, typical) for name in self.positive]]
        self.box = self.guess - REACH, self.guess + REACH
        for at, name in enumerate(self.names):
            if name in family.shapes:
                # Below this, SciPy's incomplete functions and quantiles cannot be trusted.
                self.box[0][at] = -9.0
            elif name == self.spread and family.axis is not LINEAR:
                # However narrow the data, a pole at 0 sets in only at a σ of about 1.
                self.box[1][at] = max(self.box[1][at], 6.0)

    def _guess(self, name: str, typical: Array) -> float:
        if name == self.spread:
            return np.log(self.unit)
        if name in ("df", "c"):
            return 1.0
        if self.family.location is None:
            return np.logaddexp(0, typical.mean() * (1 if name == "a" else -1)) - 2 * np.log(min(self.unit, 2))
        if not self.lines:
            return abs(typical.mean() - self.origin[0])
        return -2 * np.log(min(self.unit, 2))

    def _inward(self, value: float) -> float:
        return float(self.family.axis.forward(value)) if self.plain else value

    def state(self, points: Array) -> State:
        values = {name: np.full((len(points), 1), value) for name, value in self.fixed.items()}
        if self.spread in values:
            values[self.spread] **= self.power
        values |= {name: np.exp(points[:, [at]]) for at, name in enumerate(self.positive, self.lines)}
        sigma = values[self.spread] if self.spread else np.full((len(points), 1), self.family.sigma)
        shapes = tuple(values[name] for name in self.family.shapes)
        coefficients = np.tile(self.origin, (len(points), 1))
        if self.lines:
            coefficients[:, self.moving] += np.sinh(points[:, : self.lines]) @ self.basis
        else:
            coefficients += self.family.drift(sigma, *shapes)
        return State(coefficients, sigma, shapes)

    def state_of(self, params: Mapping[str, float]) -> State:
        """The state of the package's parameters, without the rounding of a way through the coordinates."""
        values = {name: np.full((1, 1), float(value)) for name, value in {**self.fixed, **params}.items()}
        sigma = values[self.spread] ** self.power if self.spread else np.full((1, 1), self.family.sigma)
        shapes = tuple(values[name] for name in self.family.shapes)
        coefficients = [[self._inward(values[name].item()) if name else 0.0 for name in self.columns]]
        return State(np.array(coefficients) + self.family.drift(sigma, *shapes), sigma, shapes)

    def point(self, state: State) -> Array:
        line = np.linalg.solve(self.basis.T, (state.coefficients[0] - self.origin)[self.moving])
        values = dict(zip((self.spread, *self.family.shapes), state.form, strict=True))
        return np.r_[np.arcsinh(line), [np.log(values[name].item()) for name in self.positive]]

    def parameter(self, state: State, name: str) -> Array:
        """A parameter as the package names it."""
        if name == self.spread:
            return state.sigma[:, 0] ** self.power
        if name in self.family.shapes:
            return state.shapes[self.family.shapes.index(name)][:, 0]
        values = (state.coefficients - self.family.drift(*state.form))[:, self.columns.index(name)]
        return self.family.axis.backward(values) if self.plain else values

    def describe(self, point: Array) -> str:
        state = self.state(point[None])
        return ", ".join(f"{name}={self.parameter(state, name)[0]:.9g}" for name in self.names)

    def steps(self, points: Array) -> Array:
        """In each coordinate, a step that changes the distribution by about its own width."""
        width = self.family.width(*self.state(points).form)
        steps = np.ones_like(points)
        steps[:, : self.lines] = np.minimum(width / self.unit / np.cosh(points[:, : self.lines]), 1)
        return steps
