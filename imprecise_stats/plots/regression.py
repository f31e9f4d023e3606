"""A regression's lines, over the intervals."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from ..arrays import Floats, Indices
from ..data.base import ImpreciseData
from ..data.evidential import EvidentialIntervals
from ..data.fuzzy import FuzzyIntervals
from ..families.axes import Axis
from .canvas import COLOURS, INK, axes, finish

_ROWS = "imprecise rows"


def plot_regression(
    x: pd.Series,
    data: ImpreciseData,
    shift: Floats,
    lines: list[Floats],
    axis: Axis,
    names: tuple[str, str],
    ax: Axes | None,
) -> Axes:
    """`lines` holds a low, a middle and a high quantile for each row, and `names` the response's and the method's.

    Each interval is moved by `shift` along the family's `axis`.
    """
    ax = axes(ax)
    labels = x.cat.categories if isinstance(x.dtype, pd.CategoricalDtype) else None
    at = np.asarray(x if labels is None else x.cat.codes, float)
    places, first = np.unique(at, return_index=True)
    if not any(artist.get_gid() == _ROWS for artist in ax.collections):
        _draw_rows(ax, _spread_out(at, places), data, shift, axis, axis.forward(np.ravel(lines)))
        finish(ax, str(x.name), names[0] + "\nadjusted for the other covariates" * bool(shift.any()))
        if labels is not None:
            ax.set_xticks(range(len(labels)), [str(label) for label in labels], parse_math=False)
    for line, style, label in zip(lines, ("--", "-", "--"), (None, names[1], None), strict=True):
        across, heights = places, line[first]
        if labels is not None:
            # A level stretch for each category, and no line between them.
            across, heights = (places[:, None] + [-0.4, 0.4, np.nan]).ravel(), heights.repeat(3)
        ax.plot(across, heights, style, color=COLOURS[names[1]], linewidth=2 if label else 1, label=label, zorder=3)
    ax.legend(title="median, 5% and 95%", loc="best", fontsize="small", title_fontsize="small", edgecolor="none")
    return ax


def _spread_out(at: Floats, places: Floats) -> Floats:
    """Rows that share a place, set side by side."""
    if len(places) > len(at) / 2:
        return at
    ties = pd.Series(at).groupby(at)
    room = 0.7 * np.diff(places).min() if len(places) > 1 else 0.7
    return np.asarray(at + room * ((ties.cumcount() + 0.5) / ties.transform("size") - 0.5))


def _draw_rows(ax: Axes, x: Floats, data: ImpreciseData, shift: Floats, axis: Axis, lines: Floats) -> None:
    rows, lower, upper, mass = _layers(data)
    with np.errstate(divide="ignore"):
        lower, upper = (axis.forward(end.clip(*axis.support)) + shift[rows] for end in (lower, upper))
    shown = np.concatenate([lower, upper, lines])
    least, most = shown[np.isfinite(shown)].min(), shown[np.isfinite(shown)].max()
    least, most = least - 0.08 * (most - least), most + 0.08 * (most - least)
    low, high, x = axis.backward(lower.clip(least, most)), axis.backward(upper.clip(least, most)), x[rows]
    ink = float(np.clip(12 / np.sqrt(len(data)), 0.35, 0.9))
    colours = to_rgba_array(INK, 1 - (1 - ink) ** mass).tolist()
    ax.vlines(x, low, high, colors=colours, linewidths=2 * ink, gid=_ROWS)
    # An open end runs to the edge, and its one known bound carries an arrowhead.
    for marked, y, marker in [(lower == upper, low, "."), (np.isinf(lower), high, "v"), (np.isinf(upper), low, "^")]:
        ax.plot(x[marked], y[marked], marker, color=INK, markersize=4, alpha=ink)
    ax.set(yscale="log" if axis.tilt else "linear", ylim=axis.backward(np.array([least, most])))
    if axis.tilt and least > np.log(1e-5) and most < np.log(1e9):
        ax.yaxis.set_major_formatter("{x:,.10g}")


def _layers(data: ImpreciseData) -> tuple[Indices, Floats, Floats, Floats]:
    """Intervals to draw over one another, each with its row and its share of the ink."""
    if isinstance(data, FuzzyIntervals):
        cuts = [data.cut(level) for level in np.linspace(0, 1, 5)]
        lower, upper = np.concatenate([cut.lower for cut in cuts]), np.concatenate([cut.upper for cut in cuts])
        return np.tile(np.arange(len(data)), len(cuts)), lower, upper, np.full(len(lower), 1 / len(cuts))
    if isinstance(data, EvidentialIntervals):
        return data.observation, data.lower, data.upper, data.mass
    support = data.support()
    return np.arange(len(data)), support.lower, support.upper, np.ones(len(data))
