"""Summaries in statsmodels' form."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


def build_summary(title: str, facts: Mapping[str, str], tables: Sequence[pd.DataFrame], notes: Sequence[str]) -> Any:
    """A statsmodels `Summary` of some labelled facts, tables and closing notes."""
    from .summary_class import TextSummary

    return TextSummary(title, facts, tables, notes)
