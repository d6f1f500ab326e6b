"""When the steps fall, and which leg takes each: Kovač & Peer (2014), section 3.1."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gaitcore.cycles import step_period
from gaitcore.errors import UnusableWalk
from gaitcore.walk import Floats, Integers, Masks

FINE = 40  # samples to a step, for the cross-correlation


@dataclass(frozen=True)
class Timing:
    """The steps of a walk. Times are in frames, as in `Walk.times`.

    Attributes:
        period: The duration of a cycle, which is two steps.
        double_supports: When the legs are furthest apart. The list begins before the walk and
            ends after it, so that every frame lies within a cycle.
        near_leads: For each double support, whether the leg nearer the camera is in front.
        crossovers: When the legs pass each other, between each double support and the next.
    """

    period: float
    double_supports: Floats
    near_leads: Masks
    crossovers: Floats

    @property
    def starts(self) -> Floats:
        """The cycles' starts: the double supports with the near leg in front."""
        return self.double_supports[self.near_leads]

    def near_in_front(self, times: Integers) -> Masks:
        """Return whether the near leg is the front one, at each time."""
        return self.near_leads[np.searchsorted(self.crossovers, times)]


def find_timing(rhythm: Floats, front_foot_drop: Floats, times: Integers) -> Timing:
    """Find a walk's steps and cycles.

    Args:
        rhythm: A signal that peaks at double support, such as the mass.
        front_foot_drop: How far below the rear foot the front one is, in each frame. The camera
            looks down on the floor, so this is larger when the near leg is in front.
        times: The time of each frame.

    Raises:
        UnusableWalk: If the walk has no regular steps, or is shorter than a cycle.
    """
    step = step_period(rhythm, times)
    if (span := times[-1] - times[0] + 1) < 2 * step:
        raise UnusableWalk(
            f"no full gait cycle: it lasts {span} frames, and a cycle {2 * step:.0f}"
        )
    rhythm = rhythm - np.polyval(np.polyfit(times - times[0], rhythm, 1), times - times[0])
    marks = _same_moment_of_each_step(rhythm, times, step)
    if len(marks) > 3:
        step = float(np.mean(marks[2:] - marks[:-2]) / 2)
    marks = np.concatenate(
        [marks[0] - step * np.arange(6, 0, -1), marks, marks[-1] + step * np.arange(1, 7)]
    )

    # Lay the steps on top of each other, to find where in a step the signal peaks and dips.
    count = np.arange(len(marks))
    steps_taken = np.interp(times, marks, count)
    within = np.arange(FINE) / FINE
    waves = _waves(steps_taken, 3)
    shape = np.linalg.lstsq(waves, rhythm, rcond=1e-3)[0]
    typical = _waves(within, 3) @ shape
    high = np.maximum(typical - np.quantile(typical, 0.6), 0)  # the top is flat: take its middle
    peak = np.angle(high @ np.exp(2j * np.pi * within)) / (2 * np.pi) % 1
    dip = peak + (within[typical.argmin()] - peak) % 1

    # What a step adds to the foot's drop and the next one takes away is the near leg's doing.
    seen = np.isfinite(front_foot_drop)
    alternating = np.cos(np.pi * (steps_taken - peak))
    basis = np.column_stack([alternating, waves])[seen]
    even_is_near = np.linalg.lstsq(basis, front_foot_drop[seen], rcond=1e-3)[0][0] >= 0
    return Timing(
        2 * step,
        np.interp(count[:-2] + peak, count, marks),
        (count[:-2] % 2 == 0) == even_is_near,
        np.interp(count[:-3] + dip, count, marks),
    )


def _waves(turns: Floats, harmonics: int) -> Floats:
    """Return the columns 1, cos, sin, cos 2, sin 2, ... at the given numbers of turns."""
    angles = 2 * np.pi * turns
    waves = [f(n * angles) for n in range(1, harmonics + 1) for f in (np.cos, np.sin)]
    return np.column_stack([np.ones_like(angles), *waves])


def _same_moment_of_each_step(rhythm: Floats, times: Integers, step: float) -> Floats:
    """Cut one step from the middle of the signal, and find it again in every other step."""
    fine_times = np.arange(times[0], times[-1], step / FINE)
    windows = sliding_window_view(np.interp(fine_times, times, rhythm), FINE)
    windows = windows - windows.mean(axis=1, keepdims=True)
    middle = len(windows) // 2
    match = windows @ windows[middle] / (np.linalg.norm(windows, axis=1) + 1e-9)
    found, slack = [middle], FINE // 6
    for way in (1, -1):
        at = middle
        while slack <= (expected := at + way * FINE) < len(match) - slack:
            at = expected - slack + int(match[expected - slack : expected + slack + 1].argmax())
            found.append(at)
    return fine_times[np.sort(found)]
