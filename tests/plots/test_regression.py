"""What a regression's plot draws."""

import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import imprecise_stats as ims
from imprecise_stats.results.regression import DRAWN


def fit(formula, size=30, method="censored", **options):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=size), "g": rng.choice(["$a^$", "b"], size), "n": 2})
    frame["y"] = 9 + frame.x + (frame.g == "b") + 0.5 * rng.normal(size=size)
    return frame, ims.ImpreciseRegression.from_formula(formula, frame, **options).fit(method=method)


@pytest.fixture
def ax():
    return Figure().subplots()


def test_the_lines_are_quantiles_and_the_intervals_are_adjusted(ax):
    frame, result = fit("interval(y - 0.2, y + 0.2) ~ x + g")
    assert result.plot(ax=ax) is ax
    usual = frame.assign(g=frame.g.mode()[0]).sort_values("x")
    for line, q in zip(ax.lines[-3:], (0.05, 0.5, 0.95), strict=True):
        np.testing.assert_allclose(line.get_xydata(), np.c_[usual.x, result.predict(usual, q=q)])
    adjusted = usual.y + result.predict(usual) - result.fittedvalues
    drawn = sorted(segment[0].tolist() for segment in ax.collections[0].get_segments())
    np.testing.assert_allclose(drawn, np.c_[usual.x, adjusted[usual.index] - 0.2])


def test_categories_stay_text_and_a_second_fit_adds_only_lines(ax):
    for method in ("robust", "censored"):
        fit("triangle(y - 0.2, y, y + 0.2) ~ g", method=method, family="lognorm")[1].plot(ax=ax)
    ax.figure.savefig(io.BytesIO())
    assert [label.get_text() for label in ax.get_xticklabels()] == ["$a^$", "b"]
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["robust", "censored"]
    assert (len(ax.collections), ax.get_yscale()) == (1, "log")


@pytest.mark.parametrize(("size", "weights", "drawn"), [(30, "n", 60), (5000, None, DRAWN), (1000, "n", DRAWN)])
def test_rows_are_drawn_by_their_counts_up_to_a_limit(ax, size, weights, drawn):
    fit("interval(y - 0.2, y + 0.2) ~ x", size, weights=weights)[1].plot(ax=ax)
    assert len(ax.collections[0].get_segments()) == drawn


def test_the_covariate_must_exist(ax):
    with pytest.raises(ValueError, match="give one of 'x'"):
        fit("y ~ x")[1].plot("z", ax=ax)
    with pytest.raises(ValueError, match="No covariate varies"):
        fit("y ~ 1")[1].plot(ax=ax)
