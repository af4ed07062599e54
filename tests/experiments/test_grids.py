import threading
import time

import joblib
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from facestudy.classifiers import threads
from facestudy.experiments.grids import run_grid


def blas_threads(_=None):
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
def test_no_job_outlives_a_grid_that_fails(error):
    started, ended, before = threading.Event(), [], blas_threads()

    def work(job):
        if job == "fails":
            started.wait()
            raise error
        started.set()
        time.sleep(0.3)
        ended.append(job)

    with joblib.parallel_config(n_jobs=2), pytest.raises(error):
        run_grid(work, ["fails", "slow"], "")
    assert ended == ["slow"]
    assert blas_threads() == before


@pytest.mark.parametrize("jobs", [1, 3])
def test_many_cores_never_raise_a_limit_on_blas(monkeypatch, jobs):
    monkeypatch.setattr(threads, "cores", lambda: 32)
    with threadpool_limits(1):
        assert run_grid(blas_threads, range(jobs), "") == [{1}] * jobs
        assert threads.side_by_side(blas_threads, range(jobs)) == [{1}] * jobs


def test_jobs_too_large_to_share_the_memory_run_in_turn(monkeypatch):
    monkeypatch.setattr(threads, "cores", lambda: 4)

    def workers(bytes_each):
        return set(run_grid(lambda _: threading.get_ident(), range(4), "", bytes_each))

    assert workers(10**10) == {threading.get_ident()}
    assert threading.get_ident() not in workers(1)
