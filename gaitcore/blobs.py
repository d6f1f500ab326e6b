"""Telling the walker from the specks and distant blobs around them.

A silhouette is mostly long, level runs of pixels: a few hundred to a frame. So the work is done on
runs, each a row of (y, start, stop), and costs little however large the picture is.
"""

import numpy as np

from gaitcore.compiling import compiled
from gaitcore.walk import Integers, Masks

SPECK_AREA = 0.008  # a blob smaller than this share of the foreground is a speck
REACH = (0.12, 0.25)  # the gaps, across and down, that a body bridges, as shares of its height


@compiled
def copy_bodies(masks: Masks, out: Masks) -> Integers:
    """Copy each frame's largest blob, and the pieces within reach of it, to the blank frames `out`.

    Returns:
        Each body's left, top, width and height, which are 0 in an empty frame.
    """
    frames, rows, columns = masks.shape
    boxes = np.zeros((frames, 4), np.int64)
    space = np.empty((rows * (columns + 1) // 2, 3), np.int32)
    for f in range(frames):
        runs = space[: _find_runs(masks[f], space)]
        if len(runs) == 0:
            continue
        blob = _join_runs(runs)
        body, (left, top, right, bottom) = _choose_body(runs, blob)
        boxes[f, 0], boxes[f, 1], boxes[f, 2], boxes[f, 3] = left, top, right - left, bottom - top
        for i in range(len(runs)):
            if body[blob[i]]:
                out[f, runs[i, 0]][runs[i, 1] : runs[i, 2]] = True
    return boxes


@compiled
def bounding_boxes(masks: Masks) -> Integers:
    """Return the left, top, width and height of all that is in each frame, as `copy_bodies` does."""
    boxes = np.zeros((len(masks), 4), np.int64)
    for f in range(len(masks)):
        rows, columns = _used(masks[f])
        if len(rows):
            boxes[f, 0], boxes[f, 2] = columns[0], columns[-1] + 1 - columns[0]
            boxes[f, 1], boxes[f, 3] = rows[0], rows[-1] + 1 - rows[0]
    return boxes


@compiled
def _used(mask: Masks) -> tuple[Integers, Integers]:
    """Return the rows, and the columns, that are not blank."""
    rows, columns = np.zeros(mask.shape[0], np.bool_), np.zeros(mask.shape[1], np.bool_)
    for y in range(len(rows)):
        used = False
        for x in range(len(columns)):  # with no branch in it, this does many pixels at a time
            used |= mask[y, x]
            columns[x] |= mask[y, x]
        rows[y] = used
    return np.flatnonzero(rows), np.flatnonzero(columns)


@compiled
def _find_runs(mask: Masks, runs: Integers) -> int:
    """Fill in the runs in reading order, and return their number."""
    count, (rows, columns) = 0, _used(mask)
    for y in rows:
        stop = -1
        for x in columns:
            if mask[y, x]:
                if x != stop:
                    runs[count, 0], runs[count, 1] = y, x
                    count += 1
                runs[count - 1, 2] = stop = x + 1
    return count


@compiled
def _join_runs(runs: Integers) -> Integers:
    """Return the number of each run's blob. Runs that touch, even at a corner, share one."""
    link = np.arange(len(runs))  # to an earlier run of the same blob, or else to itself

    def first_of_blob(run: int) -> int:
        while link[run] != run:
            link[run] = link[link[run]]  # a short cut for next time
            run = link[run]
        return run

    above, below = 0, 0  # two fingers, which move along neighbouring rows
    while below < len(runs):
        rise = runs[below, 0] - runs[above, 0]
        if rise == 1 and runs[above, 1] <= runs[below, 2] and runs[below, 1] <= runs[above, 2]:
            a, b = first_of_blob(above), first_of_blob(below)
            link[max(a, b)] = min(a, b)
        if rise > 1 or (rise == 1 and runs[above, 2] <= runs[below, 2]):
            above += 1
        else:
            below += 1

    blob, count = np.empty_like(link), 0
    for run in range(len(runs)):
        blob[run] = count if link[run] == run else blob[link[run]]
        count += link[run] == run
    return blob


@compiled
def _choose_body(runs: Integers, blob: Integers) -> tuple[Masks, tuple[int, int, int, int]]:
    """Return which blobs make the body, and its left, top, right and bottom."""
    count = max(blob) + 1
    area, right, bottom = np.zeros((3, count), np.int64)
    left, top = np.full((2, count), 1 << 32)
    for i, b in enumerate(blob):
        y, start, stop = runs[i, 0], runs[i, 1], runs[i, 2]
        area[b] += stop - start
        left[b], top[b] = min(left[b], start), min(top[b], y)
        right[b], bottom[b] = max(right[b], stop), y + 1

    largest, body = area.argmax(), np.zeros(count, np.bool_)
    foreground = 0
    for b in range(count):
        foreground += area[b] if area[b] >= 0.05 * area[largest] else 0
    x0, y0, x1, y1 = left[largest], top[largest], right[largest], bottom[largest]
    body[largest], size, growing = True, area[largest], True
    while growing:
        growing = False
        for b in range(count):
            tall = max(y1 - y0, 3 * size**0.5)  # the second, if we have only a torso so far
            across, down = max(left[b] - x1, x0 - right[b]), max(top[b] - y1, y0 - bottom[b])
            near = across <= REACH[0] * tall and down <= REACH[1] * tall
            if near and area[b] >= SPECK_AREA * foreground and not body[b]:
                body[b], size, growing = True, size + area[b], True
                x0, y0 = min(x0, left[b]), min(y0, top[b])
                x1, y1 = max(x1, right[b]), max(y1, bottom[b])
    return body, (x0, y0, x1, y1)
