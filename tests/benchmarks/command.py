"""Time a command, with an empty cache: python -m tests.benchmarks.command CORES WORD ...

CORES is a list such as 1,2, and the words follow ``gaitcore``. Memory is summed over all processes,
which counts the libraries that they share once for each.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from time import perf_counter

import psutil


def run(words, cores):
    """Return the seconds and the peak megabytes."""
    psutil.Process().cpu_affinity(range(cores))  # the command inherits it
    peak, start = 0, perf_counter()
    with tempfile.TemporaryDirectory() as cache:
        process = psutil.Popen(
            [sys.executable, "-m", "gaitcore", *words],
            env=os.environ | {"GAITCORE_CACHE": cache},
            stdout=subprocess.DEVNULL,
        )
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                assert not process.wait(0.25), "the command failed"
        return perf_counter() - start, peak / 1e6


if __name__ == "__main__":
    first = None
    for cores in map(int, sys.argv[1].split(",")):
        seconds, megabytes = run(sys.argv[2:], cores)
        first = first or seconds
        print(f"{cores} cores: {seconds:.1f} s ({first / seconds:.2f} times), {megabytes:.0f} MB")
