"""Image files to masks, and a folder of them to a walk."""

import io
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import cv2
import numpy as np
from natsort import index_natsorted, ns
from PIL import Image, ImageOps, UnidentifiedImageError

from gaitcore.errors import GaitError, UnusableWalk
from gaitcore.sources.files import File
from gaitcore.sources.folders import scan
from gaitcore.walk import MAX_WALK_PIXELS, Integers, Masks, Walk

SIMULATOR = "gaitcore simulator"  # how simulated frames name their maker, in their metadata
MAX_FRAME_PIXELS = 36_000_000  # a little over 8K video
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
    masks, simulated = np.empty((0, 0, 0), bool), False
    for file, place in zip(files, np.argsort(order), strict=True):
        with opened_image(file) as image:
            grey = _one_plane(image)
        simulated |= image.info.get("Software") == SIMULATOR
        mask = to_mask(grey, str(file))
        if not masks.size:
            if mask.size * len(files) > MAX_WALK_PIXELS:
                raise UnusableWalk(
                    f"{file}: {len(files)} frames of this size pass the limit of "
                    f"{MAX_WALK_PIXELS:,} pixels a walk"
                )
            masks = np.empty((len(files), *mask.shape), bool)
        if mask.shape != masks.shape[1:]:
            sizes = ["{1} x {0}".format(*shape) for shape in (mask.shape, masks.shape[1:])]
            raise UnusableWalk(
                f"{file}: mixed frame sizes, {sizes[0]} here but {sizes[1]} in {files[0]}"
            )
        masks[place] = mask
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


@contextmanager
def opened_image(file: File) -> Iterator[Image.Image]:
    """Open an image upright. A fault, now or while its pixels are read, names the file."""
    data = file.read()
    try:
        Image.open(io.BytesIO(data)).verify()  # checksums, which decoding skips
        image: Image.Image = Image.open(io.BytesIO(data))
        if image.width * image.height > MAX_FRAME_PIXELS:
            raise Image.DecompressionBombError
        ImageOps.exif_transpose(image, in_place=True)
        yield image
    except Image.DecompressionBombError as error:
        raise UnusableWalk(f"{file}: more than the limit of {MAX_FRAME_PIXELS:,} pixels") from error
    except UnidentifiedImageError as error:
        raise UnusableWalk(f"{file}: corrupt, or not an image") from error
    except (OSError, SyntaxError, ValueError, IndexError, EOFError) as error:
        raise UnusableWalk(f"{file}: corrupt image ({error})") from error


def is_deep(image: Image.Image) -> bool:
    """Tell whether an image has more than 8 bits to a pixel."""
    return image.mode in ("I", "F") or image.mode.startswith("I;16")


def are_silhouettes(files: Sequence[File]) -> bool:
    """Tell a folder of masks from one of colour or depth frames, by most of a few samples."""
    raw = []
    for file in files[:: len(files) // 3 + 1]:
        with opened_image(file) as image:
            grey = _one_plane(image)
        deep = is_deep(image) and len(np.unique(grey)) > 2
        raw.append(deep or _is_photograph(grey, *cv2.minMaxLoc(grey)[:2]))
    return 2 * sum(raw) <= len(raw)


def _one_plane(image: Image.Image) -> np.ndarray:
    """Return an image's opacity if that varies, else its grey levels."""
    if image.has_transparency_data:
        image = image.convert("RGBA")
        opacity = np.asarray(image.getchannel("A"))
        if opacity.min() < opacity.max():
            return opacity
    if is_deep(image):
        return np.asarray(image, np.float32)
    return np.asarray(image if image.mode == "L" else image.convert("L"))


def to_mask(grey: np.ndarray, name: str) -> Masks:
    """Split a two-level image into body and background, whatever its levels.

    The background is the level that most of the picture's rim has.

    Raises:
        UnusableWalk: If the picture has many levels, like a photograph. The message gives `name`.
    """
    low, high = cv2.minMaxLoc(grey)[:2]
    if low == high:
        return np.zeros(grey.shape, bool)
    if _is_photograph(grey, low, high):
        raise UnusableWalk(f"{name}: looks like a photograph, not a two-level silhouette")
    bright = grey > grey.dtype.type((low + high) / 2)
    rim = np.concatenate([bright[0], bright[-1], bright[:, 0], bright[:, -1]])
    return ~bright if 2 * np.count_nonzero(rim) > rim.size else bright


def _is_photograph(grey: np.ndarray, low: float, high: float) -> bool:
    """Tell a photograph from a mask whose edges were blurred by JPEG or by resizing."""
    if (
        low == high
        or sum(np.count_nonzero(grey == grey.dtype.type(level)) for level in (low, high))
        == grey.size
    ):
        return False
    counts = (
        cv2.calcHist([grey], [0], None, [50], [low, high + (high - low) / 1000]).ravel() / grey.size
    )
    return bool(counts[12:38].sum() > 0.15 or np.sort(counts)[-2:].sum() < 0.55)
