import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import imprecise_stats as ims
from imprecise_stats.estimation.batch import batch_solver
from imprecise_stats.inference.bootstrap import Bootstrap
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


def test_resamples_without_an_estimate_count_against_each_tail():
    draws = Bootstrap(pd.DataFrame({"loc": np.arange(991.0)}), 10)
    padded = [np.r_[np.full(10, -1e9), draws.params["loc"]], np.r_[draws.params["loc"], np.full(10, 1e9)]]
    assert list(draws.conf_int().loc["loc"]) == pytest.approx(list(map(np.quantile, padded, [0.025, 0.975])))
    assert (draws.reason, draws.conf_int().attrs["reason"]) == ("", "")
    assert draws.conf_int(0.01).isna().all(axis=None)
    assert "10 of 1,001" in draws.conf_int(0.01).attrs["reason"]


def test_many_failures_give_no_limits():
    draws = ims.fit(ims.Intervals.parse(["<1"] * 8 + ["2", "5"]), "lognorm", method="censored").bootstrap(200, rng=0)
    assert draws.conf_int().isna().all(axis=None)
    assert draws.bse.isna().all()
    assert f"{draws.n_failed} of 200" in draws.reason
    assert Bootstrap(pd.DataFrame({"loc": []}), 1).conf_int().isna().all(axis=None)


@pytest.mark.parametrize(
    "seed",
    [
        np.random.RandomState,
        np.random.SeedSequence,
        lambda number: np.random.default_rng(np.random.RandomState(number)),
    ],
)
def test_every_kind_of_seed_repeats_its_draws(seed):
    result = ims.fit([1, 2, 4, 7, 9, 15], method="censored")
    first, again, other = (result.bootstrap(20, rng=seed(number)).params for number in (3, 3, 4))
    assert first.equals(again)
    assert not first.equals(other)


def test_a_backend_that_cannot_stream_gives_the_same_draws():
    result = ims.fit([1, 2, 4, 7, 9, 15], method="censored")
    with joblib.parallel_config(backend="multiprocessing"):
        draws = result.bootstrap(200, rng=0, n_jobs=None)
    assert draws.params.equals(result.bootstrap(200, rng=0).params)
