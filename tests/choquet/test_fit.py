import json
import pickle
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import optimize, stats

from imprecise_stats import Capacity, ChoquetNormal, NoEstimateError
from validation import classification

fit = ChoquetNormal.fit
LAW = ChoquetNormal([1, -2, 3], Capacity.from_distortion([0.5, 1, 2], np.sqrt))
X = np.random.default_rng(0).normal(size=(40, 3))


def test_reference_fit():
    (case,) = json.loads((Path(__file__).parents[1] / "cases" / "choquet.json").read_text())["mle"]
    result, expected = fit(case["inputs"]["data"], mean=case["inputs"]["m"]), case["expected"]
    assert result.dist.capacity.values == pytest.approx(expected["capacity"], abs=1e-5)
    assert result.llf == pytest.approx(expected["log_likelihood"], abs=1e-9)
    ratio = expected["lr_additivity"]
    assert result.test_additivity() == pytest.approx((ratio, stats.chi2(1).sf(ratio), 1))
    assert result.aic == pytest.approx(6 - 2 * result.llf)


@pytest.mark.parametrize("order", [2, 3])
@pytest.mark.parametrize("kind", ["uniform", "heavy", "scales"])
def test_no_monotone_capacity_does_better(kind, order):
    rng = np.random.default_rng(order)
    x = {"uniform": rng.uniform(-1, 1, (30, 3)), "heavy": rng.standard_t(1.5, (30, 3)), "scales": X * [0.03, 1, 30]}[
        kind
    ]
    result = fit(x, mean=np.zeros(3), order=order)
    found = result.dist.capacity
    assert result.llf == pytest.approx(result.dist.logpdf(x).sum())
    assert order == 3 or abs(found.mobius[7]) < 1e-9 * found.values[7]

    # The problem is convex, so it is enough that no feasible direction climbs.
    def llf(values):
        return ChoquetNormal(np.zeros(3), Capacity(values)).logpdf(x).sum()

    links = np.array([np.eye(8)[a] - np.eye(8)[a | bit] for a in range(8) for bit in (1, 2, 4) if not a & bit])
    held = [np.eye(8)[0], *([[-1, 1, 1, -1, 1, -1, -1, 1]] if order == 2 else [])]
    near = np.column_stack([found.values / 2, found.values * 2])
    for _ in range(25):
        vertex = optimize.linprog(rng.normal(size=8), links, np.zeros(12), held, np.zeros(len(held)), near).x
        assert llf(found.values + 1e-3 * (vertex - found.values)) <= result.llf + 1e-9


@pytest.mark.parametrize("method", [None, "robust", "optimistic"])
def test_no_nearby_mean_does_better(method):
    lower = LAW.rvs(60, rng=1)[:, :2].round() - 0.5 if method == "robust" else LAW.rvs(60, rng=1)[:, :2]
    upper = lower + {None: 0, "robust": 1, "optimistic": 0.3}[method]
    options = {"upper": upper, "method": method} if method else {}
    result = fit(lower, **options)
    assert result.llf == pytest.approx(result.loglik_bounds[method == "optimistic"])
    assert result.llf == pytest.approx(result.dist.logpdf(result.selection).sum())
    for step, size in product([(1, 0), (0, 1), (1, 1), (1, -1)], [-0.3, -1e-3, 1e-3, 0.3]):
        assert fit(lower, mean=result.dist.mean + size * np.array(step), **options).llf <= result.llf + 1e-6


def test_boxes_bracket_the_points_and_shrink_to_them():
    exact = fit(X).llf
    assert (
        fit(X - 0.1, upper=X + 0.1, method="robust").llf < exact < fit(X - 0.1, upper=X + 0.1, method="optimistic").llf
    )
    assert fit(X, upper=X, method="robust").llf == pytest.approx(exact)
    upper = np.where(X > 1.5, np.nan, X)
    assert fit(X, upper=upper, method="optimistic", precision=np.diag([1, 1, 1])).llf >= exact - 1e-6


def test_additive_fits_are_gaussian():
    plain, full = fit(X, order=1), fit(X, order=1, precision="estimate")
    assert plain.llf == pytest.approx(stats.norm(X.mean(axis=0), X.std(axis=0)).logpdf(X).sum())
    assert plain.bse.to_numpy() == pytest.approx(np.r_[X.std(axis=0), 2**0.5 / X.var(axis=0)] / 40**0.5, rel=1e-4)
    np.testing.assert_allclose(full.dist.cov, np.cov(X.T, ddof=0), rtol=1e-4)
    assert fit(X[:, :1]).llf == pytest.approx(stats.norm(X[:, 0].mean(), X[:, 0].std()).logpdf(X[:, 0]).sum())


def test_a_common_change_of_units_carries_over():
    first, second = fit(X), fit(X * 1e-6 + 5e-3)
    np.testing.assert_allclose(second.dist.capacity.values, first.dist.capacity.values * 1e12, rtol=1e-3)


def test_recovery_within_standard_errors():
    result = fit(LAW.rvs(30_000, rng=2))
    truth = np.r_[LAW.mean, LAW.capacity.values[[1, 2, 4, 3, 5, 6, 7]]]
    assert (np.abs(result.params - truth) < 4 * result.bse).all()
    assert result.test_additivity().pvalue < 1e-10


def test_standard_errors_match_the_spread_of_refits():
    law = ChoquetNormal([0, 0], Capacity([0, 1, 2, 2.5]))
    results = [fit(x, mean=[0, 0]) for x in law.rvs((150, 1000), rng=3)]
    spread = np.std([result.params for result in results], axis=0)
    np.testing.assert_allclose(np.mean([result.bse for result in results], axis=0), spread, rtol=0.2)


def test_precision_is_recovered():
    law = ChoquetNormal([1, 2], Capacity([0, 0.2, 0.3, 1.5]), [[2, 1], [1, 1]])
    x = law.rvs(20_000, rng=4)
    result = fit(x, precision="estimate")
    assert np.linalg.det(result.dist.precision) == pytest.approx(1)
    np.testing.assert_allclose(result.dist.precision, law.precision, rtol=0.06)
    assert result.llf == pytest.approx(result.dist.logpdf(x).sum())
    assert result.llf >= fit(x, precision=law.precision).llf >= law.logpdf(x).sum()
    with pytest.raises(ValueError, match="bootstrap"):
        result.test_additivity()


def test_bootstrap_agrees_with_the_limit_in_a_large_sample():
    x = stats.multivariate_normal([0, 0], [[1, -1], [-1, 3]]).rvs(1000, random_state=5)
    result = fit(x, mean=[0, 0], precision=[[3, 1], [1, 1]])
    assert result.test_additivity(bootstrap=199, rng=0).pvalue == pytest.approx(
        result.test_additivity().pvalue, abs=0.1
    )


def test_summary_plot_and_pickle():
    frame = pd.DataFrame(X[:, :2], columns=["<b>a</b>", "$b"])
    result = pickle.loads(pickle.dumps(fit(frame)))
    text = result.summary().as_text()
    assert all(word in text for word in ["Shapley value[$b]", "interaction[<b>a</b>, $b]", "χ²(1)", "std err"])
    assert "<b>" not in result.summary().as_html()
    assert ((result.conf_int()[0] < result.params) & (result.params < result.conf_int()[1])).all()
    boxes, figure = fit(frame, upper=frame.add_suffix(" high") + 0.5, method="robust"), Figure()
    assert "std err" not in boxes.summary().as_text()
    assert len(boxes.plot(figure.subplots()).collections[1].get_paths()) == len(X)
    figure.draw_without_rendering()


def test_summary_names_what_the_data_leave_open():
    assert "little about capacity[0]," in " ".join(fit(X[:, :2] * [1e-4, 1]).summary().as_text().split())


CROSS = np.array([[1, 5], [2, 5], [3, 5], [7, 1], [7, 2], [7, 3], [7, 9.0]])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fit(np.random.default_rng(0).normal(size=(30, 5))), "30 rows are too few for 36.*order=2"),
        (lambda: fit(np.random.default_rng(0).normal(size=(30, 18))), "order=2"),
        (lambda: fit(X * [1, 0, 1]), "0 for variable 1"),
        (lambda: fit(X * [1, 0, 1], order=1), "0 for variable 1"),
        (lambda: fit(CROSS), "7 for variable 0 and 5 for variable 1"),
        (lambda: fit(CROSS, mean=[7, 5]), "its given mean"),
        (lambda: fit(X - 1.2, upper=X + 1.2, method="optimistic"), "robust"),
        (lambda: fit(X, upper=np.where(X[2, 1] == X, np.inf, X), method="robust"), "row 2 has an open end"),
        (lambda: fit(np.column_stack([X[:, :2], X[:, 0] - X[:, 1]]), precision="estimate"), "linear function"),
    ],
)
def test_no_estimate(call, message):
    with pytest.raises(NoEstimateError, match=message):
        call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fit(X[:, 0]), "a column for each variable"),
        (lambda: fit(np.where(X[2, 1] == X, np.nan, X)), "nan in row 2, column 1"),
        (lambda: fit(X * 1e200), "rescale"),
        (lambda: fit(X, upper=X + 1), "Boxes need"),
        (lambda: fit(X, upper=X - 1, method="robust"), "row 0, column 0"),
        (lambda: fit(X, upper=X[1:], method="robust"), "shape"),
        (lambda: fit(X, upper=X, method="robust", precision="estimate"), "diagonal"),
        (lambda: fit(X, order=0), "`order` is 0"),
        (lambda: fit(X, precision="guess"), "give a matrix"),
        (lambda: fit(np.random.default_rng(0).normal(size=(200, 15)), order=2), "too large to fit"),
        (lambda: fit(X, order=1).test_additivity(), "additive already"),
        (lambda: fit(X, upper=X + 1, method="robust", mean=[0, 0, 0]).test_additivity(), "boxes"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_additive_classifier_is_naive_bayes():
    assert classification.main(folds=2, data=["wine"], models=["C, additive", "C, 2-additive"]) == 0
