"""One job for each clip, through joblib, with a progress bar."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numba
import numpy as np
from joblib import Parallel, delayed
from tqdm import tqdm

from gaitcore.errors import GaitError

MANY_CLIPS = 400  # processes scale better than threads, but each costs a second and 200 MB to start

Clip = TypeVar("Clip")
Answer = TypeVar("Answer")


def in_parallel(
    job: Callable[[Clip], Answer], clips: Sequence[Clip], jobs: int
) -> Iterator[Answer]:
    """Yield the job's answer for each clip, in order. ``joblib.parallel_config`` is obeyed."""
    if jobs == 0:
        raise GaitError("jobs cannot be 0")
    prefer = "threads" if len(clips) < MANY_CLIPS else "processes"
    batch = 4 if len(clips) > 16 else 1  # so the passes of one video stay with one worker
    parallel = Parallel(jobs, prefer=prefer, batch_size=batch, return_as="generator")
    answers = parallel(delayed(_on_one_core)(job, clip) for clip in clips)
    yield from tqdm(answers, total=len(clips), unit="walk", delay=1, leave=False, disable=None)


def _on_one_core(job: Callable[[Clip], Answer], clip: Clip) -> Answer:
    """Run a job without the solver's own threads, since the other cores have their own clips."""
    # Once a large block has been freed, the C library keeps freed memory instead of handing it back
    # after every walk. Getting it from the system again would take a fifth of the time.
    np.empty(30_000_000, np.uint8)
    threads = numba.get_num_threads()
    numba.set_num_threads(1)
    try:
        return job(clip)
    finally:
        numba.set_num_threads(threads)
