"""The point nearest to a target that meets linear balances: reconciliation by weighted least squares."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from ..arrays import Floats, Mask
from ..errors import ConvergenceError
from .maxmin import Balances

# Weighting the squares lightly makes the factorisation pivot on the balances, which keeps narrow ranges' digits.
WEIGHT = 1e-4
RIDGE = 1e-14
MOST_STEPS = 500


def project(balances: Balances, target: Floats, measured: Mask, inside: Floats) -> Floats:
    """Minimise Σ ((x − target) / unit)² over the `measured` variables. `inside` is any point that balances.

    A variable that this leaves undetermined gets one of its possible values.
    """
    matrix, (m, n) = balances.matrix, balances.matrix.shape
    system = sparse.block_array([[sparse.diags_array(WEIGHT * measured), matrix.T], [matrix, None]], format="csc")
    # The ridge lets repeated balances and undetermined variables be factored; refinement then removes its effect.
    solve = splu((system + sparse.diags_array(np.r_[~measured * RIDGE, np.full(m, -RIDGE)])).tocsc()).solve
    goal = np.r_[np.where(measured, WEIGHT * (target - inside) / balances.unit, 0), np.zeros(m)]
    found = np.zeros(n + m)
    for _ in range(MOST_STEPS):
        step = solve(goal - system @ found)
        found += step
        if np.abs(step[:n][measured]).max(initial=0) <= 1e-10 and np.abs(matrix @ found[:n]).max() <= 1e-10:
            return np.asarray(inside + found[:n] * balances.unit)
    raise ConvergenceError(
        "Least squares did not converge. Ranges of very different widths can cause this; "
        "make the narrowest exact, or the widest open."
    )
