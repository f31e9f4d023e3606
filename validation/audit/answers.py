"""The other things that can be asked of a result, apart from its limits."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from scipy import special

from . import region
from .criterion import EXTREMES
from .densities import LINEAR, LOG, Array
from .limits import FEWEST, resolution
from .session import Finding, Fitted

#: Standard errors may differ from the numerical ones by this share. Two step sizes must agree ten times as well.
STANDARD_ERROR = 0.02
GAUSS = special.roots_sh_legendre(200)


def ask_figures(fitted: Fitted, rng: Generator) -> Iterator[Finding]:
    ask, criterion, problem = fitted.session.ask, fitted.criterion, fitted.problem
    llf, nobs, aic, bic = ask("(result.llf, result.nobs, result.aic, result.bic)")
    size, deviance = len(fitted.params), -2 * llf if problem.method == "censored" else np.nan
    own = [criterion.nobs, deviance + 2 * size, deviance + size * np.log(criterion.nobs)]
    if not np.allclose([nobs, aic, bic], own, 1e-10, 1e-10, equal_nan=True):
        yield Finding("aic", f"nobs, aic and bic are {nobs, aic, bic}, and not {own}")
    if not problem.truncation:
        bounds = ask("result.loglik_bounds")
        own = [criterion.fine.value(fitted.state, method)[0] for method in EXTREMES]
        # The other criteria are steeper than the one that was fitted, so they take more of the same rounding.
        agree = np.isclose(bounds, own, 1e-4 if criterion.integrated else 1e-7, 100 * fitted.allowance)
        if problem.family_name == "uniform":
            # Where an end of the support rests on a row, rounding decides whether the worst case is possible.
            ends, rows = np.array(ask("result.dist.support()")), np.r_[criterion.lower, criterion.upper]
            agree[0] |= (
                np.isinf([bounds[0], own[0]]).any() and np.isclose(rows[:, None], ends, 0, 1e-9 * np.ptp(ends)).any()
            )
        if not agree.all():
            yield Finding("loglik_bounds", f"{bounds}, but the definition gives {np.array(own).tolist()}")


def _differs(fitted: Fitted, given: float, quantity: region.Quantity) -> bool:
    own, slack = quantity.working(fitted.state)[0], 10 * resolution(fitted, quantity)
    if np.isnan(own):
        return bool(np.isfinite(given))
    return not quantity.axis.backward(own - slack) <= given <= quantity.axis.backward(own + slack)


def ask_dist(fitted: Fitted, rng: Generator) -> Iterator[Finding]:
    design = np.ones((1, 1)) if fitted.problem.design is None else fitted.problem.design
    given = np.ravel(fitted.session.ask("result.dist").ppf(0.7))[-1]
    if _differs(fitted, given, region.quantile(fitted, 0.7, design[-1])):
        yield Finding("dist", f"its 0.7 quantile is {given:.9g} at {fitted.params}")


def ask_selection(fitted: Fitted, rng: Generator) -> Iterator[Finding]:
    criterion, problem, axis = fitted.criterion, fitted.problem, fitted.problem.family.axis
    chosen = np.asarray(fitted.session.ask("result.selection"))
    if not np.isnan(chosen[~criterion.counted]).all():
        yield Finding("selection", "a row of weight 0 has a value")
    if not problem.crisp:
        return
    chosen, lower, upper = (values[criterion.counted] for values in (chosen, problem.lower, problem.upper))
    # A row that is open on both sides has no conditional mean if the family has no mean.
    wrong = ~((lower <= chosen) & (chosen <= upper)) & ~(np.isnan(chosen) & np.isinf(lower) & np.isinf(upper))
    if problem.method in EXTREMES:
        own = criterion.spans.extreme(fitted.state, EXTREMES[problem.method])[0]
        given = criterion.spans.height(fitted.state, axis.forward(chosen), criterion.design)[0]
        wrong |= ~np.isclose(given, own, 1e-6, 1e-6 + 10 * fitted.allowance)
    else:
        own, error = _conditional_means(fitted)
        wrong |= np.abs(axis.forward(chosen) - axis.forward(own)) > 1e-5 * fitted.width + error
    if wrong.any():
        at = wrong.argmax()
        yield Finding("selection", f"{chosen[at]:.9g} for [{lower[at]:.9g}, {upper[at]:.9g}]; oracle {own[at]:.9g}")


def _conditional_means(fitted: Fitted) -> tuple[Array, float]:
    """By Gauss's rule, with NaN wherever that does not give the row's probability; and the rounding on the axis."""
    criterion, state, family = fitted.criterion, fitted.state, fitted.problem.family
    centre, reach = criterion.design @ state.coefficients[0], 40 * fitted.width
    lower = np.where(np.isinf(criterion.lower), np.minimum(criterion.upper, centre) - reach, criterion.lower)
    upper = np.where(np.isinf(criterion.upper), np.maximum(criterion.lower, centre) + reach, criterion.upper)
    t = lower + np.outer(GAUSS[0], upper - lower)
    heights = family.standard.log_density((t - centre) / state.sigma, *state.shapes)
    shares = (
        np.exp(heights - criterion.spans.log_probability(state)) * GAUSS[1][:, None] * (upper - lower) / state.sigma
    )
    sure = np.abs(shares.sum(0) - 1) < 1e-8
    # An open tail may hold little of the probability and yet much of the mean.
    sure &= np.isfinite(criterion.upper - (criterion.lower if family.axis is LINEAR else 0)) | (
        family.axis is LINEAR and family.log_concave
    )
    means = (shares * family.axis.backward(t)).sum(0) / shares.sum(0)
    return np.where(sure, means, np.nan), 1e-13 * (np.abs(centre).max() + (family.axis is LOG))


def _hessian(fitted: Fitted, basis: Array) -> Array:
    """Minus the second differences of the criterion along the rows of `basis`."""
    signs = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
    moves = signs[:, 0, None, None, None] * basis[:, None] + signs[:, 1, None, None, None] * basis
    values = fitted.criterion((fitted.point + moves).reshape(-1, len(basis))).reshape(moves.shape[:3])
    return -np.tensordot(signs.prod(1), values - fitted.value, 1) / 4


def _standard_errors(fitted: Fitted, size: float) -> Array:
    """From steps of `size` standard errors along the axes of the information. NaN if that is not positive."""
    coordinates = fitted.criterion.coordinates
    basis = np.diag(coordinates.steps(fitted.point[None])[0]) * size / np.sqrt(fitted.criterion.nobs)
    for _ in range(3):
        hessian = _hessian(fitted, basis)
        if not np.isfinite(hessian).all() or np.linalg.eigvalsh(hessian)[0] <= 0:
            return np.full(len(basis), np.nan)
        curvatures, axes = np.linalg.eigh(hessian)
        basis = (axes / np.sqrt(curvatures)).T @ basis * size
    ahead, behind = (coordinates.state(fitted.point + way * basis) for way in (2, -2))
    changes = [coordinates.parameter(ahead, name) - coordinates.parameter(behind, name) for name in fitted.params]
    return np.linalg.norm(changes, axis=1) / (4 * size)


def ask_bse(fitted: Fitted, rng: Generator) -> Iterator[Finding]:
    problem, (errors, reason) = fitted.problem, fitted.session.ask("(result.bse.to_numpy(), result.bse_reason)")
    # The sandwich of a very few rows can truly be 0.
    vanishes = (errors <= 0).any() and (problem.method == "censored" or len(fitted.criterion.weights) >= FEWEST)
    if np.isnan(errors).any() != bool(reason) or vanishes:
        yield Finding("bse", f"{errors}, with the reason {reason!r}")
    elif problem.without_limits:
        if not np.isnan(errors).all():
            yield Finding("limits not withheld", f"bse is {errors}")
    elif problem.method == "censored" and problem.family.smooth and not fitted.criterion.integrated:
        own, coarser = _standard_errors(fitted, 0.004), _standard_errors(fitted, 0.012)
        sure = np.allclose(own, coarser, STANDARD_ERROR / 10, 0)
        if sure and not np.allclose(errors, own, STANDARD_ERROR, 0):
            yield Finding("bse", f"{errors}, but the information gives {own}")


def ask_gof(fitted: Fitted, rng: Generator) -> Iterator[Finding]:
    problem, criterion = fitted.problem, fitted.criterion
    if problem.design is not None:
        return
    test = fitted.session.ask("result.gof()")
    missing = np.isnan(test.pvalue)
    if test.pvalue < 0 or test.pvalue > 1 or missing != bool(test.reason) or (problem.fractional and not missing):
        yield Finding("gof", str(test))
    elif test.test == "G-test" and not missing and not problem.truncation:
        counts = np.bincount(criterion.spans.copies, criterion.weights)
        own = 2 * (counts @ np.log(counts / criterion.nobs) - fitted.value)
        right = abs(test.statistic - own) <= 1e-6 + 20 * fitted.allowance
        if not (right and np.isclose(test.pvalue, special.chdtrc(test.df, max(test.statistic, 0)))):
            yield Finding("gof", f"{test}, but G² is {own:.9g}")


def ask_summary(fitted: Fitted, rng: Generator) -> Iterator[Finding]:
    text = fitted.session.ask("str(result.summary())")
    if absent := [name for name in fitted.params if name not in text]:
        yield Finding("summary", f"it leaves out {absent}")


def ask_pickle(fitted: Fitted, rng: Generator) -> Iterator[Finding]:
    copy, own = (
        fitted.session.ask(f"[[*one.params, *one.bse, one.llf] for one in [{source}]]")
        for source in ("pickle.loads(pickle.dumps(result))", "result")
    )
    if not np.allclose(copy, own, 1e-9, 0, equal_nan=True):
        yield Finding("pickle", f"{copy} for {own}")


def ask_bootstrap(fitted: Fitted, rng: Generator, count: int = 5) -> Iterator[Finding]:
    if fitted.problem.fractional:
        return
    draws = fitted.session.ask(f"(draws := result.bootstrap({count}, rng=1))")
    limits, positive = fitted.session.ask("draws.conf_int()"), draws.params[fitted.criterion.coordinates.positive]
    if len(draws.params) + draws.n_failed != count or not np.isfinite(draws.params).all(axis=None):
        yield Finding("bootstrap", f"{draws.n_failed} failed, and the rest are {draws.params.to_numpy().tolist()}")
    elif (positive <= 0).any(axis=None):
        yield Finding("bootstrap", f"it holds {positive.min().to_dict()}")
    elif draws.n_failed > count / 2 and np.isfinite(limits).all(axis=None):
        yield Finding("bootstrap", f"it gives finite limits though {draws.n_failed} of {count} resamples failed")


def ask_pvalues(fitted: Fitted, rng: Generator) -> Iterator[Finding]:
    problem, ask = fitted.problem, fitted.session.ask
    if not (names := [name for name in problem.columns if name in fitted.params]):
        return
    name = str(rng.choice(names))
    p, estimate = float(ask("result.pvalues")[name]), fitted.params[name]
    if p < 0 or p > 1 or (problem.without_limits and not np.isnan(p)):
        yield Finding("pvalues", f"{p} for {name}")
    elif problem.method != "censored" and not fitted.criterion.spans.exact.all():
        own = 2 * special.ndtr(-abs(estimate / ask("result.bse")[name]))
        if not np.isnan(p) and not np.isclose(p, own, 1e-6, 1e-300):
            yield Finding("pvalues", f"{p:.6g} for {name}, but Wald's is {own:.6g}")
    elif not np.isnan(p):
        # At a slightly higher error rate the limits must exclude 0, and at a slightly lower one hold it.
        alpha = float(np.clip(p * rng.choice([0.9, 1.1]), 1e-4, 0.9))
        lower, upper = ask(f"result.conf_int({alpha!r})").loc[name]
        if np.isnan([lower, upper]).any() or (lower <= 0 <= upper) != (alpha < p):
            yield Finding(
                "pvalues", f"{p:.6g} for {name}, but at {alpha:.6g} its limits are ({lower:.6g}, {upper:.6g})"
            )


def ask_prediction(fitted: Fitted, rng: Generator) -> Iterator[Finding]:
    problem, ask = fitted.problem, fitted.session.ask
    if problem.design is None:
        return
    at, q = rng.integers(len(problem.design)), [None, 0.5, 0.9][rng.integers(3)]
    row = problem.design[at]
    quantity = region.mean(fitted, row) if q is None else region.quantile(fitted, q, row)
    frame = ask(f"result.get_prediction(exog, q={q}).summary_frame()").iloc[at]
    median = ask("result.predict(exog, which='median')").iloc[at]
    for given in (ask(f"result.predict(exog, q={q})").iloc[at], frame["mean"]):
        if _differs(fitted, given, quantity):
            yield Finding("predict", f"{given:.9g} in row {at}, for q={q}, at {fitted.params}")
            return
    value, error, lower, upper, first, last = frame.tolist()
    special_case = problem.fixed or problem.truncation or problem.fractional
    if lower > value or upper < value or first > median or last < median or error < 0:
        yield Finding("get_prediction", f"row {at} is {frame.to_dict()}")
    elif problem.without_limits and not np.isnan([error, lower, upper]).all():
        yield Finding("limits not withheld", f"get_prediction gives {frame.to_dict()}")
    elif q is None and problem.family_name == "norm" and problem.all_exact and not special_case:
        own = _least_squares_reach(fitted, row)
        if not np.allclose([upper - value, last - value], own, 1e-3, 100 * resolution(fitted, quantity)):
            yield Finding("get_prediction", f"row {at} reaches {upper - value, last - value}; least squares {own}")


def _least_squares_reach(fitted: Fitted, row: Array) -> Array:
    """Half the width of Student's 95% limits, for the mean and for a new response."""
    criterion = fitted.criterion
    triangle = np.linalg.qr(criterion.design * np.sqrt(criterion.weights)[:, None], mode="r")
    leverage, df = np.sum(np.linalg.solve(triangle.T, row) ** 2), criterion.nobs - len(row)
    return special.stdtrit(df, 0.975) * fitted.width * np.sqrt(criterion.nobs / df * (leverage + np.array([0, 1])))
