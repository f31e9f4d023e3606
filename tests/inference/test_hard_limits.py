"""Limits where the profile is far from a parabola, or the sample too small for the usual theory."""

import numpy as np
import pytest
from scipy import optimize, stats
from statsmodels.api import OLS

import imprecise_stats as ims
from imprecise_stats.inference import profile
from tests.estimation.test_hard_maxima import cases, fit_case
from tests.fitting import METHODS, intervals
from validation.coverage import censored, extreme, regression

CUTOFF = stats.chi2.ppf(0.95, 1) / 2


def asked(case):
    call, result = case["call"], fit_case(case)
    found = getattr(result, call["name"])(*call.get("arguments", []), **call.get("options", {}))
    return list(found.iloc[call["row"]] if "row" in call else found[1:])


def nondetects(count, detects):
    return ims.fit(ims.Intervals.parse(["<1"] * count + detects), "lognorm", method="censored")


@cases("profile limits")
def test_known_profile_limits(case):
    assert asked(case) == pytest.approx(case["expect"]["limits"], rel=1e-3)


@cases("limits hold")
def test_limits_hold_the_values_that_fit_about_as_well(case):
    if case["id"] == "collapse-one-detect":  # The default is withheld.
        case = case | {"call": case["call"] | {"options": {"limits": "modified"}}}
    (lower, upper), (low, high) = asked(case), case["expect"]["range"]
    assert lower <= low < high <= upper


def test_the_top_cut_of_a_flat_optimum_is_all_of_it():
    result = ims.fit(ims.Intervals([0, 1, 2], [10, 9, 8]), method="optimistic", fixed={"scale": 1})
    assert result.possibility("loc").cut(1) == pytest.approx((2, 8), abs=1e-4)


def test_a_second_branch_of_a_profile_is_found():
    values = [15.8, 16.8, 15.1, 17.0, 14.6, 14.4]
    result = ims.fit(values, "weibull_min", method="censored", truncation=(13.2, 21.3))
    # Far along a ridge almost all of the distribution lies below the window, and its tail fits nearly as well.
    ridge = stats.weibull_min(0.1, scale=15 * 80.0**-10)
    drop = result.llf - (ridge.logpdf(values) - np.log(ridge.sf(13.2) - ridge.sf(21.3))).sum()
    assert drop < stats.chi2.ppf(0.99, 1) / 2
    assert result.exceedance(17.2, 0.01, limits="profile").lower <= ridge.sf(17.2) < 1e-30


def test_a_quantity_that_turns_back_takes_both_limits_of_its_parameter():
    result = ims.fit([0.8, 1.3], "weibull_min", method="censored", fixed={"scale": 1})
    means = stats.weibull_min.mean(np.geomspace(*result.conf_int(0.01, limits="profile").loc["c"], 2000))
    assert result.mean(0.01, limits="profile")[1:] == pytest.approx((means.min(), means.max()), rel=1e-3)


@pytest.mark.parametrize("detects", [["3"], ["1.39", "1.28"], ["1.5", "2", "4"]])
def test_limits_need_a_detect_for_each_parameter_and_one_more_for_the_mean(detects):
    result = nondetects(20, detects)
    for limits, needed in [(result.quantile(0.95), 2), (result.exceedance(2), 2), (result.mean(), 3)]:
        assert np.isfinite(limits.value)
        assert np.isnan(limits.upper) == (f"only {len(detects)} detect" in limits.reason) == (len(detects) < needed)
    assert result.mean(limits="profile").upper > result.mean().value
    assert result.conf_int().notna().all(axis=None)
    assert "rests on the tail" in " ".join(result.summary().as_text().split())


@pytest.mark.parametrize("method", METHODS)
def test_fractional_weights_give_estimates_alone(method):
    lower, upper = intervals("gamma", 12)
    counts = np.arange(1, 13)
    whole, shares, restored = (
        ims.fit(ims.Intervals(lower, upper, weights), "gamma", method=method)
        for weights in (counts, counts / 78, counts / 78 * 0.1 * 780)
    )
    assert list(shares.params) == pytest.approx(list(whole.params), rel=1e-6)
    assert shares.bse.isna().all()
    assert shares.conf_int(limits="wald").isna().all(axis=None)
    assert "multiply them" in shares.quantile(0.5).reason
    assert restored.quantile(0.5) == pytest.approx(whole.quantile(0.5), rel=1e-4)


@pytest.mark.parametrize("method", ["robust", "optimistic"])
def test_five_rows_have_limits_only_if_they_are_exact(method):
    values = np.array([1, 2.5, 3, 4.5, 7])
    assert "from 6 observations" in ims.fit(ims.Intervals(values, values + 1), method=method).mean().reason
    exact, ordinary = (ims.fit(values, method=one).quantile(0.9) for one in (method, "censored"))
    assert exact == pytest.approx(ordinary, rel=1e-5)


def test_arrays_give_the_limits_of_each_value():
    result = nondetects(5, ["1.5", "2", "4"])
    assert np.transpose(result.quantile([0.5, 0.9])).tolist() == [list(result.quantile(q)) for q in (0.5, 0.9)]


def test_a_search_that_fails_gives_its_reason(monkeypatch):
    monkeypatch.setattr(profile, "_MOST_STALLS", 0)
    monkeypatch.setattr(profile._Path, "__init__", lambda self, side: vars(self).update(side=side, stalls=1))
    limits = nondetects(5, ["1.5", "2", "4"]).quantile(0.9)
    assert np.isnan(limits[1:]).all()
    assert "could not follow" in limits.reason


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("size", "columns"), [(3, 2), (15, 6), (60, 25)])
def test_exact_normal_responses_give_students_limits(size, columns, method):
    rng = np.random.default_rng(size)
    design, values = np.c_[np.ones(size), rng.normal(size=(size, columns - 1))], rng.normal(size=size)
    ours, theirs = ims.ImpreciseRegression(values, design).fit(method=method), OLS(values, design).fit()
    np.testing.assert_allclose(ours.pvalues[:-1], theirs.pvalues, rtol=1e-6)
    np.testing.assert_allclose(ours.conf_int()[:-1], theirs.conf_int(), rtol=1e-6)
    np.testing.assert_allclose(
        ours.conf_int().iloc[-1], np.sqrt(theirs.ssr / stats.chi2.isf([0.025, 0.975], theirs.df_resid))
    )
    tables = [fit.get_prediction().summary_frame().iloc[:, 2:] for fit in (ours, theirs)]
    np.testing.assert_allclose(*tables, rtol=1e-6)
    if size > 3:
        error = np.sqrt(theirs.scale * design[0] @ theirs.normalized_cov_params @ design[0])
        for limits in (ours.quantile(0.9, design[:1])[1:], ours.get_prediction(design[:1], q=0.9).conf_int()[0]):
            pivots = (np.array(limits) - theirs.fittedvalues[0]) / error
            shares = stats.nct.cdf(pivots, theirs.df_resid, stats.norm.ppf(0.9) * np.sqrt(theirs.scale) / error)
            assert max(shares[0], 1 - shares[1]) < 0.04 < shares[0] + 1 - shares[1]


@pytest.mark.parametrize("values", [[1, 1, 3, 3], [7.5, 24]])
def test_two_distinct_values_keep_the_correction(values):
    count, root = len(values), np.sqrt(len(values))
    upper = ims.fit(values, method="censored").quantile(0.95, side="upper").upper
    pivot = (upper - np.mean(values)) / np.std(values, ddof=1) * root
    assert stats.nct.cdf(pivot, count - 1, stats.norm.ppf(0.95) * root) == pytest.approx(0.95, abs=0.07 / count)


@pytest.mark.parametrize("levels", [2, 25])
def test_a_lopsided_coefficient_follows_its_profile(levels):
    rng, level = np.random.default_rng(levels), np.arange(12 * levels) % levels
    values = np.where(level == 1, -1, rng.normal(1, 1, len(level)))
    values[1] = 0.3
    design = np.c_[np.ones(len(level)), np.eye(levels)[level, 1:]]
    data = ims.Intervals.from_nondetects(values.clip(0), values < 0)
    result = ims.ImpreciseRegression(data, design).fit(method="censored")
    size, share = (result.params["sigma"] / result.bse["sigma"]) ** 2 / 2, 1 - levels / len(level)

    def pvalue(slope):
        drop = result.llf - ims.ImpreciseRegression(data, design, fixed={"x1": slope}).fit(method="censored").llf
        return stats.f.sf(size * share * np.expm1(2 * drop / size), 1, size * share)

    assert list(map(pvalue, result.conf_int().loc["x1"])) == pytest.approx([0.05, 0.05], rel=2e-3)
    assert result.pvalues["x1"] == pytest.approx(pvalue(0), rel=2e-3)


def test_limits_are_found_where_a_quantile_hardly_feels_the_location():
    values = stats.t.ppf(np.linspace(0.02, 0.98, 24), 0.5)
    result = ims.fit(values, "t", method="censored")
    limit = result.quantile(0.99, limits="profile").upper

    def loss(x):
        df = np.exp(x[0])
        return -stats.t.logpdf(values, df, x[1], (limit - x[1]) / stats.t.ppf(0.99, df)).sum()

    assert result.llf + optimize.minimize(loss, [-1.2, 0.1], method="Nelder-Mead").fun == pytest.approx(
        CUTOFF, abs=1e-3
    )


@pytest.mark.parametrize(
    ("covered", "least"),
    [
        (lambda: censored.covered("weibull_min", "non-detects", 30, 150)[:, :2], 0.9),
        (lambda: extreme.covered("normal, random widths", "optimistic", 12, 150), 0.88),
        (lambda: regression.covered("normal, 36% non-detects", 15, 60)[:, 1:], 0.85),
    ],
)
def test_a_share_of_the_coverage_study(covered, least):
    assert covered().mean(axis=0).min() >= least


@pytest.mark.parametrize(("seed", "size"), [(0, 3), (3, 10), (4, 3), (9, 10)])
def test_limits_hold_a_stretch_that_the_solver_crosses_with_small_errors(seed, size):
    rng = np.random.default_rng([seed, size])
    narrow = rng.normal(0, 1, size) + 3 * (np.arange(size) % 2)
    starts, ends = rng.uniform(0, 1, size), rng.uniform(9, 10, size)
    data = ims.Intervals(np.r_[narrow, starts], np.r_[narrow + 0.5, ends])
    design = np.c_[np.ones(2 * size), np.repeat([0, 1], size)]
    result = ims.ImpreciseRegression(data, design).fit(method="optimistic")
    # Any line through the part that all the wide rows share fits them perfectly.
    lower, upper = result.conf_int().iloc[1] + result.params.iloc[0]
    assert lower <= starts.max() < ends.min() <= upper
