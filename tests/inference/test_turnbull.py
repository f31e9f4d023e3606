import pickle

import numpy as np
import pytest
from scipy import stats

import imprecise_stats as ims
from imprecise_stats.solvers import turnbull


def windows(rng, n, kind):
    x, visit = 10 * rng.weibull(1.5, n), rng.uniform(0, 25, n)
    if kind == "current status":
        return np.where(x < visit, -np.inf, visit), np.where(x < visit, visit, np.inf)
    width = {
        "wide": rng.uniform(2, 8, n),
        "narrow": rng.uniform(0.1, 0.5, n),
        "half exact": rng.exponential(3, n) * (rng.random(n) < 0.5),
        "every scale": 10 ** rng.uniform(-4, 1, n),
    }[kind]
    lower = x - rng.random(n) * width
    return lower, lower + width


def assert_optimal(data, estimate):
    """By concavity, the maximum is where moving mass to no point of the line would help."""

    def covers(points):
        lower, upper = data.lower[:, None], data.upper[:, None]
        return ((lower < points) & (points <= upper)) | ((lower == upper) & (points == upper))

    totals = covers(estimate.upper) @ estimate.mass
    assert estimate.mass.sum() == pytest.approx(1, abs=1e-12)
    assert (estimate.mass > 0).all()
    assert estimate.llf == pytest.approx(data.weights @ np.log(totals), rel=1e-10, abs=1e-12 * data.nobs)
    assert (data.weights / totals @ covers(np.unique(data.upper))).max() <= data.nobs * (1 + 2e-10)
    assert estimate.gap <= 1e-10 * data.nobs


KINDS = ["current status", "wide", "narrow", "half exact", "every scale"]


@pytest.mark.parametrize("kind", KINDS)
def test_small_samples_with_ties_and_uneven_weights(kind):
    rng = np.random.default_rng(0)
    for trial in range(60):
        n = rng.integers(1, 80)
        ends = np.round(windows(rng, n, kind), [0, 9][trial % 2])
        data = ims.Intervals(*ends, 10 ** rng.uniform(0, [0, 2, 8][trial % 3], n))
        assert_optimal(data, ims.npmle(data))


@pytest.mark.parametrize("kind", KINDS)
def test_samples_too_large_for_one_band(kind):
    data = ims.Intervals(*windows(np.random.default_rng(1), 3000, kind))
    assert_optimal(data, ims.npmle(data))


def test_right_censoring_gives_kaplan_meier():
    rng = np.random.default_rng(2)
    x, limit = rng.exponential(size=(2, 20000)).round(4)
    data = stats.CensoredData.right_censored(np.minimum(x, limit), x > limit)
    expected = stats.ecdf(data).cdf
    np.testing.assert_allclose(ims.npmle(data).cdf(expected.quantiles).lower, expected.probabilities, atol=1e-9)


def test_a_row_holds_its_upper_end_only():
    assert list(ims.npmle(ims.Intervals([6, 9, 4], [6, 9, 9], [2, 8, 10])).mass) == pytest.approx([0.2, 0.8])
    assert list(ims.npmle(ims.Intervals([1, 1], [1, 2])).mass) == pytest.approx([0.5, 0.5])


def test_bounds_inside_and_between_the_sets():
    estimate = pickle.loads(
        pickle.dumps(ims.npmle(ims.Intervals([0, 1, 5, 6, 0], [2, 3, 5, None, 0], [1, 1, 1, 1, 0])))
    )
    np.testing.assert_allclose(estimate.to_frame(), [[1, 2, 0.5, 0.5], [5, 5, 0.25, 0.75], [6, np.inf, 0.25, 1]])
    lower, upper = estimate.cdf([1, 1.5, 2, 4, 5, 6, 7, np.inf])
    assert list(lower) == pytest.approx([0, 0, 0.5, 0.5, 0.75, 0.75, 0.75, 1])
    assert list(upper) == pytest.approx([0, 0.5, 0.5, 0.5, 0.75, 0.75, 1, 1])
    assert [estimate.quantile(q) for q in (0, 0.5, 0.6, 1)] == [(1, 2), (1, 2), (5, 5), (6, np.inf)]


def test_an_unfinished_estimate_is_never_returned(monkeypatch):
    monkeypatch.setattr(turnbull, "MOST_ITERATIONS", 1)
    with pytest.raises(ims.ConvergenceError):
        ims.npmle(ims.Intervals(*windows(np.random.default_rng(3), 500, "wide")))


def test_bad_input():
    with pytest.raises(TypeError, match="support"):
        ims.npmle(ims.FuzzyIntervals.triangular([0], [1], [2]))
    with pytest.raises(ValueError, match="missing"):
        ims.npmle([1, 2]).cdf(np.nan)
    with pytest.raises(ValueError, match="from 0 to 1"):
        ims.npmle([1, 2]).quantile(50)
