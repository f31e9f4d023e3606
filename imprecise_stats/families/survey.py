"""What a grid tells of a density known only by its values: turning points, rough quantiles and tail probabilities."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ..arrays import Floats, Indices

#: Points in increasing order, and the log density at each.
Grid = tuple[Floats, Floats]

_STEPS = np.linspace(-1, 1, 161)
_REACH = 2 * np.sinh(3.2 * _STEPS)
_LINE = np.sinh(3 * np.sinh(2.4 * _STEPS))
#: Further e-folds of distance from a finite end, for shapes that put the bulk beyond `_REACH`.
_FARTHER = np.arange(25.0, 300.0)
#: The falls in log mass that bound the bulk of a distribution, and all of it that matters.
_BULK, _WHOLE = 8.0, 40.0
#: A smaller change of the log density across a cell may be rounding, and sets no standard for its neighbours.
_LEAST_CHANGE = 1e-6
_EVEN, _ZOOM = np.linspace(0, 1, 96), np.linspace(0, 1, 49)
_NODES, _WEIGHTS = (np.polynomial.legendre.leggauss(8) + np.array([[1], [0]])) / 2


class Survey:
    """The log density on a grid over all but the far tails: first by orders of magnitude, then evenly on the bulk."""

    def __init__(self, logpdf: Callable[[Floats], Floats], support: tuple[float, float]) -> None:
        self._logpdf, self._support = logpdf, support
        z, heights = self._coarse()
        wide = _within(z, heights, _WHOLE)
        # Towards a finite end the grid stays, since a peak there can be high and yet hold little mass.
        low, high = np.isfinite(support)
        kept = slice(0 if low else max(wide[0] - 1, 0), None if high else wide[-1] + 2)
        grids = [(z[kept], heights[kept])]
        # At extreme shapes the whole bulk lies between a few points, and one even grid does not resolve it.
        for _ in range(8):
            bulk = _within(z, heights, _BULK)
            start, stop = z[max(bulk[0] - 1, 0)], z[min(bulk[-1] + 1, len(z) - 1)]
            z = start + (stop - start) * _EVEN
            grids.append((z, heights := logpdf(z)))
            if len(bulk) > 3:
                break
        self._z, self._heights = _merged(grids)

    def quantiles(self, q: Floats) -> Floats:
        """Good enough to start from; SciPy's own can take seconds."""
        top = self._heights[np.isfinite(self._heights)].max(initial=-np.inf)
        mass = np.nan_to_num(np.exp(self._heights - top) * _spacing(self._z), posinf=0)
        return np.asarray(np.interp(q, (mass.cumsum() - mass / 2) / mass.sum(), self._z))

    def turning_points(self, sign: int) -> list[float]:
        """The local maxima of `sign` times the log density, each narrowed down from the grid."""
        z, heights = self._without_jumps
        change = sign * np.diff(heights)
        moving = (np.abs(change) > 1e-11).nonzero()[0]
        turns = ((change[moving[:-1]] > 0) & (change[moving[1:]] < 0)).nonzero()[0]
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

    def _coarse(self) -> Grid:
        low, high = self._support
        if np.isfinite(low) == np.isfinite(high):
            z = low + (high - low) / (1 + np.exp(-_REACH)) if np.isfinite(low) else _LINE
            return z, self._logpdf(z)
        for reach in (_REACH, np.r_[-_FARTHER[::-1], _REACH, _FARTHER]):
            z = low + np.exp(reach) if np.isfinite(low) else high - np.exp(-reach)
            bulk = _within(z, heights := self._logpdf(z), _BULK)
            if bulk[0] > 0 and bulk[-1] < len(z) - 1:
                break
        return z, heights

    @cached_property
    def _without_jumps(self) -> Grid:
        """The grid, finer in each cell much flatter than both its neighbours, where a jump may hide a peak."""
        z, heights = self._z, self._heights
        for _ in range(2):
            change, width = np.diff(heights), np.diff(z)
            slope, real = change / width, np.abs(change) > _LEAST_CHANGE
            shares = slope[1:-1] / np.array([slope[:-2], slope[2:]])
            cells = 1 + np.flatnonzero(((shares > 0) & (shares < 0.9)).all(axis=0) & real[:-2] & real[2:])
            if not len(cells):
                break
            more = (z[cells] + width[cells] * _ZOOM[1:-1, None]).ravel()
            z, heights = _merged([(z, heights), (more, self._logpdf(more))])
        return z, heights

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


def _merged(grids: list[Grid]) -> Grid:
    z, first = np.unique(np.concatenate([z for z, _ in grids]), return_index=True)
    return z, np.concatenate([heights for _, heights in grids])[first]


def _within(z: Floats, heights: Floats, fall: float) -> Indices:
    """The points whose cells hold a log mass within `fall` of the greatest."""
    mass = heights + np.log(_spacing(z))
    mass[~np.isfinite(mass)] = -np.inf
    return np.flatnonzero(mass >= mass.max() - fall)


def _spacing(z: Floats) -> Floats:
    padded = np.concatenate([z[:1], z, z[-1:]])
    return np.asarray((padded[2:] - padded[:-2]) / 2)
