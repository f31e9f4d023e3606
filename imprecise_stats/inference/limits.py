"""A quantity's estimate with its confidence limits."""

import math
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from ..likelihood.criteria import Criterion
from .covariance import IRREGULAR
from .optimum import Optimum
from .profile import MANY_PARAMETERS, Profile
from .quantities import Quantity
from .statistics import Influence, Test, modified_test, profile_test, sandwich_test, score_test

Tester = Callable[[Optimum, Quantity, float], Test]

#: For likelihoods and for other criteria, the test that each value of `limits` inverts. Wald's needs no search.
_OF_LIKELIHOODS: dict[str, Tester | None] = {
    "auto": modified_test,
    "modified": modified_test,
    "profile": profile_test,
    "wald": None,
}
_OF_OTHERS: dict[str, Tester | None] = {"auto": sandwich_test, "score": score_test, "wald": None}
UNSETTLED = "The solver could not follow the profile as far as this limit. The bootstrap needs no profile."
UNDEFINED = "The fitted distribution has no such quantity, as when both its tails are too heavy for a mean."
SIDES = {"both": ("lower", "upper"), "lower": ("lower",), "upper": ("upper",)}
#: From this many distinct rows on, the profile is not traced where one look shows it to be a parabola.
MANY_ROWS = 50_000


class _Triple(NamedTuple):
    value: float
    lower: float
    upper: float


class Limits(_Triple):
    """An estimate with confidence limits. It unpacks as (value, lower, upper).

    Attributes
    ----------
    value, lower, upper : float
        A limit that the data do not set, or that was not asked for, is the end of the quantity's own range. One that
        cannot be given is NaN.
    reason : str
        Why a limit is NaN. Otherwise it is empty.
    """

    reason = ""

    def __new__(cls, value: float, lower: float, upper: float, reason: str = "") -> Self:
        limits = super().__new__(cls, value, lower, upper)
        limits.reason = reason
        return limits

    def __repr__(self) -> str:
        return super().__repr__()[:-1] + f", reason={self.reason!r})" if self.reason else super().__repr__()


def tail_rate(alpha: float, side: str = "both") -> float:
    """The probability with which each limit may fail."""
    if side not in tuple(SIDES):
        raise ValueError(f"`side` is {side!r}; give 'both', 'upper' or 'lower'.")
    count = len(SIDES[side])
    if not 0 < alpha < count / 2:
        raise ValueError(f"`alpha` is {alpha}; give the error rate, between 0 and {count / 2:g}: 0.05 for 95% limits.")
    return alpha / count


def check_kind(kind: str, criterion: Criterion) -> Tester | None:
    choices = _OF_OTHERS if criterion.linear else _OF_LIKELIHOODS
    if kind not in tuple(choices):
        raise ValueError(
            f"`limits` is {kind!r}; for a {criterion.name} fit give one of {', '.join(map(repr, choices))}."
        )
    return choices[kind]


@np.errstate(all="ignore")
def confidence_limits(
    optimum: Optimum, quantity: Quantity, alpha: float, kind: str, side: str = "both", tester: Tester | None = None
) -> Limits:
    """A single `side` is for a quantity that rises with its working scale, as all but some parameters do.

    `tester` takes the place of the test that `kind` names.
    """
    tail, tester = tail_rate(alpha, side), tester or check_kind(kind, optimum.objective.criterion)
    centre, gradient, _ = quantity.expand(optimum.theta)
    if math.isnan(centre):
        return Limits(math.nan, math.nan, math.nan, UNDEFINED)
    if not math.isfinite(centre + gradient.sum()):
        # Only beyond a limit that no parameter moves is such a value certain.
        certain = optimum.law.family.tuned is not None and quantity.outward(centre) in (0, 1)
        return _limits(quantity, centre, side, lambda way: centre if certain else way * math.inf)
    level, reason = -float(special.ndtri(tail)), optimum.covariance.reason or ""
    error = float(np.sqrt(np.abs(gradient @ optimum.covariance.matrix @ gradient)))
    if tester is None or (kind == "auto" and _parabolic(optimum, quantity, level)):
        return _limits(quantity, centre, side, lambda way: centre + way * level * error, reason)
    if reason == IRREGULAR and optimum.law.family.tuned is None:
        return Limits(quantity.outward(centre), math.nan, math.nan, reason)
    many = tester is sandwich_test and len(gradient) >= MANY_PARAMETERS
    if many and (influence := Influence.of(optimum, gradient)):
        # Each point of a profile would cost a fit.
        reach = -float(special.stdtrit(influence.df, tail)) * math.sqrt(influence.variance)
        return _limits(quantity, centre, side, lambda way: centre + way * reach)
    return inverted(optimum, quantity, tester(optimum, quantity, tail), side)


def inverted(optimum: Optimum, quantity: Quantity, test: Test, side: str) -> Limits:
    """The limits of the values that a test does not reject."""
    profile = Profile(optimum, quantity)
    return _limits(quantity, profile.centre, side, lambda way: profile.limit(*test, way), UNSETTLED)


def _limits(quantity: Quantity, centre: float, side: str, end: Callable[[int], float], reason: str = "") -> Limits:
    """From the working value of the limit each way. `reason` is given if one is NaN."""
    ends = [end(way) if name in SIDES[side] else way * math.inf for way, name in [(-1, "lower"), (1, "upper")]]
    rising = quantity.outward(-math.inf) < quantity.outward(math.inf)
    lower, upper = (quantity.outward(x) for x in (ends if rising else ends[::-1]))
    return Limits(quantity.outward(centre), lower, upper, reason if math.isnan(lower) or math.isnan(upper) else "")


def _parabolic(optimum: Optimum, quantity: Quantity, level: float) -> bool:
    """Whether Wald's limits are as good as any, as with a million well-spread rows but not a million non-detects."""
    objective = optimum.objective
    if len(objective.sample) < MANY_ROWS or optimum.covariance.reason:
        return False
    centre, gradient, _ = quantity.expand(optimum.theta)
    step = optimum.covariance.matrix @ gradient
    error = math.sqrt(abs(gradient @ step))
    step *= level / np.float64(error)
    ahead, behind = (optimum.expansion.value - objective.value(optimum.theta + way) for way in (step, -step))
    if not abs(ahead - behind) < (0.1 if objective.criterion.linear else 0.02) * (ahead + behind):
        return False
    return abs(quantity.working(optimum.theta + step) - centre - level * error) < 0.02 * error
