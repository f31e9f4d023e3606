"""Conformance: whatever is in the table of tuned families is held to these."""

from dataclasses import replace

import mpmath
import numpy as np
import pytest
from scipy import stats

import imprecise_stats as ims
from imprecise_stats.estimation.solve import solve
from imprecise_stats.models.options import pose
from tests.fitting import FAMILIES, METHODS, intervals, terms, truth

pytestmark = pytest.mark.parametrize("family", FAMILIES)


def mixed(family, method):
    lower, upper = intervals(family, 24)
    upper[:4] = lower[:4]
    upper[4:6] = lower[4:6] + 1e-7 * np.abs(lower[4:6])
    if method == "censored":
        lower[6:8], upper[7:10] = -np.inf, np.inf
    return lower, upper


@pytest.mark.parametrize("method", METHODS)
def test_values_are_scipys(family, method):
    lower, upper = mixed(family, method)
    model = ims.ImpreciseDistribution(family)
    found = pose(ims.Intervals(lower, upper), model.family, method).evaluate(model.family.complete(truth(family)))
    assert found == pytest.approx(terms(family, method, truth(family), lower, upper).sum(), abs=1e-7)


@pytest.mark.parametrize("method", METHODS)
def test_derivatives_are_those_of_the_values(family, method):
    model = ims.ImpreciseDistribution(family).family
    objective = pose(ims.Intervals(*mixed(family, method)), model, method).objective(model.complete(truth(family)))
    theta = objective.law.start + 0.03
    with np.errstate(all="ignore"):
        here = objective.expand(theta)
        for at, step in enumerate(1e-5 * np.eye(len(theta))):
            ahead, behind = objective.expand(theta + step), objective.expand(theta - step)
            assert here.gradient[at] == pytest.approx((ahead.value - behind.value) / 2e-5, abs=2e-5)
            assert here.curvature[at] == pytest.approx((behind.gradient - ahead.gradient) / 2e-5, abs=2e-3)


def test_agrees_with_the_generic_adapter(family):
    problem = pose(ims.Intervals(*intervals(family, 150, 1)), ims.ImpreciseDistribution(family).family, "censored")
    generic = replace(problem, family=replace(problem.family, tuned=None, source=getattr(stats, family)))
    assert solve(generic).value == pytest.approx(solve(problem).value, abs=1e-7)


def test_quantiles_and_mean_are_scipys(family):
    result = ims.fit(ims.Intervals(*intervals(family, 150, 1)), family, method="censored")
    assert result.quantile(0.9, limits="wald").value == pytest.approx(result.dist.ppf(0.9), rel=1e-10)
    assert result.mean(limits="wald").value == pytest.approx(result.dist.mean(), rel=1e-10)
    assert result.exceedance(result.dist.isf(0.2), limits="wald").value == pytest.approx(0.2, rel=1e-10)


def test_log_tails_hold_where_the_probability_underflows(family):
    model = ims.ImpreciseDistribution(family).family
    params = {**model.complete(truth(family)), **({"df": 2000.0} if family == "t" else {})}
    law = pose(ims.Intervals([0.5], [0.6]), model, "censored").law(params)
    standard = law.local(law.start).standard
    for side, log_tail in [(-1, standard.logcdf), (1, standard.logsf)]:
        with np.errstate(all="ignore"):
            far = side * np.geomspace(1, 1e4, 400)
            z = far[np.argmax(standard.logpdf(far) < -900)]
            height, rate = standard.logpdf(np.array([z]))[0], abs(standard.slopes(np.array([z]))[0][0])
            area = mpmath.quad(
                lambda x, z=z, side=side, rate=rate, height=height: np.exp(
                    standard.logpdf(np.array([z + side * float(x) / rate]))[0] - height
                ),
                [0, 1, 5, 60],
            )
            assert log_tail(np.array([z]))[0] == pytest.approx(height + float(mpmath.log(area / rate)), abs=1e-9)
