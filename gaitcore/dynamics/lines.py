"""Straight lines through one point a row, as ``x = offset + slope * y``.

Rows without a point hold NaN, and a frame with fewer than three points gets a line of NaN.
"""

import math

import numpy as np

from gaitcore.compiling import compiled
from gaitcore.walk import Floats

MIN_POINTS = 3
ANGLES = np.radians(np.arange(-68, 69, 4.0))  # from the vertical


def least_squares_lines(points: Floats, rows: Floats) -> Floats:
    """Fit each frame's points, of shape (frames, rows), and return (offset, slope) for each."""
    seen = np.isfinite(points)
    count = np.where(seen.sum(axis=1) >= MIN_POINTS, seen.sum(axis=1), np.nan)
    x = np.where(seen, points, 0)
    mean_x, mean_y = x.sum(axis=1) / count, seen @ rows / count
    slope = (x @ rows / count - mean_x * mean_y) / (seen @ rows**2 / count - mean_y**2)
    return np.column_stack([mean_x - slope * mean_y, slope])


def hough_lines(points: Floats, rows: Floats, tolerance: float = 1.5) -> Floats:
    """Fit as `least_squares_lines` does, but to the line that most points vote for.

    A hand or a hole moves a few points a long way, which drags a least-squares line and leaves
    this one alone. The winning cell is coarse, so its voters then settle the line between them.

    Args:
        points: The x of each row's point, of shape (frames, rows).
        rows: The y of each row.
        tolerance: The width of the accumulator's cells, in pixels.

    Examples:
        >>> points = np.array([[0.0, 1, 2, 3, 30, 5, 6]])
        >>> hough_lines(points, np.arange(7.0)).round(6) + 0
        array([[0., 1.]])
    """
    voters = _vote(np.ascontiguousarray(points, float), rows - rows.mean(), ANGLES, tolerance)
    return least_squares_lines(voters, rows)


@compiled
def _vote(points: Floats, rows: Floats, angles: Floats, cell: float) -> Floats:
    """Return the points that lie on each frame's winning line, and NaN for the others."""
    voters = np.full(points.shape, np.nan)
    across, down = np.cos(angles) / cell, np.sin(angles) / cell
    for frame in range(len(points)):
        seen = np.flatnonzero(np.isfinite(points[frame]))
        if len(seen) == 0:
            continue
        x, y = points[frame][seen], rows[seen]
        x = x - x.mean()
        middle = int((np.abs(x).max() + np.abs(y).max()) / cell) + 2
        votes = np.zeros((len(angles), 2 * middle + 1))
        for i in range(len(x)):
            for a in range(len(angles)):  # a vote is shared between the two nearest cells
                place = middle + x[i] * across[a] - y[i] * down[a]
                low = math.floor(place)
                votes[a, low] += 1 - (place - low) ** 2
                votes[a, low + 1] += 1 - (low + 1 - place) ** 2
        a, best = divmod(int(votes.argmax()), votes.shape[1])
        for i in range(len(x)):
            if abs(middle + x[i] * across[a] - y[i] * down[a] - best) <= 1.25:
                voters[frame, seen[i]] = points[frame, seen[i]]
    return voters
