import pickle

import numpy as np
import pytest
from scipy import stats
from scipy.stats._distr_params import distcont

import imprecise_stats as ims
from imprecise_stats.families.generic import ScipyStandard

SLOW = {"levy_stable", "studentized_range", "kstwo"}


@pytest.mark.parametrize(
    ("family", "fixed", "held", "limits"),
    [
        ("norm", None, {}, (-np.inf, np.inf)),
        ("gamma", {"loc": 2}, {"loc": 2}, (2, np.inf)),
        ("gamma", {"loc": None}, {}, (-np.inf, np.inf)),
        ("beta", None, {"loc": 0, "scale": 1}, (0, 1)),
        ("beta", {"scale": 100}, {"loc": 0, "scale": 100}, (0, 100)),
        ("beta", {"scale": None}, {"loc": 0}, (0, np.inf)),
        ("uniform", None, {}, (-np.inf, np.inf)),
        ("genextreme", None, {}, (-np.inf, np.inf)),
        ("genpareto", None, {"loc": 0}, (0, np.inf)),
        ("halfnorm", None, {"loc": 0}, (0, np.inf)),
        ("weibull_max", None, {"loc": 0}, (-np.inf, 0)),
    ],
)
def test_what_is_held(family, fixed, held, limits):
    found = pickle.loads(pickle.dumps(ims.ImpreciseDistribution(family, fixed))).family
    assert (found.fixed, found.limits) == (held, limits)


@pytest.mark.parametrize(
    ("family", "fixed", "error", "words"),
    [
        ("weibull", None, ValueError, "weibull_min"),
        ("poisson", None, ValueError, "discrete"),
        (stats.norm(0, 1), None, TypeError, "not frozen"),
        ("gamma", {"shape": 1}, ValueError, "a, loc, scale"),
        ("gamma", {"a": -1}, ValueError, "positive"),
        ("invgamma", {"a": -1}, ValueError, "No valid shapes"),
        ("norm", {"loc": "1"}, ValueError, "finite number"),
        ("norm", [1], TypeError, "dict"),
    ],
)
def test_bad_family_or_parameter(family, fixed, error, words):
    with pytest.raises(error, match=words):
        ims.ImpreciseDistribution(family, fixed)


@pytest.mark.parametrize(
    ("params", "words"),
    [({"a": 1}, "lacks scale"), ({"a": 1, "scale": 1, "loc": 3}, "held at 0"), ({"a": 0, "scale": 1}, "positive")],
)
def test_bad_params(params, words):
    with pytest.raises(ValueError, match=words):
        ims.ImpreciseDistribution("gamma").loglik_bounds([1, 2], params)


@pytest.mark.filterwarnings("ignore")
def test_the_adapter_gives_scipys_public_values():
    for name, shapes in distcont:
        if name not in SLOW:
            law = getattr(stats, name)
            standard = ScipyStandard(law, tuple(map(float, shapes)))
            z = np.r_[standard.survey.quantiles(np.array([0.15, 0.55, 0.85])), -1e-3 if law.a == 0 else 0.51]
            np.testing.assert_allclose(standard.logpdf(z), law.logpdf(z, *shapes), atol=1e-10, err_msg=name)
            np.testing.assert_allclose(standard.cdf(z), law.cdf(z, *shapes), atol=1e-7, err_msg=name)
