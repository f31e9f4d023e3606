"""Fitted distributions over their data."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy.special import ndtr, ndtri

from ..arrays import Floats
from ..data.base import ImpreciseData
from ..data.intervals import Intervals
from ..descriptive.sample import pooled
from ..errors import check_choice
from ..families.axes import LOG
from ..inference.turnbull import npmle
from .canvas import INK, SHADE, View, axes, finish, thinned
from .curves import Curve, Observed, contents
from .data import draw_band, draw_histogram

#: Each kind of plot, with the place and the columns of its legend.
LEGENDS = {"cdf": ("best", 1), "density": ("upper right", 2), "probability": ("best", 1)}
KINDS = tuple(LEGENDS)
#: The percentages that may label probability paper, the most wanted first.
TICKS = (50, 10, 90, 1, 99, 0.1, 99.9, 0.01, 99.99, 25, 75, 5, 95)
MOST_POINTS = 300
#: A bias of Turnbull's estimate up to this share, or up to the standard error of a share, does not mislead.
_HARMLESS_BIAS = 0.02


@np.errstate(all="ignore")
def plot_fits(
    results: Any,
    kind: str = "cdf",
    ax: Axes | None = None,
    *,
    data: Any = None,
    log: bool | None = None,
    xlabel: str = "Value",
) -> Axes:
    """Draw several fitted distributions over their data. Each method keeps one colour in every plot.

    A truncated fit is drawn, and labelled, as its windows show it. That curve is not the result's `dist`.

    Parameters
    ----------
    results : results, a sequence of them, or a dict from labels to them
    kind : {"cdf", "density", "probability"}
        Distribution functions over the band that the data allow; densities over a histogram; or Turnbull's estimate
        on paper that makes the first censored fit, or else the first fit, a straight line. That estimate ignores
        truncation, so it is refused where wide rows overlap the limits of other rows' windows, as with delayed entry.
    ax : matplotlib.axes.Axes, optional
        Where to draw. It is returned.
    data : observations, optional
        What to draw beneath all the fits. By default each fit has its own data, which take its colour if they differ.
    log, xlabel : optional
        As in `plot_data`.

    Examples
    --------
    >>> import imprecise_stats as ims
    >>> from matplotlib.figure import Figure
    >>> data = ims.Intervals.from_bins([1, 10, 20, 40, 80], [9, 21, 14, 6])
    >>> fits = [ims.fit(data, "gamma", method=method) for method in ("robust", "censored")]
    >>> plot_fits(fits, "density", Figure().subplots()).get_ylabel()
    'Density'
    """
    check_choice("kind", kind, *KINDS)
    curves, samples = contents(results, data)
    if kind == "probability" and not all(suits_probability_paper(curve.result) for curve in curves):
        raise ValueError(
            "These censored rows have different truncation windows, which Turnbull's estimate ignores, so a "
            'probability plot would show a false misfit. Draw the "cdf" plot, and test the family with `gof()`.'
        )
    lead = next((curve for curve in curves if curve.result.method == "censored"), curves[0])
    rows, family = _together([sample.data for sample in samples]), lead.result.family
    tails = np.array([curve.bulk() for curve in curves])
    if kind == "probability" and log is None:
        log = bool(family.tuned and family.tuned.axis is LOG and rows.upper.min() > 0)
    if log:
        rows = Intervals(np.where(rows.upper > 0, rows.lower.clip(0), rows.lower), rows.upper, rows.weights)
    view, ax = View.of(rows, log, None if kind == "probability" else tails), axes(ax)
    view.apply(ax)
    x = view.grid()
    if kind == "cdf":
        ylabel, *_ = [draw_band(ax, sample.data, view, sample.tint) for sample in samples]
        heights = [curve.cdf(x) for curve in curves]
    elif kind == "density":
        ylabel, *_ = [draw_histogram(ax, sample.data, view, family.limits, sample.tint) for sample in samples]
        heights = [curve.pdf(x) * (x * np.log(10) if view.log else 1) for curve in curves]
        # A density may have a pole, which would flatten all the rest.
        top = max(ax.dataLim.ymax, np.quantile(np.nan_to_num(heights), 0.97, axis=1).max())
        ax.set_ylim(0, (1.2 + 0.1 * (len(curves) // 2)) * top or None)
    else:
        paper = _Paper(lead, view)
        points = np.concatenate([_draw_turnbull(ax, sample, view, paper) for sample in samples])
        ylabel, heights = _rule(ax, points, paper), [paper(curve.cdf(x)) for curve in curves]
    for curve, height in zip(curves, heights, strict=True):
        ax.plot(x, height, linewidth=1.8, **curve.style)
    return finish(ax, xlabel, ylabel, *LEGENDS[kind])


def suits_probability_paper(result: Any) -> bool:
    """Whether Turnbull's estimate describes the same distribution as the fit's curve, the mean over the windows.

    The estimate shares out each row as the other rows lie. That is wrong for a row within which a window starts or
    ends, so the bias at a point is at most the share of such rows that straddle it.
    """
    if not (window := result.problem.sample.window):
        return True
    rows = result.data if isinstance(result.data, Intervals) else result.data.aumann()
    # The outermost limits are common to all the rows, and so favour none.
    limits = np.union1d(window[0][window[0] > window[0].min()], window[1][window[1] < window[1].max()])
    crossed = np.searchsorted(limits, rows.lower, "right") < np.searchsorted(limits, rows.upper)
    points = np.unique(rows.upper)
    first, past = np.searchsorted(points, rows.lower[crossed], "right"), np.searchsorted(points, rows.upper[crossed])
    starts, stops = (np.bincount(at, rows.weights[crossed], len(points) + 1) for at in (first, past))
    return bool(np.cumsum(starts - stops).max() / rows.nobs <= max(_HARMLESS_BIAS, 0.5 / np.sqrt(rows.nobs)))


def _together(samples: list[ImpreciseData]) -> Intervals:
    """Rows that are spread as all the data are, with an equal weight for each set, so that none is lost from view."""
    parts = [thinned(pooled(data)) for data in samples]
    return Intervals(*np.concatenate([[rows.lower, rows.upper, rows.weights / rows.nobs] for rows in parts], axis=1))


class _Paper:
    """The height of each probability on paper that straightens a curve: its quantile's position along the view."""

    def __init__(self, curve: Curve, view: View) -> None:
        x = np.union1d(view.grid(), curve.result.dist.ppf(ndtr(np.linspace(-5.5, 5.5, 45))))
        scores, positions = ndtri(curve.cdf(x)), view.forward(x)
        usable = (np.abs(scores) < 7) & np.isfinite(positions)
        self._scores, self._positions = scores[usable], positions[usable]

    def __call__(self, shares: Floats) -> Floats:
        return np.asarray(np.interp(ndtri(shares), self._scores, self._positions, left=np.nan, right=np.nan))


def _draw_turnbull(ax: Axes, sample: Observed, view: View, paper: _Paper) -> Floats:
    """A point for each set of the estimate: at its upper end, or for an exact value halfway up its step.

    It returns their heights.
    """
    data: Any = sample.data
    plain = isinstance(data, Intervals)
    rows = data if plain else data.aumann()
    estimate = npmle(rows)
    after = np.cumsum(estimate.mass)
    shares = np.where(estimate.lower == estimate.upper, after - estimate.mass / 2, after)
    if rows.lower.min() < estimate.lower[0]:
        # Non-detects pile up on the least exact value, but lie below it.
        shares[0] = after[0]
    x, y = estimate.upper, paper(shares)
    # The last interval ends at 100%, which is off the paper, so the share below its start stands in for it.
    if len(x) > 1 and estimate.lower[-1] < x[-1]:
        x, y = np.r_[x[:-1], estimate.lower[-1]], np.r_[y[:-1], paper(after[-2:-1])]
    at = np.flatnonzero(np.isfinite(y) & (view.low <= x) & (x <= view.high))
    if len(at) > MOST_POINTS:
        # Even spacing on the paper keeps the tails, where a misfit shows.
        at = at[np.unique(np.searchsorted(y[at], np.linspace(y[at[0]], y[at[-1]], MOST_POINTS)).clip(0, len(at) - 1))]
    label = "Turnbull's estimate" + ("" if plain else "\n(mean intervals)")
    label, colour = (f"{sample.tint.name}: {label}", sample.tint.colour) if sample.tint else (label, INK)
    ax.plot(x[at], y[at], "o", color=colour, markersize=4 if len(at) < 100 else 2.5, zorder=3, label=label)
    return y[at]


def _rule(ax: Axes, heights: Floats, paper: _Paper) -> str:
    """Fit the paper round the points at these heights, and label it with percentages."""
    span = np.r_[heights, paper(np.array([0.1, 0.9]))]
    low, high = np.nanmin(span), np.nanmax(span)
    low, high = low - 0.08 * (high - low), high + 0.08 * (high - low)
    ticks: dict[float, str] = {}
    for percent, height in zip(TICKS, paper(np.array(TICKS) / 100), strict=True):
        if low <= height <= high and all(abs(height - other) > 0.06 * (high - low) for other in ticks):
            ticks[height] = f"{percent:g}%"
    ax.set_yticks(list(ticks), list(ticks.values()))
    ax.set_ylim(low, high)
    ax.grid(axis="y", color=SHADE, linewidth=0.5)
    return "Share at or below the value"
