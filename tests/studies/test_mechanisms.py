import pickle

import numpy as np
import pytest
from scipy import stats

import imprecise_stats as ims
from imprecise_stats import studies

VALUES = np.random.default_rng(0).normal(10, 2, 20_000)
UNRELATED = [
    studies.Exact(),
    studies.Rounding(3),
    studies.Brackets([7, 10, 11]),
    studies.DetectionLimits([8, 11]),
    studies.DetectionLimits(10, floor=7),
    studies.Missing(0.3),
    studies.Missing(0.3, (8, 14)),
    studies.RandomWidths(4),
    studies.FuzzySpreads(3),
]
INFORMATIVE = [
    studies.RandomWidths(4, centred=True),
    studies.NearEnd(2),
    studies.NearEnd(2, "lower"),
    studies.NearEnd(2, "outer", 10),
    studies.NearEnd(2, "inner", 10),
    studies.GrowingWidths(1, 6),
    studies.Missing(0.5, above=11),
]


def position(data):
    return (VALUES - data.lower) / (data.upper - data.lower)


@pytest.mark.parametrize("mechanism", UNRELATED + INFORMATIVE, ids=repr)
def test_every_row_holds_its_value_and_a_seed_repeats(mechanism):
    data = mechanism(VALUES, 1)
    assert (data.support().lower <= VALUES).all()
    assert (data.support().upper >= VALUES).all()
    assert pickle.loads(pickle.dumps(mechanism))(VALUES, 1).to_frame().equals(data.to_frame())


@pytest.mark.parametrize("mechanism", UNRELATED + INFORMATIVE, ids=repr)
def test_the_censored_fit_finds_the_law_unless_the_mechanism_is_informative(mechanism):
    result = ims.fit(mechanism(VALUES, 1), "norm", method="censored")
    errors = (abs(result.params - [10, 2]) / result.bse).max()
    assert errors < 3.5 if mechanism in UNRELATED else errors > 6


def test_widths_and_positions_are_uniform():
    data = studies.RandomWidths(3)(VALUES, 1)
    assert stats.kstest(data.upper - data.lower, stats.uniform(0, 6).cdf).pvalue > 0.001
    assert stats.kstest(position(data), "uniform").pvalue > 0.001
    data = studies.GrowingWidths(0.5, 4)(VALUES, 1)
    assert stats.kstest((data.upper - data.lower) / abs(VALUES - 4), "uniform").pvalue > 0.001


@pytest.mark.parametrize(
    ("end", "centre", "high"),
    [("upper", None, True), ("lower", None, False), ("outer", 9, VALUES > 9), ("inner", 9, VALUES < 9)],
)
def test_near_an_end(end, centre, high):
    share = position(studies.NearEnd(1, end, centre)(VALUES, 1))
    assert (np.where(high, 1 - share, share) < 0.1 + 1e-9).all()


def test_a_fuzzy_value_follows_its_membership():
    data = studies.FuzzySpreads(1)(VALUES, 1)
    (a, mode), d = data.lower.T, data.upper[:, 0]
    assert stats.kstest(stats.triang.cdf(VALUES, (mode - a) / (d - a), a, d - a), "uniform").pvalue > 0.001


def test_shares_that_are_hidden():
    assert studies.Missing(0.3)(VALUES, 1).kinds()["unknown"] == pytest.approx(6000, abs=250)
    below = studies.DetectionLimits([8, 10])(VALUES, 1).kinds()["open below"]
    assert below == pytest.approx(10_000 * (stats.norm.cdf(-1) + 0.5), abs=250)
    assert repr(studies.Missing(1, (0, 5), above=1)([0.5, 2, 7])) == "Intervals(0.5, [0, 5], [5, inf))"


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: studies.Rounding(0), "`step` is 0"),
        (lambda: studies.RandomWidths("2"), "`width` is '2'"),
        (lambda: studies.FuzzySpreads(np.inf), "`spread` is inf"),
        (lambda: studies.Brackets([2, 1]), "increasing"),
        (lambda: studies.Brackets([]), "at least one"),
        (lambda: studies.DetectionLimits([1, None]), "missing"),
        (lambda: studies.DetectionLimits(1, floor=1), "`floor`"),
        (lambda: studies.Missing(20), "from 0 to 1"),
        (lambda: studies.Missing(0.2, (3, 1)), "`within`"),
        (lambda: studies.NearEnd(1, "top"), "'upper'"),
        (lambda: studies.NearEnd(1, "outer"), "`centre`"),
        (lambda: studies.GrowingWidths(1, np.nan), "`origin`"),
        (lambda: studies.Rounding(1)([1, np.nan]), "row 1"),
    ],
)
def test_bad_input(make, words):
    with pytest.raises(ValueError, match=words):
        make()
