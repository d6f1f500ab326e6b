"""Time each stage, on one core: python -m tests.benchmarks.pipeline [CASIA-C FOLDER]"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import cv2
import numba
import numpy as np
from threadpoolctl import threadpool_limits

import gaitcore as gc


def seconds(job):
    start = perf_counter()
    job()
    return perf_counter() - start


def command(*words, **environment):
    return seconds(
        lambda: subprocess.run(
            [sys.executable, *words], env=os.environ | environment, check=True, capture_output=True
        )
    )


def stages():
    walks = [gc.simulate_walk(person).walk for person in range(1000, 1030)]
    frames = sum(map(len, walks))
    made = seconds(lambda: [len(gc.simulate_walk(person).walk) for person in range(1000, 1030)])
    print(f"simulating: {frames / made:.0f} frames a second")
    for name in ("gei", "svim", "dynamics", "ensemble"):
        describe = gc.make_method(name).describe
        describe(walks[0])
        took = seconds(lambda describe=describe: list(map(describe, walks)))
        print(f"masks to {name} descriptions: {frames / took:.0f} frames a second")
    mask = gc.normalise(walks[0]).masks[9]
    print(
        f"p-Laplacian, p = 10: {1000 * seconds(lambda: gc.p_laplacian_distance(mask, 10)):.0f} ms"
    )


def files_to_table(name, folder):
    """Take turns at decoding and at the whole job, and keep the best of three of each."""
    trials = gc.make_trials(gc.load_dataset(name, folder))
    clips = {clip for trial in trials for clip in trial.gallery + [c for _, c in trial.probes]}
    files = sorted(file.name for clip in clips for file in clip.source.files)

    def decode():
        return seconds(lambda: [cv2.imread(file, cv2.IMREAD_GRAYSCALE).shape for file in files])

    def table():
        with tempfile.TemporaryDirectory() as os.environ["GAITCORE_CACHE"]:
            return seconds(lambda: gc.benchmark(gc.load_dataset(name, folder), "svim", jobs=1))

    decoding, whole = 1e6 * np.min([(decode(), table()) for _ in range(3)], axis=0) / len(files)
    print(f"{name}: {whole:.0f} µs a PNG, {whole / decoding:.1f} times decoding's {decoding:.0f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(f"--help, with the import: {command('-m', 'gaitcore', '--help'):.2f} s")
        first = "import gaitcore as gc; gc.Ensemble().describe(gc.simulate_walk(0).walk)"
        print(f"first call: {command('-c', first, NUMBA_CACHE_DIR=scratch):.1f} s")
        cv2.setNumThreads(1)
        numba.set_num_threads(1)
        with threadpool_limits(1):
            stages()
            for name, people in (("tum-gaid", 36), ("ou-isir-a", 4)):
                folder = Path(scratch) / name
                gc.write_dataset(gc.simulate_dataset(name, people, seed=21), folder, jobs=1)
                files_to_table(name, folder)
            if sys.argv[1:]:
                files_to_table("casia-c", sys.argv[1])
