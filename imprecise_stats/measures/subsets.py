"""Set functions stored by bitmask: bit j of an index says whether element j is in the set."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ..arrays import Floats, Indices, as_floats

Labels = tuple[Hashable, ...]

MAX_ELEMENTS = 24


def check_size(d: int) -> None:
    """Refuse a table of 2^d values before it is allocated."""
    if not 1 <= d <= MAX_ELEMENTS:
        raise ValueError(
            f"A capacity holds 2^d values, so d must be from 1 to {MAX_ELEMENTS}, but it is {d}. "
            "For a belief function on a larger frame, use MassFunction."
        )


def pairs(values: Floats) -> Iterator[tuple[Floats, Floats]]:
    """For each element in turn, views of the values at the sets without it and at the same sets with it."""
    for j in range(len(values).bit_length() - 1):
        halves = values.reshape(-1, 2, 1 << j, *values.shape[1:])
        yield halves[:, 0], halves[:, 1]


def zeta(coefficients: Floats) -> Floats:
    """For each set, the sum over its subsets, along the first axis."""
    values = coefficients.copy()
    for without, within in pairs(values):
        within += without
    return values


def mobius(values: Floats) -> Floats:
    """The inverse of `zeta`."""
    coefficients = values.copy()
    for without, within in pairs(coefficients):
        within -= without
    return coefficients


def monotone_hull(values: Floats) -> Floats:
    """For each set, the largest value among its subsets."""
    hull = values.copy()
    for without, within in pairs(hull):
        np.maximum(within, without, out=within)
    return hull


def subset_sums(weights: Floats) -> Floats:
    """For each set, the sum of its elements' weights."""
    sums = np.zeros(1)
    for weight in weights:
        sums = np.concatenate([sums, sums + weight])
    return sums


def sums_by_element(values: Floats) -> Floats:
    """For each element, the sum of the values of the sets that hold it."""
    return np.array([within.sum() for _, within in pairs(values)])


def sizes(d: int) -> Indices:
    """The number of elements in each set."""
    return np.bitwise_count(np.arange(1 << d)).astype(np.intp)


def as_labels(labels: Iterable[Hashable], name: str) -> Labels:
    """Distinct labels, in order."""
    ordered = tuple(labels) if isinstance(labels, str) else elements(labels)
    if len(set(ordered)) < len(ordered):
        repeated = next(label for label in ordered if ordered.count(label) > 1)
        raise ValueError(f"`{name}` holds {repeated!r} twice; give each element its own label.")
    return ordered


def elements(event: Any) -> Labels:
    """The labels in a set. Text, or anything else that is no collection, is one label."""
    if isinstance(event, str | bytes) or not isinstance(event, Iterable):
        return (event,)
    # The order within a Python set changes from run to run, and a frame must not.
    return tuple(sorted(event, key=repr) if isinstance(event, set | frozenset) else event)


def labels_in(events: Iterable[Any]) -> Labels:
    """Every label, in order of first appearance."""
    return tuple(dict.fromkeys(label for event in events for label in elements(event)))


def positions(labels: Labels) -> dict[Hashable, int]:
    """Each label's bit."""
    return {label: j for j, label in enumerate(labels)}


def encode(event: Any, position: Mapping[Hashable, int]) -> int:
    """The bitmask of a set of labels."""
    try:
        return sum({1 << position[label] for label in elements(event)})
    except KeyError as unknown:
        raise ValueError(
            f"{unknown.args[0]!r} is not one of the labels {abridged(list(map(repr, position)))}; "
            "give a set as a tuple or list of them."
        ) from None


def encode_all(events: Iterable[Any], labels: Labels) -> list[int]:
    """The bitmasks of sets that must all differ."""
    position = positions(labels)
    masks: dict[int, None] = {}
    for event in events:
        if (mask := encode(event, position)) in masks:
            raise ValueError(f"The set {show(mask, labels)} is given twice; give each set once.")
        masks[mask] = None
    return list(masks)


def as_mapping(table: Any, name: str, example: str) -> tuple[list[Any], Floats]:
    """The keys and numbers of a dictionary or a pandas Series."""
    if not hasattr(table, "keys"):
        raise TypeError(f"`{name}` must be a mapping such as {example}, but it is a {type(table).__name__}.")
    return list(table.keys()), as_floats([number for _, number in table.items()], name)


def decode(mask: int, labels: Labels) -> Labels:
    """The labels in a bitmask."""
    return tuple(label for label, bit in zip(labels, reversed(f"{mask:b}"), strict=False) if bit == "1")


def show(mask: int, labels: Labels) -> str:
    """A set as people write it."""
    return "{" + abridged([str(label) for label in decode(mask, labels)], most=12) + "}"


def abridged(texts: Sequence[str], most: int = 8) -> str:
    """A list, cut short where it is long."""
    return ", ".join(texts if len(texts) <= most else [*texts[:most], "…"])
