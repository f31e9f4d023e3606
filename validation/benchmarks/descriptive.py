"""The range of the variance, against sorting one column of the same intervals."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import imprecise_stats as ims

from .harness import Timing, best_time


def run() -> Iterator[Timing]:
    rng = np.random.default_rng(0)
    x = rng.normal(50, 10, 10**6)
    samples = {
        "ordinary": ims.Intervals.from_midrad(x, rng.exponential(5, len(x))),
        "finely rounded": ims.Intervals.from_rounded(x.round(), 1),
        "coarsely rounded": ims.Intervals.from_rounded(x.round(-1), 10),
    }
    for kind, data in samples.items():
        ours, found = best_time(partial(ims.epistemic.variance, data))
        assert found.exact
        np.testing.assert_allclose(found.selection.var(ddof=1), found.upper, rtol=1e-10)
        theirs, _ = best_time(partial(np.sort, data.lower))
        yield Timing(f"Variance range, 10⁶ {kind} intervals", "numpy.sort of the lower bounds", ours, theirs, 1 / 10)
