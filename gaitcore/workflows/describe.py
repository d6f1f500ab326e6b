"""Describing many walks: in parallel, through the cache, with a progress bar."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from gaitcore.dataset import Clip
from gaitcore.errors import UnusableWalk
from gaitcore.matching.method import Description, Method
from gaitcore.silhouettes import clean
from gaitcore.walk import Walk
from gaitcore.workflows import storage
from gaitcore.workflows.parallel import in_parallel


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


def describe_clips(
    clips: Sequence[Clip], methods: Sequence[Method], *, jobs: int = -1, cached: bool = True
) -> Iterator[list[Outcome]]:
    """Yield, for each clip in turn, its outcome under each method.

    A walk is loaded once for all methods and then let go, so frames never pile up in memory.

    Args:
        clips: The walks.
        methods: The methods that describe them.
        jobs: The number of workers; -1 is one for each core.
        cached: Whether to read and write the cache.
    """
    folder = storage.cache_folder() if cached else None
    return in_parallel(partial(_describe, methods=methods, folder=folder), clips, jobs)


def _describe(clip: Clip, methods: Sequence[Method], folder: Path | None) -> list[Outcome]:
    content = cache(lambda: storage.digest(clip.source.content()))
    walk = cache(lambda: clean(clip.source.load()))

    def outcome(method: Method) -> Outcome:
        return remembered(folder, method, content, lambda: [describe_walk(walk(), method)])[0]

    try:
        shared = {repr(method.describer()): method for method in methods}
        outcomes = {key: outcome(method) for key, method in shared.items()}
        return [outcomes[repr(method.describer())] for method in methods]
    except UnusableWalk as error:
        return [Outcome(reason=str(error))] * len(methods)


def describe_walk(walk: Walk, method: Method) -> Outcome:
    """Describe a cleaned walk, or record why that cannot be done."""
    outcome = Outcome(simulated=walk.simulated)
    for time, reason in sorted(walk.dropped.items()):
        outcome.dropped.setdefault(reason, []).append(time)
    try:
        outcome.description = method.describe(walk)
    except UnusableWalk as error:
        outcome.reason = str(error)
    return outcome


def remembered(
    folder: Path | None,
    method: Method,
    content: Callable[[], str],
    compute: Callable[[], list[Outcome]],
) -> list[Outcome]:
    """Return outcomes from the cache in `folder`, or else compute and store them."""
    # We cannot tell when the code of someone else's method changes, so it is never cached.
    if folder is None or not type(method).__module__.startswith("gaitcore."):
        return compute()
    key = storage.digest(
        map(str.encode, [storage.code_digest(), content(), repr(method.describer())])
    )
    path = folder / "descriptions" / f"{key}.npz.zlib"
    if arrays := storage.load_arrays(path):
        records = json.loads(arrays.pop("records").item())
        for i, record in enumerate(records):
            own = {
                name.partition(" ")[2]: a for name, a in arrays.items() if name.startswith(f"{i} ")
            }
            record["description"] = own or None
        return [Outcome(**record) for record in records]
    outcomes = compute()
    records = [vars(outcome) | {"description": None} for outcome in outcomes]
    arrays = {
        f"{i} {name}": a
        for i, o in enumerate(outcomes)
        for name, a in (o.description or {}).items()
    }
    storage.store_arrays(path, {"records": json.dumps(records), **arrays})
    return outcomes
