"""Random hard problems. Problem k depends on the seed and on k alone."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from .criterion import TERMS
from .densities import FAMILIES, LINEAR, LOG, LOGIT, Array
from .problem import Problem

#: The range of the true shape, or of σ on the logarithmic axis, and the family's share of the problems.
TRUTHS = {
    "norm": ((0.3, 4), 14),
    "logistic": ((0.3, 4), 6),
    "laplace": ((0.3, 4), 7),
    "gumbel_l": ((0.3, 4), 5),
    "gumbel_r": ((0.3, 4), 5),
    "t": ((1.5, 10), 5),
    "lognorm": ((0.15, 2), 16),
    "weibull_min": ((0.15, 1.8), 11),
    "expon": ((1, 1), 5),
    "fisk": ((0.12, 1.2), 8),
    "gamma": ((0.5, 30), 9),
    "beta": ((0.5, 12), 5),
    "uniform": ((0.3, 4), 0.3),
    "cauchy": ((0.3, 4), 0.3),
    "rayleigh": ((0.5, 0.5), 0.3),
    "invgamma": ((0.7, 10), 0.3),
    "lomax": ((0.8, 5), 0.3),
}
Ends = tuple[Array, Array]


def _pick(rng: Generator, shares: dict[str, float]) -> str:
    return str(rng.choice(list(shares), p=np.array(list(shares.values())) / sum(shares.values())))


def _log_uniform(rng: Generator, low: float, high: float, size: int | None = None) -> Array:
    return np.exp(rng.uniform(np.log(low), np.log(high), size))


# Each way of observing turns true values into intervals. All are on the family's axis.


def _exact(rng: Generator, t: Array) -> Ends:
    return t, t


def _closed(rng: Generator, t: Array) -> Ends:
    widths = t.std() * _log_uniform(rng, 0.03, 3) * rng.exponential(size=len(t)) * (rng.random(len(t)) > 0.15)
    lower = t - widths * rng.random(len(t))
    return lower, lower + widths


def _mixed(rng: Generator, t: Array) -> Ends:
    (lower, upper), way = _closed(rng, t), rng.integers(6, size=len(t))
    return np.where(way == 0, -np.inf, lower), np.where(way == 1, np.inf, upper)


def _below(rng: Generator, t: Array, shares: tuple[float, float] = (0.5, 0.95)) -> Ends:
    limits = rng.choice(np.quantile(t, rng.uniform(*shares, rng.integers(1, 4))), len(t))
    return np.where(t < limits, -np.inf, t), np.maximum(t, limits)


def _above(rng: Generator, t: Array) -> Ends:
    lower, upper = _below(rng, -t)
    return -upper, -lower


def _few_detects(rng: Generator, t: Array) -> Ends:
    limit = np.sort(t)[-rng.integers(1, 4) - 1 :][:2].mean()
    return np.where(t < limit, -np.inf, t), np.maximum(t, limit)


def _current_status(rng: Generator, t: Array) -> Ends:
    times = rng.choice(rng.normal(t.mean(), t.std(), rng.choice([2, 3, 6, len(t)])), len(t))
    return np.where(t < times, -np.inf, times), np.where(t < times, times, np.inf)


def _brackets(rng: Generator, t: Array, closed: bool = False) -> Ends:
    step = t.std() * rng.uniform(0.4, 2.5)
    edges = np.arange(t.min() - step * rng.random(), t.max() + 1.01 * step, step)
    if not closed:
        edges[0], edges[-1] = rng.choice([edges[0], -np.inf]), rng.choice([edges[-1], np.inf])
    at = np.searchsorted(edges, t).clip(1, len(edges) - 1)
    return edges[at - 1], edges[at]


def _ordinary(rng: Generator, t: Array, method: str) -> Ends:
    ways: list[Callable[..., Ends]] = [_closed, _closed, _closed, _exact, lambda *given: _brackets(*given, True)]
    # An open end nearly always leaves a robust fit without an estimate, so that would test little.
    if method == "censored" or rng.random() < (0.08 if method == "robust" else 0.4):
        ways = [_closed, _exact, _mixed, _mixed, _brackets, lambda *given: _below(*given, (0.1, 0.6))]
    return ways[rng.integers(len(ways))](rng, t)


#: For each kind of data its share, its own way of observing if it has one, and whether it is mainly for censored fits.
KINDS = {
    "ordinary": (8, None, False),
    "tiny": (10, None, False),
    "open_below": (7, _below, True),
    "open_above": (5, _above, True),
    "few_detects": (5, _few_detects, True),
    "current_status": (5, _current_status, True),
    "brackets": (9, None, False),
    "truncated": (8, None, True),
    "outliers": (8, None, False),
    "units": (6, None, False),
    "offset": (6, None, False),
    "counts": (7, None, False),
    "fractional": (3, None, False),
    "fuzzy": (6, None, False),
    "evidential": (5, None, False),
    "from_zero": (2, None, False),
}


@np.errstate(all="ignore")
def generate(seed: int, number: int) -> Problem:
    rng = np.random.default_rng([seed, number])
    name = _pick(rng, {name: truth[1] for name, truth in TRUTHS.items()})
    kind = _pick(rng, {kind: entry[0] for kind, entry in KINDS.items()})
    family, (_, observe, censored) = FAMILIES[name], KINDS[kind]
    method = str(rng.choice([*TERMS, "censored"]))
    if kind == "truncated" or (censored and rng.random() < 0.8):
        method = "censored"
    size = int(rng.integers(1, 6) if kind == "tiny" else _log_uniform(rng, 6, 60))
    if kind in ("fuzzy", "evidential"):
        size = int(rng.integers(2, 11))

    truth, t = _draw(rng, name, size + 2 * (kind == "tiny"))
    design = None
    if family.tuned and (family.log_concave or name == "t") and rng.random() < 0.22:
        design, effects = _covariates(rng, len(t), t.std())
        t = t + design @ effects
        intercept = {"x0": float(family.axis.forward(truth[family.location])) + effects[0]}
        truth = intercept | {f"x{at}": effects[at] for at in range(1, len(effects))} | _error_parameters(name, truth)
    if kind == "brackets":
        lower, upper = _brackets(rng, t, closed=method == "robust")
    else:
        lower, upper = observe(rng, t) if observe else _ordinary(rng, t, method)
    if kind == "outliers":
        reach = {LINEAR: 1e5, LOG: 25, LOGIT: 6}[family.axis]
        shift = np.zeros(size)
        shift[: rng.integers(1, 3)] = rng.choice([-1, 1]) * _log_uniform(rng, 4, reach)
        lower, upper = lower + shift, upper + shift
    held = rng.random() < (0.5 if name == "t" else 0.2) and len(truth) > 1
    key = "df" if name == "t" and rng.random() < 0.7 else str(rng.choice(list(truth)))
    # Holding the end of a uniform distribution cuts the rows to it, which the oracle does not model.
    held = held and (name, key) != ("uniform", "loc")
    fixed = {key: float(f"{truth[key]:.2g}")} if held else {}

    digits = int(rng.choice([2, 3, 3, 6, 15])) + (family.axis is LOGIT)
    written = [_written(name, ends[:size], digits) for ends in (lower, upper)]
    problem = Problem(name, method, kind, *written, design=None if design is None else design[:size], fixed=fixed)
    return FINISHES.get(kind, lambda _, same: same)(rng, problem)


def _draw(rng: Generator, name: str, size: int) -> tuple[dict[str, float], Array]:
    """True parameters, and values drawn from them."""
    family, span = FAMILIES[name], TRUTHS[name][0]
    shapes = [float(_log_uniform(rng, *span)) for _ in family.shapes]
    sigma = float(_log_uniform(rng, *span)) if family.spread and not shapes else family.sigma
    truth, centre = dict(zip(family.shapes, shapes, strict=True)), rng.normal(1, 1.5) if family.location else 0.0
    if family.spread:
        truth[family.spread] = sigma**family.power
    if family.location:
        truth[family.location] = float(family.axis.backward(centre))
    z = family.standard.quantile(rng.uniform(1e-4, 1 - 1e-4, size), *shapes)
    return truth, centre + family.drift(sigma, *shapes) + sigma * z


def _error_parameters(name: str, truth: dict[str, float]) -> dict[str, float]:
    family = FAMILIES[name]
    spread = {"sigma": truth[family.spread] ** family.power} if family.spread else {}
    return spread | {shape: truth[shape] for shape in family.shapes}


def _covariates(rng: Generator, size: int, spread: float) -> tuple[Array, Array]:
    """A constant and one or two columns, which may be groups, years, in odd units or collinear; and their effects."""
    columns, effects = [np.ones(size)], [0.0]
    for _ in range(rng.integers(1, 3)):
        x = rng.integers(2, size=size).astype(float) if rng.random() < 0.4 else rng.normal(size=size).round(2)
        origin, unit = [(0, 1), (2000, 1), (0, 1e6), (0, 1e-5)][rng.choice(4, p=[0.7, 0.1, 0.1, 0.1])]
        columns.append(origin + unit * x)
        effects.append(rng.normal() * min(spread, 1.5) / unit)
        effects[0] -= effects[-1] * origin
    if len(columns) == 3 and rng.random() < 0.03:
        columns[2], effects = 2 * columns[1], [-effects[1] * columns[1].mean(), effects[1], 0.0]
    return np.column_stack(columns), np.array(effects)


def _written(name: str, t: Array, digits: int) -> Array:
    """Values as a person would record them. An open end is infinite, whatever the support."""
    axis = FAMILIES[name].axis
    y = np.array([float(f"{value:.{digits}g}") for value in axis.backward(t)])
    return np.where(np.isinf(t), t, np.minimum(y, 1 - 10.0**-digits) if axis is LOGIT else y)


def _truncated(rng: Generator, problem: Problem) -> Problem:
    ends = np.r_[problem.lower, problem.upper]
    ends, size, sides = ends[np.isfinite(ends)], len(problem.lower), rng.choice(["low", "low", "high", "both"])
    if not len(ends):
        return problem
    limits = rng.choice([1, 1, 3])
    low = rng.choice(np.quantile(ends, rng.uniform(0, 0.5, limits)), size)
    high = rng.choice(np.quantile(ends, rng.uniform(0.6, 1, limits)), size)
    low, high = np.where(sides == "high", -np.inf, low), np.where(sides == "low", np.inf, high)
    seen = (problem.upper > low) & (problem.lower < high) & (low < high)
    if not seen.any():
        return problem
    return replace(
        problem,
        lower=np.maximum(problem.lower, low)[seen],
        upper=np.minimum(problem.upper, high)[seen],
        truncation=(low[seen], high[seen]),
        design=None if problem.design is None else problem.design[seen],
    )


def _shapes_held(problem: Problem) -> dict[str, float]:
    return {name: value for name, value in problem.fixed.items() if name in problem.family.shapes}


def _units(rng: Generator, problem: Problem) -> Problem:
    unit = 10.0 ** (rng.integers(-12, 0) if problem.family.axis is LOGIT else rng.integers(-30, 31))
    return replace(problem, lower=problem.lower * unit, upper=problem.upper * unit, fixed=_shapes_held(problem))


def _offset(rng: Generator, problem: Problem) -> Problem:
    if problem.family.axis is LOGIT:
        unit = 10.0 ** -rng.integers(1, 4)
        return replace(problem, lower=0.3 + problem.lower * unit, upper=0.3 + problem.upper * unit, fixed={})
    offset = 10.0 ** rng.integers(2, 11 if problem.family.tuned else 4)
    return replace(problem, lower=problem.lower + offset, upper=problem.upper + offset, fixed=_shapes_held(problem))


def _counts(rng: Generator, problem: Problem) -> Problem:
    most, size = rng.choice([4, 4, 1e3, 1e6, 1e9]), len(problem.lower)
    counts = np.floor(_log_uniform(rng, 1, most, size) if rng.random() < 0.5 else rng.uniform(0, most, size))
    return replace(problem, weights=np.r_[most, counts[1:]])


def _fractional(rng: Generator, problem: Problem) -> Problem:
    shares = rng.dirichlet(np.full(len(problem.lower), 2.0))
    return replace(problem, weights=shares * rng.choice([1e-6, 1, 1, 100]))


def _widened(rng: Generator, problem: Problem, lower: Array, upper: Array) -> Ends:
    """Each interval with some more on each side, by about the spread of all of them."""
    axis = problem.family.axis
    t = np.array([lower, upper])
    t = np.where(np.isinf(t), t, axis.forward(t.clip(*axis.support)))
    reach = (np.ma.filled(np.ma.masked_invalid(t).std(), 0) + 0.05) * _log_uniform(rng, 0.05, 1.5)
    low, high = (_written(problem.family_name, end, 6) for end in t + [[-reach], [reach]] * rng.random(t.shape))
    return np.minimum(low, lower), np.maximum(high, upper)


def _fuzzy(rng: Generator, problem: Problem) -> Problem:
    core = problem.lower, problem.upper
    lower, upper = _widened(rng, problem, *core)
    readings = [{}, {}, {"cuts": int(rng.integers(2, 7))}, {"cuts": 3}, {"fuzzy": "aumann"}]
    if problem.method != "censored" and problem.design is None:
        readings.append({"fuzzy": "mean_likelihood", "cuts": 3})
    return replace(problem, lower=lower, upper=upper, core=core, options=readings[rng.integers(len(readings))])


def _evidential(rng: Generator, problem: Problem) -> Problem:
    size = len(problem.lower)
    owner = np.repeat(np.arange(size), rng.integers(1, 4, size))
    # Some focal intervals come from another row, so that an observation's need not overlap.
    origin = np.where(rng.random(len(owner)) < 0.25, rng.integers(size, size=len(owner)), owner)
    lower, upper = _widened(rng, problem, problem.lower[origin], problem.upper[origin])
    mass = rng.uniform(0.1, 1, len(owner))
    weights = rng.integers(1, 5, size).astype(float) if rng.random() < 0.3 else None
    focal = owner, mass / np.bincount(owner, mass)[owner]
    return replace(problem, lower=lower, upper=upper, focal=focal, weights=weights)


def _from_zero(rng: Generator, problem: Problem) -> Problem:
    """Rows that reach 0, or now and then lie wholly below it."""
    lower, upper = problem.lower.copy(), problem.upper.copy()
    rows = np.argsort(upper)[: rng.integers(1, 4)]
    lower[rows] = np.minimum(lower[rows], 0)
    if rng.random() < 0.1:
        lower[rows[0]], upper[rows[0]] = -2, -1
    return replace(problem, lower=lower, upper=upper)


FINISHES = {
    "truncated": _truncated,
    "units": _units,
    "offset": _offset,
    "counts": _counts,
    "fractional": _fractional,
    "fuzzy": _fuzzy,
    "evidential": _evidential,
    "from_zero": _from_zero,
}
