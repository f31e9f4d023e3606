"""What a plot of fits shows: a curve for each fit and each distinct set of data, with their labels and colours."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from ..data.base import ImpreciseData
from ..data.convert import as_data
from ..data.intervals import Intervals
from ..descriptive.sample import counted
from .canvas import COLOURS, OTHER_COLOURS, thinned
from .data import Tint

DASHES = ("-", "--", ":", "-.")


@dataclass(frozen=True)
class Curve:
    """The distribution of the recorded values under one fit: with truncation, the mean over the rows' windows."""

    result: Any
    style: dict[str, Any]

    def cdf(self, x: Floats) -> Floats:
        low, high, shares = self._windows()
        return np.asarray((self._between(low, x[:, None]) / self._between(low, high)).clip(0, 1) @ shares)

    def pdf(self, x: Floats) -> Floats:
        low, high, shares = self._windows()
        seen = (low <= x[:, None]) & (x[:, None] <= high)
        return np.asarray(self.result.dist.pdf(x) * (seen @ (shares / self._between(low, high))))

    def bulk(self) -> Floats:
        """A low and a high quantile, within the widest window."""
        (low, high, _), dist, shares = self._windows(), self.result.dist, np.array([0.02, 0.98])
        start, probability = low.min(keepdims=True), self._between(low.min(keepdims=True), high.max(keepdims=True))
        if dist.cdf(start) < 0.5:
            return np.asarray(dist.ppf(dist.cdf(start) + shares * probability))
        return np.asarray(dist.isf(dist.sf(start) - shares * probability))

    def _between(self, low: Floats, high: Floats) -> Floats:
        """The probability, from the nearer tail so that a far window keeps its digits."""
        dist = self.result.dist
        below = dist.cdf(low)
        return np.asarray(np.where(below < 0.5, dist.cdf(high) - below, dist.sf(low) - dist.sf(high)))

    def _windows(self) -> tuple[Floats, Floats, Floats]:
        sample = self.result.problem.sample
        if not sample.window:
            return np.array([-np.inf]), np.array([np.inf]), np.ones(1)
        windows = thinned(Intervals(sample.window[0], sample.window[1], sample.weight), 1000)
        return windows.lower, windows.upper, windows.weights / windows.nobs


class Observed(NamedTuple):
    """One set of data in a plot. It needs no tint if it is the only one."""

    data: ImpreciseData
    tint: Tint | None = None


def contents(results: Any, data: Any) -> tuple[list[Curve], list[Observed]]:
    """The curves, and the distinct sets of data beneath them."""
    labels = list(map(str, results)) if isinstance(results, Mapping) else None
    fits = list(results.values() if isinstance(results, Mapping) else results if np.iterable(results) else [results])
    if not fits or not all(hasattr(fit, "problem") and not fit.family.predictors for fit in fits):
        raise TypeError("Give the results of one or more distribution fits; to draw data alone, use `plot_data`.")
    # Each fit's set of data is known by the first fit that has it, and then numbered.
    owners = [next(at for at, one in enumerate(fits) if data is not None or _same(one.data, fit.data)) for fit in fits]
    firsts = list(dict.fromkeys(owners))
    owners = [firsts.index(owner) for owner in owners]
    names = [labels[at] if labels else f"sample {number + 1}" for number, at in enumerate(firsts)]
    labels, colours = labels or _labels(fits, owners), _colours([fit.method for fit in fits], owners)
    # Dashes tell apart curves of one colour, and also those of one method on the same data, which lie close together.
    varied, curves = any(owners) or len({fit.method for fit in fits}) > 1, []
    for at, (fit, label, colour) in enumerate(zip(fits, labels, colours, strict=True)):
        dashes = DASHES[(colours[:at].count(colour) if varied else at) % len(DASHES)]
        label += ", as truncated" * bool(fit.problem.sample.window)
        curves.append(Curve(fit, {"label": label, "color": colour, "linestyle": dashes}))
    if not any(owners):
        return curves, [Observed(counted(as_data(fits[0].data if data is None else data)))]
    return curves, [
        Observed(counted(fits[at].data), Tint(name, colours[at])) for name, at in zip(names, firsts, strict=True)
    ]


def _labels(fits: list[Any], owners: list[int]) -> list[str]:
    """Each fit by what sets it apart from the others. `owners` numbers their sets of data."""
    names = [(f"sample {owner + 1}", fit.method, fit.family.name) for fit, owner in zip(fits, owners, strict=True)]
    varies = [len(set(column)) > 1 for column in zip(*names, strict=True)] if len(fits) > 1 else [False, True, True]
    return [", ".join(compress(one, varies)) or f"fit {at + 1}" for at, one in enumerate(names)]


def _colours(methods: list[str], owners: list[int]) -> list[str]:
    """By method, unless that would leave them all alike, or give two sets of data the same colour."""
    kinds = len(set(methods))
    if (kinds > 1 or len(methods) == 1) and len(set(zip(methods, owners, strict=True))) == kinds:
        return [COLOURS[method] for method in methods]
    numbers = owners if any(owners) else range(len(owners))
    return [OTHER_COLOURS[number % len(OTHER_COLOURS)] for number in numbers]


def _same(first: ImpreciseData, second: ImpreciseData) -> bool:
    return first is second or first.to_frame().equals(second.to_frame())
