"""Whether one regression is a special case of another."""

import numpy as np

from ..arrays import Floats
from ..likelihood.sample import Sample
from .problem import Problem


def check_nested(small: Problem, large: Problem) -> int:
    """How many more parameters `large` has. Raises unless the ratio of the two likelihoods is a χ² test."""
    if (small.method, large.method) != ("censored", "censored"):
        raise ValueError("The test needs two censored fits; the robust and optimistic criteria are no likelihoods.")
    if not all(map(np.array_equal, _responses(small.sample), _responses(large.sample))):
        raise ValueError("The two fits have different responses, weights or dropped rows; fit both to the same rows.")
    inner, outer = small.family.tuned, large.family.tuned
    assert inner
    assert outer
    if (inner.standard, inner.axis) != (outer.standard, outer.axis):
        raise ValueError(f"{small.family.name} is not a special case of {large.family.name}; compare them by `aic`.")
    if (df := len(large.family.free) - len(small.family.free)) <= 0:
        raise ValueError("The restricted fit must have fewer parameters; call the test on the larger of the two.")
    held = _held(small)
    for name, value in _held(large).items():
        if held.get(name) != value:
            raise ValueError(f"The fits are not nested: only the larger holds {name} at {value:g}.")
    assert small.sample.design is not None
    columns = dict(zip(map(repr, small.family.predictors), small.sample.design.T, strict=True))
    free = {name: columns[name] for name in map(repr, small.family.free) if name in columns}
    for name, column in {**free, "of held coefficients": _offset(small) - _offset(large)}.items():
        if not _spans(large, column):
            raise ValueError(f"The fits are not nested: the larger cannot express the term {name}; compare by `aic`.")
    return df


def spans_constant(problem: Problem) -> bool:
    return _spans(problem, np.ones(len(problem.sample)))


def _spans(problem: Problem, column: Floats) -> bool:
    """Whether the free columns of the design combine to this one."""
    sample, factor = problem.sample, problem.factor
    assert factor is not None
    assert sample.design is not None
    share, rest = (1.0 if sample.weight is None else sample.weight) / sample.nobs, column
    for _ in range(2):  # The second pass removes the rounding of the first.
        rest = rest - sample.design @ factor.least_squares(sample.design, share * rest)
    return bool(np.abs(rest).max() <= 1e-7 * np.ptp(column) + 1e-9 * np.abs(column).max())


def _offset(problem: Problem) -> Floats:
    family, design = problem.family, problem.sample.design
    assert design is not None
    return np.asarray(design @ np.array([family.fixed.get(name, 0.0) for name in family.predictors]))


def _held(problem: Problem) -> dict[str, float]:
    """The error's parameters that are held. A family without a sigma holds it at 1."""
    family = problem.family
    held = {name: value for name, value in family.fixed.items() if name not in family.predictors}
    return held if family.spread else {"sigma": 1.0}


def _responses(sample: Sample) -> list[Floats]:
    nothing = (np.empty(0), np.empty(0))
    return [sample.lower, sample.upper, sample.piece_weights(), *(sample.inner or nothing), *(sample.window or nothing)]
