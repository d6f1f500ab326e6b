"""The mass and centre of mass of each part of the body: Kovač & Peer (2014), section 3."""

import numpy as np

from gaitcore.compiling import compiled
from gaitcore.dynamics.stick_figure import LEVELS, SHOE_TOP, StickFigure, band
from gaitcore.walk import Floats, Integers, Masks, as_stack

BANDS = {
    "head": (LEVELS["crown"], LEVELS["shoulder"]),
    "torso": (LEVELS["shoulder"], LEVELS["waist"]),
    "waist": (LEVELS["waist"], LEVELS["pelvis"]),
    "thighs": (LEVELS["pelvis"], LEVELS["knee"]),
    "shin": (LEVELS["knee"], SHOE_TOP),
    "foot": (SHOE_TOP, 0),
}
PAIRED = ("shin", "foot")


def part_moments(masks: Masks, figure: StickFigure) -> dict[str, Floats]:
    """Return the mass, x and y, in pixels, of the ``body`` and each part: (frames, 3) for each.

    Shins and feet, as in ``front_shin``, are divided by a line midway between the two legs. A part
    that is not in view has a mass of 0, and NaN for its centre.
    """
    masks = as_stack(masks)
    height, width = masks.shape[1:]
    knee, ankle = (
        (figure.joints[f"front_{j}"] + figure.joints[f"rear_{j}"]) / 2 for j in ("knee", "ankle")
    )
    way_down = (np.arange(height) - knee[:, 1:]) / (ankle - knee)[:, 1:]
    divide = np.nan_to_num(knee[:, :1] + way_down.clip(0, 1) * (ankle - knee)[:, :1], nan=width / 2)
    owner = np.empty(height, int)
    for i, levels in enumerate(BANDS.values()):
        owner[band(height, *levels)] = i
    sums = _sum_by_part(masks, owner, divide.round().clip(0, width).astype(int))

    parts = {"body": sums.sum(axis=(1, 2))}
    for name, (rear, front) in zip(BANDS, sums.transpose(1, 2, 0, 3), strict=True):
        if name in PAIRED:
            parts |= {f"front_{name}": front, f"rear_{name}": rear}
        else:
            parts[name] = front + rear
    for part in parts.values():
        part[:, 1:] /= np.where(part[:, :1] > 0, part[:, :1], np.nan)
    return parts


@compiled
def _sum_by_part(masks: Masks, owner: Integers, divide: Integers) -> Floats:
    """Return M00, M10 and M01 (equation 5) by frame, band and side of the divide."""
    frames, rows, columns = masks.shape
    sums = np.zeros((frames, owner.max() + 1, 2, 3))
    for f in range(frames):
        for y in range(rows):
            for side, (start, stop) in enumerate(((0, divide[f, y]), (divide[f, y], columns))):
                run, mass, moment = masks[f, y, start:stop], 0, 0
                for x in range(len(run)):
                    mass += run[x]
                    moment += run[x] * x
                total = sums[f, owner[y], side]
                total[0] += mass
                total[1] += moment + mass * start
                total[2] += mass * y
    return sums
