"""The data that the fitting benchmarks run on, and the check of a peer's answer against ours."""

import numpy as np
from scipy import stats

TRUTH = {
    "norm": {"loc": 5, "scale": 1.5},
    "lognorm": {"s": 0.6, "scale": 12},
    "weibull_min": {"c": 2.2, "scale": 30},
    "gamma": {"a": 4, "scale": 2},
}
STYLES = ("overlapping", "rounded")


def intervals(family: str, style: str, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Intervals round draws: with all their ends distinct, or on a grid of half a standard deviation."""
    rng, positive = np.random.default_rng([size, len(family), len(style)]), "loc" not in TRUTH[family]
    y = getattr(stats, family).rvs(**TRUTH[family], size=size, random_state=rng)
    y = np.log(y) if positive else y
    if style == "rounded":
        step = y.std() / 2
        lower, upper = np.floor(y / step) * step, (np.floor(y / step) + 1) * step
    else:
        width = y.std() * rng.uniform(0.05, 1.5, size)
        lower = y - rng.random(size) * width
        upper = lower + width
    return (np.exp(lower), np.exp(upper)) if positive else (lower, upper)


def trapezoids(family: str, size: int) -> tuple[np.ndarray, ...]:
    a, d = intervals(family, "overlapping", size)
    first, second = np.sort(np.random.default_rng(size).random((2, size)), axis=0)
    return a, a + first * (d - a), a + second * (d - a), d


def check(ours, theirs, peer: str, tolerance: float = 2e-3) -> None:
    """Stop the benchmark unless the two agree: `loc` in units of `scale`, and the other parameters relatively."""
    for name, value in ours.items():
        if not abs(theirs[name] - value) <= tolerance * ours["scale" if name == "loc" else name]:
            raise SystemExit(f"{peer} gives {name} = {theirs[name]}, and we give {value}")
