"""A clip of any kind, as the passes of its walker."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial

import numpy as np

from gaitcore.errors import UnusableWalk
from gaitcore.sources.files import File
from gaitcore.sources.folders import Files
from gaitcore.sources.frames import FrameSource, are_silhouettes, files_of, read_frames
from gaitcore.sources.video.decode import Stream, open_frames, open_video
from gaitcore.sources.video.segment import foreground
from gaitcore.sources.video.tracks import Track, follow, split_into_passes
from gaitcore.walk import Walk


@dataclass
class Footage:
    """The passes in one clip, in order. It acts as a list of walks, each unpacked when asked for.

    Attributes:
        passes: What makes each walk.
        notes: What was left out, in words for the user.
    """

    passes: list[Callable[[], Walk]]
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.passes)

    def __getitem__(self, index: int) -> Walk:
        return self.passes[index]()

    def __iter__(self) -> Iterator[Walk]:
        return (make() for make in self.passes)


def read_clip(path: str | os.PathLike, *, subtractor: str = "median") -> Footage:
    """Find the walker's passes in a video, or in a folder of silhouettes, colour or depth frames.

    Args:
        path: The video, folder or archive.
        subtractor: ``"median"`` or ``"mog2"``; see `foreground`.

    Raises:
        UnusableWalk: If the file cannot be read, the camera moves, or nobody walks past side-on.
    """
    return read_footage(files_of(path), subtractor)


def open_stream(files: Files) -> Stream:
    """Start to decode a video or a folder of frames."""
    return open_video(files) if isinstance(files, File) else open_frames(files)


def read_footage(files: Files, subtractor: str = "median") -> Footage:
    """Do `read_clip`'s work on files that are already found."""
    if are_silhouettes(files):
        return Footage([partial(read_frames, files)])
    return find_passes(open_stream(files), subtractor)


def find_passes(stream: Stream, subtractor: str = "median") -> Footage:
    """Segment a stream, and keep the passes of the walker: the tallest figure that crosses it."""
    tracks = follow(foreground(stream.frames, subtractor), stream.fps)
    if not tracks:
        raise UnusableWalk("nobody in view: nothing the size of a person moves")
    crossings = [part for track in tracks for part in split_into_passes(track, stream.fps)]
    if not crossings:
        raise UnusableWalk(
            "nobody walks across the picture: a front view, or standing still, will not do"
        )

    kept: list[Track] = []
    for track in sorted(crossings, key=lambda t: -t.height * min(len(t.sightings), stream.fps)):
        at_once = any(track.span[0] <= k.span[1] and k.span[0] <= track.span[1] for k in kept)
        if not kept or (track.height > 0.7 * kept[0].height and not at_once):
            kept.append(track)
    kept.sort(key=lambda track: track.span)
    footage = Footage([partial(track.walk, stream.fps) for track in kept])
    if others := len(crossings) - len(kept):
        note = f"{others} passes of smaller or simultaneous figures were left out as bystanders'"
        footage.notes.append(note)
    return footage


@dataclass(frozen=True)
class PassSource:
    """One pass of a clip that is not yet read.

    Attributes:
        files: The video, or the frames.
        expected: How many passes the clip should have. If it has more, the longest count.
        index: Which of them this is. The last index is always the last pass found.
    """

    files: Files
    expected: int = 1
    index: int = 0

    def load(self) -> Walk:
        """Segment the clip, and return the pass."""
        if isinstance(self.files, File):
            footage = _recent(self.files, self.files.version())
        else:
            footage = read_footage(self.files)
        chosen = np.arange(len(footage))
        if len(footage) > self.expected:
            chosen = np.sort(np.argsort([-len(walk) for walk in footage])[: self.expected])
        if self.index == self.expected - 1:
            return footage[chosen[-1]]
        if self.index >= len(chosen) - 1:
            raise UnusableWalk(f"only {len(chosen)} of {self.expected} passes were found")
        return footage[chosen[self.index]]

    def content(self) -> Iterator[bytes]:
        """Yield all that the pass is made from."""
        yield f"pass {self.index} of {self.expected}".encode()
        yield from FrameSource(self.files).content()


@lru_cache(maxsize=16)
def _recent(video: File, version: tuple[int, ...]) -> Footage:
    """Segment a video once for all its passes."""
    return read_footage(video)
