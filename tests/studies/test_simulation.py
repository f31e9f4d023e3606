import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import special, stats

import imprecise_stats as ims
from imprecise_stats import studies
from imprecise_stats.inference.limits import Limits

LAW = stats.norm(10, 2)


def simulate(estimators, mechanisms=None, sizes=10, laws=LAW, **options):
    options = {"samples": 4, "rng": 0, "limits": None} | options
    return studies.simulate(laws, mechanisms or studies.Exact(), sizes, estimators, **options)


def student(data, model):
    mean, error = data.lower.mean(), stats.sem(data.lower)
    return {"mean": (mean, *(mean + error * special.stdtrit(len(data) - 1, [0.1, 0.9])))}


def fussy(data, model):
    if data.lower[0] > 10:
        raise RuntimeError("too high")
    return stats.norm(data.lower.mean(), 2)


def test_the_mean_of_a_normal_sample_has_its_known_errors():
    samples = 800
    row = studies.summarise(simulate(student, sizes=4, samples=samples, targets="mean", holdout=1)).iloc[0]
    for measure, value, spread in [("bias", 0, 1), ("rmse", 1, 0.5**0.5), ("coverage", 0.8, 0.4)]:
        assert row[measure] == pytest.approx(value, abs=3.5 * row[f"{measure}_se"])
        assert row[f"{measure}_se"] == pytest.approx(spread / samples**0.5, rel=0.12)
    assert row[["log_loss", "worst_log_loss", "tail_under"]].isna().all()


def test_losses_and_tails_of_a_fixed_guess():
    runs = simulate(lambda data, model: stats.norm(10, 1), studies.RandomWidths(1, centred=True), samples=40, tail=0.9)
    row, constant = studies.summarise(runs).iloc[0], np.log(2 * np.pi) / 2
    # The worst value is |x − 10| + r from the centre, for r uniform on (0, 1).
    worst = constant + (4 + 2 * np.sqrt(2 / np.pi) + 1 / 3) / 2
    assert row.log_loss == pytest.approx(constant + 2, abs=3.5 * row.log_loss_se)
    assert row.worst_log_loss == pytest.approx(worst, abs=3.5 * row.worst_log_loss_se)
    assert row.worst_log_loss_se < 0.06
    assert (row.tail_under, row.tail_mass) == (1, pytest.approx(stats.norm.sf(stats.norm.ppf(0.9) / 2)))
    assert (row.bias, row.rmse, row.rmse_se, row.with_limits) == (0, 0, 0, 0)


def test_the_rows_are_the_fits_of_one_shared_sample():
    seen = []
    estimators = ["robust", "optimistic", "censored", "midpoint", lambda data, model: seen.append(data)]
    runs = simulate(estimators, studies.RandomWidths(1), samples=1, targets=["scale", "mean", 0.9], limits="auto")
    (data,), runs = seen, runs.set_index(["estimator", "target"])[["estimate", "lower", "upper"]].sort_index()
    fits = {method: ims.fit(data, method=method) for method in estimators[:3]}
    for name, fit in (fits | {"midpoint": ims.fit((data.lower + data.upper) / 2, method="censored")}).items():
        assert list(runs.loc[name, "scale"]) == pytest.approx([fit.params["scale"], *fit.conf_int().loc["scale"]])
        assert list(runs.loc[name, "mean"]) == pytest.approx(fit.mean())
        assert list(runs.loc[name, "quantile_0.9"]) == pytest.approx(fit.quantile(0.9))


def test_a_cell_does_not_depend_on_the_rest_of_the_grid():
    alone = simulate("censored", studies.RandomWidths(1))
    grid = simulate(
        ["robust", "censored"], [studies.Exact(), studies.RandomWidths(1)], [5, 10], [stats.gamma(9), LAW], samples=5
    )
    assert len(grid) == 2**5 * 5
    keys = ["law", "mechanism", "size", "estimator", "target", "sample"]
    pd.testing.assert_frame_equal(alone[keys].merge(grid), alone, check_exact=True)
    assert set(grid.law) == {"gamma(9)", "norm(10, 2)"}
    assert set(grid.mechanism) == {"Exact()", "RandomWidths(width=1)"}
    assert not simulate("censored", studies.RandomWidths(1), rng=1).estimate.isin(alone.estimate).any()


def test_failures_are_counted_with_their_reasons():
    estimators = {"fussy": fussy, "none": lambda data, model: None, "nan": lambda data, model: {"mean": np.nan}}
    runs = simulate(estimators, samples=30, targets="mean")
    failed = (runs.failure == "RuntimeError: too high").sum()
    summary = studies.summarise(runs).set_index("estimator")
    assert 5 < failed < 25
    assert list(summary.fits) == [30 - failed, 0, 0]
    assert list(summary.failures) == [failed / 30, 1, 1]
    assert summary.failures_se["fussy"] == pytest.approx(np.sqrt(failed * (30 - failed) / 29) / 30)
    assert "frozen SciPy" in runs.failure[1]
    saved = pd.read_csv(io.StringIO(runs[runs.estimator == "fussy"].to_csv()))
    assert studies.summarise(saved).failures[0] == failed / 30


def test_open_rows_have_no_robust_fit_and_an_infinite_worst_case():
    runs = simulate(["robust", "censored"], studies.Missing(0.4), 40, targets="mean")
    robust, censored = studies.summarise(runs).itertuples()
    assert (robust.failures, censored.failures, censored.worst_log_loss) == (1, 0, np.inf)
    assert runs.failure[0].startswith("NoEstimateError")


def test_missing_limits_leave_the_estimate(monkeypatch):
    def withheld(*args, **kwargs):
        return Limits(1.0, np.nan, np.nan, "Too few rows.")

    monkeypatch.setattr(type(ims.fit([1, 2], method="censored")), "mean", withheld)
    row = studies.summarise(simulate("censored", targets="mean", limits="auto")).iloc[0]
    assert (row.fits, row.with_limits) == (4, 0)


def test_families_and_mechanisms_follow_the_law():
    laws = {"shifted": stats.expon(100, 1), "wide": stats.expon(scale=1000)}
    scaled = {"fine": studies.PerLaw(lambda law: studies.Rounding(law.std() / 100))}
    summary = studies.summarise(simulate("censored", scaled, 2000, laws, targets="scale"))
    assert list(summary.truth) == [1, 1000]
    assert (summary.rmse / summary.truth < 0.06).all()
    wrong = studies.summarise(simulate("censored", None, 5000, stats.expon(), family="norm", targets=0.5))
    assert wrong.bias[0] == pytest.approx(1 - np.log(2), abs=0.03)


def test_a_bare_distribution_scores_as_its_fit_does_but_gains_nothing_from_an_estimated_support():
    estimators = {
        "fit": "censored",
        "bare": lambda data, model: model.fit(data, method="censored").dist,
        "shifted": lambda data, model: stats.expon(0.001, 1),
    }
    runs = simulate(estimators, studies.Rounding(1), 30, stats.expon(), samples=1, targets="mean")
    assert runs.worst_log_loss[0] == pytest.approx(runs.worst_log_loss[1])
    assert list(np.isinf(runs.worst_log_loss)) == [False, False, True]


def test_midpoints():
    assert list(studies.midpoints(ims.FuzzyIntervals.triangular([0], [1], [6])).lower) == [2]
    assert repr(studies.midpoints(ims.Intervals([None, 1], [4, 2], [3, 2]))) == "Intervals(4 × 3, 1.5 × 2)"
    with pytest.raises(ims.NoEstimateError):
        studies.midpoints(ims.Intervals([None], [None]), low=0)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"laws": stats.norm}, "frozen"),
        ({"laws": stats.poisson(2)}, "continuous"),
        ({"laws": stats.norm(0, -1)}, "valid"),
        ({"laws": stats.cauchy()}, "no finite mean"),
        ({"laws": [LAW, LAW]}, "dict"),
        ({"mechanisms": studies.Rounding}, "Rounding\\(1\\)"),
        ({"mechanisms": "rounding"}, "function"),
        ({"sizes": [10, 2.5]}, "2.5"),
        ({"sizes": []}, "empty"),
        ({"estimators": "em"}, "'censored'"),
        ({"estimators": lambda data: 0}, "two arguments"),
        ({"samples": 0}, "`samples`"),
        ({"targets": 95}, "between 0 and 1"),
        ({"targets": "scale", "family": "gamma"}, "'std'"),
        ({"limits": "profile"}, "'wald'"),
        ({"alpha": 5}, "`alpha`"),
    ],
)
def test_bad_input_is_refused_before_any_fit(options, words):
    with pytest.raises((TypeError, ValueError), match=words):
        simulate(**{"estimators": "censored"} | options)


def test_the_plot_shows_the_summary_and_keeps_labels_as_text():
    mechanisms = {r"$\bad{$": studies.Exact(), "open": studies.Missing(0.5)}
    summary = studies.summarise(simulate({r"_$\worse{$": "censored", "robust": "robust"}, mechanisms, 20))
    ax = studies.plot(summary, "bias", Figure().subplots(), target="quantile_0.95")
    ax.figure.savefig(io.BytesIO(), format="png")
    shown = summary[summary.target == "quantile_0.95"].iloc[::2]
    dots, _, (bars,) = ax.containers[0]
    assert list(dots.get_xdata()) == list(shown.bias)
    assert [np.ptp(bar[:, 0]) for bar in bars.get_segments()] == pytest.approx(list(4 * shown.bias_se))
    assert [text.get_text() for text in ax.get_legend().get_texts()] == [r"_$\worse{$", "robust"]
    assert [text.get_text() for text in ax.texts] == ["100% failed"]
    assert studies.plot(summary, "worst_log_loss", Figure().subplots()).texts[0].get_text() == "∞"
    for options, words in [({"measure": "mse"}, "'rmse'"), ({"target": "std"}, "'mean'")]:
        with pytest.raises(ValueError, match=words):
            studies.plot(summary, **options)


def test_the_package_is_lazy():
    code = "import sys, imprecise_stats as ims; ims.studies.Rounding; sys.exit('scipy.stats' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
