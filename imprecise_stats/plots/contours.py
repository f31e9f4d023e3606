"""Contours of a density in two dimensions."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from numpy.typing import ArrayLike

from ..arrays import Floats, as_floats
from .canvas import axes

GRID = 601
MOST_ROWS = 5000


def plot_contours(
    law: Any, labels: Sequence[Hashable], levels: ArrayLike, lower: Floats | None, upper: Floats | None, ax: Axes | None
) -> Axes:
    """The contours of `law` that enclose the probabilities `levels`, over n × 2 points or boxes.

    `law` has a `mean`, a `cov` and a `pdf` that falls along every ray from the mean.
    """
    if len(labels) != 2:
        raise ValueError(f"Contours need 2 variables, but there are {len(labels)}; plot pairs of columns of `rvs`.")
    shares = np.unique(as_floats(levels, "levels"))[::-1]
    if not (len(shares) and ((shares > 0) & (shares < 1)).all()):
        raise ValueError(f"`levels` is {levels!r}; give probabilities between 0 and 1, such as (0.5, 0.95).")
    # The grid follows the covariance, and is finest at the mean, so that narrow ridges and long arms both show.
    steps = np.sinh(np.linspace(-5, 5, GRID)) / 2
    spread = np.linalg.cholesky(law.cov[::-1, ::-1])[::-1, ::-1]
    points = law.mean + np.stack(np.meshgrid(steps, steps), axis=-1) @ spread.T
    density = law.pdf(points)
    mass = density * np.outer(np.gradient(steps), np.gradient(steps))
    heights = np.quantile(density, 1 - shares, weights=mass, method="inverted_cdf")
    heights, first = np.unique(heights, return_index=True)

    ax = axes(ax)
    lines = ax.contour(points[..., 0], points[..., 1], density, heights, colors="C0", linewidths=1.3, zorder=3)
    drawn = [path.vertices for path in lines.get_paths()]
    drawn += [np.where(np.isfinite(ends), ends, law.mean) for ends in (lower, upper) if ends is not None]
    least, most = np.vstack(drawn).min(axis=0), np.vstack(drawn).max(axis=0)
    least, most = least - 0.06 * (most - least), most + 0.06 * (most - least)
    if lower is not None and upper is not None:
        # More rows than this would take long to draw, and hide each other.
        shown = np.random.default_rng(0).choice(len(lower), min(len(lower), MOST_ROWS), replace=False)
        _draw_rows(ax, lower[shown].clip(least, most), upper[shown].clip(least, most))
    ax.set(xlim=(least[0], most[0]), ylim=(least[1], most[1]))
    percentages = {height: f"{100 * share:g}%" for height, share in zip(heights, shares[first], strict=True)}
    for text in ax.clabel(lines, fmt=percentages):
        text.set_bbox({"facecolor": "white", "edgecolor": "none", "pad": 1})
    for axis, label in zip([ax.xaxis, ax.yaxis], labels, strict=True):
        axis.set_label_text(f"variable {label}" if isinstance(label, int) else str(label), parse_math=False)
    return ax


def _draw_rows(ax: Axes, lower: Floats, upper: Floats) -> None:
    exact = (lower == upper).all(axis=1)
    ax.plot(*lower[exact].T, ".", color="0.45", markersize=3, alpha=0.6)
    raised = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], bool)
    corners = np.where(raised, upper[~exact, None], lower[~exact, None])
    ax.add_collection(PolyCollection(list(corners), facecolors=(0.5, 0.5, 0.5, 0.08), edgecolors="0.6", linewidths=0.5))
