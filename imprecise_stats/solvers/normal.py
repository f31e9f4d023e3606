"""The exact robust fit of a normal distribution.

The mean minimises Σ w (|μ − c| + r)² over rows with centre c and radius r. Half the derivative,
Σ w (μ − c) + Σ w r sign(μ − c), increases with μ, and only the rows whose centres are near its root need sorting.
"""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats, Indices

SMALL = 2048
STRIDE = 29


def minimax_centre(centre: Floats, radius: Floats, weights: Floats | None = None) -> float:
    """The μ that minimises Σ w (|μ − c| + r)².

    >>> minimax_centre(np.array([2.0, 1.25, 3.1]), np.array([2.0, 0.25, 0.1]))
    2.0
    """
    total = len(centre) if weights is None else weights.sum()
    mean = centre.mean() if weights is None else weights @ centre / total
    pull = radius if weights is None else weights * radius

    def root(rows: Indices | slice, outside: float) -> float:
        order = np.argsort(centre[rows])
        kinks, jumps = centre[rows][order], pull[rows][order]
        # Between two kinks the derivative is a line; `zeros` holds where each of those lines crosses 0.
        zeros = mean - (outside + 2 * np.concatenate([[0], jumps.cumsum()]) - jumps.sum()) / total
        after = np.count_nonzero(kinks < zeros[:-1])
        return float(max(zeros[after], kinks[after - 1]) if after else zeros[0])

    if len(centre) <= SMALL:
        return root(slice(None), 0.0)
    few = slice(None, None, STRIDE)
    guess = minimax_centre(centre[few], radius[few], None if weights is None else weights[few] + total * 1e-300)
    return _near(guess, centre, centre, pull, root)


def graded_minimax_centre(centres: tuple[Floats, Floats], radii: tuple[Floats, Floats], weights: Floats) -> float:
    """The same for rows whose centre and radius run linearly between two values, with the loss averaged on the way."""
    from scipy.optimize import brentq

    swap = centres[0] > centres[1]
    first, last = np.minimum(*centres), np.maximum(*centres)
    start, stop = np.where(swap, radii[1], radii[0]) * weights, np.where(swap, radii[0], radii[1]) * weights
    total, pull = weights.sum(), (start + stop) / 2
    mean, reach = weights @ (first + last) / (2 * total), pull.sum() / total

    def root(rows: Indices | slice, outside: float) -> float:
        origin, span = first[rows] - mean, np.maximum(last[rows] - first[rows], 1e-300)
        level, rise, constant = 2 * start[rows], stop[rows] - start[rows], outside - pull[rows].sum()

        def slope(shift: float) -> float:
            passed = np.clip(shift - origin, 0, span) / span
            return float(total * shift + constant + passed @ (level + rise * passed))

        return float(mean + brentq(slope, -2 * reach, 2 * reach, xtol=1e-15 * reach, maxiter=500))

    if reach == 0:
        return float(mean)
    if len(first) <= SMALL:
        return root(slice(None), 0.0)
    few = slice(None, None, STRIDE)
    guess = graded_minimax_centre((centres[0][few], centres[1][few]), (radii[0][few], radii[1][few]), weights[few])
    return _near(guess, first, last, pull, root)


def _near(guess: float, first: Floats, last: Floats, pull: Floats, root: Callable[[Indices, float], float]) -> float:
    """The root, from the rows in a bracket round `guess`. The others add a constant, if the root is in the bracket."""
    few = first[::STRIDE]
    margin = 4 * (few.std() + pull[::STRIDE].mean() * 1e-9) / np.sqrt(len(few))
    low, high = guess - margin, guess + margin
    while True:
        below, above = last < low, first > high
        found = root(np.flatnonzero(~(below | above)), float(pull @ (below.view(np.int8) - above.view(np.int8))))
        if low <= found <= high:
            return found
        # The frozen rows only ever push too far, so the root lies between the bracket and this answer.
        low, high = min(low, found), max(high, found)
