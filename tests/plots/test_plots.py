import io

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from scipy import stats

import imprecise_stats as ims
from imprecise_stats.plots.data import MOST_BARS, MOST_STEPS
from imprecise_stats.plots.fits import KINDS

BINS = ims.Intervals.from_bins([1, 10, 20, 40, 80], [9, 21, 14, 6])
MIDDLES = np.random.default_rng(0).normal(10, 2, 12)
DATA = {
    "brackets": BINS,
    "open ends": ims.Intervals([None, 2, 3, 5, 8, None], [1, 2, 6, 5, None, None]),
    "fuzzy": ims.FuzzyIntervals.triangular(MIDDLES - 1, MIDDLES, MIDDLES + 2),
    "evidential": ims.EvidentialIntervals([0, 0, 1, 2], [1, 0, 4, 7], [2, 5, 6, 9], [0.7, 0.3, 1, 1]),
}


@pytest.fixture
def ax():
    return Figure().subplots()


@pytest.mark.parametrize("name", DATA)
def test_each_kind_of_plot_shows_the_fit_for_each_kind_of_data(name):
    result = ims.fit(DATA[name], method="censored")
    data, cdf, density, paper = Figure().subplots(4)
    low, high = ims.plot_data(DATA[name], ax=data, log=False).get_xlim()
    assert low < result.params["loc"] < high
    for kind, ax, function in [("cdf", cdf, result.dist.cdf), ("density", density, result.dist.pdf)]:
        x, y = result.plot(kind, ax, log=False).lines[-1].get_data()
        assert y == pytest.approx(function(x))
    x, y = result.plot("probability", paper).lines[-1].get_data()
    assert y[np.isfinite(y)] == pytest.approx(x[np.isfinite(y)])


def test_bars_are_in_order_and_open_ends_reach_the_edge(ax):
    ims.plot_data(ims.Intervals([5, None, 2], [None, 1, 3]), ax=ax)
    low, high = ax.get_xlim()
    assert [bar[:, 0].tolist() for bar in ax.collections[0].get_segments()] == [[low, 1], [2, 3], [5, high]]
    assert [marks.get_offsets()[:, 0].tolist() for marks in ax.collections[1:]] == [[], [low], [high]]


def test_the_band_holds_just_the_distributions_that_the_data_allow(ax):
    band = ims.plot_data(BINS, "cdf", ax, log=False).collections[0].get_paths()[0]
    assert band.contains_points([(15, 0.17), (15, 0.19), (15, 0.59), (15, 0.61)]).tolist() == [False, True, True, False]


def test_brackets_are_their_own_bins(ax):
    heights, edges, _ = ims.plot_data(BINS, "density", ax, log=False).patches[0].get_data()
    assert heights * np.diff(edges) == pytest.approx(BINS.weights / 50)


@pytest.mark.parametrize("log", [False, True])
def test_a_histogram_holds_the_share_of_closed_rows(ax, log):
    data = ims.Intervals([1, 1, 2, 3, 5], [1, 4, 3, 3, None])
    heights, edges, _ = ims.plot_data(data, "density", ax, log=log).patches[0].get_data()
    assert heights @ np.diff(np.log10(edges) if log else edges) == pytest.approx(0.8)
    assert "20% open" in ax.get_legend().get_texts()[0].get_text()


def test_many_rows_draw_few_marks():
    x = np.random.default_rng(1).normal(size=50_000)
    data, (bars, band) = ims.Intervals(x - 0.1, x + 0.1), Figure().subplots(2)
    segments = np.array(ims.plot_data(data, ax=bars).collections[0].get_segments())
    assert segments[:, 0, 0] + 0.1 == pytest.approx(stats.norm.ppf((np.arange(MOST_BARS) + 0.5) / MOST_BARS), abs=0.06)
    assert "100 of 50,000" in bars.get_ylabel()
    assert len(ims.plot_data(data, "cdf", band).collections[0].get_paths()[0]) < 5 * MOST_STEPS


@pytest.mark.parametrize("values", [[5.0], [0.0, 0.0], [1e-300, 5, 1e300], [-1e12, 1e12]])
def test_odd_values_have_a_view(ax, values):
    low, high = ims.plot_data(values, ax=ax).get_xlim()
    assert low < np.median(values) < high
    assert np.isfinite(ax.get_xticks()).all()


def test_non_detects_lie_below_an_exact_value_at_their_limit(ax):
    result = ims.fit(ims.Intervals.parse(["<1", "<1", "1", "2", "3", "5"]), method="censored")
    assert result.plot("probability", ax).lines[0].get_ydata()[0] == pytest.approx(result.dist.ppf(0.5))


def test_a_truncated_fit_is_drawn_as_it_was_seen(ax):
    result = ims.fit(MIDDLES, method="censored", truncation=(5, None))
    x, y = result.plot(ax=ax).lines[0].get_data()
    assert y == pytest.approx((1 - result.dist.sf(x) / result.dist.sf(5)).clip(0))
    assert ax.lines[0].get_label() == "censored, norm, as truncated"


def delayed_entry(coarsen):
    rng, truth = np.random.default_rng(1), stats.weibull_min(2, scale=10)
    entry = truth.ppf(rng.uniform(0, 0.9, 20_000))
    values = truth.isf(truth.sf(entry) * rng.random(20_000))
    return ims.fit(ims.Intervals(*coarsen(values, entry)), "weibull_min", method="censored", truncation=(entry, None))


def test_probability_paper_is_refused_where_censoring_follows_entry(ax):
    result = delayed_entry(lambda y, entry: (np.minimum(y, entry + 2), np.where(y < entry + 2, y, np.inf)))
    with pytest.raises(ValueError, match=r'false misfit.*"cdf"'):
        result.plot("probability", ax)
    assert len(result.plot("cdf", ax).lines) == 1


@pytest.mark.parametrize(
    "coarsen",
    [
        lambda y, _: (y, y),
        lambda y, _: (np.floor(y), np.floor(y) + 1),
        lambda y, _: (y - 0.02, y + 0.02),
        lambda y, _: (np.minimum(y, 12), np.where(y < 12, y, np.inf)),
        lambda y, entry: (np.minimum(y, 16 + entry / 4), np.where(y < 16 + entry / 4, y, np.inf)),
    ],
)
def test_dots_follow_the_line_where_entry_does_not_bias_them(ax, coarsen):
    x, y = delayed_entry(coarsen).plot("probability", ax, log=False).lines[0].get_data()
    assert y[x < 18] == pytest.approx(x[x < 18], abs=0.6)


def test_a_window_far_in_the_tail_is_drawn(ax):
    result = ims.fit([10.02, 10.05, 10.1, 10.25], method="censored", fixed={"scale": 1}, truncation=(10, None))
    x, y = result.plot("density", ax).lines[0].get_data()
    loc = result.params["loc"]
    assert y == pytest.approx(stats.truncnorm.pdf(x, 10 - loc, np.inf, loc))


def test_each_group_is_drawn_over_its_own_data():
    fits = {name: ims.fit(MIDDLES + shift, method="censored") for name, shift in [("near", 0), ("far", 100)]}
    cdf, density, paper = (ims.plot_fits(fits, kind, Figure().subplots(), log=False) for kind in KINDS)
    for at, (name, fit) in enumerate(fits.items()):
        heights, edges, _ = density.patches[at].get_data()
        assert heights @ np.diff(edges**2) / 2 == pytest.approx(fit.params["loc"], abs=np.diff(edges)[0])
        assert paper.lines[at].get_xdata() == pytest.approx(np.sort(fit.data.lower))
        assert cdf.collections[at].get_label().startswith(name)
        assert tuple(cdf.collections[at].get_facecolor()[0, :3]) == to_rgb(cdf.lines[at].get_color())
    assert cdf.lines[0].get_color() != cdf.lines[1].get_color()


def test_equal_data_are_drawn_once(ax):
    ims.plot_fits([ims.fit(MIDDLES, method=method) for method in ("robust", "censored")], ax=ax)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["what the data allow", "robust", "censored"]


def test_wide_rows_leave_the_density_readable(ax):
    data = ims.Intervals(np.r_[MIDDLES - 0.5, 9, 8, -900], np.r_[MIDDLES + 0.5, 1000, 1000, 11])
    result = ims.fit(data, method="censored")
    assert np.ptp(result.plot("density", ax).get_xlim()) < 12 * result.params["scale"]
    assert ax.patches[0].get_label() == "data, less the 20% off the plot"
    # The worst cases are those far ends, so the robust fit needs them in view.
    assert ims.fit(data, method="robust").plot("density", Figure().subplots()).get_xlim()[1] > 900


def test_a_profile_stays_within_the_range_of_its_parameter(ax):
    data = ims.Intervals(1e9 + np.array([1, 2, 3, 5, 4]), 1e9 + np.array([2, 2, 4, 7, 4.5]))
    x, y = ims.fit(data, "lognorm", method="censored").plot("profile", ax).lines[0].get_data()
    assert x.min() > 0
    assert np.isfinite(y).all()


def test_labels_stay_text(ax):
    ims.plot_fits({r"$\bad{$": ims.fit(BINS, method="robust")}, ax=ax, xlabel="$5_ to $")
    ax.figure.savefig(io.BytesIO(), format="svg")
    assert ax.get_legend().get_texts()[-1].get_text() == r"$\bad{$"


def test_the_profiles_are_the_likelihood_bounds(ax):
    result = ims.fit(BINS, method="robust", fixed={"loc": 25})
    upper, lower = (line for line in result.plot("profile", ax).lines if "criterion" in line.get_label())
    scales = lower.get_xdata()[:, None]
    worst = np.minimum(stats.norm.logpdf(BINS.lower, 25, scales), stats.norm.logpdf(BINS.upper, 25, scales))
    assert lower.get_ydata() == pytest.approx(worst @ BINS.weights)
    assert upper.get_ydata() == pytest.approx(
        stats.norm.logpdf(np.clip(25, BINS.lower, BINS.upper), 25, scales) @ BINS.weights
    )


@pytest.mark.parametrize("count", [3, 1000])
def test_a_possibility_is_the_relative_profile_likelihood(ax, count):
    values = np.random.default_rng(2).normal(size=count)
    x, y = ims.fit(values, method="censored").possibility("loc").plot(ax).lines[0].get_data()
    assert y == pytest.approx((1 + (x - values.mean()) ** 2 / values.var()) ** (-count / 2), abs=0.003)


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda ax: ims.plot_data(BINS, "pie", ax), "`kind` is 'pie'"),
        (lambda ax: ims.plot_data(BINS, "shapes", ax), "Only fuzzy"),
        (lambda ax: ims.plot_data([-1, 2], ax=ax, log=True), "logarithmic"),
        (lambda ax: ims.plot_fits(BINS, ax=ax), "plot_data"),
        (lambda ax: ims.fit(BINS, method="robust").plot("profile", ax, name="df"), "not a free parameter"),
        (lambda ax: ims.fit(BINS, method="robust").plot(ax=ax, name="loc"), "kind='profile'"),
    ],
)
def test_bad_options(ax, draw, message):
    with pytest.raises((ValueError, TypeError), match=message):
        draw(ax)
