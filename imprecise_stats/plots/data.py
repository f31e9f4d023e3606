"""The observations, drawn with no model."""

import math
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from ..arrays import Floats, Indices
from ..data.base import ImpreciseData
from ..data.convert import as_data
from ..data.evidential import EvidentialIntervals
from ..data.fuzzy import FuzzyIntervals
from ..descriptive.epistemic import ecdf
from ..descriptive.sample import counted, pooled
from ..errors import check_choice
from .canvas import INK, SHADE, View, axes, finish, spaced, thinned

MOST_BARS, MOST_SHAPES, MOST_BINS, MOST_STEPS = 100, 40, 50, 600
#: A histogram's legend gives the share of the data that lies off the plot, from this share up.
NOTED = 0.05


class Tint(NamedTuple):
    """What tells one set of data from others in the same plot."""

    name: str
    colour: str

    def style(self, label: str) -> dict[str, Any]:
        """For an area through which the others show."""
        return {"fc": to_rgba(self.colour, 0.2), "ec": to_rgba(self.colour, 0.7), "label": f"{self.name}: {label}"}


def plot_data(
    data: Any, kind: str | None = None, ax: Axes | None = None, *, log: bool | None = None, xlabel: str = "Value"
) -> Axes:
    """Draw the observations alone.

    Parameters
    ----------
    data : observations
    kind : {"intervals", "shapes", "cdf", "density"}, optional
        A bar for each observation, the default; membership functions, the default for fuzzy data; the band of all the
        empirical distribution functions that the data allow; or a histogram.
    ax : matplotlib.axes.Axes, optional
        Where to draw. It is returned.
    log : bool, optional
        Whether the axis of values is logarithmic. By default it is for positive data that is very skewed.
    xlabel : str

    Examples
    --------
    >>> import imprecise_stats as ims
    >>> from matplotlib.figure import Figure
    >>> plot_data(ims.Intervals([None, 2, 5], [0.5, 2, 8]), ax=Figure().subplots()).get_xlabel()
    'Value'
    """
    data = counted(as_data(data))
    kind = kind or ("shapes" if isinstance(data, FuzzyIntervals) else "intervals")
    check_choice("kind", kind, *DRAWINGS)
    if kind == "shapes" and not isinstance(data, FuzzyIntervals):
        raise ValueError(f"Only fuzzy intervals have shapes; for {type(data).__name__} give kind='intervals'.")
    view, ax = View.of(thinned(pooled(data)), log), axes(ax)
    view.apply(ax)
    ylabel = DRAWINGS[kind](ax, data, view)
    return finish(ax, xlabel, ylabel, {"cdf": "lower right", "density": "best"}.get(kind))


def draw_intervals(ax: Axes, data: ImpreciseData, view: View) -> str:
    """Bars in order of value. An exact value is a dot, and an arrow marks an end that is open or off the plot."""
    picked, note = _picked(data, MOST_BARS)
    shown, heights = data[picked], (np.arange(len(picked)) + 0.5) * data.nobs / len(picked) + 0.5
    thickness = float(np.clip(0.4 * ax.bbox.height * 72 / ax.figure.dpi / len(picked), 0.8, 4))
    layers: list[tuple[Any, Floats, Any]] = [(shown, heights, 1.0)]
    if isinstance(shown, FuzzyIntervals):
        layers = [(shown.cut(level), heights, shade) for level, shade in [(0, 0.25), (0.5, 0.35), (1, 1.0)]]
    elif isinstance(shown, EvidentialIntervals):
        layers = [(shown, heights[shown.observation], 0.1 + 0.9 * shown.mass)]
    for rows, at, shade in layers:
        colours: Any = np.tile(to_rgba(INK), (len(at), 1))
        colours[:, 3] = shade
        low, high = view.clip(rows.lower), view.clip(rows.upper)
        ax.hlines(at, low, high, colors=colours, linewidths=thickness)
        # A bar too short to see is a dot too.
        short = view.forward(high) - view.forward(low) < 0.006 * (view.forward(view.high) - view.forward(view.low))
        below, above = rows.lower < view.low, rows.upper > view.high
        for marker, ends, marked in [("o", low, short & ~below & ~above), ("<", low, below), (">", high, above)]:
            size = (thickness + 1.5 if marker == "o" else 2 * thickness + 3) ** 2
            ax.scatter(ends[marked], at[marked], size, colours[marked], marker=marker, linewidths=0, clip_on=False)
    ax.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    ax.yaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    return f"Observations in order{note}"


def draw_shapes(ax: Axes, data: Any, view: View) -> str:
    picked, note = _picked(data, MOST_SHAPES)
    # Straight sides bend on a logarithmic axis.
    levels, shown = np.union1d(data.levels, np.linspace(0, 1, 21)), data[picked]
    cuts = [shown.cut(level) for level in levels]
    outline = np.array([cut.lower for cut in cuts] + [cut.upper for cut in cuts[::-1]])
    outline = view.clip(outline)
    heights = np.r_[levels, levels[::-1]]
    ax.fill(outline, heights, color=INK, alpha=min(0.15, 1.2 / len(picked)), linewidth=0)
    ax.plot(outline, heights, color=INK, alpha=0.7, linewidth=0.8)
    ax.set_ylim(0, 1.05)
    return f"Membership{note}"


def draw_band(ax: Axes, data: ImpreciseData, view: View, tint: Tint | None = None) -> str:
    """Every empirical distribution function that the data allow. Fuzzy data gives one band inside another."""
    fuzzy = isinstance(data, FuzzyIntervals)
    layers: dict[str, ImpreciseData] = {"what the data allow": data}
    if isinstance(data, FuzzyIntervals):
        layers = {"supports": data.cut(0), "cores": data.cut(1)}
    for depth, (label, layer) in enumerate(layers.items()):
        rows = pooled(layer)
        few = len(rows) <= MOST_STEPS
        at = np.union1d(view.grid(2 if few else MOST_STEPS), view.clip(np.r_[rows.lower, rows.upper]) if few else [])
        band: Any = ecdf(layer, at)
        colour = "#9aa5b3" if depth else SHADE
        edge = "none" if fuzzy and not depth else INK
        style = tint.style(label) if tint else {"fc": colour, "ec": edge, "label": label}
        ax.fill_between(at, band.lower, band.upper, step="post", linewidth=0.6, **style)
    ax.set_ylim(-0.02, 1.02)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    return "Share at or below the value"


@np.errstate(all="ignore")
def draw_histogram(
    ax: Axes, data: ImpreciseData, view: View, limits: tuple[float, float] = (-np.inf, np.inf), tint: Tint | None = None
) -> str:
    """Each row is spread evenly over its interval, as cut to the `limits`. One that stays open has no height."""
    rows = thinned(pooled(data.to_evidential(4) if isinstance(data, FuzzyIntervals) else data))
    lower, upper = view.forward(np.clip(rows.lower, *limits)), view.forward(np.clip(rows.upper, *limits))
    closed = np.isfinite(upper - lower)
    left_out = rows.weights[~closed].sum() / rows.nobs
    lower, upper, shares = lower[closed], upper[closed], rows.weights[closed] / rows.nobs
    edges = np.union1d(lower, upper)
    if not 1 < len(edges) <= MOST_BINS or (np.searchsorted(edges, upper) - np.searchsorted(edges, lower) != 1).any():
        # The rows are no table of brackets, so they bring no bins of their own.
        # The first bin starts at the least value, so that none is seen to reach below a detection limit or 0.
        start, stop = view.forward(np.array([view.low, view.high]))
        start = edges[0] if len(edges) > 1 and start < edges[0] < stop else start
        edges = np.linspace(start, stop, int(np.clip(3 * data.nobs ** (1 / 3), 8, MOST_BINS)) + 1)
    passed = np.where(lower == upper, edges[:, None] > lower, ((edges[:, None] - lower) / (upper - lower)).clip(0, 1))
    heights = np.diff(passed @ shares) / np.diff(edges)
    # Without the share of wide rows that is spread beyond the plot, the bars would seem too low for a fit.
    shown = np.interp(view.forward(np.array([view.low, view.high])), edges, passed @ shares)
    beyond = shares.sum() - (shown[1] - shown[0])
    less = [f"{_percent(left_out)} open"] * bool(left_out) + [f"{beyond:.0%} off the plot"] * bool(beyond >= NOTED)
    label = f"data, less the {' and '.join(less)}" if less else "data"
    style = tint.style(label) if tint else {"color": SHADE, "label": label}
    ax.stairs(heights, view.backward(edges), fill=True, **style)
    return "Density per tenfold step" if view.log else "Density"


DRAWINGS = {"intervals": draw_intervals, "shapes": draw_shapes, "cdf": draw_band, "density": draw_histogram}


def _picked(data: ImpreciseData, most: int) -> tuple[Indices, str]:
    """The rows of the observations to draw, and words for the label if those are not all."""
    rows, total = data.support(), max(len(data), math.ceil(data.nobs))
    picked = spaced(rows.lower, rows.upper, data.weights if data.weighted else None, min(total, most))
    return picked, f"\n({most} of {total:,} drawn)" if total > most else ""


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "<1%"
