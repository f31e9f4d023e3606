"""Independent tasks through joblib, with progress."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

Result = TypeVar("Result")


def run_tasks(
    function: Callable[..., Result], tasks: Sequence[tuple[Any, ...]], n_jobs: int | None, label: str
) -> list[Result]:
    """`function(*task)` for each task, in order. `n_jobs=None` leaves the choice to `joblib.parallel_config`."""
    from joblib import Parallel, delayed
    from tqdm import tqdm

    results = Parallel(n_jobs=n_jobs, return_as="generator")(delayed(function)(*task) for task in tasks)
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return list(tqdm(results, desc=label, total=len(tasks), delay=2, leave=False, disable=not watched))
