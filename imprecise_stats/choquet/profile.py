"""The likelihood of a mean and a precision, with the capacity at its best."""

import math

import numpy as np

from ..arrays import Floats
from ..errors import NoEstimateError
from ..measures import subsets
from ..measures.integral import blocks, increments, sets_above, with_own
from .capacity_solver import CapacitySolver
from .existence import unbounded
from .problem import Estimate, Problem, select

# The most that an estimated precision may stretch one whitened variable against another.
MAX_STRETCH = 1000


class Drift(Exception):
    """The search is heading for a singular precision, where a thin arm of the density catches a few rows."""


class Profile:
    """Minus the mean log-likelihood at the best capacity, as a function of standardised steps from a Gaussian fit.

    The steps are d shifts of the mean, if it is free, and then the entries of a triangular factor with determinant 1.
    """

    def __init__(self, problem: Problem) -> None:
        self._problem, (self._d, self._n) = problem, problem.lower.shape
        typical = _typical(problem.lower, problem.upper)
        self._centre = typical.mean(axis=1) if problem.mean is None else problem.mean
        deviations = typical - self._centre[:, None]
        if not 1e-100 < (extent := np.abs(deviations).max(axis=1)).min() <= extent.max() < 1e100:
            raise ValueError(f"The variables' ranges run from {extent.min():g} to {extent.max():g}; rescale them.")
        self._root = _gaussian_root(deviations) if problem.root is None else problem.root
        spread = np.sqrt(np.mean((self._root.T @ deviations) ** 2, axis=1))
        # Only a unit that all variables share can be changed without leaving the family.
        self._unit = float(np.exp(np.log(spread).mean()))
        self._spread = spread / self._unit
        self._lower = self._standardise(problem.lower)
        self._upper = self._standardise(problem.upper) if problem.method else self._lower
        self._shifts = self._d if problem.mean is None else 0
        self._entries = np.tril_indices(self._d if problem.root is None and problem.order > 1 else 0)
        self.size = self._shifts + len(self._entries[0])
        self._solver = CapacitySolver(self._spread**-2, problem.order) if problem.order > 1 else None

    def __call__(self, steps: Floats) -> tuple[float, Floats]:
        return self._evaluate(steps)[:2]

    def estimate(self, steps: Floats) -> Estimate:
        """The parameters at these steps, in the data's units."""
        loss, _, values = self._evaluate(steps)
        shift, factor = self._unpack(steps)
        root, values = self._root @ factor, subsets.monotone_hull(values) / self._unit**2
        llf = self._n * (np.log(np.diag(root) / self._unit).sum() - loss)
        return Estimate(self._centre + np.linalg.solve(self._root.T, shift * self._unit), values, root, float(llf))

    def _standardise(self, bounds: Floats) -> Floats:
        deviations = (bounds - self._centre[:, None]) / self._unit
        # Boxes come with a diagonal precision, and an open end must not meet its zeros.
        return np.diag(self._root)[:, None] * deviations if self._problem.method else self._root.T @ deviations

    def _unpack(self, steps: Floats) -> tuple[Floats, Floats]:
        shift, factor = np.zeros(self._d), np.zeros((self._d, self._d))
        shift[: self._shifts], factor[self._entries] = steps[: self._shifts], steps[self._shifts :]
        logs = np.diag(factor)
        if np.ptp(logs) > np.log(MAX_STRETCH):
            raise Drift
        np.fill_diagonal(factor, np.exp(logs - logs.mean()))
        return shift * self._spread, factor

    def _evaluate(self, steps: Floats) -> tuple[float, Floats, Floats]:
        """The loss, its gradient and the capacity. At the best capacity, the gradient may hold that capacity fixed."""
        shift, factor = self._unpack(steps)
        gaps, parts = np.zeros(1 << self._d), []
        for block in blocks(self._n, self._d):
            lower, upper = self._lower[:, block], self._upper[:, block]
            deviations = select(lower, upper, shift[:, None], self._problem.method) - shift[:, None]
            z = factor.T @ deviations
            squares = z * z
            above = sets_above(squares)
            for sets, share in (with_own(above), 1 / self._n), (above, -1 / self._n):
                gaps += share * np.bincount(sets.ravel(), squares.ravel(), len(gaps))
            parts.append((deviations, z, above))
        loss, values = self._best_capacity(gaps)
        pull, torque = np.zeros(self._d), np.zeros_like(factor)
        for deviations, z, above in parts:
            forces = increments(values, above) * z
            pull += forces.sum(axis=1)
            torque += deviations @ forces.T
        stretch = np.diag(torque) * np.diag(factor)
        np.fill_diagonal(torque, stretch - stretch.mean())
        gradient = np.concatenate([-(self._spread * (factor @ pull))[: self._shifts], torque[self._entries]])
        return loss, gradient / self._n, values

    def _best_capacity(self, gaps: Floats) -> tuple[float, Floats]:
        variances = subsets.sums_by_element(gaps)
        if self._solver is None:
            return float(np.log(2 * math.pi * math.e * variances).sum() / 2), subsets.subset_sums(1 / variances)
        if gaps[-1] <= 1e-12 * variances.min():
            raise unbounded("its fitted mean", self._problem.method)
        return self._solver.solve(gaps)


def _typical(lower: Floats, upper: Floats) -> Floats:
    """Points that set the start and scale: both ends of each box, an open one at its variable's extreme."""
    if lower is upper:
        return lower
    ends = np.hstack([lower, upper])
    finite = np.isfinite(ends)
    least = ends.min(axis=1, where=finite, initial=np.inf, keepdims=True)
    return np.asarray(ends.clip(least, ends.max(axis=1, where=finite, initial=-np.inf, keepdims=True)))


def _gaussian_root(deviations: Floats) -> Floats:
    """The Cholesky factor of the inverse of the second moments, scaled to a determinant of 1."""
    # Reversed, the triangle of a QR decomposition is the transpose of that factor's inverse.
    triangle = np.asarray(np.linalg.qr(deviations[::-1].T, mode="r"))[::-1, ::-1]
    if (np.abs(np.diag(triangle)) <= 1e-10 * np.linalg.norm(deviations, axis=1)).any():
        raise NoEstimateError(
            "A variable is a linear function of the others, so no precision fits; drop one of them.", cause="collinear"
        )
    root = np.tril(np.linalg.inv(triangle)) * np.sign(np.diag(triangle))
    return np.asarray(root / np.exp(np.log(np.diag(root)).mean()))
