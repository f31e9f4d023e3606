"""The three criteria, by their definitions, at many parameter values at once."""

from functools import cached_property

import numpy as np
from scipy import special

from .coordinates import Coordinates, State
from .densities import LINEAR, Array, log_complement
from .problem import Problem

EPSILON = np.finfo(float).eps
#: Gauss levels for whole fuzzy rows: few enough to search with, and enough to judge a value by.
COARSE_LEVELS, FINE_LEVELS = 12, 300
#: An interval that holds less than this share of its tail has its density integrated, since the tails would cancel.
NARROW = 1e-4
#: The same for a density with a corner, across which Simpson's rule is only of the first order.
NARROW_AT_CORNER = 1e-7
#: A term is trusted to this share: the first in closed form, the second through incomplete gamma and beta functions.
CLOSED_FORM, INCOMPLETE = 2e-12, 1e-10
#: For each unit of weight, the error allowed to the package's quadrature over the levels of fuzzy rows.
QUADRATURE = 1e-4
#: The ends of the support are evaluated this far from μ. The density is at its limit there, and still has its digits.
END = 600.0


def focal_intervals(problem: Problem, levels: int) -> tuple[Array, Array, Array, Array]:
    """The lower end, upper end, observation and mass of every interval, in the order of the observations."""
    size = len(problem.counts)
    if problem.core is None:
        return problem.lower, problem.upper, *(problem.focal or (np.arange(size), np.ones(size)))
    if problem.options.get("fuzzy") == "aumann":
        heights, mass = np.array([0.5]), np.ones(1)
    elif cuts := problem.options.get("cuts"):
        heights, mass = np.arange(1, cuts + 1) / cuts, np.full(cuts, 1 / cuts)
    else:
        heights, mass = special.roots_sh_legendre(levels)
    lower, upper = (
        np.where(np.isinf(core[:, None]), core[:, None], core[:, None] + np.outer(end - core, 1 - heights)).ravel()
        for end, core in zip((problem.lower, problem.upper), problem.core, strict=True)
    )
    return lower, upper, np.arange(size).repeat(len(mass)), np.tile(mass, size)


class Spans:
    """Intervals on the family's axis, each with a row of the design. Equal ones, and equal ends, are evaluated once."""

    def __init__(self, problem: Problem, lower: Array, upper: Array, design: Array) -> None:
        self.family = family = problem.family
        table = np.column_stack([family.axis.forward(np.clip([lower, upper], *family.axis.support)).T, design])
        table, first, self.copies = np.unique(table, axis=0, return_index=True, return_inverse=True)
        self.lower, self.upper, self.design = table[:, 0], table[:, 1], table[:, 2:]
        self.exact = (lower == upper)[first]
        self.outside = ((upper < family.axis.support[0]) | (lower > family.axis.support[1]))[first]
        ends = np.column_stack([table[:, :2].T.ravel(), np.tile(self.design, (2, 1))])
        needed = np.isfinite(ends[:, 0]) & np.tile(~self.exact, 2)
        self.ends, places = np.unique(ends[needed], axis=0, return_inverse=True)
        self.places = len(self.ends) + (ends[:, 0] > 0)
        self.places[needed] = places

    def height(self, state: State, t: Array, design: Array) -> Array:
        """The log density of y at `t`, or its limit at an end of the support."""
        family, ends = self.family, np.isinf(t)
        centre = state.coefficients @ design.T
        inside = np.where(ends, centre + np.sign(t) * END, t) if ends.any() else t
        heights = family.standard.log_density((inside - centre) / state.sigma, *state.shapes)
        heights = heights - np.log(state.sigma) - family.axis.log_slope(inside)
        if ends.any():
            exponent = np.where(t < 0, *(exponent(*state.form) for exponent in family.exponents))
            heights = np.where(ends & (exponent != 0), -np.sign(exponent) * np.inf, heights)
        return heights

    def extreme(self, state: State, choose: np.ufunc) -> Array:
        """The least or the greatest log density, over the two ends and any turning point between them."""
        turn = state.coefficients @ self.design.T + state.sigma * self.family.turn(*state.form)
        places = self.lower, self.upper, np.fmin(np.fmax(turn, self.lower), self.upper)
        lower, upper, middle = (self.height(state, t, self.design) for t in places)
        return np.where(self.outside, -np.inf, choose(choose(lower, upper), middle))[:, self.copies]

    def log_probability(self, state: State, exact_as_density: bool = True) -> Array:
        standard, size = self.family.standard, len(state.sigma)
        z = (self.ends[:, 0] - state.coefficients @ self.ends[:, 1:].T) / state.sigma
        below, above = standard.log_tails(z, *state.shapes)
        none, whole = np.full((size, 1), -np.inf), np.zeros((size, 1))
        below, above = np.hstack([below, none, whole]), np.hstack([above, whole, none])
        low, high = self.places.reshape(2, -1)
        left = below[:, high] < above[:, low]
        tail = np.where(left, below[:, high], above[:, low])
        gap = np.where(left, below[:, low], above[:, high]) - tail
        logs = np.fmax(tail + log_complement(gap), -np.inf)
        if (narrow := (gap > -(NARROW if self.family.smooth else NARROW_AT_CORNER)) & ~self.exact).any():
            logs[narrow] = self._integrated(state, *narrow.nonzero(), logs[narrow])
        if (exact := self.exact).any():
            density = self.height(state, self.lower[exact], self.design[exact]) if exact_as_density else -np.inf
            logs[:, exact] = np.where(self.outside[exact], -np.inf, density)
        return logs[:, self.copies]

    def _integrated(self, state: State, point: Array, row: Array, otherwise: Array) -> Array:
        """Simpson's rule, wherever the density is nearly level across the interval."""
        sigma, shapes = state.sigma[point, 0], [shape[point, 0] for shape in state.shapes]
        start = (self.lower[row] - (state.coefficients[point] * self.design[row]).sum(1)) / sigma
        width = (self.upper[row] - self.lower[row]) / sigma
        first, middle, last = self.family.standard.log_density(start + np.outer([0, 0.5, 1], width), *shapes)
        rule = middle + np.log(width * (4 + np.exp(first - middle) + np.exp(last - middle)) / 6)
        return np.where(np.abs(first - middle) + np.abs(last - middle) < 0.01, rule, otherwise)


class Criterion:
    """A problem's criterion. Called on points, it gives their values, with −∞ where it cannot tell."""

    def __init__(self, problem: Problem, levels: int = COARSE_LEVELS) -> None:
        self.problem, self.family = problem, problem.family
        lower, upper, owner, mass = focal_intervals(problem, levels)
        self.counted = problem.counts > 0
        lower, upper, owner, self.mass = (values[self.counted[owner]] for values in (lower, upper, owner, mass))
        self.weights, self.starts = problem.counts[self.counted], np.unique(owner, return_index=True)[1]
        self.nobs, self.single = float(self.weights.sum()), len(self.starts) == len(owner)
        self.design = np.ones((len(owner), 1)) if problem.design is None else problem.design[owner]
        self.spans, self.windows = Spans(problem, lower, upper, self.design), None
        if problem.truncation:
            self.windows = Spans(problem, *(limit[owner] for limit in problem.truncation), self.design)
        self.lower, self.upper = self.spans.lower[self.spans.copies], self.spans.upper[self.spans.copies]
        self.integrated = problem.core is not None and not problem.options

    @cached_property
    def coordinates(self) -> Coordinates:
        ends = np.r_[self.lower, self.upper]
        finite, design = np.isfinite(ends), np.tile(self.design, (2, 1))
        if not finite.any():
            return Coordinates(self.problem, design, np.zeros(len(ends)))
        return Coordinates(self.problem, design[finite], ends[finite])

    @cached_property
    def fine(self) -> "Criterion":
        return Criterion(self.problem, FINE_LEVELS) if self.integrated else self

    def __call__(self, points: Array) -> Array:
        return np.fmax(self.value(self.coordinates.state(points)), -np.inf)

    def value(self, state: State, method: str | None = None) -> Array:
        method = method or self.problem.method
        if self.problem.options.get("fuzzy") == "mean_likelihood":
            levels = self.problem.options["cuts"]
            heights = self.spans.extreme(state, EXTREMES[method]).reshape(len(state.sigma), -1, levels)
            return special.logsumexp(self.weights @ heights, axis=1) - np.log(levels)
        return TERMS[method](self, state) @ self.weights

    def averaged(self, values: Array) -> Array:
        return values if self.single else np.add.reduceat(values * self.mass, self.starts, axis=1)

    def allowance(self, state: State) -> float:
        """How far two right values of the criterion at one state may differ.

        Each row is moved by a few roundings of the numbers that make up its residual, and the changes are added up.
        """
        size = np.abs(self.design) @ np.abs(state.coefficients[0]) + np.abs(self.family.drift(*state.form)).max()
        nudge = 4 * EPSILON * (size.max() + (self.family.axis is not LINEAR))
        shifts = np.outer([0, -nudge, nudge], np.eye(self.design.shape[1])[0])
        moved = State(
            state.coefficients + shifts, state.sigma.repeat(3, 0), tuple(s.repeat(3, 0) for s in state.shapes)
        )
        terms = TERMS[self.problem.method](self, moved)
        errors = np.nan_to_num(np.abs(terms[1:] - terms[0]), posinf=0).max(0)
        errors += (INCOMPLETE if state.shapes else CLOSED_FORM) * (1 + np.abs(terms[0]))
        if self.problem.method == "censored":
            blur = (nudge + 4 * EPSILON * (np.abs(self.lower) + state.sigma.item())) / (self.upper - self.lower)
            errors += self.averaged(np.nan_to_num(blur, posinf=0)[None])[0]
        if self.family.location is None:
            errors += 32 * EPSILON * min(state.shapes).item()
        total = float(np.nan_to_num(errors, posinf=0) @ self.weights)
        if self.integrated:
            total += QUADRATURE * self.nobs
        return total


def _censored(criterion: Criterion, state: State) -> Array:
    # An observation of several intervals is never all points here, so a point among them has probability 0.
    logs = criterion.spans.log_probability(state, exact_as_density=criterion.single)
    if criterion.windows:
        window = criterion.windows.log_probability(state)
        # Far in a tail the two nearly cancel. Their rounding counts against the point, so that no search profits by it.
        return np.where(np.isfinite(window), logs - window + 1e-13 * window, -np.inf)
    if criterion.single:
        return logs
    return np.logaddexp.reduceat(logs + np.log(criterion.mass), criterion.starts, axis=1)


EXTREMES = {"robust": np.minimum, "optimistic": np.maximum}
#: For each method, the term of every observation at every state.
TERMS = {
    "robust": lambda criterion, state: criterion.averaged(criterion.spans.extreme(state, np.minimum)),
    "optimistic": lambda criterion, state: criterion.averaged(criterion.spans.extreme(state, np.maximum)),
    "censored": _censored,
}
