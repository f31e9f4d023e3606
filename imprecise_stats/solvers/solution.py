"""What every solver returns."""

import math
from dataclasses import dataclass
from typing import Literal

from ..arrays import Floats


@dataclass(frozen=True)
class Solution:
    theta: Floats
    value: float
    #: "maximum" is a local one at least. "lost" ran off towards a limit of the parameters; "stalled" stopped short.
    status: Literal["maximum", "lost", "stalled"] = "maximum"
    #: How far the optimum can lie above `value`, if the criterion is concave.
    gap: float = math.nan
    #: Directions, a row each, in which the criterion is level at `theta`.
    flat: Floats | None = None
