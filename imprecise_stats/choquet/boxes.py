"""The least and greatest value of CI(z²) over boxes of deviations from the mean, where z = Lᵀ(x − m)."""

import warnings
from contextlib import suppress
from typing import Any

import numpy as np
from scipy import sparse

from ..arrays import Floats, as_floats
from ..errors import ConvergenceError
from ..measures.integral import Integral, along_last_axis, as_points, blocks, increments, refuse, sets_above
from ..measures.subsets import Labels

MAX_CORNERS = 1 << 28


def as_boxes(lower: Any, upper: Any, name: str, labels: Labels) -> tuple[Floats, Floats]:
    """Two n × d arrays of bounds in order, where a missing bound is an open end. `name` is that of the first."""
    low, high = (
        as_floats(as_points(bounds, label, labels), label, 2) for bounds, label in [(lower, name), (upper, "upper")]
    )
    if low.shape != high.shape:
        raise ValueError(f"`{name}` has shape {low.shape} and `upper` has {high.shape}; give one row of each a box.")
    low[np.isnan(low)], high[np.isnan(high)] = -np.inf, np.inf
    refuse(low == np.inf, low, name, "an open lower end is -inf")
    refuse(high == -np.inf, high, "upper", "an open upper end is inf")
    refuse(low > high, low, name, "that exceeds `upper`, so check the order of the bounds")
    return low, high


def outer_range(integral: Integral, root: Floats, low: Floats, high: Floats) -> tuple[float, float]:
    """The sums over the smallest boxes that hold z, which are exact if L is diagonal."""
    rising, falling = np.maximum(root, 0), np.minimum(root, 0)
    bounded = np.isfinite(low).all() and np.isfinite(high).all()
    # An infinite end times a zero of L would be NaN.
    low, high = np.nan_to_num(low, neginf=-1e150), np.nan_to_num(high, posinf=1e150)
    least, most = low @ rising + high @ falling, high @ rising + low @ falling
    nearest = float(_squared(integral, np.clip(0, least, most)).sum())
    return nearest, float(_squared(integral, np.maximum(most, -least)).sum()) if bounded else np.inf


def convex_range(integral: Integral, root: Floats, low: Floats, high: Floats) -> tuple[float, float]:
    """The exact sums for a submodular capacity, whose CI(z²) is convex."""
    bounded = np.isfinite(low).all() and np.isfinite(high).all()
    greatest = _greatest(integral, root, low, high) if bounded else np.inf
    return sum(_least(integral, root, low[block], high[block]) for block in blocks(len(low), 64 * len(root))), greatest


def _squared(integral: Integral, z: Floats) -> Floats:
    return np.nan_to_num(along_last_axis(lambda columns: integral(columns * columns), z), nan=np.inf, posinf=np.inf)


def _greatest(integral: Integral, root: Floats, low: Floats, high: Floats) -> float:
    """The sum of each box's greatest corner. Coordinates that are exact in every row add no corners."""
    wide = np.flatnonzero((low < high).any(axis=0))
    if len(low) << len(wide) > MAX_CORNERS:
        raise ValueError(
            f"The exact worst case is among {len(low) << len(wide):,} corners, and the limit is {MAX_CORNERS:,}; "
            "give fewer rows at a time, or `outer=True` for bounds that hold the exact ones."
        )
    raised = (np.arange(1 << len(wide))[:, None] >> np.arange(len(wide)) & 1).astype(float)
    total = 0.0
    for block in blocks(len(low), len(raised)):
        corners = (low[block] @ root)[:, None] + raised @ ((high - low)[block][:, wide, None] * root[wide])
        total += _squared(integral, corners).max(axis=1).sum()
    return total


def _least(integral: Integral, root: Floats, low: Floats, high: Floats) -> float:
    """The sum of each box's least value.

    CI(y) is the largest of the weighted sums w·y, with one w for each order of the coordinates. Each round minimises
    the largest among the orders met so far, and a row is finished when its solution's own order is no higher.
    """
    values, d = integral.tables[0], len(root)
    singletons = values[1 << np.arange(d)]
    z = np.clip(0, low, high) @ root
    best = _squared(integral, z)
    pending = np.flatnonzero((best > 0) & (best < np.inf) & (low < high).any(axis=1))
    z, cuts = z[pending], np.empty((0, len(pending), d))
    while len(pending):
        cuts = np.concatenate([cuts, [increments(values, sets_above((z * z).T)).T]])
        # A better point has μ({j}) z_j² ≤ best, which closes open ends and gives each row its own scale.
        scale = np.sqrt(best[pending, None] / singletons)
        reach = scale @ np.abs(np.linalg.inv(root))
        start, stop = np.maximum(low[pending], -reach), np.minimum(high[pending], reach)
        z = (start + (stop - start) * _minimax(cuts / singletons, root, start, stop - start, scale)) @ root
        found = _squared(integral, z)
        # A large gain means that the scale, and so the solver's tolerance, was too coarse.
        again = (found > np.vecdot(cuts, z * z).max(axis=0) * (1 + 1e-9)) | (found < best[pending] / 4)
        best[pending] = np.minimum(best[pending], found)
        again &= found > 0
        pending, z, cuts = pending[again], z[again], cuts[:, again]
    return float(best.sum())


def _minimax(cuts: Floats, root: Floats, start: Floats, width: Floats, scale: Floats) -> Floats:
    """How far along each side of its box a row minimises the largest cut's weighted sum of (z / scale)²."""
    import cvxpy as cp

    rows, d = start.shape
    share, squares, top = cp.Variable(rows * d), cp.Variable(rows * d), cp.Variable(rows)
    blocks, places = root.T * width[:, None] / scale[..., None], np.arange(len(width) + 1)
    z = sparse.bsr_array((blocks, places[:-1], places)).tocsr() @ share + (start @ root / scale).ravel()
    sums = sparse.kron(sparse.eye_array(rows), np.ones((1, d)), format="csr")
    below_top = [sums.multiply(weights.ravel()) @ squares <= top for weights in cuts]
    problem = cp.Problem(cp.Minimize(np.ones(rows) @ top), [share >= 0, share <= 1, z**2 <= squares, *below_top])
    # cvxpy warns of an inaccurate solution, and here that is an error.
    with warnings.catch_warnings(action="ignore", category=UserWarning), suppress(cp.SolverError):
        problem.solve(cp.CLARABEL)
    if problem.status != cp.OPTIMAL:
        raise ConvergenceError("The best case in a box was not found; `outer=True` gives bounds that hold it.")
    return np.asarray(share.value.reshape(rows, d).clip(0, 1))
