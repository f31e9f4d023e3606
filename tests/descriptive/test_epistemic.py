import json
import pickle
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy import optimize

import imprecise_stats as ims
from imprecise_stats import epistemic
from imprecise_stats.descriptive import flips
from validation import dubois_moments

CASES = json.loads((Path(__file__).parents[1] / "cases" / "moments.json").read_text())["interval_variance"]


def corners(data):
    return np.array(list(product(*zip(data.lower, data.upper, strict=True))))


def awkward(rng, n):
    """Centres that tie or nearly tie, and radii that repeat, vanish or differ wildly."""
    mid = rng.normal(size=n).round(rng.integers(3)) * rng.choice([0, 1e-3, 1])
    radius = [rng.exponential(size=n), rng.integers(0, 3, n), 1 + 1e-3 * rng.random(n), 10 ** rng.uniform(-4, 2, n)]
    return ims.Intervals.from_midrad(mid, radius[rng.integers(4)])


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reference_variances(case):
    given = case["inputs"]
    data = ims.Intervals(given["lower"], given["upper"], np.full(len(given["lower"]), given.get("repeat", 1)))
    expected = case["expected"]["min"], case["expected"]["max"]
    assert tuple(epistemic.variance(data, ddof=0)) == pytest.approx(expected, abs=1e-9)


def test_variance_against_every_corner_and_a_convex_solver():
    rng = np.random.default_rng(0)
    for _ in range(200):
        data = awkward(rng, rng.integers(2, 12))
        found = epistemic.variance(data)
        assert found.exact
        assert found.upper == pytest.approx(corners(data).var(axis=1, ddof=1).max(), rel=1e-11)
        assert found.selection.var(ddof=1) == pytest.approx(found.upper, rel=1e-11)
        assert ((found.selection == data.lower) | (found.selection == data.upper)).all()
        least = optimize.minimize(
            lambda x: (x.var(), 2 * (x - x.mean()) / len(x)),
            data.lower,
            jac=True,
            bounds=np.c_[data.lower, data.upper],
            tol=1e-14,
        )
        assert found.lower == pytest.approx(least.x.var(ddof=1), rel=1e-6, abs=1e-10)


@pytest.mark.parametrize("cap", [2, 8, 64])
def test_a_capped_search_brackets_the_truth(monkeypatch, cap):
    monkeypatch.setattr(flips, "MOST_STATES", cap)
    rng, inexact = np.random.default_rng(cap), 0
    for _ in range(40):
        data = awkward(rng, 13)
        found, truth = epistemic.variance(data, ddof=0), corners(data).var(axis=1).max()
        assert found.attained * (1 - 1e-11) <= truth <= found.upper * (1 + 1e-11)
        assert found.selection.var() == pytest.approx(found.attained, rel=1e-11)
        assert found.gap == found.upper - found.attained
        assert ("outer bound" in repr(found)) != found.exact
        inexact += not found.exact
    assert inexact


def test_nearly_equal_radii_about_one_centre_give_a_marked_bound():
    radius = np.sort(1 + 1e-3 * np.random.default_rng(0).random(61))
    found = epistemic.std(ims.Intervals(-radius, radius), ddof=0)
    assert not found.exact
    assert found.attained * (1 - 1e-12) <= np.r_[radius[:31], -radius[31:]].std() <= found.upper


def test_counts_are_separate_values():
    rng = np.random.default_rng(1)
    for _ in range(60):
        counts = np.r_[2, rng.integers(0, 4, 3)]
        data = awkward(rng, 4).with_weights(counts)
        repeated = data.with_weights(None)[np.repeat(np.arange(4), counts)]
        every, found = corners(repeated), epistemic.variance(data)
        assert tuple(found) == pytest.approx((epistemic.variance(repeated).lower, every.var(axis=1, ddof=1).max()))
        assert found.selection.var(ddof=1) == pytest.approx(found.upper)
        q, x = np.r_[0, 0.5, 1, rng.random(2)], np.r_[data.lower, data.upper]
        for bounds, values in [
            (epistemic.mean(data), every.mean(axis=1)),
            (epistemic.quantile(data, q), np.quantile(every, q, axis=1)),
            (epistemic.quantile(data, q, method="inverted_cdf"), np.quantile(every, q, axis=1, method="inverted_cdf")),
            (epistemic.ecdf(data, x), (every <= x[:, None, None]).mean(axis=2)),
        ]:
            np.testing.assert_allclose(tuple(bounds), [values.min(axis=-1), values.max(axis=-1)], atol=1e-12)


def test_a_huge_count_costs_nothing():
    found = epistemic.variance(ims.Intervals([-1], [1], [10**12]), ddof=0)
    assert (found.upper, found.at_upper[0]) == (1, 5e11)
    with pytest.raises(ValueError, match="at_upper"):
        _ = found.selection


def test_shares_split_freely():
    data = ims.Intervals([0, 1], [1, 4], [0.25, 0.75])
    found = epistemic.variance(data, ddof=0)
    split = np.linspace(0, 0.75, 100001)
    assert found.upper == pytest.approx((0.75 + 15 * split - (0.75 + 3 * split) ** 2).max())
    assert tuple(epistemic.quantile(data, 0.25)) == (0, 1)
    with pytest.raises(ValueError, match="ddof=0"):
        epistemic.variance(data)


def test_evidential_data_gives_belief_and_plausibility():
    data = ims.EvidentialIntervals([0, 0, 1], [1, 0, 4], [2, 5, 6], [0.7, 0.3, 1])
    assert tuple(epistemic.mean(data)) == pytest.approx((2.35, 4.45))
    assert tuple(epistemic.ecdf(data, 3)) == pytest.approx((0.35, 0.5))
    population = ims.Intervals(data.lower, data.upper, [7e6, 3e6, 1e7])
    assert tuple(epistemic.variance(data, ddof=0)) == pytest.approx(tuple(epistemic.variance(population, ddof=0)))


def test_open_ends():
    data = ims.Intervals([None, 2, 6], [1, 3, None])
    assert tuple(epistemic.mean(data)) == (-np.inf, np.inf)
    assert tuple(epistemic.variance(data)) == pytest.approx((np.var([1, 3, 6], ddof=1), np.inf))
    assert epistemic.variance(data).gap == 0
    lower, upper = epistemic.quantile(data, [0, 0.25, 0.5, 0.75, 1])
    assert (list(lower), list(upper)) == ([-np.inf, -np.inf, 2, 4, 6], [1, 2, 3, np.inf, np.inf])
    assert tuple(epistemic.variance(data[0], ddof=0)) == (0, 0)
    uncounted = data.with_weights([0, 2, 0])
    assert (*epistemic.mean(uncounted), *epistemic.variance(uncounted)) == (2, 3, 0, 0.5)


@pytest.mark.parametrize(("shift", "unit"), [(2.0**36, 1), (0, 1e-100), (0, 1e100)])
def test_units(shift, unit):
    lower, upper = np.array([0.0, 2, 3, 9]), np.array([1.0, 5, 4, 9])
    moved = epistemic.std(ims.Intervals(shift + unit * lower, shift + unit * upper))
    assert np.divide(tuple(moved), unit) == pytest.approx(tuple(epistemic.std(ims.Intervals(lower, upper))), rel=1e-9)


def test_many_rows_are_exact():
    rng = np.random.default_rng(2)
    x = rng.normal(size=20001)
    for data in [ims.Intervals.from_rounded(x.round(), 1), ims.Intervals.from_midrad(x, rng.exponential(size=len(x)))]:
        found = epistemic.variance(data, ddof=0)
        assert found.exact
        assert found.selection.var() == pytest.approx(found.upper, rel=1e-11)
        assert found.upper == pytest.approx(ims.fit(data, method="robust").params["scale"] ** 2, rel=1e-7)


@pytest.mark.parametrize("step", [0.3, 1, 3])
@pytest.mark.parametrize("weighted", [False, True])
def test_many_tied_rows_agree_with_their_frequency_table(step, weighted):
    rng = np.random.default_rng(4)
    x = (rng.normal(size=110_001) / step).round() * step
    data = ims.Intervals.from_rounded(x, step, rng.integers(0, 30, len(x)) if weighted else None)
    values, which = np.unique(x, return_inverse=True)
    table = ims.Intervals.from_rounded(values, step, np.bincount(which, data.weights))
    found = epistemic.variance(data)
    assert list(found) == pytest.approx(list(epistemic.variance(table)), rel=1e-11)
    assert found.selection.var(ddof=1) == pytest.approx(found.upper, rel=1e-11)
    assert ((found.at_upper >= 0) & (found.at_upper <= data.weights)).all()


@pytest.mark.parametrize(
    ("statistic", "extra"),
    [(epistemic.mean, ()), (epistemic.std, ()), (epistemic.quantile, ([0.2, 0.5],)), (epistemic.ecdf, ([0, 1],))],
)
def test_fuzzy_cuts_are_exact_at_every_level(statistic, extra):
    data = ims.FuzzyIntervals.trapezoidal(*np.sort(np.random.default_rng(3).normal(size=(4, 7)), axis=0))
    found = pickle.loads(pickle.dumps(statistic(data, *extra)))
    assert isinstance(found, ims.FuzzyIntervals)
    for level in [0, 0.37, 0.5, 1]:
        cut, expected = found.cut(level), statistic(data.cut(level), *extra)
        np.testing.assert_allclose(np.r_[cut.lower, cut.upper], np.r_[expected.lower, expected.upper])
    assert found[0].clip(-9, 9).support().lower == found.lower[0, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: epistemic.variance([1.0]), "at least 2"),
        (lambda: epistemic.variance([1, 2], ddof=-1), "ddof"),
        (lambda: epistemic.variance([1, 1e308]), "row 1"),
        (lambda: epistemic.quantile([1, 2], 95), "0.95"),
        (lambda: epistemic.quantile([1, 2], 0.5, method="hazen"), "inverted_cdf"),
        (lambda: epistemic.ecdf([1, 2], np.nan), "missing"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_robust_sigma_is_at_least_the_largest():
    assert dubois_moments.main(trials=100) == 0
