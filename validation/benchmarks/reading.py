"""Reading and parsing a CSV of notation, against pandas reading the same file as plain text."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import imprecise_stats as ims

from .harness import Timing, best_time


def write(path: Path, rows: int, distinct: int, sites: bool = False) -> ims.Intervals:
    """Write exact values, limits and ranges in equal shares, and return what they stand for."""
    draws = np.random.default_rng(0).permutation(rows) % distinct
    low, high, kind = draws / 1000, (draws + 1500) / 1000, draws % 4
    forms = ["{0}", "<{0}", ">{0}", "{0}-{1}"]
    with path.open("w") as file:
        file.write("site,lead\n" if sites else "lead\n")
        for row, (form, *ends) in enumerate(zip(kind.tolist(), low.tolist(), high.tolist(), strict=True)):
            file.write((f"Site {row % 7}," if sites else "") + forms[form].format(*ends) + "\n")
    return ims.Intervals(np.where(kind == 1, -np.inf, low), np.choose(kind, [low, low, np.inf, high]))


def compare(job: str, rows: int, distinct: int, target: float, sites: bool = False) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "notation.csv")
        expected = write(path, rows, distinct, sites)
        ours, (data, _) = best_time(partial(ims.read_table, path, column="lead"))
        theirs, frame = best_time(partial(pd.read_csv, path))
    if not (data.to_frame().equals(expected.to_frame()) and len(frame) == rows):
        raise AssertionError(f"{job}: the values read differ from those written.")
    return Timing(job, "pandas.read_csv, which does not parse", ours, theirs, target)


def run() -> Iterator[Timing]:
    for rows, size in [(10**6, "10⁶"), (10**7, "10⁷")]:
        yield compare(f"Read {size} cells of notation, 200 distinct", rows, 200, 1 / 5)
        yield compare(f"Read {size} cells of notation, all distinct", rows, rows, 1 / 15)
    yield compare("Read 10⁶ cells of notation, 200 distinct, beside labels", 10**6, 200, 1 / 5, sites=True)
