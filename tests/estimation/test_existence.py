import pickle

import numpy as np
import pytest

import imprecise_stats as ims

INF = np.inf


@pytest.mark.parametrize(
    ("family", "method", "lower", "upper", "words"),
    [
        ("gamma", "censored", [1, -5, 3], [2, -1, 4], r"\[-5, -1\] in row 1 lies outside"),
        ("beta", "robust", [0.1, 0.2, 3], [0.2, 0.5, 4], "row 2 lies outside"),
        ("norm", "robust", [1, 2, 3], [2, 3, INF], "row 2 has an open end.*clip"),
        ("uniform", "robust", [-INF, 2], [2, 3], "open end"),
        ("lognorm", "robust", [1, 0, 5], [2, 3, 6], "row 1 reaches 0.*density of lognorm is 0"),
        ("invgamma", "robust", [1, 0, 5], [2, 3, 6], "reaches 0"),
        ("norm", "robust", [4, 4], [4, 4], "one exact value 4"),
        ("gamma", "optimistic", [0, 2, 5], [1, 3, 6], "row 0.*unbounded"),
        ("lognorm", "optimistic", [0, 2, 5], [1, 3, 6], "unbounded"),
        ("chi2", "optimistic", [0, 2, 5], [1, 3, 6], "unbounded"),
        ("weibull_min", "censored", [0, 2, 5], [0, 3, 6], "can only be 0.*detection limit"),
        ("lognorm", "censored", [-INF, -INF], [1, 2], "Every row is open below"),
        ("expon", "censored", [1, 2], [INF, INF], "Every row is open above"),
        ("norm", "censored", [-INF, 1, 2, -INF], [1, INF, INF, 0.5], "reversed"),
        ("cauchy", "censored", [-INF, 1, 2, -INF], [1, INF, INF, 0.5], "scale grows"),
        ("invgamma", "censored", [1, 2], [3, 4], r"share the stretch \[2, 3\]"),
        ("t", "censored", [1, 2, 3, 4, 5], [1.5, 2.5, 3.5, 4.5, 5.5], "df grows.*normal"),
        ("arcsine", "optimistic", [1, 2, 3, 4, 5], [2.5, 3.5, 4.5, 5.5, 6], "infinite"),
    ],
)
def test_refusals_name_the_cause(family, method, lower, upper, words):
    with pytest.raises(ims.NoEstimateError, match=words):
        ims.fit(ims.Intervals(lower, upper), family, method=method)


@pytest.mark.parametrize("method", ["optimistic", "censored"])
@pytest.mark.parametrize(
    ("family", "fixed"), [("norm", None), ("gamma", None), ("cauchy", None), ("norm", {"loc": 3.5})]
)
def test_a_common_stretch_is_given(family, fixed, method):
    with pytest.raises(ims.NoEstimateError, match="fixed") as refusal:
        ims.fit(ims.Intervals([1, 3, 2], [4, 6, 5]), family, method=method, fixed=fixed)
    assert pickle.loads(pickle.dumps(refusal.value)).common == (3, 4)


def test_rows_keep_their_positions_past_empty_ones():
    with pytest.raises(ims.NoEstimateError, match="in row 3 has"):
        ims.fit(ims.Intervals([1, 2, 3, 4], [INF, 3, 4, INF], [0, 1, 1, 1]), method="robust")


def test_only_what_has_no_answer_is_refused():
    single = ims.Intervals([20], [30])
    assert ims.fit(single, "expon", method="censored").params["scale"] == pytest.approx(10 / np.log(1.5))
    assert ims.fit(single, "norm", method="censored", fixed={"scale": 4}).params["loc"] == pytest.approx(25)
    assert ims.fit(single, "norm", method="robust").params["scale"] == pytest.approx(5)
    assert ims.fit(ims.Intervals([0, 4], [1, INF]), "expon", method="optimistic").params["scale"] == pytest.approx(2)
    assert ims.fit([0, 4], "expon", method="censored").params["scale"] == pytest.approx(2)


def test_fuzzy_rows_that_do_best_collapsed():
    close = ims.FuzzyIntervals.triangular([0, 0.2], [1, 1.2], [2, 2.2])
    with pytest.raises(ims.NoEstimateError, match=r"collapse onto 1\.1"):
        ims.fit(close, method="censored")
    apart = ims.FuzzyIntervals.triangular([0, 1.9], [1, 2.9], [2, 3.9])
    assert ims.fit(apart, method="censored").params["loc"] == pytest.approx(1.95)
