"""Algorithm 3 of Guillaume and Dubois: the robust normal fit, by bisection on the mean."""

import math

import numpy as np

from ..arrays import Floats
from ..likelihood.sample import Sample, gauss

_RULE = gauss(2)


def bisect(sample: Sample, tolerance: float = 1e-13) -> tuple[float, list[dict[str, float]]]:
    """The μ with the least worst-case sum of squares, to `tolerance` of the first bracket, and the iterations.

    >>> round(bisect(Sample(np.array([0, 1, 3.0]), np.array([4, 1.5, 3.2])))[0], 9)
    2.0
    """
    weight, origin = sample.piece_weights(), float(sample.lower[0])
    # Step 0. Summing from an origin among the data keeps a large offset from swamping the bracket.
    a, b = (origin + float(weight @ (end - origin)) / sample.nobs for end in (sample.lower, sample.upper))
    epsilon, history = tolerance * (b - a), []
    while b - a > epsilon and a < (c := (a + b) / 2) < b:  # Step 4
        slope = derivative(sample, c)  # Steps 1 and 2
        history.append({"a": a, "b": b, "loc": c, "derivative": slope})
        a, b = (c, b) if slope < 0 else (a, c)  # Step 3
    return (a + b) / 2, history


def derivative(sample: Sample, loc: float) -> float:
    """D, the slope of the worst-case sum of squares."""
    residual, share = worst_case(sample, loc)
    return -2 * float(share @ residual)


def worst_case(sample: Sample, loc: float) -> tuple[Floats, Floats]:
    """The farther end of each interval, as its step from `loc`, and its weight: rules (16) to (18).

    A band of cuts changes its farther end at one level at most. Two Gauss nodes on each side of that level give the
    mean and the mean square over all levels exactly.
    """
    lower, upper, weight = sample.lower - loc, sample.upper - loc, sample.piece_weights()
    if sample.inner is not None:
        low, high = sample.inner[0] - loc, sample.inner[1] - loc
        drift = lower + upper - (low + high)
        switch = np.divide(lower + upper, drift, out=np.zeros(len(drift)), where=drift != 0).clip(0, 1)
        level = np.vstack([np.outer(_RULE.nodes, switch), switch + np.outer(_RULE.nodes, 1 - switch)])
        weight = weight * np.vstack([np.outer(_RULE.weights, switch), np.outer(_RULE.weights, 1 - switch)])
        lower, upper = lower + level * (low - lower), upper + level * (high - upper)
    return np.where(lower + upper < 0, lower, upper).ravel(), weight.ravel()


def robust_scale(sample: Sample, loc: float) -> float:
    """Equation (20)."""
    residual, share = worst_case(sample, loc)
    return math.sqrt(float(share @ residual**2) / sample.nobs)
