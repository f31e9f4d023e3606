"""A study on two processes, against the same study on one."""

import time

import pandas as pd
from joblib.externals.loky import get_reusable_executor
from scipy import stats

from imprecise_stats import studies

from .harness import Timing


def study(samples: int, n_jobs: int) -> tuple[float, pd.DataFrame]:
    laws, mechanisms = [stats.norm(10, 2), stats.gamma(20, scale=0.5)], [studies.Rounding(1), studies.RandomWidths(1)]
    start = time.perf_counter()
    runs = studies.simulate(laws, mechanisms, [30, 300], samples=samples, limits="wald", rng=0, n_jobs=n_jobs)
    return time.perf_counter() - start, runs


def run():
    study(1, 1)
    serial, expected = study(400, 1)
    # Each worker must first load SciPy and pandas, and the first row counts that.
    get_reusable_executor().shutdown()
    for state in "starting the workers included", "workers running":
        parallel, found = study(400, 2)
        pd.testing.assert_frame_equal(found, expected, check_exact=True)
        yield Timing(f"Study of 12,800 fits on 2 processes, {state}", "one process", parallel, serial, 1.6)
