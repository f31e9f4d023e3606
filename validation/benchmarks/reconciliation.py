"""Reconciliation of 1,000 flows, against the time of its linear programmes."""

import time
from collections.abc import Iterator
from unittest import mock

import highspy
import numpy as np
from scipy import optimize, sparse

import imprecise_stats as ims

from .harness import Timing, best_time


def network(flows: int, rng: np.random.Generator):
    """A random plant, its true flows, and triangular measurements of them. Each unit splits its inflow in three."""
    units = flows // 4
    source = np.r_[np.full(units, -1), np.repeat(np.arange(units), 3)]
    sink = np.r_[np.arange(units), source[units:] + rng.integers(1, 30, 3 * units)]
    truth = np.r_[rng.uniform(10, 100, units), np.zeros(3 * units)]
    for unit in range(units):
        truth[units + 3 * unit : units + 3 * unit + 3] = truth[sink == unit].sum() * rng.dirichlet([4, 4, 4])
    ends = [(sink == np.arange(units)[:, None]), (source == np.arange(units)[:, None])]
    half = truth * rng.uniform(0.05, 0.3, len(truth))
    return sparse.csr_array(ends[0] * 1.0 - ends[1]), truth + half * rng.uniform(-0.8, 0.8, len(truth)), half


def by_linprog(matrix, mode, half):
    """Leximin values from a fresh `linprog` each round, and the time spent inside those calls alone."""
    n, spent = len(mode), 0.0
    sides = sparse.block_array([[sign * sparse.eye_array(n), half[:, None]] for sign in (1, -1)], format="csr")
    balances = sparse.hstack([matrix, np.zeros((matrix.shape[0], 1))])
    bounds, free = np.tile([-np.inf, np.inf], (n + 1, 1)), np.ones(n, dtype=bool)
    bounds[n] = 0, 1
    while True:
        rows = np.flatnonzero(np.tile(free, 2))
        arguments = sides[rows], np.r_[mode + half, half - mode][rows], balances, np.zeros(matrix.shape[0]), bounds
        start = time.perf_counter()
        found = optimize.linprog(np.r_[np.zeros(n), -1], *arguments)
        spent += time.perf_counter() - start
        blocking = rows[found.ineqlin.marginals < -1e-9] % n
        if found.x[n] > 1 - 1e-9:
            return spent, found.x[:n]
        free[blocking], bounds[blocking] = False, found.x[blocking, None]


def inside_highs(call) -> float:
    """The time that `call` spends in HiGHS's own solves."""
    times, solve = [], highspy.Highs.run

    def timed(highs):
        start = time.perf_counter()
        solve(highs)
        times.append(time.perf_counter() - start)

    with mock.patch.object(highspy.Highs, "run", timed):
        call()
    return sum(times)


def run() -> Iterator[Timing]:
    matrix, mode, half = network(1000, np.random.default_rng(0))
    flows = ims.FuzzyIntervals.triangular(mode - half, mode, mode + half)

    def values():
        return ims.reconcile(flows, matrix).values

    job = "Reconciled values, 1,000 flows"
    ours, found = best_time(values)
    theirs, expected = by_linprog(matrix, mode, half)
    np.testing.assert_allclose(found, expected, rtol=1e-6)
    yield Timing(job, "its own solves in HiGHS", ours, min(inside_highs(values) for _ in range(3)), 1 / 3)
    yield Timing(job, "the same rounds by scipy's linprog", ours, theirs, 2)
