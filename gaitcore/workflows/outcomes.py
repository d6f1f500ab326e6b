"""What came of describing a walk, and the cache that remembers it."""

import io
import json
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from gaitcore.evaluation.results import PACKAGES
from gaitcore.matching.method import Description, Method
from gaitcore.workflows.storage import digest, write_whole


@dataclass
class Outcome:
    """What came of describing one walk.

    Attributes:
        description: The description, or None if the walk is unusable.
        reason: Why it is unusable.
        dropped: The frames that it lost, by reason.
        simulated: Whether the walk came from the simulator.
    """

    description: Description | None = None
    reason: str = ""
    dropped: dict[str, list[int]] = field(default_factory=dict)
    simulated: bool = False


def remembered(
    folder: Path | None,
    method: Method,
    content: Callable[[], str],
    compute: Callable[[], list[Outcome]],
) -> list[Outcome]:
    """Return outcomes from the cache in `folder`, or else compute and store them.

    Args:
        folder: The cache, or None to use none.
        method: What describes the walks.
        content: Gives the `digest` of all that the walks are made from.
        compute: Describes them.
    """
    # We cannot tell when the code of someone else's method changes, so it is never cached.
    if folder is None or not type(method).__module__.startswith("gaitcore."):
        return compute()
    key = digest(map(str.encode, [_code_digest(), content(), repr(method.describer())]))
    path = folder / "descriptions" / f"{key}.npz.zlib"
    with suppress(OSError, zlib.error):  # absent, or damaged and so failing zlib's checksum
        return _unpack(zlib.decompress(path.read_bytes()))
    outcomes = compute()
    with suppress(OSError):  # a full or read-only disk only costs time
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # for this user's eyes alone
        write_whole(path, zlib.compress(_pack(outcomes), level=1))
    return outcomes


@cache
def _code_digest() -> str:
    """Return a hash of this library's source and what it runs on, so no cache outlives them."""
    sources = [path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))]
    return digest(sources + [version(package).encode() for package in PACKAGES])


def _pack(outcomes: list[Outcome]) -> bytes:
    """Store the arrays as NumPy does, and the rest as JSON, in which they are only named."""
    records = []
    arrays: dict[str, Any] = {}
    for i, outcome in enumerate(outcomes):
        description = outcome.description or {}
        records.append(vars(outcome) | {"description": list(description)})
        arrays |= {f"{i} {name}": array for name, array in description.items()}
    buffer = io.BytesIO()
    np.savez(buffer, records=json.dumps(records), **arrays)
    return buffer.getvalue()


def _unpack(data: bytes) -> list[Outcome]:
    arrays = np.load(io.BytesIO(data), allow_pickle=False)
    records = json.loads(arrays["records"].item())
    for i, record in enumerate(records):
        record["description"] = {n: arrays[f"{i} {n}"] for n in record["description"]} or None
    return [Outcome(**record) for record in records]
