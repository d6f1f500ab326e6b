"""A stick figure for each silhouette: Kovač & Peer (2014), section 2.

Masks are normalised, and face right. Positions are (x, y) in pixels, with y downwards. One frame
cannot tell left from right, so the legs are ``front`` and ``rear``. What is hidden is NaN.
"""

from dataclasses import dataclass

import numpy as np

from gaitcore.compiling import compiled
from gaitcore.dynamics.cleaning import fill_gaps
from gaitcore.dynamics.legs import RADII, fit_legs, with_thighs
from gaitcore.dynamics.lines import MIN_POINTS, hough_lines, least_squares_lines
from gaitcore.errors import GaitError
from gaitcore.walk import Floats, Masks, as_stack

# Heights above the floor, as shares of the body's.
LEVELS = {
    "crown": 1.0,
    "neck": 0.870,
    "shoulder": 0.818,
    "waist": 0.530,
    "pelvis": 0.480,
    "knee": 0.285,
    "ankle": 0.039,
}
THIGH, SHIN = LEVELS["waist"] - LEVELS["knee"], LEVELS["knee"] - LEVELS["ankle"]
SHOE_TOP = 0.09  # shins are fitted above this, where a foot cannot pull them aside
HIP_BAND = (0.64, 0.46)
LEG_BAND = (0.42, 0.06)  # below the hands, and above the soles
KNEE_BAND = (0.33, 0.26)
MAX_OVERSTRETCH = 30  # degrees; a knee bent further the wrong way is a failed fit


def band(height: int, top: float, bottom: float) -> slice:
    """Return the rows between two heights, which are shares of the body's height."""
    return slice(round(height * (1 - top)), round(height * (1 - bottom)))


def row_edges(masks: Masks) -> Floats:
    """Return where each row of the body starts, pauses, resumes and ends: (4, frames, rows).

    The pause is the row's widest gap. It is NaN if there is none, as is all of an empty row.
    """
    return _row_edges(as_stack(masks))


@compiled
def _row_edges(masks: Masks) -> Floats:
    frames, rows, columns = masks.shape
    edges = np.full((4, frames, rows), np.nan)
    for f in range(frames):
        for y in range(rows):
            row, first, last, widest = masks[f, y], 0, columns - 1, 1
            while first < columns and not row[first]:
                first += 1
            if first == columns:
                continue
            while not row[last]:
                last -= 1
            edges[0, f, y], edges[3, f, y] = first - 0.5, last + 0.5
            previous = first
            for x in range(first + 1, last + 1):
                if row[x]:
                    if x - previous > widest:
                        widest = x - previous
                        edges[1, f, y], edges[2, f, y] = previous + 0.5, x - 0.5
                    previous = x
    return edges


@dataclass(frozen=True)
class StickFigure:
    """The stick figure in every frame of a walk.

    Attributes:
        joints: (x, y) of the ``crown``, ``neck``, ``shoulder`` and ``hip``, and of the ``knee`` and
            ``ankle`` of each leg, as in ``front_knee``.
        angles: Degrees from the vertical of the ``head``, ``neck`` and ``torso``, and of the
            ``thigh`` and ``shin`` of each leg. Positive is forwards.
        double_support: Whether the shins are apart, and so were fitted through their middles.
    """

    joints: dict[str, Floats]
    angles: dict[str, Floats]
    double_support: Masks


def stick_figure(masks: Masks, *, fit: str = "hough", refine: bool = True) -> StickFigure:
    """Fit a stick figure to each normalised silhouette.

    1. Cut the body into bands at the usual heights of the joints.
    2. Fit a line through the middles of each band's rows.
    3. Shins that are apart get a line through the middle of each. Shins that overlap get one along
       each edge, moved inwards by half a shin's width.
    4. Each thigh runs from the hip, in the middle of the waist, to its shin.
    5. Refine both legs against their whole outline. This step is ours; see `fit_legs`.

    Args:
        masks: Of shape (frames, rows, columns).
        fit: ``"hough"``, as in the paper, or ``"least-squares"``.
        refine: Whether to take step 5. Without it, this is the paper's stick figure.
    """
    fits = {"hough": hough_lines, "least-squares": least_squares_lines}
    if fit not in fits:
        raise GaitError(f"fit must be hough or least-squares, not {fit!r}")
    masks = as_stack(masks)
    height = masks.shape[1]
    y = np.arange(height, dtype=float)
    row = {name: height * (1 - level) - 0.5 for name, level in LEVELS.items()}
    start, pause, resume, end = edges = row_edges(masks)

    def line(points: Floats, top: float, bottom: float) -> Floats:
        rows = band(height, top, bottom)
        return fits[fit](points[:, rows], y[rows]).T

    def on(line: Floats, at: Floats | float) -> Floats:
        return np.column_stack(np.broadcast_arrays(line[0] + line[1] * at, at))

    parts = {
        "head": ("crown", "neck"),
        "neck": ("neck", "shoulder"),
        "torso": ("shoulder", "pelvis"),
    }
    upper = {part: line((start + end) / 2, LEVELS[a], LEVELS[b]) for part, (a, b) in parts.items()}
    angles = {part: -np.degrees(np.arctan(slope)) for part, (_, slope) in upper.items()}
    solid = masks[:, band(height, *HIP_BAND)].mean(axis=1) ** 4  # so a passing hand hardly counts
    waist = (
        solid @ np.arange(masks.shape[2]) / np.where(solid.any(axis=1), solid.sum(axis=1), np.nan)
    )
    hip = np.column_stack([waist, np.full(len(masks), row["waist"])])
    joints = {
        "crown": on(upper["head"], row["crown"]),
        "neck": on(upper["head"], row["neck"]),
        "shoulder": on(upper["torso"], row["shoulder"]),
        "hip": hip,
    }

    shins = band(height, LEVELS["knee"], SHOE_TOP)
    apart = np.isfinite(pause[:, shins]).mean(axis=1) > 0.8
    widths = (end - resume)[apart, shins]
    half_width = 0.47 * np.nanmedian(widths) if apart.any() else 0.04 * height
    poses: Floats = np.empty((len(masks), 4))  # as in `fit_legs`
    for leg, (way, outer, inner) in enumerate([(1, end, resume), (-1, start, pause)]):
        shin = line(np.where(apart[:, None], (outer + inner) / 2, outer), LEVELS["knee"], SHOE_TOP)
        shin[0] -= ~apart * way * half_width * np.hypot(1, shin[1])
        knee = on(shin, row["knee"]) - hip  # a thigh that is swung out ends higher up the shin
        knee = on(shin, row["waist"] + THIGH * height * knee[:, 1] / np.hypot(*knee.T)) - hip
        poses[:, leg], poses[:, leg + 2] = np.arctan2(*knee.T), np.arctan(shin[1])
        poses[np.degrees(poses[:, leg + 2] - poses[:, leg]) > MAX_OVERSTRETCH, leg::2] = np.nan
    if refine:
        poses = _refined(poses, (edges - waist[:, None]) / height)

    for leg, name in enumerate(("front", "rear")):
        bones = angles[f"{name}_thigh"], angles[f"{name}_shin"] = np.degrees(poses[:, leg::2].T)
        to_knee, to_ankle = leg_bones(*bones)
        joints[f"{name}_knee"] = hip + height * to_knee
        joints[f"{name}_ankle"] = hip + height * to_ankle
    return StickFigure(joints, angles, apart)


def _refined(poses: Floats, edges: Floats) -> Floats:
    """Fit the legs, starting from the paper's poses. `edges` are from the hip, in body heights."""
    frames, height = edges.shape[1:]
    down = (np.arange(height) + 0.5) / height - (1 - LEVELS["waist"])
    outline = (down + 1j * edges)[:, :, band(height, *LEG_BAND)][:, :, ::2]
    outline = outline.swapaxes(0, 1).reshape(frames, -1)

    start = np.nan_to_num(fill_gaps(poses.T).T)
    at_knee = edges[:, :, band(height, *KNEE_BAND)]
    rearmost = np.fmin.reduce(at_knee[0], axis=1, keepdims=True, initial=np.nan) + RADII[1]
    foremost = np.fmax.reduce(at_knee[3], axis=1, keepdims=True, initial=np.nan) - RADII[1]
    inside = np.fmax(np.fmin(np.sin(start[:, :2]), foremost / THIGH), rearmost / THIGH)
    start = with_thighs(start, np.arcsin(inside.clip(-1, 1)))  # with both knees within the body

    shins_seen = np.isfinite(edges[0, :, band(height, LEVELS["knee"], SHOE_TOP)]).sum(axis=1)
    return np.where(shins_seen[:, None] >= MIN_POINTS, fit_legs(outline, start), np.nan)


def leg_bones(thigh_deg: Floats, shin_deg: Floats) -> tuple[Floats, Floats]:
    """Return the knee and the ankle as (x, y) from the hip, in body heights."""
    thigh, shin = np.radians(thigh_deg), np.radians(shin_deg)
    knee = THIGH * np.column_stack([np.sin(thigh), np.cos(thigh)])
    return knee, knee + SHIN * np.column_stack([np.sin(shin), np.cos(shin)])
