"""Turnbull's estimate: the distribution, of any shape, under which the intervals are most likely."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, as_floats, frozen
from ..data.convert import as_data
from ..data.intervals import Intervals
from ..solvers.runs import Runs
from ..solvers.turnbull import TOLERANCE, maximise_masses

if TYPE_CHECKING:
    import pandas as pd


class Bounds(NamedTuple):
    """The least and the largest value over every way to place each mass within its set. Not confidence limits."""

    lower: Any
    upper: Any


@dataclass(frozen=True, eq=False, repr=False)
class TurnbullEstimate:
    """Masses on disjoint sets. The data does not say where each mass lies within its set.

    Attributes
    ----------
    lower, upper, mass : ndarray
        The sets with positive mass, in order. Each is (lower, upper], or one point where the two are equal.
    llf : float
        The sum over observations of the log of their mass.
    gap : float
        A bound on the distance of `llf` from its maximum, at most 1e-10 × `nobs`.
    nobs : float
    """

    lower: Floats
    upper: Floats
    mass: Floats
    llf: float
    gap: float
    nobs: float

    def cdf(self, x: ArrayLike) -> Bounds:
        """Bounds on the probability of a value at most `x`. They differ only inside a set."""
        at, running = _points(x, "x"), self._running()
        whole = np.searchsorted(self.upper, at, "right")
        return Bounds(running[whole], running[np.maximum(whole, np.searchsorted(self.lower, at))])

    def quantile(self, q: ArrayLike) -> Bounds:
        """The ends of the set in which the distribution function reaches `q`."""
        levels = _points(q, "q")
        if (outside := (levels < 0) | (levels > 1)).any():
            raise ValueError(f"`q` holds {levels[outside].flat[0]:g}; give a share from 0 to 1, such as 0.95.")
        reached = np.searchsorted(self._running()[1:], levels - TOLERANCE)
        return Bounds(self.lower[reached], self.upper[reached])

    def to_frame(self) -> pd.DataFrame:
        """A row for each set, with its mass and the distribution function at its upper end."""
        import pandas as pd

        return pd.DataFrame({"lower": self.lower, "upper": self.upper, "mass": self.mass, "cdf": self._running()[1:]})

    def _running(self) -> Floats:
        running = np.cumulative_sum(self.mass, include_initial=True)
        return np.asarray(running / running[-1])

    def __repr__(self) -> str:
        return f"TurnbullEstimate(sets={len(self.mass)}, nobs={self.nobs:.10g}, llf={self.llf:.10g})"


def npmle(data: Any) -> TurnbullEstimate:
    """Turnbull's nonparametric maximum-likelihood estimate of the distribution behind censored values.

    Parameters
    ----------
    data : Intervals
        A row is read as (lower, upper], or as an exact value where its bounds are equal.

    Examples
    --------
    >>> estimate = npmle(Intervals([0, 1, 4, 5], [2, 3, 6, 5]))
    >>> estimate.to_frame()
       lower  upper  mass  cdf
    0    1.0    2.0   0.5  0.5
    1    5.0    5.0   0.5  1.0
    """
    data = as_data(data)
    if not isinstance(data, Intervals):
        raise TypeError(
            f"Turnbull's estimate needs one interval for each observation, not {type(data).__name__}; "
            "give data.support(), or a cut of fuzzy data."
        )
    rows = data if data.weights.all() else data[data.weights > 0]
    values, rank = np.unique(np.r_[rows.lower, rows.upper], return_inverse=True)
    # Piece 2r of the line is the r-th value itself, and piece 2r + 1 is the gap above it.
    first, last = 2 * rank[: len(rows)] + (rows.lower < rows.upper), 2 * rank[len(rows) :]
    # Mass lies only where a row's first piece is followed by a row's last, with no other end between.
    marks = np.zeros((2 * len(values), 2), dtype=bool)
    marks[first, 0] = marks[last, 1] = True
    piece, closes = np.divmod(np.flatnonzero(marks), 2)
    cells = np.flatnonzero(np.diff(closes) == 1)
    passed = np.cumsum(np.bincount(piece[cells + 1] + 1, minlength=2 * len(values) + 1))
    found = maximise_masses(Runs(passed[first], passed[last + 1], rows.weights, len(cells)))
    used = found.mass > 0
    lower, upper = (frozen(values[piece[cells[used] + side] // 2]) for side in (0, 1))
    return TurnbullEstimate(lower, upper, frozen(found.mass[used]), found.llf, found.gap, data.nobs)


def _points(values: ArrayLike, name: str) -> Floats:
    points = as_floats(values, name, max(np.ndim(values), 1))
    if np.isnan(points).any():
        raise ValueError(f"`{name}` has a missing value; give numbers only.")
    return points.reshape(np.shape(values))
