"""The published algorithms and the convex programmes, against closed forms, the definitions and the default."""

import ast
import inspect
import math

import cvxpy
import numpy as np
import pytest

import imprecise_stats as ims
from imprecise_stats.estimation import dispatch
from imprecise_stats.solvers import conic, em
from tests.fitting import held, intervals, search, terms, trapezoids

ROBUST = ["bisection", "scenarios", "cvxpy"]
CONIC = ["norm", "laplace", "logistic", "gumbel_l", "gumbel_r", "expon", "lognorm", "weibull_min", "fisk"]
GAUSSIAN = [*((solver, "robust") for solver in ROBUST), ("cvxpy", "optimistic"), ("em", "censored")]
KINK = ims.Intervals([0, 1, 3], [4, 1.5, 3.2])
WEIGHTS = np.array([2, 0, 1, 0.5, 3, 1, 1, 4])


def sample(kind, family="norm", offset=0.0, unit=1.0):
    a, b, c, d = ((corner + offset) * unit for corner in trapezoids(family, 8))
    if kind == "fuzzy":
        return ims.FuzzyIntervals.trapezoidal(a, b, c, d, WEIGHTS)
    if kind == "evidential":
        return ims.EvidentialIntervals(np.tile(range(8), 2), np.r_[a, c], np.r_[b, d], np.repeat([0.3, 0.7], 8))
    return ims.Intervals(a, d, WEIGHTS)


def agree(fit, solver, tolerance=1e-6, **options):
    expected, result = fit(**options), fit(solver=solver, **options)
    assert result.solver == solver
    assert result.llf == pytest.approx(expected.llf, abs=tolerance)
    assert result.params.to_dict() == pytest.approx(expected.params.to_dict(), rel=tolerance, abs=tolerance)
    return result


@pytest.mark.parametrize("solver", ROBUST)
def test_an_optimum_on_a_kink(solver):
    result = ims.fit(KINK, method="robust", solver=solver)
    assert list(result.params) == pytest.approx([2, math.sqrt(6.44 / 3)], abs=1e-9)
    assert result.llf == pytest.approx(-1.5 * math.log(2 * math.pi * math.e * 6.44 / 3), abs=1e-9)


@pytest.mark.parametrize("fixed", [None, {"loc": 2.5}, {"scale": 1.5}])
@pytest.mark.parametrize("kind", ["interval", "fuzzy", "evidential"])
@pytest.mark.parametrize(("solver", "method"), GAUSSIAN)
def test_every_kind_of_data(solver, method, kind, fixed):
    agree(ims.ImpreciseDistribution("norm", fixed).fit, solver, data=sample(kind), method=method)


@pytest.mark.parametrize("options", [{"cuts": 3}, {"fuzzy": "aumann"}, {"fuzzy": "mean_likelihood", "cuts": 2}])
@pytest.mark.parametrize("solver", ["bisection", "scenarios"])
def test_every_reading_of_fuzzy_data(solver, options):
    agree(ims.fit, solver, data=sample("fuzzy"), method="robust", **options)


@pytest.mark.parametrize(
    ("family", "solver"),
    [
        *((family, "cvxpy") for family in CONIC),
        *((family, "scenarios") for family in [*CONIC, "gamma", "beta", "t", "hypsecant"]),
        *((family, "em") for family in ["logistic", "gumbel_r", "lognorm", "gamma", "beta", "t"]),
    ],
)
def test_a_search_on_the_definition_gains_nothing(family, solver):
    lower, upper = intervals(family, 9, seed=1)
    method, fixed = "censored" if solver == "em" else "robust", held(family) or {}
    result = ims.fit(ims.Intervals(lower, upper), family, method=method, solver=solver, fixed=fixed)

    def criterion(params):
        return terms(family, method, dict(params) | fixed, lower, upper).sum()

    assert result.llf == pytest.approx(criterion(result.params), abs=1e-8)
    assert search(criterion, result.params)[0] <= result.llf + 1e-7


@pytest.mark.parametrize("fixed", [{"c": 1.7}, {"scale": 2.4}, {"loc": -1}])
@pytest.mark.parametrize(("solver", "method"), [("scenarios", "robust"), ("cvxpy", "robust"), ("em", "censored")])
def test_held_parameters_of_a_positive_family(solver, method, fixed):
    model = ims.ImpreciseDistribution("weibull_min", fixed)
    agree(model.fit, solver, 1e-5, data=sample("interval", "weibull_min"), method=method)


@pytest.mark.parametrize(("offset", "unit"), [(1e8, 1), (-1e8, 3.7e-9), (0, 1e120), (0, 1e-120)])
@pytest.mark.parametrize(("solver", "method"), GAUSSIAN)
def test_offsets_and_units(solver, method, offset, unit):
    expected = ims.fit(sample("fuzzy"), method=method).params
    result = ims.fit(sample("fuzzy", offset=offset, unit=unit), method=method, solver=solver)
    assert list(result.params / unit - [offset, 0]) == pytest.approx(list(expected), abs=1e-6)
    # Rounding at the offset is not mistaken for a need of finer cuts.
    assert len(result.estimate.problem.sample.lower) < 1000


@pytest.mark.parametrize("solver", ["scenarios", "cvxpy"])
def test_a_row_from_zero_holds_the_shape_at_one(solver):
    lower, upper = intervals("weibull_min", 10)
    data = ims.Intervals(np.r_[0, lower[1:]], upper)
    result = ims.fit(data, "weibull_min", method="robust", solver=solver)
    assert list(result.params) == pytest.approx([1, upper.mean()], rel=1e-5)


@pytest.mark.parametrize("family", ["expon", "weibull_min", "gamma"])
def test_em_follows_a_light_open_tail(family):
    lower, upper = intervals(family, 12)
    data = ims.Intervals(lower, np.where(np.arange(12) % 3, upper, np.inf))
    agree(ims.fit, "em", data=data, family=family, method="censored")


def test_em_on_intervals_that_are_all_but_exact():
    values = intervals("norm", 10)[0]
    result = ims.fit(ims.Intervals(values, values + 1e-12), method="censored", solver="em")
    assert list(result.params) == pytest.approx([values.mean(), values.std()])


def test_em_on_exact_and_right_censored_times():
    result = ims.fit(ims.Intervals([1, 2, 4, 5], [1, None, 4, None]), "expon", method="censored", solver="em")
    assert result.params["scale"] == pytest.approx(12 / 2, rel=1e-7)


@pytest.mark.parametrize(
    ("solver", "method", "family", "data", "middle"),
    [
        ("cvxpy", "optimistic", "norm", ims.Intervals([0, 1], [4, 9]), 2.5),
        ("cvxpy", "robust", "laplace", ims.Intervals([0, 3, 5, 20], [2, 4, 9, 21]), 5.25),
        ("scenarios", "robust", "laplace", ims.FuzzyIntervals.triangular([-4, 9], [1, 10], [2, 11]), 5.5),
        ("em", "censored", "laplace", ims.Intervals([-2, 1, 2, 8], [-1, 1.2, 3, 9]), 1.6),
    ],
)
def test_the_middle_of_a_level_stretch(solver, method, family, data, middle):
    result = ims.fit(data, family, method=method, solver=solver, fixed={"scale": 2})
    assert result.params["loc"] == pytest.approx(middle)


@pytest.mark.parametrize("fixed", [None, {"x1": 0.1}, {"sigma": 0.8}])
@pytest.mark.parametrize(
    ("solver", "method", "family"),
    [
        ("cvxpy", "robust", "norm"),
        ("cvxpy", "optimistic", "norm"),
        ("cvxpy", "robust", "weibull_min"),
        ("scenarios", "robust", "logistic"),
        ("em", "censored", "lognorm"),
    ],
)
def test_regression(solver, method, family, fixed):
    model = ims.ImpreciseRegression(sample("evidential", family), np.c_[np.ones(8), np.arange(8)], family, fixed)
    agree(model.fit, solver, 1e-5, method=method)


def test_bisection_halves_a_bracket_that_holds_the_answer():
    result = ims.fit(KINK, method="robust", solver="bisection")
    steps = result.history
    assert list(steps.loc[0, ["a", "b"]]) == pytest.approx([4 / 3, 8.7 / 3])
    assert (steps["a"] <= 2).all()
    assert (steps["b"] >= 2).all()
    assert (steps["b"] - steps["a"])[:20].tolist() == pytest.approx((4.7 / 3) / 2 ** np.arange(20))
    assert 0 <= -1.5 * math.log(2 * math.pi * math.e * 6.44 / 3) - result.llf + 1e-14 <= result.gap + 2e-14 < 1e-11


@pytest.mark.parametrize("kind", ["interval", "fuzzy"])
def test_scenarios_bound_the_optimum_at_each_step(kind):
    data = sample(kind, "gamma")
    best = ims.fit(data, "gamma", method="robust", cuts=5).llf
    steps = ims.fit(data, "gamma", method="robust", cuts=5, solver="scenarios").history
    assert list(steps) == ["a", "scale", "llf", "lower", "upper"]
    assert steps["upper"][0] == math.inf
    assert steps["lower"].is_monotonic_increasing
    assert (steps["upper"].diff()[1:] <= 1e-12).all()
    assert [steps["lower"].max(), steps["upper"].min()] == pytest.approx([best, best], abs=1e-9)


@pytest.mark.parametrize("kind", ["interval", "fuzzy", "evidential"])
def test_em_never_loses_likelihood(kind):
    model, data = ims.ImpreciseDistribution("norm"), sample(kind)
    steps = model.fit(data, method="censored", solver="em").history
    assert len(steps) > 2
    assert steps["llf"].diff().min() > -1e-12
    assert steps["llf"][0] == pytest.approx(model.censored_loglik(data, steps.loc[0, ["loc", "scale"]]), abs=1e-9)


def test_em_raises_when_it_runs_out_of_rounds(monkeypatch):
    monkeypatch.setattr(em, "ROUNDS", 2)
    with pytest.raises(ims.ConvergenceError, match="still moving"):
        ims.fit(KINK, method="censored", solver="em")


def test_scenarios_refuse_a_worst_case_inside_an_interval():
    data = ims.Intervals([0.001, 0.002, 0.2, 0.99, 0.995], [0.002, 0.01, 0.8, 0.995, 0.999])
    with pytest.raises(ims.ConvergenceError, match="not unimodal"):
        ims.fit(data, "beta", method="robust", solver="scenarios")


def test_a_status_other_than_optimal_raises(monkeypatch):
    solve = cvxpy.Problem.solve
    monkeypatch.setattr(cvxpy.Problem, "solve", lambda self, **options: solve(self, **options, max_iter=2))
    with pytest.raises(ims.ConvergenceError, match="status 'user_limit'"):
        ims.fit(KINK, method="robust", solver="cvxpy")


def test_the_conic_programmes_share_no_numerical_code():
    nodes = ast.walk(ast.parse(inspect.getsource(conic)))
    assert {node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.level} == {"arrays", "errors"}


@pytest.mark.parametrize(("method", "family"), [("optimistic", "norm"), ("robust", "laplace")])
def test_a_wrong_conic_answer_is_not_mended(monkeypatch, method, family):
    monkeypatch.setattr(conic, "fit", lambda *arguments: conic.Fit(np.array([7.0]), 1.0, 0.0))
    data = ims.Intervals([0, 1], [4, 9])
    assert ims.fit(data, family, method=method, solver="cvxpy", fixed={"scale": 1}).params["loc"] == 7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"solver": "newton", "method": "robust"},
            "no solver 'newton'.*'auto' or 'bisection' or 'scenarios' or 'cvxpy'",
        ),
        ({"solver": "em", "method": "optimistic"}, "it is for censored fits.*use 'auto' or 'cvxpy'"),
        ({"solver": "cvxpy", "method": "robust", "family": "gamma"}, "fit of gamma, use 'auto' or 'scenarios'"),
        ({"solver": "em", "method": "censored", "truncation": (-1, None)}, r"no truncation.*use 'auto'\."),
        ({"solver": "em", "method": "censored", "family": "uniform"}, r"support that moves.*use 'auto'\."),
    ],
)
def test_a_solver_that_does_not_apply_names_those_that_do(options, message):
    with pytest.raises(ValueError, match=message):
        ims.fit(KINK, **options)


def test_the_size_limit():
    values = np.arange(dispatch.SOLVERS["em"].limit + 1)
    with pytest.raises(ValueError, match=r"up to 10,000 intervals, not 10,001.*use 'auto'\."):
        ims.fit(ims.Intervals(values, values + 1), method="censored", solver="em")


@pytest.mark.parametrize(("solver", "method"), [("cvxpy", "optimistic"), ("em", "censored")])
def test_no_estimate_is_refused_as_by_the_default(solver, method):
    with pytest.raises(ims.NoEstimateError, match="share the value"):
        ims.fit(ims.Intervals([20, 30], [30, 40]), method=method, solver=solver)
