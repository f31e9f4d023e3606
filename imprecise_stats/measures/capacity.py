"""Monotone set functions on a few variables."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sized
from functools import cached_property
from itertools import combinations
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, as_floats, frozen
from . import subsets
from .integral import Integral, as_points, finite_integrals
from .subsets import Labels

# Differences below this share of the values concerned are rounding.
ROUNDING = 1e-12


class Capacity:
    """A non-additive measure μ on d variables: μ(∅) = 0, and μ(A) ≤ μ(B) whenever A ⊆ B. The total need not be 1.

    Parameters
    ----------
    values : array_like
        The 2^d values, indexed by bitmask: bit j is variable j. d is at most 24.
    labels : sequence, optional
        The variables' names; 0, 1, … by default.

    Examples
    --------
    >>> capacity = Capacity([0, 0.3, 0.6, 1], labels=["a", "b"])
    >>> capacity
    Capacity({a}: 0.3, {b}: 0.6, {a, b}: 1)
    >>> capacity.choquet([[10, 0], [10, 20]])
    array([ 3., 16.])
    """

    def __init__(self, values: ArrayLike, labels: Iterable[Hashable] | None = None) -> None:
        if isinstance(values, Mapping):
            raise TypeError("`values` is a mapping; give named sets to Capacity.from_sets.")
        table = _table(values, "values")
        d = len(table).bit_length() - 1
        self._labels = _labels(labels, d)
        if not (valid := (table >= 0) & (table < np.inf)).all():
            mask = int(valid.argmin())
            raise ValueError(f"μ({self._show(mask)}) is {table[mask]}; a capacity must be finite and not negative.")
        if table[0]:
            raise ValueError(f"`values` starts with {table[0]}; the first is that of the empty set, and must be 0.")
        hull = subsets.monotone_hull(table)
        if (falls := table < hull * (1 - ROUNDING)).any():
            larger = int(falls.argmax())
            smaller = max((larger ^ 1 << j for j in range(d) if larger >> j & 1), key=table.item)
            raise ValueError(
                f"The capacity is not monotone: μ({self._show(smaller)}) = {table[smaller]} exceeds "
                f"μ({self._show(larger)}) = {table[larger]}. No set may have less than a subset of it."
            )
        self._values: Floats = frozen(hull)

    @classmethod
    def from_sets(cls, values: Mapping[Any, float], labels: Iterable[Hashable] | None = None) -> Self:
        """A value for every non-empty set of labels.

        >>> Capacity.from_sets({"a": 1, "b": 2, ("a", "b"): 2.5})
        Capacity({a}: 1, {b}: 2, {a, b}: 2.5)
        """
        table, names, given = _from_named(values, labels, "values")
        if len({0, *given}) < len(table):
            absent = next(mask for mask in range(1, len(table)) if mask not in given)
            raise ValueError(f"The set {subsets.show(absent, names)} has no value; give one for every non-empty set.")
        return cls(table, names)

    @classmethod
    def from_mobius(
        cls, coefficients: ArrayLike | Mapping[Any, float], labels: Iterable[Hashable] | None = None
    ) -> Self:
        """μ(A) is the sum of the coefficients of A's subsets. Give all 2^d, or map sets to those that are not 0.

        >>> Capacity.from_mobius({"a": 1, "b": 2, ("a", "b"): -0.5})
        Capacity({a}: 1, {b}: 2, {a, b}: 2.5)
        """
        if isinstance(coefficients, Mapping):
            table, labels, _ = _from_named(coefficients, labels, "coefficients")
        else:
            table = _table(coefficients, "coefficients")
        if not (finite := np.isfinite(table)).all():
            raise ValueError(f"`coefficients` is {table[finite.argmin()]} in row {finite.argmin()}; it must be finite.")
        values = subsets.zeta(table)
        # Coefficients of both signs cancel, so their rounding can be large beside the values.
        hull = subsets.monotone_hull(values)
        return cls(np.where(hull - values <= 1e-14 * subsets.zeta(np.abs(table)), hull, values), labels)

    @classmethod
    def from_weights(cls, weights: ArrayLike, labels: Iterable[Hashable] | None = None) -> Self:
        """The additive capacity, whose Choquet integral is the weighted sum."""
        return cls(subsets.subset_sums(_weights(weights, "weights")), labels)

    @classmethod
    def from_distortion(
        cls, weights: ArrayLike, distortion: Callable[[Floats], ArrayLike], labels: Iterable[Hashable] | None = None
    ) -> Self:
        """μ(A) = distortion(the sum of A's weights), for a function of arrays that rises from 0 at 0.

        >>> Capacity.from_distortion([9, 16], np.sqrt)
        Capacity({0}: 3, {1}: 4, {0, 1}: 5)
        """
        return cls(distortion(subsets.subset_sums(_weights(weights, "weights"))), labels)

    @classmethod
    def from_sugeno(
        cls, densities: ArrayLike, lam: float | None = None, labels: Iterable[Hashable] | None = None
    ) -> Self:
        """Sugeno's measure: μ(A ∪ B) = μ(A) + μ(B) + λ μ(A) μ(B) for disjoint sets. By default λ makes the total 1.

        >>> Capacity.from_sugeno([0.2, 0.3])
        Capacity({0}: 0.2, {1}: 0.3, {0, 1}: 1)
        """
        singles = _weights(densities, "densities")
        rate = _sugeno_lambda(singles) if lam is None else lam
        if not -1 <= rate * singles.max() < np.inf:
            raise ValueError(f"`lam` is {rate}; it must be finite and at least -1 over the largest density.")
        values = np.zeros(1)
        with np.errstate(over="ignore"):
            for single in singles:
                values = np.concatenate([values, single + values * (1 + rate * single)])
        return cls(values, labels)

    @property
    def values(self) -> Floats:
        """The value of every set, by bitmask."""
        return self._values

    @property
    def labels(self) -> Labels:
        """The variables' names."""
        return self._labels

    @property
    def dim(self) -> int:
        """The number of variables."""
        return len(self._labels)

    @property
    def singletons(self) -> Floats:
        """μ({j}) for each variable."""
        return self._values[[1 << j for j in range(self.dim)]]

    @property
    def mobius(self) -> Floats:
        """The Möbius coefficients, by bitmask."""
        return self._mobius

    def __call__(self, event: Any) -> float:
        """The value of a set of labels."""
        return float(self._values[subsets.encode(event, subsets.positions(self._labels))])

    def dual(self) -> Self:
        """The total less the value of each set's complement."""
        return type(self)(self._values[-1] - self._values[::-1], self._labels)

    def shapley(self) -> Floats:
        """What each variable adds to the others, averaged over all orders of arrival. They sum to the total."""
        return subsets.sums_by_element(self._mobius / np.maximum(subsets.sizes(self.dim), 1))

    def interactions(self) -> Floats:
        """Shapley's index for each pair, as a matrix with 0 on its diagonal. It is negative for substitutes."""
        shares = (self._mobius / np.maximum(subsets.sizes(self.dim) - 1, 1)).reshape((2,) * self.dim).T
        matrix = np.zeros((self.dim, self.dim))
        for i, j in combinations(range(self.dim), 2):
            matrix[i, j] = matrix[j, i] = np.moveaxis(shares, (i, j), (0, 1))[1, 1].sum()
        return matrix

    def is_additive(self) -> bool:
        """Whether every set's value is the sum of its singletons'."""
        return bool(np.allclose(self._values, subsets.subset_sums(self.singletons), rtol=ROUNDING, atol=0))

    def is_submodular(self) -> bool:
        """Whether μ(A ∪ B) + μ(A ∩ B) ≤ μ(A) + μ(B) for all sets."""
        return self._has_curvature(-1)

    def is_supermodular(self) -> bool:
        """Whether μ(A ∪ B) + μ(A ∩ B) ≥ μ(A) + μ(B) for all sets."""
        return self._has_curvature(1)

    def choquet(self, x: ArrayLike) -> Any:
        """The Choquet integral along the last axis. Adding c to a point adds c μ(N), so it may be negative."""
        return finite_integrals(Integral(np.empty(0), (self._values,)), as_points(x, "x", self._labels), "x")

    def distance(self, a: ArrayLike, b: ArrayLike) -> Any:
        """The root of the Choquet integral of (a − b)²: a metric if μ is submodular and its singletons positive."""
        first, second = as_points(a, "a", self._labels), as_points(b, "b", self._labels)
        integral = Integral(np.empty(0), (self._values,))
        with np.errstate(all="ignore"):
            return finite_integrals(lambda gaps: np.sqrt(integral(gaps * gaps)), first - second, "a - b")

    def __repr__(self) -> str:
        shown = [f"{self._show(mask)}: {self._values[mask]:.4g}" for mask in range(1, min(len(self._values), 8))]
        return f"Capacity({', '.join(shown)}{f', … {self.dim} variables' if self.dim > 3 else ''})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._values, self._labels)

    @cached_property
    def _mobius(self) -> Floats:
        return frozen(subsets.mobius(self._values))

    def _has_curvature(self, sign: int) -> bool:
        """Whether all second differences have this sign."""
        cube = self._values.reshape((2,) * self.dim)
        for axes in combinations(range(self.dim), 2):
            (neither, one), (other, both) = np.moveaxis(cube, axes, (0, 1))
            if (sign * ((both - one) - (other - neither)) < -ROUNDING * both).any():
                return False
        return True

    def _show(self, mask: int) -> str:
        return subsets.show(mask, self._labels)


def _table(values: ArrayLike, name: str) -> Floats:
    if isinstance(values, Sized) and len(values) > 2:
        subsets.check_size((len(values) - 1).bit_length())
    table = as_floats(values, name)
    if len(table) < 2 or len(table).bit_count() != 1:
        raise ValueError(f"`{name}` has length {len(table)}; give 2^d of them, one for each set, the empty set first.")
    return table


def _labels(labels: Iterable[Hashable] | None, d: int) -> Labels:
    names = subsets.as_labels(range(d) if labels is None else labels, "labels")
    if len(names) != d:
        raise ValueError(f"There are {len(names)} `labels` for {d} variables; give one for each.")
    return names


def _from_named(
    named: Mapping[Any, float], labels: Iterable[Hashable] | None, name: str
) -> tuple[Floats, Labels, set[int]]:
    """The table that is 0 but at the named sets, its labels, and those sets."""
    events, numbers = subsets.as_mapping(named, name, '{"a": 1, "b": 2, ("a", "b"): 2.5}')
    names = subsets.labels_in(events) if labels is None else subsets.as_labels(labels, "labels")
    # Whole numbers are positions, whichever of them is mentioned first.
    if labels is None and set(names) == set(range(len(names))):
        names = tuple(range(len(names)))
    subsets.check_size(len(names))
    masks, table = subsets.encode_all(events, names), np.zeros(1 << len(names))
    table[masks] = numbers
    return table, names, set(masks)


def _weights(weights: ArrayLike, name: str) -> Floats:
    numbers = as_floats(weights, name)
    subsets.check_size(len(numbers))
    if not (valid := (numbers >= 0) & (numbers < np.inf)).all():
        row = valid.argmin()
        raise ValueError(f"`{name}` is {numbers[row]} in row {row}; it must be finite and not negative.")
    return numbers


def _sugeno_lambda(densities: Floats) -> float:
    """The λ at which the total is 1. The total rises with λ."""
    from scipy.optimize import brentq

    def excess(rate: float) -> float:
        total = 0.0
        for density in densities.tolist():
            total = density + total * (1 + rate * density)
        return total - 1

    if abs(excess(0)) <= ROUNDING:
        return 0.0
    if densities.max() > 1 or np.count_nonzero(densities) < 2:
        raise ValueError("No λ gives a total of 1 unless two `densities` are positive and none exceeds 1; give `lam`.")
    if excess(-1) >= 0:
        return -1.0
    high = 1.0
    while excess(high) < 0:
        high *= 2
    return float(brentq(excess, -1, high, xtol=1e-16))
