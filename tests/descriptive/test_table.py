import pickle

import numpy as np
import pytest

import imprecise_stats as ims


@pytest.mark.parametrize(
    "data",
    [
        ims.Intervals([0, 1, 3], [4, 1.5, 3.2], [2, 0, 1]),
        ims.FuzzyIntervals.triangular([0, 1, 2], [1, 3, 4], [2, 4, 9]),
        ims.EvidentialIntervals([0, 0, 1], [1, 0, 4], [2, 5, 6], [0.7, 0.3, 1]),
    ],
)
def test_the_table_holds_what_the_functions_give(data):
    frame = pickle.loads(pickle.dumps(ims.describe(data))).to_frame()
    cells = frame[frame.cut != "core"].set_index(["statistic", "view"])
    widest = data.support() if isinstance(data, ims.FuzzyIntervals) else data
    assert cells.upper["std", "epistemic"] == ims.epistemic.std(widest, ddof=0).upper
    assert cells.lower["median", "epistemic"] == ims.epistemic.quantile(widest, 0.5).lower
    assert cells.lower["std", "robust"] == pytest.approx(ims.fit(data, method="robust").params["scale"])
    assert cells.lower["std", "ontic"] ** 2 == pytest.approx(ims.ontic.variance(data, ddof=0))


def test_open_ends_leave_blanks_with_a_reason():
    found = ims.describe(ims.Intervals([1, None, 3], [2, 1.5, 3.2]))
    assert "robust" not in set(found.to_frame().view)
    assert "row 1" in repr(found)
    assert "row 1" in found._repr_html_()


def test_one_value_has_no_spread():
    assert list(ims.describe([3.0]).to_frame().query("statistic == 'std'").upper) == [0, 0, 0]


def test_close_bounds_are_told_apart():
    assert "[1000000.1, 1000000.2]" in repr(ims.describe(ims.Intervals([1e6 + 0.1], [1e6 + 0.2])))


def test_a_bound_is_marked():
    radius = 1 + 1e-3 * np.random.default_rng(0).random(61)
    assert "outer bound" in repr(ims.describe(ims.Intervals(-radius, radius)))
