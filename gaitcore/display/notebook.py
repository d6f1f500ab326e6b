"""Pictures, animations and sliders for notebooks, which also work on the book's static website."""

import base64
import io
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from html import escape
from itertools import product
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

DPI = 88
MAX_PICTURES = 64  # the website holds a picture for every combination of a widget's values


def is_static() -> bool:
    """Tell whether the notebook is being run for the website, where there will be no kernel."""
    return bool(os.environ.get("GAITCORE_STATIC"))


@dataclass
class Shown:
    """A cell's output, in each form that a notebook viewer might want."""

    forms: dict[str, Any]
    alt: str

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        return self.forms | {"text/plain": self.alt}, {"image/png": {"alt": self.alt}}


def _render(figure: Figure) -> Image.Image:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="raw", dpi=DPI)
    width, height = (figure.get_size_inches() * DPI + 1e-8).astype(int)
    return Image.frombuffer("RGBA", (width, height), buffer.getvalue()).convert("RGB")


def _encode(image: Image.Image, form: str, **options: Any) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, form, **options)
    return buffer.getvalue()


def _png(image: Image.Image) -> str:
    return base64.b64encode(_encode(image, "png")).decode()


def _img(image: Image.Image, alt: str, attributes: str = "", **options: Any) -> str:
    data = base64.b64encode(_encode(image, "webp", quality=85, **options)).decode()
    return f'<img alt="{escape(alt)}" {attributes} src="data:image/webp;base64,{data}">'


def picture(figure: Figure, alt: str) -> Shown:
    """Show a figure, with words for those who cannot see it."""
    image = _render(figure)
    return Shown(
        {"image/png": _png(image)} | ({"text/html": _img(image, alt)} if is_static() else {}), alt
    )


def animate(frames: Iterable[np.ndarray | Figure], alt: str, fps: float = 15) -> Shown:
    """Show frames as a loop. Each is a mask, an RGB picture (bytes, or 0 to 1) or a figure."""

    def convert(frame: np.ndarray | Figure) -> Image.Image:
        if isinstance(frame, Figure):
            return _render(frame)
        if frame.dtype == bool:
            frame = 1 - 0.8 * frame
        if frame.dtype != np.uint8:
            frame = (255 * frame).astype(np.uint8)
        return Image.fromarray(frame).convert("RGB")

    first, *rest = map(convert, frames)
    loop = _img(
        first, alt, save_all=True, append_images=rest, duration=round(1000 / fps), loop=0, method=2
    )
    return Shown({"text/html": loop, "image/png": _png(first)}, alt)


def explore(draw: Callable[..., Figure], alt: str, **controls: Sequence[Any]) -> Shown:
    """Show a figure under sliders.

    With a kernel these are ipywidgets, and `draw` runs as they move. On the website they choose
    among pictures that were drawn when the book was built.

    Args:
        draw: Makes a figure from one keyword argument for each slider.
        alt: Words for those who cannot see the figure.
        controls: Each slider's values. It starts at the middle one.
    """
    values = {name: list(options) for name, options in controls.items()}
    labels = {
        name: [f"{v:g}" if isinstance(v, float) else str(v) for v in vs]
        for name, vs in values.items()
    }
    start = tuple(len(options) // 2 for options in values.values())

    @cache
    def image(places: tuple[int, ...]) -> Image.Image:
        return _render(
            draw(**{name: values[name][i] for name, i in zip(values, places, strict=True)})
        )

    forms = (
        _static_sliders(image, labels, start, alt)
        if is_static()
        else _live_sliders(image, labels, start)
    )
    return Shown(forms | {"image/png": _png(image(start))}, alt)


Pictures = Callable[[tuple[int, ...]], Image.Image]


def _live_sliders(
    image: Pictures, labels: dict[str, list[str]], start: tuple[int, ...]
) -> dict[str, Any]:
    import ipywidgets  # only notebooks need it, so it is not among the library's requirements

    sliders = [
        ipywidgets.SelectionSlider(
            options=options, index=place, description=name.replace("_", " "),
            style={"description_width": "initial"}, layout={"width": "26em"},
        )
        for (name, options), place in zip(labels.items(), start, strict=True)
    ]  # fmt: skip
    view = ipywidgets.Image(format="png", layout={"max_width": "100%", "align_self": "flex-start"})

    def update(_: Any = None) -> None:
        view.value = _encode(
            image(tuple(slider.index for slider in sliders)), "png", compress_level=1
        )

    for slider in sliders:
        slider.observe(update, "index")
    update()
    return dict(ipywidgets.VBox([*sliders, view])._repr_mimebundle_())


def _static_sliders(
    image: Pictures, labels: dict[str, list[str]], start: tuple[int, ...], alt: str
) -> dict[str, Any]:
    """Return range inputs over all the pictures. The book's ``explore.js`` connects them."""
    combinations = list(product(*(range(len(options)) for options in labels.values())))
    if len(combinations) > MAX_PICTURES:
        raise ValueError(f"{len(combinations)} pictures are too many for one widget")
    sliders = "".join(
        f'<label><span>{escape(name.replace("_", " "))}</span><input type="range" min="0" '
        f'max="{len(options) - 1}" value="{place}" data-labels="{escape("|".join(options))}" '
        f'autocomplete="off"><output>{escape(options[place])}</output></label>'
        for (name, options), place in zip(labels.items(), start, strict=True)
    )
    pictures = ""
    for at in combinations:
        attributes = f'data-at="{"-".join(map(str, at))}"' + ("" if at == start else " hidden")
        pictures += _img(image(at), alt, attributes, method=2)
    return {"text/html": f'<div class="explore">{sliders}{pictures}</div>'}
