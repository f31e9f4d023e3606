import pickle

import numpy as np
import pytest
from scipy import optimize, stats

import imprecise_stats as ims
from tests.fitting import intervals, search, terms

VALUES = np.random.default_rng(5).normal(10, 2, 15)


def test_modified_root_is_near_the_exact_normal_limits():
    result, count, deviation = ims.fit(VALUES, method="censored"), len(VALUES), VALUES.std(ddof=1)
    percentile = VALUES.mean() + deviation / np.sqrt(count) * stats.nct.ppf(
        [0.025, 0.975], count - 1, stats.norm.ppf(0.95) * np.sqrt(count)
    )
    exact = {
        "mean": stats.t.interval(0.95, count - 1, VALUES.mean(), deviation / np.sqrt(count)),
        "percentile": percentile,
        "scale": deviation * np.sqrt((count - 1) / stats.chi2.isf([0.025, 0.975], count - 1)),
    }
    errors = {}
    for kind in ("modified", "profile"):
        found = [
            result.mean(limits=kind)[1:],
            result.quantile(0.95, limits=kind)[1:],
            result.conf_int(limits=kind).loc["scale"],
        ]
        errors[kind] = np.abs(np.array(found) - list(exact.values())).max()
    assert errors["modified"] < min(0.02, errors["profile"] / 10)


def test_modified_root_is_near_the_exact_exponential_limits():
    values = np.array([0.3, 1.1, 2.9, 4.0, 0.7])
    exact = 2 * values.sum() / stats.chi2.isf([0.025, 0.975], 10)
    assert list(ims.fit(values, "expon", method="censored").conf_int().loc["scale"]) == pytest.approx(exact, rel=2e-3)


@pytest.mark.parametrize("family", ["weibull_min", "gamma", "laplace", "invgamma"])
def test_profile_limits_are_where_the_likelihood_has_fallen(family):
    lower, upper = intervals(family, 25)
    data = ims.Intervals(lower, upper)
    result, fall = ims.fit(data, family, method="censored"), stats.chi2.ppf(0.9, 1) / 2
    for name, ends in result.conf_int(0.1, limits="profile").iterrows():
        for end in ends:
            assert ims.fit(data, family, method="censored", fixed={name: end}).llf == pytest.approx(
                result.llf - fall, abs=1e-5
            )
    if family != "laplace":
        law, shape, end = (
            getattr(stats, family),
            result.params.index[0],
            result.quantile(0.9, 0.1, limits="profile").upper,
        )
        best = search(
            lambda p: terms(family, "censored", {**p, "scale": end / law.ppf(0.9, **p)}, lower, upper).sum(), {shape: 2}
        )[0]
        assert best == pytest.approx(result.llf - fall, abs=1e-5)


def test_exceedance_limits_mirror_the_quantiles():
    result = ims.fit(ims.Intervals(*intervals("lognorm", 20)), "lognorm", method="censored")
    assert result.exceedance(result.quantile(0.9).upper).upper == pytest.approx(0.1, rel=1e-4)
    assert result.exceedance(-1) == (1, 1, 1)


@pytest.mark.parametrize("family", ["gamma", "beta", "fisk", "nakagami"])
def test_covariance_is_the_inverse_information(family):
    lower, upper = intervals("gamma" if family == "nakagami" else family, 80)
    result = ims.fit(ims.Intervals(lower, upper), family, method="censored")

    def llf(x):
        return terms(family, "censored", dict(zip(result.params.index, x, strict=True)), lower, upper).sum()

    steps, x = np.diag(1e-3 * result.params), result.params.to_numpy()
    hessian = [
        [(llf(x + a + b) - llf(x + a - b) - llf(x - a + b) + llf(x - a - b)) / (4 * a.sum() * b.sum()) for a in steps]
        for b in steps
    ]
    np.testing.assert_allclose(result.cov_params(), np.linalg.inv(np.negative(hessian)), rtol=1e-3)
    assert result.aic == pytest.approx(4 - 2 * result.llf)
    assert result.bic == pytest.approx(2 * np.log(80) - 2 * result.llf)


def test_a_limit_that_does_not_exist_is_infinite():
    inspections = ims.Intervals([None, 1, None, 2], [1, None, 2, None], [2, 3, 3, 2])
    assert ims.fit(inspections, "norm", method="censored").conf_int().loc["scale", 1] == np.inf
    heavy = ims.fit(ims.Intervals(*intervals("fisk", 8, params={"c": 1.3, "scale": 1})), "fisk", method="censored")
    assert heavy.conf_int().loc["c", 0] < 1
    assert heavy.mean().upper == np.inf


def test_a_pinned_estimate_has_limits_but_no_standard_errors():
    def rounded(values):
        return ims.fit(ims.Intervals.from_rounded(values.round(), 1), method="robust")

    rng = np.random.default_rng(0)
    grid = np.arange(-7, 8)
    shares = stats.norm.cdf(grid + 0.5, 0.1) - stats.norm.cdf(grid - 0.5, 0.1)
    target = ims.fit(ims.Intervals.from_rounded(grid, 1, shares), method="robust").params
    fits = [rounded(rng.normal(0.1, 1, 2000)) for _ in range(60)]
    assert np.mean([fit.bse.isna().all() for fit in fits]) > 0.8
    assert "kink" in fits[0].bse_reason
    limits = np.array([fit.conf_int() for fit in fits])
    assert ((limits[..., 0] <= target.to_numpy()) & (target.to_numpy() <= limits[..., 1])).mean(0).min() > 0.88


@pytest.mark.parametrize("method", ["robust", "optimistic"])
@pytest.mark.parametrize("fuzzy", [False, True])
def test_sandwich_matches_the_spread_of_the_estimates(method, fuzzy):
    def fit(seed):
        rng = np.random.default_rng(seed)
        width = rng.exponential(size=400)
        lower = rng.normal(size=400) - rng.random(400) * width
        upper = lower + width
        data = (
            ims.FuzzyIntervals.triangular(lower, 0.3 * lower + 0.7 * upper, upper)
            if fuzzy
            else ims.Intervals(lower, upper)
        )
        return ims.fit(data, method=method)

    fits = [fit(seed) for seed in range(300)]
    assert list(np.mean([fit.bse for fit in fits[:30]], 0)) == pytest.approx(
        np.std([fit.params for fit in fits], 0), rel=0.15
    )


def test_possibility_is_the_relative_profile_likelihood():
    result = ims.fit(VALUES, method="censored")
    possibility = result.possibility("loc")

    def exact(loc):
        return (1 + (loc - VALUES.mean()) ** 2 / VALUES.var()) ** (-len(VALUES) / 2)

    places = VALUES.mean() + np.array([-3, -0.4, 0, 1, 20])
    assert possibility(places) == pytest.approx(exact(places), rel=1e-5)
    assert possibility.cut(0.3)[1] == pytest.approx(optimize.brentq(lambda x: exact(x) - 0.3, places[2], 99))
    assert possibility.possibility(places[3], np.inf) == pytest.approx(exact(places[3]))
    assert possibility.necessity(places[1], places[3]) == pytest.approx(1 - exact(places[1]))
    assert (possibility.possibility(), possibility.necessity(), possibility.necessity(99, 100)) == (1, 1, 0)
    assert result.possibility("scale")(-1) == 0
    assert result.possibility(quantile=0.5)(places[1]) == pytest.approx(exact(places[1]))


def test_results_pickle_after_use():
    result = ims.fit(ims.Intervals(*intervals("gamma")), "gamma", method="robust")
    text = result.summary().as_text()
    assert pickle.loads(pickle.dumps(result)).summary().as_text() == text
    assert "not the truth" in " ".join(text.split())


def test_many_rows_get_the_same_limits_sooner():
    result = ims.fit(ims.Intervals(*intervals("norm", 60_000)), method="censored")
    assert np.abs(result.conf_int() - result.conf_int(limits="modified")).max().max() < 0.03 * result.bse.min()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda r: r.quantile(95), "`q` is 95"),
        (lambda r: r.mean(95), "`alpha` is 95"),
        (lambda r: r.conf_int(limits="score"), "'modified'"),
        (lambda r: r.possibility("mu"), "loc, scale"),
    ],
)
def test_bad_arguments(call, words):
    with pytest.raises(ValueError, match=words):
        call(ims.fit(VALUES, method="censored"))


def test_counts_alone_do_not_pin_a_regression():
    rng = np.random.default_rng(1)
    design, y = np.c_[np.ones(60), rng.normal(size=(60, 3))], rng.normal(size=60)
    data = ims.Intervals(y - rng.random(60), y + rng.random(60), rng.integers(1, 4, 60))
    result = ims.ImpreciseRegression(data, design).fit(method="robust")
    assert result.bse.to_numpy() == pytest.approx(result.bootstrap(100, rng=0).bse.to_numpy(), rel=0.5)


def test_a_score_statistic_that_levels_off_gives_no_limit():
    data = ims.Intervals([7.8, -2573, 1863, -898], [7.8, -434, 1863, -79], [1, 2, 3, 2])
    assert ims.fit(data, "logistic", method="optimistic").exceedance(2300, limits="score").lower == 0


@pytest.mark.parametrize("method", ["robust", "censored"])
def test_one_limit_is_an_end_of_two_at_twice_the_error_rate(method):
    result = ims.fit(ims.Intervals(*intervals("lognorm")), "lognorm", method=method)
    value, lower, upper = result.quantile(0.95, alpha=0.1)
    assert result.quantile(0.95, side="upper") == (value, 0, upper)
    assert result.quantile(0.95, side="lower") == (value, lower, np.inf)
