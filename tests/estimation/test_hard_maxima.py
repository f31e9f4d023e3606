"""Maxima that a solver can miss, refuse or overrun."""

import json
from pathlib import Path

import mpmath
import numpy as np
import pytest
from scipy import optimize, stats

import imprecise_stats as ims
from imprecise_stats.families.shaped import LogGamma
from tests.fitting import search, terms

CASES = json.loads((Path(__file__).parents[1] / "cases" / "faults.json").read_text())


def cases(kind):
    chosen = [case for case in CASES if case["kind"] == kind]
    return pytest.mark.parametrize("case", chosen, ids=[case["id"] for case in chosen])


def fit_case(case):
    data = ims.Intervals(case["lower"], case["upper"], case.get("weights"))
    options = {name: case[name] for name in ("method", "fixed", "truncation") if name in case}
    if "design" in case:
        return ims.ImpreciseRegression(data, case["design"], case["family"]).fit(**options)
    return ims.fit(data, case["family"], **options)


def cause(*arguments, method="censored", **options):
    with pytest.raises(ims.NoEstimateError) as refusal:
        ims.fit(*arguments, method=method, **options)
    return refusal.value.cause


@cases("maximum")
def test_known_maxima(case):
    result = fit_case(case)
    assert result.llf == pytest.approx(case["expect"]["llf"], abs=1e-6)
    assert list(result.params) == pytest.approx(case["expect"]["params"], rel=1e-4)


@pytest.mark.parametrize("seed", range(30))
def test_two_detects_always_have_a_maximum(seed):
    rng = np.random.default_rng(seed)
    upper = np.r_[np.ones(rng.integers(6, 60)), 1 + rng.uniform(0.05, 0.6, 2)]
    lower = np.where(upper == 1, 0, upper)
    result = ims.fit(ims.Intervals(lower, upper), "lognorm", method="censored")
    best = search(lambda params: terms("lognorm", "censored", params, lower, upper).sum(), {"s": 0.5, "scale": 0.6})[0]
    assert result.llf == pytest.approx(best, abs=1e-7)


@pytest.mark.parametrize("seed", range(12))
def test_a_truncated_normal_has_a_maximum_just_if_it_varies_less_than_an_exponential(seed):
    excess = np.random.default_rng(seed).exponential(size=25)
    if excess.std() >= excess.mean():
        assert cause(excess + 3, "norm", truncation=(3, None)) == "divergence"
        return
    fitted = ims.fit(excess + 3, "norm", method="censored", truncation=(3, None)).dist
    seen = stats.truncnorm((3 - fitted.mean()) / fitted.std(), np.inf, fitted.mean(), fitted.std())
    assert (seen.mean() - 3, seen.std()) == pytest.approx((excess.mean(), excess.std()), rel=1e-4)


@pytest.mark.parametrize("family", ["lognorm", "fisk", "weibull_min", "gamma"])
def test_a_tail_too_heavy_for_a_truncated_family_is_refused(family):
    assert cause([1.01, 1.02, 1.1, 1.3, 3, 90], family, truncation=(1, None)) == "divergence"


def test_a_maximum_whose_scale_underflows_is_beyond_precision():
    # Just less variable than an exponential on the log scale, so the median lies thousands of e-folds below 1.
    spread = optimize.brentq(lambda x: stats.variation([0.1, 0.2, 0.3, x]) - 0.99, 0.3, 9)
    assert cause(np.exp(40 * np.array([0.1, 0.2, 0.3, spread])), "lognorm", truncation=(1, None)) == "precision"


@pytest.mark.parametrize(("family", "fixed"), [("lognorm", {"s": 1}), ("expon", None), ("fisk", {"c": 1.5})])
def test_a_best_case_that_slides_to_zero_is_refused(family, fixed):
    lower = [0, 0, 0, 1 if family == "fisk" else 0]
    assert cause(ims.Intervals(lower, [1, 2, 3, 4]), family, method="optimistic", fixed=fixed) == "divergence"


@pytest.mark.parametrize("seed", range(20))
def test_current_status_regression_exists_just_if_the_limit_has_a_positive_effect(seed):
    from statsmodels.api import Probit

    rng = np.random.default_rng(seed)
    design, limit = np.c_[np.ones(60), rng.normal(size=60)], rng.normal(size=60)
    below = design[:, 1] + 12 * rng.normal(size=60) < limit
    *line, slope = Probit(below, np.c_[design, limit]).fit(disp=0).params
    data = ims.Intervals(np.where(below, -np.inf, limit), np.where(below, limit, np.inf))
    model = ims.ImpreciseRegression(data, design)
    if slope > 0:
        assert list(model.fit(method="censored").params) == pytest.approx(np.r_[np.negative(line), 1] / slope, rel=1e-4)
    else:
        with pytest.raises(ims.NoEstimateError, match="reversed"):
            model.fit(method="censored")


@pytest.mark.parametrize(("offset", "exists"), [(1e5, True), (1e6, True), (1e8, False), (1e12, False)])
def test_a_gamma_far_from_zero_is_right_or_beyond_precision(offset, exists):
    lower, upper = np.array([[1, 2, 3, 5, 4], [2, 2, 4, 7, 4.5]])
    data = ims.Intervals(offset + lower, offset + upper)
    if not exists:
        assert cause(data, "gamma") == "precision"
        return
    normal, gamma = ims.fit(ims.Intervals(lower, upper), method="censored"), ims.fit(data, "gamma", method="censored")
    assert np.sqrt(gamma.params["a"]) * gamma.params["scale"] == pytest.approx(normal.params["scale"], rel=1e-4)


def test_a_beta_near_zero_is_a_gamma():
    values = np.array([1, 2, 3, 5, 4, 2.5, 3.5, 3])
    shape, _, scale = stats.gamma.fit(values, floc=0)
    result = ims.fit(1e-11 * values, "beta", method="censored")
    assert list(result.params) == pytest.approx([shape, 1e11 / scale], rel=1e-6)


@pytest.mark.parametrize(("shape", "z"), [(2e5, -0.02), (2e5, 0.001), (2e5, 0.03), (1e-3, -900.0)])
def test_gamma_tails_at_extreme_shapes(shape, z):
    standard, at = LogGamma(np.log(shape)), np.array([z])
    with mpmath.workdps(60), np.errstate(all="ignore"):
        above = mpmath.gammainc(shape, shape * mpmath.exp(z), regularized=True)
        assert [standard.cdf(at)[0], standard.sf(at)[0]] == pytest.approx([float(1 - above), float(above)], 1e-9, 0)
        assert shape > 1 or standard.ppf(standard.cdf(at)) == pytest.approx(at)


def test_responses_far_from_zero_are_not_taken_for_a_line():
    rng = np.random.default_rng(0)
    design, noise = np.c_[np.ones(8), rng.normal(size=8)], rng.normal(size=8).round(2)
    near, far = (ims.ImpreciseRegression(noise + shift, design).fit(method="censored") for shift in (0, 1e11))
    assert far.params["sigma"] == pytest.approx(near.params["sigma"], rel=1e-3)


def test_a_tight_cluster_is_not_taken_for_a_collapse():
    cluster = np.random.default_rng(1).normal(size=12)
    result = ims.fit(np.r_[cluster, 1e10], "t", method="censored", fixed={"df": 2})
    assert result.params["scale"] == pytest.approx(stats.t.fit(np.r_[cluster, 1e5], fdf=2, loc=0, scale=1)[2], rel=1e-3)
    assert cause([1, 1, 1, 1, 1, 1, 2, 3], "t", fixed={"df": 1}) == "unbounded"


def test_an_outlier_in_a_light_tail_with_the_spread_held():
    values = np.array([-760, -770, 1.8, -1.2, -0.9])
    result = ims.fit(values, "gumbel_r", method="robust", fixed={"scale": 1})
    assert result.params["loc"] == pytest.approx(np.log(5) - np.logaddexp.reduce(-values))
    survivors = ims.Intervals([9600, 10, 12, 16], [np.inf, 10, 12, 16])
    result = ims.fit(survivors, "weibull_min", method="censored", fixed={"c": 6})
    assert result.params["scale"] == pytest.approx(((survivors.lower**6).sum() / 3) ** (1 / 6))


def test_a_million_non_detects_do_not_end_the_climb_in_a_far_tail():
    lower = np.r_[0, np.linspace(4.9, 5.3, 10)]
    upper, counts = np.r_[4.89, lower[1:]], np.r_[1e6, np.ones(10)]
    result = ims.fit(ims.Intervals(lower, upper, counts), "weibull_min", method="censored")
    best = search(
        lambda params: counts @ terms("weibull_min", "censored", params, lower, upper), {"c": 2, "scale": 1.4}
    )
    assert result.llf == pytest.approx(best[0], abs=1e-5)


def test_a_wide_flat_optimum_has_a_middle():
    result = ims.fit(ims.Intervals([0, 2], [1e6, 1e6]), method="optimistic", fixed={"scale": 1})
    assert result.params["loc"] == pytest.approx(500_001)


@pytest.mark.parametrize("seed", range(8))
def test_a_truncated_laplace_fit_is_the_best_of_its_rows(seed):
    values = np.random.default_rng(seed).laplace(0.6, size=40)
    values = values[values > 0]

    def best_at(loc):
        def loss(scale):
            return -(stats.laplace.logpdf(values, loc, scale) - stats.laplace.logsf(0, loc, scale)).sum()

        return -optimize.minimize_scalar(loss, bounds=(0.05, 9), options={"xatol": 1e-9}).fun

    if (best := max(map(best_at, values))) > best_at(0):
        assert ims.fit(values, "laplace", method="censored", truncation=(0, None)).llf == pytest.approx(best, abs=1e-7)
    else:
        assert cause(values, "laplace", truncation=(0, None)) == "divergence"


@pytest.mark.parametrize("seed", range(25))
def test_an_optimistic_lognormal_fit_is_the_best_over_all_modes(seed):
    rng = np.random.default_rng(seed)
    lower = np.r_[rng.normal(0, 0.5, 6) - 2, -3, 0.1]
    upper = np.r_[rng.uniform(0.2, 2, 6), -0.1, 3]
    logs = np.clip(np.linspace(-4, 3, 7001)[:, None], lower, upper)
    best = (-logs.sum(1) - 4 * np.log(2 * np.pi * np.e * logs.var(1))).max()
    result = ims.fit(ims.Intervals(np.exp(lower), np.exp(upper)), "lognorm", method="optimistic")
    assert result.llf == pytest.approx(best, abs=1e-4)
