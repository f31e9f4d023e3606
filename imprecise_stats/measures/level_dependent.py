"""Capacities that change with the level of the integrand."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, as_floats, frozen
from .capacity import Capacity
from .integral import Integral, as_points, finite_integrals
from .subsets import Labels


class LevelDependentCapacity:
    """One capacity for each stretch of levels.

    Parameters
    ----------
    breaks : array_like
        The increasing levels at which the capacity changes.
    capacities : sequence of Capacity
        One more than there are breaks: the first applies below the first break, the last above the last.

    Examples
    --------
    Up to the level 5 the larger coordinate counts, and above it the smaller.

    >>> capacity = LevelDependentCapacity([5], [Capacity([0, 1, 1, 1]), Capacity([0, 0, 0, 1])])
    >>> capacity.choquet([[1, 4], [1, 9], [7, 9]])
    array([4., 5., 7.])
    """

    def __init__(self, breaks: ArrayLike, capacities: Iterable[Capacity | ArrayLike]) -> None:
        levels = as_floats(breaks, "breaks")
        pieces = tuple(piece if isinstance(piece, Capacity) else Capacity(piece) for piece in capacities)
        if len(pieces) != len(levels) + 1:
            raise ValueError(
                f"{len(levels)} `breaks` need {len(levels) + 1} `capacities`, but there are {len(pieces)}."
            )
        if not (valid := np.isfinite(levels) & (levels > np.r_[-np.inf, levels[:-1]])).all():
            row = valid.argmin()
            raise ValueError(f"`breaks` is {levels[row]} in row {row}; they must be finite and strictly increasing.")
        for at, piece in enumerate(pieces):
            if piece.labels != pieces[0].labels:
                raise ValueError(
                    f"Capacity {at} is on the variables {piece.labels} and capacity 0 on {pieces[0].labels}; "
                    "give them all the same ones, in the same order."
                )
        self._breaks: Floats = frozen(levels)
        self._capacities = pieces

    @property
    def breaks(self) -> Floats:
        """The levels at which the capacity changes."""
        return self._breaks

    @property
    def capacities(self) -> tuple[Capacity, ...]:
        """The capacity on each stretch of levels."""
        return self._capacities

    @property
    def labels(self) -> Labels:
        """The variables' names."""
        return self._capacities[0].labels

    @property
    def dim(self) -> int:
        """The number of variables."""
        return len(self.labels)

    def choquet(self, x: ArrayLike) -> Any:
        """∫ μ({j: x_j > t}, t) dt along the last axis, less μ(N, t) at the levels t below 0."""
        integral = Integral(self._breaks, tuple(piece.values for piece in self._capacities))
        return finite_integrals(integral, as_points(x, "x", self.labels), "x")

    def __repr__(self) -> str:
        return f"LevelDependentCapacity({self._breaks.tolist()}, {list(self._capacities)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._breaks, self._capacities)
