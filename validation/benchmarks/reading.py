"""Reading and parsing a CSV or a workbook of notation, against pandas reading the same file as plain text."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from imprecise_stats import Intervals, read_table

from .harness import Timing, best_time

PANDAS = "pandas.read_csv, which leaves the cells as text"
PEAK = """
import sys, tracemalloc, pyarrow
from imprecise_stats import read_table
tracemalloc.start()
read_table(sys.argv[1], column="lead")
print(tracemalloc.get_traced_memory()[1] + pyarrow.default_memory_pool().max_memory())
"""


def write(path: Path, rows: int, distinct: int, sites: bool = False) -> Intervals:
    """Write exact values, limits and ranges in equal shares, and return what they stand for."""
    draws = np.random.default_rng(0).permutation(rows) % distinct
    low, high, kind = draws / 1000, (draws + 1500) / 1000, draws % 4
    forms = ["{0}", "<{0}", ">{0}", "{0}-{1}"]
    with path.open("w") as file:
        file.write("site,lead\n" if sites else "lead\n")
        for row, (form, *ends) in enumerate(zip(kind.tolist(), low.tolist(), high.tolist(), strict=True)):
            file.write((f"Site {row % 7}," if sites else "") + forms[form].format(*ends) + "\n")
    return Intervals(np.where(kind == 1, -np.inf, low), np.choose(kind, [low, low, np.inf, high]))


def peak_memory(path: Path) -> int:
    """The bytes that reading takes, in a process of its own, since Arrow's peak cannot be reset."""
    return int(subprocess.run([sys.executable, "-c", PEAK, path], capture_output=True, check=True).stdout)


def measure(rows: int, distinct: int, sites: bool = False) -> tuple[float, float, int]:
    """Our time, pandas' time and our memory."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "notation.csv")
        expected = write(path, rows, distinct, sites)
        ours, (data, _) = best_time(partial(read_table, path, column="lead"), budget=2)
        theirs, frame = best_time(partial(pd.read_csv, path), budget=2)
        if not (data.to_frame().equals(expected.to_frame()) and len(frame) == rows):
            raise AssertionError("The values read differ from those written.")
        return ours, theirs, peak_memory(path)


def workbook(rows: int) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        text, path = Path(folder, "notation.csv"), Path(folder, "notation.xlsx")
        expected = write(text, rows, 200, sites=True)
        pd.read_csv(text).assign(depth=np.arange(rows) / 8).to_excel(path, index=False)
        ours, (data, _) = best_time(partial(read_table, path, column="lead"), budget=2)
        theirs, _ = best_time(partial(pd.read_excel, path), budget=2)
    if not data.to_frame().equals(expected.to_frame()):
        raise AssertionError("The values read differ from those written.")
    return Timing(f"Parse a workbook of {rows:,} rows and 3 columns", "pandas.read_excel", ours, theirs, 1 / 2)


def run() -> Iterator[Timing]:
    for cells, distinct, target in [("200 distinct", 200, 1 / 5), ("all distinct", 10**7, 1 / 15)]:
        ours, theirs, memory = measure(10**6, distinct)
        yield Timing(f"Parse a CSV of 10⁶ cells, {cells} ({memory / 1e6:.0f} MB)", PANDAS, ours, theirs, target)
        large, theirs, large_memory = measure(10**7, distinct)
        if large_memory > 12 * memory:
            raise AssertionError(f"Ten times the rows took {large_memory / memory:.1f} times the memory.")
        yield Timing(f"Parse a CSV of 10⁷ cells, {cells} ({large_memory / 1e6:.0f} MB)", PANDAS, large, theirs)
        yield Timing(f"Parse a CSV of 10⁷ cells, {cells}", "ten times our time for 10⁶", large, 10 * ours, 1 / 2)
    ours, theirs, _ = measure(10**6, 200, sites=True)
    yield Timing("Parse a CSV of 10⁶ cells, 200 distinct, beside labels", PANDAS, ours, theirs, 1 / 5)
    yield workbook(100_000)
