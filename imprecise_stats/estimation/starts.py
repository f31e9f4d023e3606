"""Guesses at the parameters, for solvers to start from."""

import math

import numpy as np

from ..arrays import Floats
from ..families.axes import LINEAR
from ..families.law import Params
from ..likelihood.sample import Sample
from .problem import Problem


def tuned_starts(problem: Problem) -> list[Params]:
    """One guess by moments where the criterion has one peak, and several where it may have more."""
    family, sample, tuned = problem.family, problem.sample, problem.family.tuned
    assert tuned
    centre, radius, weight = midpoints(problem, sample)
    spread = _Moments(problem, centre, radius, weight)
    shapes = tuned.standard.guesses(spread.mean, spread.variance)
    starts = [spread.params(guess) for guess in shapes[: None if set(tuned.shapes) & set(family.free) else 1]]
    if problem.method == "optimistic" and not problem.concave and tuned.axis is not LINEAR:
        # The density peaks ever higher towards an end of the support, so the rows' ends attract fits of their own.
        for side in (-1, 1):
            ends = _Moments(problem, centre + side * radius, 0 * radius, weight)
            narrowing = 1.0 if side < 0 or tuned.poles[1] else 0.2
            guess = tuned.standard.guesses(ends.mean, ends.variance * narrowing)[0]
            starts.append(ends.params(guess, narrowing=narrowing))
    if not tuned.standard.regular or (problem.method == "censored" and sample.inner is None and not sample.plain):
        # Heavy tails and mixtures let a narrow fit settle on any cluster.
        quartiles = np.quantile(spread.residual, [0.2, 0.5, 0.8], weights=weight, method="inverted_cdf")
        narrowing = (quartiles[2] - quartiles[0]) ** 2 / (16 * spread.variance) or 0.01
        for shift in quartiles if sample.design is None else [0.0]:
            guess = tuned.standard.guesses(spread.mean + shift, spread.variance * narrowing)[-2:][0]
            starts.append(spread.params(guess, shift, narrowing))
    return starts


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
