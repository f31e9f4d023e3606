import cvxpy as cp
import numpy as np
import pytest
from scipy import optimize

from imprecise_stats.solvers.interior import Quadratic, minimise
from imprecise_stats.solvers.normal import minimax


@pytest.mark.parametrize("seed", range(12))
def test_quadratic_with_absolute_values_against_cvxpy(seed):
    rng, size = np.random.default_rng(seed), 1 + seed % 4
    root, slope, slack = rng.normal(size=(size, size)), rng.normal(size=(40, size)), rng.normal(size=40)
    if seed % 2:
        slope, slack = slope.round(), slack.round()
    problem = Quadratic(
        root @ root.T + 1e-6 * np.eye(size), 5 * rng.normal(size=size), slack, slope, rng.exponential(size=40)
    )
    x = cp.Variable(size)
    loss = cp.quad_form(x, problem.curvature) / 2 - problem.gradient @ x + problem.weight @ cp.abs(slack + slope @ x)
    best = cp.Problem(cp.Minimize(loss)).solve(solver=cp.CLARABEL)
    x.value, u = minimise(problem, np.where(slack >= 0, 1.0, -1.0))
    assert loss.value == pytest.approx(best, abs=1e-6)
    assert problem.curvature @ x.value + (problem.weight * u) @ slope == pytest.approx(problem.gradient, abs=1e-8)


@pytest.mark.parametrize("size", [1, 7, 5000, 100_000])
@pytest.mark.parametrize("style", ["distinct", "tied", "periodic"])
def test_minimax_centre_against_a_root_search(size, style):
    rng = np.random.default_rng(size)
    centre, radius, weights = rng.normal(size=size), rng.exponential(size=size), rng.random(size)
    centre = {"distinct": centre, "tied": centre.round(), "periodic": np.arange(size) % 29 + centre / 100}[style]
    expected = optimize.bisect(lambda mu: weights @ (mu - centre + radius * np.sign(mu - centre)), -50, 50, xtol=1e-13)
    loc, loss = minimax(centre - radius, centre + radius, weights)
    assert loc == pytest.approx(expected, abs=1e-11)
    assert loss == pytest.approx(weights @ (np.abs(expected - centre) + radius) ** 2, rel=1e-11)
