"""What every solver returns."""

import math
from dataclasses import dataclass
from typing import Literal

from ..arrays import Floats


@dataclass(frozen=True)
class Solution:
    theta: Floats
    value: float
    #: "maximum" is a local one at least. "lost" was stopped on its way to a limit of the parameters, and "stalled"
    #: stopped short; neither proves anything. "diverged" has been shown to rise to a finite limit there.
    status: Literal["maximum", "lost", "stalled", "diverged"] = "maximum"
    #: How far the optimum can lie above `value`, if the criterion is concave.
    gap: float = math.nan
    #: Directions, a row each, in which the criterion is level at `theta`.
    flat: Floats | None = None
    #: Where derivatives have shown it to be a strict local maximum, its least curvature in the solver's units.
    least_curvature: float = 0.0

    @property
    def strict(self) -> bool:
        return self.least_curvature > 0
