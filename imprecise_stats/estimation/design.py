"""The design matrix of a regression: its whitening, least squares on it, and the ways in which it fails."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..errors import NoEstimateError
from ..families.family import Family
from ..likelihood.objective import BLOCK
from ..likelihood.sample import Sample
from ..messages import Message, RowList


class Factor(NamedTuple):
    #: The columns of the free coefficients.
    columns: Indices
    #: design @ whitening.T has orthonormal columns under the mean by weight.
    whitening: Floats
    #: The root mean square of each free column.
    sizes: Floats

    def least_squares(self, design: Floats, weighted_response: Floats) -> Floats:
        """The coefficients, 0 for held ones, given the response times weights that sum to 1."""
        return np.asarray(self.whitening @ (weighted_response @ design) @ self.whitening)


def factorise(sample: Sample, family: Family) -> Factor:
    columns = np.array([at for at, name in enumerate(family.predictors) if name not in family.fixed], np.intp)
    count = len(columns)
    gram = np.sum([block.T @ block for block in _weighted_blocks(sample)], axis=0)[np.ix_(columns, columns)]
    gram /= sample.nobs
    sizes = np.sqrt(gram.diagonal())
    units = np.where(sizes > 0, sizes, 1)
    correlation = gram / units / units[:, None]
    if count and np.linalg.eigvalsh(correlation)[0] < 1e-9:
        # The Gram matrix has squared the condition number, so it cannot tell ill-scaled columns from collinear ones.
        root = np.zeros((count, count))
        for block in _weighted_blocks(sample):
            stacked = np.vstack([root, block[:, columns] / units / np.sqrt(sample.nobs)])
            root = np.asarray(np.linalg.qr(stacked, mode="r"))
        _check_rank(root, [family.predictors[at] for at in columns])
    else:
        root = np.linalg.cholesky(correlation).T
    whitening = np.zeros((count, len(family.predictors)))
    whitening[:, columns] = np.linalg.inv(root).T / units
    return Factor(columns, whitening, sizes)


def _weighted_blocks(sample: Sample) -> Iterator[Floats]:
    assert sample.design is not None
    for at in range(0, len(sample), BLOCK):
        block = sample.design[at : at + BLOCK]
        yield block if sample.weight is None else block * np.sqrt(sample.weight[at : at + BLOCK, None])


def _check_rank(root: Floats, names: list[str]) -> None:
    if not (dependent := np.abs(root.diagonal()) < 1e-12).any():
        return
    at = int(dependent.argmax())
    shares = np.linalg.solve(root[:at, :at], root[:at, at])
    others = ", ".join(repr(name) for name, share in zip(names, shares, strict=False) if abs(share) > 1e-7)
    cause = f"is collinear with {others}" if others else "is 0 in every row"
    raise NoEstimateError(
        f"The column {names[at]!r} {cause}, so its coefficient is not determined. Remove it, or add rows that vary it.",
        cause="collinear",
    )


def check_separation(sample: Sample, family: Family, factor: Factor, opens: tuple[Mask, Mask]) -> None:
    """Refuse if the coefficients can move without limit so that every prediction that moves goes into an open end."""
    assert sample.design is not None
    below, above = opens
    if not (below | above).any() or not len(factor.columns):
        return
    informative = np.flatnonzero(~(below & above))
    # A direction that is open for all rows is open for a few of them, and the few nearly always rule it out.
    for rows in (informative[:: len(informative) // 2000 + 1], informative):
        direction = _open_direction(sample.design[rows] @ factor.whitening.T, above[rows] * 1.0 - below[rows])
        if direction is None:
            return
    assert direction is not None
    slopes = direction @ factor.whitening
    effects, shift = np.abs(slopes[factor.columns]) * factor.sizes, np.abs(sample.design @ slopes)
    names = [repr(family.predictors[at]) for at in factor.columns[effects > 1e-6 * effects.max()]]
    rows = np.flatnonzero(shift > 1e-6 * shift.max())
    raise NoEstimateError(
        Message(
            "The coefficient of {names} can run to infinity at no loss (separation): the only rows that it moves are "
            "open on that side ({rows}), as in a group of non-detects only. Merge or remove that group, `clip` the "
            "data to known limits, or hold the coefficient.",
            names=", ".join(names),
            rows=RowList(rows if sample.position is None else sample.position[rows]),
        ),
        cause="separation",
    )


def _open_direction(design: Floats, side: Floats) -> Floats | None:
    closed = design[side == 0]
    sizes, axes = np.linalg.eigh(closed.T @ closed)
    loose = axes[:, sizes <= 1e-13 * max(sizes[-1], 1)]
    if not loose.size:
        return None
    from scipy.optimize import linprog

    gains = np.unique((side[side != 0, None] * (design[side != 0] @ loose)).round(12), axis=0)
    sizes, axes = np.linalg.eigh(gains.T @ gains)
    if sizes[0] <= 1e-13 * max(sizes[-1], 1):
        return np.asarray(loose @ axes[:, 0])
    found = linprog(-gains.sum(axis=0), A_ub=-gains, b_ub=np.zeros(len(gains)), bounds=(-1, 1))
    return np.asarray(loose @ found.x) if found.status == 0 and np.abs(found.x).max() > 0.5 else None
