"""Beyond Kovač & Peer: fitting both whole legs to the outline.

The paper fits each shin alone, and extends that line upwards to find the knee. A small error in a
shin's slope then moves the knee a long way, often out of the body, and the knee's angle counts the
error twice. Here a thigh and a shin are two tapering rods, joined at the knee, and the angles of all
four rods are chosen together so that the rods' edges lie on the outline.

Points are complex numbers ``down + i * forwards``, from the hip and in body heights, so a bone at
the angle a points along ``exp(i a)``. A pose is four angles in radians: two thighs, then two shins.
"""

import numpy as np

from gaitcore.compiling import compiled
from gaitcore.walk import Floats

BONE = 0.2455  # the length of a thigh or a shin
RADII = (0.06, 0.04, 0.03)  # a first guess of the leg's half width at the hip, knee and ankle
TOLERANCE = 0.012  # a point much further than this from the rods is an outlier, such as a hand
DAMPING = 0.3  # keeps each step short. This and the next two count in points of the outline.
# Two priors on the knee's angle. One settles a leg that is hidden behind the other. The other
# resists a backward bend, which loose trousers suggest when the leg is straight.
USUAL_KNEE, PULL_TO_USUAL, PULL_TO_STRAIGHT = np.radians(30), 0.045, 0.6
KNEES = np.array([[1.0, 0, -1, 0], [0, 1, 0, -1]])  # a knee's angle is thigh minus shin


def fit_legs(outline: np.ndarray, start: Floats) -> Floats:
    """Return each frame's best pose, of shape (frames, 4), with the front leg first.

    Args:
        outline: Points on the legs' outline, of shape (frames, points). NaN is no point.
        start: A rough pose for each frame, with no NaN.
    """
    poses, radii = start, np.array(RADII)
    for tolerance in np.linspace(2, 1, 5) * TOLERANCE:
        poses, radii = _step(outline, poses, radii, tolerance)

    # Those steps lead to the nearest good pose, which need not be the best. So we also start from
    # knees that have crossed before the feet do, and from the frames before and after.
    for other in (_crossed(poses), np.roll(poses, 1, axis=0), np.roll(poses, -1, axis=0)):
        for tolerance in np.linspace(2, 1, 3) * TOLERANCE:
            other = _step(outline, other, radii, tolerance)[0]
        better = _cost(outline, other, radii) < _cost(outline, poses, radii)
        poses = np.where(better[:, None], other, poses)

    ankles = np.sin(poses[:, :2]) + np.sin(poses[:, 2:])
    return np.where(ankles[:, :1] >= ankles[:, 1:], poses, poses[:, [1, 0, 3, 2]])


def with_thighs(poses: Floats, thighs: Floats) -> Floats:
    """Give the poses other thighs, and turn each shin so that it still points at its ankle."""
    ankles = np.exp(1j * poses[:, :2]) + np.exp(1j * poses[:, 2:])
    return np.hstack([thighs, np.angle(ankles - np.exp(1j * thighs))])


def _crossed(poses: Floats) -> Floats:
    return with_thighs(poses, poses[:, :2].mean(axis=1, keepdims=True) + np.array([-0.1, 0.1]))


def _cost(outline: np.ndarray, poses: Floats, radii: Floats) -> Floats:
    """Return the Geman-McClure loss, which is about the number of points that the rods miss."""
    misses = _linearise(outline, poses, radii)[0]
    on_feet = np.sum(misses == 0, axis=1)  # a pose must not gain by calling a point a foot
    return np.sum(misses**2 / (misses**2 + TOLERANCE**2), axis=1) + on_feet / 2


def _step(
    outline: np.ndarray, poses: Floats, radii: Floats, tolerance: float
) -> tuple[Floats, Floats]:
    """Improve the poses, and the radii that all frames share, by one Gauss-Newton step."""
    misses, by_pose, by_radii = _linearise(outline, poses, radii)
    weights = 1 / (1 + (misses / tolerance) ** 2) ** 2

    rows = by_radii.reshape(-1, 3)
    weighted = rows.T * weights.ravel()
    radii = radii + np.linalg.solve(weighted @ rows + np.eye(3), weighted @ misses.ravel())

    knees = poses @ KNEES.T
    backwards = PULL_TO_STRAIGHT * (knees < 0)
    pull = (PULL_TO_USUAL * (USUAL_KNEE - knees) - backwards * knees) @ KNEES
    stiffness = KNEES.T * (PULL_TO_USUAL + backwards)[:, None] @ KNEES + DAMPING * np.eye(4)
    weighted = by_pose.mT * weights[:, None]
    turn = np.linalg.solve(
        weighted @ by_pose + stiffness, weighted @ misses[..., None] / BONE + pull[..., None]
    )
    return poses + turn[..., 0], radii


@compiled
def _linearise(outline: np.ndarray, poses: Floats, radii: Floats) -> tuple[Floats, Floats, Floats]:
    """Return how far each point lies outside its nearest rod, and how that rod's edge can move.

    The second array is the edge's movement for a turn of each bone, in bone lengths a radian. The
    third is its movement for a change of each radius. All are 0 for a point that does not count.
    """
    frames, points = outline.shape
    misses = np.zeros((frames, points))
    by_pose, by_radii = np.zeros((frames, points, 4)), np.zeros((frames, points, 3))
    for f in range(frames):
        bones = np.exp(1j * poses[f])
        for p in range(points):
            nearest, miss, along, side = -1, np.inf, 0.0, 0.0
            for b in range(4):
                top = BONE * bones[b - 2] if b >= 2 else 0j
                seen = (outline[f, p] - top) * bones[b].conjugate()  # as if the bone hung down
                part = min(max(seen.real / BONE, 0), 1)
                radius = (1 - part) * radii[b // 2] + part * radii[b // 2 + 1]
                distance = np.sqrt((seen.real - part * BONE) ** 2 + seen.imag**2)
                if distance - radius < miss:
                    nearest, miss, along, side = b, distance - radius, part, np.sign(seen.imag)
            if nearest < 0 or (nearest >= 2 and along == 1):  # no point, or one on the foot
                continue
            misses[f, p], by_pose[f, p, nearest] = miss, side * along
            by_radii[f, p, nearest // 2], by_radii[f, p, nearest // 2 + 1] = 1 - along, along
            if nearest >= 2:  # turning a thigh carries its shin along
                by_pose[f, p, nearest - 2] = (
                    side * (bones[nearest - 2] * bones[nearest].conjugate()).real
                )
    return misses, by_pose, by_radii
