"""No search beats a fit, and fits have the invariances that they should."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import imprecise_stats as ims
from tests.fitting import FAMILIES, METHODS, held, intervals, search, terms, truth

HARD = json.loads((Path(__file__).parents[1] / "cases" / "hard_fits.json").read_text(encoding="utf-8"))
every_fit = pytest.mark.parametrize(("family", "method"), [(f, m) for f in [*FAMILIES, "invgamma"] for m in METHODS])


def fit(family, method, *columns):
    return ims.fit(ims.Intervals(*columns), family, method=method, fixed=held(family))


@every_fit
def test_no_search_does_better(family, method):
    lower, upper = intervals(family, seed=2)
    weights = np.random.default_rng(0).uniform(0.2, 5, len(lower))
    result = fit(family, method, lower, upper, weights)

    def criterion(params):
        return weights @ terms(family, method, {**params, **(held(family) or {})}, lower, upper)

    assert result.llf == pytest.approx(criterion(dict(result.params)), abs=1e-7)
    assert search(criterion, result.params)[0] <= result.llf + 1e-7
    assert result.loglik_bounds[0] <= result.loglik_bounds[1]


@every_fit
def test_exact_rows_give_the_ordinary_fit(family, method):
    values = intervals(family, 41)[0]
    law, result = getattr(stats, family), fit(family, method, values, values)
    ordinary = law.fit(values, **{f"f{name}": value for name, value in result.family.fixed.items()})
    assert result.llf == pytest.approx(result.dist.logpdf(values).sum(), abs=1e-8)
    assert -1e-8 <= result.llf - law.logpdf(values, *ordinary).sum() < 1e-4


@every_fit
def test_counts_order_and_units(family, method):
    lower, upper = intervals(family, seed=3)
    rng = np.random.default_rng(3)
    counts = rng.integers(0, 12, len(lower))
    rows = rng.permutation(np.repeat(np.arange(len(lower)), counts))
    expected = dict(fit(family, method, lower, upper, counts).params)
    assert dict(fit(family, method, lower[rows], upper[rows]).params) == pytest.approx(expected, rel=2e-6)
    if family != "beta":
        unit, origin = 1e-7, 5e-4 if "loc" in expected else 0
        moved = fit(family, method, lower * unit + origin, upper * unit + origin, counts).params
        back = {
            name: (value - origin) / unit if name == "loc" else value / unit if name == "scale" else value
            for name, value in moved.items()
        }
        assert back == pytest.approx(expected, rel=2e-6)


@pytest.mark.parametrize("family", ["norm", "laplace", "weibull_min", "gamma", "beta", "t"])
@pytest.mark.parametrize("method", METHODS)
def test_holding_a_parameter_at_its_estimate_changes_nothing(family, method):
    data = ims.Intervals(*intervals(family, 151, 1, width=0.2))
    free = ims.fit(data, family, method=method)
    for name, value in free.params.items():
        assert ims.fit(data, family, method=method, fixed={name: value}).llf == pytest.approx(free.llf, abs=1e-7)


@pytest.mark.parametrize("method", METHODS)
def test_a_held_origin_and_range_move_the_data(method):
    lower, upper = intervals("beta")
    moved = ims.fit(ims.Intervals(5 + 10 * lower, 5 + 10 * upper), "beta", method=method, fixed={"loc": 5, "scale": 10})
    assert dict(moved.params) == pytest.approx(dict(fit("beta", method, lower, upper).params), rel=1e-7)
    assert moved.llf == pytest.approx(terms("beta", method, moved.dist.kwds, 5 + 10 * lower, 5 + 10 * upper).sum())


@pytest.mark.parametrize("family", ["norm", "laplace", "weibull_min", "gamma"])
@pytest.mark.parametrize("method", METHODS)
def test_large_sorted_samples(family, method):
    lower, upper = intervals(family, 20_001, width=0.3)
    order = np.argsort(lower)
    result = fit(family, method, lower[order], upper[order])
    assert result.llf == pytest.approx(terms(family, method, dict(result.params), lower, upper).sum(), abs=1e-6)
    for name, value in result.params.items():
        for factor in (1 - 1e-5, 1 + 1e-5):
            assert (
                terms(family, method, {**result.params, name: value * factor}, lower, upper).sum() <= result.llf + 1e-7
            )


@pytest.mark.parametrize("case", HARD, ids=[case["id"] for case in HARD])
def test_hard_censored_cases(case):
    data, expect = ims.Intervals(case["lower"], case["upper"], case["weights"]), case["expect"]
    if "error" in expect:
        with pytest.raises(ims.NoEstimateError):
            ims.fit(data, case["family"], method="censored")
        return
    result = ims.fit(data, case["family"], method="censored", truncation=case.get("truncation"))
    assert result.llf == pytest.approx(expect["llf"], abs=2e-6, rel=1e-11)
    for name, value in expect["params"].items():
        unit = expect["params"]["scale"] if name == "loc" else value
        assert abs(result.dist.kwds[name] - value) <= 5e-5 * unit


@pytest.mark.parametrize("family", ["weibull_min", "gamma", "lognorm", "logistic"])
def test_the_gap_is_that_of_a_proof(family):
    result = fit(family, "robust", *intervals(family, 300))
    assert result.solver == "interior-point"
    assert 0 <= result.gap < 1e-8


@pytest.mark.parametrize(
    ("family", "method", "fixed", "lower", "upper", "middle"),
    [
        ("laplace", "censored", None, [1, 2, 6, 30], [1, 2, 6, 30], 4),
        ("laplace", "robust", None, [0, 1, 5, 9], [1, 3, 9, 12], 4.5),
        ("laplace", "optimistic", None, [0, 1, 5, 9], [1, 3, 9, 12], 4),
        ("norm", "optimistic", {"scale": 1}, [0, 3, -50], [4, 9, 5], 3.5),
    ],
)
def test_a_level_stretch_gives_its_middle(family, method, fixed, lower, upper, middle):
    result = ims.fit(ims.Intervals(lower, upper), family, method=method, fixed=fixed)
    assert result.params["loc"] == pytest.approx(middle, abs=1e-5)


@pytest.mark.parametrize("family", ["gamma", "weibull_min", "fisk"])
def test_one_row_from_zero_holds_the_shape_and_is_named(family):
    lower, upper = intervals(family, 200)
    lower[7] = 0
    result = fit(family, "robust", lower, upper)
    assert result.params.iloc[0] == 1
    assert search(lambda p: getattr(stats, family).logpdf(upper, 1, **p).sum(), {"scale": 2})[0] == pytest.approx(
        result.llf
    )
    assert "row 7" in " ".join(result.summary().as_text().split())
    assert list(result.conf_int().iloc[0]) == [1, 1]


def test_a_row_from_zero_leaves_a_shape_below_one_free():
    lower, upper = intervals("gamma", 60, params={"a": 0.4, "scale": 1})
    lower[0] = 0
    result = fit("gamma", "robust", lower, upper)
    assert result.params["a"] == pytest.approx(stats.gamma.fit(upper, floc=0)[0], rel=1e-7)


def test_truncation_a_row_against_the_definition():
    lower, upper = intervals("weibull_min", 60)
    entry = lower * np.random.default_rng(0).uniform(0, 1, 60)
    result = ims.fit(ims.Intervals(lower, upper), "weibull_min", method="censored", truncation=(entry, None))

    def criterion(params):
        return (terms("weibull_min", "censored", params, lower, upper) - stats.weibull_min.logsf(entry, **params)).sum()

    assert search(criterion, truth("weibull_min"))[0] == pytest.approx(result.llf, abs=1e-7)


@pytest.mark.parametrize("family", ["gumbel_r", "gumbel_l", "weibull_min"])
@pytest.mark.parametrize("method", METHODS)
def test_an_outlier_that_the_subsample_misses(family, method):
    lower, upper = intervals(family, 9000, width=0.1)
    lower[5] = upper[5] = {"gumbel_r": -1e5, "gumbel_l": 1e5, "weibull_min": 1e200}[family]
    result = fit(family, method, lower, upper)
    model = ims.ImpreciseDistribution(family).family
    assert search(lambda params: result.problem.evaluate(model.complete(params)), result.params)[0] <= result.llf + 1e-6


def test_a_level_stretch_of_a_censored_fit_gives_its_middle():
    data = ims.Intervals([-2, 1, 2, 8], [-1.9, 1.2, 2.01, 9])
    assert ims.fit(data, "laplace", method="censored").params["loc"] == pytest.approx((1.2 + 2) / 2, abs=1e-5)


@pytest.mark.parametrize("family", ["gamma", "beta", "t"])
def test_many_rows_by_quadrature_give_the_fit_of_scipys_probabilities(family):
    lower, upper = intervals(family, 1000)
    result = ims.fit(ims.Intervals(lower, upper), family, method="censored")
    assert result.llf == pytest.approx(terms(family, "censored", dict(result.params), lower, upper).sum(), abs=1e-7)
    value, params = search(lambda trial: terms(family, "censored", trial, lower, upper).sum(), result.params)
    assert value <= result.llf + 1e-7
    assert dict(result.params) == pytest.approx(params, rel=1e-4)
