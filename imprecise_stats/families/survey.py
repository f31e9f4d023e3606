"""What a grid tells of a density known only by its values: turning points, rough quantiles and tail probabilities."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ..arrays import Floats

_STEPS = np.linspace(-1, 1, 161)
_REACH = 2 * np.sinh(3.2 * _STEPS)
_LINE = np.sinh(3 * np.sinh(2.4 * _STEPS))
_EVEN, _ZOOM = np.linspace(0, 1, 96), np.linspace(0, 1, 49)
_NODES, _WEIGHTS = (np.polynomial.legendre.leggauss(8) + np.array([[1], [0]])) / 2


class Survey:
    """The log density on a grid over all but the far tails: first by orders of magnitude, then evenly on the bulk."""

    def __init__(self, logpdf: Callable[[Floats], Floats], support: tuple[float, float]) -> None:
        self._logpdf, self._support = logpdf, support
        low, high = support
        if np.isfinite(low) and np.isfinite(high):
            z = low + (high - low) / (1 + np.exp(-_REACH))
        elif np.isfinite(low) or np.isfinite(high):
            z = low + np.exp(_REACH) if np.isfinite(low) else high - np.exp(-_REACH)
        else:
            z = _LINE
        heights = logpdf(z)
        weight = heights + np.log(_spacing(z))
        weight[~np.isfinite(weight)] = -np.inf
        wide, bulk = ((weight >= weight.max() - drop).nonzero()[0] for drop in (40, 8))
        start, stop = z[max(bulk[0] - 1, 0)], z[min(bulk[-1] + 1, len(z) - 1)]
        even = start + (stop - start) * _EVEN
        # Towards a finite end the grid stays, since a peak there can be high and yet hold little mass.
        kept = slice(0 if np.isfinite(low) else max(wide[0] - 1, 0), None if np.isfinite(high) else wide[-1] + 2)
        self._z, first = np.unique(np.concatenate([z[kept], even]), return_index=True)
        self._heights = np.concatenate([heights[kept], logpdf(even)])[first]

    def quantiles(self, q: Floats) -> Floats:
        """Good enough to start from; SciPy's own can take seconds."""
        top = self._heights[np.isfinite(self._heights)].max(initial=-np.inf)
        mass = np.nan_to_num(np.exp(self._heights - top) * _spacing(self._z), posinf=0)
        return np.asarray(np.interp(q, (mass.cumsum() - mass / 2) / mass.sum(), self._z))

    def turning_points(self, sign: int) -> list[float]:
        """The local maxima of `sign` times the log density, each narrowed down from the grid."""
        change = sign * np.diff(self._heights)
        moving = (np.abs(change) > 1e-11).nonzero()[0]
        turns = ((change[moving[:-1]] > 0) & (change[moving[1:]] < 0)).nonzero()[0]
        z = self._z
        return [self._narrowed(z[moving[at]], z[moving[at] + 1], z[moving[at + 1] + 1], sign) for at in turns]

    def tail(self, z: Floats, side: int) -> Floats:
        """The probability below (`side` −1) or above (1) each value inside the support."""
        grid, totals = (self._z, self._totals[0]) if side < 0 else (self._z[::-1], self._totals[1])
        passed = np.searchsorted(-side * grid, -side * z) - 1
        value = totals[passed] + self._area(grid[passed], z)
        if (beyond := passed < 0).any():
            value[beyond] = self._end(z[beyond], side)
        far = passed == len(grid) - 1
        value[far] = 1 - self._end(z[far], -side)
        return np.asarray(value)

    @cached_property
    def _totals(self) -> tuple[Floats, Floats]:
        areas = self._area(self._z[:-1], self._z[1:])
        first, last = self._end(self._z[:1], -1), self._end(self._z[-1:], 1)
        return np.r_[first, areas].cumsum(), np.r_[last, areas[::-1]].cumsum()

    def _density(self, z: Floats) -> Floats:
        return np.exp(self._logpdf(z.ravel())).reshape(z.shape)

    def _area(self, start: Floats, stop: Floats) -> Floats:
        return np.asarray(_WEIGHTS @ self._density(start + (stop - start) * _NODES[:, None]) * np.abs(stop - start))

    def _end(self, z: Floats, side: int) -> Floats:
        """The little that lies beyond the grid, taking the density there for a power of the distance."""
        end = self._support[side > 0]
        origin, factor = (end, 0.5) if np.isfinite(end) else (self._z[len(self._z) // 2], 2.0)
        here, farther = self._density(np.array([z, origin + (z - origin) * factor]))
        power = np.log(farther / here) / np.log(factor)
        return np.asarray(np.nan_to_num(here * np.abs((z - origin) / (power + 1)), posinf=0))

    def _narrowed(self, low: float, best: float, high: float, sign: int) -> float:
        for _ in range(11):
            # The best point so far stays on the grid: a pole or a zero of the density may sit exactly on it.
            grid = np.append(low + (high - low) * _ZOOM, best)
            values = sign * self._logpdf(grid)
            best, step = grid[values.argmax()], (high - low) / (len(_ZOOM) - 1)
            low, high = max(best - step, low), min(best + step, high)
            if not values.max() - values.min() > 1e-10:
                break
        return float(best)


def _spacing(z: Floats) -> Floats:
    padded = np.concatenate([z[:1], z, z[-1:]])
    return np.asarray((padded[2:] - padded[:-2]) / 2)
