import pickle

import numpy as np
import pytest
from scipy import special, stats

import imprecise_stats as ims
from imprecise_stats.inference.legendre import Part

EDGES, COUNTS = np.array([0, 1, 2, 4, 8, 16, np.inf]), np.array([48, 120, 164, 88, 0, 12])


def censored(data, family="norm", **options):
    return ims.fit(data, family, method="censored", **options)


@pytest.mark.parametrize("low", [0, 1])
def test_g_statistic_is_scipys(low):
    edges, counts = EDGES[low:], COUNTS[low:]
    result = censored(ims.Intervals.from_bins(edges, counts), "lognorm", truncation=(low, None))
    expected = counts.sum() * np.diff(result.dist.cdf(edges)) / result.dist.sf(low)
    statistic, pvalue, df = result.gof()
    assert (statistic, pvalue) == pytest.approx(tuple(stats.power_divergence(counts, expected, 2, lambda_=0)), rel=1e-6)
    assert (df, result.gof().test, result.gof().reason) == (len(counts) - 3, "G-test", "")


@pytest.mark.parametrize(("divisor", "test"), [(1, "G-test"), (12, "smooth test")])
def test_the_layout_of_a_table_does_not_matter(divisor, test):
    counts, rng = COUNTS // divisor, np.random.default_rng(0)
    lower, upper = (np.repeat(ends, counts) for ends in (EDGES[:-1], EDGES[1:]))
    order, rounding = rng.permutation(len(lower)), 1 + 3e-16 * rng.integers(-1, 2, len(lower))
    layouts = [
        ims.Intervals(lower[order], upper[order] * rounding),
        ims.Intervals([*lower, None], [*upper, None]),
        ims.Intervals(EDGES[:-1][counts > 0], EDGES[1:][counts > 0], counts[counts > 0]),
    ]
    table = censored(ims.Intervals.from_bins(EDGES, counts), "lognorm").gof()
    assert table.test == test
    for data in layouts:
        assert censored(data, "lognorm").gof() == pytest.approx(table, rel=1e-5)


def smooth_statistic(dist, lower, upper, low):
    """The statistic for a normal fit that is truncated below `low`, from its definition and a dense midpoint rule."""

    def functions(a, b, start):
        u = a + (b - a) * (np.arange(20_000) + 0.5) / 20_000
        z = stats.norm.isf((1 - u) * dist.sf(start))
        return np.array([z, z**2, *(special.eval_sh_legendre(k, u) * np.sqrt(2 * k + 1) for k in range(1, 5))])

    def positive(matrix):
        sizes, axes = np.linalg.eigh(np.linalg.solve(root, np.linalg.solve(root, matrix).T))
        return root @ (axes * sizes.clip(0)) @ axes.T @ root.T

    total, outer, complete, hidden = 0, 0, 0, 0
    for a, b, start in zip(lower, upper, low, strict=True):
        whole, row = functions(0, 1, start), functions(*(1 - dist.sf([a, b]) / dist.sf(start)).clip(0), start)
        mean = row.mean(axis=1) - whole.mean(axis=1)
        total, outer = total + mean[2:], outer + np.outer(mean, mean)
        complete, hidden = complete + np.cov(whole), hidden + np.cov(row)
    root, louis = np.linalg.cholesky(complete), complete - hidden
    v = 0.35 * (outer + positive(louis)) + 0.3 * (outer + positive(louis - outer))
    sizes, axes = np.linalg.eigh(v[2:, 2:] - v[2:, :2] @ np.linalg.solve(v[:2, :2], v[:2, 2:]))
    return ((total @ axes) ** 2 / sizes)[-2:].sum()


@pytest.mark.parametrize("truncated", [False, True])
def test_smooth_statistic_follows_its_definition(truncated):
    rng = np.random.default_rng(1)
    x = rng.gamma(3, size=40)
    lower, upper = np.where(x < 2, -np.inf, x), np.where(x < 2, 2, x + rng.choice([0, 1], 40))
    low = x - rng.exponential(4, 40) if truncated else np.full(40, -np.inf)
    result = censored(ims.Intervals(lower, upper), truncation=(low, None) if truncated else None)
    assert result.gof().statistic == pytest.approx(smooth_statistic(result.dist, lower, upper, low), rel=0.02)
    assert result.gof().df == 2


def test_a_generic_family_has_the_test_of_its_tuned_twin():
    x = np.random.default_rng(2).gamma(3, size=60)
    tuned = censored(ims.Intervals(x, 1.2 * x), "weibull_min").gof()
    generic = censored(ims.Intervals(x, 1.2 * x), "gengamma", fixed={"a": 1}).gof()
    assert generic == pytest.approx(tuned, rel=0.01)


def test_a_window_far_in_the_tail_is_like_an_exponential():
    excess = np.random.default_rng(3).gamma(1.4, size=80) / 100
    far = censored(100 + excess, fixed={"scale": 1}, truncation=(100, None)).gof()
    assert far == pytest.approx(censored(excess, "expon").gof(), rel=0.01)


def test_the_sampled_variance_is_close_to_the_whole(monkeypatch):
    x = np.random.default_rng(4).logistic(size=6000)
    data = ims.Intervals(x, x + 0.3)
    sampled = censored(data).gof().statistic
    monkeypatch.setattr("imprecise_stats.inference.smooth.MOST_ROWS", 6000)
    assert sampled == pytest.approx(censored(data).gof().statistic, rel=0.1)


def test_rare_failures_among_many_survivors_are_tested(monkeypatch):
    rng, truth = np.random.default_rng(5), stats.weibull_min(1.5)
    values, stops = truth.rvs(20_000, random_state=rng), truth.ppf(rng.uniform(0, 0.003, 20_000))
    data = ims.Intervals(np.minimum(values, stops), np.where(values < stops, values, np.inf))
    sampled = censored(data, "weibull_min").gof()
    monkeypatch.setattr("imprecise_stats.inference.smooth.MOST_ROWS", 20_000)
    assert sampled.df == 3
    assert sampled == pytest.approx(censored(data, "weibull_min").gof(), rel=0.1)


@pytest.mark.parametrize("count", [400, 20_000, 1_000_000])
@pytest.mark.parametrize(("row", "family"), [((0, 1), "lognorm"), ((0.001, 1), "lognorm"), ((99, None), "weibull_min")])
def test_clumps_are_seen_beside_any_number_of_censored_rows(count, row, family):
    seen = np.r_[np.linspace(1, 1.1, 40), np.linspace(50, 55, 40)]
    data = ims.Intervals([row[0], *seen], [row[1], *seen], [count, *np.ones(80)])
    assert censored(data, family).gof().pvalue < 1e-6


def test_the_size_holds_in_a_small_tail():
    rng, pvalues = np.random.default_rng(6), []
    for count in rng.poisson(40, 200):
        seen = stats.norm.isf(0.001 * np.r_[1, rng.random(count)])
        data = ims.Intervals([None, *seen[1:]], seen, [40_000 - count, *np.ones(count)])
        pvalues.append(censored(data).gof().pvalue)
    assert 0.01 <= np.mean(np.array(pvalues) < 0.05) <= 0.09


@pytest.mark.parametrize(("part", "first"), [(Part(), 1), (Part(0, 0.01), 0), (Part(0.8, 1), 0)])
def test_polynomials_are_scipys(part, first):
    v, degrees = np.linspace(0, 1, 9), np.arange(first, first + 5)[:, None]
    expected = special.eval_sh_legendre(degrees, v) * np.sqrt((2 * degrees + 1) / part.size)
    assert part.polynomials(part.low + v * part.size, 5) == pytest.approx(expected, abs=1e-9)


def test_one_wild_row_rejects():
    result = censored(np.r_[stats.norm.ppf((np.arange(300) + 0.5) / 300), 5.2])
    assert stats.chi2.sf(result.gof().statistic, 2) > 0.3
    assert result.gof().pvalue == pytest.approx(20 * (1 - result.dist.cdf(5.2) ** 301))
    assert "The data reject this family" in result.summary().as_text()


@pytest.mark.parametrize(("family", "truncation"), [("uniform", None), ("expon", None), ("expon", (0, 9))])
def test_a_value_on_an_end_of_the_range_is_no_outlier(family, truncation):
    result = censored(getattr(stats, family).ppf(np.arange(40) / 40), family, truncation=truncation)
    assert result.gof().pvalue > 0.5
    assert "reject" not in result.summary().as_text()


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        (ims.Intervals.from_bins([None, 1, 2, None], [3, 50, 4]), {}, "no degree of freedom"),
        ([1, 2], {}, "no degree of freedom"),
        (ims.Intervals([1, 2, 3, 5], [1, 3, 4, 6], [0.2, 0.3, 0.4, 0.1]), {}, "with_survey"),
        (ims.FuzzyIntervals.triangular([1, 2, 6], [2, 3, 7], [3, 4, 8]), {"truncation": (0, 9)}, "truncation"),
        (ims.Intervals([0.1, 0.3, 0.6], [0.2, 0.4, 0.8]), {"family": "beta", "method": "robust"}, "location-scale"),
    ],
)
def test_a_missing_test_has_its_reason(data, options, words):
    result = ims.fit(data, **{"method": "censored"} | options)
    found = pickle.loads(pickle.dumps(result.gof()))
    assert np.isnan(found.pvalue)
    assert words in found.reason
    assert " ".join(result.summary().as_text().split()).count(found.reason) == 1
