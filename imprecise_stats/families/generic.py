"""Any continuous SciPy family as a standard law.

It calls the hooks that `rv_continuous` documents for subclasses (`_logpdf`, `_cdf` and so on), because the public
methods spend far longer checking their arguments than computing, on the few hundred values of a typical fit.
"""

import warnings
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Floats
from .standard import Standard

_STEPS = np.linspace(-1, 1, 193)
_ZOOM = np.linspace(0, 1, 49)


class ScipyStandard(Standard):
    """A SciPy family at given shapes, with `loc=0` and `scale=1`."""

    def __init__(self, law: Any, shapes: tuple[float, ...]) -> None:
        self.law, self.shapes = law, shapes
        self._arguments = [np.array([shape]) for shape in shapes]
        self.valid = bool(np.all(law._argcheck(*self._arguments)))
        low, high = law._get_support(*self._arguments) if self.valid else (np.nan, np.nan)
        self.support: tuple[float, float] = (np.asarray(low, float).item(), np.asarray(high, float).item())
        self.unimodal = False
        if self._defines("_cdf") and not self._defines("_sf"):
            self.least_tail = 1e-9  # SciPy then takes 1 − cdf.

    def logpdf(self, z: Floats) -> Floats:
        value = self._inside("_logpdf", z, -np.inf, -np.inf)
        for end, inward in zip(self.support, (1, -1), strict=True):
            if np.isfinite(end) and (at := z == end).any():
                value[at] = self._limit(end, inward)
        return np.fmax(value, -np.inf)

    def cdf(self, z: Floats) -> Floats:
        return self._inside("_cdf", z, 0.0, 1.0) if self._defines("_cdf") else self._integrated(z, 1)

    def sf(self, z: Floats) -> Floats:
        return self._inside("_sf", z, 1.0, 0.0) if self._defines("_cdf") else self._integrated(z, -1)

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

    def rough_quantiles(self, q: Floats) -> Floats:
        """Quantiles good enough to start from; SciPy's own can take seconds."""
        z, heights = self._survey
        mass = np.exp(heights - heights[np.isfinite(heights)].max(initial=-np.inf)) * np.gradient(z)
        mass = np.nan_to_num(mass, posinf=0)
        return np.asarray(np.interp(q, (mass.cumsum() - mass / 2) / mass.sum(), z))

    @cached_property
    def _mean(self) -> float:
        with warnings.catch_warnings(action="ignore"):
            return float(self.law.mean(*self.shapes))

    @cached_property
    def _peaks(self) -> list[float]:
        return [*self._turning(1), *filter(np.isfinite, self.support)]

    @cached_property
    def _troughs(self) -> list[float]:
        return self._turning(-1)

    @cached_property
    def _survey(self) -> tuple[Floats, Floats]:
        """The log density on a grid over all but the far tails: first by orders of magnitude, then evenly."""
        low, high = self.support
        if np.isfinite(low) and np.isfinite(high):
            z = low + (high - low) / (1 + np.exp(-2 * np.sinh(3.2 * _STEPS)))
        elif np.isfinite(low) or np.isfinite(high):
            reach = np.exp(2 * np.sinh(3.2 * _STEPS))
            z = low + reach if np.isfinite(low) else high - reach[::-1]
        else:
            z = np.sinh(3 * np.sinh(2.4 * _STEPS))
        heights = self.logpdf(z)
        weight = np.nan_to_num(heights + np.log(np.gradient(z)), nan=-np.inf, posinf=-np.inf, neginf=-np.inf)
        wide, bulk = (np.flatnonzero(weight >= weight.max() - drop) for drop in (40, 8))
        even = np.linspace(z[max(bulk[0] - 1, 0)], z[min(bulk[-1] + 1, len(z) - 1)], 128)
        # Towards a finite end the grid stays, since a peak there can be high and yet hold little mass.
        kept = slice(0 if np.isfinite(low) else max(wide[0] - 1, 0), None if np.isfinite(high) else wide[-1] + 2)
        z, first = np.unique(np.concatenate([z[kept], even]), return_index=True)
        return z, np.concatenate([heights[kept], self.logpdf(even)])[first]

    def _turning(self, sign: int) -> list[float]:
        """The local maxima of `sign` times the log density, each narrowed down from the survey."""
        z, heights = self._survey
        change = sign * np.diff(heights)
        moving = np.flatnonzero(np.abs(change) > 1e-11)
        turns = np.flatnonzero((change[moving[:-1]] > 0) & (change[moving[1:]] < 0))
        if not len(turns):
            return []
        low, high, each = z[moving[turns]], z[moving[turns + 1] + 1], np.arange(len(turns))
        best = z[moving[turns] + 1]
        for _ in range(11):
            # The best point so far stays on the grid: a pole or a zero of the density may sit exactly on it.
            grid = np.sort(np.column_stack([low[:, None] + (high - low)[:, None] * _ZOOM, best]))
            values = sign * self.logpdf(grid.ravel()).reshape(grid.shape)
            top = values.argmax(axis=1)
            best, step = grid[each, top], (high - low) / (len(_ZOOM) - 1)
            low, high = np.maximum(best - step, low), np.minimum(best + step, high)
            if not (np.ptp(values, axis=1) > 1e-10).any():
                break
        return [float(point) for point in best]

    def _defines(self, hook: str) -> bool:
        return not getattr(type(self.law), hook).__qualname__.startswith("rv_continuous.")

    def _call(self, hook: str, z: Floats) -> Floats:
        # A search tries wild shapes, at which SciPy's special functions warn or overflow; such a point just loses.
        with warnings.catch_warnings(action="ignore"):
            try:
                return np.asarray(getattr(self.law, hook)(z, *self._arguments), float) + np.zeros_like(z)
            except OverflowError:
                return np.full_like(z, np.nan)

    def _inside(self, hook: str, z: Floats, below: float, above: float) -> Floats:
        inside = (z > self.support[0]) & (z < self.support[1])
        if len(z) and inside.all():
            return self._call(hook, z)
        value = np.where(z <= self.support[0], below, np.where(z >= self.support[1], above, np.nan))
        if inside.any():
            value[inside] = self._call(hook, z[inside])
        return value

    def _limit(self, end: float, inward: int) -> float:
        """The log density's limit at an end of the support, where SciPy reports many a pole as a zero."""
        gaps = np.array([1e-30, 1e-60] if end == 0 else [1e-13 * abs(end), 1e-15 * abs(end)])
        near, nearer = self._call("_logpdf", end + inward * gaps)
        return float(nearer if abs(nearer - near) < 1e-9 else np.inf if nearer > near else -np.inf)

    def _integrated(self, z: Floats, side: int) -> Floats:
        """A tail probability from the density alone: all the gaps between the values are integrated in one call."""
        from scipy.integrate import tanhsinh

        landmarks = [*self.support, *self.rough_quantiles(np.array([0.01, 0.2, 0.5, 0.8, 0.99]))]
        edges, position = np.unique(np.concatenate([np.clip(z, *self.support), landmarks]), return_inverse=True)

        def density(x: Floats) -> Floats:
            return np.exp(self.logpdf(x.ravel())).reshape(x.shape)

        areas = np.nan_to_num(tanhsinh(density, edges[:-1], edges[1:], maxlevel=5, rtol=1e-13).integral)
        return np.asarray(np.concatenate([[0], areas[::side].cumsum()])[::side][position[: len(z)]])
