"""Masses on a line of cells that maximise Σ weight · log(mass of a run of cells).

A few steps of the iterative convex minorant find roughly which cells hold mass. Each iteration after that adds
the cells where the gradient peaks, and takes a Newton step on the cells in use. With weights that sum to 1,
the maximum is where no cell's gradient exceeds 1.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression

from ..arrays import Floats, Indices, Mask
from ..errors import ConvergenceError
from .runs import Runs, between, newton_step

TOLERANCE = 1e-10
MOST_ITERATIONS = 500


@dataclass(frozen=True)
class Masses:
    """The optimal masses, their log-likelihood, and a bound on its distance from the maximum."""

    mass: Floats
    llf: float
    gap: float


def maximise_masses(runs: Runs) -> Masses:
    """Iterate until no cell's gradient exceeds 1, and none in use falls short of it, by more than `TOLERANCE`."""
    n = runs.weight.sum()
    runs = Runs(runs.start, runs.stop, runs.weight / n, runs.cells).merged()
    # Only a mass lost to rounding can divide by 0 or make the Hessian singular.
    with suppress(FloatingPointError, np.linalg.LinAlgError), np.errstate(all="raise", under="ignore"):
        mass = _first_masses(runs)
        for _ in range(MOST_ITERATIONS):
            mass[mass <= _negligible(runs)] = 0
            totals = runs.precise_totals(mass)
            excess, used = runs.covering(runs.weight / totals) - 1, mass > 0
            if max(excess.max(), -excess[used].min()) <= TOLERANCE:
                return Masses(mass, float(n * (runs.weight @ np.log(totals))), float(n * max(excess.max(), 0)))
            used[_peaks(excess, used)] = True
            mass[used] = _improve(runs.on(used).merged(), mass[used])
    raise ConvergenceError(
        "Turnbull's estimate did not reach its optimality conditions. Weights that differ by a factor of more than "
        "about 1e12 can cause this; remove the lightest rows."
    )


def _negligible(runs: Runs) -> float:
    """At the maximum each row holds at least its weight, so none would notice the loss of this much mass."""
    return float(TOLERANCE * runs.weight.min() / 2)


def _first_masses(runs: Runs) -> Floats:
    """Start from as few cells as leave no row empty."""
    first_stop = np.full(runs.cells + 1, runs.cells + 1)
    np.minimum.at(first_stop, runs.start, runs.stop)
    following = np.minimum.accumulate(first_stop[::-1])[::-1].tolist()
    stops, stop, end = [], following[0], runs.cells
    while stop <= end:
        stops.append(stop)
        stop = following[stop]
    mass = np.zeros(runs.cells)
    mass[np.array(stops) - 1] = 1 / len(stops)
    mass *= runs.covering(runs.weight / runs.totals(mass))
    # The more cells there are for each that must have mass, the more there is to find out.
    for _ in range(min(int(np.ceil(np.log2(runs.cells / len(stops)))) + 2, 8) if len(stops) < end else 0):
        mass = _minorant_step(runs, mass)
    return mass


def _minorant_step(runs: Runs, mass: Floats) -> Floats:
    """A step that keeps only the Hessian's diagonal, but sees every cell."""
    totals = runs.totals(mass)
    slope = runs.weight / totals
    stiffness = runs.touching(slope / totals)[1:-1]
    wanted = mass[:-1].cumsum() - runs.flux(slope)[1:-1] / stiffness
    step = between(isotonic_regression(wanted, weights=stiffness).x.clip(0, 1), 1) - mass
    return _climb(runs, mass, totals, step, runs.totals(step) / totals)


def _peaks(excess: Floats, used: Mask) -> Indices:
    """Between each two cells in use, the cell that most wants mass, if any does."""
    wanting = np.flatnonzero((excess > TOLERANCE) & ~used)
    if not len(wanting):
        return wanting
    stretch = used.cumsum()[wanting]
    order = np.lexsort((-excess[wanting], stretch))
    return wanting[order[np.diff(stretch, prepend=-1) > 0]]


def _improve(runs: Runs, mass: Floats) -> Floats:
    totals = runs.precise_totals(mass)
    # Emptying at once every cell that would go negative is fast, but only emptying none in use is sure to climb.
    for may_empty in (np.ones(runs.cells, dtype=bool), mass == 0):
        step = _feasible_step(runs, mass, totals, may_empty)
        change = runs.totals(step) / totals
        if runs.weight @ (change - change**2 / 2) > step.sum():
            break
    return _climb(runs, mass, totals, step, change)


def _feasible_step(runs: Runs, mass: Floats, totals: Floats, may_empty: Mask) -> Floats:
    """The Newton step, after emptying those cells of `may_empty` that it would leave without mass."""
    slope, curvature = runs.weight / totals, runs.weight / totals**2
    used, negligible = np.ones(runs.cells, dtype=bool), _negligible(runs)
    step = newton_step(runs, slope, curvature)
    while (emptied := used & may_empty & (mass + step <= negligible)).any():
        used &= ~emptied
        # Handing their mass to a neighbour keeps the total at 1; the next solve puts it where it belongs.
        heirs = np.maximum(used.cumsum()[emptied] - 1, 0)
        step[used] += np.bincount(heirs, (mass + step)[emptied], used.sum())
        step[emptied] = -mass[emptied]
        step[used] += newton_step(runs.on(used), slope - curvature * runs.totals(step), curvature)
    return step


def _climb(runs: Runs, mass: Floats, totals: Floats, step: Floats, change: Floats) -> Floats:
    """Search along `step`, whose relative effect on the totals is `change`. Then take one self-consistency step."""
    added, worst = step.sum(), change.min()
    slope = runs.weight @ change - added
    size = 1 / max(1, (-step / np.where(mass > 0, mass, 1)).max()) if slope > 0 else 0
    while size > 1e-12 and (
        size * worst < -0.99 or runs.weight @ np.log1p(size * change) - size * added < size * slope / 4
    ):
        size /= 2
    moved = mass + size * step
    moved[moved <= 1e-14 * mass] = 0
    # Newton's method only doubles a mass that is far too small, where this mends it at once.
    moved *= runs.covering(runs.weight / (totals * (1 + size * change)))
    return np.asarray(moved / moved.sum())
