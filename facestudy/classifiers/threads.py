"""Sharing the cores among linear-algebra jobs."""

import functools
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TypeVar

import joblib
from threadpoolctl import ThreadpoolController

Job = TypeVar("Job")
Result = TypeVar("Result")

SMALL_SIDE = 1500

# Both look around the system, which takes longer than a small job.
_thread_pools = functools.cache(ThreadpoolController)
cores = functools.cache(joblib.cpu_count)
# The thread of each job of an experiment that is running now.
_sharers: list[int] = []


@contextmanager
def taking_a_share() -> Iterator[None]:
    """Count this thread among those that `fair_share` divides the cores between."""
    _sharers.append(threading.get_ident())
    try:
        yield
    finally:
        _sharers.remove(threading.get_ident())


def await_sharers() -> None:
    """Wait for the jobs that are still running, unless this thread is one of them."""
    while _sharers and threading.get_ident() not in _sharers:
        time.sleep(0.02)


def fair_share(threads: int) -> int:
    """How many of these threads a job should use just now, given the others that are running."""
    return max(1, threads // max(1, len(set(_sharers))))


def one_blas_thread() -> AbstractContextManager:
    """NumPy and SciPy each bring their own BLAS, whose waiting threads starve the other's."""
    return _thread_pools().limit(limits=1, user_api="blas")


def factoring(side: int) -> AbstractContextManager:
    """One thread for a small factorisation.

    Its threads meet after every column. On a busy machine, such as a class's shared server, they
    then mostly wait for each other, and it takes twenty times as long.
    """
    return one_blas_thread() if side <= SMALL_SIDE else nullcontext()


def side_by_side(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """Map over threads. An eigendecomposition gains little from a second core; a second one does.

    More threads than cores lets five folds finish together on two cores, not in three rounds.
    """
    share = fair_share(cores())
    with (
        one_blas_thread() if len(jobs) > 1 else nullcontext(),
        ThreadPoolExecutor(2 * share + 1) as pool,
    ):
        return list((pool.map if share > 1 else map)(work, jobs))
