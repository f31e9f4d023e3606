"""Starting values for any SciPy family, from many trial shapes."""

import math

import numpy as np

from ..arrays import Floats
from ..families.generic import ScipyStandard
from ..families.generic_law import GenericLaw
from ..families.law import Params
from ..families.shapes import trial_shapes
from ..likelihood.levels import INSIDE
from .problem import Problem
from .starts import midpoints

_LEVELS = np.array([0.1, 0.3, 0.5, 0.7, 0.9])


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
    centre, radius, weight = midpoints(problem, problem.sample)
    reach = radius * (1.0 if problem.method == "robust" else 0.3)
    values = np.concatenate([centre - reach, centre + reach])
    quantiles = np.quantile(values, _LEVELS, weights=np.tile(weight, 2), method="inverted_cdf")
    if quantiles[0] == quantiles[-1]:
        quantiles = quantiles + (_LEVELS - 0.5) * (np.ptp(values) or abs(quantiles[0]) or 1)
    # An outlier can have a density that underflows in any distribution that matches the bulk.
    extremes = values.min() + np.ptp(values) * _LEVELS
    # A held scale may be too small to span the rows, and then each cluster of them has a maximum of its own.
    centres = quantiles if "loc" in family.free and "scale" in family.fixed else quantiles[2:3]
    starts = []
    for centre in np.unique(centres):
        scored = _scored(problem, quantiles + (centre - quantiles[2])) or _scored(problem, extremes)
        finite = [params for value, params in scored if value < math.inf]
        # A start with a pole of the density in a row is kept only to show that the criterion is unbounded.
        starts += finite[:count] + [params for value, params in scored if value == math.inf][:1]
    return starts


def _scored(problem: Problem, quantiles: Floats) -> list[tuple[float, Params]]:
    """The trial shapes matched to these quantiles, best first, without those that make a row impossible."""
    family, (low, high), room = problem.family, required_range(problem), 0.05 * float(np.ptp(quantiles))
    scored: list[tuple[float, Params]] = []
    for shapes in trial_shapes(family.scipy, family.fixed)[:72]:
        law = GenericLaw(family, match_quantiles(problem, tuple(shapes), quantiles))
        if law.lost(law.start):
            continue
        ends = ((end - law.offset) / law.spread for end in (max(low - room, (low + family.limits[0]) / 2), high + room))
        objective = problem.objective(params := law.params(law.covering(law.start, *ends)))
        if (value := objective.value(objective.law.start)) > -math.inf:
            scored.append((value, params))
    return sorted(scored, key=lambda entry: -entry[0])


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
