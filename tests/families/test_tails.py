import numpy as np
import pytest
from scipy import special, stats

import imprecise_stats as ims
from imprecise_stats.families.generic import ScipyStandard

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


class Pareto(stats.rv_continuous):
    """With no survival function, so that SciPy takes 1 − cdf."""

    def _pdf(self, x, index):
        return index * x ** (-index - 1)

    def _cdf(self, x, index):
        return 1 - x**-index


class Mirrored(stats.rv_continuous):
    def _pdf(self, x, index):
        return index * (-x) ** (-index - 1)


@pytest.mark.parametrize(
    ("family", "shapes", "z", "expected"),
    [
        (Pareto(a=1), (0.5,), np.geomspace(1e4, 1e80, 20), lambda z: -0.5 * np.log(z)),
        (Pareto(a=1), (30.0,), np.geomspace(1.1, 1e6, 20), lambda z: -30 * np.log(z)),
        (stats.mielke, (6.0, 3.0), np.geomspace(10, 1e20, 20), lambda z: np.log((2 * z**3 + 1) / (z**3 + 1) ** 2)),
        (stats.halfnorm, (), np.linspace(3, 60, 20), lambda z: np.log(2) + special.log_ndtr(-z)),
        (stats.triang, (0.25,), 1 - 2.0 ** -np.arange(4, 24), lambda z: np.log((1 - z) ** 2 / 0.75)),
    ],
)
def test_upper_tails_keep_their_digits(family, shapes, z, expected):
    assert ScipyStandard(family, shapes).logsf(z) == pytest.approx(expected(z), abs=1e-8)


def test_a_tail_with_a_second_mode_is_left_to_scipy():
    family = stats.rv_histogram(([1e7, 0, 1], [0, 1, 50, 51]), density=False)
    assert ScipyStandard(family, ()).logsf(np.array([0.99999999, 20])) == pytest.approx(np.log([1.1e-7, 1e-7]))


def test_a_far_row_counts_in_full():
    data = ims.Intervals([1e7], [np.inf])
    found = ims.ImpreciseDistribution(Pareto(a=1)).censored_loglik(data, {"index": 3, "scale": 1})
    assert found == pytest.approx(-3 * np.log(1e7), abs=1e-8)


@pytest.mark.parametrize(
    ("family", "shapes", "mean"),
    [
        (stats.invweibull, (0.4,), np.inf),
        (stats.invweibull, (1.0,), np.inf),
        (stats.invweibull, (1.001,), special.gamma(1 - 1 / 1.001)),
        (stats.gengamma, (2.0, -0.4), np.inf),
        (stats.gengamma, (2.0, -0.6), special.gamma(2 - 1 / 0.6)),
        (stats.burr12, (0.1, 9.0), np.inf),
        (stats.burr12, (0.1, 11.0), 1.0),
        (stats.levy_l, (), -np.inf),
        (Mirrored(b=-1), (0.9,), -np.inf),
        (stats.cauchy, (), np.nan),
        (stats.tukeylambda, (-1.0,), np.nan),
        (stats.tukeylambda, (-0.98,), 0.0),
        (stats.lognorm, (8.0,), np.exp(32)),
        (stats.invgauss, (1e6,), 1e6),  # Its tail is a power with index 1/2 until it is cut off near 1e12.
    ],
)
def test_the_tails_decide_whether_there_is_a_mean(family, shapes, mean):
    assert ScipyStandard(family, shapes).at_mean(0) == pytest.approx(mean, nan_ok=True)
