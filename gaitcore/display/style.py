"""The look of every figure: colours that survive colour blindness, and a figure maker."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

# Okabe and Ito's palette
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#555555")
BLUE, ORANGE, GREEN, PINK, SKY, RED, GREY = COLOURS
MARKERS = "osD^v<>"


def panels(
    rows: int = 1, columns: int = 1, *, size: tuple[float, float] = (8, 3.2), **options: Any
) -> tuple[Figure, Any]:
    """Return a figure and its axes, as ``plt.subplots`` does, but with no global state."""
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots(rows, columns, **options)
    for ax in np.ravel(axes):
        ax.set_prop_cycle(color=COLOURS)
        ax.spines[["top", "right"]].set_visible(False)
    return figure, axes
