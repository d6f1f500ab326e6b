"""Silhouettes to a walk: a folder of images, or one file that holds a stack of them."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from natsort import index_natsorted, ns

from gaitcore.errors import GaitError, UnusableWalk
from gaitcore.levels import is_silhouette, to_masks
from gaitcore.sources.files import File
from gaitcore.sources.folders import ARCHIVES, Files, scan_clips
from gaitcore.sources.images import is_deep, one_plane, opened_image
from gaitcore.sources.stacks import is_stack, read_stack
from gaitcore.walk import MAX_WALK_PIXELS, Integers, Walk

SIMULATOR = "gaitcore simulator"  # how simulated frames name their maker, in their metadata
MAX_FRAME_GAP = 1000  # numbers further apart than this many frames are not frame numbers


def read_walk(path: str | os.PathLike) -> Walk:
    """Read one walk's silhouettes.

    Args:
        path: A folder or an archive of images, or a ``.pkl``, ``.npy`` or ``.npz`` file of frames.
            A wrapping folder and stray files do no harm.

    Raises:
        GaitError: If there is not exactly one walk, or a file is unusable.
    """
    return read_frames(files_of(path))


def files_of(path: str | os.PathLike) -> Files:
    """Return the one clip that a path stands for: a file, or the frames in a folder."""
    if Path(path).is_file() and not os.fspath(path).lower().endswith(ARCHIVES):
        return File(os.fspath(path))
    clips = []
    for found in scan_clips(path):
        if isinstance(found, GaitError):
            raise found
        if found.files:
            clips.append(found)
    clips = [clip for clip in clips if clip.images] or clips  # frames come before a preview of them
    if len(clips) != 1:
        raise GaitError(f"{path}: holds {len(clips)} folders of images or other clips, not one")
    return clips[0].files


@dataclass(frozen=True)
class FrameSource:
    """A walk that is stored as silhouettes, not yet read."""

    files: Files
    speed: str | None = None

    def load(self) -> Walk:
        """Decode the files."""
        return read_frames(self.files, self.speed)

    def content(self) -> Iterator[bytes]:
        """Yield all that the walk is made from."""
        yield repr(self.speed).encode()
        if isinstance(self.files, File):
            yield from self.files.blocks()
        else:
            for file in self.files:
                yield from (ascii(file.stem).encode(), file.read())


def read_frames(files: Files, speed: str | None = None) -> Walk:
    """Decode a stack, or image files in the natural order of their names, into a walk."""
    if isinstance(files, File):
        if not is_stack(files):
            raise UnusableWalk(f"{files}: not a stack of silhouettes; for a video, use read_clip")
        greys = read_stack(files)
        return Walk(_joined(greys, [f"{files}, frame {i}" for i in range(len(greys))]), speed=speed)
    if not files:
        raise UnusableWalk("no images in the folder")

    greys, simulated = [], False
    for file in files:  # in the order that is quickest to read
        with opened_image(file) as image:
            greys.append(one_plane(image))
        simulated |= image.info.get("Software") == SIMULATOR
        if greys[-1].size * len(files) > MAX_WALK_PIXELS:
            raise UnusableWalk(
                f"{file}: {len(files)} frames of this size pass the limit of "
                f"{MAX_WALK_PIXELS:,} pixels a walk"
            )
    order = index_natsorted([file.stem for file in files], alg=ns.IGNORECASE)
    masks = _joined([greys[i] for i in order], [files[i] for i in order])
    times = frame_times([files[i].stem for i in order])
    return Walk(masks, times, speed=speed, simulated=simulated)


def _joined(greys: Sequence[np.ndarray], names: Sequence[object]) -> np.ndarray:
    """Threshold the frames, and make one array of them."""
    for grey, name in zip(greys, names, strict=True):
        if grey.shape != greys[0].shape:
            here, first = (f"{image.shape[1]} x {image.shape[0]}" for image in (grey, greys[0]))
            raise UnusableWalk(f"{name}: mixed frame sizes, {here} here but {first} in {names[0]}")
    return np.array(to_masks(greys, names))


def frame_times(names: Sequence[str]) -> Integers:
    """Take frame numbers from ordered file names, so that a missing file leaves a gap in time.

    The last number that differs between names counts, in units of its usual step. Names without
    such a number are taken as consecutive frames.

    Examples:
        >>> frame_times(["f7_cam1", "f8_cam1", "f9_cam1", "f12_cam1"])
        array([ 7,  8,  9, 12])
    """
    numbers = [[float(n) for n in re.findall(r"\d+", name)] for name in names]
    for column in reversed(list(zip(*numbers, strict=False))):
        steps = np.diff(column)
        if steps.any():
            if steps.min() > 0 and steps.max() <= MAX_FRAME_GAP * (usual := np.median(steps)):
                first = int(column[0]) if usual == 1 and column[-1] < 2**31 else 0
                return np.cumsum([first, *np.maximum(1, np.rint(steps / usual))]).astype(int)
            break
    return np.arange(len(names))


def are_silhouettes(files: Files) -> bool:
    """Tell masks from a video, or from colour or depth frames, by most of a few samples."""
    if isinstance(files, File):
        return is_stack(files)
    raw = []
    for file in files[:: len(files) // 3 + 1]:
        with opened_image(file) as image:
            grey = one_plane(image)
        depth = is_deep(image) and len(np.unique(grey)) > 2
        raw.append(depth or not is_silhouette(grey))
    return 2 * sum(raw) <= len(raw)
