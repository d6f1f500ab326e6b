"""Foreground masks from a stream of frames, by background subtraction."""

from collections import deque
from collections.abc import Iterator
from itertools import islice, repeat

import cv2
import numpy as np

from gaitcore.errors import UnusableWalk
from gaitcore.sources.video.background import (
    COARSE,
    SAMPLES,
    Background,
    coarse_change,
    estimate_background,
    largest_channel,
    log_ratio,
)
from gaitcore.sources.video.segmenter import choose_segmenter
from gaitcore.walk import Floats, Masks

CHUNK = 150  # frames that share one background, and are in memory together
CHANGED = (0.04, 0.12)  # the log ratio that counts as a change lies in here, by the noise
TINT = 0.25  # colours whose log ratios differ by this much have changed in more than light
SHARP = 0.03  # the slope of that ratio, for each pixel, above which an edge is not a shadow's
DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (3, 3))


def foreground(
    frames: Iterator[tuple[int, np.ndarray]],
    subtractor: str = "median",
    *,
    moving_camera_ok: bool = False,
) -> Iterator[tuple[int, Masks]]:
    """Yield each frame's time and foreground mask, holding only a few seconds in memory.

    Args:
        frames: Pairs of a time and a picture: RGB bytes, or depth as floats.
        subtractor: ``"median"`` cuts bodies out along their edges against a median background.
            ``"mog2"`` is Kovač & Peer's Gaussian mixture, started from that background.
        moving_camera_ok: Whether a moving camera gives empty masks, in place of an error.

    Raises:
        UnusableWalk: If the camera moves.
    """
    choose_segmenter(subtractor)  # refuses an unknown name
    recent: deque[np.ndarray] = deque(maxlen=CHUNK)  # so a short last chunk borrows from before
    while True:
        times = []
        for time, picture in islice(frames, CHUNK):
            times.append(time)
            recent.append(_trimmed(picture))
        if not times:
            return
        if recent[0].ndim == 2:
            yield from zip(times, _from_depth(list(recent), len(times)), strict=True)
            continue
        try:
            background, corners = estimate_background(list(recent))
        except UnusableWalk:
            if not moving_camera_ok:
                raise
            yield from zip(times, repeat(np.zeros(recent[0].shape[:2], bool)))
        else:
            views = list(zip(recent, corners, strict=True))[-len(times) :]
            yield from zip(times, _from_colour(background, views, subtractor), strict=True)


def _trimmed(picture: np.ndarray, rim: int = 4) -> np.ndarray:
    """Paint over the picture's rim, where cameras and codecs leave lines that move with them."""
    if min(picture.shape[:2]) < 8 * rim:
        raise UnusableWalk("the frames are too small to show a walker")
    return cv2.copyMakeBorder(picture[rim:-rim, rim:-rim], rim, rim, rim, rim, cv2.BORDER_REPLICATE)


def _from_colour(
    background: Background, views: list[tuple[np.ndarray, Floats]], subtractor: str
) -> Iterator[Masks]:
    """Yield the mask of each frame, which is given with the place of its corner in the scene."""
    mixture = cv2.createBackgroundSubtractorMOG2(detectShadows=True)
    for i, (frame, corner) in enumerate(views):
        empty = background.behind(frame, background.locate(frame, corner))
        if subtractor == "median":
            yield cut_out(frame, empty)
        else:  # the mixture learns from the empty scene, and then only slowly from the frames
            mixture.apply(empty, learningRate=0.1 if i else 1)
            yield tidy(mixture.apply(frame, learningRate=0.002) == 255)  # shadows are 127


def _from_depth(scene: list[np.ndarray], count: int) -> Iterator[Masks]:
    """Keep what is nearer than the far wall, which is the furthest that each pixel usually sees."""
    picks = np.linspace(0, len(scene) - 1, SAMPLES).astype(int)
    samples = np.sort([scene[i] for i in picks], axis=0)
    wall = np.where(samples[SAMPLES // 2] > 0, samples[-SAMPLES // 4], np.inf)
    return (tidy((frame > 0) & (frame < 0.95 * wall)) for frame in scene[-count:])


def tidy(mask: Masks) -> Masks:
    """Close pinholes, then remove specks."""
    closed = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, DISC)
    return cv2.morphologyEx(closed, cv2.MORPH_OPEN, np.ones((3, 3)), borderValue=0).view(bool)


def cut_out(frame: np.ndarray, empty: np.ndarray) -> Masks:
    """Return the bodies in an RGB frame, without their shadows, given the empty scene."""
    mask = np.zeros(frame.shape[:2], bool)
    change = coarse_change(frame, empty)
    level = float(np.clip(6 * np.median(change[::3, ::3]), *CHANGED))
    changed = (change > level).view(np.uint8)
    changed = cv2.morphologyEx(changed, cv2.MORPH_OPEN, np.ones((2, 1)))
    stats = cv2.connectedComponentsWithStats(cv2.dilate(changed, np.ones((13, 7))))[2]
    for left, top, width, height in COARSE * stats[1:, :4]:
        if height > 17 * COARSE:
            window = np.s_[top : top + height, left : left + width]
            ratio = log_ratio(frame[window], empty[window])
            mask[window] |= _follow_edges(ratio, level)
    return mask


def _follow_edges(ratio: Floats, level: float) -> Masks:
    """Split a window of log(frame / background) into body and not. `level` is a real change.

    A shadow darkens all colours alike, and fades in gently. A body has sharp edges. So we mark what
    is surely body and what is surely not, and let a watershed draw the line between the marks along
    the sharpest edge.
    """
    ratio = cv2.GaussianBlur(ratio, (5, 5), 0.9)
    brightest, darkest = largest_channel(ratio), largest_channel(-ratio)
    change = np.maximum(brightest, darkest)
    sharp = largest_channel(np.abs(cv2.Sobel(ratio, -1, 1, 0, scale=1 / 8))) > SHARP
    sharp = cv2.morphologyEx(sharp.view(np.uint8), cv2.MORPH_OPEN, np.ones((4, 1)))
    no_shadow = cv2.erode(((brightest > level) | (brightest + darkest > TINT)).view(np.uint8), DISC)
    no_shadow &= change > 0.4 * cv2.dilate(change, np.ones((3, 3))) + level / 2
    outline = cv2.dilate(sharp | no_shadow, np.ones((5, 1)))
    from_left = np.maximum.accumulate(outline, axis=1)
    between = from_left & np.maximum.accumulate(outline[:, ::-1], axis=1)[:, ::-1]

    dark = (darkest > 1.3 * level) & (darkest > 0.6 * cv2.dilate(change, np.ones((5, 9))))
    body = cv2.erode(between & dark & cv2.dilate(outline, np.ones((1, 7))), DISC) | no_shadow
    calm = cv2.erode((change < 0.7 * level).view(np.uint8), DISC, iterations=4)
    scene = calm | (1 - cv2.dilate(between, np.ones((5, 5))))
    # Between the feet the floor is shaded, but less than the legs are, and it has no upright edge.
    rows = np.flatnonzero(body.any(axis=1))
    if len(rows):
        height = rows[-1] - rows[0] + 1
        low = np.s_[rows[0] + 7 * height // 10 :]
        strongest = cv2.dilate(change[low], np.ones((height // 8 | 1, height // 2 | 1)))
        near_edge = cv2.dilate(outline[low], np.ones((1, height // 20 | 1))).view(bool)
        floor = (change[low] < 0.7 * strongest) & (darkest[low] > 0) & ~near_edge
        scene[low] |= floor
        body[low] &= ~floor
    marks = np.where(body, 2, scene).astype(np.int32)
    cv2.watershed(cv2.convertScaleAbs(np.maximum(ratio, -1.6), alpha=100, beta=160), marks)
    edge = (marks == -1) & (change > 0.5 * cv2.dilate(change, DISC)) & (change > level)
    return tidy((marks == 2) | edge)
