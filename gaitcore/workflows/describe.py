"""Describing many walks: in parallel, through the cache, with a progress bar."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path

from gaitcore.cycles import check_side_view
from gaitcore.dataset import Clip
from gaitcore.errors import UnusableWalk
from gaitcore.matching.method import Description, Method
from gaitcore.paths import cache_folder
from gaitcore.quality import check_body
from gaitcore.silhouettes import clean
from gaitcore.sources.folders import Files
from gaitcore.sources.frames import FrameSource
from gaitcore.sources.video.footage import read_footage
from gaitcore.sources.video.segmenter import Segmenter
from gaitcore.walk import Walk
from gaitcore.workflows import storage
from gaitcore.workflows.outcomes import Outcome, Packed, remembered
from gaitcore.workflows.parallel import in_parallel


def describe_clips(
    clips: Sequence[Clip], methods: Sequence[Method], *, jobs: int = -1, cached: bool = True
) -> Iterator[list[Packed]]:
    """Yield, for each clip in turn, its outcome under each method.

    A walk is loaded once for all methods and then let go, so frames never pile up in memory.

    Args:
        clips: The walks.
        methods: The methods that describe them.
        jobs: The number of workers; -1 is one for each core.
        cached: Whether to read and write the cache.
    """
    folder = cache_folder() if cached else None
    return in_parallel(partial(_describe, methods=methods, folder=folder), clips, jobs)


def _describe(clip: Clip, methods: Sequence[Method], folder: Path | None) -> list[Packed]:
    content = cache(lambda: storage.digest(clip.source.content()))
    walk = cache(lambda: check_body(clean(clip.source.load())).share_work())

    def outcome(method: Method) -> Packed:
        return remembered(folder, method, content, lambda: [_describe_walk(walk(), method)])

    keys = [repr(method.describer()) for method in methods]  # methods that agree share the work
    one_each = dict(zip(keys, methods, strict=True))
    try:
        shared = {key: outcome(method) for key, method in one_each.items()}
        return [shared[key] for key in keys]
    except UnusableWalk as error:
        return [partial(list, [Outcome(reason=str(error))])] * len(methods)


def describe_passes(
    clips: Sequence[Files],
    method: Method,
    segmenter: Segmenter,
    *,
    jobs: int = -1,
    cached: bool = True,
) -> list[list[Description] | str]:
    """Return, for each clip, the descriptions of its side-on passes or the reason why it has none.

    The options are `describe_clips`'s.
    """
    folder = cache_folder() if cached else None
    job = partial(_describe_passes, method=method, segmenter=segmenter, folder=folder)
    return list(in_parallel(job, clips, jobs))


def _describe_passes(
    files: Files, method: Method, segmenter: Segmenter, folder: Path | None
) -> list[Description] | str:
    def content() -> str:
        return f"passes by {segmenter.name} " + storage.digest(FrameSource(files).content())

    def outcome(walk: Walk) -> Outcome:
        try:
            return _describe_walk(check_side_view(check_body(clean(walk))), method)
        except UnusableWalk as error:
            return Outcome(reason=str(error))

    try:
        outcomes = remembered(
            folder, method, content, lambda: list(map(outcome, read_footage(files, segmenter)))
        )()
    except UnusableWalk as error:
        return str(error)
    return [o.description for o in outcomes if o.description is not None] or outcomes[0].reason


def _describe_walk(walk: Walk, method: Method) -> Outcome:
    """Describe a cleaned walk, or record why that cannot be done."""
    outcome = Outcome(simulated=walk.simulated)
    for time, reason in sorted(walk.dropped.items()):
        outcome.dropped.setdefault(reason, []).append(time)
    try:
        outcome.description = method.describe(walk)
    except UnusableWalk as error:
        outcome.reason = str(error)
    return outcome
