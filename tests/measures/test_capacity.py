import pickle
from itertools import combinations, pairwise, permutations, product
from math import factorial

import numpy as np
import pandas as pd
import pytest

from imprecise_stats import Capacity, LevelDependentCapacity


def random_capacity(d, rng):
    """Monotone by construction, with many equal values."""
    raw = rng.integers(0, 3, 2**d) + np.bitwise_count(np.arange(2**d)) * 0.5
    return Capacity([max(raw[b] * (b > 0) for b in range(a + 1) if a | b == a) for a in range(2**d)])


def layer_cake(x, capacities, breaks=()):
    total = 0
    for low, high in pairwise(sorted({0, *x, *breaks})):
        values = capacities[sum(low >= level for level in breaks)].values
        total += (high - low) * (values[sum(1 << j for j, v in enumerate(x) if v > low)] - values[-1] * (low < 0))
    return total


@pytest.mark.parametrize("seed", range(15))
def test_transforms_and_indices_match_their_definitions(seed):
    d = seed % 5 + 1
    capacity, sets = random_capacity(d, np.random.default_rng(seed)), range(2**d)
    v = capacity.values
    mobius = [sum((-1) ** (a ^ b).bit_count() * v[b] for b in sets if a | b == a) for a in sets]
    assert capacity.mobius == pytest.approx(mobius)
    assert Capacity.from_mobius(mobius).values == pytest.approx(v)
    assert capacity.dual().values == pytest.approx([v[-1] - v[sets[-1] ^ a] for a in sets])

    shapley = np.zeros(d)
    for order in permutations(range(d)):
        shapley[list(order)] += np.diff(v[np.cumsum([0, *(1 << j for j in order)])]) / factorial(d)
    assert capacity.shapley() == pytest.approx(shapley)
    for i, j in combinations(range(d), 2):
        index = sum(
            factorial(d - a.bit_count() - 2)
            * factorial(a.bit_count())
            * (v[a | 1 << i | 1 << j] - v[a | 1 << i] - v[a | 1 << j] + v[a])
            for a in sets
            if not a & (1 << i | 1 << j)
        )
        assert capacity.interactions()[j, i] == pytest.approx(index / factorial(d - 1))

    excess = np.array([v[a | b] + v[a & b] - v[a] - v[b] for a, b in product(sets, sets)])
    assert capacity.is_submodular() == (excess <= 0).all()
    assert capacity.is_supermodular() == (excess >= 0).all()
    assert capacity.is_additive() == (excess == 0).all()


@pytest.mark.parametrize("d", [1, 2, 5, 8, 9, 17])
def test_integrals_match_the_layer_cake(d):
    rng = np.random.default_rng(d)
    pieces = [Capacity.from_distortion(rng.random(d), distortion) for distortion in (np.sqrt, np.square, np.tanh)]
    x = np.vstack([rng.normal(size=(20, d)), rng.integers(-2, 3, (20, d))])
    assert pieces[0].choquet(x) == pytest.approx([layer_cake(row, pieces) for row in x])
    for breaks in [-1, 0.5], [0, 1], [0.2, 0.4]:
        expected = [layer_cake(row, pieces, breaks) for row in x]
        assert LevelDependentCapacity(breaks, pieces).choquet(x) == pytest.approx(expected)


def test_shapes_and_many_blocks():
    x, largest = np.random.default_rng(0).random((300, 200, 3)), Capacity([0] + [1] * 7)
    np.testing.assert_array_equal(largest.choquet(x), x.max(axis=-1))
    np.testing.assert_allclose(largest.distance(x, x[0, 0]), np.abs(x - x[0, 0]).max(axis=-1))
    assert isinstance(largest.choquet([1, 2, 3]), float)
    assert largest.choquet(np.empty((0, 3))).shape == (0,)


def test_curvature_survives_rounding_and_wide_ranges():
    weights = 10.0 ** np.linspace(-6, 0, 7)
    additive = Capacity.from_mobius(Capacity.from_weights(weights).mobius)
    assert (additive.is_additive(), additive.is_submodular(), additive.is_supermodular()) == (True, True, True)
    for power in 0.9, 1.1:
        bent = Capacity.from_distortion(weights * 1e-20, lambda total, power=power: total**power)
        assert (bent.is_additive(), bent.is_submodular(), bent.is_supermodular()) == (False, power < 1, power > 1)


@pytest.mark.parametrize("densities", [[0.1, 0.2, 0.3], [0.5, 0.6, 0.7], [0.2, 0.3, 0.5], [1, 0.5, 0], [1e-4] * 3])
def test_sugeno(densities):
    v = Capacity.from_sugeno(densities).values
    lam = (v[3] - v[1] - v[2]) / (v[1] * v[2])
    assert v[[1, 2, 4, 7]] == pytest.approx([*densities, 1])
    assert v[7] == pytest.approx(v[5] + v[2] + lam * v[5] * v[2])
    assert Capacity.from_sugeno(densities, lam=0).is_additive()


def test_names():
    capacity = Capacity.from_sets({"cost": 1, "time": 2, ("time", "cost"): 2.5})
    assert capacity({"time", "cost"}) == 2.5
    assert capacity.choquet(pd.DataFrame({"time": [0], "note": ["x"], "cost": [3]})) == [3]
    assert Capacity.from_mobius({1: 5, 0: 1}).values.tolist() == [0, 1, 5, 6]
    with pytest.raises(ValueError, match="nothing named 'cost'"):
        capacity.choquet(pd.DataFrame({"time": [0], "price": [3]}))


def test_immutable_and_picklable():
    values = np.array([0, 1, 2, 2.5])
    levels = pickle.loads(pickle.dumps(LevelDependentCapacity([1], [Capacity(values, "ab")] * 2)))
    values[1] = 2
    copy = levels.capacities[0]
    assert copy("a") == 1
    assert not any(array.flags.writeable for array in (copy.values, copy.mobius, levels.breaks))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Capacity([0, 1, 3, 2], "ab"), r"μ\({b}\) = 3.0 exceeds μ\({a, b}\) = 2.0"),
        (lambda: Capacity([0, 2e-20, 0, 1e-20, 1, 1, 1, 1]), "not monotone"),
        (lambda: Capacity([0, 1, 2]), "length 3"),
        (lambda: Capacity([1, 1]), "empty set"),
        (lambda: Capacity([0, 1, np.nan, 2]), r"μ\(\{1}\) is nan"),
        (lambda: Capacity([0, 1], "ab"), "2 `labels` for 1"),
        (lambda: Capacity(range(2**40)), "from 1 to 24, but it is 40"),
        (lambda: Capacity.from_weights(np.ones(60)), "it is 60"),
        (lambda: Capacity.from_mobius({tuple(range(60)): 1}), "it is 60"),
        (lambda: Capacity.from_mobius([0, 1, 1, -1.5]), "not monotone"),
        (lambda: Capacity.from_weights([1, -1]), "-1.0 in row 1"),
        (lambda: Capacity.from_sets({"a": 1, ("a", "b"): 2}), "{b} has no value"),
        (lambda: Capacity.from_sets({("b", "a"): 1, ("a", "b"): 2}), "given twice"),
        (lambda: Capacity.from_sugeno([0.5, 0]), "give `lam`"),
        (lambda: Capacity.from_sugeno([0.5, 0.5], -3), "`lam` is -3"),
        (lambda: Capacity([0, 1, 1, 1]).choquet([1, 2, 3]), "2 variables"),
        (lambda: Capacity([0, 1, 1, 1]).choquet([[1, 2], [3, None]]), "nan in row 1, column 1"),
        (lambda: LevelDependentCapacity([1], [[0, 1]]), "need 2 `capacities`"),
        (lambda: LevelDependentCapacity([1, 1], [[0, 1]] * 3), "1.0 in row 1"),
        (lambda: LevelDependentCapacity([1], [[0, 1], [0, 1, 1, 1]]), "same ones"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
