"""Whether the likelihood has a maximum.

It has none exactly when every row can have a coordinate at the mean: μ(N) then costs nothing and grows without end.
"""

import numpy as np

from ..arrays import Floats, Indices
from ..errors import NoEstimateError
from ..messages import Message, RowList
from .problem import Problem

# The search is for a set cover, so it is capped; a fit that runs towards a cover that it missed is stopped too.
MAX_CELLS_VISITED = 20_000_000
REMEDIES = {
    None: 'drop a constant variable, or give rounded values as boxes with `upper` and method="robust"',
    "robust": "drop a constant variable, or give every value its true width",
    "optimistic": 'the boxes are too wide for it, so use method="robust"',
}


def unbounded(where: str, method: str | None) -> NoEstimateError:
    """The error for a mean that every row meets."""
    return NoEstimateError(
        f"The likelihood has no maximum, as every row has a variable that can equal {where}; {REMEDIES[method]}.",
        cause="shared_point",
    )


def check_bounded(problem: Problem) -> None:
    """Raise if the rows show that there is no maximum."""
    low, high = problem.lower, problem.upper
    if problem.method == "robust":
        if len(rows := np.flatnonzero((np.isinf(low) | np.isinf(high)).any(axis=0))):
            raise NoEstimateError(
                Message(
                    "The box in {rows} has an open end, where every density is 0 in the worst case; "
                    'close it with a known limit, or use method="optimistic".',
                    rows=RowList(rows),
                ),
                cause="open_end",
            )
        low = np.where(low == high, low, np.nan)
    mixed = problem.root is not None and np.tril(problem.root, -1).any()
    root = problem.root if mixed else None
    if problem.mean is not None:
        low, high = low - problem.mean[:, None], high - problem.mean[:, None]
    if root is not None:
        low = high = root.T @ low
    # An additive capacity has one weight for each variable, so one variable must cover every row alone.
    for group in np.eye(len(low), dtype=bool) if problem.order == 1 else [np.ones(len(low), bool)]:
        names = [label for label, used in zip(problem.labels, group, strict=True) if used]
        if problem.mean is not None:
            where = "its given mean" if ((low[group] <= 0) & (high[group] >= 0)).any(axis=0).all() else None
        elif (cover := _covering_mean(low[group], high[group])) is None:
            where = None
        else:
            held = " and ".join(f"{value:g} for variable {names[j]!r}" for j, value in sorted(cover.items()))
            where = "its mean" if mixed else f"its mean (at {held})"
        if where:
            raise unbounded(where, problem.method)


def _covering_mean(low: Floats, high: Floats) -> dict[int, float] | None:
    """Values for some variables, of which every row holds one. The bounds are d × n, and NaN holds nothing."""
    pending: list[tuple[dict[int, float], tuple[int, ...]]] = [({}, tuple(range(len(low))))]
    for _ in range(1 + min(MAX_CELLS_VISITED // low.size, 2000)):
        if not pending:
            break
        chosen, free = pending.pop()
        left = np.ones(low.shape[1], bool)
        for j, value in chosen.items():
            left &= ~((low[j] <= value) & (value <= high[j]))
        if not left.any():
            return chosen
        peaks = {j: _peaks(low[j, left], high[j, left]) for j in free}
        most = {j: depths.max(initial=0) for j, (_, depths) in peaks.items()}
        # Even the most shared value of every variable may leave rows over.
        if (spare := sum(most.values()) - left.sum()) >= 0:
            j = max(free, key=most.__getitem__)
            values, depths = peaks[j]
            if most[j] == left.sum():
                return chosen | {j: float(values[depths.argmax()])}
            rest = tuple(k for k in free if k != j)
            promising = [at for at in depths.argsort()[-100:] if depths[at] >= most[j] - spare]
            pending += [(chosen | {j: float(values[at])}, rest) for at in promising]
    return None


def _peaks(low: Floats, high: Floats) -> tuple[Floats, Indices]:
    """The values that are locally in the most intervals, and in how many."""
    starts, ends = np.sort(low[low <= high]), np.sort(high[low <= high])
    opened = np.searchsorted(starts, ends, side="right")
    first = np.flatnonzero(np.diff(opened, prepend=0))
    return np.where(np.isfinite(ends[first]), ends[first], starts[opened[first] - 1]), opened[first] - first
