"""The exact robust fit of a normal distribution.

The mean minimises Σ w (|μ − c| + r)² over rows with centre c and radius r. Half the derivative,
Σ w (μ − c) + Σ w r sign(μ − c), increases with μ, and only the rows whose centres are near its root need sorting.
"""

import math
from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from ..arrays import Floats, Indices

SMALL = 2048
STRIDE = 29
BLOCK = 2**14
#: The root, and whatever comes with it.
Answer = TypeVar("Answer", bound=tuple[float, ...])


def minimax(lower: Floats, upper: Floats, weights: Floats | None = None) -> tuple[float, float]:
    """The μ that minimises Σ w (|μ − c| + r)², and that minimum.

    >>> minimax(np.array([0, 1, 3.0]), np.array([4, 1.5, 3.5]))
    (2.0, 7.25)
    """
    total = len(lower) if weights is None else float(weights.sum())

    def solve(rows: Indices | slice, origin: float, first: float, second: float) -> tuple[float, float]:
        """The other rows are given by their first two moments: of the farther ends, about `origin`."""
        low, high = lower[rows], upper[rows]
        radius, weight = (high - low) / 2, np.ones(len(low)) if weights is None else weights[rows]
        order = np.argsort(centre := low + radius)
        kinks, jumps = centre[order], np.concatenate([[0], (weight * radius)[order].cumsum()])
        # Between two kinks the derivative is a line; `zeros` holds where each of those lines crosses 0.
        zeros = origin + (first + weight @ (centre - origin) + jumps[-1] - 2 * jumps) / total
        after = np.count_nonzero(kinks < zeros[:-1])
        loc = float(max(zeros[after], kinks[after - 1]) if after else zeros[0])
        others = second + (loc - origin) * ((loc - origin) * (total - float(weight.sum())) - 2 * first)
        return loc, worst_squares(low, high, weight, loc) + others

    def within(guess: float, margin: float) -> tuple[float, float]:
        near, first, second = [], 0.0, 0.0
        for rows, centre, farther in _farther_ends(lower, upper, guess):
            near.append(rows.start + (close := (np.abs(centre, out=centre) <= 2 * margin).nonzero()[0]))
            farther[close] = 0
            weighted = farther if weights is None else farther * weights[rows]
            first, second = first + float(weighted.sum()) / 2, second + float(weighted @ farther) / 4
        return solve(np.concatenate(near), guess, first, second)

    if len(lower) <= SMALL:
        return solve(slice(None), float(lower[0]), 0.0, 0.0)
    low, high = lower[::STRIDE].copy(), upper[::STRIDE].copy()
    guess = minimax(low, high, None if weights is None else weights[::STRIDE] + total * 1e-300)[0]
    return _near(guess, (low + high) / 2, within)


def worst_squares(lower: Floats, upper: Floats, weights: Floats | None, loc: float) -> float:
    """Σ w (|μ − c| + r)² at μ = `loc`."""
    blocks = _farther_ends(lower, upper, loc)
    return sum(float(far @ (far if weights is None else far * weights[rows])) for rows, _, far in blocks) / 4


def _farther_ends(lower: Floats, upper: Floats, origin: float) -> Iterator[tuple[slice, Floats, Floats]]:
    """Twice the way from `origin` to each centre and to each farther end, in blocks that stay in the cache."""
    for start in range(0, len(lower), BLOCK):
        rows = slice(start, start + BLOCK)
        width, centre = upper[rows] - lower[rows], lower[rows] + upper[rows]
        centre -= 2 * origin
        yield rows, centre, np.add(np.copysign(width, centre, out=width), centre, out=width)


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

    def within(guess: float, margin: float) -> tuple[float]:
        below, above = last < guess - margin, first > guess + margin
        return (root(np.flatnonzero(~(below | above)), float(pull @ (below.view(np.int8) - above.view(np.int8)))),)

    if reach == 0:
        return float(mean)
    if len(first) <= SMALL:
        return root(slice(None), 0.0)
    few = slice(None, None, STRIDE)
    guess = graded_minimax_centre((centres[0][few], centres[1][few]), (radii[0][few], radii[1][few]), weights[few])
    return _near(guess, first[few], within)[0]


def _near(guess: float, centres: Floats, within: Callable[[float, float], Answer]) -> Answer:
    """The root, from the rows within a margin of `guess`. The others add a constant, if the root is within it too."""
    margin = 3 * float(centres.std()) / math.sqrt(len(centres))
    # The frozen rows only ever push too far, so the root lies between the guess and an answer beyond the margin.
    while (way := abs((found := within(guess, margin))[0] - guess)) > margin:
        margin = way
    return found
