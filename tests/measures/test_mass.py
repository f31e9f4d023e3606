import json
import pickle
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

from imprecise_stats import MassFunction, PossibilityDistribution
from imprecise_stats.measures import orderings
from validation import dubois_belief

CASES = json.loads((Path(__file__).parents[1] / "cases" / "belief.json").read_text())["orderings"]
FRAME = range(4)


def subsets_of(items):
    return [set(chosen) for size in range(len(items) + 1) for chosen in combinations(items, size)]


EVENTS = subsets_of(FRAME)


def from_units(sets):
    """Equal masses on a list of sets, in which a set may recur."""
    keys = [frozenset(one) for one in sets]
    return MassFunction({key: keys.count(key) / len(keys) for key in keys}, FRAME)


def random_pair(rng):
    """Replacing two sets by their meet and join keeps the contour, which is where the orderings part."""
    sets = [EVENTS[at] for at in rng.integers(1, 16, rng.integers(2, 6))]
    moved = [one | EVENTS[rng.integers(5)] if rng.random() < 0.3 else one for one in sets]
    if moved[0] & moved[1]:
        moved[:2] = moved[0] & moved[1], moved[0] | moved[1]
    pair = from_units(sets), from_units(moved)
    return pair if rng.random() < 0.5 else pair[::-1]


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_reference_cases(case):
    events = [tuple(j for j in FRAME if mask >> j & 1) for mask in range(len(case["inputs"]["m1"]))]
    built = {name: MassFunction(dict(zip(events, masses, strict=True))) for name, masses in case["inputs"].items()}
    for (name, mass), (other_name, other) in zip(built.items(), reversed(built.items()), strict=True):
        for key, measure in ("bel", mass.bel), ("pl", mass.pl), ("q", mass.commonality):
            assert [measure(event) for event in events] == pytest.approx(case["expected"][name][key])
        assert case["expected"][f"{name}_vs_{other_name}"] == {
            "q_below": other.less_committed_than(mass),
            "pl_below": other.less_informative_than(mass),
            "specialisation": mass.specializes(other),
        }


@pytest.mark.parametrize("max_parts", [22, 0], ids=["every event", "search"])
def test_orderings_against_enumeration(max_parts, monkeypatch):
    monkeypatch.setattr(orderings, "MAX_PARTS", max_parts)
    rng, verdicts = np.random.default_rng(0), set()
    for _ in range(250):
        first, second = random_pair(rng)
        committed = all(second.commonality(a) >= first.commonality(a) - 1e-9 for a in EVENTS)
        informative = all(second.pl(a) >= first.pl(a) - 1e-9 for a in EVENTS)
        mine, theirs = first.masses, second.masses
        hall = all(
            sum(mine[a] for a in family)
            <= 1e-9 + sum(m for b, m in theirs.items() if any({*a} <= {*b} for a in family))
            for family in subsets_of(mine)
        )
        found = second.less_committed_than(first), second.less_informative_than(first), first.specializes(second)
        assert found == (committed, informative, hall)
        verdicts.add(found)
    assert len(verdicts) >= 4


@pytest.mark.parametrize("seed", range(15))
def test_rule_bounds_and_capacities_against_their_definitions(seed):
    rng = np.random.default_rng(seed)
    first, second = random_pair(rng)
    meets = [({*a} & {*b}, m * w) for (a, m), (b, w) in product(first.masses.items(), second.masses.items())]
    conflict = sum(mass for meet, mass in meets if not meet)
    assert first.conflict(second) == pytest.approx(conflict)
    for event in EVENTS[1:]:
        inside = sum(mass for meet, mass in meets if meet and meet <= event)
        assert first.combine(second).bel(event) == pytest.approx(inside / (1 - conflict))
        assert first.to_capacity()(event) == pytest.approx(first.bel(event))
        assert first.to_capacity("plausibility")(event) == pytest.approx(first.pl(event))
    assert first.contour() == pytest.approx({label: first.pl([label]) for label in FRAME})
    assert first.is_consonant() == all({*a} <= {*b} or {*b} <= {*a} for a, b in combinations(first.masses, 2))

    values, rows = rng.normal(size=4), [[label in event for label in FRAME] for event in EVENTS]
    credal = {"A_ub": rows, "b_ub": [first.pl(event) for event in EVENTS], "A_eq": [[1] * 4], "b_eq": [1]}
    assert first.lower_expectation(values) == pytest.approx(linprog(values, **credal).fun)
    assert first.upper_expectation(pd.Series(values)[::-1]) == pytest.approx(-linprog(-values, **credal).fun)


def test_large_frames():
    frame = range(200)
    uniform, vacuous = MassFunction(dict.fromkeys(frame, 1 / 200)), MassFunction.vacuous(frame)
    halves = MassFunction({frame[:100]: 0.5, frame[100:]: 0.5}, frame[::-1])
    assert (uniform.specializes(halves), halves.specializes(vacuous), halves.specializes(uniform)) == (
        True,
        True,
        False,
    )
    assert (halves.less_informative_than(uniform), uniform.less_informative_than(halves)) == (True, False)
    assert (halves.less_committed_than(uniform), uniform.less_committed_than(halves)) == (True, False)
    assert pickle.loads(pickle.dumps(halves)).combine(uniform).contour(199) == pytest.approx(1 / 200)
    with pytest.raises(ValueError, match="it is 200"):
        halves.to_capacity()


def test_a_search_past_its_limit_is_refused(monkeypatch):
    monkeypatch.setattr(orderings, "MAX_TESTS", 10_000)
    star = MassFunction({(0, label): 1 / 30 for label in range(1, 31)})
    with pytest.raises(ValueError, match="too many ways"):
        star.less_informative_than(MassFunction({0: 29 / 30, tuple(range(31)): 1 / 30}))


def test_specialisation_sees_tiny_masses():
    halves = MassFunction({"a": 0.5, "b": 0.5})
    assert not MassFunction({"a": 0.5 + 1e-10, "b": 0.5 - 1e-10}).specializes(halves)
    assert halves.specializes(MassFunction({"a": 0.5 - 1e-10, "b": 0.5, ("a", "b"): 1e-10}))


@pytest.mark.parametrize("seed", range(10))
def test_possibility_is_a_consonant_belief_function(seed):
    rng = np.random.default_rng(seed)
    likelihood = dict(enumerate(rng.permutation([7, *rng.integers(0, 8, 3)])))
    possibility = PossibilityDistribution.from_likelihood(likelihood)
    mass = possibility.to_mass()
    assert PossibilityDistribution.from_mass(mass).degrees == pytest.approx({k: v / 7 for k, v in likelihood.items()})
    assert set(mass.masses) == {possibility.cut(degree) for degree in possibility.degrees.values()}
    for event in EVENTS:
        assert (possibility.necessity(event), possibility.possibility(event)) == pytest.approx(
            (mass.bel(event), mass.pl(event))
        )


def test_minimum_rule():
    first = PossibilityDistribution.from_likelihood({"a": -9000, "b": -9000 - np.log(2), "c": -np.inf}, log=True)
    second = PossibilityDistribution({"c": 1, "b": 1, "a": 0.25})
    assert first.consistency(second) == pytest.approx(0.5)
    assert first.combine(second).degrees == pytest.approx({"a": 0.5, "b": 1, "c": 0})
    assert first.combine(first).degrees == first.degrees


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: MassFunction({"a": 0.5}), "sum to 0.5"),
        (lambda: MassFunction({}), "sum to 0"),
        (lambda: MassFunction([0.5, 0.5]), "must be a mapping"),
        (lambda: MassFunction({"a": 1.5, "b": -0.5}), "{b} is -0.5"),
        (lambda: MassFunction({(): 0.5, "a": 0.5}), "empty set"),
        (lambda: MassFunction({"a": 1}, frame=["b"]), "'a' is not one of"),
        (lambda: MassFunction({"a": 1}, frame="aa"), "twice"),
        (lambda: MassFunction.vacuous("ab").bel("ab"), "'ab' is not one of"),
        (lambda: MassFunction({"a": 1}).combine(MassFunction({"b": 1})), "total conflict"),
        (lambda: MassFunction.vacuous("ab").lower_expectation({"a": 1}), "nothing for 'b'"),
        (lambda: PossibilityDistribution({"a": 0.5}), "must be 1"),
        (lambda: PossibilityDistribution.from_likelihood({"a": 0}), "no label possible"),
        (lambda: PossibilityDistribution.from_likelihood({"a": -3}), "-3.0 for 'a'"),
        (lambda: PossibilityDistribution.from_mass(MassFunction({"a": 0.5, "b": 0.5})), "not nested"),
        (lambda: PossibilityDistribution({"a": 1}).combine(PossibilityDistribution({"b": 1})), "same labels"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_the_paper_is_reproduced():
    assert dubois_belief.main(trials=200) == 0
