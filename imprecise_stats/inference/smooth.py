"""Neyman's smooth score test for intervals, and the test of the extreme row.

Under the fit, U = F(Y) is uniform, and each row is an interval of U. The smooth test asks whether Legendre polynomials
in U have a mean of 0, after allowing for the parameters that were estimated.
"""

import math
from functools import cache

import numpy as np
from numpy.polynomial import legendre
from scipy import special

from ..arrays import Floats, Indices, Mask
from ..families.law import Law
from ..likelihood.sample import Ends, Sample, gauss
from .log_odds import log_odds, odds_in_window, scores_at, share_of_window

#: How many polynomials are tested, beyond one for each free parameter.
DIRECTIONS = 2
#: The variance is estimated from a systematic sample of this many observations, where there are more distinct rows.
MOST_ROWS = 2000
#: The part of the variance that is the larger of its two estimates, and not their mean. Simulation set it.
_LARGER = 0.3
#: A direction with less information than this for each observation is one that the rows cannot see.
_LEAST_INFORMATION = 1e-6
#: A variance this small, beside the largest, is the error of differencing or of rounding.
_NEGLIGIBLE = 1e-11
#: Shares are kept this far inside (0, 1), where the log odds are finite.
_EDGE = 1e-15
#: Rows are summed in blocks that fit the cache.
_BLOCK = 4096

_rule = cache(gauss)
_PLAIN = gauss(16)
# The substitution 3t² − 2t³ crowds the nodes towards an open end, where scores are unbounded.
_NODES = _PLAIN.nodes**2 * (3 - 2 * _PLAIN.nodes)
_WEIGHTS = _PLAIN.weights * 6 * _PLAIN.nodes * (1 - _PLAIN.nodes)


class Uniforms:
    """Distinct rows, in sorted order, as intervals of the probability within their truncation windows."""

    def __init__(self, rows: Sample, law: Law) -> None:
        assert rows.weight is not None
        self.law, self.weight, self.nobs = law, rows.weight, rows.nobs
        window = rows.window or (np.array([-np.inf]), np.array([np.inf]))
        shared = all((limits == limits[0]).all() for limits in window)
        #: The windows in log odds: one for each row, or one for all.
        self.window = log_odds(law, (window[0][:1], window[1][:1]) if shared else window)
        self.lower, self.upper = (share_of_window(x, self.window) for x in log_odds(law, (rows.lower, rows.upper)))


def smooth_test(rows: Uniforms, most_df: int) -> tuple[float, int]:
    """The score statistic, and its degrees of freedom. Those are 0 if the rows can show no departure."""
    free = len(rows.law.start)
    degree = free + DIRECTIONS
    total = _total(rows, degree)
    variance = _variance(rows, degree)
    # The parameters' own scores sum to 0 at the maximum, so only their share of the variance is taken out.
    own, cross = variance[:-degree, :-degree], variance[:-degree, -degree:]
    sizes, axes = _principal(own)
    explained = axes.T @ cross / np.sqrt(sizes)[:, None]
    sizes, axes = np.linalg.eigh(variance[-degree:, -degree:] - explained.T @ explained)
    kept = np.flatnonzero(sizes > _LEAST_INFORMATION)[::-1][: min(DIRECTIONS, most_df)]
    return float(((total @ axes[:, kept]) ** 2 / sizes[kept]).sum() / rows.nobs), len(kept)


def extreme_row_test(rows: Uniforms, low: Mask, high: Mask) -> float:
    """The p-value of the row farthest out, among those marked for each tail. Polynomials cannot see one wild value."""
    tail = min(rows.upper.min(where=low, initial=1), 1 - rows.lower.max(where=high, initial=0))
    return -2 * math.expm1(special.xlog1py(rows.nobs, -tail))


def _total(rows: Uniforms, degree: int) -> Floats:
    """The polynomials' means on each row, summed. An exact rule, unlike antiderivatives, is right on narrow rows."""
    (nodes, shares), total = _rule(degree // 2 + 1), np.zeros(degree)
    for start in range(0, len(rows.weight), _BLOCK):
        lower, upper, weight = (part[start : start + _BLOCK] for part in (rows.lower, rows.upper, rows.weight))
        total += _polynomials(lower + nodes[:, None] * (upper - lower), degree) @ weight @ shares
    return total


def _variance(rows: Uniforms, degree: int) -> Floats:
    """The variance of one observation's expected scores and polynomials, in that order.

    It depends on how the rows were coarsened, which is unknown. The outer product alone rejects too often in small
    samples, and Louis's estimate need not be positive, so the two are blended.
    """
    at, shares = _systematic(rows.weight)
    shared = len(rows.window[0]) == 1
    windows = rows.window if shared else (rows.window[0][at], rows.window[1][at])
    whole, within = _at_nodes(rows.law, (rows.lower[at], rows.upper[at]), windows, degree)
    centre = whole @ _WEIGHTS
    whole, within = whole - centre[..., None], within - centre[..., None]
    means = within @ _WEIGHTS

    def moment(values: Floats, weights: Floats) -> Floats:
        flat = values.reshape(len(values), -1)
        return np.asarray((flat * weights.ravel()) @ flat.T)

    complete, outer = moment(whole, _WEIGHTS if shared else np.outer(shares, _WEIGHTS)), moment(means, shares)
    louis = complete - moment(within, np.outer(shares, _WEIGHTS)) + outer
    # Scores come in any units, and in a far window are nearly collinear, so they are made orthonormal first.
    sizes, axes = _principal(complete[:-degree, :-degree], floor=_NEGLIGIBLE)
    basis = np.zeros((len(complete), len(sizes) + degree))
    basis[:-degree, :-degree], basis[-degree:, -degree:] = axes / np.sqrt(sizes), np.eye(degree)
    sizes, axes = _principal(basis.T @ complete @ basis)
    whiten, restore = basis @ axes / np.sqrt(sizes), axes * np.sqrt(sizes)
    outer, louis = whiten.T @ outer @ whiten, whiten.T @ louis @ whiten
    blend = (1 - _LARGER) * (outer + _positive_part(louis)) / 2 + _LARGER * (outer + _positive_part(louis - outer))
    return np.asarray(restore @ blend @ restore.T)


def _at_nodes(law: Law, ends: Ends, windows: Ends, degree: int) -> tuple[Floats, Floats]:
    """The scores and the polynomials at the nodes of each window, and of each row: functions by intervals by nodes."""
    count = len(windows[0])
    lower, upper = np.concatenate([np.zeros(count), ends[0]]), np.concatenate([np.ones(count), ends[1]])
    shares = (lower[:, None] + (upper - lower)[:, None] * _NODES).clip(_EDGE, 1 - _EDGE)
    low, high = (limits[:, None] if count == 1 else np.tile(limits, 2)[:, None] for limits in windows)
    values = np.concatenate([scores_at(law, odds_in_window(shares, (low, high))), _polynomials(shares, degree)])
    return values[:, :count], values[:, count:]


def _polynomials(u: Floats, degree: int) -> Floats:
    """The orthonormal Legendre polynomials on (0, 1), from the first degree up, along a new first axis."""
    values = legendre.legvander(2 * u - 1, degree).transpose(2, 0, 1)[1:]
    return np.asarray(values * np.sqrt(2 * np.arange(1, degree + 1) + 1)[:, None, None])


def _systematic(weight: Floats) -> tuple[Indices, Floats]:
    """Rows that stand for all, and their shares."""
    if len(weight) <= MOST_ROWS:
        return np.arange(len(weight)), weight / weight.sum()
    running = np.cumsum(weight)
    picked = np.searchsorted(running, (np.arange(MOST_ROWS) + 0.5) / MOST_ROWS * running[-1])
    at, counts = np.unique(picked, return_counts=True)
    return at, counts / MOST_ROWS


def _principal(matrix: Floats, floor: float = 0.0) -> tuple[Floats, Floats]:
    """The eigenvalues that are not negligible, and their eigenvectors."""
    sizes, axes = np.linalg.eigh(matrix)
    kept = sizes > max(_NEGLIGIBLE * sizes.max(initial=0), floor)
    return sizes[kept], axes[:, kept]


def _positive_part(matrix: Floats) -> Floats:
    sizes, axes = np.linalg.eigh(matrix)
    return np.asarray((axes * sizes.clip(0)) @ axes.T)
