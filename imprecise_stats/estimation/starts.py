"""Guesses at the parameters, for solvers to start from."""

import math

import numpy as np

from ..arrays import Floats
from ..families.axes import LINEAR, Axis
from ..families.law import Params
from ..families.location_scale import Normal
from ..likelihood.sample import Sample
from .problem import Problem

#: Among more rows than this, no single one makes a local maximum that matters.
_FEW_ROWS = 1000
#: How far the normal fit on its axis may misjudge another family's criterion, for each observation.
_SCORE_ERROR = 0.3
#: Below this variance on the axis, a shape is at least twice as large as those at which the density has a pole.
_NEARLY_NORMAL = 0.4


def tuned_starts(problem: Problem) -> list[Params]:
    """One guess by moments where the criterion has one peak, and several where it may have more."""
    family, sample, tuned = problem.family, problem.sample, problem.family.tuned
    assert tuned
    centre, radius, weight = midpoints(problem, sample)
    spread = _Moments(problem, centre, radius, weight)
    shapes = tuned.standard.guesses(spread.mean, spread.variance)
    starts = [spread.params(guess) for guess in shapes[: None if set(tuned.shapes) & set(family.free) else 1]]
    if problem.method == "optimistic" and not problem.concave and tuned.axis is not LINEAR:
        selections = [
            _Moments(problem, centre + np.clip(mode - spread.residual, -radius, radius), 0 * radius, weight)
            for mode in _likely_modes(tuned.axis, centre, spread.residual, radius, weight)
        ]
        found = [one.params(tuned.standard.guesses(one.mean, one.variance)[0]) for one in selections]
        starts = found or starts
        # A wide density peaks ever higher towards an end of the support, so the rows' ends attract fits of their own.
        for side in (-1, 1):
            if (ends := _Moments(problem, centre + side * radius, 0 * radius, weight)).variance > _NEARLY_NORMAL:
                narrowing = 1.0 if side < 0 or tuned.poles[1] else 0.2
                guess = tuned.standard.guesses(ends.mean, ends.variance * narrowing)[0]
                starts.append(ends.params(guess, narrowing=narrowing))
    # A truncated normal distribution is an exponential family, so it has one maximum at most.
    truncated = sample.window is not None and tuned.standard is not Normal
    if truncated and sample.design is None and tuned.location in family.free:
        # Values can also be the tail of a distribution that lies outside their window.
        for side, limits in zip((-1, 1), sample.window or (), strict=True):
            if (side * limits < side * family.limits[side > 0]).any():
                starts.append(spread.params(shapes[0], 3 * side * math.sqrt(spread.variance)))
    mixture = problem.method == "censored" and sample.inner is None and not sample.plain
    if not tuned.standard.regular or mixture or (truncated and tuned.standard.cusp):
        # Heavy tails and mixtures let a narrow fit settle on any cluster.
        quartiles = np.quantile(spread.residual, [0.2, 0.5, 0.8], weights=weight, method="inverted_cdf")
        narrowing = (quartiles[2] - quartiles[0]) ** 2 / (16 * spread.variance)
        narrowing = narrowing if narrowing > 1e-26 else 0.01  # Less is only rounding between equal quartiles.
        for shift in quartiles if sample.design is None else [0.0]:
            guess = tuned.standard.guesses(spread.mean + shift, spread.variance * narrowing)[-2:][0]
            starts.append(spread.params(guess, shift, narrowing))
    return starts


def restarts(problem: Problem, best: Params) -> list[Params]:
    """Starts beside the best maximum so far, where local maxima lie too close together for first guesses."""
    family, sample, tuned = problem.family, problem.sample, problem.family.tuned
    assert tuned
    if sample.window and tuned.standard.cusp and "loc" in family.free and sample.design is None:
        # Truncation makes the criterion convex between the rows, so any of them can hold a maximum.
        ends = np.unique(np.concatenate([sample.lower, sample.upper]))
        ends = ends[np.isfinite(ends)]
        at = np.searchsorted(ends, best["loc"])
        return [{**best, "loc": float(end)} for end in ends[max(at - 4, 0) : at + 5] if end != best["loc"]]
    if problem.method != "optimistic" or len(sample) > _FEW_ROWS:
        return []
    # Just above a shape of 1 the mode sweeps in from the end of the support, and the criterion dips as it passes a row.
    power, names = (-1, ["sigma"] * any(tuned.poles)) if family.predictors else (1, [*filter(None, tuned.poles)])
    near = [name for name in names if name in family.free and 0.7 < best[name] ** power < 1.7]
    return [{**best, name: shape**power} for name in near for shape in (0.97, 1.04, 1.15, 1.35, 1.7)]


def _likely_modes(axis: Axis, centre: Floats, residual: Floats, radius: Floats, weight: Floats) -> Floats:
    """Where the mode of an optimistic fit may lie, as residuals.

    The mode alone decides the best case of every row. Each of many trial modes is scored by the normal fit to its best
    cases on this axis, which is exact for the lognormal, and the peaks of that score are returned.
    """
    few = slice(None, None, len(centre) // _FEW_ROWS + 1)
    centre, residual, radius, weight = centre[few], residual[few], radius[few], weight[few] / weight[few].sum()
    ends = np.sort(np.concatenate([residual - radius, residual + radius]))
    ends = ends[np.diff(ends, prepend=-np.inf) > 1e-9 * np.ptp(ends)]
    modes = np.interp(np.linspace(0, len(ends) - 1, min(2 * len(ends) - 1, 41)), np.arange(len(ends)), ends)
    moves = np.clip(modes[:, None] - residual, -radius, radius)
    values = residual + moves
    variances = np.square(values - (values @ weight)[:, None]) @ weight
    scores = axis.log_jacobian(centre + moves) @ weight - np.log(variances) / 2
    padded = np.concatenate([[-np.inf], scores, [-np.inf]])
    peaks = np.flatnonzero((scores > padded[:-2]) & (scores >= padded[2:]) & (scores > scores.max() - _SCORE_ERROR))
    return np.asarray(modes[peaks[np.argsort(-scores[peaks])[:4]]])


class _Moments:
    """The least-squares location of some values on the family's axis, and their variance about it."""

    def __init__(self, problem: Problem, centre: Floats, radius: Floats, weight: Floats) -> None:
        self.family, self.factor, sample = problem.family, problem.factor, problem.sample
        family, tuned = self.family, self.family.tuned
        assert tuned
        if self.factor is None or sample.design is None:
            self.mean = float(weight @ centre)
            if tuned.spread and tuned.location and tuned.location in family.fixed:
                held = family.fixed[tuned.location]
                self.mean = held if tuned.axis is LINEAR else math.log(held)
            self.residual = centre - self.mean
        else:
            self.mean, design = 0.0, sample.design if sample.owner is None else sample.design[sample.owner]
            self.coefficients = np.array([family.fixed.get(name, 0.0) for name in family.predictors])
            self.residual = centre - design @ self.coefficients if self.coefficients.any() else centre
            self.coefficients += self.factor.least_squares(design, weight * self.residual)
            self.residual = centre - design @ self.coefficients
        if problem.method == "robust":
            squares = np.square(np.abs(self.residual) + radius)
        else:
            squares = self.residual * self.residual + 0.05 * radius * radius
        self.variance = float(weight @ squares)
        # Values that coincide, but for rounding, say nothing of the spread.
        size = float(centre[0]) ** 2 + self.mean**2
        if not self.variance > 1e-29 * size:
            self.variance = size * 1e-6 if tuned.axis is LINEAR and size else 1.0

    def params(self, shapes: tuple[float, ...], shift: float = 0.0, narrowing: float = 1.0) -> Params:
        family, tuned = self.family, self.family.tuned
        assert tuned
        if tuned.drift and tuned.location and tuned.location in family.fixed:
            shapes = (math.log(math.exp(self.mean) / family.fixed[tuned.location] + 0.5),)
        values = {
            name: family.fixed.get(name, math.exp(shape)) for name, shape in zip(tuned.shapes, shapes, strict=True)
        }
        logs = [math.log(value) for value in values.values()]
        standard, sigma, power = tuned.standard(*logs), 1.0, 1 if family.predictors else tuned.power
        if family.spread:
            sigma = math.sqrt(self.variance * narrowing) / standard.deviation
            values[family.spread] = family.fixed.get(family.spread, sigma**power)
            sigma = values[family.spread] ** power
        if family.predictors:
            values |= dict(zip(family.predictors, self.coefficients.tolist(), strict=True))
        elif tuned.location:
            place = self.mean + shift - standard.mean * sigma - tuned.drift * sum(logs)
            values[tuned.location] = place if tuned.axis is LINEAR else float(np.exp(place))
        return {**values, **family.fixed}


def midpoints(problem: Problem, sample: Sample) -> tuple[Floats, Floats, Floats]:
    """A typical value and a radius for each piece, on the family's axis, and weights that sum to 1."""
    family, (lower, upper) = problem.family, sample.cut(slice(None), 0.5)
    low, high = family.limits
    if family.tuned and (axis := family.tuned.axis) is not LINEAR:
        unit = high - low if high < math.inf else 1.0
        # Beyond a limit this gives NaN, which is then passed over like an open end.
        lower, upper = (axis.forward(end if (low, unit) == (0, 1) else (end - low) / unit) for end in (lower, upper))
    elif not family.tuned:
        lower, upper = lower.clip(low, high), upper.clip(low, high)
    radius, weight = (upper - lower) / 2, sample.piece_weights()
    centre = lower + radius
    if not math.isfinite(radius.sum()):
        closed = np.isfinite(radius)
        centre = np.where(closed, centre, np.where(np.isfinite(lower), lower, upper))
        known = np.isfinite(centre)
        radius, centre = (
            np.where(closed, radius, 0),
            np.where(known, centre, centre[known].mean() if known.any() else 0),
        )
    return centre, radius, weight / weight.sum()
