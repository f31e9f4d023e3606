"""What the plots share: the axes, the colours, the stretch of values on view, and thinning."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from ..arrays import Floats, Indices
from ..data.intervals import Intervals

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = {"robust": "#d55e00", "optimistic": "#009e73", "censored": "#0072b2"}
OTHER_COLOURS = ("#0072b2", "#e69f00", "#cc79a7", "#009e73", "#d55e00", "#56b4e9")
INK, SHADE = "#4a5563", "#c9d0d9"


def axes(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.subplots(layout="constrained")[1]


def finish(ax: Axes, xlabel: str, ylabel: str, legend: Any = None, columns: int = 1) -> Axes:
    """Label the axes. A user's text stays text, whatever dollar signs it holds."""
    ax.set_xlabel(xlabel, parse_math=False)
    ax.set_ylabel(ylabel, parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    if legend:
        for text in ax.legend(
            loc=legend, ncols=columns, fontsize="small", edgecolor="none", columnspacing=1
        ).get_texts():
            text.set_parse_math(False)
    return ax


def tidy_ticks(ax: Axes, most: int = 4) -> None:
    """On a linear axis whose ticks have many digits, few of them, each written in full."""
    low, high = ax.get_xlim()
    if min(10_000, 100 * (high - low)) <= max(abs(low), abs(high)) < 1e9:
        ax.locator_params("x", nbins=most + 1 if high - low > 10_000 else most)
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.12g}"))


@np.errstate(invalid="ignore")
def spaced(lower: Floats, upper: Floats, weights: Floats | None, count: int) -> Indices:
    """The rows of `count` observations, evenly spaced by rank from the lowest to the highest. A heavy row recurs."""
    middle = np.where(lower == -np.inf, np.nextafter(upper, lower), lower)
    middle = np.where(np.isfinite(upper - lower), lower / 2 + upper / 2, middle)
    order = np.argsort(np.where(upper == np.inf, np.nextafter(lower, upper), middle))
    running = np.arange(1.0, len(order) + 1) if weights is None else np.cumsum(weights[order])
    return np.asarray(order[np.searchsorted(running, (np.arange(count) + 0.5) / count * running[-1])])


def thinned(rows: Intervals, most: int = 20_000) -> Intervals:
    """Few enough rows to draw, which are spread as all of them are."""
    if len(rows) <= most:
        return rows
    at = spaced(rows.lower, rows.upper, rows.weights if rows.weighted else None, most)
    return Intervals(rows.lower[at], rows.upper[at])


@dataclass(frozen=True)
class View:
    """The stretch of values that a plot shows, on a linear or a logarithmic axis."""

    low: float
    high: float
    log: bool

    @classmethod
    def of(cls, rows: Intervals, log: bool | None, also: Floats | None = None) -> Self:
        """Round the rows' finite ends, bar stray ones, and as much of `also` as leaves the rows room.

        `also` has a row for each fit, with a low and a high quantile of it.
        """
        weights = np.r_[rows.weights, rows.weights]
        positive = rows.upper.min() > 0 and not ((rows.lower < 0) & (rows.lower > -np.inf)).any()
        if log and not positive:
            raise ValueError("Some values are 0 or less, which a logarithmic axis cannot show; give log=False.")
        if log is None:
            ends = cls(0.0, 1.0, False)._near_ends(rows, also)
            least, median, most = _quantiles(ends, weights, [0, 0.5, 0.999], ends > 0)
            log = bool(positive and most > 10 * least and median - least < 0.15 * (most - least))
        axis = cls(0.0, 1.0, log)
        least, first, last, most = _quantiles(axis._near_ends(rows, also), weights, [0, 0.01, 0.99, 1], True)
        span = last - first or most - least or (1.0 if log else abs(first) or 1.0)
        least, most = max(least, first - 0.4 * span), min(most, last + 0.4 * span)
        open_below, open_above = (np.isinf(axis.forward(side)).any() for side in (rows.lower, rows.upper))
        low, high = least - span * (0.15 if open_below else 0.04), most + span * (0.15 if open_above else 0.04)
        if also is not None:
            extra = axis.forward(also)
            extra = extra[np.isfinite(extra)].clip(least - 0.5 * span, most + 0.5 * span)
            low, high = extra.min(initial=low), extra.max(initial=high)
        return cls(float(axis.backward(low)), float(axis.backward(high)), log)

    @np.errstate(all="ignore")
    def _near_ends(self, rows: Intervals, also: Floats | None) -> Floats:
        """The positions of the lower and then the upper ends, with the far ends of very wide rows drawn in.

        Such a row is nearly an open one, and showing all of it would squeeze the rest into a line.
        """
        lower, upper = self.forward(rows.lower), self.forward(rows.upper)
        ends: Floats = np.r_[lower, upper]
        if not np.isfinite(upper - lower).any():
            return ends
        # Values are certain to reach down to the least upper ends, and up to the greatest lower ends.
        reached = np.r_[_quantiles(upper, rows.weights, [0.01], True), _quantiles(lower, rows.weights, [0.99], True)]
        if also is not None:
            # Where even the narrowest fit is wide, the rows' far ends are what it describes.
            ranges = self.forward(also)
            narrowest = ranges[np.nan_to_num(np.diff(ranges), nan=np.inf).argmin()]
            reached = np.r_[reached, narrowest[np.isfinite(narrowest)]]
        low, high = reached.min(), reached.max()
        span = high - low or float(_quantiles(upper - lower, rows.weights, [0.5], upper > lower)[0])
        finite = np.isfinite(ends)
        # A row that is only a little wider is shown whole.
        if ends[finite].min() < low - 1.5 * span:
            ends[finite] = np.maximum(ends[finite], low - 0.25 * span)
        if ends[finite].max() > high + 1.5 * span:
            ends[finite] = np.minimum(ends[finite], high + 0.25 * span)
        return ends

    @np.errstate(divide="ignore")
    def forward(self, x: Any) -> Any:
        """Values as positions along the axis."""
        return np.log10(np.maximum(x, 0)) if self.log else x

    def backward(self, position: Any) -> Any:
        return 10.0 ** np.clip(position, -150, 150) if self.log else position

    def grid(self, count: int = 500) -> Floats:
        return np.asarray(self.backward(np.linspace(self.forward(self.low), self.forward(self.high), count)))

    def clip(self, x: Floats) -> Floats:
        return np.clip(x, self.low, self.high)

    def apply(self, ax: Axes) -> None:
        plain = max(abs(self.low), abs(self.high)) < 1e9
        if self.log:
            ax.set_xscale("log")
            if plain and self.low > 1e-5 and self.high > 3 * self.low:
                few = self.high < (300 if self.high < 10_000 else 40) * self.low
                ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if few else (1,), numticks=8))
                ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
                ax.xaxis.set_minor_formatter(NullFormatter())
        ax.set_xlim(self.low, self.high)
        if not self.log:
            tidy_ticks(ax)


def _quantiles(ends: Floats, weights: Floats, shares: list[float], wanted: Any) -> Floats:
    kept = np.isfinite(ends) & wanted
    if not kept.any():
        return np.zeros(len(shares))
    return np.asarray(np.quantile(ends[kept], shares, weights=weights[kept], method="inverted_cdf"))
