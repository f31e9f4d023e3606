"""Piecewise Gauss–Legendre quadrature on the half-line, with running integrals at its nodes."""

import numpy as np
from numpy.polynomial import legendre

from ..arrays import Floats

NODES = 16
POINTS, WEIGHTS = legendre.leggauss(NODES)

# Row i holds the integrals, from each node to 1, of the polynomial that is 1 at node i and 0 at the others.
_CARDINAL = np.linalg.inv(legendre.legvander(POINTS, NODES - 1))
_TO_END = -np.asarray(legendre.legval(POINTS, legendre.legint(_CARDINAL, lbnd=1)), float)
_FROM_START = WEIGHTS[:, None] - _TO_END


class Panels:
    """Nodes on adjoining panels. Integrals are in units of the last edge, so that nested ones cannot overflow."""

    def __init__(self, edges: Floats) -> None:
        self.centres, self.radii = (edges[1:] + edges[:-1]) / 2, (edges[1:] - edges[:-1]) / 2
        self.unit = float(edges[-1])
        self.nodes = (self.centres[:, None] + self.radii[:, None] * POINTS).ravel()
        self.weights = (self.radii[:, None] / self.unit * WEIGHTS).ravel()
        count = len(self.radii)
        self._stretch = np.repeat(self.radii / self.unit, NODES)
        self._later = np.tri(count, k=-1)

    def tails(self, integrand: Floats) -> Floats:
        """The integral from each node to the end, along the last axis."""
        return self._running(integrand, _TO_END, self._later)

    def heads(self, integrand: Floats) -> Floats:
        """The integral from 0 to each node."""
        return self._running(integrand, _FROM_START, self._later.T)

    def _running(self, integrand: Floats, within: Floats, across: Floats) -> Floats:
        by_panel = (integrand * self._stretch).reshape(-1, NODES)
        running: Floats = by_panel @ within
        running += ((by_panel @ WEIGHTS).reshape(-1, len(across)) @ across).reshape(-1, 1)
        return running.reshape(integrand.shape)
