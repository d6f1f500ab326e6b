import math
import os
import threading

import numba
import pytest

from gaitcore.workflows import parallel
from gaitcore.workflows.parallel import in_parallel


@pytest.fixture
def every_job_is_long(monkeypatch):
    monkeypatch.setattr(parallel, "TRIAL_S", -1)
    monkeypatch.setattr(parallel, "LONG_S", -1)


@pytest.mark.parametrize("count", [0, 1, 5, 17, 50])
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_short_job_stays_in_this_process(monkeypatch, count, jobs):
    monkeypatch.setattr(parallel, "LONG_S", math.inf)
    answers = in_parallel(lambda n: (n, os.getpid()), range(count), jobs)
    assert list(answers) == [(n, os.getpid()) for n in range(count)]


@pytest.mark.parametrize("count", [3, 50])
def test_a_long_job_moves_to_processes_and_loses_no_clip(every_job_is_long, count):
    numbers, places = zip(*in_parallel(lambda n: (n, os.getpid()), range(count), 2), strict=True)
    assert list(numbers) == list(range(count))
    assert places[0] == os.getpid() != places[-1]


def test_a_job_that_cannot_be_sent_stays_in_threads(every_job_is_long):
    lock = threading.Lock()
    assert list(in_parallel(lambda n: n + lock.locked(), range(50), 2)) == list(range(50))


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_worker_uses_one_core_and_leaves_the_callers_setting_alone(jobs):
    before = numba.get_num_threads()
    assert list(in_parallel(lambda _: numba.get_num_threads(), range(5), jobs)) == [1] * 5
    assert numba.get_num_threads() == before
