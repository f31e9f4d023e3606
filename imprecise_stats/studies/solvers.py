"""One fit by every solver that applies, as a table."""

import importlib
import math
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import pandas as pd

from ..data.convert import as_data
from ..errors import ConvergenceError, NoEstimateError
from ..estimation.dispatch import ENUMERATION, SOLVERS, excess, run
from ..estimation.problem import Estimate, Problem
from ..estimation.solve import solve
from ..frames import aligned_window, index_of
from ..models.options import Truncation, check_method, pose
from ..models.regression import ImpreciseRegression
from .fits import as_models


def compare_solvers(
    data: Any,
    family: Any = None,
    *,
    method: str | None = None,
    fixed: Mapping[str, float | None] | None = None,
    fuzzy: str = "average",
    cuts: int | None = None,
    truncation: Truncation | None = None,
) -> pd.DataFrame:
    """Make one fit with every solver that applies, to check the default's answer by other routes.

    A robust fit of up to 16 intervals is also made by enumerating all their extreme selections.

    Parameters
    ----------
    data : observations or ImpreciseRegression
    family : family or ImpreciseDistribution, optional
        "norm" by default. A regression has its own.
    method, fixed, fuzzy, cuts, truncation
        As in `fit`.

    Returns
    -------
    DataFrame
        A row for each solver, with the free parameters, `llf`, `gap` and `seconds`. `disagreement` is the largest
        difference from any other row: of the location, or the predictions, in units of the scale, and of the other
        parameters relatively. A solver that fails, or is past its size limit, gives the `reason`.

    Raises
    ------
    NoEstimateError
        If the criterion has no maximum for any solver to find.

    Examples
    --------
    >>> import imprecise_stats as ims
    >>> table = compare_solvers(ims.Intervals([0, 1, 3], [4, 1.5, 3.2]), method="robust")
    >>> table["loc"].round(6).to_dict()
    {'auto': 2.0, 'bisection': 2.0, 'scenarios': 2.0, 'cvxpy': 2.0, 'enumeration': 2.0}
    """
    truncation = aligned_window(truncation, data._index if isinstance(data, ImpreciseRegression) else index_of(data))
    problem = _pose(data, family, fixed, check_method(method), fuzzy=fuzzy, cuts=cuts, truncation=truncation)
    solvers = {name: solver for name, solver in SOLVERS.items() if solver.applies(problem)}
    if ENUMERATION.applies(problem) and not excess(ENUMERATION, problem):
        solvers["enumeration"] = ENUMERATION
    # Loading a library is no part of a solver's time.
    for library in ["scipy.optimize", *solvers.keys() & {"cvxpy"}]:
        importlib.import_module(library)
    attempts = {"auto": _attempt(partial(solve, problem))}
    attempts |= {name: _attempt(partial(run, solver, problem)) for name, solver in solvers.items()}

    found = {name: estimate for name, (estimate, _, _) in attempts.items() if estimate}
    rows = []
    for name, (estimate, seconds, reason) in attempts.items():
        others = [other.params for key, other in found.items() if key != name]
        apart = [problem.distance(estimate.params, other) for other in others] if estimate else []
        llf, gap = (estimate.value, estimate.gap) if estimate else (math.nan, math.nan)
        rows.append((llf, gap, seconds, max(apart, default=math.nan), reason))
    figures = pd.DataFrame(rows, list(attempts), ["llf", "gap", "seconds", "disagreement", "reason"])
    params = pd.DataFrame([fit.params for fit in found.values()], list(found), list(problem.family.free), float)
    params = params.rename(columns={name: f"{name}_coef" for name in figures})
    return params.reindex(figures.index).join(figures).rename_axis("solver")


def _pose(data: Any, family: Any, fixed: Mapping[str, float | None] | None, method: str, **options: Any) -> Problem:
    """The problem, once an ordinary fit has had the chance to refuse it."""
    fit: Callable[..., object]
    if isinstance(data, ImpreciseRegression):
        if family is not None or fixed is not None:
            raise TypeError("A regression has its own `family` and `fixed`; give them when you build the model.")
        fit, problem = data.fit, pose(data.endog, data.family, method, design=data.exog, **options)
    else:
        (model,) = as_models(["norm" if family is None else family], fixed)
        fit, problem = partial(model.fit, data), pose(as_data(data), model.family, method, **options)
    with suppress(ConvergenceError):
        fit(method=method, **options)
    return problem


def _attempt(route: Callable[[], Estimate]) -> tuple[Estimate | None, float, str]:
    """The estimate, the time taken, and the reason if there is no estimate."""
    start = time.perf_counter()
    try:
        return route(), time.perf_counter() - start, ""
    except (ConvergenceError, NoEstimateError) as failure:
        return None, time.perf_counter() - start, str(failure)
