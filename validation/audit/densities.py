"""The audit's own families. Each is a standard distribution of z = (t − μ)/σ, where t is y, log y or logit y."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

Array = np.ndarray
Function = Callable[..., Array]
Tails = tuple[Array, Array]

LOG_ROOT_TWO_PI = np.log(2 * np.pi) / 2
#: Below this, SciPy's incomplete functions have lost digits to underflow.
UNDERFLOW = 1e-280
#: From this shape on, the saddlepoint tail of the gamma distribution is more accurate than SciPy's series.
LARGE_SHAPE = 2e5
#: The end of a uniform distribution is a rounded sum, which may miss the value that it rests on by this much.
EDGE = 1e-11
LAGUERRE = special.roots_laguerre(12)


@dataclass(frozen=True)
class Axis:
    forward: Function
    backward: Function
    #: log dy/dt, as a function of t.
    log_slope: Function
    support: tuple[float, float]


LINEAR = Axis(np.asarray, np.asarray, np.zeros_like, (-np.inf, np.inf))
LOG = Axis(np.log, np.exp, np.asarray, (0.0, np.inf))
LOGIT = Axis(special.logit, special.expit, lambda t: special.log_expit(t) + special.log_expit(-t), (0.0, 1.0))


@dataclass(frozen=True)
class Standard:
    """Functions of z, or of a probability, and then of the shapes."""

    log_density: Function
    log_tails: Callable[..., Tails]
    quantile: Function

    def mirrored(self) -> "Standard":
        return Standard(
            lambda z, *shapes: self.log_density(-z, *shapes),
            lambda z, *shapes: self.log_tails(-z, *shapes)[::-1],
            lambda q, *shapes: -self.quantile(1 - q, *shapes),
        )


def log_complement(log_p: Array) -> Array:
    return np.log(-np.expm1(log_p))


def _symmetric(log_lower: Function) -> Callable[..., Tails]:
    def tails(z: Array, *shapes: Array) -> Tails:
        small = log_lower(-np.abs(z), *shapes)
        large = log_complement(small)
        return np.where(z < 0, small, large), np.where(z < 0, large, small)

    return tails


def _log_tail(tail: Array, log_density: Function, way: int, z: Array, *shapes: Array) -> Array:
    """The logarithm of a tail. Where that underflowed the density is nearly exponential, and Laguerre's rule holds."""
    logs, lost = np.log(tail), tail < UNDERFLOW
    if lost.any():
        z, *shapes = (np.broadcast_to(values, tail.shape)[lost][:, None] for values in (z, *shapes))
        step, (nodes, weights) = 1e-6 * np.abs(z), LAGUERRE
        height = log_density(z, *shapes)
        rate = (height - log_density(z + way * step, *shapes)) / step
        rest = np.exp(log_density(z + way * nodes / rate, *shapes) - height + nodes) @ weights
        logs[lost] = np.fmax((height - np.log(rate))[:, 0] + np.log(rest), -np.inf)
    return logs


def _incomplete(lower: Function, upper: Function, log_density: Function, x: Array, z: Array, *shapes: Array) -> Tails:
    """Both tails from a pair of incomplete functions of (shapes, x), with the second called only where it is small."""
    below = _log_tail(np.where(x < UNDERFLOW, 0, lower(*shapes, x)), log_density, -1, z, *shapes)
    above, far = log_complement(below), (below > -1e-3) & (x >= UNDERFLOW)
    if far.any():
        x, z, *shapes = (np.broadcast_to(values, far.shape)[far] for values in (x, z, *shapes))
        above[far] = _log_tail(upper(*shapes, x), log_density, 1, z, *shapes)
    return below, above


def _stirling(a: Array) -> Array:
    """What Stirling's formula leaves of log Γ(a)."""
    direct = special.gammaln(a) - (a - 0.5) * np.log(a) + a - LOG_ROOT_TWO_PI
    return np.where(a < 100, direct, (1 - (1 - 2 / (7 * a * a)) / (30 * a * a)) / (12 * a))


def _excess(z: Array) -> Array:
    """exp(z) − 1 − z."""
    return np.where(np.abs(z) < 1e-3, z * z * (1 / 2 + z * (1 / 6 + z * (1 / 24 + z / 120))), np.expm1(z) - z)


def _gamma_density(z: Array, a: Array) -> Array:
    return np.log(a) / 2 - LOG_ROOT_TWO_PI - _stirling(a) - a * _excess(z)


def _gamma_tails(z: Array, a: Array) -> Tails:
    large, modest = a > LARGE_SHAPE, np.minimum(a, LARGE_SHAPE)
    tails = _incomplete(special.gammainc, special.gammaincc, _gamma_density, modest * np.exp(z), z, modest)
    if not large.any():
        return tails
    root = np.sign(z) * np.sqrt(2 * _excess(z))
    shift = np.where(np.abs(z) < 1e-4, 1 / 3 - z / 36, np.log(np.expm1(z) / root) / root)
    normal = NORMAL.log_tails(root * np.sqrt(a) + shift / np.sqrt(a))
    return np.where(large, normal[0], tails[0]), np.where(large, normal[1], tails[1])


def _gamma_quantile(q: Array, a: Array) -> Array:
    x = special.gammaincinv(a, q)
    return np.where(x > UNDERFLOW, np.log(x / a), (np.log(q) + special.gammaln(a + 1)) / a - np.log(a))


def _beta_density(z: Array, a: Array, b: Array) -> Array:
    constant = np.log(a * b / (a + b)) / 2 - LOG_ROOT_TWO_PI - _stirling(a) - _stirling(b) + _stirling(a + b)
    return constant + a * (special.log_expit(z) + np.log1p(b / a)) + b * (special.log_expit(-z) + np.log1p(a / b))


def _beta_tails(z: Array, a: Array, b: Array) -> Tails:
    # Reflection keeps the argument below 1/2, where it has all its digits.
    left, near = z < 0, -np.abs(z)
    shapes = np.where(left, a, b), np.where(left, b, a)
    below, above = _incomplete(special.betainc, special.betaincc, _beta_density, special.expit(near), near, *shapes)
    return np.where(left, below, above), np.where(left, above, below)


def _student_density(z: Array, df: Array) -> Array:
    constant = df / 2 * np.log1p(1 / df) - 0.5 - LOG_ROOT_TWO_PI + _stirling((df + 1) / 2) - _stirling(df / 2)
    return constant - (df + 1) / 2 * np.log1p(z * z / df)


def _student_lower(z: Array, df: Array) -> Array:
    return _log_tail(special.stdtr(df, z), _student_density, -1, z, df)


def _gumbel_tails(z: Array) -> Tails:
    return np.where(z < -40, z, log_complement(-np.exp(z))), -np.exp(z)


def _lomax_upper(z: Array, c: Array) -> Array:
    return c * special.log_expit(np.log(c) - z)


NORMAL = Standard(lambda z: -z * z / 2 - LOG_ROOT_TWO_PI, _symmetric(special.log_ndtr), special.ndtri)
LOGISTIC = Standard(lambda z: 2 * special.log_expit(z) - z, _symmetric(special.log_expit), special.logit)
LAPLACE = Standard(
    lambda z: -np.abs(z) - np.log(2),
    _symmetric(lambda z: z - np.log(2)),
    lambda q: np.sign(0.5 - q) * np.log(2 * np.minimum(q, 1 - q)),
)
GUMBEL = Standard(lambda z: z - np.exp(z), _gumbel_tails, lambda q: np.log(-np.log1p(-q)))
STUDENT = Standard(_student_density, _symmetric(_student_lower), lambda q, df: special.stdtrit(df, q))
GAMMA = Standard(_gamma_density, _gamma_tails, _gamma_quantile)
BETA = Standard(
    _beta_density,
    _beta_tails,
    lambda q, a, b: np.log(special.betaincinv(a, b, q)) - np.log(special.betaincinv(b, a, 1 - q)),
)
CAUCHY = Standard(
    lambda z: -np.log(np.pi * (1 + z * z)),
    _symmetric(lambda z: np.log(np.arctan2(1, -z) / np.pi)),
    lambda q: np.tan(np.pi * (q - 0.5)),
)
UNIFORM = Standard(
    lambda z: np.where(np.abs(z - 0.5) <= 0.5 + EDGE, 0.0, -np.inf),
    lambda z: (np.log(z.clip(0, 1)), np.log1p(-z.clip(0, 1))),
    np.asarray,
)
LOMAX = Standard(
    lambda z, c: z + (c + 1) / c * _lomax_upper(z, c),
    lambda z, c: (log_complement(_lomax_upper(z, c)), _lomax_upper(z, c)),
    lambda q, c: np.log(c * np.expm1(-np.log1p(-q) / c)),
)


def _constant(value: float) -> Function:
    return lambda *_: np.float64(value)


_ZERO, _ONE = _constant(0), _constant(1)


@dataclass(frozen=True)
class Family:
    """How SciPy's parameters place a standard distribution. The functions take σ and then the shapes."""

    standard: Standard
    axis: Axis = LINEAR
    location: str | None = "loc"
    #: The parameter that is σ to the power `power`. Without one, σ is `sigma`.
    spread: str | None = "scale"
    power: int = 1
    sigma: float = 1.0
    shapes: tuple[str, ...] = ()
    #: What μ has beyond the location parameter, taken on the axis.
    drift: Function = _ZERO
    #: The z at which the density of y turns, or NaN.
    turn: Function = _ZERO
    #: The mean of y, on the axis, less μ.
    mean: Function = _ZERO
    #: At each end of the support the density is 0, finite or infinite, as this is above, at or below 0.
    exponents: tuple[Function, Function] = (_ONE, _ONE)
    #: Roughly, the standard deviation of t.
    width: Function = lambda sigma, *_: sigma
    log_concave: bool = False
    smooth: bool = True
    tuned: bool = True


def _if_finite(condition: Array, value: Array) -> Array:
    return np.where(condition, value, np.inf)


_POLE = (lambda sigma: 1 / sigma - 1, _ONE)
_WEIBULL = {
    "turn": lambda sigma: np.log1p(-sigma),
    "mean": lambda sigma: special.gammaln(1 + sigma),
    "exponents": _POLE,
    "log_concave": True,
}
_SHAPED = {"axis": LOG, "location": "scale", "spread": None, "width": lambda _, a: np.sqrt(1 / a + 1 / a**2)}

FAMILIES = {
    "norm": Family(NORMAL, log_concave=True),
    "logistic": Family(LOGISTIC, log_concave=True),
    "laplace": Family(LAPLACE, log_concave=True, smooth=False),
    "gumbel_l": Family(GUMBEL, mean=lambda sigma: -np.euler_gamma * sigma, log_concave=True),
    "gumbel_r": Family(GUMBEL.mirrored(), mean=lambda sigma: np.euler_gamma * sigma, log_concave=True),
    "t": Family(STUDENT, shapes=("df",), mean=lambda _, df: np.where(df > 1, 0, np.nan)),
    "lognorm": Family(NORMAL, LOG, "scale", "s", turn=np.negative, mean=lambda sigma: sigma**2 / 2, log_concave=True),
    "weibull_min": Family(GUMBEL, LOG, "scale", "c", -1, **_WEIBULL),
    "expon": Family(GUMBEL, LOG, "scale", None, **_WEIBULL),
    "fisk": Family(
        LOGISTIC,
        LOG,
        "scale",
        "c",
        -1,
        turn=lambda sigma: -2 * np.arctanh(sigma),
        mean=lambda sigma: _if_finite(sigma < 1, -np.log(np.sinc(sigma))),
        exponents=_POLE,
        log_concave=True,
    ),
    "gamma": Family(
        GAMMA,
        shapes=("a",),
        drift=lambda _, a: np.log(a),
        turn=lambda _, a: np.log1p(-1 / a),
        exponents=(lambda _, a: a - 1, _ONE),
        **_SHAPED,
    ),
    "beta": Family(
        BETA,
        LOGIT,
        None,
        None,
        shapes=("a", "b"),
        turn=lambda _, a, b: np.log((a - 1) / (b - 1)),
        mean=lambda _, a, b: np.log(a / b),
        exponents=(lambda _, a, b: a - 1, lambda _, a, b: b - 1),
        width=lambda _, a, b: np.sqrt(1 / a + 1 / b),
    ),
    "uniform": Family(UNIFORM, turn=_constant(0.5), mean=lambda sigma: sigma / 2, smooth=False, tuned=False),
    "cauchy": Family(CAUCHY, mean=_constant(np.nan), tuned=False),
    "rayleigh": Family(GUMBEL, LOG, "scale", None, sigma=0.5, drift=_constant(np.log(2) / 2), tuned=False, **_WEIBULL),
    "invgamma": Family(
        GAMMA.mirrored(),
        shapes=("a",),
        drift=lambda _, a: -np.log(a),
        turn=lambda _, a: -np.log1p(1 / a),
        mean=lambda _, a: _if_finite(a > 1, -np.log1p(-1 / a)),
        tuned=False,
        **_SHAPED,
    ),
    "lomax": Family(
        LOMAX,
        LOG,
        "scale",
        None,
        shapes=("c",),
        drift=lambda _, c: -np.log(c),
        turn=_constant(np.nan),
        mean=lambda _, c: _if_finite(c > 1, -np.log1p(-1 / c)),
        exponents=(_ZERO, _ONE),
        width=lambda _, c: 1 + 1 / c,
        tuned=False,
    ),
}
