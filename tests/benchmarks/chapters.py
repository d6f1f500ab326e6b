"""Time each chapter, and its sliders, on one core: python -m tests.benchmarks.chapters [NUMBER ...]"""

import os
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
ONE_CORE = (
    "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS", "LOKY_MAX_CPU_COUNT",
    "OPENCV_FOR_THREADS_NUM",
)  # fmt: skip
BEFORE = """
import resource as _resource, statistics as _statistics, time as _time, ipywidgets as _widgets
_sliders, _start = [], _time.perf_counter()
_widgets.Widget.on_widget_constructed(
    lambda widget: isinstance(widget, _widgets.SelectionSlider) and _sliders.append(widget)
)
"""
AFTER = """
_seconds, _steps = _time.perf_counter() - _start, []
for _slider in _sliders:
    _home = _slider.index
    for _place in set(range(len(_slider.options))) - {_home}:
        _start = _time.perf_counter()
        _slider.index = _place
        _steps.append((round(1000 * (_time.perf_counter() - _start)), _slider.description))
    _slider.index = _home
print(
    f"{_seconds:.0f} s, {_resource.getrusage(0).ru_maxrss / 1000:.0f} MB; a slider's step takes",
    f"{_statistics.median(ms for ms, _ in _steps):.0f} ms, and at most %d (%s)" % max(_steps),
)
"""

if __name__ == "__main__":
    os.environ |= dict.fromkeys(ONE_CORE, "1")
    for path in sorted(NOTEBOOKS.glob("*.ipynb")):
        if sys.argv[1:] and int(path.name[:2]) not in map(int, sys.argv[1:]):
            continue
        notebook = nbformat.read(path, 4)
        before, after = map(nbformat.v4.new_code_cell, (BEFORE, AFTER))
        notebook.cells = [before, *notebook.cells, after]
        with tempfile.TemporaryDirectory() as os.environ["GAITCORE_CACHE"]:
            NotebookClient(notebook, resources={"metadata": {"path": NOTEBOOKS}}).execute()
        print(f"{path.stem}: {after.outputs[-1].text}", end="", flush=True)
