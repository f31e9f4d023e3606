import pytest

from imprecise_stats import EvidentialIntervals

DATA = EvidentialIntervals(list("zaza"), [0, 1, 4, -9], [2, None, 8, 9], [0.25, 1, 0.75, 0])


def test_focal_intervals_are_grouped_in_order_of_appearance_without_those_of_no_mass():
    assert DATA.observation.tolist() == [0, 0, 1]
    assert DATA.to_frame().to_numpy().tolist() == [["z", 0, 2, 0.25], ["z", 4, 8, 0.75], ["a", 1, float("inf"), 1]]


def test_support_and_mean_interval():
    assert repr(DATA.support()) == "Intervals([0, 8], [1, inf))"
    assert repr(DATA.aumann()) == "Intervals([3, 6.5], [1, inf))"


def test_a_row_taken_twice_is_two_observations():
    assert DATA[[0, 1, 0]].observation.tolist() == [0, 0, 1, 2, 2]


def test_rounded_masses_are_scaled_to_one():
    assert EvidentialIntervals([0] * 3, [0] * 3, [1] * 3, [0.3333333] * 3).mass.sum() == pytest.approx(1, abs=1e-15)


@pytest.mark.parametrize(
    ("observation", "mass", "message"),
    [
        (["a", "b"], [1, 0.5], "observation b, which starts in row 1, sum to 0.5"),
        (["a", "a"], [1.5, -0.5], "-0.5 in row 1"),
        (["a", "a"], [1, None], "nan in row 1"),
        (["a", None], [1, 1], "missing in row 1"),
        (["a"], [1, 1], "1 values"),
    ],
)
def test_bad_input(observation, mass, message):
    with pytest.raises(ValueError, match=message):
        EvidentialIntervals(observation, [0, 0], [1, 1], mass)
