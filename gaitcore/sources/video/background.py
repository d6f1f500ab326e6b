"""The empty scene behind a walker, as each frame would have seen it."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from gaitcore.errors import UnusableWalk
from gaitcore.walk import Floats, Integers

SAMPLES = 15
DARK = 8  # is added to every level, which keeps noise in the dark from counting
LOG = np.log(np.arange(256, dtype=np.float32) + DARK)
COLOUR_NOISE = 40  # the same for a change of colour, which video stores coarsely
TRUST_IN_LIGHT = (0.2, 0.35), (1, 0.1)  # the scene's saturation, and what a change of light counts
COARSE = 4  # things are first looked for in frames this many times smaller
MAX_DRIFT = 0.25  # how far a hand-held camera may stray, as a share of the picture


def median_image(images: Sequence[np.ndarray]) -> np.ndarray:
    """Return each pixel's median. Sorting whole images by swaps is far quicker than ``np.median``."""
    stack = list(images)
    for turn in range(len(stack)):
        for i in range(turn % 2, len(stack) - 1, 2):
            pair = stack[i], stack[i + 1]
            stack[i], stack[i + 1] = np.minimum(*pair), np.maximum(*pair)
    return stack[len(stack) // 2]


def largest_channel(image: np.ndarray) -> np.ndarray:
    """Return the largest of three channels at each pixel."""
    return np.maximum(np.maximum(image[..., 0], image[..., 1]), image[..., 2])


def log_ratio(frame: np.ndarray, empty: np.ndarray) -> Floats:
    """Return about log(frame / empty) for each channel, without the noise of a nearly black one.

    The frame's colour is split into the scene's own colour, made lighter or darker, and a rest.
    Shadows and the folds of a moving curtain change only the first part. Where the scene is
    strongly coloured, a body shows in the rest, so there the first part counts for little. In a
    grey picture there is no rest, and this is the plain log ratio.
    """
    seen, usual = (cv2.add(image, (DARK,) * 3, dtype=cv2.CV_32F) for image in (frame, empty))

    def dot(a: Floats, b: Floats) -> Floats:
        return cv2.transform(a * b, np.ones((1, 3)))

    length = dot(usual, usual)
    gain = dot(seen, usual) / length
    size = np.sqrt((length + dot(seen, seen)) / 6) + COLOUR_NOISE
    rest = (seen - gain[..., None] * usual) / size[..., None]
    saturation = 1 - cv2.blur(-largest_channel(-usual) / largest_channel(usual), (9, 9))
    weight = np.interp(saturation, *TRUST_IN_LIGHT).astype(np.float32)
    return (weight * np.log(gain))[..., None] + rest


def coarse_change(frame: np.ndarray, empty: np.ndarray) -> Floats:
    """Return how much each block of two pictures differs, as a log ratio."""
    halved = (cv2.resize(image, None, fx=0.5, fy=0.5) for image in (frame, empty))
    return largest_channel(np.abs(log_ratio(*map(cv2.pyrDown, halved))))


def _soft_grey(image: np.ndarray) -> np.ndarray:
    return cv2.pyrDown(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))


def camera_path(frames: Sequence[np.ndarray]) -> Floats:
    """Return how far the scene has slid in each frame, as (x, y), from points all over it.

    Raises:
        UnusableWalk: If the camera does more than drift.
    """
    keys = [*range(0, len(frames) - 1, 4), len(frames) - 1]
    greys = [_soft_grey(frames[i]) for i in keys]
    size = np.array(greys[0].shape[::-1])
    grid = (np.mgrid[0.07:1:0.12, 0.1:1:0.2].reshape(2, -1).T * size).astype(np.float32)
    moves = np.zeros((len(keys), 2))
    for move, (before, after) in zip(moves[1:], pairwise(greys), strict=True):
        moved, found, _ = cv2.calcOpticalFlowPyrLK(before, after, grid, None, winSize=(15, 15))
        flow = (moved - grid)[found[:, 0] > 0]
        if len(flow):
            # Before a plain wall only the walker gives any flow, so most of the picture must agree.
            usual = np.median(flow, axis=0)
            if np.sum(np.abs(flow - usual).max(axis=1) < 0.7) > len(grid) / 2:
                move[:] = usual
    path = np.cumsum(moves, axis=0)
    share = min(1, len(frames) / 90)  # a brief clip has less time to drift in
    if np.ptp(path, axis=0).max() > MAX_DRIFT * share * size.max():
        raise UnusableWalk("the camera moves, and background subtraction needs it to stand still")
    return 2 * np.column_stack([np.interp(np.arange(len(frames)), keys, axis) for axis in path.T])


class Background:
    """A picture of the empty scene, large enough for a camera that drifts."""

    def __init__(self, image: np.ndarray) -> None:
        self.image = image
        grey = cv2.LUT(_soft_grey(image), LOG)
        slopes = np.stack(
            [cv2.Sobel(grey, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1))], -1
        )
        strength = np.abs(slopes).sum(axis=-1)[::3, ::3]
        y, x = 3 * np.argwhere(strength >= np.quantile(strength, 0.65)).T
        self._points = np.stack([x, y], -1).astype(np.float32)[None]
        self._greys, self._slopes = grey[y, x], slopes[y, x]

    def locate(self, frame: np.ndarray, corner: Floats) -> Floats:
        """Refine a guess of where a frame's top left corner lies in the scene.

        This is Lucas and Kanade's method on the scene's edges, with weights that ignore the walker.
        """
        grey, shift = cv2.LUT(_soft_grey(frame), LOG), (-corner / 2).astype(np.float32)
        for turn in range(15):
            seen = cv2.remap(grey, self._points + shift, None, cv2.INTER_LINEAR, borderValue=-99)
            errors = self._greys - seen[0]  # a point beyond the frame gets a huge one
            if turn == 0:
                exposure = np.median(errors[errors < 9]) if errors.min() < 9 else 0
            errors -= exposure
            weighted = self._slopes.T / (1 + (errors / 0.06) ** 2) ** 2
            step = np.linalg.solve(weighted @ self._slopes + 0.003 * np.eye(2), weighted @ errors)
            shift += step
            if np.abs(step).max() < 0.04:
                break
        return -2.0 * shift

    def behind(self, frame: np.ndarray, corner: Floats) -> np.ndarray:
        """Return the empty scene as a frame at `corner` would have seen it, exposure and all."""
        size = frame.shape[1::-1]
        if np.abs(corner - corner.round()).max() < 0.12:
            corner = corner.round()
        empty = cv2.getRectSubPix(self.image, size, corner + (np.array(size) - 1) / 2)
        gains = (frame[::14, ::14] + 8.0) / (empty[::14, ::14] + 8.0)
        return _expose(empty, np.median(gains.reshape(-1, 3), axis=0))


def _expose(image: np.ndarray, gain: Floats) -> np.ndarray:
    if np.abs(gain - 1).max() < 0.01:
        return image
    before = np.arange(256)[:, None]
    levels = (before + DARK) * gain ** (1 - (before / 255) ** 10) - DARK  # overexposed stays so
    return cv2.LUT(image, levels.clip(0, 255).round().astype(np.uint8)[:, None])


def _spread_over_the_motion(frames: Sequence[np.ndarray]) -> Integers:
    """Pick frames with equal motion between them, so that someone who waits is in few of them."""
    greys = [cv2.pyrDown(_soft_grey(frame)) for frame in frames]
    moved = [np.count_nonzero(cv2.absdiff(*pair) > 10) for pair in pairwise(greys)]
    progress = np.cumsum(np.array([0, *moved]).clip(max=np.quantile(moved or 0, 0.8)) + 1)
    return np.searchsorted(progress, np.linspace(1, progress[-1], SAMPLES))


def estimate_background(frames: Sequence[np.ndarray]) -> tuple[Background, Floats]:
    """Find the empty scene in RGB frames, even if somebody is in view in all of them.

    A median would do, but in a short clip a planted foot stays longer than half the time. So the
    median is taken again, without the surroundings of whatever differs from the first one.

    Returns:
        The scene, and roughly where each frame's top left corner lies in it.
    """
    path = camera_path(frames)
    corners = np.round(path.max(axis=0)) + 2 - path
    size = tuple(np.ceil(corners.max(axis=0)).astype(int) + frames[0].shape[1::-1] + 2)
    picks = _spread_over_the_motion(frames)
    samples, places = [frames[i] for i in picks], corners[picks]
    level = np.median(samples[SAMPLES // 2][::8, ::8], axis=(0, 1)) + 8
    samples = [_expose(s, level / (np.median(s[::8, ::8], axis=(0, 1)) + 8)) for s in samples]
    usable = [np.ones(frames[0].shape[:2], np.uint8)] * SAMPLES

    def mosaic(fallback: np.ndarray | None) -> Background:
        """Take the median, with what is unusable painted black and white by turns, which cancel."""
        hidden, layers = np.zeros(size[::-1], np.uint8), []
        for sample, place, keep in zip(samples, places, usable, strict=True):
            move = np.column_stack([np.eye(2), place])
            layer = cv2.warpAffine(sample, move, size, borderMode=cv2.BORDER_REPLICATE)
            lost = cv2.warpAffine(keep, move, size, flags=cv2.INTER_NEAREST) == 0
            hidden += lost
            fallback = layer if fallback is None else fallback
            paint = cv2.cvtColor((hidden & 1) * np.uint8(255), cv2.COLOR_GRAY2RGB)
            layers.append(cv2.copyTo(paint, lost.view(np.uint8), layer.copy()))
        seen_twice = hidden[..., None] < SAMPLES - 1
        return Background(np.where(seen_twice, median_image(layers), fallback))  # type: ignore[arg-type]

    rough = mosaic(None)
    rows, columns = samples[0].shape[:2]
    reach = np.ones((rows // COARSE // 4 + 1, rows // COARSE // 8 + 1), np.uint8)
    for i, sample in enumerate(samples):
        places[i] = rough.locate(sample, places[i])
        busy = (coarse_change(sample, rough.behind(sample, places[i])) > 0.15).view(np.uint8)
        busy = cv2.dilate(cv2.morphologyEx(busy, cv2.MORPH_OPEN, np.ones((3, 2))), reach)
        usable[i] = 1 - cv2.resize(busy, (columns, rows), interpolation=cv2.INTER_NEAREST)
    slip = [np.interp(np.arange(len(frames)), picks, axis) for axis in (places - corners[picks]).T]
    return mosaic(rough.image), corners + np.column_stack(slip)
