"""The capacity of greatest likelihood for given mean gaps T̄: the least of the convex μ·T̄/2 + log K(μ)."""

from math import comb
from typing import NamedTuple

import numpy as np
from scipy import linalg, optimize

from ..arrays import Floats
from ..errors import ConvergenceError
from ..measures import subsets
from ..measures.integral import Integral
from .lattice import Lattice

# The gain in mean log-likelihood that a further step must promise.
TOLERANCE = 1e-12
# Sets that the model almost never visits have no curvature; this bounds their relative steps.
DAMPING = 1e-8
# A set may fall this share below a subset until the fit ends. Without it, variables on very different scales leave a
# feasible region thinner than rounding.
SLACK = 1e-10


class Point(NamedTuple):
    """The values of the free sets, with the lattice, log K and the gradient of log K there."""

    free: Floats
    lattice: Lattice
    log_constant: float
    slope: Floats


def free_sets(d: int, order: int) -> list[int]:
    """The sets whose values determine a capacity that is additive of this order, the singletons first."""
    return sorted((mask for mask in range(1, 1 << d) if mask.bit_count() <= order), key=int.bit_count)


def count_free(d: int, order: int) -> int:
    """How many `free_sets` there are."""
    return sum(comb(d, size) for size in range(1, order + 1))


def extension(d: int, order: int) -> Floats:
    """The matrix from the values of the free sets to all values: larger sets have Möbius coefficients of 0."""
    free = free_sets(d, order)
    units = np.zeros((1 << d, len(free)))
    units[free, range(len(free))] = 1
    return subsets.zeta(subsets.mobius(units) * (subsets.sizes(d) <= order)[:, None])


class CapacitySolver:
    """Sequential quadratic programming under monotonicity. Each solve starts where the last one ended."""

    def __init__(self, singletons: Floats, order: int) -> None:
        self._d = len(singletons)
        self._basis = extension(self._d, order)
        # Each non-empty set with each element that it lacks; singletons stay positive by another rule.
        sets, bits = np.meshgrid(np.arange(1, 1 << self._d), 1 << np.arange(self._d))
        self._smaller, self._larger = sets[sets & bits == 0], (sets | bits)[sets & bits == 0]
        self._binding = np.empty(0, np.intp)
        self._point = self._evaluate(subsets.subset_sums(singletons)[free_sets(self._d, order)])
        self._hessian = self._exact_hessian()

    def solve(self, gaps: Floats) -> tuple[float, Floats]:
        """The least value, and the capacity's values that give it."""
        linear = gaps @ self._basis / 2
        # The exact Hessian costs about one gradient for every few parameters; secant updates serve in between.
        period = 4 + len(linear) // 8
        for iteration in range(1, 60 * period):
            gradient = linear + self._point.slope
            step = self._step(gradient)
            promise = float(-gradient @ step)
            if promise < TOLERANCE:
                return float(linear @ self._point.free + self._point.log_constant), self._basis @ self._point.free
            before, self._point = self._point, self._advance(step, float(linear @ step), promise)
            moved, change = self._point.free - before.free, self._point.slope - before.slope
            if iteration % period == 0:
                self._hessian = self._exact_hessian()
            elif moved @ change > TOLERANCE:
                image = self._hessian @ moved
                self._hessian += np.outer(change, change / (moved @ change)) - np.outer(image, image / (moved @ image))
        raise ConvergenceError("The capacity did not converge; put the variables in comparable units or lower `order`.")

    def _evaluate(self, free: Floats) -> Point:
        lattice = Lattice(Integral(np.empty(0), (self._basis @ free,)))
        log_constant, gaps = lattice.log_constant_and_gaps()
        return Point(free, lattice, log_constant, gaps @ self._basis / -2)

    def _exact_hessian(self) -> Floats:
        return self._point.lattice.covariance(self._basis) / 4 + np.diag(DAMPING / self._point.free**2)

    def _advance(self, step: Floats, linear_change: float, promise: float) -> Point:
        for length in 0.25 ** np.arange(25):
            trial = self._evaluate(self._point.free + length * step)
            change = length * linear_change + trial.log_constant - self._point.log_constant
            if change <= TOLERANCE - 0.1 * length * promise:
                return trial
        raise ConvergenceError("The capacity stopped improving; put the variables in comparable units.")

    def _step(self, gradient: Floats) -> Floats:
        """The least of the quadratic model. Of the d·2^(d−1) constraints, only those found to matter are imposed."""
        free, d = self._point.free, self._d
        try:
            lower = np.linalg.cholesky(self._hessian)
        except np.linalg.LinAlgError:
            self._hessian = self._exact_hessian()
            lower = np.linalg.cholesky(self._hessian)
        inverse = linalg.lapack.dtrtri(lower, lower=True)[0]
        newton = -(inverse @ gradient) @ inverse
        imposed = self._binding
        while True:
            # No singleton may lose more than nine tenths of its value in one step.
            rows = np.vstack([np.eye(d, len(free)), self._basis[self._larger[imposed]]])
            rows[d:] -= (1 - SLACK) * self._basis[self._smaller[imposed]]
            needed = -rows @ (free + newton)
            needed[:d] += free[:d] / 10
            correction, multipliers = _least_distance(rows @ inverse.T, needed)
            step = newton + correction @ inverse
            values = self._basis @ (free + step)
            larger, smaller = values[self._larger], values[self._smaller]
            fall = (smaller - larger) / (np.abs(smaller) + np.abs(larger))
            fall[imposed] = 0
            if not len(broken := np.flatnonzero(fall > SLACK)):
                self._binding = imposed[multipliers[d:] > 0]
                return np.asarray(step)
            imposed = np.r_[imposed, broken[np.argsort(-fall[broken])[: 2 * len(free)]]]


def _least_distance(rows: Floats, needed: Floats) -> tuple[Floats, Floats]:
    """The shortest v with rows @ v ≥ needed, and multipliers, by Lawson and Hanson's reduction to least squares."""
    lengths = np.sqrt(np.vecdot(rows, rows))
    scale = (needed / lengths).max()
    if scale <= 0:
        return np.zeros(rows.shape[1]), np.zeros(len(rows))
    system = np.vstack([rows.T, needed / scale]) / lengths
    multipliers = optimize.nnls(system, np.r_[np.zeros(rows.shape[1]), 1], maxiter=30 * len(rows))[0]
    image = system @ multipliers
    return scale * image[:-1] / (1 - image[-1]), multipliers
