"""Timing, and the rows of the benchmark's table."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

HEADER = "| Job | Against | Ours | Theirs | Ratio | Target |\n|---|---|---|---|---|---|"


@dataclass(frozen=True)
class Timing:
    """One job timed both ways. `target` is the least ratio theirs / ours: 1 / 3 allows three times their time."""

    job: str
    against: str
    ours: float
    theirs: float
    target: float | None = None

    def __str__(self) -> str:
        ratio = self.theirs / self.ours
        goal = "" if self.target is None else f"{self.target:.3g}×" + ("" if ratio >= self.target else " **missed**")
        shown = f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}"
        return f"| {self.job} | {self.against} | {duration(self.ours)} | {duration(self.theirs)} | {shown}× | {goal} |"


def best_time(call: Callable[[], Any], budget: float = 1.0) -> tuple[float, Any]:
    """The least wall time of repeated calls within about `budget` seconds, and the last result."""
    times: list[float] = []
    # The first call may load modules, so only one slow enough to dwarf that stands alone.
    while sum(times) < budget or (len(times) < 2 and times[0] < 10):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"
