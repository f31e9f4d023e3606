"""Which solver takes a problem."""

from .problem import Estimate, Problem
from .solve import solve


def solve_with(problem: Problem, solver: str) -> Estimate:
    if solver != "auto":
        raise ValueError(f"The solver {solver!r} does not apply here; use 'auto'.")
    return solve(problem)
