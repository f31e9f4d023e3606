"""The exceptions. Each carries its cause and its rows as data, so that no caller has to read its text."""

import math

from .messages import Message, argument, message_of


class _Explained(Exception):
    cause: str

    @property
    def rows(self) -> tuple[int, ...]:
        """The positions of the rows concerned, which may be none."""
        return message.rows if isinstance(message := message_of(self), Message) else ()


class NoEstimateError(_Explained, ValueError):
    """The criterion has no maximum, or an unbounded ridge of them.

    Attributes
    ----------
    cause : str
        One of these codes.

        - "support": rows lie where the density is 0 for all parameters.
        - "open_end": an open end gives a worst case of density 0, or every row is open on the same side.
        - "shared_point": all rows share a point, or one line passes through them, so the spread shrinks to 0.
        - "separation": coefficients can run to infinity, because the rows that they move are open on that side.
        - "collinear": columns of the design, or parameters of the family, can stand in for each other.
        - "unbounded": the density can be made infinite within a row.
        - "divergence": the criterion does not fall as parameters approach a limit that they cannot take.
        - "precision": a maximum exists, but floating point cannot represent it.
        - "inconsistent": no solution satisfies all the constraints.
    rows : tuple of int
        The positions of the rows concerned, which may be none.
    common : tuple of float or None
        The (low, high) that all rows share, where that is the cause.
    reached : dict or None
        Where a search diverged, the parameters at which it was stopped. They are evidence, and no estimate.
    llf : float
        The criterion at `reached`.
    unbounded : bool
        Whether the criterion grows without bound beyond `reached`, or only nears a limit.
    """

    def __init__(
        self,
        message: str,
        *,
        cause: str = "",
        common: tuple[float, float] | None = None,
        reached: dict[str, float] | None = None,
        llf: float = math.nan,
        unbounded: bool = False,
    ) -> None:
        super().__init__(message)
        self.cause, self.common, self.reached, self.llf, self.unbounded = cause, common, reached, llf, unbounded


class ConvergenceError(_Explained, RuntimeError):
    """A solver stopped short of a maximum, which may yet exist. No unconverged number is ever returned.

    Attributes
    ----------
    cause : str
        Always "convergence".
    rows : tuple of int
        The positions of the rows concerned, which may be none.
    """

    cause = "convergence"


def check_choice(name: str, value: object, *choices: str | None) -> None:
    if value not in choices:
        listed = ", ".join(map(repr, choices))
        raise ValueError(
            Message("{name} is {value!r}; choose one of {listed}.", name=argument(name), value=value, listed=listed)
        )
