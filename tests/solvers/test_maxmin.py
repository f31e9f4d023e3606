import numpy as np
import pytest
from scipy import optimize, sparse

from imprecise_stats.solvers.maxmin import Balances, maximise_membership


@pytest.mark.parametrize("half", [0.1, 1.5])
def test_a_line_through_triangles(half):
    rng, n = np.random.default_rng(0), 40
    design = np.c_[np.ones(n), 1e4 * rng.normal(size=n)]
    mode = design @ [3, 2e-4] + rng.uniform(-1, 1, n)
    lower = np.r_[np.c_[mode - half, mode], np.full((2, 2), -np.inf)]
    upper = np.r_[np.c_[mode + half, mode], np.full((2, 2), np.inf)]
    balances = Balances.scaled(sparse.hstack([sparse.eye_array(n), -design]), np.zeros(n), lower[:, 0], upper[:, 0])
    found = maximise_membership(balances, np.array([0.0, 1]), lower, upper)

    # With equal triangles this is the line of least greatest error.
    sides = np.c_[np.r_[design, -design], -np.ones(2 * n)]
    chebyshev = optimize.linprog([0, 0, 1], sides, np.r_[mode, -mode], bounds=(None, None))
    assert found.consistency == pytest.approx(max(1 - chebyshev.fun / half, 0))
    if half < chebyshev.fun:
        assert found.point is None
    else:
        np.testing.assert_allclose(found.point[n:], chebyshev.x[:2], rtol=1e-7)
