"""Is a fit the maximum that it claims to be, and is a refusal true?"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from .criterion import Criterion
from .densities import LINEAR, Array
from .existence import can_shrink, concave, has_maximum, shared_point
from .search import QUICK, THOROUGH, enclosed, faces, maximise, scattered
from .session import Finding, Fitted

#: A gain in the criterion below this, for observations of weight 1, is within a solver's stopping rule.
CONVERGED = 1e-6
#: `llf` must be right to this share, beyond the rounding that the data themselves bring.
DIGITS = 1e-9
#: Floating point cannot be expected to hold a shape above this, or a spread below its inverse times the location.
PRECISION = 1e12


def judge_fit(fitted: Fitted) -> Iterator[Finding]:
    criterion, params, llf = fitted.criterion, fitted.params, fitted.session.ask("result.llf")
    coordinates = criterion.coordinates
    positive = coordinates.positive + ["scale"] * (coordinates.plain and criterion.family.axis is not LINEAR)
    tiny, own = np.finfo(float).tiny, criterion.fine.value(fitted.state)[0]
    # A generic family's density is SciPy's, in which terms as large as a log a cancel.
    shapes = [abs(shape.item()) for shape in fitted.state.shapes] * (not criterion.family.tuned)
    cancelled = 1e-15 * criterion.nobs * sum(shape * np.log1p(shape) for shape in shapes)
    if not np.isfinite([*params.values(), llf]).all() or any(params.get(name, 1) < tiny for name in positive):
        yield Finding("params", f"{params}, llf {llf}")
    elif set(params) != set(coordinates.names):
        yield Finding("params", f"{list(params)} are free, and not {coordinates.names}")
    elif not abs(llf - own) <= 10 * fitted.allowance + cancelled + DIGITS * (criterion.nobs + abs(llf)):
        yield Finding("llf", f"{llf:.12g}, but the criterion is {own:.12g} at {params}")
    elif has_maximum(criterion) is False:
        yield Finding("no maximum exists", f"yet the fit is {params}")
    else:
        yield from _beaten(fitted)


def _beaten(fitted: Fitted) -> Iterator[Finding]:
    criterion, point, single = fitted.criterion, fitted.point, concave(fitted.criterion)
    slack = CONVERGED * min(criterion.weights.max(), 1) + fitted.allowance
    reached = criterion.fine.value(fitted.state)[0]

    def gain(rival: Array) -> float:
        return criterion.fine(rival[None])[0] - reached

    def finding(check: str, rival: Array) -> Finding:
        return Finding(check, f"{criterion.coordinates.describe(rival)} beats {fitted.params} by {gain(rival):.3g}")

    starts = point[None] if single else np.vstack([point, scattered(criterion, 3)])
    strides = np.r_[0.02, np.full(len(starts) - 1, 0.3)][:, None]
    points, values = maximise(criterion, starts, QUICK, fitted.box, strides)
    rivals = [rival for rival in points[values > fitted.value + slack] if gain(rival) > slack]
    if not rivals:
        return
    if single:
        yield finding("not the maximum", rivals[0])
        return
    near = maximise(criterion, point[None], THOROUGH, (point - 1e-3, point + 1e-3), 1e-3)[0][0]
    if gain(near) > slack:
        yield finding("not the maximum", near)
        return
    # A rival that only leads on to a pole or to a limit of the parameters is passed over.
    for rival, value in zip(*maximise(criterion, np.array(rivals), THOROUGH), strict=True):
        if gain(rival) > slack and enclosed(criterion, rival, value - _margin(criterion, rival)):
            yield finding("better maximum", rival)
            return


def ask_plateau(fitted: Fitted, rng: Generator) -> Iterator[Finding]:
    """An estimate is no estimate if the criterion stays level from there towards a limit."""
    criterion = fitted.criterion
    if has_maximum(criterion) is None:
        points, values = faces(criterion, fitted.point, (fitted.point - 3, fitted.point + 3), QUICK)
        # The box is in units of the data's spread, which can be nothing beside that of a fit with a limited shape.
        state, own = criterion.coordinates.state(points), fitted.state
        moves = [np.abs((state.coefficients - own.coefficients) @ criterion.design.T) / fitted.width]
        moves += [
            np.abs(np.log(new / old))
            for new, old in zip([state.sigma, *state.shapes], [own.sigma, *own.shapes], strict=True)
        ]
        apart = np.max([np.broadcast_to(move.max(axis=-1), len(points)) for move in moves], axis=0) > 0.01
        if (level := apart & (np.abs(values - fitted.value) < 1e-10 * criterion.nobs)).any():
            yield Finding("plateau", f"{criterion.coordinates.describe(points[level][0])} equals {fitted.params}")


def _margin(criterion: Criterion, point: Array) -> float:
    """A peak must stand out by this much. Far along a ridge, the oracle's own rounding makes lower ones."""
    return 3e-6 * criterion.nobs + 3 * criterion.allowance(criterion.coordinates.state(point[None]))


def judge_refusal(criterion: Criterion, refusal: Any) -> Iterator[Finding]:
    cause, said = refusal.cause, f"{refusal.cause!r}: {str(refusal)[:70]}"
    exists = has_maximum(criterion)
    peak = None if exists is False else _estimate(criterion, refusal, exists)
    # A ridge may be too thin for the search. The refusal names a point on it, which the oracle evaluates itself.
    if peak is not None and not exists and cause == "divergence" and refusal.reached:
        there = criterion.fine.value(criterion.coordinates.state_of(refusal.reached))[0]
        peak = None if there > criterion.fine(peak[None])[0] else peak
    if peak is not None and (cause != "precision" or _representable(criterion, peak)):
        yield Finding("false refusal", f"{said}; the maximum is {criterion.coordinates.describe(peak)}")
        return
    if cause not in re.findall(r'- "(\w+)":', type(refusal).__doc__):
        yield Finding("undocumented cause", said)
    elif not _possible(criterion, cause, exists):
        yield Finding("wrong cause", said)
    if not all(0 <= row < len(criterion.problem.counts) for row in refusal.rows):
        yield Finding("wrong rows", f"{refusal.rows} for {said}")


def _possible(criterion: Criterion, cause: str, exists: bool | None) -> bool:
    """Whether the data meet a condition without which this cause cannot be true."""
    has_open_end = bool(np.isinf(criterion.upper - criterion.lower).any())
    conditions = {
        "support": lambda: (
            has_open_end or np.isinf(criterion.lower).any() or criterion.problem.family_name == "uniform"
        ),
        "open_end": lambda: has_open_end,
        "separation": lambda: has_open_end or not criterion.single,
        "collinear": lambda: criterion.coordinates.collinear or has_open_end,
        "shared_point": lambda: not (criterion.single and criterion.family.log_concave) or shared_point(criterion),
        "precision": lambda: exists is not False,
        "inconsistent": lambda: False,
    }
    return cause not in conditions or bool(conditions[cause]())


def _estimate(criterion: Criterion, refusal: Any, exists: bool | None) -> Array | None:
    """An interior point that beats the supremum at the limits of the parameters, if one is found."""
    coordinates = criterion.coordinates
    if exists:
        points, values = maximise(criterion, scattered(criterion, 2), THOROUGH)
        return points[values.argmax()]
    if shared_point(criterion):
        return None
    points, values = maximise(criterion, scattered(criterion, 4), QUICK)
    if not np.isfinite(values.max()):
        return None
    for effort in (QUICK, THOROUGH):
        points, values = maximise(criterion, points[np.argsort(-values)[:2]], effort)
        peak, value = points[values.argmax()], values.max()
        level = value - _margin(criterion, peak)
        if not np.isfinite(value) or faces(criterion, peak, (peak - 1, peak + 1), QUICK)[1].max() >= level:
            return None
    if not enclosed(criterion, peak, level):
        return None
    limits = faces(criterion, peak, coordinates.box, THOROUGH)[1]
    if "df" in coordinates.names and np.isfinite(criterion.upper - criterion.lower).any():
        # With `df` free the density can always collapse on one row. That is passed over, unless it is the reason given.
        if refusal.unbounded or refusal.cause == "unbounded":
            return None
        limits = limits[len(peak) :]
    elif can_shrink(criterion):
        limits = np.r_[limits, _collapse(criterion)]
    return peak if limits.max() < level else None


def _collapse(criterion: Criterion) -> float:
    """The best value of a distribution that has all but collapsed on an end. No climb would find so thin a ridge."""
    coordinates = criterion.coordinates
    if not (coordinates.plain and coordinates.lines and coordinates.spread):
        return -np.inf
    ends = np.unique(np.r_[criterion.lower, criterion.upper])
    sigma = 1e-7 * coordinates.unit
    centres = np.add.outer(ends[np.isfinite(ends)], sigma * np.sinh(np.linspace(-4, 4, 41))).reshape(-1, 1)
    state = coordinates.state(np.tile(coordinates.guess, (len(centres), 1)))
    return np.nanmax(criterion.value(state._replace(coefficients=centres, sigma=np.full_like(centres, sigma))))


def _representable(criterion: Criterion, point: Array) -> bool:
    coordinates, family = criterion.coordinates, criterion.family
    state = coordinates.state(point[None])
    size = (np.abs(criterion.design) @ np.abs(state.coefficients[0])).max() if family.axis is LINEAR else 1
    overflows = coordinates.plain and family.axis is not LINEAR and np.abs(state.coefficients).max() > 690
    narrow = family.width(*state.form).item() * PRECISION < size
    return not (overflows or narrow or any(shape.item() > PRECISION for shape in state.shapes))
