import numpy as np
import pytest
from scipy import stats

import imprecise_stats as ims

EDGES, COUNTS = np.array([0, 1, 2, 4, 8, 16, np.inf]), np.array([12, 30, 41, 22, 0, 3])


def test_g_statistic_is_scipys():
    result = ims.fit(ims.Intervals.from_bins(EDGES, COUNTS), "gamma", method="censored")
    expected = COUNTS.sum() * np.diff(result.dist.cdf(EDGES))
    assert result.gof()[:2] == pytest.approx(
        tuple(stats.power_divergence(COUNTS, expected, ddof=2, lambda_=0)), rel=1e-6
    )


def test_one_row_an_observation_is_the_same_table():
    table = ims.Intervals.from_bins(EDGES[:5], COUNTS[:4])
    rows = ims.Intervals(np.repeat(table.lower, COUNTS[:4]), np.repeat(table.upper, COUNTS[:4]))
    assert ims.fit(rows, method="censored").gof() == pytest.approx(ims.fit(table, method="censored").gof())


@pytest.mark.parametrize(
    ("lower", "upper", "method", "words"),
    [
        ([0, 1, 2, 3], [1, 2, 3, 4], "robust", "does not estimate"),
        ([0, 1, 2, 3], [1, 2.5, 3, 4], "censored", "overlap"),
        ([0, 1, 2, 3], [1, 1, 3, 4], "censored", "exact"),
        ([0, 1, 2], [1, 2, 3], "censored", "no degree of freedom"),
    ],
)
def test_other_data_is_pointed_to_the_plot(lower, upper, method, words):
    with pytest.raises(ValueError, match=f"{words}.*probability plot"):
        ims.fit(ims.Intervals(lower, upper), method=method).gof()
