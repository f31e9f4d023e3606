"""Regression fits and their results, against the criteria's definitions and closed forms."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from statsmodels.iolib.summary2 import summary_col
from statsmodels.regression.linear_model import OLS, WLS
from statsmodels.tools.numdiff import approx_fprime, approx_hess

import imprecise_stats as ims
from tests.fitting import METHODS, held

#: Each family as SciPy's law at the linear predictor m, and its mode.
LAWS = {
    **{
        name: lambda m, s, name=name: (getattr(stats, name), {"loc": m, "scale": s}, m)
        for name in ("norm", "logistic", "laplace", "gumbel_r", "gumbel_l")
    },
    "t": lambda m, s: (stats.t, {"df": 3, "loc": m, "scale": s}, m),
    "lognorm": lambda m, s: (stats.lognorm, {"s": s, "scale": np.exp(m)}, np.exp(m - s**2)),
    "weibull_min": lambda m, s: (stats.weibull_min, {"c": 1 / s, "scale": np.exp(m)}, np.exp(m) * max(1 - s, 0) ** s),
    "fisk": lambda m, s: (stats.fisk, {"c": 1 / s, "scale": np.exp(m)}, np.exp(m) * max((1 - s) / (1 + s), 0) ** s),
    "expon": lambda m, s=1: (stats.expon, {"scale": np.exp(m)}, 0 * m),
}
POSITIVE = ("lognorm", "weibull_min", "fisk", "expon")


def sample(size=40, seed=0, family="norm"):
    """Bounds, and a design of a constant and two covariates."""
    rng = np.random.default_rng(seed)
    design = np.c_[np.ones(size), rng.normal(size=size), rng.random(size)]
    y = design @ [1, 0.5, -0.7] + 0.5 * rng.normal(size=size)
    ends = y - 0.3 * rng.random(size), y + 0.3 * rng.random(size)
    return *(np.exp(ends) if family in POSITIVE else ends), design


def fitted(family="norm", method="censored", size=40, fixed=None):
    lower, upper, design = sample(size, family=family)
    return ims.ImpreciseRegression(ims.Intervals(lower, upper), design, family, fixed or held(family)).fit(
        method=method
    )


def criterion(family, method, params, design, lower, upper, mass=(1.0,), weights=1.0):
    """From the definition. `lower` and `upper` have a row for each of an observation's intervals."""
    law, keywords, mode = LAWS[family](design @ params[:3], *params[3:])
    lower, upper = np.atleast_2d(lower, upper)
    if method == "censored":
        terms = np.log(mass @ (law.cdf(upper, **keywords) - law.cdf(lower, **keywords)))
    elif method == "robust":
        terms = mass @ np.minimum(law.logpdf(lower, **keywords), law.logpdf(upper, **keywords))
    else:
        terms = mass @ law.logpdf(np.clip(mode, lower, upper), **keywords)
    return np.sum(weights * terms)


def responses(kind, lower, upper):
    """The data, and its intervals and their masses as `criterion` takes them."""
    width = upper - lower
    if kind == "interval":
        return ims.Intervals(lower, upper), (lower, upper, np.ones(1))
    if kind == "evidential":
        ends, mass = (np.array([lower, lower + width / 2]), np.array([upper, upper + width])), np.array([0.7, 0.3])
        rows = np.tile(np.arange(len(lower)), 2)
        return ims.EvidentialIntervals(rows, *map(np.ravel, ends), mass.repeat(len(lower))), (*ends, mass)
    data = ims.FuzzyIntervals.trapezoidal(lower, lower + 0.2 * width, upper - 0.5 * width, upper)
    levels = (np.arange(200)[:, None] + 0.5) / 200
    return data, (lower + 0.2 * width * levels, upper - 0.5 * width * levels, np.full(200, 1 / 200))


@pytest.mark.parametrize("kind", ["interval", "fuzzy", "evidential"])
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("family", LAWS)
def test_the_estimate_maximises_the_defined_criterion(family, method, kind):
    lower, upper, design = sample(family=family)
    (data, pieces), weights = responses(kind, lower, upper), np.arange(40) % 3
    result = ims.ImpreciseRegression(data.with_weights(weights), design, family, held(family)).fit(method=method)
    params = result.params.to_numpy()
    best = criterion(family, method, params, design, *pieces, weights)
    slack = 2e-4 if kind == "fuzzy" else 1e-7
    assert result.llf == pytest.approx(best, abs=slack)
    steps = np.random.default_rng(1).normal(size=(6, len(params))) * np.geomspace(1e-3, 1e-2, 6)[:, None]
    for step in [*steps, *-steps]:
        assert criterion(family, method, params + step, design, *pieces, weights) <= best + slack / 10


@pytest.mark.parametrize("method", METHODS)
def test_exact_responses_give_weighted_least_squares(method):
    y, _, design = sample()
    weights = 1.0 + np.arange(40) % 4
    result = ims.ImpreciseRegression(ims.Intervals(y, y, weights), design).fit(method=method)
    theirs = WLS(y, design, weights).fit()
    assert list(result.params) == pytest.approx([*theirs.params, np.sqrt(theirs.ssr / weights.sum())])
    assert list(result.params.index) == ["const", "x1", "x2", "sigma"]
    assert (result.nobs, result.df_model, result.df_resid) == (100, 2, 97)


@pytest.mark.parametrize("method", ["robust", "optimistic"])
def test_the_sandwich_of_exact_responses_is_whites(method):
    y, _, design = sample()
    result = ims.ImpreciseRegression(y, design).fit(method=method)
    assert list(result.bse[:3]) == pytest.approx(OLS(y, design).fit(cov_type="HC0").bse)


@pytest.mark.parametrize("family", ["norm", "gumbel_r", "t", "weibull_min", "fisk", "expon"])
def test_censored_errors_and_predictions_follow_from_the_information(family):
    lower, upper, design = sample(family=family)
    result = fitted(family)
    params, rows = result.params.to_numpy(), design[:4]
    covariance = np.linalg.inv(-approx_hess(params, lambda p: criterion(family, "censored", p, design, lower, upper)))
    np.testing.assert_allclose(result.cov_params(), covariance, rtol=1e-3, atol=1e-6)

    def predicted(p, q):
        law, keywords, _ = LAWS[family](rows @ p[:3], *p[3:])
        return law.mean(**keywords) if q is None else law.ppf(q, **keywords)

    for q in (None, 0.9):
        table = result.get_prediction(rows, q=q).summary_frame()
        slopes = approx_fprime(params, predicted, args=(q,), centered=True)
        assert list(table["mean"]) == pytest.approx(predicted(params, q))
        assert list(table["mean_se"]) == pytest.approx(np.sqrt(np.diag(slopes @ covariance @ slopes.T)), rel=1e-3)
        assert (table["obs_ci_lower"] < predicted(params, 0.025)).all()
        assert (table["obs_ci_upper"] > predicted(params, 0.975)).all()
    assert result.get_distribution(rows).ppf(0.9) == pytest.approx(predicted(params, 0.9))
    assert result.predict(rows, which="linear") == pytest.approx(rows @ params[:3])
    assert result.predict(rows, q=[0.1, 0.9]) == pytest.approx(np.c_[predicted(params, 0.1), predicted(params, 0.9)])
    # For a normal median the limits are Wald's, with Student's multiplier for the rows that sigma is worth.
    if family == "norm":
        count, size = len(design), (result.params["sigma"] / result.bse["sigma"]) ** 2 / 2
        alpha = 2 * stats.norm.sf(stats.t.isf(0.025, size * (count - 3) / count) * np.sqrt(count / (count - 3)))
        limits = result.get_prediction(rows, q=0.5).conf_int()[0]
        assert result.quantile(0.5, rows[0], alpha, limits="wald")[1:] == pytest.approx(limits.tolist())


def test_prediction_limits_of_exact_normal_responses_are_near_students():
    y, _, design = sample(400)
    ours = ims.ImpreciseRegression(y, design).fit(method="censored").get_prediction(design[:5]).summary_frame(0.1)
    theirs = OLS(y, design).fit().get_prediction(design[:5]).summary_frame(0.1)
    assert list(ours) == list(theirs)
    np.testing.assert_allclose(ours, theirs, atol=5e-3)


def test_profile_limits_are_where_the_profile_falls_by_the_chi_square_quantile():
    lower, upper, design = sample()
    result = fitted()
    for slope in result.conf_int(limits="profile").loc["x1"]:
        found = optimize.minimize(
            lambda p, slope=slope: -criterion("norm", "censored", np.insert(p, 1, slope), design, lower, upper),
            result.params.drop("x1"),
            method="Nelder-Mead",
        )
        assert 2 * (result.llf + found.fun) == pytest.approx(stats.chi2.ppf(0.95, 1), abs=1e-3)


def test_selection_is_the_worst_case_the_best_case_or_the_conditional_mean():
    lower, upper, _ = sample()
    robust, optimistic, censored = (fitted(method=method) for method in METHODS)
    farthest = np.maximum(robust.fittedvalues - lower, upper - robust.fittedvalues)
    assert np.abs(robust.selection - robust.fittedvalues) == pytest.approx(farthest)
    assert optimistic.selection == pytest.approx(optimistic.fittedvalues.clip(lower, upper))
    mean, sigma = censored.fittedvalues, censored.params["sigma"]
    cut = stats.truncnorm((lower - mean) / sigma, (upper - mean) / sigma, mean, sigma)
    assert censored.selection == pytest.approx(cut.mean())


@pytest.mark.parametrize("method", METHODS)
def test_rescaling_the_columns_rescales_the_coefficients(method):
    lower, upper, design = sample()
    moved = design * [1, 1e-9, 1e6] + [0, 0, 1e11]
    ours, plain = ims.ImpreciseRegression(ims.Intervals(lower, upper), moved).fit(method=method), fitted(method=method)
    assert list(ours.params[1:] * [1e-9, 1e6, 1]) == pytest.approx(list(plain.params[1:]), rel=1e-6)
    np.testing.assert_allclose(ours.get_prediction().summary_frame(), plain.get_prediction().summary_frame(), atol=1e-5)


def test_a_held_coefficient_is_an_offset():
    lower, upper, design = sample()
    result = fitted(fixed={"x2": 1})
    shifted = ims.Intervals(lower - design[:, 2], upper - design[:, 2])
    other = ims.ImpreciseRegression(shifted, design[:, :2]).fit(method="censored")
    assert dict(result.params) == pytest.approx(dict(other.params))
    assert result.predict() == pytest.approx(other.predict() + design[:, 2])


def test_the_likelihood_ratio_of_exact_responses_is_that_of_least_squares():
    y, _, design = sample()
    large, small = (ims.ImpreciseRegression(y, x).fit(method="censored") for x in (design, design[:, :1]))
    assert large.compare_lr_test(small) == pytest.approx(
        OLS(y, design).fit().compare_lr_test(OLS(y, design[:, :1]).fit())
    )


def test_the_exponential_is_nested_in_the_weibull():
    large, small = fitted("weibull_min"), fitted("expon")
    statistic = 2 * (large.llf - small.llf)
    assert large.compare_lr_test(small) == pytest.approx((statistic, stats.chi2.sf(statistic, 1), 1))


def test_fits_that_are_not_nested_are_refused():
    lower, upper, design = sample()
    other = ims.ImpreciseRegression(ims.Intervals(lower, upper), design[:, 1] ** 2).fit(method="censored")
    for restricted, message in [
        (other, "cannot express the term 'x1'"),
        (fitted(), "fewer parameters"),
        (fitted(method="robust"), "two censored fits"),
        (fitted("logistic"), "not a special case"),
        (fitted(size=39), "different responses"),
    ]:
        with pytest.raises(ValueError, match=message):
            fitted().compare_lr_test(restricted)


def test_summaries_show_the_coefficients():
    results = [fitted(method=method) for method in METHODS] + [fitted(fixed={"x2": 0})]
    table = summary_col(results, model_names=[*METHODS, "held"]).tables[0]
    assert table.loc["x1"].tolist() == [f"{result.params['x1']:.4f}" for result in results]
    assert table.loc["x2", "held"] == ""
    text = results[2].summary().as_text()
    assert f"{results[2].params['x1']:.6g}" in text
    assert f"{results[2].tvalues['x1']:.3f}" in text
    assert "logarithm" in fitted("lognorm").summary().as_text()


def test_results_pickle():
    result = fitted("weibull_min")
    table = result.get_prediction().summary_frame()
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(result)).get_prediction().summary_frame(), table)


def test_the_bootstrap_agrees_with_the_standard_errors():
    result = fitted(size=200)
    assert list(result.bootstrap(150, rng=0).bse) == pytest.approx(list(result.bse), rel=0.25)


def test_a_frame_of_covariates_is_matched_by_name():
    lower, upper, design = sample()
    frame = pd.DataFrame(design, np.arange(40)[::-1], ["one", "a", "b"])
    result = ims.ImpreciseRegression(ims.Intervals(lower, upper), frame).fit(method="censored")
    expected = pd.Series(design @ result.params[:3], frame.index)
    pd.testing.assert_series_equal(result.predict(frame[["b", "one", "a"]]), expected)
    with pytest.raises(ValueError, match="different indexes"):
        ims.ImpreciseRegression(pd.Series(lower), frame)


@pytest.mark.parametrize("method", METHODS)
def test_a_collinear_column_is_named(method):
    lower, upper, design = sample()
    model = ims.ImpreciseRegression(ims.Intervals(lower, upper), np.c_[design, 3 - design[:, 2]])
    with pytest.raises(ims.NoEstimateError, match="'x3' is collinear with 'const', 'x2',"):
        model.fit(method=method)


@pytest.mark.parametrize("method", ["optimistic", "censored"])
def test_a_group_of_non_detects_is_named(method):
    lower, upper, design = sample()
    group = np.arange(40) >= 37
    model = ims.ImpreciseRegression(ims.Intervals(np.where(group, -np.inf, lower), upper), np.c_[design, group])
    with pytest.raises(ims.NoEstimateError, match=r"'x3'.*separation.*row 37, row 38, row 39"):
        model.fit(method=method)


@pytest.mark.parametrize("size", [40, 2000])
@pytest.mark.parametrize("method", ["optimistic", "censored"])
def test_a_line_through_every_interval_is_refused(method, size):
    lower, upper, design = sample(size)
    data = ims.Intervals(lower - 3, upper + 3)
    with pytest.raises(ims.NoEstimateError, match=r"consistent_models\(\)"):
        ims.ImpreciseRegression(data, design).fit(method=method)
    lower[size // 2 + 1] = upper[size // 2 + 1] = 20
    assert ims.ImpreciseRegression(ims.Intervals(lower - 3, upper + 3), design).fit(method=method).params["sigma"] > 0


def test_missing_covariates_are_refused_or_dropped():
    lower, upper, design = sample()
    design[[2, 5], 1], data = np.nan, ims.Intervals(lower, upper)
    with pytest.raises(ValueError, match=r"'x1' is nan in row 2, row 5.*drop"):
        ims.ImpreciseRegression(data, design)
    with pytest.warns(UserWarning, match="Dropped 2 of 40"):
        model = ims.ImpreciseRegression(data, design, missing="drop")
    kept, floor = ~np.isnan(design[:, 1]), lower - 1
    ours = model.fit(method="censored", truncation=(floor, None))
    theirs = ims.ImpreciseRegression(data[kept], design[kept]).fit(method="censored", truncation=(floor[kept], None))
    assert dict(ours.params) == pytest.approx(dict(theirs.params))
    assert ours.selection == pytest.approx(theirs.selection)
    assert list(model.dropped) == [2, 5]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda y, x: ims.ImpreciseRegression(y, x[:5]), "5 rows and `endog` has 40"),
        (lambda y, x: ims.ImpreciseRegression(y, x, "gamma"), "location-scale family"),
        (lambda y, x: ims.ImpreciseRegression(y, np.where([0, 1, 0], np.inf, x)), "'x1' is inf in row 0"),
        (lambda y, x: ims.ImpreciseRegression(y, pd.DataFrame({"g": ["a"] * 40})), "'g' holds text"),
        (lambda y, x: ims.ImpreciseRegression(y, x).fit(), "Give `method`"),
        (lambda y, x: fitted().predict(x[:, :2]), "2 column.*has 3"),
        (lambda y, x: fitted().predict(x, which="mode"), "`which` is 'mode'"),
        (lambda y, x: fitted().predict(x, q=95), "between 0 and 1"),
        (lambda y, x: fitted().mean(x), "40 rows; give one"),
    ],
)
def test_bad_input_is_explained(call, message):
    y, _, design = sample()
    with pytest.raises((ValueError, TypeError), match=message):
        call(y, design)
