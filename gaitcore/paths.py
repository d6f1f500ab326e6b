"""Paths as users type them."""

import os
from pathlib import Path


def as_path(path: str | os.PathLike) -> Path:
    """Return a path, with a leading ``~`` standing for the home folder."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's raises on a name like "~a.mp4")
