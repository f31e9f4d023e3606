"""A seed gives the same results serially, on processes and on a Dask cluster."""

import os

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import imprecise_stats as ims
from imprecise_stats import studies

DATA = studies.RandomWidths(1)(np.random.default_rng(0).normal(10, 2, 60), 1)


def study(**options):
    def fussy(data, model):
        return model.fit(data[: 1 if data.lower[0] > 10 else None], method="censored")

    laws, mechanisms = [stats.norm(10, 2), stats.gamma(20)], [studies.RandomWidths(1), lambda x, rng: x.round()]
    runs = studies.simulate(laws, mechanisms, 15, ["robust", fussy], samples=3, limits="wald", rng=5, **options)
    assert 0 < (runs.failure != "").sum() < len(runs) / 2
    return runs


def bootstrap(**options):
    return ims.fit(DATA, "norm", method="censored").bootstrap(350, rng=5, **options).params


def groups(**options):
    # The last group has one row, and so no censored estimate.
    table = ims.compare(DATA, ["norm", "gamma"], ["robust", "censored"], np.arange(1, 61) // 30, **options)
    assert table["llf"].isna().any()
    return table


JOBS = [study, bootstrap, groups]


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    # No scheduler port is fixed, and the status page that Dask always serves is kept to loopback too.
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as workers,
        distributed.Client(workers) as client,
    ):
        yield client


@pytest.mark.parametrize("job", JOBS)
def test_processes(job):
    pd.testing.assert_frame_equal(job(n_jobs=2), job(), check_exact=True)


def test_a_study_follows_the_joblib_configuration():
    def where(data, model):
        return {"mean": os.getpid()}

    with joblib.parallel_config(n_jobs=2):
        runs = studies.simulate(stats.norm(), studies.Exact(), 2, where, samples=4, targets="mean")
    assert runs.estimate.notna().all()
    assert os.getpid() not in set(runs.estimate)


@pytest.mark.parametrize("job", JOBS)
def test_dask_needs_no_other_change(job, cluster):
    def executed():
        return sum(cluster.run(lambda dask_worker: dask_worker.state.executed_count).values())

    before = executed()
    with joblib.parallel_config(backend="dask"):
        found = job()
    assert executed() > before
    pd.testing.assert_frame_equal(found, job(), check_exact=True)
