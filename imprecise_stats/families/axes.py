"""The scale on which a family is fitted: y itself, its logarithm, or its logit."""

import math

import numpy as np
from scipy import special

from ..arrays import Floats


class Axis:
    """The linear axis, t = y, and the interface of the others."""

    name = "LINEAR"
    support = (-math.inf, math.inf)
    #: The rate at which the Jacobian dt/dy grows as t falls.
    tilt = 0.0

    def __reduce__(self) -> str:
        # Axes are compared by identity, so a pickle or a copy must refer to the one in this module.
        return self.name

    def forward(self, y: Floats) -> Floats:
        return y

    def backward(self, t: Floats) -> Floats:
        return t

    def width(self, lower: Floats, upper: Floats) -> Floats:
        """forward(upper) − forward(lower), without cancellation."""
        return upper - lower

    def log_jacobian(self, t: Floats) -> Floats | float:
        return 0.0

    def jacobian_slopes(self, t: Floats) -> tuple[Floats | float, Floats | float]:
        """The first two derivatives of `log_jacobian`."""
        return -self.tilt, 0.0


class LogAxis(Axis):
    name = "LOG"
    support = (0.0, math.inf)
    tilt = 1.0

    def forward(self, y: Floats) -> Floats:
        return np.log(y)

    def backward(self, t: Floats) -> Floats:
        return np.exp(t)

    def width(self, lower: Floats, upper: Floats) -> Floats:
        return np.log1p((upper - lower) / lower)

    def log_jacobian(self, t: Floats) -> Floats:
        return -t


class LogitAxis(Axis):
    name = "LOGIT"
    support = (0.0, 1.0)

    def forward(self, y: Floats) -> Floats:
        return np.log(y / (1 - y))

    def backward(self, t: Floats) -> Floats:
        return np.asarray(special.expit(t))

    def width(self, lower: Floats, upper: Floats) -> Floats:
        return np.log1p((upper - lower) / (lower * (1 - upper)))

    def log_jacobian(self, t: Floats) -> Floats:
        size = np.abs(t)
        return np.asarray(size + 2 * np.log1p(np.exp(-size)))

    def jacobian_slopes(self, t: Floats) -> tuple[Floats, Floats]:
        first = np.tanh(t / 2)
        return first, (1 - first * first) / 2


LINEAR, LOG, LOGIT = Axis(), LogAxis(), LogitAxis()
