"""The polynomials of the smooth test, and the part of (0, 1) on which they are laid."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats

#: A row counts as open if the probability beyond it is less than this share of its own, and of that on its other side.
_NEARLY_OPEN = 0.1
#: The part reaches this quantile of the open rows' limits, so that a few far limits cannot stretch it.
_REACH = 0.75


class Part(NamedTuple):
    """An interval of the probability U. It is all of (0, 1), or one tail."""

    low: float = 0.0
    high: float = 1.0

    @classmethod
    def resolved(cls, lower: Floats, upper: Floats, weight: Floats) -> Part:
        """The tail that the rows resolve, if most of them share an open end that holds most of the probability.

        Polynomials on all of (0, 1) are nearly straight within a small tail, and so cannot see a misfit there.
        """
        width, half = upper - lower, weight.sum() / 2
        if weight @ (width > 0.5) > half:
            for seen, beyond, way in ((lower, 1 - upper, 1), (1 - upper, lower, -1)):
                ended = beyond < _NEARLY_OPEN * np.minimum(seen, width)
                if weight @ ended > half:
                    # Each limit counts by the number of values that its rows could expect to show.
                    limits = seen[ended]
                    reach = float(np.quantile(limits, _REACH, weights=weight[ended] * limits, method="inverted_cdf"))
                    if reach < 0.5:
                        return cls(0.0, reach) if way > 0 else cls(1 - reach, 1.0)
        return cls()

    @property
    def size(self) -> float:
        return self.high - self.low

    def share(self, lower: Floats, upper: Floats) -> Floats:
        """How much of each interval, or exact value, lies in the part."""
        inside = ((self.low <= lower) & (upper <= self.high)).astype(float)
        np.divide(upper.clip(*self) - lower.clip(*self), upper - lower, out=inside, where=upper > lower)
        return inside

    def polynomials(self, u: Floats, count: int) -> Floats:
        """Orthonormal Legendre polynomials at points of the part, along a new first axis. Outside it they are 0.

        They start from degree 1 on all of (0, 1). On a tail they start from degree 0, which counts the values in it.
        """
        first, x = int(self.size == 1), (u - (self.low + self.high) / 2) * (2 / self.size)
        values = np.empty((first + count, *u.shape))
        values[0] = 1 / math.sqrt(self.size)
        values[1] = math.sqrt(3 / self.size) * x
        for k in range(2, len(values)):
            ahead, behind = math.sqrt(4 * k * k - 1) / k, (k - 1) / k * math.sqrt((2 * k + 1) / (2 * k - 3))
            values[k] = ahead * x * values[k - 1] - behind * values[k - 2]
        return values[first:]
