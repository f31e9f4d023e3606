"""The log probability of intervals, with derivatives.

Most intervals take a plain difference of distribution functions. Those for which it would lose digits take a
difference of log tails, or, when that too would cancel, a quadrature of the density. Short intervals take the
quadrature too where it is the quicker.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Indices
from ..families.law import Local, NumericalLocal
from ..families.standard import Analytic
from .density import density, numerically
from .jets import STEP, differences, integral, layout, subtract_outer
from .rows import Rows
from .sample import gauss

_NARROW = gauss(8)
_MANY = 400
_NONE = np.empty(0, np.intp)


def probability(local: Local, rows: Rows, order: int) -> Floats:
    """The jet of log P for each row, or of the log density for those that are points."""
    if order and isinstance(local, NumericalLocal):
        return numerically(local, lambda near: probability(near, rows, 0)[0])
    if isinstance(rows.kinds[0][1], slice):
        return _between(local, rows, slice(None), order)
    jet = np.zeros((layout(2 + local.shapes if order else 0).rows, len(rows.lower)))
    for kind, at in rows.kinds:
        if kind == "point":
            part = density(local.take(at), rows.lower[at], order)
            part[0] += rows.shift[at] if isinstance(rows.shift, np.ndarray) else rows.shift
        elif kind == "between":
            part = _between(local.take(at), rows, at, order)
        elif kind in ("below", "above"):
            part = _tail(local.take(at), (rows.upper if kind == "below" else rows.lower)[at], kind == "below", order)
        else:
            jet[0, at] = 0 if kind == "anywhere" else -np.inf
            continue
        for row, values in zip(jet, part, strict=True):
            row[at] = values
    return jet


def _tail(local: Local, t: Floats, below: bool, order: int) -> Floats:
    z = local.z(t)

    def log_tail(near: Local) -> Floats:
        return near.standard.logcdf(z) if below else near.standard.logsf(z)

    if not order:
        return log_tail(local)[None]
    return _derivatives(local, _by_shapes(local, log_tail), [(t, z, 1 if below else -1)])


def _between(local: Local, rows: Rows, at: Indices | slice, order: int) -> Floats:
    if not local.shapes or len(places := np.arange(len(rows.lower))[at]) < _MANY:
        return _by_difference(local, rows, at, order)
    # Each free shape takes several calls of a slow special function, so quadrature is quicker wherever it is exact.
    standard, (low, high) = local.standard, (local.z(end[at]) for end in (rows.lower, rows.upper))
    assert isinstance(standard, Analytic)
    steepest = np.maximum(np.abs(standard.slopes(low)[0]), np.abs(standard.slopes(high)[0]))
    short = (high - low < standard.smooth_over) & ((high - low) * steepest < 4)
    jet = np.empty((layout(2 + local.shapes if order else 0).rows, len(places)))
    # A thousand rows have as many nodes as a block has rows, and so stay in the cache too.
    runs = np.array_split(np.flatnonzero(short), np.count_nonzero(short) // 1000 + 1)
    for route, some in [*((_by_quadrature, run) for run in runs), (_by_difference, np.flatnonzero(~short))]:
        if len(some):
            jet[:, some] = route(local.take(some), rows, places[some], order)
    return jet


def _by_quadrature(local: Local, rows: Rows, at: Indices, order: int) -> Floats:
    width = rows.width(at)
    nodes = (rows.lower[at] + width * _NARROW.nodes[:, None]).ravel()
    parts = density(local.take(np.tile(np.arange(len(at)), 8)), nodes, order)
    parts[0] -= local.axis.log_jacobian(nodes)
    jet = integral(parts.reshape(len(parts), 8, -1), _NARROW.weights)
    jet[0] += np.log(width)
    return jet


def _by_difference(local: Local, rows: Rows, at: Indices | slice, order: int) -> Floats:
    lower, upper = rows.lower[at], rows.upper[at]
    low, high = local.z(lower), local.z(upper)
    value, narrow = _log_between(local, low, high)
    if order:
        jet = _by_shapes(local, lambda near: _log_between(near, low, high)[0], value)
        jet = _derivatives(local, jet, [(upper, high, 1), (lower, low, -1)])
    else:
        jet = value[None]
    if len(narrow):
        jet[:, narrow] = _by_quadrature(
            local.take(narrow), rows, narrow if isinstance(at, slice) else at[narrow], order
        )
    return jet


def _log_between(local: Local, low: Floats, high: Floats) -> tuple[Floats, Indices]:
    """log P, and the rows that are too narrow for it to be accurate."""
    standard = local.standard
    # A numerical derivative magnifies the rounding error of the difference.
    least = 1e-3 if standard.shapes or isinstance(local, NumericalLocal) else 1e-5
    under = standard.cdf(low)
    mass = standard.cdf(high) - under
    value = np.log(mass)
    if mass.min() >= least and mass.max() <= 1 - least:
        return value, _NONE
    whole, small = np.flatnonzero(mass > 1 - least), np.flatnonzero(~(mass >= least))
    if len(whole):
        value[whole] = np.log1p(-under[whole] - standard.sf(high[whole]))
    fall = np.zeros(len(small))
    left = under[small] < 0.5
    for side, log_tail, near, far in [(left, standard.logcdf, high, low), (~left, standard.logsf, low, high)]:
        if len(some := small[side]):
            tail = log_tail(near[some])
            fall[side] = drop = np.where(tail == -np.inf, -np.inf, log_tail(far[some]) - tail)
            value[some] = tail + np.log(-np.expm1(drop))
    if standard.cusp:
        # Quadrature across a cusp is worse than the difference, until that has few digits left.
        fall[(low[small] < 0) & (high[small] > 0) & (fall < -1e-10)] = -1
    short = high[small] - low[small] < (standard.deviation if isinstance(standard, Analytic) else 0.1)
    return value, small[~(fall < np.where(short, -1e-2, -1e-6))]


def _by_shapes(local: Local, function: Callable[[Local], Floats], value: Floats | None = None) -> Floats:
    """The jet by the shapes alone. The incomplete gamma and beta functions have no closed-form derivative by them."""
    if not local.shapes:
        return (function(local) if value is None else value)[None]
    standard = local.standard
    assert isinstance(standard, Analytic)

    def moved(step: Floats) -> Floats:
        return function(replace(local, standard=type(standard)(*(standard.shapes + step))))

    if local.shapes == 1:
        return differences(moved, np.full(1, STEP * standard.shape_unit), value)
    # Two large shapes matter far less together than apart, and equal steps in each would lose that to rounding.
    axes, shape = np.array([[1.0, 1.0], [1.0, -1.0]]), layout(2)
    jet = differences(lambda step: moved(step @ axes), STEP * np.array([1, standard.shape_unit]), value)
    jet[shape.first] = axes @ jet[shape.first] / 2
    hessian = np.einsum("ia,abn,bj->ijn", axes, jet[shape.square], axes) / 4
    jet[shape.second] = hessian[shape.left - 1, shape.right - 1]
    return jet


def _derivatives(local: Local, by_shapes: Floats, ends: list[tuple[Floats, Floats, int]]) -> Floats:
    """Add the derivatives by η and τ, which need only the density at the ends, each with the sign that it has in P."""
    standard, shape = local.standard, layout(2 + local.shapes)
    square, value = shape.square, by_shapes[0]
    sums: list[Floats] = []
    for t, z, sign in ends:
        ratio = np.exp(standard.logpdf(z) - value)
        bent = ratio * standard.slopes(z)[0]
        terms = [ratio, ratio * t, bent, bent * t]
        terms.append(terms[-1] * t)
        if local.shapes:
            assert isinstance(standard, Analytic)
            for slope in standard.shape_slopes(z)[0]:
                terms += [ratio * slope, terms[1] * slope]
        if not sums:
            sums = terms if sign > 0 else [-term for term in terms]
        else:
            for running, term in zip(sums, terms, strict=True):
                running -= term
    jet = np.empty((shape.rows, len(value)))
    jet[0], jet[2], jet[square[0, 0]], jet[square[1, 1]] = value, sums[1], sums[2], sums[4]
    np.negative(sums[0], out=jet[1])
    np.negative(sums[3], out=jet[square[0, 1]])
    for at in range(local.shapes):
        jet[3 + at], jet[square[0, 2 + at]], jet[square[1, 2 + at]] = (
            by_shapes[1 + at],
            -sums[5 + 2 * at],
            sums[6 + 2 * at],
        )
    subtract_outer(jet)
    if local.shapes:
        jet[square[2, 2] :] = by_shapes[1 + local.shapes :]
    return jet
