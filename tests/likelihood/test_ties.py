from collections import Counter

import numpy as np
import pytest

from imprecise_stats.likelihood.ties import tally


@pytest.mark.parametrize("size", [300, 40_000])
@pytest.mark.parametrize("weighted", [False, True])
def test_a_tally_keeps_every_rows_weight(size, weighted):
    rng = np.random.default_rng(size)
    lower = np.where(rng.random(size) < 0.05, rng.normal(size=size), rng.zipf(2, size) - 1.0) * rng.choice(
        [-1, 1], size
    )
    upper, weight = lower + rng.choice([0, 1, np.inf], size), rng.integers(1, 4, size) * 1.0 if weighted else None
    rows, counts = tally([lower, upper], weight)

    def totals(some, shares):
        found = Counter()
        for low, high, share in zip(lower[some], upper[some], shares, strict=True):
            found[low, high] += share
        return found

    assert len(rows) < size / 2
    assert totals(rows, counts) == totals(slice(None), weight if weighted else np.ones(size))


def test_distinct_rows_are_left_alone():
    assert tally([np.arange(1000.0), np.arange(1000.0)], None) is None
