"""Fit every continuous SciPy family by the three methods, to intervals round its own draws.

    python -m validation.sweep [FAMILY ...] [--seed N] [--cap SECONDS] [--jobs N]

A fit passes if SciPy's public functions give the same criterion, and searches restarted from it and from the true
parameters find no higher interior point. A refusal passes if its cause is true. Exits non-zero on any other outcome
than these two and a time-out.
"""

import argparse
import signal
import time
import warnings
from collections import Counter

import numpy as np
from joblib import Parallel, delayed
from scipy import optimize, special, stats
from scipy.stats._distr_params import distcont

import imprecise_stats as ims
from imprecise_stats.families.shapes import shapes_of
from imprecise_stats.models.options import pose

METHODS = ("robust", "optimistic", "censored")
#: The shapes that SciPy's own tests use.
SHAPES = dict(reversed(distcont))
ROWS = 300
TOLERANCE = 1e-4


def intervals(law, truth: dict[str, float], rng: np.random.Generator) -> ims.Intervals:
    """Random widths on a scale on which the support is the whole line, so that every interval stays inside it."""
    (low, high), draws = law.support(**truth), law.rvs(**truth, size=ROWS, random_state=rng)
    if np.isfinite(low) and np.isfinite(high):
        there, back = lambda y: special.logit((y - low) / (high - low)), lambda t: low + (high - low) * special.expit(t)
    elif np.isfinite(low) or np.isfinite(high):
        end, side = (low, 1) if np.isfinite(low) else (high, -1)
        there, back = lambda y: side * np.log(side * (y - end)), lambda t: end + side * np.exp(side * t)
    else:
        there = back = np.positive
    width = stats.iqr(there(draws)) * rng.uniform(0.02, 0.4, ROWS)
    start = there(draws) - rng.random(ROWS) * width
    return ims.Intervals(back(start), back(start + width))


def by_definition(law, method: str, params: dict[str, float], data: ims.Intervals) -> float:
    if method == "censored":
        below, above = (tail([data.lower, data.upper], **params) for tail in (law.cdf, law.sf))
        return np.log(np.where(below[0] < 0.5, below[1] - below[0], above[0] - above[1])).sum()
    sign, low, high = (1 if method == "optimistic" else -1), data.lower, data.upper
    for _ in range(9):
        grid = np.linspace(low, high, 17)
        heights = sign * law.logpdf(grid, **params)
        top, step = grid[heights.argmax(axis=0), np.arange(ROWS)], (high - low) / 16
        low, high = np.maximum(top - step, low), np.minimum(top + step, high)
    return sign * heights.max(axis=0).sum()


def restarted(problem, start: dict[str, float]) -> tuple[float, dict[str, float]]:
    """Where SciPy's simplex search gets to, in the family's own parameters."""
    whole = {shape.name for shape in shapes_of(problem.family.scipy) if shape.whole}
    names = [name for name in problem.family.free if name not in whole]
    units = np.array([start["scale"] if name == "loc" else abs(start[name]) or 1 for name in names])

    def params(x: np.ndarray) -> dict[str, float]:
        return {**start, **{name: start[name] + step for name, step in zip(names, x * units, strict=True)}}

    def loss(x: np.ndarray) -> float:
        try:
            return min(max(-problem.evaluate(problem.family.complete(params(x))), -1e300), 1e300)
        except ValueError:
            return 1e300

    simplex = np.vstack([np.zeros(len(names)), 0.05 * np.eye(len(names))])
    options = {"initial_simplex": simplex, "xatol": 1e-6, "fatol": 1e-7, "maxfev": 150 * len(names)}
    found = optimize.minimize(loss, simplex[0], method="Nelder-Mead", options=options)
    return -found.fun, params(found.x)


def has_pole(law, params: dict[str, float], data: ims.Intervals) -> bool:
    """Whether the density grows without bound at the centre or an end of the law, and that lies in a row."""
    shapes = {name: value for name, value in params.items() if name not in ("loc", "scale")}
    ends = law.support(**shapes) if law.name != "pearson3" else [-2 / (shapes["skew"] or 1)]
    for z in filter(np.isfinite, [*ends, 0.0]):
        near, nearer = (np.nanmax(law.logpdf([z - gap, z + gap], **shapes)) for gap in (1e-8, 1e-14))
        place, slack = params["loc"] + params["scale"] * z, 1e-6 * params["scale"]
        if nearer > near + 1e-7 > -np.inf and ((data.lower - slack <= place) & (place <= data.upper + slack)).any():
            return True
    return False


def scale_is_redundant(law, truth: dict[str, float], data: ims.Intervals) -> bool:
    """Whether other shapes give the same distribution function at another scale."""
    shapes, target = list(truth.values())[:-2], law.cdf(data.lower, **truth)
    found = optimize.least_squares(lambda x: law.cdf(data.lower, *np.exp(x), scale=1.5) - target, np.log(shapes))
    return found.cost < 1e-14


def judge(law, truth: dict[str, float], data: ims.Intervals, method: str, outcome) -> tuple[str, str]:
    problem = pose(data, ims.ImpreciseDistribution(law).family, method)

    def spike(params: dict[str, float]) -> bool:
        """Only the optimistic criterion can reach a pole here, since no row is exact. Our t collapses onto one."""
        collapsed = law.name == "t" and params["scale"] < 1e-6
        return method == "optimistic" and (collapsed or has_pole(law, params, data))

    if isinstance(outcome, ims.NoEstimateError) and outcome.cause == "collinear":
        return "refused" if scale_is_redundant(law, truth, data) else "WRONG", "scale is redundant"
    rival, where = restarted(problem, truth)
    if isinstance(outcome, ims.NoEstimateError):
        reached = outcome.reached
        if outcome.cause == "unbounded":
            return ("refused", "unbounded") if spike(reached) else ("WRONG", f"no pole at {reached}")
        if outcome.cause == "divergence" and (rival <= problem.evaluate(reached) + 10 * TOLERANCE or spike(where)):
            return "refused", f"divergence towards {reached}"
        return "WRONG", f"{outcome} But a search reaches {rival} at {where}"
    params = outcome.dist.kwds
    if abs((direct := by_definition(law, method, params, data)) - outcome.llf) > TOLERANCE:
        return "WRONG", f"llf {outcome.llf} is {direct} by definition, at {params}"
    for value, place in [(rival, where), restarted(problem, params)]:
        if value > outcome.llf + TOLERANCE and not spike(place):
            return "WRONG", f"llf {outcome.llf} at {params} is beaten by {value} at {place}"
    return "fit", ""


class OutOfTime(BaseException):
    """Not an `Exception`, so that nothing on the way catches it."""


def _expire(*_: object) -> None:
    raise OutOfTime


def trial(name: str, seed: int = 0, cap: float = 60) -> list[tuple[str, str, str, float, str]]:
    """Family, method, outcome, the fit's seconds and a remark. The cap is on the processor time of each step."""
    law, rows = getattr(stats, name), []
    truth = dict(zip([*(shape.name for shape in shapes_of(law)), "loc", "scale"], [*SHAPES[name], 0, 1], strict=True))
    signal.signal(signal.SIGPROF, _expire)
    for method in METHODS:
        seconds = cap
        try:
            signal.setitimer(signal.ITIMER_PROF, cap)
            with warnings.catch_warnings(action="ignore"):
                data = intervals(law, truth, np.random.default_rng(seed))
            start = time.process_time()
            try:
                with warnings.catch_warnings(action="error"):
                    outcome = ims.fit(data, name, method=method)
            except ims.NoEstimateError as refusal:
                outcome = refusal
            seconds = time.process_time() - start
            signal.setitimer(signal.ITIMER_PROF, 3 * cap)
            with warnings.catch_warnings(action="ignore"):
                verdict, remark = judge(law, truth, data, method, outcome)
        except OutOfTime:
            verdict, remark = "too slow", "to fit" if seconds == cap else "to check"
        except Exception as error:
            verdict, remark = "WRONG", repr(error)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        rows.append((name, method, verdict, seconds, remark))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=sorted(SHAPES))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cap", type=float, default=30)
    parser.add_argument("--jobs", type=int, default=1)
    options, counts = parser.parse_args(), Counter()
    tasks = (delayed(trial)(name, options.seed, options.cap) for name in options.families)
    for rows in Parallel(options.jobs, return_as="generator")(tasks):
        for name, method, verdict, seconds, remark in rows:
            counts[method, verdict] += 1
            print(f"{name:20}{method:12}{verdict:10}{seconds:7.2f} s  {remark}", flush=True)
    for method in METHODS:
        print(method, {verdict: count for (counted, verdict), count in sorted(counts.items()) if counted == method})
    raise SystemExit(any(verdict == "WRONG" for _, verdict in counts))


if __name__ == "__main__":
    main()
