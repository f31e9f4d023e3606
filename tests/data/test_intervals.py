from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from imprecise_stats import Intervals
from imprecise_stats.data.convert import as_data

INF = np.inf


def bounds(data):
    return list(zip(data.lower.tolist(), data.upper.tolist(), strict=True))


@pytest.mark.parametrize(
    "gap",
    [[None, 1], [np.nan, 1], [pd.NA, Fraction(1)], pd.array([None, 1], "Int64"), np.ma.array([7, 1], mask=[1, 0])],
)
def test_a_gap_is_an_open_end(gap):
    assert bounds(Intervals(gap, [2, 2])) == [(-INF, 2), (1, 2)]
    assert bounds(Intervals([0, 0], gap)) == [(0, INF), (0, 1)]


def test_the_callers_arrays_are_neither_changed_nor_shared():
    lower, upper, weights = np.array([np.nan, 1]), np.array([2.0, 3]), np.ones(2)
    data = Intervals(lower, upper, weights)
    assert np.isnan(lower[0])
    lower[:] = upper[:] = weights[:] = 9
    assert (bounds(data), data.nobs) == ([(-INF, 2), (1, 3)], 2)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (Intervals.from_exact([1, 2]), [(1, 1), (2, 2)]),
        (Intervals.from_midrad([1, 5], [0, 2]), [(1, 1), (3, 7)]),
        (Intervals.from_rounded([10, 12], 5), [(7.5, 12.5), (9.5, 14.5)]),
        (Intervals.from_rounded([3], 0), [(3, 3)]),
        (Intervals.from_bins([None, 1, 2, INF], [3, 0, 4]), [(-INF, 1), (1, 2), (2, INF)]),
        (Intervals.from_nondetects([1, 2], [True, False]), [(-INF, 1), (2, 2)]),
        (Intervals.from_dilutions([4, 0.5]), [(2, 4), (0.25, 0.5)]),
    ],
)
def test_named_constructors(data, expected):
    assert bounds(data) == expected


def test_rounded_neighbours_share_their_ends():
    data = Intervals.from_rounded(np.round(np.arange(-500, 500) * 0.1, 1), 0.1)
    assert (data.upper[:-1] == data.lower[1:]).all()


def test_kinds_count_by_weight():
    data = Intervals([1, 1, None, 1, None], [1, 2, 1, None, None], [1, 2, 3, 4, 5])
    assert data.kinds() == {"exact": 1, "interval": 2, "open below": 3, "open above": 4, "unknown": 5}


def test_repr_tells_close_ends_apart():
    assert repr(Intervals([1], [1 + 2**-52])) == "Intervals([1, 1.0000000000000002])"


@pytest.mark.parametrize(
    ("build", "arguments", "error", "message"),
    [
        (Intervals, ([1, 5], [2, 4]), ValueError, r"row 1 \(5.0 > 4.0\)"),
        (Intervals, ([1, INF], [2, INF]), ValueError, "row 1 hold no finite"),
        (Intervals, ([1], [2, 3]), ValueError, "1 values and `upper` has 2"),
        (Intervals, ([], []), ValueError, "no rows"),
        (Intervals, ([[1, 2]], [3]), ValueError, "shape"),
        (Intervals, ([[1, 2], [1]], [3, 4]), ValueError, "unequal length"),
        (Intervals, ([1, 10**400], [2, 3]), ValueError, "row 1 that is too large"),
        (Intervals, ([1, "<2"], [2, 3]), TypeError, "row 1.*Intervals.parse"),
        (Intervals, (np.array([1j]), [2]), TypeError, "not a real number"),
        (Intervals, (pd.to_datetime(["2020-01-01"]), [2]), TypeError, "dates"),
        (Intervals, (np.ma.array([1], "m8[ns]"), [2]), TypeError, "durations"),
        (Intervals, ([None, np.timedelta64(1, "ns")], [2, 2]), TypeError, "row 1"),
        (Intervals.from_exact, ([1, None],), ValueError, "row 1"),
        (Intervals.from_midrad, ([1, 2], [1, -1]), ValueError, "row 1"),
        (Intervals.from_rounded, ([1, 2, 3], [1, 1]), ValueError, "2 values for 3"),
        (Intervals.from_bins, ([1, 2], [1, 1]), ValueError, "need 3 `edges`"),
        (Intervals.from_bins, ([1, None, 3], [1, 1]), ValueError, "Edge 1"),
        (Intervals.from_bins, ([1, 3, 2], [1, 1]), ValueError, "`edges` falls from 3 to 2"),
        (Intervals.from_bins, ([1, 2, 3], [1, -1]), ValueError, "`counts` is -1.0 in row 1"),
        (Intervals.from_nondetects, ([1, 2], [0, 2]), ValueError, "row 1; give True or False"),
        (Intervals.from_dilutions, ([1, 0],), ValueError, "row 1"),
        (as_data, (np.ones((3, 2)),), ValueError, r"Intervals\(lower, upper\)"),
        (as_data, (pd.cut([1, 9], [0, 2]),), ValueError, "row 1 is missing"),
    ],
)
def test_bad_input(build, arguments, error, message):
    with pytest.raises(error, match=message):
        build(*arguments)


@pytest.mark.parametrize(
    "other",
    [
        pd.cut([3, 1], [0, 2, 4]),
        pd.cut(pd.Series([3, 1]), [0, 2, 4]),
        pd.IntervalIndex.from_tuples([(2, 4), (0, 2)]),
        pd.arrays.IntervalArray.from_tuples([(2, 4), (0, 2)]),
    ],
)
def test_pandas_intervals(other):
    assert bounds(as_data(other)) == [(2, 4), (0, 2)]


def test_censored_data_only_where_order_is_irrelevant():
    censored = stats.CensoredData([1], left=[2], right=[3], interval=[[4, 5]])
    assert set(bounds(as_data(censored))) == {(1, 1), (-INF, 2), (3, INF), (4, 5)}
    with pytest.raises(TypeError, match="order"):
        as_data(censored, ordered=True)
