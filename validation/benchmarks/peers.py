"""Other programs' fits of the same data. Each returns its seconds and its answer, which the benchmarks check."""

import shutil
import subprocess
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy import optimize, stats

from .harness import best_time

#: R reads the columns from a file before the clock starts, and reports its best time and then the answer.
_R_FRAME = """
suppressMessages(library({library}))
columns <- matrix(readBin("{path}", "double", {size}), ncol = {width})
lower <- columns[, 1]; upper <- columns[, 2]; x <- columns[, -(1:2), drop = FALSE]
{prepare}
times <- c()
while (sum(times) < 1 || (length(times) < 2 && times[1] < 10)) {{
    start <- Sys.time(); fit <- {call}; times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
}}
cat(format(c(min(times), {answer}), digits = 17))
"""
_SURVREG = {"norm": "gaussian", "lognorm": "lognormal", "weibull_min": "weibull"}


def has_r() -> bool:
    return shutil.which("Rscript") is not None


def run_r(columns: list[np.ndarray], library: str, call: str, answer: str, prepare: str = "") -> list[float]:
    table = np.vstack(columns)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "columns"
        np.where(np.isinf(table), np.nan, table).tofile(path)
        sizes = {"size": table.size, "width": len(table)}
        script = _R_FRAME.format(
            library=library, path=path.as_posix(), call=call, answer=answer, prepare=prepare, **sizes
        )
        done = subprocess.run(["Rscript", "-"], input=script, capture_output=True, text=True, check=True)
    return [float(word) for word in done.stdout.split()]


def survreg(lower, upper, family: str, design=None) -> tuple[float, np.ndarray, float]:
    """R's fit: the seconds, the coefficients then sigma, and the log-likelihood. `design` has its own constant."""
    formula = f"Surv(lower, upper, type = 'interval2') ~ {'1' if design is None else 'x - 1'}"
    columns = [lower, upper, *(() if design is None else design.T)]
    call = f"survreg({formula}, dist = '{_SURVREG[family]}')"
    seconds, llf, *params = run_r(columns, "survival", call, "fit$loglik[2], coef(fit), fit$scale")
    return seconds, np.array(params), llf


def as_scipy(family: str, centre: float, sigma: float) -> dict[str, float]:
    """SciPy's parameters, from the location and scale of y or log y."""
    if family == "norm":
        return {"loc": centre, "scale": sigma}
    return {**({"s": sigma} if family == "lognorm" else {"c": 1 / sigma}), "scale": float(np.exp(centre))}


def _quietly(call: Callable[[], dict[str, float]]) -> tuple[float, dict[str, float]]:
    with warnings.catch_warnings(action="ignore"):
        return best_time(call)


def surpyval(lower, upper, family: str) -> tuple[float, dict[str, float]]:
    import surpyval

    fitter = {"norm": surpyval.Normal, "lognorm": surpyval.LogNormal, "weibull_min": surpyval.Weibull}[family]

    def fit() -> dict[str, float]:
        first, second = fitter.fit(xl=lower, xr=upper).params
        return {"c": second, "scale": first} if family == "weibull_min" else as_scipy(family, first, second)

    return _quietly(fit)


def lifelines(lower, upper, family: str) -> tuple[float, dict[str, float]]:
    """lifelines has no normal fitter: its lognormal one, on exp y, is the same fit."""
    import lifelines

    if family == "norm":
        lower, upper = np.exp(lower), np.exp(upper)

    def fit() -> dict[str, float]:
        if family == "weibull_min":
            model = lifelines.WeibullFitter().fit_interval_censoring(lower, upper)
            return {"c": model.rho_, "scale": model.lambda_}
        model = lifelines.LogNormalFitter().fit_interval_censoring(lower, upper)
        return as_scipy(family, model.mu_, model.sigma_)

    return _quietly(fit)


def scipy_fit(lower, upper, family: str) -> tuple[float, dict[str, float]]:
    """SciPy's censored fit, or its ordinary one where the two bounds are the same array."""
    law = getattr(stats, family)
    names = [*(law.shapes or "").replace(",", " ").split(), "loc", "scale"]
    held = {"floc": 0} if law.a == 0 else {}

    def fit() -> dict[str, float]:
        data = lower if lower is upper else stats.CensoredData.interval_censored(lower, upper)
        return dict(zip(names, law.fit(data, **held), strict=True))

    return _quietly(fit)


def nelder_mead(
    criterion: Callable[[dict[str, float]], float], start: dict[str, float]
) -> tuple[float, dict[str, float]]:
    """What a user would write: a simplex search to 1e-8, over the logs of the positive parameters."""

    def params(x: np.ndarray) -> dict[str, float]:
        return {name: value if name == "loc" else np.exp(value) for name, value in zip(start, x, strict=True)}

    def fit() -> dict[str, float]:
        first = [value if name == "loc" else np.log(value) for name, value in start.items()]
        options = {"xatol": 1e-8, "fatol": 1e-8}
        return params(
            optimize.minimize(lambda x: -criterion(params(x)), first, method="Nelder-Mead", options=options).x
        )

    return _quietly(fit)


def clarabel(lower, upper, design=None) -> tuple[float, np.ndarray]:
    """The robust normal location, or coefficients, as a convex programme."""
    import cvxpy as cp

    def fit() -> np.ndarray:
        coef = cp.Variable(1 if design is None else design.shape[1])
        errors = (coef if design is None else design @ coef) - (lower + upper) / 2
        cp.Problem(cp.Minimize(cp.sum_squares(cp.abs(errors) + (upper - lower) / 2))).solve(solver=cp.CLARABEL)
        return coef.value

    return best_time(fit)


def bisection(lower, upper) -> tuple[float, dict[str, float]]:
    """The paper's Algorithm 3 in whole-array operations, to 1e-10."""

    def fit() -> dict[str, float]:
        centre, radius = (lower + upper).ravel() / 2, (upper - lower).ravel() / 2
        low, high, mean = lower.mean(), upper.mean(), centre.mean()
        while high - low > 1e-10:
            loc = (low + high) / 2
            low, high = (loc, high) if loc - mean + radius @ np.sign(loc - centre) / len(centre) < 0 else (low, loc)
        return {"loc": loc, "scale": np.sqrt(np.mean((np.abs(loc - centre) + radius) ** 2))}

    return best_time(fit)
