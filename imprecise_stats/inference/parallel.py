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
    from joblib.parallel import get_active_backend
    from tqdm import tqdm

    # The multiprocessing backend gives all its results at once, so it shows no progress.
    form = "generator" if get_active_backend()[0].supports_return_generator else "list"
    results = Parallel(n_jobs=n_jobs, return_as=form)(delayed(function)(*task) for task in tasks)
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return list(tqdm(results, desc=label, total=len(tasks), delay=2, leave=False, disable=not watched))
