"""A quantity's estimate with its confidence limits."""

import math
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from .covariance import IRREGULAR
from .profile import Profile, Statistic, Summit, likelihood_root, modified_root, subgradient
from .quantities import Quantity

STATISTICS: dict[str, dict[str, Statistic | None]] = {
    "likelihood": {"modified": modified_root, "profile": likelihood_root, "wald": None},
    "other": {"score": subgradient, "wald": None},
}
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


@np.errstate(all="ignore")
def confidence_limits(summit: Summit, quantity: Quantity, alpha: float, kind: str, side: str = "both") -> Limits:
    """A single `side` is for a quantity that rises with its working scale, as all but some parameters do."""
    criterion, level = summit.objective.criterion, -float(special.ndtri(tail_rate(alpha, side)))
    choices = STATISTICS["other" if criterion.linear else "likelihood"]
    if kind != "auto" and kind not in choices:
        raise ValueError(
            f"`limits` is {kind!r}; for a {criterion.name} fit give one of {', '.join(map(repr, choices))}."
        )
    statistic = choices[next(iter(choices)) if kind == "auto" else kind]
    ways = [way for way, name in [(-1, "lower"), (1, "upper")] if name in SIDES[side]]
    centre, gradient, _ = quantity.expand(summit.theta)
    if not math.isfinite(centre + gradient.sum()):
        # Only beyond a limit that no parameter moves is such a value certain.
        certain = summit.law.family.tuned is not None and quantity.outward(centre) in (0, 1)
        ends = {way: centre for way in ways if certain}
    elif statistic is None or (kind == "auto" and _parabolic(summit, quantity, level)):
        error = float(np.sqrt(gradient @ summit.covariance.matrix @ gradient))
        ends = {way: centre + way * level * error for way in ways}
    elif summit.covariance.reason == IRREGULAR and summit.law.family.tuned is None:
        ends = dict.fromkeys(ways, math.nan)
    else:
        profile = Profile(summit, quantity)
        # The margin keeps a limit that is on a kink from missing it by rounding.
        ends = {way: profile.limit(statistic, level, way) + way * 1e-9 * profile.error for way in ways}
    lower, upper = sorted(quantity.outward(ends.get(way, way * math.inf)) for way in (-1, 1))
    return Limits(quantity.outward(centre), lower, upper)


def _parabolic(summit: Summit, quantity: Quantity, level: float) -> bool:
    """Whether Wald's limits are as good as any, as with a million well-spread rows but not a million non-detects."""
    if len(summit.objective.sample) < MANY_ROWS or summit.covariance.reason:
        return False
    centre, gradient, _ = quantity.expand(summit.theta)
    step = summit.covariance.matrix @ gradient
    error = math.sqrt(gradient @ step)
    step *= level / error
    ahead, behind = (summit.expansion.value - summit.objective.value(summit.theta + way) for way in (step, -step))
    straight = abs(quantity.working(summit.theta + step) - centre - level * error) < 0.02 * error
    return straight and abs(ahead - behind) < (0.1 if summit.objective.criterion.linear else 0.02) * (ahead + behind)
