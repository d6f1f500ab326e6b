"""One image file to one mask, however it was saved."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from gaitcore.compiling import compiled
from gaitcore.errors import UnusableWalk
from gaitcore.sources.files import File
from gaitcore.walk import Masks

MAX_FRAME_PIXELS = 36_000_000  # a little over 8K video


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


def one_plane(image: Image.Image) -> np.ndarray:
    """Return an image's opacity if that varies, else its grey levels."""
    if image.has_transparency_data:
        image = image.convert("RGBA")
        opacity = np.asarray(image.getchannel("A"))
        if opacity.min() < opacity.max():
            return opacity
    if is_deep(image):
        return np.nan_to_num(np.asarray(image, np.float32))
    return np.asarray(image if image.mode == "L" else image.convert("L"))


def to_mask(grey: np.ndarray, out: Masks) -> bool:
    """Split a two-level image into body and background, whatever its levels.

    Args:
        grey: From `one_plane`.
        out: Where the mask goes. The background is the level that most of the picture's rim has.

    Returns:
        Whether it is a silhouette, perhaps blurred by JPEG or by resizing, and not a photograph.
    """
    low, high, blurred = _split_halfway(grey, out)
    if not blurred:
        return True
    shares = cv2.calcHist([grey], [0], None, [50], [low, high + (high - low) / 1000]) / grey.size
    return bool(shares[12:38].sum() <= 0.15 and np.sort(shares.ravel())[-2:].sum() >= 0.55)


@compiled
def _split_halfway(grey: np.ndarray, out: Masks) -> tuple[float, float, bool]:
    """Fill in the mask, and return the lowest and highest level, and whether any lies between."""
    pixels, body = grey.reshape(-1), out.reshape(-1)
    low = high = pixels[0]
    for i in range(len(pixels)):
        low, high = min(low, pixels[i]), max(high, pixels[i])
    middle = grey.dtype.type((float(low) + float(high)) / 2)
    rim = np.concatenate((grey[0], grey[-1], grey[:, 0], grey[:, -1]))
    dark_on_light, blurred = 2 * np.sum(rim > middle) > len(rim), False
    for i in range(len(pixels)):
        body[i] = (pixels[i] > middle) != dark_on_light
        blurred |= (pixels[i] != low) & (pixels[i] != high)
    return float(low), float(high), blurred
