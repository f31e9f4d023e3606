"""The figures of the report and of the demo. They never touch pyplot, so no window or backend is needed."""

import io
import math
import warnings
from collections.abc import Sequence

import matplotlib
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..data.base import ImpreciseData
from ..inference.limits import SIDES
from ..plots.canvas import COLOURS, OTHER_COLOURS, SHADE, finish, tidy_ticks
from ..plots.data import plot_data
from ..plots.fits import KINDS, plot_fits, suits_probability_paper
from ..studies.fits import Entry, Target
from .tables import group_name, target_name

MOST_ESTIMATES, WIDTH = 40, 9.6
NO_PAPER = (
    "There is no probability plot. With censored rows in different\ntruncation windows, it would show a false misfit."
)


def panels(data: ImpreciseData, entries: Sequence[Entry], label: str) -> Figure:
    """One group's observations, and each kind of plot of its fits."""
    results, label = [entry.result for entry in _drawn(entries)], _short(label, 50)
    # Margins are set by hand, since finding them would take longer than the drawing.
    rows = 2 if results else 1
    figure = Figure((WIDTH, 3.3 * rows))
    margins = {"left": 0.12, "right": 0.97, "bottom": 0.15 / rows, "top": 0.98, "wspace": 0.26, "hspace": 0.22}
    first, *others = figure.subplots(rows, rows, squeeze=False, gridspec_kw=margins).flat
    plot_data(data, ax=first, xlabel=label)
    for kind, ax in zip(KINDS, others, strict=False):
        if kind == "probability" and not all(map(suits_probability_paper, results)):
            ax.set_axis_off()
            ax.text(0.5, 0.5, NO_PAPER, ha="center", va="center", fontsize="small")
        else:
            plot_fits(results, kind, ax, data=data, xlabel=label)
    return figure


def overview(data: ImpreciseData, entries: Sequence[Entry], label: str, most: float) -> Figure:
    """The densities and the distribution functions, side by side, from 0 to `most`."""
    figure = _figure(3.4)
    for kind, ax in zip(("density", "cdf"), figure.subplots(1, 2), strict=True):
        plot_fits([entry.result for entry in entries], kind, ax, data=data, log=False, xlabel=label).set_xlim(0, most)
    return figure


def estimates(entries: Sequence[Entry], target: Target, side: str, label: str) -> Figure | None:
    """Each estimate as a dot, with a line to its limits. Of very many, the highest are drawn."""
    finite = [one for one in entries if one.result and math.isfinite(one.estimates[target].value)]
    if len(finite) < 2:
        return None
    shown = sorted(finite, key=lambda one: -one.estimates[target].value)[:MOST_ESTIMATES]
    values = [one.estimates[target].value for one in shown]
    ends = [[getattr(one.estimates[target], end) for end in SIDES[side]] for one in shown]
    # One limit far beyond the rest would flatten them.
    reach = 4 * (max(values) - min(values) + min(abs(end[-1] - value) for end, value in zip(ends, values, strict=True)))
    near = [end for pair in ends for end in pair if min(values) - reach <= end <= max(values) + reach]
    near = [*values, *filter(math.isfinite, near)]
    margin = 0.05 * (max(near) - min(near) or abs(near[0]) or 1.0)
    low, high = min(near) - margin, max(near) + margin

    figure = _figure(0.9 + 0.24 * len(shown))
    ax = figure.subplots()
    for at, (entry, value, limits) in enumerate(zip(shown, values, ends, strict=True)):
        colour = COLOURS[entry.method]
        for end in limits:
            marker = "<" if end < low else ">" if end > high else "|"
            line = Line2D([value, min(max(end, low), high)], [at, at], marker=marker, markevery=[1], clip_on=False)
            ax.add_line(line).set(color=colour)
        ax.plot(value, at, "o", color=colour)
    ax.set_yticks(range(len(shown)), _names(shown), parse_math=False)
    ax.set(xlim=(low, high), ylim=(len(shown) - 0.4, -0.6))
    ax.grid(axis="x", color=SHADE, linewidth=0.5)
    tidy_ticks(ax, 7)
    note = f" (the highest {len(shown)} of {len(finite):,})" if len(shown) < len(finite) else ""
    finish(ax, f"{target_name(target)}: {_short(label, 50)}{note}", "")
    return figure


def as_svg(figure: Figure) -> bytes:
    """The browser sets the text, so it is small, and letters that matplotlib's font lacks still show."""
    content = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font|Matplotlib currently does not support")
        figure.savefig(content, format="svg", metadata={"Date": None, "Creator": None})
    return content.getvalue()


def _figure(height: float) -> Figure:
    return Figure((WIDTH, height), layout="constrained")


def _drawn(entries: Sequence[Entry]) -> list[Entry]:
    """Few enough fits to tell apart: each method's best family, or the best families of the only method."""
    fitted = sorted((entry for entry in entries if entry.result), key=lambda entry: entry.rank or 0)
    several = len({entry.method for entry in fitted}) > 1
    return [entry for entry in fitted if entry.rank == 1 or not several][: len(OTHER_COLOURS)]


def _names(entries: Sequence[Entry]) -> list[str]:
    """Each entry by what sets it apart from the others."""
    parts = [[_short(group_name(entry), 30), entry.method, entry.model.family.name] for entry in entries]
    varies = [len(set(column)) > 1 for column in zip(*parts, strict=True)]
    return [", ".join(part for part, kept in zip(one, varies, strict=True) if kept) for one in parts]


def _short(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
