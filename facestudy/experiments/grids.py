"""Running the independent jobs of an experiment, through joblib."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial

from joblib import Parallel, delayed
from joblib.parallel import get_active_backend

from facestudy.classifiers import threads
from facestudy.classifiers.threads import Job, Result
from facestudy.progress import progress


def run_grid(
    work: Callable[[Job], Result], jobs: Sequence[Job], description: str, bytes_each: int = 0
) -> list[Result]:
    """Map over a thread for each core, or over whatever `joblib.parallel_config` has chosen.

    Fewer threads run if jobs of ``bytes_each`` would together take too much of the memory.
    """
    cores = threads.fair_share(threads.cores())
    room = min(threads.MEMORY_BUDGET_BYTES, threads.free_bytes() / 2)
    at_once = max(1, min(cores, len(jobs), int(room // max(bytes_each, 1))))
    _, configured = get_active_backend()
    parallel = Parallel(configured or at_once, prefer="threads", return_as="generator")
    # Threads that set warning filters can leave each other's behind.
    with threads.blas_threads(cores // at_once), warnings.catch_warnings():
        results = parallel(map(delayed(partial(_as_one_of_many, work)), jobs))
        return list(progress(results, description, len(jobs)))


def _as_one_of_many(work: Callable[[Job], Result], job: Job) -> Result:
    with threads.taking_a_share():
        return work(job)
