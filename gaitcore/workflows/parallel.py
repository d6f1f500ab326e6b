"""One job for each clip, through joblib, with a progress bar."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from time import perf_counter
from typing import TypeVar

import cloudpickle
import numba
import numpy as np
from joblib import Parallel, delayed
from joblib.externals.loky import get_reusable_executor
from tqdm import tqdm

from gaitcore.errors import GaitError

TRIAL_S = 1.5  # how long threads run before we judge their pace
LONG_S = 8.0  # with more work left than this, processes are worth a second and 300 MB each

Clip = TypeVar("Clip")
Answer = TypeVar("Answer")


def in_parallel(
    job: Callable[[Clip], Answer], clips: Sequence[Clip], jobs: int
) -> Iterator[Answer]:
    """Yield the job's answer for each clip, in order. ``joblib.parallel_config`` is obeyed.

    Threads start at once, but processes scale better. So the work begins in threads, and moves to
    processes if it proves long.
    """
    if jobs == 0:
        raise GaitError("jobs cannot be 0")
    waiting, start = deque(clips), perf_counter()
    batch = 4 if len(clips) > 16 else 1  # so the passes of one video stay with one worker
    can_move = cache(lambda: _can_be_sent(job))

    def until_it_proves_long() -> Iterator[Clip]:
        while waiting:
            yield from (waiting.popleft() for _ in range(min(batch, len(waiting))))
            spent_s = perf_counter() - start
            left_s = spent_s * len(waiting) / (len(clips) - len(waiting))
            if spent_s > TRIAL_S and left_s > LONG_S and can_move():
                return

    def run(some: Iterable[Clip], prefer: str) -> Iterator[Answer]:
        batches = {"batch_size": batch, "pre_dispatch": f"{batch} * n_jobs * 2"}
        parallel = Parallel(jobs, prefer=prefer, return_as="generator", **batches)
        return parallel(delayed(_on_one_core)(job, clip) for clip in some)

    def answers() -> Iterator[Answer]:
        yield from run(until_it_proves_long(), "threads")
        if waiting:
            yield from run(waiting, "processes")

    yield from tqdm(answers(), total=len(clips), unit="walk", delay=1, leave=False, disable=None)


def release_workers() -> None:
    """End the idle worker processes that joblib keeps for its next job."""
    get_reusable_executor(reuse=True).shutdown()


def _can_be_sent(job: Callable) -> bool:
    """Tell whether a job can go to another process. A method that holds a lock, say, cannot."""
    try:
        cloudpickle.dumps(job)
    except Exception:  # pickling runs the object's own code, which may raise anything
        return False
    return True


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
