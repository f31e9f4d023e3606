"""One linear programme, kept in HiGHS between solves, so that each starts from the last one's basis."""

from typing import Any

import highspy
import numpy as np
from scipy import sparse

from ..arrays import Floats, Indices
from ..errors import ConvergenceError

TOLERANCE = 1e-9

_Status = highspy.HighsModelStatus


class Programme:
    """Variables x within `columns`, with `matrix @ x` within `rows`. Each is a pair of lower and upper bounds."""

    def __init__(self, matrix: Any, rows: tuple[Floats, Floats], columns: tuple[Floats, Floats]) -> None:
        matrix = sparse.csr_array(matrix)
        self._highs: Any = highspy.Highs()
        for option, value in {
            "output_flag": False,
            "primal_feasibility_tolerance": TOLERANCE,
            "dual_feasibility_tolerance": TOLERANCE,
            "small_matrix_value": 1e-12,
            # Strategy 0 picks the primal method where only the objective has changed.
            "simplex_strategy": 0,
        }.items():
            self._highs.setOptionValue(option, value)
        self._highs.addVars(matrix.shape[1], *columns)
        self._highs.addRows(matrix.shape[0], *rows, matrix.nnz, matrix.indptr, matrix.indices, matrix.data)
        self._highs.changeObjectiveSense(highspy.ObjSense.kMaximize)
        self._goal = 0

    def maximise(self, column: int, sign: float = 1) -> float:
        """The largest value of `sign` × one variable: inf if there is none, and -inf if nothing is feasible."""
        self._highs.changeColCost(self._goal, 0)
        self._highs.changeColCost(column, sign)
        self._goal = column
        self._highs.run()
        # Presolve, a worn basis and HiGHS's own scaling can each lose a thin feasible set, so try without them.
        for option, value in [("presolve", "off"), ("simplex_scale_strategy", 0), ("simplex_strategy", 4)]:
            if self._highs.getModelStatus() in (_Status.kOptimal, _Status.kUnbounded):
                break
            self._highs.setOptionValue(option, value)
            self._highs.clearSolver()
            self._highs.run()
        status = self._highs.getModelStatus()
        if status == _Status.kOptimal:
            return float(self._highs.getObjectiveValue())
        if status in (_Status.kUnbounded, _Status.kInfeasible):
            return np.inf if status == _Status.kUnbounded else -np.inf
        raise stopped(self._highs.modelStatusToString(status))

    def point(self) -> Floats:
        """The variables at the last optimum."""
        return np.array(self._highs.getSolution().col_value, dtype=float)

    def multipliers(self) -> Floats:
        """The rows' dual values at the last optimum."""
        return np.array(self._highs.getSolution().row_dual, dtype=float)

    def bound_rows(self, rows: Indices, lower: Floats, upper: Floats) -> None:
        for row, low, high in zip(rows.tolist(), lower.tolist(), upper.tolist(), strict=True):
            self._highs.changeRowBounds(row, low, high)

    def free_rows(self, rows: Indices) -> None:
        self.bound_rows(rows, np.full(len(rows), -np.inf), np.full(len(rows), np.inf))

    def fix_columns(self, columns: Indices, values: Floats) -> None:
        self._highs.changeColsBounds(len(columns), columns, values, values)


def stopped(status: str) -> ConvergenceError:
    return ConvergenceError(
        f"HiGHS stopped short of an optimum ({status}). Ranges of very different widths can cause this; "
        "make the narrowest exact, or the widest open."
    )
