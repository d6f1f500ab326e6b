import inspect
import re
import subprocess
import sys
from pathlib import Path

import gaitcore

ROOT = Path(__file__).parents[1]
LAYERS = [
    "errors", "paths", "compiling", "speeds", "levels", "walk", "dataset", "blobs", "silhouettes", "quality",
    "sources",
    "simulator", "cycles", "shape", "dynamics", "matching", "evaluation", "display", "workflows",
    "course", "cli", "__main__",
]  # fmt: skip


def test_imports_flow_one_way():
    for path in (ROOT / "gaitcore").rglob("*.py"):
        own = path.relative_to(ROOT / "gaitcore").parts[0].removesuffix(".py")
        source = path.read_text(encoding="utf-8")
        for other in re.findall(r"^\s*from gaitcore\.(\w+)", source, re.MULTILINE):
            assert LAYERS.index(other) <= LAYERS.index(own), path
            assert {own, other} != {"shape", "dynamics"}, path
        if own in LAYERS[: LAYERS.index("display")]:
            assert "import matplotlib" not in source, path


def test_help_loads_no_heavy_library():
    code = "import sys, gaitcore.cli as c; c.build_parser().format_help(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"numpy", "numba", "cv2", "scipy"} & set(loaded.stdout.split())


def test_every_public_name_is_documented_and_in_the_manual():
    manual = (ROOT / "book/reference/api.md").read_text(encoding="utf-8")
    listed = re.findall(r"automodule:: (\S+)", manual)
    for name in gaitcore.__all__:
        public = getattr(gaitcore, name)
        if callable(public):
            assert inspect.getdoc(public), name
            assert public.__module__ in listed, name
