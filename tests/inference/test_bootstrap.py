import numpy as np
import pytest
from scipy import stats

import imprecise_stats as ims
from imprecise_stats.estimation.batch import batch_solver
from tests.fitting import intervals, trapezoids


def test_counts_are_resampled_as_observations():
    values, counts = np.array([1.0, 2, 4, 9]), np.array([30, 50, 15, 5])
    resampled = ims.fit(ims.Intervals(values, values, counts), method="censored").bootstrap(3000, rng=0)
    assert resampled.bse["loc"] == pytest.approx(np.repeat(values, counts).std() / 10, rel=0.05)
    assert list(resampled.conf_int(0.1).loc["loc"]) == pytest.approx(np.quantile(resampled.params["loc"], [0.05, 0.95]))


def test_resamples_without_an_estimate_are_counted_at_any_n_jobs():
    result = ims.fit([1, 2, 3], method="censored")
    serial, parallel = result.bootstrap(900, rng=1), result.bootstrap(900, rng=1, n_jobs=2)
    assert stats.binomtest(serial.n_failed, 900, 1 / 9).pvalue > 0.001
    assert len(serial.params) == 900 - serial.n_failed
    assert serial.params.equals(parallel.params)


@pytest.mark.parametrize(
    ("family", "fixed"),
    [(name, None) for name in ("norm", "weibull_min", "expon", "gamma", "beta", "invgamma")]
    + [("lognorm", {"scale": 2})],
)
def test_the_batch_gives_each_resamples_own_fit(family, fixed):
    lower, upper = intervals(family, 30)
    upper[:3], upper[3:6], upper[6] = np.inf, lower[3:6], lower[6] * (1 + 1e-9 * np.sign(lower[6]))
    data, counts = ims.Intervals(lower, upper), np.random.default_rng(0).multinomial(30, [1 / 30] * 30, 8).astype(float)
    result = ims.fit(data, family, method="censored", fixed=fixed)
    fits = batch_solver(result.problem, result.estimate.params, 1000)(counts)
    # A resample that a batch leaves to the ordinary solver is None.
    assert fits.count(None) <= 2
    for found, weights in zip(fits, counts, strict=True):
        own = ims.fit(data.with_weights(weights), family, method="censored", fixed=fixed)
        assert found is None or found == pytest.approx(own.dist.kwds, rel=1e-6)


def test_a_fuzzy_observation_is_resampled_whole():
    data = ims.FuzzyIntervals.trapezoidal(*trapezoids("norm", 2))
    resampled = ims.fit(data, method="robust", cuts=5).bootstrap(60, rng=0)
    assert resampled.params["loc"].round(9).nunique() == 3


def test_fractional_counts_are_refused():
    with pytest.raises(ValueError, match=r"row 1 is 0\.5"):
        ims.fit(ims.Intervals([1, 3, 5], [2, 4, 6], [1, 0.5, 2]), method="robust").bootstrap(10)
