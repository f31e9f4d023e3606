"""Proposition 4 of Guillaume and Dubois: the robust σ is at least the largest σ, and equal when one case is worst."""

import sys
from itertools import product

import numpy as np

import imprecise_stats as ims


def main(trials=2000):
    rng = np.random.default_rng(0)
    enumerated = ordered = equal_when_single = True
    ratios = []
    for trial in range(trials):
        n = rng.integers(2, 11)
        mid, radius = rng.normal(size=n).round(trial % 4), rng.exponential(rng.choice([0.2, 2]), n)
        data = ims.Intervals.from_midrad(mid, radius)
        largest, robust = ims.epistemic.std(data, ddof=0).upper, ims.fit(data, method="robust").params
        corners = mid + radius * np.array(list(product([-1, 1], repeat=n)))
        enumerated &= np.isclose(largest, corners.std(axis=1).max(), rtol=1e-10, atol=0)
        ratios.append(robust["scale"] / largest)
        ordered &= ratios[-1] >= 1 - 1e-10
        if np.abs(mid - robust["loc"]).min() > 1e-9:
            equal_when_single &= ratios[-1] <= 1 + 1e-10
    strict = np.mean(np.array(ratios) > 1 + 1e-10)
    print(f"The robust σ is strictly larger in {strict:.0%} of {trials} samples, by up to {max(ratios) - 1:.1%}.")
    checks = {
        "the largest σ is that of the best corner": enumerated,
        "the robust σ is never smaller": ordered,
        "they are equal when no interval is centred on the robust mean": equal_when_single,
    }
    print(*(f"{'ok    ' if holds else 'FAILED'} {claim}" for claim, holds in checks.items()), sep="\n")
    return int(not all(checks.values()))


if __name__ == "__main__":
    sys.exit(main())
