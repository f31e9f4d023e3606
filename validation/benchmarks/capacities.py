"""Choquet integrals of many rows."""

import numpy as np

import imprecise_stats as ims

from .harness import Timing, best_time


def by_sorting(values, x):
    """The textbook formula, vectorised."""
    order = np.argsort(-x, axis=1)
    gaps = -np.diff(np.take_along_axis(x, order, axis=1), append=0)
    return (gaps * values[np.cumsum(1 << order, axis=1)]).sum(axis=1)


def run():
    rng = np.random.default_rng(0)
    for rows, d in (1_000_000, 8), (1_000_000, 3), (100_000, 16):
        capacity, x = ims.Capacity.from_distortion(rng.random(d), np.sqrt), rng.random((rows, d))
        job = f"{rows:,} Choquet integrals, d = {d}"
        ours, found = best_time(lambda capacity=capacity, x=x: capacity.choquet(x))
        theirs, expected = best_time(lambda capacity=capacity, x=x: by_sorting(capacity.values, x))
        np.testing.assert_allclose(found, expected, rtol=1e-12)
        if d == 8:
            yield Timing(job, "numpy.argsort alone", ours, best_time(lambda x=x: np.argsort(x, axis=1))[0], 1 / 3)
        yield Timing(job, "the sorting formula in NumPy", ours, theirs)
