"""The audit's own profile limits: the extremes of a quantity over the region where the criterion is above a cutoff."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from .coordinates import State
from .densities import LINEAR, LOG, LOGIT, Array, Axis
from .search import THOROUGH, Effort, climb, scattered
from .session import Fitted

#: A point that breaks a constraint ranks below any value of a criterion, by how far it breaks it.
OUTSIDE = 1e100


@dataclass(frozen=True)
class Quantity:
    """Something with limits. `working` gives it for each state, on an `axis` that has no ends."""

    name: str
    argument: str | float | None
    axis: Axis
    working: Callable[[State], Array]
    #: On that axis, roughly what one observation can tell apart.
    unit: float


def parameter(fitted: Fitted, name: str) -> Quantity:
    coordinates = fitted.criterion.coordinates
    axis = LOG if name in coordinates.positive else fitted.problem.family.axis if coordinates.plain else LINEAR
    unit = 1.0
    if name in coordinates.columns:
        unit = fitted.width / (fitted.criterion.design[:, coordinates.columns.index(name)].std() or 1)
    return Quantity("parameter", name, axis, lambda state: axis.forward(coordinates.parameter(state, name)), unit)


def quantile(fitted: Fitted, q: float, row: Array) -> Quantity:
    family = fitted.problem.family

    def working(state: State) -> Array:
        return state.coefficients @ row + (state.sigma * family.standard.quantile(np.float64(q), *state.shapes))[:, 0]

    return Quantity("quantile", q, family.axis, working, fitted.width)


def mean(fitted: Fitted, row: Array) -> Quantity:
    family = fitted.problem.family
    if fitted.problem.family_name == "t" and np.isfinite(family.mean(*fitted.state.form)).all():
        # The manual gives it the limits of its centre, which go on past df = 1.
        return replace(quantile(fitted, 0.5, row), name="mean", argument=None)

    def working(state: State) -> Array:
        return state.coefficients @ row + np.ravel(family.mean(*state.form))

    return Quantity("mean", None, family.axis, working, fitted.width)


def exceedance(fitted: Fitted, x: float, row: Array) -> Quantity:
    family = fitted.problem.family

    def working(state: State) -> Array:
        z = (family.axis.forward(x) - state.coefficients @ row[:, None]) / state.sigma
        below, above = family.standard.log_tails(z, *state.shapes)
        return (above - below)[:, 0]

    return Quantity("exceedance", x, LOGIT, working, 1.0)


def extremes(
    fitted: Fitted, quantity: Quantity, ways: Array, drops: Array, effort: Effort, starts: Array | None = None
) -> tuple[Array, Array]:
    """For each way (−1 or 1) and drop of the criterion, the furthest point found and the quantity's value there."""
    criterion, coordinates = fitted.criterion, fitted.criterion.coordinates
    # A point that beats the estimate belongs to a pole, or is reported as a fault of the fit.
    ceiling = fitted.value + 0.01 + 10 * fitted.allowance if fitted.problem.family_name == "t" else np.inf
    centre = quantity.working(fitted.state)[0]

    def score(trials: Array) -> Array:
        state = coordinates.state(trials.reshape(-1, trials.shape[2]))
        values = criterion.value(state).reshape(trials.shape[:2])
        distance = ways[:, None] * (quantity.working(state).reshape(values.shape) - centre) / quantity.unit
        inside = (values >= fitted.value - drops[:, None]) & (values <= ceiling)
        return np.where(inside & ~np.isnan(distance), distance, -np.inf)

    if starts is None:
        starts = np.tile(fitted.point, (len(ways), 1))
    steps = coordinates.steps(starts) * np.sqrt(drops / criterion.nobs).clip(1e-3 / np.sqrt(criterion.nobs), 1)[:, None]
    points, distances = climb(score, starts, steps, fitted.box, effort)
    return points, centre + ways * np.maximum(distances, 0) * quantity.unit


def best_beyond(fitted: Fitted, quantity: Quantity, way: int, bound: float, effort: Effort, count: int) -> Array | None:
    """The best point found whose quantity lies beyond `bound`. Its `count` starts reach other parts of a region."""
    criterion, coordinates = fitted.criterion, fitted.criterion.coordinates

    def score(trials: Array) -> Array:
        points = trials.reshape(-1, trials.shape[2])
        shortfall = way * (bound - quantity.working(coordinates.state(points))) / quantity.unit
        scores = np.where(shortfall <= 0, criterion(points), -OUTSIDE * (1 + shortfall))
        return np.fmax(scores, -np.inf).reshape(trials.shape[:2])

    starts = np.vstack([fitted.point, scattered(criterion, count - 1)])
    if fitted.problem.truncation and effort is THOROUGH and len(fitted.point) == 2:
        # The ridge of a truncated fit is too thin for scattered starts, so a grid over the whole box looks for it.
        grid = np.stack(np.meshgrid(*np.linspace(*fitted.box, 400).T), axis=-1).reshape(1, -1, 2)
        starts = np.vstack([starts, grid[0, np.argsort(-score(grid)[0])[:3]]])
    points, scores = climb(score, starts, coordinates.steps(starts), fitted.box, effort)
    return points[scores.argmax()] if scores.max() > -OUTSIDE else None
