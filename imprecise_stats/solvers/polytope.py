"""The range of linear functions over the polytope lower ≤ Z θ ≤ upper, which has many rows and few columns."""

import numpy as np
from scipy import sparse

from ..arrays import Floats, Indices
from .maxmin_line import batch, least, telling_rows
from .programme import TOLERANCE, Programme, stopped

#: Up to this many dimensions there are few vertices, and each is the answer for many directions.
FEW_DIMENSIONS = 4


def ranges(design: Floats, lower: Floats, upper: Floats, inside: Floats, directions: Floats) -> Floats:
    """The least and the greatest of each direction times θ, as two rows. `inside` is feasible, up to rounding."""
    # Measured from a feasible point, the programme is feasible without any rounding.
    fitted, size = design @ inside, design.shape[1]
    lower, upper = np.minimum(lower - fitted, 0), np.maximum(upper - fitted, 0)
    if len(directions) > 4 * size > 0:
        # Most rows cannot be reached from within the polytope's bounding box, and need not be checked again.
        box = np.abs(_Polytope(design, lower, upper).extents(np.vstack([np.eye(size), -np.eye(size)])))
        if np.isfinite(box).all():
            near = np.minimum(-lower, upper) <= 1.001 * np.abs(design) @ np.maximum(box[:size], box[size:]) + TOLERANCE
            design, lower, upper = design[near], lower[near], upper[near]
    reach = _Polytope(design, lower, upper).extents(np.vstack([-directions, directions])).reshape(2, -1)
    return np.asarray(directions @ inside + np.maximum(reach, 0) * [[-1], [1]])


class _Polytope(Programme):
    """It holds the origin. A row enters the programme only once a solution has broken it."""

    def __init__(self, design: Floats, lower: Floats, upper: Floats) -> None:
        self.design, self.lower, self.upper, self.size = design, lower, upper, design.shape[1]
        # `maximise` wants a column for its goal, so it gets a last one that stays at 0.
        limits = np.r_[np.full(self.size, np.inf), 0]
        super().__init__(np.empty((0, self.size + 1)), (np.empty(0), np.empty(0)), (-limits, limits))
        self.maximise(self.size, 0)
        self.entered, self.order = np.zeros(len(design), bool), np.empty(0, np.intp)
        self._enter(np.flatnonzero(telling_rows(design)))

    def extents(self, directions: Floats) -> Floats:
        """The greatest value of each direction times θ."""
        lengths = np.linalg.norm(directions, axis=1)
        found, waiting = np.zeros(len(directions)), np.flatnonzero(lengths)
        # The tolerances are absolute, and a direction's length follows the units of the covariates.
        directions = directions / np.where(lengths > 0, lengths, 1)[:, None]
        while len(waiting):
            at, waiting = waiting[0], waiting[1:]
            found[at] = self._extent(directions[at])
            if self.size <= FEW_DIMENSIONS and found[at] < np.inf:
                duals = self.multipliers()
                if len(tight := np.flatnonzero(duals)) == self.size:
                    # The vertex serves every direction in the cone of its faces' outward normals.
                    normals = self.design[self.order[tight]] * np.sign(duals[tight])[:, None]
                    served = (directions[waiting] @ np.linalg.pinv(normals) >= -1e-13).all(axis=1)
                    found[waiting[served]] = directions[waiting[served]] @ self.point()[:-1]
                    waiting = waiting[~served]
        return np.asarray(found * lengths)

    def _extent(self, direction: Floats) -> float:
        self._highs.changeColsCost(self.size, np.arange(self.size), direction)
        while (value := self.maximise(self.size, 0)) > -np.inf:
            if value == np.inf:
                fresh = np.flatnonzero(~self.entered)[: max(len(self.order), 1)]
            else:
                fitted = self.design @ self.point()[:-1]
                room = np.minimum(fitted - self.lower, self.upper - fitted)
                fresh = least(room, (room < -TOLERANCE) & ~self.entered, batch(self.design) // 4)
            if not len(fresh):
                return value
            self._enter(fresh)
        raise stopped("it lost a feasible point")

    def _enter(self, rows: Indices) -> None:
        new = sparse.csr_array(self.design[rows])
        self._highs.addRows(len(rows), self.lower[rows], self.upper[rows], new.nnz, new.indptr, new.indices, new.data)
        self.entered[rows], self.order = True, np.r_[self.order, rows]
