"""Consistent models, the range of least squares and the max-min line, against whole linear programmes and corners."""

import itertools

import numpy as np
import pytest
from scipy.optimize import linprog

import imprecise_stats as ims


def around_a_line(size, columns, seed):
    """Intervals that share a line, some of them open, and the design."""
    rng = np.random.default_rng(seed)
    design = np.c_[np.ones(size), rng.normal(size=(size, columns - 1)).round(seed % 3)]
    line = design @ rng.normal(size=columns)
    lower, upper = line - rng.exponential(size=size), line + rng.exponential(size=size)
    lower[rng.random(size) < 0.1], upper[rng.random(size) < 0.1] = -np.inf, np.inf
    return lower, upper, design


def extremes(lower, upper, design, rows):
    matrix, limits = np.r_[design, -design], np.r_[upper, -lower]
    known = np.isfinite(limits)
    found = [[linprog(s * row, matrix[known], limits[known], bounds=(None, None)) for row in rows] for s in (1, -1)]
    return np.array([[one.fun if one.success else -np.inf for one in side] for side in found]) * [[1], [-1]]


def bounds(data):
    return np.array([data.lower, data.upper])


@pytest.mark.parametrize(("size", "columns", "seed"), [(8, 1, 0), (12, 2, 1), (300, 3, 2), (300, 3, 3), (120, 6, 4)])
def test_consistent_models(size, columns, seed):
    lower, upper, design = around_a_line(size, columns, seed)
    found = ims.ImpreciseRegression(ims.Intervals(lower, upper), design).consistent_models()
    np.testing.assert_allclose(bounds(found.coef), extremes(lower, upper, design, np.eye(columns)), atol=1e-7)
    np.testing.assert_allclose(bounds(found.sharpened)[:, -6:], extremes(lower, upper, design, design[-6:]), atol=1e-7)


def test_consistent_models_may_be_unbounded_or_absent():
    design = [[1, 0], [1, 1], [1, 2]]
    rising = ims.ImpreciseRegression(ims.Intervals([0, 2, 3], [1, None, None]), design).consistent_models()
    np.testing.assert_allclose(bounds(rising.coef), [[0, 1], [1, np.inf]])
    assert ims.ImpreciseRegression(ims.Intervals([0, 5, 0], [1, 6, 1]), design).consistent_models() is None
    ignored = ims.ImpreciseRegression(ims.Intervals([0, 5, 0], [1, 6, 1], [1, 0, 1]), design).consistent_models()
    np.testing.assert_allclose(bounds(ignored.sharpened), [[0, 0, 0], [1, 1, 1]], atol=1e-12)


def test_consistent_models_on_a_logarithmic_axis_with_ill_scaled_columns():
    lower, upper, design = around_a_line(60, 3, 5)
    moved = design * [1, 1e-8, 1e4] + [0, 0, 1e8]
    found = ims.ImpreciseRegression(ims.Intervals(np.exp(lower), np.exp(upper)), moved, "lognorm").consistent_models()
    expected = extremes(lower, upper, design, design[:4])
    np.testing.assert_allclose(np.log(bounds(found.predict(moved[:4]))), expected, atol=1e-6)


@pytest.mark.parametrize("weights", [np.ones(7), np.array([1, 2, 0, 3, 1, 1, 0.5])])
def test_the_range_of_least_squares_is_that_of_the_corners(weights):
    rng = np.random.default_rng(0)
    design, lower = np.c_[np.ones(7), rng.normal(size=(7, 2))], rng.normal(size=7)
    upper, root = lower + rng.random(7), np.sqrt(weights)[:, None]
    corners = np.array(list(itertools.product(*zip(lower, upper, strict=True))))
    coef = np.linalg.lstsq(root * design, root * corners.T)[0]
    found = ims.ImpreciseRegression(ims.Intervals(lower, upper, weights), design).ols_range()
    np.testing.assert_allclose(bounds(found.coef), [coef.min(axis=1), coef.max(axis=1)])
    np.testing.assert_allclose(bounds(found.fitted), [(design @ coef).min(axis=1), (design @ coef).max(axis=1)])


def test_an_open_end_opens_only_what_it_moves():
    data, groups = ims.Intervals([0, 2, 4, 6], [1, 3, 5, None]), np.eye(2).repeat(2, axis=0)
    np.testing.assert_allclose(bounds(ims.ImpreciseRegression(data, groups).ols_range().coef), [[1, 5], [2, np.inf]])


def test_fuzzy_responses_are_cut():
    model = ims.ImpreciseRegression(ims.FuzzyIntervals.triangular([0, 1], [2, 3], [4, 5]), [1, 1])
    np.testing.assert_allclose(bounds(model.consistent_models(0.5).coef), [[2], [3]])
    np.testing.assert_allclose(bounds(model.ols_range(0.5).coef), [[1.5], [3.5]])
    assert model.consistent_models(0.8) is None


@pytest.mark.parametrize(("size", "columns", "seed"), [(10, 2, 0), (60, 3, 1), (1500, 5, 2)])
def test_the_max_min_line(size, columns, seed):
    rng = np.random.default_rng(seed)
    design = np.c_[np.ones(size), rng.normal(size=(size, columns - 1))]
    mode = design @ rng.normal(size=columns) + rng.uniform(-1, 1, size)
    left, right = rng.uniform(1.2, 3, (2, size))
    found = ims.ImpreciseRegression(ims.FuzzyIntervals.triangular(mode - left, mode, mode + right), design)
    matrix, limits = np.r_[np.c_[-design, left], np.c_[design, right]], np.r_[left - mode, mode + right]
    *coef, level = linprog(-np.eye(columns + 1)[-1], matrix, limits, bounds=(None, None)).x
    assert found.fit_constraints().consistency == pytest.approx(level)
    assert list(found.fit_constraints().params) == pytest.approx(coef, abs=1e-6)


def test_the_max_min_line_on_a_logarithmic_axis():
    """A constant is the same line on either axis, though the triangles' sides are curved on log y."""
    response = ims.FuzzyIntervals.triangular([0, 1], [2, 3], [4, 5])
    found = ims.ImpreciseRegression(response, [1, 1], "lognorm").fit_constraints()
    assert (found.consistency, *found.predict()) == pytest.approx((0.75, 2.5, 2.5))


def test_leximin_settles_a_group_that_the_least_membership_leaves_free():
    modes = np.array([0, 3, 10, 11])
    model = ims.ImpreciseRegression(ims.FuzzyIntervals.triangular(modes - 2, modes, modes + 2), np.eye(2).repeat(2, 0))
    found = model.fit_constraints()
    assert (found.consistency, *found.params) == pytest.approx((0.25, 1.5, 10.5))


def test_without_a_line_through_the_supports_there_are_no_params():
    found = ims.ImpreciseRegression(ims.FuzzyIntervals.triangular([0, 5], [1, 6], [2, 7]), [1, 1]).fit_constraints()
    assert found.consistency == 0
    with pytest.raises(ims.NoEstimateError, match="No line passes"):
        found.predict()


@pytest.mark.parametrize("unit", [1e-18, 1e13, 1e18])
def test_consistent_lines_follow_the_units_of_a_covariate(unit):
    x, data = np.arange(4.0), ims.Intervals([-1, 0.5, 0.2, 2.5], [0.4, 2.5, 3, 4.5])
    plain, scaled = (ims.ImpreciseRegression(data, np.c_[x**0, x * by]).consistent_models() for by in (1, unit))
    assert scaled.to_frame().to_numpy() * [[1], [unit]] == pytest.approx(plain.to_frame().to_numpy(), abs=1e-7)
