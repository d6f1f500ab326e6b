"""Fuzzy and rough skeletons from a distance field: Whytock et al. (2014), section 3.

Each function takes one field (rows, columns) or a stack of them, zero on the background.
"""

from collections.abc import Callable

import cv2
import numpy as np

from gaitcore.compiling import compiled
from gaitcore.errors import GaitError
from gaitcore.walk import Floats, Masks, frames_of

THRESHOLD = 0.9  # both chosen on the development people of CASIA-C
SHED = 2


def _framewise(operation: Callable[[np.ndarray], np.ndarray], field: Floats) -> np.ndarray:
    images = frames_of(np.asarray(field))
    return np.array([operation(image.astype(np.float32)) for image in images]).reshape(field.shape)


@compiled
def _with_border(image: np.ndarray, kind: type) -> np.ndarray:
    """Return a copy with one pixel of background all round it."""
    padded: np.ndarray = np.zeros((image.shape[0] + 2, image.shape[1] + 2), kind)
    for y in range(image.shape[0]):
        for x in range(image.shape[1]):
            padded[y + 1, x + 1] = image[y, x]
    return padded


@compiled
def _sobel(image: Floats) -> tuple[Floats, Floats]:
    """Return the slopes across and down, scaled so that a ramp of slope 1 gives 1."""
    u = _with_border(image, np.float32)
    across, down = np.empty(image.shape, np.float32), np.empty(image.shape, np.float32)
    eighth, quarter = np.float32(1 / 8), np.float32(1 / 4)
    for y in range(image.shape[0]):
        above, level, below = u[y], u[y + 1], u[y + 2]
        for x in range(image.shape[1]):
            rising, falling = above[x + 2] - below[x], below[x + 2] - above[x]  # the diagonals
            across[y, x] = (falling + rising) * eighth + (level[x + 2] - level[x]) * quarter
            down[y, x] = (falling - rising) * eighth + (below[x + 1] - above[x + 1]) * quarter
    return across, down


@compiled
def _squared_slope(image: Floats) -> Floats:
    across, down = _sobel(image)
    return across * across + down * down


def squared_gradient(field: Floats) -> Floats:
    """Return ``‖∇u‖²`` by Sobel kernels: the paper's fuzzy skeleton, low where the skeleton is."""
    return _framewise(_squared_slope, field)


def curvature(field: Floats) -> Floats:
    """Return the curvature of the level lines, ``-div(∇u / ‖∇u‖)``: high on the skeleton."""

    def one(image: Floats) -> Floats:
        across, down = _sobel(image)
        slope = np.hypot(across, down) + 1e-6
        return -(_sobel(across / slope)[0] + _sobel(down / slope)[1]) * (image > 0)

    return _framewise(one, field)


def negative_laplacian(field: Floats) -> Floats:
    """Return ``-Δu`` on the 5-point stencil: high on the skeleton."""
    return _framewise(
        lambda image: -cv2.Laplacian(image, -1, borderType=cv2.BORDER_CONSTANT) * (image > 0), field
    )


def rough_skeleton(
    field: Floats,
    *,
    threshold: float = THRESHOLD,
    shed: int = SHED,
    hysteresis: float | None = None,
) -> Masks:
    """Keep the pixels where the field is flat, away from the outline.

    Args:
        field: A distance field, or a stack of them.
        threshold: A pixel is flat if its ``‖∇u‖²`` is below this share of the mean along the
            frame's outline.
        shed: The number of layers of pixels, from the outline inwards, that are left out.
        hysteresis: A second, higher threshold. Pixels below it join the skeleton if they are
            connected to it, which closes gaps, as in Canny's edge detector.

    Notes:
        The paper gives no threshold. A fixed one would suit only fields of unit slope, and so rig
        the comparison with the Poisson distance. Measuring against the slope at the outline treats
        all fields alike: multiplying a field by a constant does not change its skeleton.

    Examples:
        >>> strip = np.tile([0.0, 1, 2, 3, 4, 3, 2, 1, 0], (99, 1))
        >>> rough_skeleton(strip)[50].astype(int)
        array([0, 0, 0, 0, 1, 0, 0, 0, 0])
    """
    if not (threshold > 0 and shed >= 0 and (hysteresis is None or hysteresis >= threshold)):
        raise GaitError("threshold must be above 0, shed at least 0 and hysteresis above threshold")

    fields = frames_of(np.ascontiguousarray(field, float))
    bodies = fields > 0
    skeleton = _flat_pixels(fields, bodies, float(threshold), shed)
    if hysteresis is not None:
        weaker = _flat_pixels(fields, bodies, float(hysteresis), shed)
        for strong, weak in zip(skeleton, weaker, strict=True):
            labels = cv2.connectedComponents(weak.view(np.uint8))[1]
            strong[:] = np.isin(labels, labels[strong])
    return skeleton.reshape(np.shape(field))


@compiled(fastmath={"reassoc"})
def _flat_pixels(fields: Floats, bodies: Masks, threshold: float, shed: int) -> Masks:
    """Do `rough_skeleton`'s work, but for the hysteresis."""
    frames, rows, columns = fields.shape
    flat = np.empty(fields.shape, np.bool_)
    for f in range(frames):
        slope, body = _squared_slope(fields[f]), bodies[f]
        inner, total, count = _peel(body), 0.0, 0
        for y in range(rows):
            for x in range(columns):
                on_outline = body[y, x] != inner[y, x]
                total += slope[y, x] * on_outline
                count += on_outline
        level = threshold * total / max(count, 1)

        for layer in range(min(shed, rows)):
            body = _peel(body) if layer else inner  # the first layer is already off
        for y in range(rows):
            for x in range(columns):
                flat[f, y, x] = body[y, x] & (slope[y, x] < level)
    return flat


@compiled
def _peel(body: Masks) -> Masks:
    """Return the pixels whose four neighbours are in the body too."""
    padded, inner = _with_border(body, np.bool_), np.empty_like(body)
    for y in range(body.shape[0]):
        above, level, below = padded[y], padded[y + 1], padded[y + 2]
        for x in range(body.shape[1]):
            inner[y, x] = above[x + 1] & level[x] & level[x + 1] & level[x + 2] & below[x + 1]
    return inner
