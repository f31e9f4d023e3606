"""The likelihood along one parameter: its lower and upper profiles, and its reading as a possibility."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..arrays import Floats
from ..errors import ConvergenceError, NoEstimateError
from ..estimation.problem import Estimate, Problem
from ..estimation.solve import solve
from ..families.family import Family
from ..families.law import Params
from ..inference.optimum import Optimum
from ..inference.possibility import LikelihoodPossibility
from ..inference.quantities import parameter
from ..likelihood.criteria import CRITERIA
from .canvas import COLOURS, INK, SHADE, axes, finish, spaced, tidy_ticks

BOUNDS = {"upper": "optimistic", "lower": "robust"}
#: The cut at this level is the 95% profile interval of a censored fit.
LEVEL_95 = 0.1465
MOST_ROWS = 3000


def plot_possibility(possibility: LikelihoodPossibility, ax: Axes | None = None) -> Axes:
    """The possibility distribution, with its cut at the level of a 95% profile interval."""
    start, stop = possibility.cut(LEVEL_95)
    (x, heights), ax = _traced(possibility, start, stop), axes(ax)
    low, high = x[0], x[-1]
    ax.fill_between(x, heights, color=SHADE, alpha=0.5, linewidth=0)
    ax.plot(x, heights, color=COLOURS["censored"], linewidth=1.8)
    label = f"cut at {LEVEL_95}: {_brief(start)} to {_brief(stop)}"
    ax.plot([max(start, low), min(stop, high)], [LEVEL_95] * 2, color=INK, linewidth=1.2, label=label)
    ax.set(xlim=(low, high), ylim=(0, 1.15))
    tidy_ticks(ax)
    return finish(ax, possibility.name, "Possibility", "upper right")


@np.errstate(all="ignore")
def plot_profile(estimate: Estimate, problem: Problem, name: str, ax: Axes | None = None) -> Axes:
    """For each value of one parameter, the lower and the upper log-likelihood, each maximised over the others."""
    if name not in problem.family.free:
        raise ValueError(f"{name!r} is not a free parameter here; give one of {', '.join(problem.family.free)}.")
    if problem.sample.window:
        raise ValueError("A truncated fit has no likelihood bounds; draw possibility(name).plot() instead.")
    whole = problem.on(problem.sample.merged())
    small = _thinned(whole)
    problems = {bound: replace(small, criterion=CRITERIA[method]) for bound, method in BOUNDS.items()}
    peaks = {bound: _solved(replace(whole, criterion=CRITERIA[method])) for bound, method in BOUNDS.items()}
    if small is not whole:
        # The rows that rule out a bound may be among those left out.
        problems = {bound: one for bound, one in problems.items() if peaks[bound]}
    x = _grid(name, [estimate, *filter(None, peaks.values())], [small, *problems.values()])
    x = x[[_allowed(problem.family, estimate.params | {name: value}) for value in x.tolist()]]
    curves = {}
    for bound, one in problems.items():
        fits = [_solved(replace(one, family=one.family.holding({name: value}))) for value in x.tolist()]
        if any(fits):
            curves[bound] = np.array([fit.value if fit else np.nan for fit in fits])
    if not curves:
        raise NoEstimateError(
            "The lower likelihood of these data is 0 and the upper one is unbounded, so there is no profile to draw. "
            "Use `clip` to apply known limits, or draw possibility(name).plot() for a censored fit.",
            cause="unbounded",
        )
    ax = axes(ax)
    curves = {bound: values * whole.sample.nobs / small.sample.nobs for bound, values in curves.items()}
    if len(curves) == 2:
        ax.fill_between(x, curves["lower"], curves["upper"], color=SHADE, alpha=0.5, linewidth=0)
    for bound, method in BOUNDS.items():
        label = f"{bound}: {method} criterion" if bound in curves else f"{bound}: not finite"
        ax.plot(x, curves.get(bound, x * np.nan), color=COLOURS[method], linewidth=1.8, label=label)
        if peak := peaks[bound]:
            ax.plot(peak.params[name], peak.value, "o", color=COLOURS[method])
    ax.axvline(estimate.params[name], color=COLOURS[problem.method], linestyle=":", label=f"{problem.method} estimate")
    tidy_ticks(ax)
    note = "" if small is whole else f" (from {MOST_ROWS:,} rows)"
    return finish(ax, name, f"Profile log-likelihood{note}", "best")


def _brief(value: float) -> str:
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e9 else f"{value:,.5g}"


def _traced(possibility: LikelihoodPossibility, start: float, stop: float) -> tuple[Floats, Floats]:
    """Points of the curve, given the ends of its 95% cut. Each one that is computed costs a fit."""
    mode, steps = possibility.mode, np.linspace(-1.7, 1.7, 101)
    below, above = mode - start, stop - mode
    # With many rows, where fits are slow, the curve is a bell to within a line's width.
    if math.isclose(below, above, rel_tol=0.02) and 0 < above < math.inf:
        halfway = possibility([mode - below / 2, mode + above / 2])
        if np.allclose(halfway, LEVEL_95**0.25, rtol=0, atol=0.003):
            return mode + steps * np.where(steps < 0, below, above), LEVEL_95 ** (steps**2)
    # The points crowd round the mode, where the curve bends most.
    (low, high), steps = _reach(possibility), np.linspace(0, 1, 21) ** 1.5
    x = np.r_[mode + (low - mode) * steps[:0:-1], mode + (high - mode) * steps]
    return x, possibility(x)


def _reach(possibility: LikelihoodPossibility) -> tuple[float, float]:
    """The range worth drawing: down to a low possibility, unless a side falls too slowly to get there."""
    mode, (low, high) = possibility.mode, possibility.cut(0.005)
    near = min(abs(end - mode) or math.inf for end in (low, high))
    most = 8 * near if near < math.inf else abs(mode) or 1.0
    return max(low, mode - most), min(high, mode + most)


def _thinned(problem: Problem) -> Problem:
    sample = problem.sample
    if len(sample) <= MOST_ROWS:
        return problem
    return problem.on(sample.take(spaced(*sample.hull, sample.weight, MOST_ROWS), np.ones(MOST_ROWS)))


def _allowed(family: Family, params: Params) -> bool:
    """A profile that falls slowly is followed to the end of the parameter's range, which is no value of it."""
    try:
        family.complete(params)
    except ValueError:
        return False
    return True


def _solved(problem: Problem) -> Estimate | None:
    with suppress(NoEstimateError, ConvergenceError):
        found = solve(problem)
        return found if math.isfinite(found.value) else None
    return None


def _grid(name: str, estimates: list[Estimate], problems: list[Problem]) -> Any:
    """Values of the parameter that take in each estimate and the fall on either side of it."""
    values = [estimate.params[name] for estimate in estimates]
    ends = list(values)
    for found in filter(None, map(_solved, problems)):
        if name in found.problem.family.free and not found.problem.mean_likelihood:
            optimum = Optimum.of(found)
            ends += filter(math.isfinite, _reach(LikelihoodPossibility(name, optimum, parameter(optimum.law, name))))
    low, high = (min(ends), max(ends)) if len(ends) > len(values) else sorted(values[0] * np.array([0.5, 1.5]))
    # Some way past the outer estimates, but never across 0, which is the limit of most parameters.
    margin = 0.25 * (max(values) - min(values))
    below = min(values) - margin if name == "loc" or min(values) < 0 else max(min(values) - margin, 0.7 * min(values))
    return np.union1d(np.linspace(min(low, below), max(high, max(values) + margin), 31), values)
