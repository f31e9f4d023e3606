"""The log density at points, and its least and greatest values on intervals, with derivatives."""

import math
from collections.abc import Callable

import numpy as np

from ..arrays import Floats, Mask
from ..families.axes import LINEAR
from ..families.law import Local, NumericalLocal
from ..families.standard import Analytic
from .jets import STEP, differences, layout, layout_of

#: On a logarithmic axis, a t this far out stands for the end of the support.
EDGE = 700.0


def numerically(local: NumericalLocal, function: Callable[[Local], Floats]) -> Floats:
    assert local.law is not None
    assert local.theta is not None
    return differences(lambda step: function(local.moved(step)), STEP * local.law.unit(local.theta), function(local))


def height(local: Local, t: Floats) -> Floats:
    """The log density of y, short of log τ and of the rows' `shift`."""
    value = local.standard.logpdf(local.z(t))
    if local.axis is not LINEAR:
        value += local.axis.log_jacobian(t)
    if np.isnan(value.sum()) and not isinstance(local, NumericalLocal):
        _take_limits(local, t, value)
    return value


def _take_limits(local: Local, t: Floats, value: Floats) -> None:
    """At an end of the support the density is 0, finite or infinite, according to its slope just inside."""
    ends = np.flatnonzero(np.isinf(t))
    if local.axis is LINEAR:
        value[ends] = -np.inf
    elif len(ends):
        side, local = np.sign(t[ends]), local.take(ends)
        rise = side * (local.tau * local.standard.slopes(side * 1e100)[0] + local.axis.jacobian_slopes(side * 1e100)[0])
        value[ends] = np.where(np.abs(rise) < 1e-14, height(local, side * EDGE), rise * np.inf)


def density(local: Local, t: Floats, order: int, value: Floats | None = None) -> Floats:
    """The jet of the log density at `t`. `value` is `height` there, where the caller has it."""
    if order and isinstance(local, NumericalLocal):
        jet = numerically(local, lambda near: density(near, t, 0)[0])
        if value is not None:
            jet[0] = value + math.log(local.tau)
        return jet
    shape = layout(2 + local.shapes if order else 0)
    jet = np.empty((shape.rows, len(t)))
    np.add(height(local, t) if value is None else value, np.log(local.tau), out=jet[0])
    if not order:
        return jet
    if local.axis is not LINEAR and not np.isfinite(t.sum()):
        t = t.clip(-EDGE, EDGE)
    z, square = local.z(t), shape.square
    first, second = local.standard.slopes(z)
    np.negative(first, out=jet[1])
    np.add(first * t, 1 / local.tau, out=jet[2])
    jet[square[0, 0]] = second
    bent = second * t
    np.negative(bent, out=jet[square[0, 1]])
    np.subtract(bent * t, local.tau**-2, out=jet[square[1, 1]])
    if local.shapes:
        assert isinstance(local.standard, Analytic)
        by_shape, crossed, by_pair = local.standard.shape_slopes(z)
        for at in range(local.shapes):
            jet[3 + at], jet[square[0, 2 + at]], jet[square[1, 2 + at]] = by_shape[at], -crossed[at], crossed[at] * t
        jet[square[2, 2] :] = by_pair
    return jet


def extreme(local: Local, lower: Floats, upper: Floats, t: Floats, value: Floats, sign: int) -> Mask | None:
    """Move `t` and `value` to any peak (`sign` 1) or trough (−1) in the interval that outdoes them. Say which moved."""
    turns = local.standard.peaks(local.axis.tilt / local.tau) if sign > 0 else local.standard.troughs()
    moved = None
    for z in filter(math.isfinite, turns):
        at = np.broadcast_to((z + local.eta) / local.tau, t.shape)
        # Taken at z itself, which may be an end of the support that a round trip through t would step over.
        there = local.standard.logpdf(np.array([z])) + local.axis.log_jacobian(at)
        better = (lower < at) & (at < upper) & (sign * there > sign * value)
        np.copyto(t, at, where=better)
        np.copyto(value, there, where=better)
        moved = better if moved is None else moved | better
    return moved


def follow_turning_point(local: Local, t: Floats, jet: Floats, moving: Mask) -> None:
    """Where `t` is a turning point it moves with the parameters. That leaves the gradient, and adds to the Hessian."""
    shape = layout_of(jet)
    if local.standard.cusp:
        jet[1] *= ~moving
        np.copyto(jet[2], 1 / local.tau, where=moving)
        return
    crossed: list[Floats | float]
    if isinstance(local, NumericalLocal):
        turns, step = np.unique(t[moving]), 10 * STEP / local.tau
        if not len(turns):
            return
        around = density(local, (turns + step * np.arange(-1, 2)[:, None]).ravel(), 2).reshape(shape.rows, 3, -1)
        which = np.searchsorted(turns, t).clip(max=len(turns) - 1)
        crossed = list((around[shape.first, 2] - around[shape.first, 0])[:, which] / (2 * step))
        bend = np.diff(around[0], 2, axis=0)[0, which] / step**2
    else:
        assert isinstance(local.standard, Analytic)
        t = t if np.isfinite(t.sum()) else t.clip(-EDGE, EDGE)
        second = jet[shape.square[0, 0]]
        crossed = [-local.tau * second, local.tau * t * second - jet[1]]
        if local.shapes:
            crossed += [local.tau * slope for slope in local.standard.shape_slopes(local.z(t))[1]]
        bend = local.tau**2 * second + local.axis.jacobian_slopes(t)[1]
    factor = moving / (bend - (bend == 0))
    if isinstance(local, NumericalLocal):
        factor[~moving] = 0
    for row, (left, right) in enumerate(zip(shape.left, shape.right, strict=True), 1 + shape.size):
        jet[row] -= crossed[left - 1] * factor * crossed[right - 1]
