"""Neyman's smooth score test for intervals, and the test of the extreme row.

Under the fit, U = F(Y) is uniform, and each row is an interval of U. The smooth test asks whether Legendre polynomials
in U have a mean of 0, after allowing for the parameters that were estimated.
"""

import math
from functools import cache

import numpy as np
from scipy import special

from ..arrays import Floats, Indices, Mask
from ..families.law import Law
from ..likelihood.sample import Ends, Sample, gauss
from .legendre import Part
from .log_odds import log_odds, odds_in_window, scores_at, share_of_window

#: How many polynomials are tested, beyond one for each free parameter.
DIRECTIONS = 2
#: The variance is estimated from a systematic sample of this many rows, where there are more distinct rows.
MOST_ROWS = 2000
#: The part of the variance that is the larger of its two estimates, and not their mean. Simulation set it.
_LARGER = 0.3
#: A direction with less information than this for each value that is resolved is one that the rows cannot see.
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
        self.part = Part.resolved(self.lower, self.upper, self.weight)
        #: Each row's weight times the probability that it rules out, which is roughly what it says about the fit.
        self.information = self.weight * (self.lower + (1 - self.upper))


def smooth_test(rows: Uniforms, most_df: int) -> tuple[float, int]:
    """The score statistic, and its degrees of freedom. Those are 0 if the rows can show no departure."""
    # A tail has the polynomial of degree 0 as well. Stopping one degree sooner would miss some pairs of clumps.
    directions = DIRECTIONS + (rows.part.size < 1)
    terms = len(rows.law.start) + directions
    total = _total(rows, terms)
    variance = _variance(rows, terms)
    # The parameters' own scores sum to 0 at the maximum, so only their share of the variance is taken out.
    own, cross = variance[:-terms, :-terms], variance[:-terms, -terms:]
    sizes, axes = _principal(own)
    explained = axes.T @ cross / np.sqrt(sizes)[:, None]
    sizes, axes = np.linalg.eigh(variance[-terms:, -terms:] - explained.T @ explained)
    least = _LEAST_INFORMATION * rows.information.sum() / (rows.nobs * rows.part.size)
    kept = np.flatnonzero(sizes > least)[::-1][: min(directions, most_df)]
    return float(((total @ axes[:, kept]) ** 2 / sizes[kept]).sum() / rows.nobs), len(kept)


def extreme_row_test(rows: Uniforms, low: Mask, high: Mask) -> float:
    """The p-value of the row farthest out, among those marked for each tail. Polynomials cannot see one wild value."""
    tail = min(rows.upper.min(where=low, initial=1), 1 - rows.lower.max(where=high, initial=0))
    return -2 * math.expm1(special.xlog1py(rows.nobs, -tail))


def _total(rows: Uniforms, terms: int) -> Floats:
    """The polynomials' means on each row, less those on (0, 1), summed.

    An exact rule, unlike antiderivatives, is right on narrow rows.
    """
    (nodes, shares), total, part = _rule(terms // 2 + 1), np.zeros(terms), rows.part
    ends = rows.lower, rows.upper, rows.weight
    if part.size < 1:
        ends = rows.lower.clip(*part), rows.upper.clip(*part), rows.weight * part.share(rows.lower, rows.upper)
        total[0] = -rows.nobs * math.sqrt(part.size)
    for start in range(0, len(rows.weight), _BLOCK):
        lower, upper, weight = (column[start : start + _BLOCK] for column in ends)
        total += part.polynomials(lower + nodes[:, None] * (upper - lower), terms) @ weight @ shares
    return total


def _variance(rows: Uniforms, terms: int) -> Floats:
    """The variance of one observation's expected scores and polynomials, in that order.

    It depends on how the rows were coarsened, which is unknown. The outer product alone rejects too often in small
    samples, and Louis's estimate need not be positive, so the two are blended.
    """
    at, shares = _systematic(rows)
    shared = len(rows.window[0]) == 1
    windows = rows.window if shared else (rows.window[0][at], rows.window[1][at])
    count = len(windows[0])
    values, weights = _at_nodes(rows, at, windows, terms)
    means = np.einsum("fin,in->fi", values, weights)
    centre = means[:, :count]
    whole, within = values[:, :count] - centre[..., None], values[:, count:] - centre[..., None]

    def moment(values: Floats, weights: Floats) -> Floats:
        flat = values.reshape(len(values), -1)
        return np.asarray((flat * weights.ravel()) @ flat.T)

    # Louis's estimate can be a small difference of large sums, so both are taken with the same shares.
    complete = moment(whole, weights[:count] * (shares.sum() if shared else shares[:, None]))
    outer = moment(means[:, count:] - centre, shares)
    louis = complete - moment(within, weights[count:] * shares[:, None]) + outer
    # Scores come in any units, and in a far window are nearly collinear, so they are made orthonormal first.
    sizes, axes = _principal(complete[:-terms, :-terms], floor=_NEGLIGIBLE)
    basis = np.zeros((len(complete), len(sizes) + terms))
    basis[:-terms, :-terms], basis[-terms:, -terms:] = axes / np.sqrt(sizes), np.eye(terms)
    sizes, axes = _principal(basis.T @ complete @ basis)
    whiten, restore = basis @ axes / np.sqrt(sizes), axes * np.sqrt(sizes)
    outer, louis = whiten.T @ outer @ whiten, whiten.T @ louis @ whiten
    blend = (1 - _LARGER) * (outer + _positive_part(louis)) / 2 + _LARGER * (outer + _positive_part(louis - outer))
    return np.asarray(restore @ blend @ restore.T)


def _at_nodes(rows: Uniforms, at: Indices, windows: Ends, terms: int) -> tuple[Floats, Floats]:
    """The scores and the polynomials (functions by intervals by nodes) and the nodes' weights.

    The intervals are the windows, and then the rows `at`.
    """
    count, part = len(windows[0]), rows.part
    lower, upper = np.concatenate([np.zeros(count), rows.lower[at]]), np.concatenate([np.ones(count), rows.upper[at]])
    u = _nodes(lower, upper, part)
    polynomials, weights = part.polynomials(u, terms), np.broadcast_to(_WEIGHTS, u.shape)
    if part.size < 1:
        # The polynomials jump at the end of a tail, so the rest of each interval has nodes of its own.
        rest, inside = Part(0.0, part.low) if part.low else Part(part.high, 1.0), part.share(lower, upper)[:, None]
        u, weights = np.hstack([u, _nodes(lower, upper, rest)]), np.hstack([inside * weights, (1 - inside) * weights])
        polynomials = np.concatenate([polynomials, np.zeros_like(polynomials)], axis=-1)
    low, high = (limits[:, None] if count == 1 else np.tile(limits, 2)[:, None] for limits in windows)
    return np.concatenate([scores_at(rows.law, odds_in_window(u, (low, high))), polynomials]), weights


def _nodes(lower: Floats, upper: Floats, part: Part) -> Floats:
    """A row of nodes for each interval, cut to the part."""
    lower, upper = lower.clip(*part)[:, None], upper.clip(*part)[:, None]
    return np.asarray((lower + (upper - lower) * _NODES).clip(_EDGE, 1 - _EDGE))


def _systematic(rows: Uniforms) -> tuple[Indices, Floats]:
    """Rows that stand for all, and their shares. They are picked by their information, so that rare events are kept."""
    if len(rows.weight) <= MOST_ROWS:
        return np.arange(len(rows.weight)), rows.weight / rows.nobs
    running = np.cumsum(rows.information)
    step = running[-1] / MOST_ROWS
    at, counts = np.unique(np.searchsorted(running, (np.arange(MOST_ROWS) + 0.5) * step), return_counts=True)
    return at, counts * step / rows.information[at] * rows.weight[at] / rows.nobs


def _principal(matrix: Floats, floor: float = 0.0) -> tuple[Floats, Floats]:
    """The eigenvalues that are not negligible, and their eigenvectors."""
    sizes, axes = np.linalg.eigh(matrix)
    kept = sizes > max(_NEGLIGIBLE * sizes.max(initial=0), floor)
    return sizes[kept], axes[:, kept]


def _positive_part(matrix: Floats) -> Floats:
    sizes, axes = np.linalg.eigh(matrix)
    return np.asarray((axes * sizes.clip(0)) @ axes.T)
