import json
from pathlib import Path

import numpy as np
import pytest

import imprecise_stats as ims
from imprecise_stats import ontic

CASES = json.loads((Path(__file__).parents[1] / "cases" / "moments.json").read_text())["ontic"]


def fuzzy(rng, n, levels):
    ends = np.sort(rng.normal(size=(n, 2 * len(levels))))
    return ims.FuzzyIntervals.from_cuts(levels, ends[:, : len(levels)], ends[:, len(levels) :][:, ::-1])


def intervals(rng, n, shift=0, sd=1):
    return ims.Intervals.from_midrad(rng.normal(shift, sd, n), rng.exponential(size=n))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reference_moments(case):
    data = ims.FuzzyIntervals.trapezoidal(*np.transpose(case["inputs"]["trapezoids"]))
    assert list(ontic.mean(data).to_frame().iloc[0]) == pytest.approx(case["expected"]["aumann_mean"])
    variances = [ontic.variance(data, theta, ddof=0) for theta in case["inputs"]["thetas"]]
    assert variances == pytest.approx(case["expected"]["frechet_variance"], rel=1e-12)


def test_distance_is_the_mean_square_over_levels_and_points():
    rng, grid = np.random.default_rng(0), (np.arange(400) + 0.5) / 400

    def points(data):
        cuts = [data.cut(level) if isinstance(data, ims.FuzzyIntervals) else data for level in grid]
        return np.array([np.outer(1 - grid, cut.lower) + np.outer(grid, cut.upper) for cut in cuts])

    first = fuzzy(rng, 3, [0, 0.3, 1])
    for second in [fuzzy(rng, 3, [0.2, 0.5, 0.9, 1]), intervals(rng, 1)]:
        expected = ((points(first) - points(second)) ** 2).mean(axis=(0, 1)) ** 0.5
        np.testing.assert_allclose(ontic.distance(first, second), expected, rtol=1e-4)


def test_variance_sums_squared_distances_from_the_mean_by_count():
    data = fuzzy(np.random.default_rng(1), 4, [0, 0.4, 1]).with_weights([2, 0, 1, 3])
    assert ontic.variance(data, 0.7) == pytest.approx(
        ontic.distance(data, ontic.mean(data), 0.7) ** 2 @ data.weights / 5
    )
    assert ontic.variance(ims.Intervals([0, 2, 5], [2, 8, None], [1, 1, 0]), theta=1) == 10


def test_evidential_data_is_one_random_interval():
    data = ims.EvidentialIntervals([0, 0, 1], [1, 0, 4], [2, 5, 6], [0.75, 0.25, 1])
    counted = ims.Intervals(data.lower, data.upper, [3, 1, 4])
    assert ontic.variance(data, ddof=0) == pytest.approx(ontic.variance(counted, ddof=0))
    with pytest.raises(TypeError, match="aumann"):
        ontic.distance(data, data)


@pytest.mark.parametrize("copies", [1, 12])
def test_anova_agrees_with_a_plain_bootstrap(copies):
    rng = np.random.default_rng(2)
    mids = [x - x.mean() + shift / copies**0.5 for x, shift in [(rng.normal(size=9), 0), (rng.normal(0, 2, 14), 0.8)]]
    groups = [ims.Intervals.from_midrad(x, np.resize([1, 2], len(x)), np.full(len(x), copies)) for x in mids]
    points = [np.repeat((g.lower + g.upper) / 2 + 1j * (g.upper - g.lower) / 12**0.5, copies) for g in groups]

    def statistic(samples):
        grand = np.concatenate(samples, axis=-1).mean(axis=-1)
        return sum(x.shape[-1] * abs(x.mean(axis=-1) - grand) ** 2 for x in samples) / sum(x.var(-1) for x in samples)

    null = statistic([rng.choice(x - x.mean(), (10000, len(x))) for x in points])
    found = ontic.anova(*groups, n_resamples=10000, rng=0)
    assert found.statistic == pytest.approx(statistic(points))
    assert found.pvalue == pytest.approx((null >= found.statistic).mean(), abs=0.025)
    assert 0.05 < found.pvalue < 0.6
    repeated = [group.with_weights(None)[np.repeat(np.arange(len(group)), copies)] for group in groups]
    assert ontic.anova(*repeated, n_resamples=10000, rng=0).pvalue == found.pvalue


def test_anova_holds_its_size_with_unequal_variances():
    rng = np.random.default_rng(3)
    samples = ([intervals(rng, n, sd=sd) for n, sd in [(10, 2), (15, 1), (20, 1)]] for _ in range(600))
    assert 0.02 < np.mean([ontic.anova(*groups, n_resamples=199, rng=rng).pvalue <= 0.05 for groups in samples]) < 0.08


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ontic.variance(ims.Intervals([0, 1], [1, None])), "row 1.*clip"),
        (lambda: ontic.distance(ims.Intervals([0, 1], [1, None], [1, 0]), [1]), "row 1.*clip"),
        (lambda: ontic.variance([1, 2], theta=-1), "theta"),
        (lambda: ontic.distance([1, 2], [1, 2, 3]), "2 rows"),
        (lambda: ontic.anova([1, 2]), "two or more"),
        (lambda: ontic.anova([1, 2], [3]), "group 1"),
        (lambda: ontic.anova([1, 2], ims.Intervals([1, 2], [2, 3], [1.5, 2])), "whole counts"),
        (lambda: ontic.anova([1, 1], [2, 2]), "no variation"),
        (lambda: ontic.anova([1, 2], [2, 3], n_resamples=0), "n_resamples"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
