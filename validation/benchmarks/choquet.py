"""The Choquet normal's constant, density and draws. Each timing of ours builds the distribution afresh."""

import tracemalloc

import numpy as np
from scipy import integrate, stats

import imprecise_stats as ims

from .harness import Timing, best_time


def capacity_of(d):
    return ims.Capacity.from_distortion(np.random.default_rng(d).uniform(0.3, 2, d), lambda total: total**0.6)


def constant(capacity):
    return ims.ChoquetNormal(np.zeros(capacity.dim), capacity).log_normalizer


def importance_sampling(capacity, draws=1_000_000):
    """log K from a normal proposal whose precisions are the Shapley values, with our own fast integral."""
    precisions = capacity.shapley()
    squares = np.random.default_rng(0).standard_normal((draws, capacity.dim)) ** 2
    ratios = np.exp((squares.sum(axis=1) - capacity.choquet(squares / precisions)) / 2)
    return np.log(ratios.mean()) + np.log(2 * np.pi / precisions).sum() / 2


def quadrature(capacity):
    """log K from one orthant, to a tolerance of only 1e-4, which favours it."""
    values = capacity.values.tolist()

    def density(*x):
        total, above = 0.0, 0
        for j in sorted(range(len(x)), key=x.__getitem__, reverse=True):
            total += x[j] ** 2 * (values[above | 1 << j] - values[above])
            above |= 1 << j
        return np.exp(-total / 2)

    orthant = integrate.nquad(density, [(0, np.inf)] * capacity.dim, opts={"epsabs": 1e-4, "epsrel": 1e-4})[0]
    return np.log(2**capacity.dim * orthant)


def constants():
    twelve, three, sixteen = capacity_of(12), capacity_of(3), capacity_of(16)
    (ours, found), (theirs, rough) = best_time(lambda: constant(twelve)), best_time(lambda: importance_sampling(twelve))
    np.testing.assert_allclose(found, rough, atol=0.01)
    yield Timing("Constant, d = 12", "importance sampling, 10⁶ draws", ours, theirs, 10)

    (ours, found), (theirs, rough) = best_time(lambda: constant(three)), best_time(lambda: quadrature(three))
    np.testing.assert_allclose(found, rough, atol=1e-3)
    yield Timing("Constant, d = 3", "scipy.integrate.nquad, to 1e-4", ours, theirs, 1000)

    tracemalloc.start()
    law = ims.ChoquetNormal(np.zeros(16), sixteen)
    law.logpdf(law.rvs(1000, rng=0)), law.entropy()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_array_less(peak, 2e9)
    ours, theirs = best_time(lambda: constant(sixteen))[0], best_time(lambda: importance_sampling(sixteen))[0]
    job = f"Constant, d = 16 (peak {peak / 1e6:.0f} MB with draws and moments; the limit is 2 GB)"
    yield Timing(job, "importance sampling, 10⁶ draws", ours, theirs)


def densities_and_draws():
    rng, capacity = np.random.default_rng(0), capacity_of(5)
    mean, root, x = rng.normal(size=5), rng.normal(size=(5, 5)), rng.normal(size=(1_000_000, 5))
    precision = root @ root.T + np.eye(5)
    normal = stats.multivariate_normal(mean, np.linalg.inv(precision))
    theirs, expected = best_time(lambda: normal.logpdf(x))
    counting = ims.ChoquetNormal(mean, ims.Capacity.from_weights(np.ones(5)), precision)
    np.testing.assert_allclose(counting.logpdf(x), expected)
    ours = best_time(lambda: ims.ChoquetNormal(mean, capacity, precision).logpdf(x))[0]
    yield Timing("logpdf of 10⁶ points, d = 5", "scipy.stats.multivariate_normal", ours, theirs, 1 / 3)

    ours, draws = best_time(lambda: ims.ChoquetNormal(mean, capacity, precision).rvs(100_000, rng=0))
    z = (draws - mean) @ np.linalg.cholesky(precision)
    np.testing.assert_array_less(1e-4, stats.kstest(capacity.choquet(z * z), stats.chi2(5).cdf).pvalue)
    theirs = best_time(lambda: normal.rvs(100_000, random_state=rng))[0]
    yield Timing("10⁵ draws, d = 5", "scipy.stats.multivariate_normal", ours, theirs, 1 / 100)


def run():
    yield from constants()
    yield from densities_and_draws()
