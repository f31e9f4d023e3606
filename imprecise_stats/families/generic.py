"""Any continuous SciPy family as a standard law.

It calls the hooks that `rv_continuous` documents for subclasses (`_logpdf`, `_cdf` and so on), because the public
methods spend far longer checking their arguments than computing, on the few hundred values of a typical fit.
"""

import warnings
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..arrays import Floats
from .standard import Standard
from .survey import Survey
from .tails import mean_diverges

#: SciPy integrates these families' densities anew for each value, which takes a thousand times as long as a table.
_TABULATED = ("genhyperbolic", "geninvgauss")


class ScipyStandard(Standard):
    """A SciPy family at given shapes, with `loc=0` and `scale=1`."""

    # Many families take a tail as 1 minus something, by default or in their own `_sf` or `_cdf`.
    least_tail = 1e-7
    tail_error = 1e-12

    def __init__(self, law: Any, shapes: tuple[float, ...]) -> None:
        self.law, self.shapes = law, shapes
        self._arguments = [np.array([shape]) for shape in shapes]
        ends = law._get_support(*self._arguments) if np.all(law._argcheck(*self._arguments)) else (np.nan, np.nan)
        low, high = (float(np.asarray(end).item()) for end in ends)
        # At wild shapes the two ends can round to the same number.
        self.valid = low < high
        self.support = (low, high) if self.valid else (np.nan, np.nan)
        self.unimodal = False
        self._tabulated = type(law)._cdf.__qualname__ == "rv_continuous._cdf" or law.name in _TABULATED

    def logpdf(self, z: Floats) -> Floats:
        value = self._inside(partial(self._call, "_logpdf"), z, -np.inf, -np.inf)
        if (poles := value == np.inf).any() and np.ptp(z[poles]) > 1e-6:
            value[:] = -np.inf  # That is no pole: SciPy's normalising constant has underflowed at these shapes.
        for end, inward in zip(self.support, (1, -1), strict=True):
            if np.isfinite(end) and (at := z == end).any():
                value[at] = self._limit(end, inward)
        return np.fmax(value, -np.inf)

    def cdf(self, z: Floats) -> Floats:
        return self._inside(
            partial(self.survey.tail, side=-1) if self._tabulated else partial(self._call, "_cdf"), z, 0, 1
        )

    def sf(self, z: Floats) -> Floats:
        return self._inside(
            partial(self.survey.tail, side=1) if self._tabulated else partial(self._call, "_sf"), z, 1, 0
        )

    def ppf(self, q: Floats) -> Floats:
        return self._call("_ppf", q)

    def slopes(self, z: Floats) -> tuple[Floats, Floats]:
        step = 1e-5 * np.minimum(1 + np.abs(z), np.minimum(z - self.support[0], self.support[1] - z))
        before, here, after = self.logpdf(np.concatenate([z - step, z, z + step])).reshape(3, -1)
        return (after - before) / (2 * step), (after - 2 * here + before) / step**2

    def peaks(self, tilt: float) -> list[float]:
        return self._peaks

    def at_mean(self, tilt: float) -> float:
        return self._mean

    def troughs(self) -> list[float]:
        return self._troughs

    def overflows(self, z: Floats) -> bool:
        """Whether SciPy's formula for the density overflows or underflows at any of these values."""
        try:
            with np.errstate(over="raise", under="raise"):
                self.logpdf(z)
        except FloatingPointError:
            return True
        return False

    def loses_tail(self, z: Floats) -> bool:
        """Whether an overflow has cut off a tail before these values. SciPy then moves its probability inwards."""
        if not self.overflows(z):
            return False
        for end in z[self.logpdf(z) == -np.inf]:
            last = median = self.survey.quantiles(np.array([0.5]))
            for _ in range(6):
                grid = np.linspace(last, end, 49).ravel()
                at = max(int(np.argmin(self.logpdf(grid) > -np.inf)), 1)
                last, end = grid[at - 1 : at], grid[at]
            if (self.sf if end > median else self.cdf)(last)[0] > self.least_tail:
                return True
        return False

    @cached_property
    def survey(self) -> Survey:
        return Survey(self.logpdf, self.support)

    @cached_property
    def _mean(self) -> float:
        # SciPy's formula for a mean often goes on giving numbers at shapes where there is none.
        sides = [side for side, end in zip((-1, 1), self.support, strict=True) if np.isinf(end)]
        if divergent := [side * np.inf for side in sides if mean_diverges(self.logpdf, side)]:
            return sum(divergent)
        with warnings.catch_warnings(action="ignore"):
            return float(self.law.mean(*self.shapes))

    @cached_property
    def _peaks(self) -> list[float]:
        return [*self.survey.turning_points(1), *filter(np.isfinite, self.support)]

    @cached_property
    def _troughs(self) -> list[float]:
        return self.survey.turning_points(-1)

    def _call(self, hook: str, z: Floats) -> Floats:
        # A search tries wild shapes, at which SciPy's functions warn, overflow or never end; such a point just loses.
        with warnings.catch_warnings(action="ignore"):
            try:
                return np.asarray(getattr(self.law, hook)(z, *self._arguments) + np.zeros_like(z), float)
            except (OverflowError, RecursionError):
                return np.full_like(z, np.nan)

    def _inside(self, function: Callable[[Floats], Floats], z: Floats, below: float, above: float) -> Floats:
        inside = (z > self.support[0]) & (z < self.support[1])
        if len(z) and inside.all():
            return function(z)
        value = np.where(z <= self.support[0], below, np.where(z >= self.support[1], above, np.nan))
        if inside.any():
            value[inside] = function(z[inside])
        return value

    def _limit(self, end: float, inward: int) -> float:
        """The log density's limit at an end of the support, where SciPy reports many a pole as a zero."""
        gaps = np.array([1e-15, 1e-30, 1e-60]) if end == 0 else np.array([1e-11, 1e-13, 1e-15]) * abs(end)
        far, near, nearer = self._call("_logpdf", end + inward * gaps)
        # Towards a pole or a zero the changes keep their size. Towards a finite limit they die away, however steep.
        settles = abs(nearer - near) < np.fmax(1e-9, 0.1 * abs(near - far))
        return float(nearer if settles else np.inf if nearer > near else -np.inf)
