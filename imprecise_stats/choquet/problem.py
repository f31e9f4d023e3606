"""What a fit is given, and what it finds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..measures.subsets import Labels
from .capacity_solver import count_free


@dataclass(frozen=True)
class Problem:
    """Rows as d × n bounds, and what is known. `method` is None for points, `mean` and `root` where unknown."""

    lower: Floats
    upper: Floats
    labels: Labels
    method: str | None
    mean: Floats | None
    root: Floats | None
    order: int

    def count(self, order: int) -> int:
        """The number of free parameters. With a free precision one scale is fixed, and all d if μ is additive."""
        d = len(self.lower)
        precision = 0 if self.root is not None else d * (d + 1) // 2 - (d if order == 1 else 1)
        return count_free(d, order) + (d if self.mean is None else 0) + precision


class Estimate(NamedTuple):
    """The mean, the capacity's values, the Cholesky factor of the precision, and the summed log-likelihood."""

    mean: Floats
    values: Floats
    root: Floats
    llf: float


def select(lower: Floats, upper: Floats, mean: Floats, method: str | None) -> Floats:
    """The point of each box at which its density is taken: the farthest from the mean, or the nearest."""
    if method is None:
        return lower
    if method == "optimistic":
        return np.clip(mean, lower, upper)
    return np.where(upper - mean > mean - lower, upper, lower)
