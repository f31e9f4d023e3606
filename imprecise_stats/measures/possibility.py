"""Possibility distributions on a finite frame."""

from collections.abc import Hashable, Mapping
from typing import Any, Self

import numpy as np

from ..arrays import Floats, Mask
from . import subsets
from .mass import MASS_TOLERANCE, MassFunction
from .orderings import membership
from .subsets import Labels


class PossibilityDistribution:
    """A degree of possibility from 0 to 1 for each label, of which the largest is 1.

    Parameters
    ----------
    degrees : mapping
        From labels to degrees.

    Examples
    --------
    >>> coin = PossibilityDistribution.from_likelihood({"fair": 0.1, "biased": 0.4})
    >>> coin
    PossibilityDistribution(fair: 0.25, biased: 1)
    >>> coin.necessity("biased")
    0.75
    >>> coin.to_mass()
    MassFunction({biased}: 0.75, {fair, biased}: 0.25)
    """

    def __init__(self, degrees: Mapping[Any, float]) -> None:
        self._frame, numbers = _read(degrees, "degrees", least=0)
        if abs(numbers.max() - 1) > MASS_TOLERANCE:
            raise ValueError(
                f"The largest of the `degrees` is {numbers.max()}, and must be 1; "
                "PossibilityDistribution.from_likelihood rescales them."
            )
        self._degrees: Floats = numbers / numbers.max()
        self._position = subsets.positions(self._frame)

    @classmethod
    def from_likelihood(cls, likelihood: Mapping[Any, float], *, log: bool = False) -> Self:
        """The likelihood of each label over the largest. With `log`, the numbers are log-likelihoods."""
        frame, numbers = _read(likelihood, "likelihood", least=-np.inf if log else 0)
        relative = np.exp(numbers - numbers.max()) if log else numbers / numbers.max()
        return cls(dict(zip(frame, relative, strict=True)))

    @classmethod
    def from_mass(cls, mass: MassFunction) -> Self:
        """The contour of a consonant mass function, which undoes `to_mass`."""
        if not mass.is_consonant():
            raise ValueError(
                "The focal sets are not nested, so no possibility distribution has the same beliefs; for the least "
                "committed one with this contour, use PossibilityDistribution.from_likelihood(mass.contour())."
            )
        return cls(mass.contour())

    @property
    def frame(self) -> Labels:
        """All the labels."""
        return self._frame

    @property
    def degrees(self) -> dict[Hashable, float]:
        """The degree of each label."""
        return dict(zip(self._frame, self._degrees.tolist(), strict=True))

    def __call__(self, label: Hashable) -> float:
        """The degree of one label."""
        return self.possibility([label])

    def possibility(self, event: Any) -> float:
        """The largest degree in the event."""
        return float(self._degrees.max(where=self._inside(event), initial=0))

    def necessity(self, event: Any) -> float:
        """1 less the largest degree outside the event."""
        return 1 - float(self._degrees.max(where=~self._inside(event), initial=0))

    def cut(self, alpha: float) -> Labels:
        """The labels whose degree is at least `alpha`; at 0, those that are possible at all."""
        if not 0 <= alpha <= 1:
            raise ValueError(f"`alpha` is {alpha}; a level must be from 0 to 1.")
        return tuple(label for label, degree in self.degrees.items() if degree >= alpha and degree > 0)

    def to_mass(self) -> MassFunction:
        """The least committed mass function with this contour. Its focal sets are the cuts."""
        order = np.argsort(-self._degrees)
        drops = -np.diff(self._degrees[order], append=0)
        cut, focal = 0, {}
        for at, drop in zip(order.tolist(), drops.tolist(), strict=True):
            cut |= 1 << at
            focal[cut] = drop
        return MassFunction._from_focal(focal, self._frame)

    def consistency(self, other: "PossibilityDistribution") -> float:
        """The height of the pointwise minimum: 1 if some label is fully possible for both."""
        return max(self._minimum(other).values())

    def combine(self, other: "PossibilityDistribution") -> Self:
        """The minimum rule, rescaled by the `consistency`. It does not assume that the sources are independent."""
        if not self.consistency(other):
            raise ValueError("No label is possible for both sources, so the minimum rule is undefined; check them.")
        return self.from_likelihood(self._minimum(other))

    def __repr__(self) -> str:
        shown = [f"{label}: {degree:.4g}" for label, degree in zip(self._frame[:9], self._degrees, strict=False)]
        return f"PossibilityDistribution({subsets.abridged(shown)})"

    def _inside(self, event: Any) -> Mask:
        inside: Mask = membership([subsets.encode(event, self._position)], len(self._frame))[0]
        return inside

    def _minimum(self, other: "PossibilityDistribution") -> dict[Hashable, float]:
        if not isinstance(other, PossibilityDistribution):
            raise TypeError(f"`other` must be a PossibilityDistribution, but it is a {type(other).__name__}.")
        mine, theirs = self.degrees, other.degrees
        if unshared := [label for label in mine | theirs if label not in mine or label not in theirs]:
            raise ValueError(f"Only one of the two has a degree for {unshared[0]!r}; give them the same labels.")
        return {label: min(degree, theirs[label]) for label, degree in mine.items()}


def _read(table: Mapping[Any, float], name: str, least: float) -> tuple[Labels, Floats]:
    """Labels and their numbers, where `least` marks the impossible."""
    labels, numbers = subsets.as_mapping(table, name, '{"a": 1, "b": 0.4}')
    if not (valid := (numbers >= least) & (numbers < np.inf)).all():
        at = valid.argmin()
        raise ValueError(f"`{name}` is {numbers[at]} for {labels[at]!r}; it must be at least {least} and below inf.")
    if not (numbers > least).any():
        raise ValueError(f"`{name}` makes no label possible; at least one number must be above {least}.")
    return subsets.as_labels(labels, name), numbers
