"""From a sheet and the roles of its columns to the observations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Indices, Mask
from ..data.cells import Cells
from ..data.fuzzy import FuzzyIntervals
from ..data.grammar import Kind
from ..data.intervals import Intervals
from ..data.notation import NEED_LIMIT, resolve
from .companions import refuse_unnamed_flags, unit_column
from .conversion import Measured, in_one_unit
from .flags import Flags
from .layouts import Columns, between, cornered


@dataclass(frozen=True)
class Roles:
    """The columns that make the observations. `owners` are one of notation, two of bounds, or the fuzzy corners."""

    owners: Sequence[int]
    qualifier: int | None = None
    weights: int | None = None
    detection_limit: int | None = None
    unit: int | None = None
    limit_unit: int | None = None

    @property
    def used(self) -> list[int]:
        named = (self.qualifier, self.weights, self.detection_limit, self.unit, self.limit_unit)
        return list(dict.fromkeys([*self.owners, *(at for at in named if at is not None)]))


class Rules(NamedTuple):
    """How to take the cells. `limit` is a detection limit that is given as numbers."""

    flags: Flags
    convention: str | None
    missing: str
    limit: Any
    to_unit: str | None
    #: Gives each row's group, within which units must agree.
    groups: Callable[[], Indices]
    #: Whether to heed columns of flags that were not named, and units.
    heed_flags: bool
    heed_units: bool


def read_observations(
    columns: Columns, roles: Roles, rules: Rules
) -> tuple[Intervals | FuzzyIntervals, Mask, list[str]]:
    """The observations in the rows to keep, which rows those are, and notes on what was done to them."""
    sheet, owners, limit = columns.sheet, roles.owners, rules.limit
    if len(owners) == 1:
        parts = [columns.notation(owners[0], roles.qualifier, rules.flags, rules.convention)]
    else:
        parts = [columns.numbers(at) for at in owners]
    if roles.detection_limit is not None:
        parts.append(columns.limits(roles.detection_limit, parts[0]))
    parts, notes = _in_one_unit(columns, roles, rules, parts) if rules.heed_units else (parts, [])
    if roles.detection_limit is not None:
        limit = parts.pop().upper

    if len(owners) > 2:
        cells = cornered(parts)
    else:
        said = None if roles.qualifier is None or len(owners) == 1 else rules.flags.read(sheet.columns[roles.qualifier])
        cells = parts[0] if len(owners) == 1 else between(parts[0], parts[1], said)
        if rules.heed_flags and roles.qualifier is None:
            refuse_unnamed_flags(sheet, cells, owners, roles.used)
        cells = resolve(cells, limit, rules.convention)
    shown = [*owners] if roles.qualifier is None else [*owners, roles.qualifier]
    keep, weights = columns.accept(cells, owners, shown, rules.missing), None
    if roles.weights is not None:
        counts = columns.counts(roles.weights, keep, rules.missing)
        keep = keep & ~np.isnan(counts)
        if not keep.any():
            raise ValueError("Every count is missing, so there are no observations.")
        weights = counts[keep]
    if len(owners) > 2:
        return columns.fuzzy(parts, np.flatnonzero(keep)).with_weights(weights), keep, notes
    rows = slice(None) if keep.all() else keep
    return Intervals(cells.lower[rows], cells.upper[rows], weights), keep, [*notes, *cells.notes]


def _in_one_unit(columns: Columns, roles: Roles, rules: Rules, parts: list[Cells]) -> tuple[list[Cells], list[str]]:
    sheet, units, option = columns.sheet, roles.unit, None
    if units is None:
        units, option = unit_column(sheet, roles.owners, roles.used), "unit"
    measured = [
        Measured(at, cells, cells.kind < Kind.NOT_DETECTED.value, units, None if units is None else option)
        for at, cells in zip(roles.owners, parts, strict=False)
    ]
    if (at := roles.detection_limit) is not None:
        own, option = roles.limit_unit, None
        if own is None:
            own = unit_column(sheet, [at], {*roles.used, at if units is None else units}, apart=True)
            option = measured[0].option if own is None else "limit_unit"
        measured.append(Measured(at, parts[-1], parts[0].of(*NEED_LIMIT) & ~parts[-1].of(Kind.MISSING), own, option))
    return in_one_unit(sheet, measured, rules.to_unit, rules.groups)
