"""Guesses at the parameters, for solvers to start from."""

import math

import numpy as np

from ..arrays import Floats
from ..families.axes import LINEAR
from ..families.generic import ScipyStandard
from ..families.generic_law import GenericLaw
from ..families.law import Params
from ..families.shapes import trial_shapes
from ..likelihood.levels import INSIDE
from ..likelihood.sample import Sample
from .problem import Problem

_LEVELS = np.array([0.1, 0.3, 0.5, 0.7, 0.9])


def tuned_starts(problem: Problem) -> list[Params]:
    """One guess by moments where the criterion has one peak, and several where it may have more."""
    family, sample, tuned = problem.family, problem.sample, problem.family.tuned
    assert tuned
    centre, radius, weight = _midpoints(problem, sample)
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


def _midpoints(problem: Problem, sample: Sample) -> tuple[Floats, Floats, Floats]:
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


def required_range(problem: Problem) -> tuple[float, float]:
    """The support has to reach down to the first value and up to the second."""
    (low, high), sample = problem.family.limits, problem.sample
    if problem.method == "robust":
        lower, upper = sample.cut(slice(None), INSIDE)
    else:
        upper, lower = problem.narrowest if problem.method == "optimistic" else sample.hull
    return max(float(lower.min()), low), min(float(upper.max()), high)


def generic_starts(problem: Problem, count: int) -> list[Params]:
    """The best few of many trial shapes, each with the location and scale that match the data's quantiles."""
    family = problem.family
    centre, radius, weight = _midpoints(problem, problem.sample)
    reach = radius * (1.0 if problem.method == "robust" else 0.3)
    values = np.concatenate([centre - reach, centre + reach])
    quantiles = np.quantile(values, _LEVELS, weights=np.tile(weight, 2), method="inverted_cdf")
    if quantiles[0] == quantiles[-1]:
        quantiles = quantiles + (_LEVELS - 0.5) * (np.ptp(values) or abs(quantiles[0]) or 1)
    (low, high), room, scored = required_range(problem), 0.05 * float(np.ptp(quantiles)), []
    for shapes in trial_shapes(family.scipy, family.fixed)[:72]:
        matched = match_quantiles(problem, tuple(shapes), quantiles)
        law = GenericLaw(family, matched)
        if law.lost(law.start):
            continue
        ends = ((end - law.offset) / law.spread for end in (max(low - room, (low + family.limits[0]) / 2), high + room))
        objective = problem.objective(params := law.params(law.covering(law.start, *ends)))
        scored.append((objective.value(objective.law.start), params))
    scored.sort(key=lambda entry: -entry[0])
    return [params for _, params in scored[:count]]


def rough_quantiles(problem: Problem, params: Params) -> Floats:
    standard = ScipyStandard(problem.family.scipy, tuple(params[name] for name in problem.family.names[:-2]))
    return params["loc"] + params["scale"] * standard.survey.quantiles(_LEVELS)


def match_quantiles(problem: Problem, shapes: tuple[float, ...], quantiles: Floats) -> Params:
    """These shapes, with the free location and scale set so that the law has about these quantiles."""
    family = problem.family
    z = ScipyStandard(family.scipy, shapes).survey.quantiles(_LEVELS)
    scale = float(np.ptp(quantiles) / np.ptp(z))
    if "loc" in family.fixed:
        scale = np.abs(quantiles - family.fixed["loc"])[1:-1].sum() / np.abs(z)[1:-1].sum() or scale
    scale = family.fixed.get("scale", float(scale) if 0 < scale < math.inf else 1.0)
    loc = float(np.nan_to_num(quantiles[2] - scale * z[2]))
    return {**dict(zip(family.names, (*shapes, loc, scale), strict=True)), **family.fixed}
