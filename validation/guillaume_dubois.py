"""The numeric examples, the theorem and Propositions 1 to 7 of Guillaume and Dubois."""

import math
import sys
from itertools import product
from unittest import mock

import numpy as np
from scipy import optimize, stats

import imprecise_stats as ims
from imprecise_stats.likelihood.sample import Sample
from imprecise_stats.solvers import bisection

from . import dubois_moments

CUTS = 3


def collapses_onto(data, method):
    """The values on which the fit gathers, where it has no maximum for that reason."""
    try:
        ims.fit(data, method=method)
    except ims.NoEstimateError as refusal:
        return refusal.common
    return None


def examples():
    """Section 4."""
    normal, two = ims.ImpreciseDistribution("norm"), ims.Intervals([20, 30], [30, 40])
    robust = ims.fit(two, method="robust")
    narrowing = [math.exp(normal.censored_loglik(two, {"loc": 30, "scale": scale})) for scale in (10, 5, 2, 1e-6)]
    means = [ims.fit(two, method="censored", fixed={"scale": scale}).selection for scale in (10, 1, 0.01)]
    checks = {
        "[20, 30], [30, 40]: robust takes 20 and 40, so μ = 30 and σ = 10": np.allclose(
            [*robust.selection, *robust.params], [20, 40, 30, 10], rtol=1e-12
        ),
        "  optimistic and censored fits collapse onto 30": all(
            collapses_onto(two, method) == (30, 30) for method in ("optimistic", "censored")
        ),
        "  the expectations close in on 30 as σ shrinks": np.ptp(means[0]) > np.ptp(means[1]) > np.ptp(means[2])
        and np.allclose(means[2], 30, atol=0.01),
        f"  the censored likelihood rises to {narrowing[-1]:.4g}, and not to the printed 1": np.all(
            np.diff(narrowing) > 0
        )
        and math.isclose(narrowing[-1], 0.25),
    }
    for missing, printed in [(1, 30), (10, 70)]:
        data = ims.Intervals([100, 0], [100, 200], [10, missing])
        loc, scale = ims.fit(data, method="robust").params
        claim = f"10 values at 100 and {missing} in [0, 200]: μ = {loc:g}, σ = {scale:.2f} (printed: about {printed})"
        checks[claim] = np.allclose([loc, scale], [100, 100 * math.sqrt(missing / (10 + missing))], rtol=1e-12)
        checks[f"  with {missing} missing, the other two collapse onto 100"] = all(
            collapses_onto(data, method) == (100, 100) for method in ("optimistic", "censored")
        )
    overlapping = ims.Intervals([0, 2, 3], [5, 6, 9])
    checks["overlapping intervals: the censored likelihood reaches 1, and the robust σ covers their widths"] = (
        math.isclose(math.exp(normal.censored_loglik(overlapping, {"loc": 4, "scale": 0.01})), 1)
        and ims.fit(overlapping, method="robust").params["scale"] > 2
    )
    return checks


def multipliers(levels, family, params):
    """The ends of the worst selections at each level, weighted by the multipliers that make `params` stationary.

    Every extreme selection is tried, under SciPy's own density. Also returns the criterion, and the most ties.
    """
    law, worst, heights = getattr(stats, family), [], []
    for cut in levels:
        every = np.array(list(product(*zip(cut.lower, cut.upper, strict=True))))
        height = law.logpdf(every, *params).sum(axis=1)
        worst.append(every[height <= height.min() + 1e-9])
        heights.append(height.min())
    selections, level = np.vstack(worst), np.repeat(range(len(levels)), [len(tied) for tied in worst])
    slopes = [
        (law.logpdf(selections, *params + step) - law.logpdf(selections, *params - step)).sum(axis=1) / 2e-6
        for step in 1e-6 * np.eye(2)
    ]
    system = np.vstack([slopes, level == np.arange(len(levels))[:, None]])
    shares = optimize.nnls(system, np.r_[0, 0, np.ones(len(levels))])[0]
    weights = np.repeat(shares, selections.shape[1]) / len(levels)
    return ims.Intervals(selections.ravel(), selections.ravel(), weights), np.mean(heights), max(map(len, worst))


def lagrangian(data, levels, family):
    """Whether some multipliers on the worst selections make the ordinary weighted fit the robust one; and the ties."""
    robust = ims.fit(data, family, method="robust", cuts=len(levels))
    weighted, least, ties = multipliers(levels, family, robust.params.to_numpy())
    ordinary = ims.fit(weighted, family, method="censored")
    return np.allclose([*ordinary.params, ordinary.llf, least], [*robust.params, robust.llf, robust.llf], 0, 1e-6), ties


def printed_multipliers():
    data = ims.Intervals([0, 1, 3], [4, 1.5, 3.2])
    robust = ims.fit(data, method="robust").params
    weighted = multipliers([data], "norm", robust.to_numpy())[0]
    share, equal = weighted.weights[weighted.lower == 0].sum(), weighted.lower.mean()
    claim = (
        f"(11) as printed fails: μ = {robust['loc']:g} needs a multiplier of {share:.2f}; equal ones give {equal:.3f}"
    )
    return {claim: math.isclose(share, 0.55, abs_tol=1e-6) and abs(equal - robust["loc"]) > 0.06}


def trial(rng, family):
    """Each claim on one random sample, and whether several selections were worst at once."""
    size = rng.integers(2, 7)
    corners = np.sort(rng.normal(size=size) + rng.uniform(0.1, 2) * rng.normal(size=(4, size)), axis=0)
    fuzzy = ims.FuzzyIntervals.trapezoidal(*corners)
    data, levels = fuzzy.cut(0), [fuzzy.cut(j / CUTS) for j in range(1, CUTS + 1)]
    pooled = ims.Intervals(np.ravel([cut.lower for cut in levels]), np.ravel([cut.upper for cut in levels]))

    def normal(rows, **options):
        return ims.fit(rows, method="robust", **options).params

    def between(loc):
        return data.lower.mean() - 1e-12 <= loc <= data.upper.mean() + 1e-12

    model, law, at = ims.ImpreciseDistribution(family), getattr(stats, family), {"loc": rng.normal(), "scale": 1.3}
    grid = law.logpdf(np.linspace(data.lower, data.upper, 4001), **at)
    chosen = law.logpdf([model.worst_case(data, at), model.best_case(data, at)], **at)
    steps, best = model.fit(data, method="robust", solver="scenarios").history, model.fit(data, method="robust").llf
    (first, ties), (fifth, more) = lagrangian(data, [data], family), lagrangian(fuzzy, levels, family)
    return max(ties, more) > 1, {
        "Rules (7) to (9), corrected: the worst and best cases are those of a fine grid": np.allclose(
            chosen, [grid.min(axis=0), grid.max(axis=0)], 0, 1e-5
        ),
        "Proposition 1, with multipliers on the simplex": first,
        "Algorithm 2: the bounds hold the optimum at every step, and meet": steps["lower"].max() <= best + 1e-9
        and steps["upper"].min() >= best - 1e-9
        and steps["upper"].iloc[-1] - steps["lower"].iloc[-1] < 1e-9,
        "Proposition 2: μ lies between the means of the ends": between(normal(data)["loc"]),
        "Theorem 1: Algorithm 3 solves the convex programme": np.allclose(
            normal(data, solver="bisection"), normal(data, solver="cvxpy"), 0, 1e-7
        ),
        "Section 3.3: pooling the cuts solves problem (25)": np.allclose(
            normal(pooled), normal(fuzzy, cuts=CUTS, solver="bisection"), 0, 1e-9
        ),
        "Proposition 5, with multipliers on a simplex at each level": fifth,
        "Proposition 6: μ lies between the means of the supports' ends": between(normal(fuzzy)["loc"])
        and between(normal(fuzzy, cuts=CUTS)["loc"]),
    }


def operations(rng, rows, cuts, tolerance):
    """How many worst cases of an interval Algorithm 3 computes in all."""
    data = ims.FuzzyIntervals.trapezoidal(*np.sort(rng.normal(size=(4, rows)), axis=0))
    sample = Sample.of(data.to_evidential(cuts) if cuts else data.cut(0))
    sizes, worst_case = [], bisection.worst_case

    def counted(*arguments):
        found = worst_case(*arguments)
        sizes.append(len(found[0]))
        return found

    with mock.patch.object(bisection, "worst_case", counted):
        bisection.bisect(sample, tolerance)
    return sum(sizes)


def complexity(rng):
    """The counts, against n k log₂(width / ε). Halving stops at a whole number of steps, which adds up to one."""
    checks = {}
    for claim, levels in [("Proposition 3: O(n log)", [0]), ("Proposition 7: O(n k log)", [2, 10, 50])]:
        ratios = [
            operations(rng, rows, cuts, tolerance) / (rows * max(cuts, 1) * -math.log2(tolerance))
            for rows, cuts, tolerance in product([10, 100, 1000, 5000], levels, [1e-3, 1e-6, 1e-12])
        ]
        figures = f"{min(ratios):.3f} to {max(ratios):.3f} worst cases for each interval and halving"
        checks[f"{claim}, at {figures}"] = 1 <= min(ratios) <= max(ratios) <= 1.1
    return checks


def main(trials=300):
    rng = np.random.default_rng(0)
    kinks, found = zip(*(trial(rng, ["norm", "logistic", "gumbel_r"][at % 3]) for at in range(trials)), strict=True)
    checks = examples() | printed_multipliers() | {claim: all(one[claim] for one in found) for claim in found[0]}
    checks[f"  several selections are worst at once in {sum(kinks)} of those {trials} samples"] = any(kinks)
    checks |= complexity(rng)
    checks["Proposition 4: the robust σ is at least the largest σ"] = not dubois_moments.main(trials)
    for claim, holds in checks.items():
        print("ok    " if holds else "FAILED", claim)
    return int(not all(checks.values()))


if __name__ == "__main__":
    sys.exit(main())
