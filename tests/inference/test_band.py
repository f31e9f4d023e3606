import numpy as np
import pytest
from scipy import optimize, special, stats

import imprecise_stats as ims
from imprecise_stats.families.family import Family
from imprecise_stats.inference.band import OrderStatistics, band_size, local_level
from imprecise_stats.inference.goodness import band_test


def local_levels(below_upper, above_lower):
    """The least tail probability of any order statistic, given F at the upper ends and 1 − F at the lower ends."""
    n = below_upper.shape[-1]
    k = np.arange(1, n + 1)
    tails = special.betainc(k, n + 1 - k, below_upper), special.betainc(n + 1 - k, k, above_lower)
    return np.minimum(*tails).min(axis=-1)


@pytest.mark.parametrize("n", [1, 8, 60])
def test_the_band_has_its_size(n):
    uniforms = np.sort(np.random.default_rng(n).random((10_000, n)))
    level = local_level(0.05, n)
    assert band_size(level, n) == pytest.approx(0.05)
    assert np.mean(local_levels(uniforms, 1 - uniforms) < level) == pytest.approx(0.048, abs=0.007)


def test_counts_stand_for_rows():
    lower, counts = np.array([3.0, 1, 2, 7, 5]), np.array([400, 300, 0, 1, 900])
    table = OrderStatistics.of(ims.Intervals(lower, lower + 2, counts))
    rows = OrderStatistics.of(ims.Intervals(np.repeat(lower, counts), np.repeat(lower + 2, counts)))
    np.testing.assert_equal(table.band(0.01), rows.band(0.01))
    assert (table.upper_ranks.tolist(), table.lower_ranks.tolist()) == ([300, 700, 1600, 1601], [1, 301, 701, 1601])


@pytest.mark.parametrize(
    ("name", "fixed"),
    [
        ("norm", {}),
        ("logistic", {"loc": 3}),
        ("gumbel_r", {"scale": 1}),
        ("t", {"df": 4}),
        ("rayleigh", {}),
        ("expon", {}),
        ("expon", {"loc": None}),
        ("lognorm", {"loc": -1}),
        ("weibull_min", {"c": 2}),
        ("fisk", {"scale": 3}),
        ("gamma", {}),
        ("gamma", {"a": 3}),
        ("gamma", {"scale": 1}),
        ("gamma", {"loc": None}),
        ("lognorm", {"loc": None}),
        ("lognorm", {"loc": None, "scale": 3}),
        ("weibull_min", {"loc": None}),
    ],
)
def test_the_level_is_the_best_that_a_direct_search_finds(name, fixed):
    shares = (np.arange(30) + 0.5) / 30
    lower = np.r_[stats.gamma.ppf(shares, 6, scale=0.25), stats.gamma.ppf(shares, 40, scale=0.125)]
    lower, upper = np.sort(lower), np.sort(lower) + 0.05
    family = Family.of(name, fixed)

    def params(x):
        if len(x) < 3:
            return family.fixed | {n: v if n == "loc" else np.exp(v) for n, v in zip(family.free, x, strict=True)}
        # The median and the interquartile range, unlike `loc` and `scale`, leave no narrow ridge to follow.
        first, median, third = family.scipy.ppf([0.25, 0.5, 0.75], np.exp(x[0]))
        scale = np.exp(3 * x[2]) / (third - first)
        return {family.free[0]: np.exp(x[0]), "loc": 10 * x[1] - scale * median, "scale": scale}

    def loss(x):
        dist = family.scipy(**params(x))
        return -np.log(local_levels(dist.cdf(upper), dist.sf(lower)) + 1e-300)

    best = optimize.OptimizeResult(x=min(np.random.default_rng(0).uniform(-1, 1, (60, len(family.free))), key=loss))
    for _ in range(6):
        best = optimize.minimize(loss, best.x, method="Nelder-Mead", options={"maxfev": 300, "fatol": 1e-3})
    found = band_test(OrderStatistics.of(ims.Intervals(lower, upper)), family, params(np.ones(len(family.free))))
    assert np.exp(-best.fun) <= found.statistic <= 1.05 * np.exp(-best.fun)
    assert found.pvalue == band_size(found.statistic, 60) < 1


@pytest.mark.parametrize("shape", [0.05, 4, 3000, 1e12])
def test_a_true_gamma_is_found_among_many_rows_from_a_poor_guess(shape):
    edges = stats.gamma.ppf(np.linspace(0, 1, 21), shape)
    ends = OrderStatistics.of(ims.Intervals.from_bins(edges, np.full(20, 10**6)))
    assert band_test(ends, Family.of("gamma"), {"a": 1, "loc": 0, "scale": 1}).pvalue == 1


@pytest.mark.parametrize("method", ["robust", "optimistic"])
def test_coarsening_that_follows_the_values_does_not_reject_their_family(method):
    rng = np.random.default_rng(0)
    x = stats.norm.ppf((np.arange(2000) + 0.5) / 2000)
    data = ims.Intervals(x, x + rng.exponential(3, 2000) * (x > 0))
    assert ims.fit(data, method=method).gof().pvalue == 1
    assert ims.fit(data, method="censored").gof().pvalue < 0.01


def test_fuzzy_rows_count_by_their_supports():
    x = np.random.default_rng(1).lognormal(size=80)
    data = ims.FuzzyIntervals.triangular(x - 0.1, x, x + 0.1)
    found = ims.fit(data, method="censored").gof()
    assert found == ims.fit(data.support(), method="robust").gof()
    assert (found.test, found.df, found.pvalue < 0.05) == ("band test", None, True)


@pytest.mark.parametrize("family", ["weibull_min", "gamma"])
def test_a_shape_that_the_fit_holds_at_its_limit_is_free_in_the_test(family):
    x = getattr(stats, family).ppf((np.arange(300) + 0.5) / 300, 5)
    result = ims.fit(ims.Intervals(np.r_[0, x[1:]], 1.01 * x), family, method="robust")
    assert result.params.iloc[0] == 1
    assert result.gof().pvalue == 1
