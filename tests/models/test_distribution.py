import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import imprecise_stats as ims

DATA = ims.Intervals([0, 1, 3, 6], [4, 1.5, 3.2, 7])


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({}, TypeError, "Give `method`(?s:.*)optimistic"),
        ({"method": "mle"}, ValueError, "different questions"),
        ({"method": "robust", "fuzzy": "mean"}, ValueError, "aumann"),
        ({"method": "robust", "fuzzy": "mean_likelihood"}, ValueError, "cuts"),
        ({"method": "robust", "fixed": {"loc": 0, "scale": 1}}, ValueError, "nothing to fit"),
        ({"method": "robust", "truncation": (0, 9)}, ValueError, "censored method only"),
        ({"method": "censored", "truncation": 3}, TypeError, "pair"),
        ({"method": "censored", "truncation": (2, None)}, ValueError, r"\[1, 1.5\] in row 1"),
        ({"method": "censored", "truncation": ([0, 0], None)}, ValueError, "2 limits for 4 rows"),
    ],
)
def test_bad_options(options, error, words):
    with pytest.raises(error, match=words):
        ims.fit(DATA, **options)


def test_other_libraries_containers():
    values = np.random.default_rng(0).normal(size=50)
    bins = pd.cut(values, np.arange(-4, 5))
    expected = ims.fit(ims.Intervals(np.floor(values), np.ceil(values)), method="censored").llf
    assert ims.fit(bins, stats.norm, method="censored").llf == pytest.approx(expected)
    censored = stats.CensoredData.interval_censored(np.floor(values), np.ceil(values))
    assert ims.fit(censored, method="censored").llf == pytest.approx(expected)
    with pytest.raises(TypeError, match="order"):
        ims.ImpreciseDistribution("norm").worst_case(censored, {"loc": 0, "scale": 1})


def test_selection_keeps_the_rows_places():
    result = ims.fit(DATA.with_weights([1, 0, 1, 1]), method="robust")
    np.testing.assert_array_equal(result.selection, [0, np.nan, 3.2 if result.params["loc"] < 3.1 else 3, 7])


def test_a_tuned_fit_loads_nothing_heavy():
    script = "import sys, imprecise_stats as ims; ims.fit([1, 2, 4], 'gamma', method='robust'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"scipy.stats", "statsmodels", "cvxpy", "matplotlib"} & set(loaded)
