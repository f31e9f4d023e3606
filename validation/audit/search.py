"""A search without derivatives, which climbs from many starts at once.

It is an elitist evolution strategy with covariance adaptation, so it follows kinks, thin ridges and the edges of
constraints. What it finds is a witness. What it fails to find is trusted only after a thorough search.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .criterion import Criterion
from .densities import Array

Box = tuple[Array, Array]


class Effort(NamedTuple):
    #: Rounds for each coordinate, and how many times the search starts again from where it stopped.
    rounds: int
    passes: int


QUICK, THOROUGH = Effort(10, 1), Effort(30, 3)
#: The trials of a round, and the weights of the best of them in the next round's covariance.
TRIALS = 24
ELITE = np.array([0.35, 0.25, 0.18, 0.13, 0.09])
#: A climb has ended when its best trials differ by less than this.
SETTLED = 1e-10


def climb(
    score: Callable[[Array], Array], starts: Array, steps: Array, box: Box, effort: Effort
) -> tuple[Array, Array]:
    """The best point and score of each climb. `score` takes an array of climbs × trials × coordinates."""
    rng, (count, size) = np.random.default_rng(0), starts.shape
    low, high = (np.broadcast_to(side, starts.shape)[:, None] for side in box)
    points, each = starts[:, None].clip(low, high), np.arange(count)[:, None]
    best, radii = score(points), np.geomspace(0.3, 3, TRIALS)[:, None]
    for attempt in range(effort.passes):
        factor, trail = steps[:, :, None] * np.eye(size) * 0.1**attempt, points
        for _ in range(effort.rounds * size):
            draws = rng.standard_normal((count, TRIALS, size)) * radii
            moves = draws @ factor.mT
            # Two more trials go on along the recent path, which is what makes headway on a ridge.
            trials = (points + np.concatenate([moves, (points - trail) * [[0.5], [2.0]]], axis=1)).clip(low, high)
            scores = score(trials)
            order = np.argsort(-scores[:, :TRIALS], axis=1)[:, : len(ELITE)]
            ranked, top = scores[each, order], scores.argmax(1)[:, None]
            elite = draws[each, order] * np.sqrt(ELITE * (ranked > -np.inf))[:, :, None]
            factor = factor @ np.linalg.cholesky(0.3 * np.eye(size) + 0.7 * elite.mT @ elite)
            trail = (2 * trail + points) / 3
            points = np.where((scores[each, top] > best)[:, :, None], trials[each, top], points)
            best = np.maximum(best, scores[each, top])
            if (np.abs(best[:, 0] - ranked[:, -1]) < SETTLED).all():
                break
    return points[:, 0], best[:, 0]


def maximise(
    criterion: Criterion, starts: Array, effort: Effort, box: Box | None = None, stride: float | Array = 0.3
) -> tuple[Array, Array]:
    def score(trials: Array) -> Array:
        return criterion(trials.reshape(-1, trials.shape[2])).reshape(trials.shape[:2])

    box = box or criterion.coordinates.box
    return climb(
        score, starts, criterion.coordinates.steps(starts.clip(*box)) * stride * (box[0] < box[1]), box, effort
    )


def scattered(criterion: Criterion, count: int) -> Array:
    """Starts for a global search: from each of `count` clouds round the guess, the best point."""
    coordinates, rng = criterion.coordinates, np.random.default_rng(1)
    size, radii = len(coordinates.guess), np.geomspace(0.7, 3, count)[:, None, None]
    clouds = (coordinates.guess + radii * rng.standard_normal((count, 30, size))).clip(*coordinates.box)
    return clouds[np.arange(count), criterion(clouds.reshape(-1, size)).reshape(count, -1).argmax(1)]


def faces(criterion: Criterion, start: Array, box: Box, effort: Effort) -> tuple[Array, Array]:
    """The best point and value on each face of a box: first those at the lower bounds, then those at the upper."""
    held = np.eye(len(start), dtype=bool)
    low = np.vstack([np.broadcast_to(box[0], held.shape), np.where(held, box[1], box[0])])
    high = np.vstack([np.where(held, box[0], box[1]), np.broadcast_to(box[1], held.shape)])
    return maximise(criterion, start.clip(low, high), effort, (low, high), 1.0)


def enclosed(criterion: Criterion, point: Array, level: float) -> bool:
    """Whether some box round the point has all its faces below `level`, and so holds a maximum."""
    low, high = criterion.coordinates.box
    for radius in (1.0, 0.15):
        box = point - radius, point + radius
        inside = (low < box[0]).all() and (box[1] < high).all()
        if inside and all(faces(criterion, point, box, effort)[1].max() < level for effort in (QUICK, THOROUGH)):
            return True
    return False
