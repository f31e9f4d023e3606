"""A simulation's summary as a dot plot: a line for each scenario, and a dot for each estimator."""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from ..errors import check_choice
from .canvas import COLOURS, INK, SHADE, axes, finish

if TYPE_CHECKING:
    import pandas as pd

TITLES = {
    "bias": "Bias of {}",
    "rmse": "Root mean squared error of {}",
    "coverage": "Coverage of the limits on {}",
    "log_loss": "Log loss",
    "worst_log_loss": "Worst-case log loss",
    "tail_under": "Fits with the tail quantile too low",
    "tail_mass": "True probability above the fitted tail quantile",
    "failures": "Samples without an estimate",
}
SHARES = ("coverage", "tail_under", "tail_mass", "failures")
SCENARIO = ["law", "mechanism", "size"]
MOST_SCENARIOS = 60


def plot_study(summary: pd.DataFrame, measure: str, ax: Axes | None, target: str | None) -> Axes:
    check_choice("measure", measure, *TITLES)
    targets = list(summary["target"].unique())
    if not targets:
        raise ValueError("The summary has no rows to draw.")
    if (target := target or targets[0]) not in targets:
        raise ValueError(f"`target` is {target!r}; this study has {', '.join(map(repr, targets))}.")
    rows = summary[summary["target"] == target]
    rows = rows.assign(line=rows.groupby(SCENARIO, sort=False, dropna=False).ngroup())
    lines, estimators = rows.drop_duplicates("line"), rows.groupby("estimator", sort=False)
    if len(lines) > MOST_SCENARIOS:
        raise ValueError(f"{len(lines):,} scenarios cannot be read in one plot; select at most {MOST_SCENARIOS}.")
    if ax is None:
        ax = axes(None)
        ax.figure.set_size_inches(8, 1.5 + len(lines) * (0.15 + 0.08 * len(estimators)))  # type: ignore[union-attr]
    spare = cycle([INK, "#cc79a7", "#e69f00", "#56b4e9"])
    for at, ((name, own), marker) in enumerate(zip(estimators, cycle("osD^vP*"))):
        height = own["line"].to_numpy() + 0.8 * ((at + 0.5) / len(estimators) - 0.5)
        _dots(ax, own, measure, height, str(name), COLOURS.get(name) or next(spare), marker)
    _name_lines(ax, lines)
    if measure in ("bias", "rmse"):
        ax.axvline(0, color=INK, linewidth=0.8, zorder=1)
    if measure in SHARES:
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    # Matplotlib would leave out a label that starts with an underscore, so the legend is given its texts.
    names = [str(name) for name, _ in estimators]
    legend = ax.legend(
        ax.containers[-len(names) :],
        names,
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=4,
        fontsize="small",
        frameon=False,
        columnspacing=1,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    shared = [_part(name, lines[name].iloc[0]) for name in SCENARIO if name not in _varying(lines)]
    return finish(ax, "\n".join(filter(None, [TITLES[measure].format(target), ", ".join(shared)])), "")


def _dots(ax: Axes, own: pd.DataFrame, measure: str, height: np.ndarray, name: str, colour: str, marker: str) -> None:
    values, errors = own[measure].to_numpy(float), np.nan_to_num(own[f"{measure}_se"].to_numpy(float))
    shown = np.isfinite(values)
    ax.errorbar(values[shown], height[shown], xerr=2 * errors[shown], fmt=marker, color=colour, ms=4, lw=1, label=name)
    # A dot that is absent, or rests on few of the samples, must not pass for a good result.
    for y, value, failures in zip(height, values, own["failures"], strict=True):
        words = ["∞"] * bool(np.isinf(value)) + [f"{failures:.0%} failed"] * (
            failures >= 0.01 and measure != "failures"
        )
        if words:
            ax.text(1.01, y, ", ".join(words), transform=ax.get_yaxis_transform(), color=colour, va="center", size=7)


def _name_lines(ax: Axes, lines: pd.DataFrame) -> None:
    labels = [", ".join(_part(name, line[name]) for name in _varying(lines)) for line in lines.to_dict("records")]
    ax.set_yticks(range(len(lines)), labels, parse_math=False, fontsize="small")
    ax.tick_params("y", length=0)
    ax.set_ylim(len(lines) - 0.5, -0.5)
    for line in range(0, len(lines), 2):
        ax.axhspan(line - 0.5, line + 0.5, color=SHADE, alpha=0.25, linewidth=0, zorder=0)


def _varying(lines: pd.DataFrame) -> list[str]:
    return [name for name in SCENARIO if lines[name].nunique() > 1]


def _part(name: str, value: object) -> str:
    return f"n = {value:,}" if name == "size" else str(value)
