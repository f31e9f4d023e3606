"""The same data in other units, or in another layout, must give the same answers."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from .densities import LOGIT
from .problem import Problem
from .session import Finding, Fitted

#: Two searches for one limit may differ by this share of its distance from the estimate.
AGREEMENT = 0.02


def _compare(fitted: Fitted, twin: Problem, unit: float, shift: float, check: str) -> Iterator[Finding]:
    """`twin` has values `unit` times as large, and should have a criterion that is higher by `shift`."""
    session, axis = fitted.session, fitted.problem.family.axis
    if fitted.problem.design is not None:
        session.ask("(row := exog.iloc[[0]])")
    other = session.fit(twin, "twin")
    if isinstance(other, Exception):
        yield Finding(check, f"the twin is refused: {str(other)[:70]}")
        return
    if not abs(other.llf - shift - fitted.result.llf) <= 1e-5 + 20 * fitted.allowance + 1e-10 * abs(shift):
        yield Finding(check, f"llf is {fitted.result.llf:.12g}, and the twin's comes to {other.llf - shift:.12g}")
        return
    row = "" if fitted.problem.design is None else ", row"
    given = np.array([session.ask(f"{name}.quantile(0.9{row})") for name in ("result", "twin")]) / [[1], [unit]]
    one, two = axis.forward(given)
    slack = AGREEMENT * np.nan_to_num(np.abs(one - one[0]), posinf=0) + fitted.width * (1e-3 + fitted.allowance**0.5)
    # Where the maximisers form a stretch, two fits may choose different ones, and the limits' corrections rest on the
    # scores there. The criteria have been compared already.
    if fitted.problem.design is not None and abs(one[0] - two[0]) > slack[0]:
        return
    if not np.isclose(one[1:], two[1:], 0, slack[1:], equal_nan=True).all():
        yield Finding(check, f"the 0.9 quantile is {given[0].tolist()}, and the twin's comes to {given[1].tolist()}")


def ask_units(fitted: Fitted, rng: Generator) -> Iterator[Finding]:
    problem, criterion = fitted.problem, fitted.criterion
    if problem.family.axis is LOGIT or set(problem.fixed) - {*problem.family.shapes, "s", "c"}:
        return
    # A power of two changes no digit, so ties and shared points stay as they were.
    unit = 2.0 ** int(rng.choice([-40, -7, 10, 33]))
    core, window = (ends and (ends[0] * unit, ends[1] * unit) for ends in (problem.core, problem.truncation))
    twin = replace(problem, lower=problem.lower * unit, upper=problem.upper * unit, core=core, truncation=window)
    densities = criterion.nobs
    if problem.method == "censored":
        densities = criterion.weights @ (criterion.lower == criterion.upper) if criterion.single else 0
    yield from _compare(fitted, twin, unit, -densities * np.log(unit), "units")


def ask_layout(fitted: Fitted, rng: Generator) -> Iterator[Finding]:
    """Counts are repeated rows, in any order."""
    problem = fitted.problem
    if not problem.crisp or problem.fractional or problem.counts.sum() > 300:
        return
    rows = rng.permutation(np.repeat(np.arange(len(problem.counts)), problem.counts.astype(int)))
    twin = replace(
        problem,
        lower=problem.lower[rows],
        upper=problem.upper[rows],
        weights=None,
        truncation=problem.truncation and (problem.truncation[0][rows], problem.truncation[1][rows]),
        design=None if problem.design is None else problem.design[rows],
    )
    yield from _compare(fitted, twin, 1.0, 0.0, "layout")
