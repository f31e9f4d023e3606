import numpy as np
import pytest
from scipy import stats

import imprecise_stats as ims
from tests.fitting import METHODS, intervals
from validation import sweep


class Sech(stats.rv_continuous):
    """A density and nothing else."""

    def _pdf(self, x):
        return 1 / (np.pi * np.cosh(x))


class Stretched(stats.rv_continuous):
    def _pdf(self, x, k):
        return k * x ** (k - 1) * np.exp(-(x**k))

    def _cdf(self, x, k):
        return -np.expm1(-(x**k))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("own", "twin", "source"), [(Sech(), "hypsecant", "logistic"), (Stretched(a=0), "weibull_min", "weibull_min")]
)
def test_a_users_own_family(own, twin, source, method):
    data = ims.Intervals(*intervals(source, 30))
    found, expected = ims.fit(data, own, method=method), ims.fit(data, twin, method=method)
    assert list(found.params) == pytest.approx(list(expected.params), rel=1e-5)
    assert found.llf == pytest.approx(expected.llf, abs=1e-7)
    assert "best interior" in " ".join(found.summary().as_text().split())


def test_moving_ends_rest_on_the_rows():
    data = ims.Intervals([20, 30, 26], [24, 40, 27])
    assert list(ims.fit(data, "uniform", method="robust").params) == pytest.approx([20, 20], abs=1e-7)
    assert list(ims.fit(data, "uniform", method="optimistic").params) == pytest.approx([24, 6], abs=1e-7)
    values = stats.pareto.rvs(2.5, scale=3, size=50, random_state=0)
    result = ims.fit(values, "pareto", method="censored")
    assert list(result.params) == pytest.approx([1 / np.log(values / values.min()).mean(), values.min()], rel=1e-5)
    assert result.bse.isna().all()
    assert "no standard errors" in result.bse_reason


def test_a_freed_origin():
    values = stats.lognorm.rvs(0.5, 10, 2, size=300, random_state=0)
    result = ims.fit(values, "lognorm", method="censored", fixed={"loc": None})
    assert list(result.params) == pytest.approx(stats.lognorm.fit(values), rel=1e-4)


def test_a_whole_shape_stays_whole():
    data = ims.Intervals(*intervals("gamma", 100, params={"a": 5.4, "scale": 1}))
    best = max(range(1, 12), key=lambda a: ims.fit(data, "gamma", method="censored", fixed={"a": a}).llf)
    assert ims.fit(data, "erlang", method="censored").params["a"] == best


def test_a_large_sample_is_fitted_whole():
    lower, upper = intervals("weibull_min", 5000)
    inverse = ims.fit(ims.Intervals(1 / upper, 1 / lower), "invweibull", method="censored")
    assert inverse.llf == pytest.approx(
        ims.fit(ims.Intervals(lower, upper), "weibull_min", method="censored").llf, abs=1e-6
    )


@pytest.mark.parametrize("family", ["genlogistic", "halfcauchy", "triang", "truncexpon"])
def test_a_share_of_the_sweep(family):
    assert [verdict for _, _, verdict, _, _ in sweep.trial(family)] == ["fit"] * 3


def test_redundant_parameters_are_refused_until_one_is_held():
    values = [1.0, 2.0, 3.0, 8.0]
    with pytest.raises(ims.NoEstimateError, match="a, b, scale of loguniform can change together"):
        ims.fit(values, "loguniform", method="censored", fixed={"loc": 0})
    result = ims.fit(values, "loguniform", method="censored", fixed={"loc": 0, "scale": 1})
    assert result.params.to_numpy() == pytest.approx([1, 8], rel=1e-5)


def test_erlang_is_the_best_gamma_of_whole_shape():
    lower, upper = intervals("gamma", 60, params={"a": 7, "scale": 2})
    result = ims.fit(ims.Intervals(lower, upper), "erlang", method="robust")
    fits = {a: ims.fit(result.data, "gamma", method="robust", fixed={"a": a}).llf for a in range(1, 15)}
    assert result.params["a"] == max(fits, key=fits.get)
    assert result.loglik_bounds[1] > result.llf == pytest.approx(max(fits.values()))
