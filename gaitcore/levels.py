"""From grey levels to body and background. The readers and `Walk` both do it here."""

from collections.abc import Sequence
from math import ceil

import cv2
import numpy as np
from numpy.typing import NDArray

from gaitcore.errors import UnusableWalk

ENLARGED_ROWS = 128  # smaller frames with grey edges are enlarged to at least this height


def as_grey(image: np.ndarray) -> np.ndarray:
    """Return numbers of any type as one that OpenCV takes. NaN becomes 0."""
    if image.dtype in (bool, np.uint8):
        return np.ascontiguousarray(image).view(np.uint8)
    return np.nan_to_num(np.ascontiguousarray(image, np.float32), posinf=0, neginf=0)


def to_masks(frames: Sequence[np.ndarray], names: Sequence[object] = ()) -> list[NDArray[np.bool_]]:
    """Split each frame of a walk halfway between its darkest and its lightest level.

    The background is the level that most of the frames' rim has. In a small frame, a grey pixel at
    the outline tells how much of that pixel the body covers. Thresholding at once would lose this,
    so such frames are enlarged first.

    Args:
        frames: Grey images, from `as_grey`.
        names: What to call each frame in a message.

    Raises:
        UnusableWalk: If a frame is not a silhouette.
    """
    ranges = [cv2.minMaxLoc(frame)[:2] for frame in frames]
    grey = [i for i, frame in enumerate(frames) if _has_grey(frame, *ranges[i])]
    for i in grey:
        if not is_silhouette(frames[i]):
            name = names[i] if names else f"frame {i}"
            raise UnusableWalk(f"{name}: looks like a photograph, not a two-level silhouette")
    scale = ceil(ENLARGED_ROWS / max(map(len, frames))) if grey else 1
    middles = [(low + high) / 2 for low, high in ranges]
    light_rims = [
        np.mean(_rim(frames[i]) > middles[i]) for i, (a, b) in enumerate(ranges) if a < b
    ] or [0]
    rule = cv2.THRESH_BINARY_INV if np.mean(light_rims) > 0.5 else cv2.THRESH_BINARY

    masks = []
    for frame, (low, high), middle in zip(frames, ranges, middles, strict=True):
        large = cv2.resize(frame, None, fx=scale, fy=scale) if scale > 1 else frame
        masks.append(cv2.threshold(large, middle, int(low < high), rule)[1].astype(bool))
    return masks


def is_silhouette(frame: np.ndarray) -> bool:
    """Tell whether most pixels lie at two levels, as they do even after JPEG or resizing."""
    low, high = cv2.minMaxLoc(frame)[:2]
    if not _has_grey(frame, low, high):
        return True
    histogram = cv2.calcHist([frame], [0], None, [50], [low, high + (high - low) / 1000]).ravel()
    middle_half, two_peaks = histogram[12:38].sum(), np.sort(histogram)[-2:].sum()
    return bool(middle_half <= 0.15 * frame.size and two_peaks >= 0.55 * frame.size)


def _has_grey(frame: np.ndarray, low: float, high: float) -> bool:
    kind = frame.dtype.type
    return bool(np.any((frame > kind(low)) & (frame < kind(high))))


def _rim(frame: np.ndarray) -> np.ndarray:
    return np.concatenate([frame[0], frame[-1], frame[:, 0], frame[:, -1]])
