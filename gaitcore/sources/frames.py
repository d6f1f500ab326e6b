"""A folder of silhouette images to a walk."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from natsort import index_natsorted, ns

from gaitcore.errors import GaitError, UnusableWalk
from gaitcore.sources.files import File
from gaitcore.sources.folders import scan
from gaitcore.sources.images import is_deep, one_plane, opened_image, to_mask
from gaitcore.walk import MAX_WALK_PIXELS, Integers, Walk

SIMULATOR = "gaitcore simulator"  # how simulated frames name their maker, in their metadata
MAX_FRAME_GAP = 1000  # numbers further apart than this many frames are not frame numbers


def read_walk(path: str | os.PathLike) -> Walk:
    """Read one walk from a folder, or an archive, of silhouette images.

    Args:
        path: The folder or archive. A wrapping folder and stray files do no harm.

    Raises:
        GaitError: If there is not exactly one folder of images, or an image is unusable.
    """
    return read_frames(frames_in(path))


def frames_in(path: str | os.PathLike) -> list[File]:
    """Return the images in the one folder of them that `path` holds."""
    folders = []
    for found in scan(path):
        if isinstance(found, GaitError):
            raise found
        if found.images:
            folders.append(found)
    if len(folders) != 1:
        raise GaitError(f"{path}: holds {len(folders)} folders of images, and a walk is one")
    return folders[0].images


@dataclass(frozen=True)
class FrameSource:
    """A walk that is stored as image files, not yet read."""

    files: list[File]
    speed: str | None = None

    def load(self) -> Walk:
        """Decode the files."""
        return read_frames(self.files, self.speed)

    def content(self) -> Iterator[bytes]:
        """Yield all that the walk is made from."""
        yield repr(self.speed).encode()
        for file in self.files:
            yield from (ascii(file.stem).encode(), file.read())


def read_frames(files: Sequence[File], speed: str | None = None) -> Walk:
    """Decode image files, in the natural order of their names, into a walk with a speed label."""
    if not files:
        raise UnusableWalk("no images in the folder")
    names = [file.stem for file in files]
    order = index_natsorted(names, alg=ns.IGNORECASE)
    simulated = False
    for file, place in zip(files, np.argsort(order).tolist(), strict=True):
        with opened_image(file) as image:
            grey = one_plane(image)
        simulated |= image.info.get("Software") == SIMULATOR
        if file is files[0]:
            if grey.size * len(files) > MAX_WALK_PIXELS:
                raise UnusableWalk(
                    f"{file}: {len(files)} frames of this size pass the limit of "
                    f"{MAX_WALK_PIXELS:,} pixels a walk"
                )
            masks = np.empty((len(files), *grey.shape), bool)
        if grey.shape != masks.shape[1:]:
            here, first = (f"{shape[-1]} x {shape[-2]}" for shape in (grey.shape, masks.shape))
            raise UnusableWalk(f"{file}: mixed frame sizes, {here} here but {first} in {files[0]}")
        if not to_mask(grey, masks[place]):
            raise UnusableWalk(f"{file}: looks like a photograph, not a two-level silhouette")
    return Walk(masks, frame_times([names[i] for i in order]), speed=speed, simulated=simulated)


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


def are_silhouettes(files: Sequence[File]) -> bool:
    """Tell a folder of masks from one of colour or depth frames, by most of a few samples."""
    raw = []
    for file in files[:: len(files) // 3 + 1]:
        with opened_image(file) as image:
            grey = one_plane(image)
        depth = is_deep(image) and len(np.unique(grey)) > 2
        raw.append(depth or not to_mask(grey, np.empty(grey.shape, bool)))
    return 2 * sum(raw) <= len(raw)
