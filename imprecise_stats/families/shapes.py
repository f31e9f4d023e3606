"""What a SciPy family allows of its shapes, and where its support ends."""

import itertools
import math
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Floats
from .links import Affine, Link, link_for

_TRIALS = (1.0, 2.5, 0.4, 7.0, -0.3, 0.0, 0.1, -2.0, 0.8, 25.0, 150.0)
_MOST_TRIALS = 256
#: A whole number is never searched for by steps, and has to come back from its coordinate exactly.
_WHOLE = Affine(0.0, 2.0**20)


@dataclass(frozen=True)
class Shape:
    name: str
    link: Link
    whole: bool = False


def shapes_of(law: Any) -> tuple[Shape, ...]:
    """Each shape with its range: as SciPy declares it, or for a user's subclass as `_argcheck` reveals it."""
    names = (law.shapes or "").replace(",", " ").split()
    declared = {shape.name: shape for shape in getattr(law, "_shape_info", list)()}
    if all(name in declared for name in names):
        return tuple(
            Shape(info.name, _WHOLE if info.integrality else link_for(info.endpoints, info.inclusive), info.integrality)
            for info in map(declared.__getitem__, names)
        )
    valid = _valid(law, [_TRIALS] * len(names))
    return tuple(
        Shape(name, link_for((-math.inf if least < 0 else 0.0, math.inf), (least == 0, False)))
        for name, least in zip(names, valid.min(axis=0, initial=1.0), strict=True)
    )


def trial_shapes(law: Any, fixed: Mapping[str, float]) -> Floats:
    """Valid shapes that agree with `fixed`, a row each, spread over what the family allows."""
    whole = [value for value in _TRIALS if value.is_integer()]
    valid = _valid(law, [[fixed[s.name]] if s.name in fixed else whole if s.whole else _TRIALS for s in shapes_of(law)])
    return valid[np.random.default_rng(0).permutation(len(valid))[:_MOST_TRIALS]]


def constant_ends(law: Any, shapes: Floats) -> tuple[float, float]:
    """Each end of the standard support if it is the same for all these shapes, and otherwise an infinite one."""
    low, high = (np.ravel(end) for end in law.support(*shapes.T))
    first = float(low[0]) if np.all(low == low[0]) else -math.inf
    return first, float(high[0]) if np.all(high == high[0]) else math.inf


def _valid(law: Any, choices: list[Any]) -> Floats:
    most = max(2, int(2e4 ** (1 / max(len(choices), 1))))
    grid = list(itertools.product(*(values[:most] for values in choices)))
    shapes = np.array(grid).reshape(len(grid), len(choices))
    # SciPy's erlang warns of a fractional shape, and accepts it.
    with warnings.catch_warnings(action="ignore"):
        return np.asarray(shapes[np.broadcast_to(law._argcheck(*shapes.T), len(shapes)).astype(bool)])
