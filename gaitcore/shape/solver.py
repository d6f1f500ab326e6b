"""One solver for the linear fields: red-black over-relaxation, many frames at a time.

The equation is ``screening * v - Δv = source`` on the body, with v fixed on the background.
On the 5-point stencil it says that each pixel is a scaled sum of its four neighbours. Colour the
pixels like a chessboard: a red pixel has only black neighbours, so all red pixels can be updated
at once from the black ones, then all black from the red, until the equation holds everywhere.

Two layout tricks turn that into long, plain loops which the compiler can vectorise:

* With an odd number of columns, pixel number k of the flattened image has colour ``k % 2``.
  Each colour gets its own array, in which the neighbours lie at fixed offsets.
* The frames of a batch are interleaved, so that a row of the body is one run of memory for all.
"""

import math
from concurrent.futures import ThreadPoolExecutor

import cv2
import numba
import numpy as np

from gaitcore.compiling import compiled
from gaitcore.errors import GaitError
from gaitcore.walk import Floats, Integers, Masks, frames_of

TOLERANCE = 2e-6  # residual, as a share of the equation's own terms at the same pixel
NEGLIGIBLE = 1e-305  # a residual this small counts as none: float64 ends soon after it
BATCH_FRAMES = 16
BATCH_PIXELS = 1_000_000  # large frames go in smaller batches, to stay in the processor's cache


def solve(masks: Masks, *, screening: float, source: float, outside: float) -> Floats:
    """Solve ``screening * v - Δv = source`` on each mask, with ``v = outside`` off the body.

    Everything beyond the picture's edge counts as background. Batches of frames run on all cores;
    ``numba.set_num_threads`` limits them.

    Returns:
        The solution at the body's pixels, in the order of ``image[masks]``.

    Notes:
        The stopping rule is relative at every pixel. The usual rule, a small total residual, stops
        while a v of 1e-17 deep in the torso is still wrong, and its logarithm is what we are after.
    """
    stack = frames_of(masks)
    size = int(np.clip(BATCH_PIXELS // np.prod(stack.shape[1:]), 1, BATCH_FRAMES))
    batches = [stack[start : start + size] for start in range(0, len(stack), size)]

    def solve_batch(batch: Masks) -> Floats:
        return _solve_batch(batch, float(screening), float(source), float(outside))

    threads = min(numba.get_num_threads(), len(batches))
    if threads <= 1:
        return np.concatenate([np.empty(0), *map(solve_batch, batches)])
    with ThreadPoolExecutor(threads) as pool:
        return np.concatenate(list(pool.map(solve_batch, batches)))


def _solve_batch(batch: Masks, screening: float, source: float, outside: float) -> Floats:
    """Crop a batch to its bodies, choose the over-relaxation factor, and relax."""
    left, top, width, height = cv2.boundingRect(batch.any(axis=0).view(np.uint8))
    if width == 0:
        return np.empty(0)
    padded = np.zeros((len(batch), height + 4, (width + 2) | 1), bool)
    padded[:, 2:-2, 1 : width + 1] = batch[:, top : top + height, left : left + width]

    # Young's best factor needs the slowest-fading error. We take that of a disc as deep as the
    # bodies, where 2.405 is a Bessel function's zero. A poor guess costs time, not accuracy.
    union = padded.any(axis=0)
    depth = cv2.distanceTransform(union.view(np.uint8), cv2.DIST_L2, 3).max()
    fading = (4 - (2.405 / (depth + 0.5)) ** 2) / (4 + screening)
    omega = 2 / (1 + math.sqrt(1 - fading**2))

    values, converged = _relax(padded, np.flatnonzero(union), screening, source, outside, omega)
    if not converged:
        raise GaitError("the distance field did not converge on this shape")
    return values


@compiled
def _relax(
    batch: Masks, pixels: Integers, screening: float, source: float, outside: float, omega: float
) -> tuple[Floats, bool]:
    """Interleave the frames by colour, sweep until no pixel is wrong, and read the result.

    `pixels` are the flat indices of all pixels that some frame's body covers.
    """
    lanes, rows, columns = batch.shape
    length = (rows * columns + 1) // 2 * lanes
    frames = batch.reshape(lanes, rows * columns)
    runs = np.zeros((2, rows, 2), np.int64)  # [colour, row] -> where the bodies start and stop
    for pixel in pixels:
        colour, row, first = pixel & 1, pixel // columns, (pixel >> 1) * lanes
        if runs[colour, row, 1] == 0:
            runs[colour, row, 0] = first
        runs[colour, row, 1] = first + lanes

    v, inside = _aligned(2 * length, outside), np.zeros(2 * length, np.bool_)
    places, count = np.empty(lanes * len(pixels), np.int64), 0  # in the order of image[masks]
    for lane in range(lanes):
        for pixel in pixels:
            if frames[lane, pixel]:
                places[count] = place = (pixel & 1) * length + (pixel >> 1) * lanes + lane
                v[place], inside[place] = 0.0, True
                count += 1

    by_colour = v.reshape(2, length), inside.reshape(2, length)
    for _ in range(1000 + 100 * max(rows, columns)):
        if not _sweep(*by_colour, runs, lanes, columns, screening, source, omega):
            return v[places[:count]], True
    return v[:0], False


@compiled
def _aligned(size: int, value: float) -> Floats:
    """Return a filled array that starts on a 64-byte cache line, which saves a fifth of the time."""
    spare = np.full(size + 8, value)
    skip = -np.int64(spare.ctypes.data) % 64 // 8
    return spare[skip : skip + size]


@compiled(fastmath={"contract"})
def _sweep(
    v: Floats,
    inside: Masks,
    runs: Integers,
    lanes: int,
    columns: int,
    screening: float,
    source: float,
    omega: float,
) -> bool:
    """Update every pixel once, and tell whether any was still wrong."""
    diagonal = 4 + screening
    step = omega / diagonal
    slack, floor = TOLERANCE * screening, TOLERANCE * source + NEGLIGIBLE
    wrong = 0
    for row in range(1, runs.shape[1]):
        for colour in range(2):  # black follows a row behind red, while that is still in the cache
            start, stop = runs[colour, row - colour, 0], runs[colour, row - colour, 1]
            own, body = v[colour, start:stop], inside[colour, start:stop]
            right = start + colour * lanes  # where the neighbours lie, in the other colour's array
            below = right + columns // 2 * lanes
            east, west = v[1 - colour, right:], v[1 - colour, right - lanes :]
            south, north = v[1 - colour, below:], v[1 - colour, below - columns * lanes :]
            checking = wrong == 0  # one wrong pixel is enough to know
            for i in range(len(own)):
                residual = (east[i] + west[i]) + (south[i] + north[i]) + source - diagonal * own[i]
                residual = residual if body[i] else 0.0
                if checking:
                    wrong += abs(residual) > slack * abs(own[i]) + floor
                own[i] += step * residual
    return wrong > 0
