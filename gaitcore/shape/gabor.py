"""Templates beyond the papers: images tied to the phase of the step, and Gabor filters."""

from contextlib import suppress
from functools import cache

import cv2
import numpy as np

from gaitcore.cycles import cycle_weights, leg_spread, step_period
from gaitcore.errors import UnusableWalk
from gaitcore.shape.templates import energy_image, skeletons
from gaitcore.walk import Floats, Walk

WAVELENGTHS = (4, 8)  # in pixels of the template at half size
ORIENTATIONS = 4


def phase_templates(walk: Walk) -> dict[str, Floats]:
    """Return a normalised walk's templates by name, each of shape (images, rows, columns).

    * ``silhouette`` and ``skeleton``: the means, which are the GEI and the SEIM.
    * ``passing``: the mean silhouette while the legs pass each other, which speed changes least.
    * ``silhouette wave`` and ``skeleton wave``: how each pixel swings with the step, as a cosine
      and a sine image. Phase is counted from the widest stride, so it does not matter where the
      walk begins or which leg leads. A walk with no regular steps has none.
    """
    weights, spread = cycle_weights(walk), leg_spread(walk.masks)
    shapes = {"silhouette": walk.masks, "skeleton": skeletons(walk.masks)}
    templates = {name: energy_image(frames, weights)[None] for name, frames in shapes.items()}
    apart = (spread - spread.min()) / max(np.ptp(spread), 1e-9)
    templates["passing"] = energy_image(walk.masks, weights * np.exp(-((apart / 0.3) ** 2)))[None]
    with suppress(UnusableWalk):
        turn = np.exp(2j * np.pi * walk.times / step_period(spread, walk.times))
        turn *= np.exp(-1j * np.angle((weights * (spread - weights @ spread)) @ turn))
        wave = weights * (turn - weights @ turn)
        both = np.array([wave.real, wave.imag], np.float32)
        for name, frames in shapes.items():
            templates[f"{name} wave"] = np.einsum("wf,frc->wrc", both, frames)
    return templates


def gabor_energy(images: Floats) -> Floats:
    """Return how much edge there is near each place, by size and direction.

    A pair of filters, one even and one odd, responds to an edge wherever in its reach the edge
    lies. So a body part may move by a few pixels and give the same answer.

    Args:
        images: Of shape (images, rows, columns).

    Returns:
        Of shape (rows / 4, columns / 4, 8 * images). The square root evens out strong and weak edges.
    """
    energies = []
    for image in map(_halve, images):
        for wavelength in WAVELENGTHS:
            for angle in np.arange(ORIENTATIONS) * np.pi / ORIENTATIONS:
                pair = [
                    cv2.filter2D(image, -1, _kernel(wavelength, angle, shift))
                    for shift in (0, np.pi / 2)
                ]
                energies.append(_halve(np.hypot(*pair)))
    return np.sqrt(np.stack(energies, axis=-1))


def _halve(image: Floats) -> Floats:
    return cv2.resize(image.astype(np.float32), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


@cache
def _kernel(wavelength: int, angle: float, shift: float) -> Floats:
    side = 2 * wavelength + 1
    kernel = cv2.getGaborKernel(
        (side, side), 0.45 * wavelength, angle, wavelength, 1, shift, cv2.CV_32F
    )
    return (kernel - kernel.mean()) / np.abs(kernel).sum()
