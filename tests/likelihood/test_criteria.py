import mpmath
import numpy as np
import pytest
from scipy import special, stats

import imprecise_stats as ims
from tests.fitting import intervals, terms, trapezoids, truth

UNIT = {"loc": 0, "scale": 1}


@pytest.mark.parametrize(
    ("low", "high"), [(0.3, 0.3 + 2e-16), (1, 1 + 1e-9), (2, 2.001), (40, 41), (-41, -40), (-9, 9), (300, 300.00001)]
)
def test_normal_probability_against_mpmath(low, high):
    with mpmath.workdps(60):
        side = -1 if low > 0 else 1
        expected = float(mpmath.log(abs(mpmath.ncdf(side * high) - mpmath.ncdf(side * low))))
    found = ims.ImpreciseDistribution("norm").censored_loglik(ims.Intervals([low], [high]), UNIT)
    assert found == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize("family", ["gamma", "chi2"])
@pytest.mark.parametrize(
    ("shape", "low", "high"), [(2, 1500, 1600), (200, 0.5, 1), (0.02, 1e-60, 1e-30), (3, 2, 2 + 1e-11)]
)
def test_gamma_probability_against_mpmath(family, shape, low, high):
    with mpmath.workdps(50):
        ends = [(end, mpmath.inf) if low > 1000 else (0, end) for end in (low, high)]
        first, second = (mpmath.gammainc(shape, *pair, regularized=True) for pair in ends)
        expected = float(mpmath.log(abs(first - second)))
    params = {"a": shape, "scale": 1} if family == "gamma" else {"df": 2 * shape, "scale": 0.5}
    found = ims.ImpreciseDistribution(family).censored_loglik(ims.Intervals([low], [high]), params)
    assert found == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    ("family", "params"),
    [
        ("beta", {"a": 0.5, "b": 0.7}),
        ("beta", {"a": 0.5, "b": 2}),
        ("beta", {"a": 1, "b": 1}),
        ("weibull_min", {"c": 0.7, "scale": 1}),
        ("triang", {"c": 0.4}),
        ("dgamma", {"a": 3, "loc": 0.47, "scale": 0.1}),
        ("uniform", {"loc": 0, "scale": 1}),
    ],
)
def test_extremes_against_a_grid(family, params):
    lower, upper = np.array([0.05, 0.2, 0.5, 0.6]), np.array([0.3, 0.45 if family == "dgamma" else 0.9, 0.95, 0.6])
    model, data, law = ims.ImpreciseDistribution(family), ims.Intervals(lower, upper), getattr(stats, family)
    grid = law.logpdf(np.linspace(lower, upper, 70001), **params)
    assert model.loglik_bounds(data, params) == pytest.approx((grid.min(0).sum(), grid.max(0).sum()), abs=1e-6)
    assert law.logpdf(model.worst_case(data, params), **params) == pytest.approx(grid.min(0), abs=1e-6)
    assert law.logpdf(model.best_case(data, params), **params) == pytest.approx(grid.max(0), abs=1e-6)


def test_a_trough_between_two_modes_is_the_worst_case():
    worst = ims.ImpreciseDistribution("dweibull").worst_case(ims.Intervals([0], [2]), {"c": 2, "loc": 0.7, "scale": 1})
    assert worst == pytest.approx([0.7])


@pytest.mark.parametrize("family", ["gamma", "weibull_min", "fisk"])
@pytest.mark.parametrize(
    ("shape", "expected"), [(0.9, (None, np.inf)), (1, (None, np.log(0.5))), (1.1, (-np.inf, None))]
)
def test_bounds_at_the_end_of_the_support(family, shape, expected):
    params = {next(iter(truth(family))): shape, "scale": 2}
    bounds = ims.ImpreciseDistribution(family).loglik_bounds(ims.Intervals([-1], [1]), params)
    for found, wanted in zip(bounds, expected, strict=True):
        assert np.isfinite(found) if wanted is None else found == pytest.approx(wanted)


def test_impossible_and_open_rows():
    model, params = ims.ImpreciseDistribution("expon"), {"scale": 1}
    assert model.loglik_bounds(ims.Intervals([-2], [-1]), params) == (-np.inf, -np.inf)
    assert model.censored_loglik(ims.Intervals([-2], [0]), params) == -np.inf
    assert model.loglik_bounds(ims.Intervals([2], [None]), params) == pytest.approx((-np.inf, -2))
    assert model.censored_loglik(ims.Intervals([-2, 1], [-1, 1], [0, 1]), params) == pytest.approx(-1)


@pytest.mark.parametrize("family", ["norm", "gumbel_r", "lognorm", "laplace"])
def test_fuzzy_integrals_against_many_cuts(family):
    a, b, c, d = trapezoids(family)
    b[0], c[1], b[2] = a[0], b[1], a[2] + 1e-7
    level = (np.arange(20000)[:, None] + 0.5) / 20000
    cuts, params = (a + level * (b - a), d - level * (d - c)), truth(family)
    model, data = ims.ImpreciseDistribution(family), ims.FuzzyIntervals.trapezoidal(a, b, c, d)
    expected = [terms(family, method, params, *cuts).mean(0).sum() for method in ("robust", "optimistic")]
    assert model.loglik_bounds(data, params) == pytest.approx(expected, abs=1e-6)
    plausibility = special.logsumexp(terms(family, "censored", params, *cuts), 0, 1 / 20000).sum()
    assert model.censored_loglik(data, params) == pytest.approx(plausibility, abs=1e-6)


@pytest.mark.parametrize(
    "corners", [(50, 51, 51, 53), (1, 1 + 1e-7, 1 + 1e-7, 1 + 3e-7), (-9, -8, -8, -7.5), (-np.inf, -np.inf, 0, 1)]
)
def test_fuzzy_normal_probability_against_mpmath(corners):
    with mpmath.workdps(1500):
        a, b, c, d = map(mpmath.mpf, corners)

        def mean_cdf(low, high):
            return (
                0
                if low == high
                else sum(s * (z * mpmath.ncdf(z) + mpmath.npdf(z)) for s, z in [(1, high), (-1, low)]) / (high - low)
            )

        expected = float(mpmath.log(mean_cdf(c, d) - mean_cdf(a, b)))
    data = ims.FuzzyIntervals.trapezoidal(*corners)
    assert ims.ImpreciseDistribution("norm").censored_loglik(data, UNIT) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("family", ["norm", "gamma", "logistic", "nakagami"])
def test_conditional_means_are_scipys(family):
    lower, upper = intervals("gamma", 8, width=2)
    lower[0], upper[1], upper[2] = -np.inf, np.inf, lower[2]
    result = ims.fit(ims.Intervals(lower, upper), family, method="censored")
    ends = zip(np.maximum(lower, result.dist.support()[0]), upper, strict=True)
    expected = [low if low == high else result.dist.expect(lb=low, ub=high, conditional=True) for low, high in ends]
    assert result.selection == pytest.approx(expected, rel=1e-6)


def test_a_tail_without_a_mean_has_an_infinite_conditional_mean():
    data = ims.Intervals([1, 2, 4, 5], [2, 3, 4, None])
    assert ims.fit(data, "t", method="censored", fixed={"df": 0.8}).selection[-1] == np.inf
