"""Clean a walk, turn it to face right, and bring its frames to one size and place."""

from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gaitcore.blobs import bounding_boxes, copy_bodies
from gaitcore.compiling import compiled
from gaitcore.errors import GaitError, UnusableWalk
from gaitcore.walk import Integers, Masks, Walk

HEIGHT_SLACK = 0.12  # a frame this far from its neighbours' height has lost or gained a part
MIN_HEIGHT_PX = 16
MIN_FRAMES = 8
MAX_JUMP = 0.7  # body heights in one frame; a walker moves about 0.03
CROWDED_FRAMES = 3  # with a second figure in this many frames, we cannot tell who is meant


def clean(walk: Walk) -> Walk:
    """Keep the walker alone, drop the frames that do not show all of them, and face them right.

    Specks and distant blobs go. Pieces near the body stay, since real bodies often come in pieces,
    and holes are left as they are.

    Returns:
        A walk of the same picture size, whose `dropped` gives the reason for each lost frame.

    Raises:
        UnusableWalk: If fewer than 8 frames are left, or the frames show two people.
    """
    if walk.cleaned:
        return walk
    rows, columns = walk.masks.shape[1:]
    masks = np.zeros(walk.masks.shape, bool)
    boxes = copy_bodies(walk.masks, masks)
    left, _, width, height = boxes.T
    if (crowded := _frames_with_a_second_figure(walk.masks, masks, height)) >= CROWDED_FRAMES:
        raise UnusableWalk(
            f"two people, or a second figure as large as the walker, in {crowded} frames; "
            "keep one person's masks alone"
        )

    reasons = np.full(len(walk), "", object)
    reasons[height < MIN_HEIGHT_PX] = f"nothing {MIN_HEIGHT_PX} px tall or more in view"
    reasons[height == 0] = "empty"
    seen = reasons == ""
    # Silhouettes that were cut out by their makers fill the picture, and may well touch its sides.
    if seen.any() and (np.median(height[seen]) < 0.9 * rows or columns > 1.5 * rows):
        reasons[seen & ((left == 0) | (left + width == columns))] = "entering or leaving"
    whole = np.flatnonzero(reasons == "")
    usual = _moving_median(height[whole])
    reasons[whole[height[whole] < (1 - HEIGHT_SLACK) * usual]] = "part of the body missing"
    reasons[whole[height[whole] > (1 + HEIGHT_SLACK) * usual]] = "joined to something else"

    kept = reasons == ""
    dropped = walk.dropped | dict(zip(walk.times[~kept].tolist(), reasons[~kept], strict=True))
    if kept.sum() < MIN_FRAMES:
        why = "".join(f"; {n} {reason}" for reason, n in Counter(dropped.values()).items())
        raise UnusableWalk(f"only {kept.sum()} usable frames, and a walk needs {MIN_FRAMES}{why}")
    times, jumps = walk.times[kept], np.abs(np.diff((left + width / 2)[kept]))
    if (too_far := jumps > MAX_JUMP * np.median(height[kept]) * np.diff(times)).any():
        raise UnusableWalk(
            f"the body jumps across the picture at frame {times[too_far.argmax() + 1]}; "
            "keep one walk of one person alone"
        )
    for place, frame in enumerate(np.flatnonzero(kept)):  # close the gaps, in the same memory
        if place < frame:
            masks[place] = masks[frame]
    masks = masks[: kept.sum()]
    if _heading(masks, boxes[kept]) < 0:
        all_rows = masks.view(np.uint8).reshape(-1, columns)
        cv2.flip(all_rows, 1, dst=all_rows)
    return replace(walk, masks=masks, times=times, dropped=dropped, cleaned=True)


def _frames_with_a_second_figure(everything: Masks, bodies: Masks, heights: Integers) -> int:
    """Count the frames in which what was left out holds a figure nearly as large as the body."""
    count = 0
    for frame, body, height in zip(everything, bodies, heights, strict=True):
        area = np.count_nonzero(body)
        if height >= MIN_HEIGHT_PX and np.count_nonzero(frame) > 1.5 * area:
            second = np.zeros((1, *body.shape), bool)
            *_, tall = copy_bodies((frame & ~body)[None], second)[0]
            count += bool(tall > 0.7 * heights.max() and np.count_nonzero(second) > 0.5 * area)
    return count


def _moving_median(values: Integers, reach: int = 15) -> np.ndarray:
    """Return the median around each value. SciPy 1.15 and 1.16 get it wrong in a short list."""
    if len(values) == 0:
        return values
    windows = sliding_window_view(np.pad(values, reach, "reflect"), 2 * reach + 1)
    return np.sort(windows, axis=1)[:, reach]


def _heading(masks: Masks, boxes: np.ndarray) -> float:
    """Return a positive number for a walk to the right, and a negative one to the left."""
    _, top, _, height = boxes.T

    def trunk_x(frames: slice) -> float:
        halves = [
            m[y : y + h // 2]
            for m, y, h in zip(masks[frames], top[frames], height[frames], strict=True)
        ]
        return float(np.median([_mean_x(half) for half in halves]))

    travel = trunk_x(np.s_[-5:]) - trunk_x(np.s_[:5])
    if abs(travel) > min(0.5, 0.004 * len(masks)) * np.median(height):
        return travel

    # On a treadmill, or in a brief clip, we go by the planted foot, which falls behind the body.
    # Image slope times change in time tells which way the soles move, as in optical flow.
    soles = np.array(
        [
            m[y + h - h // 25 - 1 : y + h].mean(axis=0)
            for m, y, h in zip(masks, top, height, strict=True)
        ]
    )
    soles = cv2.GaussianBlur(soles, (0, 1), np.median(height) / 30, borderType=cv2.BORDER_CONSTANT)
    slopes = np.gradient(np.pad(soles[1:] + soles[:-1], ((0, 0), (1, 1))), axis=1)[:, 1:-1]
    own_pace = travel / (len(masks) - 5)
    return float(np.sum(slopes * (np.diff(soles, axis=0) + own_pace * slopes / 2)))


@compiled
def _mean_x(mask: Masks) -> float:
    """Return the column of the centre of mass."""
    mass = moment = 0
    for row in mask:
        for x in range(len(row)):
            mass += row[x]
            moment += row[x] * x
    return moment / max(mass, 1)


def normalise(walk: Walk, *, height: int = 128, width: int = 178, align_top: float = 0.1) -> Walk:
    """Scale every body to one height, and centre it on the centroid of its top.

    Whytock et al. (2014), section 4. The walk is cleaned first, if it has not been.

    Args:
        walk: The walk, at any size.
        height: The body's height, and the picture's, in pixels.
        width: The picture's width. The default has room for a running stride.
        align_top: The share of the height, from the top, whose centroid goes to the middle
            column. The paper's 0.1 is the head; 0.5 is the upper body.
    """
    if not (MIN_HEIGHT_PX <= height <= 2048 and 8 <= width <= 4096 and 0 < align_top <= 1):
        raise GaitError("height must be 16 to 2048, width 8 to 4096 and align_top in (0, 1]")
    walk = clean(walk)
    frames = np.zeros((len(walk), height, width), bool)
    _rescale(walk.masks, bounding_boxes(walk.masks), float(align_top), frames)
    return replace(walk, masks=frames)


@compiled
def _rescale(masks: Masks, boxes: Integers, align_top: float, out: Masks) -> None:
    """Draw each body in its blank frame of `out`, by bilinear interpolation."""
    height, width = out.shape[1:]
    before, past = np.empty(width, np.uint32), np.empty(width)  # a pixel, and the share of the next
    for f, (left, top, columns, rows) in enumerate(boxes):
        body = np.zeros((rows + 2, columns + 2), np.bool_)  # with a border of background
        for y in range(rows):
            old = masks[f, top + y, left:]
            for x in range(columns):
                body[y + 1, x + 1] = old[x]

        scale, middle = rows / height, _mean_x(body[1 : 1 + max(1, round(align_top * rows))])
        first = count = 0  # the new columns that the body reaches; each lies between two old ones
        for x in range(width):
            across = middle + scale * (x - (width - 1) / 2)
            if 0 <= across < columns + 1:
                before[count], past[count] = int(across), across % 1
                first, count = x - count, count + 1

        line = np.empty(columns + 2)
        for y in range(height):
            down = scale * (y + 0.5) + 0.5
            above, below, lower = body[int(down)], body[int(down) + 1], down - int(down)
            for x in range(len(line)):
                line[x] = (1 - lower) * above[x] + lower * below[x]
            new = out[f, y, first:]
            for i in range(count):
                new[i] = (1 - past[i]) * line[before[i]] + past[i] * line[before[i] + 1] >= 0.5
