"""Time and peak memory of fits to one and ten million rows: `python -m validation.scale`.

The peak counts what is allocated from the construction of the data on, as a multiple of the two arrays of bounds.
"""

import itertools
import tracemalloc
from functools import partial

import imprecise_stats as ims

from .benchmarks.harness import best_time
from .benchmarks.samples import STYLES, intervals

METHODS = ("robust", "optimistic", "censored")


def fit(lower, upper, family: str, method: str):
    return ims.fit(ims.Intervals(lower, upper), family, method=method).params


def main() -> None:
    print("| Family | Data | Method | 10⁶ rows | 10⁷ rows | Growth | Peak at 10⁷ |\n" + "|---" * 7 + "|")
    for family, style in itertools.product(("norm", "weibull_min"), STYLES):
        small, large = (intervals(family, style, size) for size in (10**6, 10**7))
        for method in METHODS:
            before, after = (best_time(partial(fit, *ends, family, method), 0.5)[0] for ends in (small, large))
            tracemalloc.start()
            fit(*large, family, method)
            peak = tracemalloc.get_traced_memory()[1] / (2 * large[0].nbytes)
            tracemalloc.stop()
            figures = f"{before:.3f} s | {after:.2f} s | {after / before:.1f}× | {peak:.1f}×"
            print(f"| {family} | {style} | {method} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
