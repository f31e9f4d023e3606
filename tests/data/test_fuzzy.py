import numpy as np
import pytest
from numpy.testing import assert_allclose

from imprecise_stats import FuzzyIntervals

INF = np.inf
LEVELS = [0, 0.2, 0.7, 1]
ENDS = np.sort(np.random.default_rng(0).normal(size=(5, 8)))
BENT = FuzzyIntervals.from_cuts(LEVELS, ENDS[:, :4], ENDS[:, :3:-1])


@pytest.mark.parametrize("alpha", [0, 0.1, 0.2, 0.9, 1])
def test_cuts_interpolate_between_the_levels(alpha):
    assert_allclose(BENT.cut(alpha).lower, [np.interp(alpha, LEVELS, row[:4]) for row in ENDS])
    assert_allclose(BENT.cut(alpha).upper, [np.interp(alpha, LEVELS, row[:3:-1]) for row in ENDS])


def test_membership_follows_the_outline():
    x = np.linspace(-3, 3, 101)
    expected = np.transpose([np.interp(x, row, LEVELS + LEVELS[::-1]) for row in ENDS])
    assert_allclose(BENT.membership(x[:, None]), expected, atol=1e-12)
    assert_allclose(BENT.membership(x[48:53]), np.diag(expected[48:53]), atol=1e-12)
    assert_allclose(BENT[0].membership(x), expected[:, 0], atol=1e-12)
    assert np.isnan(BENT.membership(np.nan)).all()


def test_vertical_and_open_sides():
    data = FuzzyIntervals.trapezoidal([1, -INF, 2], [1, -INF, 2], [2, 0, 2], [2, 4, 2])
    assert data.membership([[-9], [1], [2], [3]]).tolist() == [[0, 1, 0], [1, 0.75, 0], [1, 0.5, 1], [0, 0.25, 0]]
    for middle in (data.cut(0.5), data.aumann()):
        assert middle.to_frame().to_numpy().tolist() == [[1, 2], [-INF, 2], [2, 2]]


def test_aumann_is_the_mean_of_the_cuts():
    cuts = [BENT.cut(alpha).lower for alpha in (np.arange(100) + 0.5) / 100]
    assert_allclose(BENT.aumann().lower, np.mean(cuts, axis=0))


def test_to_evidential_takes_the_levels_j_over_k():
    focal = FuzzyIntervals.triangular([0], [2], [6], [3]).to_evidential(2).to_frame()
    assert focal.to_numpy().tolist() == [[0, 1, 4, 0.5, 3], [0, 2, 2, 0.5, 3]]


def test_sides_are_vertical_below_the_first_level():
    assert FuzzyIntervals.from_cuts([0.5, 1], [[0, 1]], [[3, 2]]).membership([-0.01, 0]).tolist() == [0, 0.5]


def test_close_levels_keep_their_own_columns():
    assert FuzzyIntervals.from_cuts([0, 1 - 1e-9, 1], [[0, 1, 2]], [[5, 4, 3]]).to_frame().shape == (1, 6)


def test_the_callers_arrays_are_neither_frozen_nor_shared():
    levels, lower, upper = np.array([0.0, 1]), np.array([[0.0, 1]]), np.array([[3.0, 2]])
    data = FuzzyIntervals(levels, lower, upper)
    levels[:] = lower[:] = upper[:] = 9
    assert data.to_frame().to_dict("list") == {"a": [0], "b": [1], "c": [2], "d": [3]}


@pytest.mark.parametrize(
    ("call", "arguments", "message"),
    [
        (FuzzyIntervals.triangular, ([0, 3], [1, 2], [2, 4]), "row 1.*increasing order"),
        (FuzzyIntervals.triangular, ([0, None], [1, 2], [2, 4]), "row 1.*all be given"),
        (FuzzyIntervals.triangular, ([-INF], [1], [2]), "open side"),
        (FuzzyIntervals.triangular, ([INF], [INF], [INF]), "row 0"),
        (FuzzyIntervals.triangular, ([0], [1, 1], [2]), "lengths"),
        (FuzzyIntervals.triangular, ([], [], []), "no rows"),
        (FuzzyIntervals.from_cuts, ([0, 0.9], [[0, 1]], [[3, 2]]), "exactly 1"),
        (FuzzyIntervals.from_cuts, ([0, 1], [[0], [1]], [[3], [2]]), "Transpose"),
        (BENT.cut, (1.5,), "between 0 and 1"),
        (BENT.cut, (np.nan,), "between 0 and 1"),
        (BENT.to_evidential, (2.5,), "whole number"),
        (BENT.membership, ([1, 2],), "2 values for 5 rows"),
    ],
)
def test_bad_input(call, arguments, message):
    with pytest.raises(ValueError, match=message):
        call(*arguments)


def test_the_number_of_cuts_has_a_limit():
    data = FuzzyIntervals.triangular([1], [2], [4])
    assert len(data.to_evidential(1000).mass) == 1000
    with pytest.raises(ValueError, match=r"`cuts` is 1000000000.*10,000"):
        data.to_evidential(10**9)
