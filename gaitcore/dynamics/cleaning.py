"""Mending signals, and cutting them into cycles: Kovač & Peer (2014), section 3.2.

Signals run along the last axis, and NaN marks what is missing.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gaitcore.walk import Floats

POINTS = 100  # to a cycle
LEFTOVER = 0.2  # the share of a cycle, at either end of a walk, that is worth a cycle of its own


def remove_spikes(signals: Floats, *, window: int = 7, alpha: float = 3.0) -> Floats:
    """Set to NaN what lies over `alpha` local deviations from the moving median: equation 7.

    Args:
        signals: With no NaN, but for signals that are missing altogether.
        window: An odd number of frames.
        alpha: The size of a spike.

    Notes:
        Where a signal is flat, the local deviation is zero and every ripple would be a spike. So
        it never counts as less than a tenth of the whole signal's.

    Examples:
        >>> remove_spikes(np.array([0.0, 1, 2, 3, 40, 5, 6, 7, 8]))
        array([ 0.,  1.,  2.,  3., nan,  5.,  6.,  7.,  8.])
    """

    def median(values: Floats) -> Floats:
        return np.sort(values, axis=-1)[..., values.shape[-1] // 2, None]

    half = window // 2
    padded = np.pad(signals, [(0, 0)] * (signals.ndim - 1) + [(half, half)], "reflect")
    windows = sliding_window_view(padded, 2 * half + 1, axis=-1)
    local = median(windows)
    deviation = median(np.abs(windows - local))[..., 0]
    floor = 0.1 * median(np.abs(signals - median(signals)))
    spike = np.abs(signals - local[..., 0]) > alpha * 1.4826 * np.maximum(deviation, floor)
    return np.where(spike, np.nan, signals)


def fill_gaps(signals: Floats) -> Floats:
    """Bridge each gap with a cubic that meets the signal's value and slope on both sides.

    A gap at either end holds the nearest value. A signal with no value at all stays NaN.
    """
    length = signals.shape[-1]
    rows, index = signals.reshape(-1, length), np.arange(length)
    known = np.isfinite(rows)
    last = np.maximum.accumulate(np.where(known, index, -1), axis=1)
    following = np.minimum.accumulate(np.where(known, index, length)[:, ::-1], axis=1)[:, ::-1]
    row, at = np.nonzero(~known & known.any(axis=1, keepdims=True))
    a, b = last[row, at], following[row, at]
    a, b = np.where(a < 0, b, a), np.where(b == length, a, b)
    gap = np.maximum(b - a, 1)

    def slope(start: np.ndarray, stop: np.ndarray) -> Floats:
        """Take the slope across a gap's edge from the points on either side, so it stays tame."""
        return (rows[row, stop] - rows[row, start]) / np.maximum(stop - start, 1) * (b - a)

    before, after = last[row, (a - 1).clip(0)], following[row, (b + 1).clip(max=length - 1)]
    leaving = slope(np.where(before < 0, a, before), b)
    arriving = slope(a, np.where(after == length, b, after))
    s, rise = ((at - a) / gap).clip(0, 1), rows[row, b] - rows[row, a]
    filled = rows.copy()
    filled[row, at] = (
        rows[row, a] + s * rise + s * (1 - s) * ((1 - s) * (leaving - rise) - s * (arriving - rise))
    )
    return filled.reshape(signals.shape)


def close_cycle(cycle: Floats) -> Floats:
    """Tilt a cycle so that it ends where it began, keeping its mean: equation 8."""
    return cycle - (cycle[..., -1:] - cycle[..., :1]) * np.linspace(-0.5, 0.5, cycle.shape[-1])


def slice_cycles(signals: Floats, starts: Floats) -> Floats:
    """Cut signals into closed cycles of 100 points: (cycles, signals, points).

    Args:
        signals: Of shape (signals, frames), with no frame left out.
        starts: The cycles' starts, in frames, from before the first frame to after the last.

    Notes:
        Short walks may hold no two starts at all. So the part before the first start, and the part
        after the last, are each completed from the frames next to them, and turned so that they too
        begin at a start.
    """
    frames = np.arange(signals.shape[1])
    count = np.arange(len(starts))
    first, last = np.interp(frames[[0, -1]], starts, count)
    begins = list(np.arange(np.ceil(first), last - 1))
    if not begins or begins[0] - first > LEFTOVER:
        begins.insert(0, first)
    if last - 1 - begins[-1] > LEFTOVER:
        begins.append(last - 1)

    cycles = []
    for begin in np.round(np.array(begins) * POINTS).astype(int):
        phases = (begin + np.arange(POINTS + 1)) / POINTS
        times = np.interp(phases, count, starts).clip(0, frames[-1])
        low = np.minimum(times.astype(int), frames[-1] - 1)
        cycle = signals[:, low] + (times - low) * (signals[:, low + 1] - signals[:, low])
        cycles.append(np.roll(close_cycle(cycle)[:, :-1], begin, axis=1))
    return np.array(cycles)
