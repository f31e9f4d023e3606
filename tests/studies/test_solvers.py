import math

import numpy as np
import pandas as pd
import pytest

import imprecise_stats as ims
from imprecise_stats.estimation import dispatch
from imprecise_stats.solvers import conic
from imprecise_stats.studies import solvers
from tests.fitting import intervals

KINK = ims.Intervals([0, 1, 3], [4, 1.5, 3.2])


def fail(*arguments):
    raise ims.ConvergenceError("It stalled.")


def test_the_table():
    table = ims.compare_solvers(KINK, "norm", method="robust")
    assert list(table.index) == ["auto", "bisection", "scenarios", "cvxpy", "enumeration"]
    assert list(table) == ["loc", "scale", "llf", "gap", "seconds", "disagreement", "reason"]
    assert np.allclose(table[["loc", "scale"]], [2, math.sqrt(6.44 / 3)], 0, 1e-9)
    assert np.allclose(table["llf"], -1.5 * math.log(2 * math.pi * math.e * 6.44 / 3), 0, 1e-9)
    assert (table["seconds"] > 0).all()
    assert (table["disagreement"] < 1e-9).all()
    assert (table["reason"] == "").all()


@pytest.mark.parametrize(
    ("family", "method", "size", "others"),
    [
        ("gamma", "robust", 16, ["scenarios", "enumeration"]),
        ("gamma", "robust", 17, ["scenarios"]),
        ("gamma", "censored", 8, ["em"]),
        ("norm", "optimistic", 8, ["cvxpy"]),
    ],
)
def test_the_solvers_that_apply(family, method, size, others):
    table = ims.compare_solvers(ims.Intervals(*intervals(family, size)), family, method=method)
    assert list(table.index) == ["auto", *others]
    assert (table["disagreement"] < 1e-6).all()


def test_one_solver_alone_has_no_disagreement():
    table = ims.compare_solvers(KINK, method="censored", truncation=(-1, None))
    assert table["llf"].to_dict() == {"auto": ims.fit(KINK, method="censored", truncation=(-1, None)).llf}
    assert table["disagreement"].isna().all()


def test_a_model_keeps_what_it_holds():
    table = ims.compare_solvers(KINK, ims.ImpreciseDistribution("norm", {"loc": 0}), method="robust")
    assert "loc" not in table
    assert np.allclose(table["scale"], math.sqrt(np.mean(KINK.upper**2)))


def test_disagreement_is_in_units_of_the_scale(monkeypatch):
    monkeypatch.setattr(conic, "fit", lambda *arguments: conic.Fit(np.array([3.0]), 4.0, 0.0))
    table = ims.compare_solvers(KINK, method="robust", fixed={"scale": 4})
    assert np.allclose(table["disagreement"], 0.25)


def test_a_regression_whose_column_has_the_name_of_a_figure():
    design = pd.DataFrame({"const": 1.0, "gap": np.arange(10.0)})
    model = ims.ImpreciseRegression(ims.Intervals(*intervals("norm", 10)), design)
    table = ims.compare_solvers(model, method="robust")
    assert list(table.index) == ["auto", "scenarios", "cvxpy", "enumeration"]
    assert np.allclose(table[["const", "gap_coef", "sigma"]], model.fit(method="robust").params, 0, 1e-7)
    with pytest.raises(TypeError, match="its own `family`"):
        ims.compare_solvers(model, "logistic", method="robust")


@pytest.mark.parametrize(("module", "function", "row"), [(conic, "fit", "cvxpy"), (solvers, "solve", "auto")])
def test_a_solver_that_fails_keeps_its_row(monkeypatch, module, function, row):
    monkeypatch.setattr(module, function, fail)
    table = ims.compare_solvers(KINK, method="robust")
    assert table["reason"][row] == "It stalled."
    assert table.loc[row, ["loc", "scale", "llf", "gap", "disagreement"]].isna().all()
    assert (table["disagreement"].drop(row) < 1e-9).all()


def test_a_solver_past_its_limit_keeps_its_row():
    values = np.arange(dispatch.SOLVERS["em"].limit + 1)
    table = ims.compare_solvers(ims.Intervals(values, values + 1), method="censored")
    assert "takes up to 10,000 intervals" in table["reason"]["em"]


def test_refusals():
    with pytest.raises(ims.NoEstimateError, match="share the value"):
        ims.compare_solvers(ims.Intervals([20, 30], [30, 40]), method="optimistic")
    with pytest.raises(TypeError, match="Give `method`"):
        ims.compare_solvers(KINK)
