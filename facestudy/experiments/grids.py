"""Running the independent jobs of an experiment, through joblib."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import closing, nullcontext
from functools import partial

from joblib import Parallel, delayed
from joblib.parallel import get_active_backend

from facestudy.classifiers import threads
from facestudy.classifiers.memory import spare_bytes
from facestudy.classifiers.threads import Job, Result
from facestudy.progress import progress


def run_grid(
    work: Callable[[Job], Result], jobs: Sequence[Job], description: str, bytes_each: int = 0
) -> list[Result]:
    """Map over a thread for each core, or over whatever `joblib.parallel_config` has chosen.

    By default, fewer threads run if jobs of ``bytes_each`` would take too much memory together.
    """
    cores = threads.fair_share(threads.cores())
    at_once = max(1, min(cores, len(jobs), int(spare_bytes() // max(bytes_each, 1))))
    at_once = get_active_backend()[1] or at_once
    parallel = Parallel(at_once, prefer="threads", return_as="generator")
    # Threads that set warning filters can leave each other's behind.
    with nullcontext() if at_once == 1 else threads.one_blas_thread(), warnings.catch_warnings():
        try:
            with closing(parallel(map(delayed(partial(_as_one_of_many, work)), jobs))) as results:
                return list(progress(results, description, len(jobs)))
        except BaseException:
            threads.await_sharers()  # joblib leaves them running, with their cores and memory.
            raise


def _as_one_of_many(work: Callable[[Job], Result], job: Job) -> Result:
    with threads.taking_a_share():
        return work(job)
