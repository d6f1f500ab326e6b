"""Paths as users type them, and where the cache is."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def as_path(path: str | os.PathLike) -> Path:
    """Return a path, with a leading ``~`` standing for the home folder."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's raises on a name like "~a.mp4")


def cache_folder() -> Path:
    """Return the cache's folder: ``GAITCORE_CACHE``, or the user's usual place for caches."""
    return as_path(os.environ.get("GAITCORE_CACHE") or user_cache_path("gaitcore")).absolute()
