"""The highest branch of a profile.

Unless a linear constraint meets a concave criterion, a parameter that the data hardly determine can have several local
maxima along the constraint, as on the ridge of a truncated fit. A search that follows one would stop too soon.
"""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..families.tuned_law import TunedLaw
from ..solvers.constrained import Constrained
from .point import Point
from .quantities import movers

#: A parameter whose standard error is above this many of its units is scanned, at these steps in e-folds.
_LOOSE = 0.2
_SCAN = np.array([-7, -5, -4, -3, -2.3, -1.6, -1, -0.5, 0, 0.5, 1, 1.6, 2.3, 3, 4])
#: Kinks put local maxima close together.
_FINE_SCAN = np.arange(-20, 21) / 25
#: A location has local maxima at single rows, so its steps are finer near the point.
_LOCATION_SCAN = np.sinh(np.linspace(-4, 4, 21)) / 5
#: A peak of the scan that lies further than this below the point is not climbed.
_HOPELESS = 3.0
#: How many of the best scattered starts are climbed.
_CLIMBED = 4
#: Starts for a t distribution: how many times narrower than the point, and the degrees of freedom. The first
#: are about the fewest with which a mean exists.
_HEAVY = ((8.0, 1.01), (200.0, 0.3))
#: Only a collapse onto a few rows takes the criterion this far above its maximum.
COLLAPSED = -0.5


def best_branch(point: Point) -> Point:
    """The point, or a higher one with the same value of the quantity."""
    optimum, law, best = point.optimum, point.optimum.law, point
    shapeless = isinstance(law, TunedLaw) and set(law.family.free).isdisjoint(law.shapes)
    if len(point.theta) == 1 or not point.distance or (optimum.concave and point.quantity.linear and shapeless):
        return point
    loose, moves = np.sqrt(np.abs(optimum.scatter.diagonal())) > _LOOSE * law.unit(optimum.theta), movers(law)
    if not loose.any():
        return point
    if optimum.concave or moves.sum() > 1:
        loose &= ~moves
    pivot, top = int(np.nan_to_num(np.abs(point.gradient) * np.where(moves, 1e9, 1)).argmax()), optimum.expansion.value
    slope = float(point.gradient[pivot])

    def constrained() -> Constrained:
        return Constrained(optimum.objective, point.quantity, point.working, pivot, point.theta, slope)

    def heights(starts: Iterable[Floats]) -> Floats:
        here = constrained()
        return np.array([here.value(np.delete(start, pivot)) for start in starts])

    candidates = [optimum.scattered[at] for at in np.argsort(-heights(optimum.scattered))[:_CLIMBED]]
    for at in np.flatnonzero(loose & (np.arange(len(loose)) != pivot)).tolist():
        values = np.pad(heights(starts := _starts(point, at, bool(moves[at]))), 1, constant_values=-math.inf)
        peaks = (values[1:-1] > values[:-2]) & (values[1:-1] >= values[2:]) & (starts[:, at] != point.theta[at])
        candidates += list(starts[peaks & (values[1:-1] > top - point.drop - _HOPELESS)])
    if "df" in law.family.free and isinstance(law, TunedLaw) and law.spread_index is not None and loose[-1]:
        # Heavier tails go with a smaller spread, in a valley that a scan of either one alone crosses.
        candidates += [
            np.r_[point.theta[:-2] * narrowing, point.theta[-2] * narrowing, np.log(df)] for narrowing, df in _HEAVY
        ]
    for start in candidates:
        found = constrained().maximise([start], polish=False)
        if COLLAPSED < top - found.value < best.drop - 1e-3:
            best = replace(point, theta=found.theta, drop=top - found.value, strict=found.strict)
    return best


def _starts(point: Point, at: int, is_location: bool) -> Floats:
    """Copies of the point, a row each, with one coordinate scanned."""
    law, here = point.optimum.law, point.theta[at]
    if is_location:
        values = here + _LOCATION_SCAN * (1 if isinstance(law, TunedLaw) else law.unit(point.theta)[at])
    elif isinstance(law, TunedLaw) and at == law.spread_index:
        values = here * np.exp(np.union1d(_SCAN, _FINE_SCAN) if point.optimum.expansion.kinks else _SCAN)
    else:
        # A shape that has run off no longer matters, so it is scanned round its estimate.
        values = (here if point.strict else point.optimum.theta[at]) + _SCAN
    starts = np.tile(point.theta, (len(values), 1))
    starts[:, at] = values
    return starts
