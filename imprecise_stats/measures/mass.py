"""Belief functions, stored by their focal sets."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from itertools import islice, pairwise
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, as_floats
from . import subsets
from .capacity import Capacity
from .orderings import Focal, belief_at_most, flows_upward, mass_within, membership
from .subsets import Labels

MASS_TOLERANCE = 1e-6


class MassFunction:
    """A mass of 1 spread over non-empty sets of labels. Its cost grows with the focal sets, not with 2^frame.

    Parameters
    ----------
    masses : mapping
        From tuples of labels to masses. Text stands for the set of that one label.
    frame : sequence, optional
        All the labels; by default those that are mentioned, in order.

    Examples
    --------
    >>> alarm = MassFunction({("pump", "valve"): 0.75, ("pump", "valve", "sensor"): 0.25})
    >>> alarm.bel(["pump", "valve"]), alarm.pl("sensor")
    (0.75, 0.25)
    """

    def __init__(self, masses: Mapping[Any, float], frame: Iterable[Hashable] | None = None) -> None:
        events, numbers = subsets.as_mapping(masses, "masses", '{("a",): 0.4, ("a", "b"): 0.6}')
        labels = subsets.labels_in(events) if frame is None else subsets.as_labels(frame, "frame")
        focal = dict(zip(subsets.encode_all(events, labels), numbers.tolist(), strict=True))
        for mask, mass in focal.items():
            if not mass >= 0:
                raise ValueError(f"The mass of {subsets.show(mask, labels)} is {mass}; it must be 0 or more.")
        if focal.get(0):
            raise ValueError(f"The empty set has the mass {focal[0]}; remove it and rescale the others to sum to 1.")
        if abs(numbers.sum() - 1) > MASS_TOLERANCE:
            raise ValueError(
                f"The masses sum to {numbers.sum():.10g}; make them sum to 1. Mass left unassigned belongs to the "
                "whole frame."
            )
        self._store(focal, labels)

    @classmethod
    def vacuous(cls, frame: Iterable[Hashable]) -> Self:
        """Total ignorance: all the mass is on the frame."""
        return cls({subsets.as_labels(frame, "frame"): 1})

    @classmethod
    def _from_focal(cls, focal: Focal, frame: Labels) -> Self:
        built = cls.__new__(cls)
        built._store(focal, frame)
        return built

    def _store(self, focal: Focal, frame: Labels) -> None:
        total = sum(focal.values())
        self._focal = {mask: mass / total for mask, mass in focal.items() if mass}
        self._frame = frame
        self._position = subsets.positions(frame)

    @property
    def frame(self) -> Labels:
        """All the labels."""
        return self._frame

    @property
    def masses(self) -> dict[Labels, float]:
        """The focal sets and their masses."""
        return {subsets.decode(mask, self._frame): mass for mask, mass in self._focal.items()}

    def bel(self, event: Any) -> float:
        """Belief: the mass of the sets inside the event."""
        return mass_within(self._focal, subsets.encode(event, self._position))

    def pl(self, event: Any) -> float:
        """Plausibility: the mass of the sets that meet the event."""
        wanted = subsets.encode(event, self._position)
        return sum((mass for mask, mass in self._focal.items() if mask & wanted), 0.0)

    def commonality(self, event: Any) -> float:
        """The mass of the sets that contain the event."""
        wanted = subsets.encode(event, self._position)
        return sum((mass for mask, mass in self._focal.items() if mask & wanted == wanted), 0.0)

    def contour(self, label: Hashable = None) -> Any:
        """The plausibility of one label, or with no argument a dictionary of them all."""
        if label is not None:
            return self.pl([label])
        levels = np.einsum("i,ij->j", list(self._focal.values()), membership(self._focal, len(self._frame)))
        return dict(zip(self._frame, levels.tolist(), strict=True))

    def is_consonant(self) -> bool:
        """Whether the focal sets are nested."""
        return all(inner | outer == outer for inner, outer in pairwise(sorted(self._focal)))

    def less_committed_than(self, other: "MassFunction") -> bool:
        """Whether the commonality of every event is at least the other's."""
        mine, theirs, frame = self._beside(other)
        # A set contains an event when its complement lies inside the event's.
        whole = (1 << len(frame)) - 1
        mine, theirs = ({whole ^ mask: mass for mask, mass in focal.items()} for focal in (mine, theirs))
        return belief_at_most(theirs, mine, len(frame))

    def less_informative_than(self, other: "MassFunction") -> bool:
        """Whether the plausibility of every event is at least the other's."""
        mine, theirs, frame = self._beside(other)
        return belief_at_most(mine, theirs, len(frame))

    def specializes(self, other: "MassFunction") -> bool:
        """Whether moving the other's masses to subsets can give these. It implies both other orderings."""
        mine, theirs, frame = self._beside(other)
        return flows_upward(mine, theirs, len(frame))

    def conflict(self, other: "MassFunction") -> float:
        """The mass that Dempster's rule discards: that of the pairs of focal sets that do not meet."""
        return _intersections(*self._beside(other)[:2]).get(0, 0.0)

    def combine(self, other: "MassFunction") -> Self:
        """Dempster's rule, for independent sources.

        >>> MassFunction({"a": 0.5, ("a", "b"): 0.5}).combine(MassFunction({"b": 0.5, ("a", "b"): 0.5}))
        MassFunction({a}: 0.3333, {b}: 0.3333, {a, b}: 0.3333)
        """
        mine, theirs, frame = self._beside(other)
        joint = {mask: mass for mask, mass in _intersections(mine, theirs).items() if mask and mass}
        if not joint:
            raise ValueError(
                "The two sources are in total conflict, so Dempster's rule is undefined; "
                "move some of the less reliable one's mass to the whole frame."
            )
        return self._from_focal(joint, frame)

    def lower_expectation(self, values: Mapping[Any, float] | ArrayLike) -> float:
        """The least mean over all compatible probabilities, of values given by label or in the frame's order."""
        return self._mean_of_least(self._by_label(values))

    def upper_expectation(self, values: Mapping[Any, float] | ArrayLike) -> float:
        """The greatest such mean."""
        return 0.0 - self._mean_of_least(-self._by_label(values))

    def to_capacity(self, kind: Literal["belief", "plausibility"] = "belief") -> Capacity:
        """The belief or the plausibility of every event, for a frame of at most 24 labels."""
        if kind not in ("belief", "plausibility"):
            raise ValueError(f'`kind` is {kind!r}; choose "belief" or "plausibility".')
        belief = Capacity.from_mobius(self.masses, self._frame)
        return belief if kind == "belief" else belief.dual()

    def __repr__(self) -> str:
        shown = [f"{subsets.show(mask, self._frame)}: {mass:.4g}" for mask, mass in islice(self._focal.items(), 9)]
        return f"MassFunction({subsets.abridged(shown)})"

    def _beside(self, other: "MassFunction") -> tuple[Focal, Focal, Labels]:
        """Both on the union of their frames. A label that no focal set holds changes no comparison."""
        if not isinstance(other, MassFunction):
            raise TypeError(f"`other` must be a MassFunction, but it is a {type(other).__name__}.")
        frame = tuple(dict.fromkeys(self._frame + other._frame))
        if frame[: len(other._frame)] == other._frame:
            return self._focal, other._focal, frame
        return (
            self._focal,
            dict(zip(subsets.encode_all(other.masses, frame), other._focal.values(), strict=True)),
            frame,
        )

    def _by_label(self, values: Any) -> Floats:
        if hasattr(values, "keys"):
            if absent := [label for label in self._frame if label not in values]:
                raise ValueError(f"`values` has nothing for {absent[0]!r}; give a number for every label.")
            values = [values[label] for label in self._frame]
        numbers = as_floats(values, "values")
        if len(numbers) != len(self._frame):
            raise ValueError(f"There are {len(numbers)} `values` for {len(self._frame)} labels; give one for each.")
        if not (finite := np.isfinite(numbers)).all():
            at = finite.argmin()
            raise ValueError(f"`values` is {numbers[at]} for {self._frame[at]!r}; give finite numbers.")
        return numbers

    def _mean_of_least(self, values: Floats) -> float:
        order = values.argsort()
        least = values[order][membership(self._focal, len(self._frame))[:, order].argmax(axis=1)]
        return float(least @ list(self._focal.values()))


def _intersections(first: Focal, second: Focal) -> Focal:
    joint: Focal = defaultdict(float)
    for mask, mass in first.items():
        for other_mask, other_mass in second.items():
            joint[mask & other_mask] += mass * other_mass
    return joint
