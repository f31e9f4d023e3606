"""Every solver against the default, on seeded random problems with ties, kinks, weights and large offsets."""

import argparse
import sys
from itertools import count, islice
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from tqdm import tqdm

import imprecise_stats as ims
from imprecise_stats.models.options import pose

OTHERS = {
    "laplace": {},
    "logistic": {},
    "gumbel_r": {},
    "gumbel_l": {},
    "t": {"df": 4},
    "expon": {},
    "lognorm": {"s": 0.6},
    "weibull_min": {"c": 2},
    "fisk": {"c": 4},
    "gamma": {"a": 3},
}
STYLES = ["plain", "some exact", "ties", "kink", "fuzzy", "cuts", "evidential"]
#: How far the parameters may differ, in units of the scale. The maximum of a Laplace fit need not be unique.
APART = {"Gaussian": 1e-6, "other families": 1e-4, "quadrature": 1e-4, "Laplace": np.inf}
#: By quadrature over the levels, `gap` is that of the discretised problem, whose optimum may be this far off.
QUADRATURE = 1e-5


class Case(NamedTuple):
    data: object
    family: str
    method: str
    fixed: dict
    cuts: int | None
    design: np.ndarray | None


def draw(seed):
    rng = np.random.default_rng(seed)
    family, style = "norm" if seed % 2 else str(rng.choice(list(OTHERS))), rng.choice(STYLES)
    method = str(rng.choice(["robust", "robust", "robust", "censored", "optimistic" if family == "norm" else "robust"]))
    size = rng.choice([3, 5, 8, 12] if style == "fuzzy" and family != "norm" else [3, 5, 8, 12, 30, 100])
    law = getattr(stats, family)(**OTHERS.get(family, {}))
    positive = law.support()[0] == 0
    weights = [None, rng.integers(1, 6, size), rng.exponential(size=size)][rng.integers(3)]
    lower, upper = _ends(rng, law.rvs(size, random_state=rng), style, positive, weights)

    unit = rng.choice([1, 3.7, 1e-9, 1e12])
    offset = 0 if positive else rng.choice([0, 1e4, -1e8])
    lower, upper = (lower + offset) * unit, (upper + offset) * unit
    first, second = lower + np.sort(rng.random((2, size)), axis=0) * (upper - lower)
    if style == "evidential":
        masses = np.repeat([0.3, 0.7], size)
        data = ims.EvidentialIntervals(np.tile(range(size), 2), np.r_[lower, second], np.r_[first, upper], masses)
        data = data if weights is None else data.with_weights(weights)
    elif style in ("fuzzy", "cuts"):
        data = ims.FuzzyIntervals.trapezoidal(lower, first, second if rng.random() < 0.5 else first, upper, weights)
    else:
        data = ims.Intervals(lower, upper, weights)

    fixed, design = {"df": 4} if family == "t" else {}, None
    if size > 5 and family != "gamma" and rng.random() < 0.3:
        design = np.c_[np.ones(size), rng.normal(50, 10, size)]
    elif family != "expon" and rng.random() < 0.2:
        fixed |= {"scale": unit} if positive or rng.random() < 0.5 else {"loc": offset * unit}
    return Case(data, family, method, fixed, 4 if style == "cuts" else None, design)


def _ends(rng, values, style, positive, weights):
    if style == "ties":
        step = rng.choice([0.25, 0.5, 1])
        lower = np.floor(values / step) * step + positive * step
        return lower, lower + step
    widths = rng.exponential(rng.choice([0.05, 0.5, 1]), len(values))
    widths *= rng.random(len(values)) < (0.6 if style == "some exact" else 1)
    centres = (np.log(values) if positive else values) + widths * rng.uniform(-0.5, 0.5, len(values))
    if style == "kink":
        # A wide interval in the middle of the others holds the optimum where its two ends are equally bad.
        widths *= 0.1
        centres[0], widths[0] = np.average(centres[1:], weights=None if weights is None else weights[1:]), 4
    ends = centres + np.outer([-0.5, 0.5], widths)
    return np.exp(ends) if positive else ends


def compare(seed):
    """The figures for one problem, or None if it has no estimate."""
    data, family, method, fixed, cuts, design = draw(seed)
    try:
        if design is None:
            model = ims.ImpreciseDistribution(family, fixed)
            table = ims.compare_solvers(data, model, method=method, cuts=cuts)
        else:
            model = ims.ImpreciseRegression(data, design, family, fixed)
            table = ims.compare_solvers(model, method=method, cuts=cuts)
    except ims.NoEstimateError:
        return None
    figures = {"seed": seed, "fits": len(table), "failures": int((table["reason"] != "").sum())}
    problem = pose(data, model.family, method, cuts=cuts, design=design)
    whole = problem.sample.inner is not None
    quadrature = whole and (family != "norm" or (design is not None and method == "robust"))
    group = "quadrature" if quadrature else "Gaussian" if family == "norm" else "other families"
    figures |= {"group": "Laplace" if family == "laplace" else group, "allowed": QUADRATURE * quadrature}
    if figures["failures"]:
        return figures

    # One evaluator judges every estimate, and is itself checked against the value that each solver reports.
    estimates = [model.family.complete(row) for _, row in table[list(model.family.free)].iterrows()]
    values = np.array([problem.evaluate(estimate) for estimate in estimates])
    rounding = _rounding(problem, estimates[0])
    lead = values[1:].max() - values[0] - np.nan_to_num(table["gap"]["auto"])
    return figures | {
        "disagreement": table["disagreement"].max(),
        "lead": max(lead - rounding, 0),
        "llf error": (np.abs(np.r_[table["llf"] - values, values - values[0]]).max() - rounding) / data.nobs,
    }


def _rounding(problem, params):
    """The rounding in the criterion: of its sum, of residuals at the data's offset, and within its formulas.

    The last is measured, as the spread of its values when the parameters change in their last bits alone.
    """
    eps, law, sample = np.finfo(float).eps, problem.law(params), problem.sample
    offset, steps = np.abs(law.axis.forward(sample.upper)).max() / law.spread, 1 + eps * np.arange(-4, 5)
    values = [problem.evaluate(params | {name: params[name] * step for name in problem.family.free}) for step in steps]
    return 1e-13 * (abs(values[0]) + sample.nobs) + eps * offset * sample.nobs + 2 * np.ptp(values)


def main(problems=1000, first=0):
    compared = islice(filter(None, map(compare, count(first))), problems)
    columns = ["seed", "group", "allowed", "fits", "failures", "disagreement", "lead", "llf error"]
    rows = pd.DataFrame(tqdm(compared, total=problems, disable=None), columns=columns).set_index("seed")
    rows["llf error"] = rows["llf error"].clip(lower=0)
    groups = rows.groupby("group")
    worst = groups[["fits", "failures"]].sum().join(groups[columns[-3:]].max())
    print(groups.size().to_frame("problems").join(worst).to_string(float_format="{:.1e}".format))
    faults = {
        "every solver that applies gives an answer": rows["failures"] > 0,
        "the estimates agree": rows["disagreement"] > rows["group"].map(APART),
        "no solver beats the default by more than its gap plus rounding": rows["lead"] > rows["allowed"],
        "the criteria agree to 1e-6 an observation": rows["llf error"] > 1e-6,
    }
    for claim, fault in faults.items():
        print(f"FAILED {claim}: seeds {list(rows.index[fault])}" if fault.any() else f"ok     {claim}")
    return int(any(fault.any() for fault in faults.values()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=1000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    sys.exit(main(**vars(parser.parse_args())))
