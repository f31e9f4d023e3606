import numpy as np
import pytest
from scipy import special

import imprecise_stats as ims
from tests.fitting import METHODS, search, terms, trapezoids


def cuts(corners, levels):
    a, b, c, d = corners
    return a + levels[:, None] * (b - a), d - levels[:, None] * (d - c)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("family", ["norm", "laplace", "gumbel_l", "weibull_min", "beta", "invgamma"])
def test_all_levels_are_the_limit_of_many_cuts(family, method):
    corners, count = trapezoids(family, 6), 300 if method == "censored" else 4000
    lower, upper = cuts(corners, (np.arange(count) + 0.5) / count)
    dense = ims.EvidentialIntervals(
        np.tile(np.arange(6), count), lower.ravel(), upper.ravel(), np.full(lower.size, 1 / count)
    )
    expected, found = (
        ims.fit(data, family, method=method) for data in (dense, ims.FuzzyIntervals.trapezoidal(*corners))
    )
    assert found.llf == pytest.approx(expected.llf, abs=2e-5)
    quantiles = [fit.dist.ppf([0.2, 0.8]) for fit in (found, expected)]
    assert np.abs(quantiles[0] - quantiles[1]).max() < 2e-4 * np.ptp(quantiles[0])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("family", ["norm", "gamma"])
def test_the_same_shapes_by_their_cuts_and_with_counts(family, method):
    corners, levels, counts = trapezoids(family), np.array([0, 0.3, 0.4, 1]), np.arange(12) % 3
    shaped = ims.FuzzyIntervals.from_cuts(levels, *(ends.T for ends in cuts(corners, levels)), counts)
    repeated = ims.FuzzyIntervals.trapezoidal(*(np.repeat(corner, counts) for corner in corners))
    found, expected = (ims.fit(data, family, method=method) for data in (shaped, repeated))
    assert list(found.params) == pytest.approx(list(expected.params), rel=2e-4)
    assert found.llf == pytest.approx(expected.llf, abs=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_crisp_shapes_are_intervals(method):
    a, _, _, d = trapezoids("lognorm")
    d[:3] = a[:3]
    found, expected = (
        ims.fit(data, "lognorm", method=method)
        for data in (ims.FuzzyIntervals.trapezoidal(a, a, d, d), ims.Intervals(a, d))
    )
    assert list(found.params) == pytest.approx(list(expected.params), rel=1e-7)


def test_many_symmetric_triangles_on_a_grid():
    mode = np.random.default_rng(0).normal(0.1, 1, 5000).round()
    found = ims.fit(ims.FuzzyIntervals.triangular(mode - 1, mode, mode + 1), method="robust").params
    assert found["loc"] == pytest.approx(0, abs=1e-12)
    assert found["scale"] ** 2 == pytest.approx(np.mean(mode**2 + np.abs(mode) + 1 / 3))


@pytest.mark.parametrize("method", ["robust", "optimistic"])
def test_a_triangle_may_start_where_the_density_is_zero(method):
    corners = [np.array(corner, float) for corner in ([0, 2, 4, 7], [1, 3, 5, 9], [1, 3, 5, 9], [2, 4, 7, 12])]
    result = ims.fit(ims.FuzzyIntervals.trapezoidal(*corners), "lognorm", method=method)
    root = (np.arange(4000) + 0.5) / 4000
    lower, upper = cuts(corners, root**3)

    def criterion(params):
        return (3 * root**2 @ terms("lognorm", method, params, lower, upper)).sum() / 4000

    assert result.llf == pytest.approx(criterion(dict(result.params)), abs=1e-5)
    assert search(criterion, result.params)[0] <= result.llf + 1e-5


@pytest.mark.parametrize("method", ["robust", "optimistic"])
def test_mean_likelihood(method):
    corners = trapezoids("gumbel_r")
    data, (lower, upper) = ims.FuzzyIntervals.trapezoidal(*corners), cuts(corners, np.arange(1, 6) / 5)
    result = ims.fit(data, "gumbel_r", method=method, fuzzy="mean_likelihood", cuts=5)

    def criterion(params):
        return special.logsumexp(terms("gumbel_r", method, params, lower, upper).sum(1), b=0.2)

    assert search(criterion, result.params)[0] == pytest.approx(result.llf, abs=1e-7)
    assert result.llf in result.loglik_bounds
    assert result.model.loglik_bounds(data, result.params, fuzzy="mean_likelihood", cuts=5) == pytest.approx(
        result.loglik_bounds
    )
    assert result.bse.isna().all()
    assert "no standard errors" in " ".join(result.summary().as_text().split())


def test_one_fit_for_each_cut():
    data = ims.FuzzyIntervals.triangular([0, 1], [1, 3], [3, 4])
    table = ims.ImpreciseDistribution("norm").fit_cuts(data, [0, 1], method="optimistic")
    assert "share" in table.loc[0, "reason"]
    assert list(table.loc[1, ["loc", "scale"]]) == pytest.approx([2, 1])


def test_evidential_points():
    with pytest.raises(ValueError, match="row 1 mixes"):
        ims.fit(ims.EvidentialIntervals([0, 1, 1], [0, 2, 3], [1, 2, 5], [1, 0.5, 0.5]), method="censored")
    values, params = np.array([0.0, 1, 4, 6]), {"loc": 2, "scale": 3}
    data = ims.EvidentialIntervals([0, 0, 1, 1], values, values, [0.2, 0.8, 0.5, 0.5])
    densities = np.exp(terms("norm", "censored", params, values, values)) * data.mass
    assert ims.ImpreciseDistribution("norm").censored_loglik(data, params) == pytest.approx(
        np.log(densities.reshape(2, 2).sum(1)).sum()
    )
