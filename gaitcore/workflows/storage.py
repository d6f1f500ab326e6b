"""Writing files whole or not at all, and the cache of descriptions."""

import hashlib
import io
import json
import os
import uuid
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from gaitcore.evaluation.results import PACKAGES


def write_whole(path: str | os.PathLike, content: str | bytes) -> None:
    """Write a file under another name and then rename it, so that nobody ever sees half of it."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: str | os.PathLike, content: Any) -> None:
    """Write plain data as a JSON file."""
    write_whole(path, json.dumps(content, indent=1) + "\n")


def cache_folder() -> Path:
    """Return the cache's folder: ``GAITCORE_CACHE``, or the user's usual place for caches."""
    return Path(os.environ.get("GAITCORE_CACHE") or user_cache_path("gaitcore")).absolute()


def digest(pieces: Iterable[bytes]) -> str:
    """Return a hash of the pieces."""
    total = hashlib.sha256()
    for piece in pieces:
        total.update(b"%d:" % len(piece))
        total.update(piece)
    return total.hexdigest()[:32]


@cache
def code_digest() -> str:
    """Return a hash of this library's source and what it runs on, so no cache outlives them."""
    sources = [path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))]
    return digest(sources + [version(package).encode() for package in PACKAGES])


def load_arrays(path: Path) -> dict[str, np.ndarray] | None:
    """Read a cache entry. One that is absent, or fails zlib's checksum, gives None."""
    try:
        return dict(np.load(io.BytesIO(zlib.decompress(path.read_bytes())), allow_pickle=False))
    except (OSError, zlib.error):
        return None


def store_arrays(path: Path, arrays: dict[str, Any]) -> None:
    """Write a cache entry for this user's eyes alone. A full or read-only disk only costs time."""
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_whole(path, zlib.compress(buffer.getvalue(), level=1))
