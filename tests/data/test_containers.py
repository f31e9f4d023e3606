"""What all three containers share."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest

from imprecise_stats import EvidentialIntervals, FuzzyIntervals, Intervals


@pytest.fixture(
    params=[
        Intervals([0, 1, 2], [4, 5, 6]),
        FuzzyIntervals.triangular([0, 1, 2], [2, 3, 4], [4, 5, 6]),
        EvidentialIntervals(list("abac"), [0, 1, 3, 2], [1, 5, 4, 6], [0.5, 1, 0.5, 1]),
    ],
    ids=lambda data: type(data).__name__,
)
def data(request):
    return request.param.with_weights([1, 2, 3])


@pytest.mark.parametrize("clone", [lambda data: data, copy.deepcopy, lambda data: pickle.loads(pickle.dumps(data))])
def test_immutable_even_after_copying(data, clone):
    twin = clone(data)
    assert repr(twin) == repr(data)
    for name in {"lower", "upper", "weights", "levels", "mass", "observation"} & set(dir(twin)):
        with pytest.raises(ValueError, match="read-only"):
            getattr(twin, name)[0] = 9
        with pytest.raises(AttributeError):
            setattr(twin, name, 9)


@pytest.mark.parametrize(
    ("key", "rows"),
    [
        (1, [1]),
        (np.int64(-1), [2]),
        (slice(None, None, -1), [2, 1, 0]),
        ([2, 0, 2], [2, 0, 2]),
        (pd.Series([True, False, True]), [0, 2]),
    ],
)
def test_indexing_keeps_the_counts(data, key, rows):
    support = data[key].support()
    assert type(data[key]) is type(data)
    assert (support.lower.tolist(), (support.upper - 4).tolist(), (support.weights - 1).tolist()) == (rows,) * 3


def test_iteration_and_bad_keys(data):
    assert [row.nobs for row in data] == [1, 2, 3]
    for key in (3, -4, None, "a", [[0, 1]], [True, False]):
        with pytest.raises(IndexError):
            data[key]
    with pytest.raises(ValueError, match="no rows"):
        data[:0]


def test_counts(data):
    plain = data.with_weights(None)
    assert (data.nobs, data.weighted, plain.nobs, plain.weighted) == (6, True, 3, False)
    assert plain.weights.tolist() == [1, 1, 1]
    assert set(data.to_frame()) - set(plain.to_frame()) == {"weight"}


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, 2], "2 values for 3"),
        ([1, -1, 1], "row 1"),
        ([1, 1, None], "row 2"),
        ([np.inf] * 3, "row 0"),
        ([0] * 3, "All"),
    ],
)
def test_bad_counts(data, weights, message):
    with pytest.raises(ValueError, match=message):
        data.with_weights(weights)


def test_clip(data):
    support = data.clip(0.5, 4.5).support()
    assert (support.lower.tolist(), support.upper.tolist(), support.nobs) == ([0.5, 1, 2], [4, 4.5, 4.5], 6)
    with pytest.raises(ValueError, match="row 0 is outside"):
        data.clip(low=4.5)
    with pytest.raises(ValueError, match="not in order"):
        data.clip(3, 2)


def test_a_long_repr_is_cut_short(data):
    assert repr(data[[1] * 1000]).endswith("× 2, … 1,000 rows)")
