"""Data frames and series of any library, as pandas' own, and the matching of their rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .messages import Message, argument


def as_pandas(given: Any) -> Any:
    """A frame or a series of polars, Arrow or the like as pandas', and anything else as it is."""
    plain = given is None or np.isscalar(given) or isinstance(given, list | tuple | Mapping | np.ndarray)
    if plain or index_of(given) is not None:
        return given
    import narwhals.stable.v2 as nw  # Only such frames need it.

    found = nw.from_native(given, pass_through=True, allow_series=True)
    found = found.collect() if isinstance(found, nw.LazyFrame) else found
    return found.to_pandas() if isinstance(found, nw.DataFrame | nw.Series) else given


def index_of(given: Any) -> Any:
    """The labels of the rows of a pandas frame or series. Everything else has none, and goes by position."""
    index = getattr(given, "index", None)
    return index if hasattr(index, "get_indexer") else None


def aligned(given: Any, index: Any, name: str) -> Any:
    """A Series in the order of the rows that `index` labels; anything else as it is."""
    if index is None or (own := index_of(given)) is None or own.equals(index):
        return given
    if not (own.is_unique and index.isin(own).all()):
        template = "The index of {name} does not match that of the data; to go by position, give an array."
        raise ValueError(Message(template, name=argument(name)))
    return given.reindex(index)


def aligned_window(truncation: Any, index: Any) -> Any:
    """A pair of truncation limits, each of them `aligned`."""
    if not isinstance(truncation, tuple | list):
        return truncation
    return tuple(aligned(limits, index, "truncation") for limits in truncation)
