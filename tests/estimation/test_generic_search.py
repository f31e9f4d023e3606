"""Generic families on samples with several maxima, with none, or with one that is hard to reach."""

import numpy as np
import pytest
from scipy import optimize, stats

import imprecise_stats as ims
from imprecise_stats.families.generic import ScipyStandard
from tests.fitting import search

FREE = {"loc": None, "scale": None}


def refusal(data, family, method="censored", **options):
    with pytest.raises(ims.NoEstimateError) as caught:
        ims.fit(data, family, method=method, **options)
    return caught.value


@pytest.mark.parametrize("seed", range(6))
def test_a_triangles_mode_is_the_best_of_the_values(seed):
    values = stats.triang.rvs(0.4, size=40, random_state=seed)
    best = max(stats.triang.logpdf(values, mode).sum() for mode in [0, *values, 1])
    assert ims.fit(values, "triang", method="censored").llf == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_an_optimistic_triangle_beats_a_fine_grid(seed):
    lower = 0.97 * stats.triang.rvs(0.6, size=25, random_state=seed)
    modes = np.r_[np.linspace(0, 1, 2001), lower, lower + 0.02][:, None]
    best = stats.triang.logpdf(np.clip(modes, lower, lower + 0.02), modes).sum(axis=1).max()
    assert ims.fit(ims.Intervals(lower, lower + 0.02), "triang", method="optimistic").llf > best - 1e-6


@pytest.mark.parametrize("seed", [3, 4, 11])
def test_a_free_triangle_passes_over_a_neighbouring_value(seed):
    values = np.sort(stats.triang.rvs(0.4, size=60, random_state=seed))

    def loss(gaps, mode):
        low, high = values[0] - np.exp(gaps[0]), values[-1] + np.exp(gaps[1])
        return -stats.triang.logpdf(values, (mode - low) / (high - low), low, high - low).sum()

    best = max(-optimize.minimize(loss, [-3, -3], args=(mode,)).fun for mode in values[10:45])
    assert ims.fit(values, "triang", method="censored", fixed=FREE).llf == pytest.approx(best, abs=1e-5)


def test_a_triangle_can_have_its_mode_at_an_end():
    values = np.array([0.7, 0.8, 1.0, 1.3, 1.9, 2.7])
    right = optimize.minimize_scalar(lambda w: -stats.triang.logpdf(values, 0, 0.7, w).sum(), bounds=(2, 5))
    result = ims.fit(values, "triang", method="censored", fixed=FREE)
    assert list(result.params) == pytest.approx([0, 0.7, right.x], abs=1e-4)


def test_a_narrow_cauchy_finds_the_largest_cluster():
    values = np.r_[np.linspace(0, 0.05, 5), 4, 6, 8, 10, 12, 14, 16]
    grid = np.linspace(-1, 17, 18001)
    best = grid[stats.cauchy.logpdf(values, grid[:, None], 0.05).sum(axis=1).argmax()]
    result = ims.fit(values, "cauchy", method="censored", fixed={"scale": 0.05})
    assert result.params["loc"] == pytest.approx(best, abs=1e-3)


def test_a_peak_at_a_small_jump_is_found():
    with np.errstate(all="ignore"):
        peaks = ScipyStandard(stats.ksone, (988.0,)).peaks(0)
    assert min(abs(988 * peak - 1) for peak in peaks) < 1e-9


def test_a_light_tail_sends_a_lomax_to_the_exponential():
    values = np.array([1.0, 1.5, 2.5, 3.0, 4.5])
    error = refusal(values, "lomax")
    assert error.cause == "divergence"
    limit = stats.expon.logpdf(values, scale=values.mean()).sum()
    assert stats.lomax.logpdf(values, **error.reached).sum() == pytest.approx(limit, abs=1e-4)


@pytest.mark.parametrize(("family", "limit"), [("gamma", "norm"), ("weibull_min", "gumbel_l")])
def test_a_left_skew_sends_a_free_origin_far_down(family, limit):
    """On the way, `loc` and `scale` have to follow the shape along a ridge that grows ever narrower."""
    values = -np.exp(np.random.default_rng(0).normal(size=15))
    error = refusal(values, family, fixed={"loc": None})
    assert error.cause == "divergence"
    reached = getattr(stats, family).logpdf(values, **error.reached).sum()
    assert reached == pytest.approx(ims.fit(values, limit, method="censored").llf, abs=0.02)


def test_a_maximum_below_a_limit_of_the_family_is_no_estimate():
    values = np.array([0.0, 0.1, 0.15, 0.2, 1.2, 1.5, 1.7, 1.8, 2.0, 2.1, 2.3, 2.4, 2.6, 2.9, 3.3])
    interior, _ = search(lambda p: stats.skewnorm.logpdf(values, **p).sum(), {"a": -1.0, "loc": 2.2, "scale": 1.2})
    half_normal = stats.halfnorm.logpdf(values, scale=np.sqrt(np.mean(values**2))).sum()
    error = refusal(values, "skewnorm")
    assert error.cause == "divergence"
    assert stats.skewnorm.logpdf(values, **error.reached).sum() > max(interior, half_normal) - 1e-3


@pytest.mark.parametrize(("family", "twin", "offset"), [("invgamma", "gamma", 3e3), ("invweibull", "weibull_min", 1e6)])
def test_a_large_shape_is_reached_or_said_to_be_beyond_precision(family, twin, offset):
    lower = np.random.default_rng(0).normal(size=15).round(2)
    right = ims.fit(ims.Intervals(1 / (offset + 0.5 + lower), 1 / (offset + lower)), twin, method="censored")
    found = ims.fit(ims.Intervals(offset + lower, offset + 0.5 + lower), family, method="censored")
    assert found.llf == pytest.approx(right.llf, abs=1e-4)
    assert refusal(ims.Intervals(1e10 + lower, 1e10 + 0.5 + lower), family).cause == "precision"


def test_any_shape_can_be_evaluated():
    found = ims.ImpreciseDistribution("lomax").censored_loglik([2.0], {"c": 1e12, "scale": 1e12})
    assert found == pytest.approx(-2)


def test_a_tail_that_overflows_adds_no_probability():
    """Where x ** c overflows, SciPy's burr12 has a distribution function of 1, which favours the widest row."""
    with np.errstate(all="ignore"):
        assert ScipyStandard(stats.burr12, (2000.0, 0.002)).loses_tail(np.array([1.5]))
        assert not ScipyStandard(stats.burr12, (2000.0, 1.0)).loses_tail(np.array([1.5]))
    # These rows lead towards a Pareto distribution, and the overflow comes before the criterion has levelled off.
    with pytest.raises(ims.ConvergenceError):
        ims.fit(ims.Intervals([1.0, 1.4], [1.05, 1.5]), "burr12", method="censored")


def test_a_steep_density_at_an_end_is_no_pole():
    lower = 1 + np.array([1, 2, 4, 9]) * 1e-5
    result = ims.fit(ims.Intervals(lower, lower + 5e-6), "pareto", method="optimistic")
    values = np.maximum(lower, lower[0] + 5e-6)
    assert list(result.params) == pytest.approx([1 / np.log(values / values[0]).mean(), values[0]], rel=1e-4)


def test_a_density_that_underflows_gives_no_estimate():
    class Normal(stats.rv_continuous):
        def _pdf(self, x):
            return np.exp(-x * x / 2) / np.sqrt(2 * np.pi)

    # At the maximum the last value is 100 standard deviations out.
    data = ims.Intervals([-1, 1, 1e4], [-1, 1, 1e4], [5000, 5000, 1])
    assert refusal(data, Normal()).cause == "precision"


@pytest.mark.parametrize("method", ["censored", "robust"])
def test_a_pole_at_a_moving_end_is_no_estimate(method):
    values = 2 + stats.weibull_min.rvs(0.5, size=20, random_state=0)
    assert refusal(values, "weibull_min", method, fixed={"loc": None}).cause == "unbounded"


@pytest.mark.parametrize(("family", "fixed"), [("uniform", {"scale": 2}), ("pareto", None)])
def test_rows_that_no_support_can_hold(family, fixed):
    assert refusal([-1.0, 2.0, 3.0], family, fixed=fixed).cause == "support"


def test_a_search_that_finds_no_start_does_not_refuse():
    class Gapped(stats.rv_continuous):
        def _pdf(self, x):
            return np.where(np.abs(np.abs(x) - 1) < 1e-3, 250.0, 0.0)

    # It has a maximum, with one value in each narrow part.
    with pytest.raises(ims.ConvergenceError):
        ims.fit([0.0, 1.0], Gapped(), method="censored")


def test_a_whole_shape_may_be_large():
    values = stats.gamma.rvs(2e4, size=30, random_state=0)
    shape = ims.fit(values, "gamma", method="censored").params["a"]
    assert ims.fit(values, "erlang", method="censored").params["a"] == pytest.approx(shape, rel=1e-3)


def test_a_whole_shape_is_refused_for_its_true_cause():
    assert refusal([2.0, 2.0], "erlang").cause == "shared_point"
    assert refusal([0.0, 1.0, 3.0], "erlang", fixed={"a": 2}).cause == "support"


def test_a_value_of_zero_leaves_erlang_the_exponential():
    assert list(ims.fit([0.0, 1.0, 5.0], "erlang", method="censored").params) == pytest.approx([1, 2])
