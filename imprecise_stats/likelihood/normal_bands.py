"""The three criteria for bands of fuzzy intervals under the normal law, integrated over the levels in closed form.

Along a band each end of the cut runs linearly from its outer value to its inner one, so every integral is the mean
of a function of z over a range.
"""

import math

import numpy as np
from scipy import special

from ..arrays import Floats, Indices
from ..families.law import Local
from .jets import mixture, subtract_outer
from .probability import probability
from .rows import Rows
from .sample import gauss

_ROOT_TWO_PI = math.sqrt(2 * math.pi)
#: Stands for an open side: the normal density is 0 to double precision well before it.
_FAR = 1e3
_GRADED = gauss(32)


def _sides(local: Local, rows: Rows) -> list[tuple[Floats, Floats]]:
    assert rows.inner
    return [(local.z(rows.lower), local.z(rows.inner[0])), (local.z(rows.upper), local.z(rows.inner[1]))]


def _mean_square(first: Floats, last: Floats) -> Floats:
    return (first * first + first * last + last * last) / 3


def lowest(local: Local, rows: Rows) -> Floats:
    """The mean over the levels of the least log density, as a jet of order 0."""
    (low, low_in), (high, high_in) = _sides(local, rows)
    # The farther end is |centre| + radius away, which is linear on each side of the level where the centre passes 0.
    centre, centre_in, radius, radius_in = (
        (low + high) / 2,
        (low_in + high_in) / 2,
        (high - low) / 2,
        (high_in - low_in) / 2,
    )
    switch = np.where(centre * centre_in < 0, centre / (centre - centre_in), 0)
    middle = np.abs(centre + switch * (centre_in - centre)) + radius + switch * (radius_in - radius)
    loss = switch * _mean_square(np.abs(centre) + radius, middle)
    loss += (1 - switch) * _mean_square(middle, np.abs(centre_in) + radius_in)
    return np.fmax(math.log(local.tau / _ROOT_TWO_PI) - loss / 2, -np.inf)[None]


def highest(local: Local, rows: Rows, order: int) -> Floats:
    """The mean over the levels of the greatest log density."""
    eta, tau = local.eta, local.tau
    share = mean = square = np.zeros(len(rows.lower))
    for sign, (outer, inner) in zip((1, -1), _sides(local, rows), strict=True):
        first, last = np.maximum(sign * outer, 0), np.maximum(sign * inner, 0)
        # The share of the levels whose cut misses the mean on this side.
        missed = (last > 1e-9) * np.fmin(last / (last - np.minimum(sign * outer, 0)), 1)
        share, mean, square = (
            share + missed,
            mean + sign * missed * (first + last) / 2,
            square + missed * _mean_square(first, last),
        )
    value = math.log(tau / _ROOT_TWO_PI) - square / 2
    if not order:
        return value[None]
    by_tau = (1 - square - eta * mean) / tau
    bend = -(1 + square + eta * (2 * mean + eta * share)) / tau**2
    return np.array([value, mean, by_tau, -share, (mean + eta * share) / tau, bend])


def plausibility(local: Local, rows: Rows, order: int) -> Floats:
    """The log of the mean over the levels of the cut's probability."""
    eta, tau = local.eta, local.tau
    sides = [
        (np.where(np.isinf(a), np.sign(a) * _FAR, a), np.where(np.isinf(b), np.sign(b) * _FAR, b))
        for a, b in _sides(local, rows)
    ]
    # In the upper tail Φ − 1 keeps the digits that Φ loses, and the constant cancels between the two sides.
    flip = 1 - 2.0 * (sides[0][1] + sides[1][1] > 0)
    low, high = (_means(outer, inner, flip) for outer, inner in sides)
    mass, *moments = high - low
    jet: Floats = np.log(mass)[None]
    if order:
        m0, m1, m2, m3 = moments / mass
        rest = [-m0, (m1 + eta * m0) / tau, -m1, (m2 + eta * m1) / tau, -(m3 + eta * (2 * m2 + eta * m1)) / tau**2]
        jet = np.array([jet[0], *rest])
        subtract_outer(jet)
    careful = np.flatnonzero(~(mass > 1e-3 * np.maximum(np.abs(low[0]), np.abs(high[0])) + 1e-250))
    if len(careful):
        jet[:, careful] = _by_quadrature(local, rows, careful, order)
    return jet


def _means(outer: Floats, inner: Floats, flip: Floats) -> Floats:
    """The means of Φ, φ, zφ, z²φ and z³φ between two values of z."""
    span = inner - outer
    means: Floats = (_integrals(inner, flip) - _integrals(outer, flip)) / span
    if len(steep := np.flatnonzero(np.abs(span) < 2e-5)):
        z = (outer[steep] + inner[steep]) / 2
        means[0, steep] = flip[steep] * special.ndtr(flip[steep] * z)
        means[1:, steep] = np.exp(-z * z / 2) / _ROOT_TWO_PI * np.array([z**0, z, z * z, z * z * z])
    return means


def _integrals(z: Floats, flip: Floats) -> Floats:
    cdf, pdf = flip * special.ndtr(flip * z), np.exp(-0.5 * z * z) / _ROOT_TWO_PI
    return np.array([z * cdf + pdf, cdf, -pdf, cdf - z * pdf, -(z * z + 2) * pdf])


def _by_quadrature(local: Local, rows: Rows, some: Indices, order: int) -> Floats:
    """For bands too narrow or too far out for the closed form. The nodes crowd at the widest cut, as a tail does."""
    assert rows.inner
    count = len(_GRADED.nodes)
    band, level = np.repeat(some, count), np.tile(_GRADED.nodes**4, len(some))
    lower, upper = (
        outer[band] + level * np.nan_to_num(inner[band] - outer[band])
        for outer, inner in zip((rows.lower, rows.upper), rows.inner, strict=True)
    )
    width = (1 - level) * rows.width(band) + level * (rows.inner[1] - rows.inner[0])[band]
    jet = probability(local.take(band), Rows(lower, upper, width.take, rows.point[band], rows.shift), order)
    log_mass = np.tile(np.log(4 * _GRADED.nodes**3 * _GRADED.weights), len(some))
    return mixture(jet, log_mass, np.arange(0, len(band), count))
