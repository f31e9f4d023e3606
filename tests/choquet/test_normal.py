import json
import pickle
from itertools import pairwise, product
from math import lgamma
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import integrate, optimize, stats

from imprecise_stats import Capacity, ChoquetNormal, LevelDependentCapacity
from imprecise_stats.choquet.lattice import Lattice
from imprecise_stats.measures.integral import Integral
from validation import torra

CASES = json.loads((Path(__file__).parents[1] / "cases" / "choquet.json").read_text())
CONSTANTS = [case for case in CASES["constant"] if "log_K" in case["expected"]]
PAIR = Capacity([0, 0.3, 0.6, 1])
LEVELS = LevelDependentCapacity([1, 4], CASES["level_dependent"][0]["inputs"]["capacities"])


def log_constant(capacity):
    return ChoquetNormal(np.zeros(capacity.dim), capacity).log_normalizer


def lattice(values):
    return Lattice(Integral(np.empty(0), (np.array(values),)))


def random_precision(d, rng):
    root = rng.normal(size=(d, d))
    return root @ root.T + np.eye(d) / 4


@pytest.mark.parametrize("case", CONSTANTS, ids=[case["name"] for case in CONSTANTS])
def test_reference_constants(case):
    values, expected = case["inputs"]["capacity"], case["expected"]
    assert log_constant(Capacity(values)) == pytest.approx(expected["log_K"], abs=1e-11)
    if "grad_log_K" in expected:
        assert lattice(values).log_constant_and_gaps()[1] / -2 == pytest.approx(expected["grad_log_K"], abs=1e-12)


@pytest.mark.parametrize("decades", [0, 6, 12])
@pytest.mark.parametrize("pairs", [1, 3, 6])
def test_constant_of_independent_pairs_over_many_decades(pairs, decades):
    rng = np.random.default_rng([pairs, decades])
    values, expected = np.zeros(1), 0
    for _ in range(pairs):
        singles = 10 ** rng.uniform(-decades, 0, 2)
        total = singles.max() + 10 ** rng.uniform(-decades, 0)
        values = np.add.outer([0, *singles, total], values).ravel()
        rest = total - singles
        expected += np.log(4 * np.sum(np.arctan(np.sqrt(rest / singles)) / np.sqrt(singles * rest)))
    assert log_constant(Capacity(values)) == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize("d", [1, 7, 16])
def test_constant_of_the_maximum(d):
    expected = d * np.log(2) + d / 2 * np.log(2 / 3) + lgamma(d / 2 + 1)
    assert log_constant(Capacity(3.0 * (np.arange(2**d) > 0))) == pytest.approx(expected, abs=1e-10)


def test_hessian_is_the_slope_of_the_gradient():
    values, basis = np.array(CONSTANTS[1]["inputs"]["capacity"]), np.eye(8)[:, 1:]
    slopes = [
        np.subtract(*(lattice(values + h * unit).log_constant_and_gaps()[1] for h in (-1e-6, 1e-6))) / 1e-6
        for unit in basis.T
    ]
    np.testing.assert_allclose(lattice(values).covariance(basis), slopes @ basis, atol=1e-6)


def test_reference_densities():
    (levels,), (mixed,) = CASES["level_dependent"], CASES["mahalanobis"]
    expected = -levels["expected"]["integral_at_x"] / 2 - levels["expected"]["log_K"]
    assert ChoquetNormal([0, 0], LEVELS).logpdf(levels["inputs"]["x"]) == pytest.approx(expected, abs=1e-11)
    law = ChoquetNormal([0, 0], PAIR, mixed["inputs"]["Q"])
    assert law.pdf(mixed["inputs"]["x"]) == pytest.approx(np.exp(mixed["expected"]["log_pdf"]), rel=1e-11)


@pytest.mark.parametrize("rates", [(1, 1e4, 1), (1e4, 1e-2, 1), (0, 5, 1e-3), (1, 0, 1e6)])
def test_level_dependent_jumps(rates):
    breaks, edges = (
        [0.01, 2],
        np.sqrt([0, *(0.01 + np.r_[0, np.logspace(-7, 0, 8)]), *(2 + np.r_[0, np.logspace(-7, 6, 14)])]),
    )
    one = LevelDependentCapacity(breaks, [[0, rate] for rate in rates])
    half = sum(
        integrate.fixed_quad(lambda t: np.exp(-one.choquet(t * t) / 2), *ends, n=80)[0] for ends in pairwise(edges)
    )
    three = LevelDependentCapacity([-1, *breaks], [Capacity.from_weights([rate] * 3) for rate in (9, *rates)])
    assert log_constant(three) == pytest.approx(3 * np.log(2 * half), abs=1e-10)


@pytest.mark.parametrize("capacity", [PAIR, LEVELS, Capacity([0, 1, 1, 1])])
def test_moments_and_draws_against_a_grid(capacity):
    law = ChoquetNormal([1, -2], capacity, [[2, 0.8], [0.8, 1]])
    axis = np.linspace(-12, 12, 720)
    offsets = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    mass = law.pdf(law.mean + offsets) * (axis[1] - axis[0]) ** 2
    assert mass.sum() == pytest.approx(1, abs=1e-4)
    np.testing.assert_allclose(law.cov, offsets.T * mass @ offsets, rtol=1e-3)
    assert law.entropy() == pytest.approx(-mass @ law.logpdf(law.mean + offsets), abs=1e-3)
    cells = [axis[[0, 300, 330, 359, 389, 419, -1]] + (axis[1] - axis[0]) / 2] * 2
    expected = np.histogram2d(*offsets.T, cells, weights=mass)[0].ravel()
    counts = np.histogram2d(*(law.rvs(50_000, rng=0) - law.mean).T, cells)[0].ravel()
    assert stats.chisquare(counts, expected * counts.sum() / expected.sum()).pvalue > 1e-3


@pytest.mark.parametrize(("d", "decades"), [(1, 0), (4, 0), (4, 8), (10, 3)])
def test_draws_have_a_chi_squared_integral_and_the_right_variances(d, decades):
    capacity = Capacity.from_distortion(np.logspace(-decades, 0.5, d), lambda total: total**1.3)
    law = ChoquetNormal(np.zeros(d), capacity)
    x = law.rvs(20_000, rng=d)
    assert stats.kstest(capacity.choquet(x * x), stats.chi2(d).cdf).pvalue > 1e-3
    assert (np.abs(np.mean(x * x, axis=0) - np.diag(law.cov)) < 4 * stats.sem(x * x)).all()
    assert law.entropy() == pytest.approx(law.log_normalizer + d / 2)


def test_shapes_seeds_and_pickles():
    law = ChoquetNormal([1, 2], PAIR, [[2, 1], [1, 2]])
    assert [law.rvs(size).shape for size in (None, 0, 1, (3, 4))] == [(2,), (0, 2), (1, 2), (3, 4, 2)]
    x = pickle.loads(pickle.dumps(law)).rvs((3, 4), rng=5)
    np.testing.assert_array_equal(x, law.rvs((3, 4), rng=5))
    assert law.logpdf(x).shape == (3, 4)
    assert law.logpdf([[np.inf, 0], [1e200, 1e200]]).tolist() == [-np.inf] * 2
    assert law.logpdf([np.inf, -np.inf]) == -np.inf
    assert ChoquetNormal(0, Capacity([0, 1])).logpdf([1, 2, 3]) == pytest.approx(stats.norm.logpdf([1, 2, 3]))


def test_pandas_arguments_are_matched_by_name():
    named = Capacity(PAIR.values, "ab")
    law = ChoquetNormal(pd.Series({"b": 2, "a": 1}), named, pd.DataFrame([[3, 1], [1, 2]], list("ba"), list("ba")))
    expected = ChoquetNormal([1, 2], PAIR, [[2, 1], [1, 3]]).logpdf([0, 5])
    assert law.logpdf(pd.DataFrame({"b": [5], "a": [0]})) == pytest.approx([expected])


def test_reference_boxes():
    plain, mixed = CASES["box"]
    given, expected = plain["inputs"], plain["expected"]
    law = ChoquetNormal(given["m"], Capacity(given["capacity"]))
    bounds = [-expected[key] / 2 - law.log_normalizer for key in ("max_CI", "min_CI")]
    assert law.loglik_bounds(given["lower"], given["upper"]) == pytest.approx(bounds)
    given = mixed["inputs"]
    law = ChoquetNormal(given["m"], Capacity(given["capacity"]), given["Q"])
    assert -np.inf < law.loglik_bounds(given["lower"], given["upper"])[0] <= law.logpdf(mixed["expected"]["argmax"])


@pytest.mark.parametrize("mixed", [False, True])
@pytest.mark.parametrize("capacity", [PAIR, LEVELS, Capacity([0, 1, 1, 1]), Capacity([0, 1, 2, 2.2])])
def test_bounds_against_a_grid(capacity, mixed):
    rng = np.random.default_rng(1)
    law = ChoquetNormal([0.5, 0], capacity, random_precision(2, rng) if mixed else np.diag([2, 0.5]))
    lower = rng.normal(-0.5, 1, (8, 2))
    upper = lower + rng.exponential(1, (8, 2)) * (rng.random((8, 2)) < 0.8)
    shares = np.array(list(product(np.linspace(0, 1, 151), repeat=2)))
    grid = law.logpdf(lower + shares[:, None] * (upper - lower))
    (lowest, highest), outer = law.loglik_bounds(lower, upper), law.loglik_bounds(lower, upper, outer=True)
    slack = np.array([grid.min(axis=0).sum() - lowest, highest - grid.max(axis=0).sum()])
    assert (slack > -1e-7).all()
    assert outer[0] - 1e-7 <= lowest < highest <= outer[1] + 1e-7
    if not mixed or (isinstance(capacity, Capacity) and capacity.is_submodular()):
        assert (slack < [1e-10, 0.02]).all()


def test_best_case_of_a_normal_law_is_bounded_least_squares():
    rng = np.random.default_rng(2)
    precision, lower = random_precision(5, rng), rng.normal(size=(10, 5))
    upper = np.where(rng.random((10, 5)) < 0.3, np.inf, lower + 1)
    law, root = ChoquetNormal(np.zeros(5), Capacity.from_weights(np.ones(5)), precision), np.linalg.cholesky(precision)
    best = [optimize.lsq_linear(root.T, np.zeros(5), ends, "bvls").x for ends in zip(lower, upper, strict=True)]
    assert law.loglik_bounds(lower, upper) == pytest.approx((-np.inf, law.logpdf(best).sum()), rel=1e-7)


def test_contours_enclose_their_probabilities():
    law, ax = ChoquetNormal([1, 2], Capacity([0, 0.1, 0.2, 1]), [[2, 0.8], [0.8, 1]]), Figure().subplots()
    assert law.plot(ax, levels=[0.5, 0.9], data=law.rvs(10, rng=0)) is ax
    for path, level in zip(ax.collections[0].get_paths(), [0.9, 0.5], strict=True):
        enclosed = stats.chi2(2).cdf(-2 * (law.logpdf(path.vertices) + law.log_normalizer))
        assert np.median(enclosed) == pytest.approx(level, abs=0.005)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ChoquetNormal([0, 0], Capacity([0, 1, 0, 1], "ab")), "singleton {b}"),
        (lambda: ChoquetNormal(0, LevelDependentCapacity([1], [[0, 1], [0, 0]])), "highest levels"),
        (lambda: ChoquetNormal([0, 0], [0, 1, 1, 1]), "give a Capacity"),
        (lambda: ChoquetNormal([0, 0, 0], PAIR), "2 variables"),
        (lambda: ChoquetNormal([0, np.nan], PAIR), "`mean` is nan"),
        (lambda: ChoquetNormal([0, 0], PAIR, np.eye(3)), "2 × 2"),
        (lambda: ChoquetNormal([0, 0], PAIR, [[1, 2], [2, 1]]), "not positive definite"),
        (lambda: ChoquetNormal([0, 0], PAIR, np.outer([0.1, 0.7], [0.1, 0.7])), "not positive definite"),
        (lambda: ChoquetNormal([0, 0], PAIR, [[1, 0.5], [0, 1]]), "symmetric"),
        (lambda: ChoquetNormal(np.zeros(19), Capacity.from_weights(np.ones(19))), "1 to 18"),
        (lambda: ChoquetNormal([0, 0], Capacity([0, 1e-200, 1, 1])), "too wide a range"),
        (lambda: ChoquetNormal([0, 0], PAIR).logpdf([[0, 0], [np.nan, 0]]), "nan in row 1"),
        (lambda: ChoquetNormal([0, 0], PAIR).rvs(-1), "`size` is -1"),
        (lambda: ChoquetNormal([0, 0], PAIR).loglik_bounds([[0, 0], [0, 2]], np.ones((2, 2))), "2.0 in row 1"),
        (lambda: ChoquetNormal([0, 0], PAIR).plot(levels=[95]), "between 0 and 1"),
        (lambda: ChoquetNormal(0, Capacity([0, 1])).plot(), "need 2 variables"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_the_paper_is_reproduced():
    assert torra.main(trials=5, rows=1000) == 0
