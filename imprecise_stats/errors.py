"""The exceptions, and the wording that their messages share."""

from collections.abc import Collection
from itertools import islice


class NoEstimateError(ValueError):
    """The criterion has no maximum, or an unbounded ridge of them.

    Attributes
    ----------
    common : tuple of float or None
        The (low, high) that all rows share, where that is the cause.
    reached : dict or None
        Where a search ran off, the parameters at which it was stopped. They are evidence, and no estimate.
    unbounded : bool
        Whether the criterion grows without bound beyond `reached`, or only nears a limit.
    """

    def __init__(
        self,
        message: str,
        *,
        common: tuple[float, float] | None = None,
        reached: dict[str, float] | None = None,
        unbounded: bool = False,
    ) -> None:
        super().__init__(message)
        self.common, self.reached, self.unbounded = common, reached, unbounded


class ConvergenceError(RuntimeError):
    """A solver stopped short of a maximum. No unconverged number is ever returned."""


def check_choice(name: str, value: object, *choices: str | None) -> None:
    if value not in choices:
        raise ValueError(f"`{name}` is {value!r}; choose one of {', '.join(map(repr, choices))}.")


def name_rows(rows: Collection[int], most: int = 5) -> str:
    """Positions as a phrase.

    >>> name_rows([2]), name_rows(range(4), most=2)
    ('row 2', 'row 0, row 1 and 2 more')
    """
    named = ", ".join(f"row {row}" for row in islice(rows, most))
    return named if len(rows) <= most else f"{named} and {len(rows) - most:,} more"
