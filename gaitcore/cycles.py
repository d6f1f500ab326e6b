"""Image moments and the rhythm of a walk. Both methods find their period here."""

import numpy as np

from gaitcore.errors import UnusableWalk
from gaitcore.silhouettes import normalise
from gaitcore.walk import Floats, Integers, Masks, Walk, as_stack

MIN_STEP_FRAMES = 3
MIN_SWING = 0.04  # the swing of the legs' spread, in heights: up to 0.03 head-on, 0.05 at 2 km/h
MIN_RHYTHM = 0.3  # the share of a signal's variance that the steps must explain


def moments(masks: Masks) -> dict[str, Floats]:
    """Return each frame's ``mass``, centre of mass (``x``, ``y``) and ``spread`` about x.

    Kovač & Peer (2014), equations 5 and 6, in pixels. The spread is a standard deviation. An empty
    frame has no centre and no spread, and gets NaN.
    """
    masks = as_stack(masks)
    by_column, by_row = (masks.sum(axis, np.min_scalar_type(masks.shape[axis])) for axis in (1, 2))
    columns, rows = np.arange(masks.shape[2]), np.arange(masks.shape[1])
    m00 = by_row.sum(axis=1, dtype=float)
    mass = np.where(m00 > 0, m00, np.nan)
    x, y = by_column @ columns / mass, by_row @ rows / mass
    mu20 = np.sum(by_column * (columns - x[:, None]) ** 2, axis=1)
    return {"mass": m00, "x": x, "y": y, "spread": np.sqrt(mu20 / mass)}


def leg_spread(masks: Masks) -> Floats:
    """Return how far apart the legs are in each normalised frame. It peaks once a step."""
    masks = as_stack(masks)
    return np.nan_to_num(moments(masks[:, round(0.65 * masks.shape[1]) :])["spread"])


def spectrum(signal: Floats, times: Integers) -> tuple[Floats, Floats]:
    """Return frequencies, in cycles a frame, and the signal's DFT amplitude at each.

    Gaps are bridged and the trend is removed. Padding with zeros samples the spectrum finely.
    """
    every = np.arange(times[-1] - times[0] + 1)
    even = np.interp(every, times - times[0], signal)
    even -= np.polyval(np.polyfit(every, even, 1), every)
    length = 16 * len(every)
    return np.fft.rfftfreq(length), 2 * np.abs(np.fft.rfft(even, length)) / len(every)


def step_period(signal: Floats, times: Integers) -> float:
    """Return the frames that one step takes, from a signal that peaks once a step.

    Kovač & Peer (2014), section 3.1.1. The highest peak of the DFT gives the step frequency.

    Raises:
        UnusableWalk: If the signal has no rhythm, or lasts less than about a step and a third.

    Notes:
        With only a few steps the DFT's peak is pulled aside by its mirror image and by the trend.
        So we refine it, to the frequency at which a wave and its overtone fit the signal best.

    Examples:
        >>> times = np.arange(40)
        >>> round(step_period(np.cos(2 * np.pi * times / 13.4), times), 1)
        13.4
    """
    span = times[-1] - times[0] + 1
    frequencies, amplitudes = spectrum(signal, times)
    possible = (frequencies >= 1 / span) & (frequencies <= 1 / MIN_STEP_FRAMES)
    if possible.any() and np.ptp(signal) > 0:
        nearby = frequencies[possible][amplitudes[possible].argmax()]
        nearby = nearby + np.linspace(-0.3, 0.3, 61) / span
        angles = 2 * np.pi * nearby[:, None] * (times - times[0])
        trend = np.broadcast_to((times - times.mean()) / span, angles.shape)
        waves = [f(n * angles) for n in (1, 2) for f in (np.cos, np.sin)]
        basis = np.stack([np.ones_like(angles), trend, *waves], axis=1)
        gram = basis @ basis.mT + 1e-9 * np.eye(6)
        fitted = (np.linalg.solve(gram, basis @ signal[:, None]).mT @ basis)[:, 0]
        errors = np.var(fitted - signal, axis=1)
        untrended = np.var(signal - np.polyval(np.polyfit(trend[0], signal, 1), trend[0]))
        best = errors.argmin()
        if errors[best] < (1 - MIN_RHYTHM) * untrended and nearby[best] * span >= 4 / 3:
            return float(1 / nearby[best])
    raise UnusableWalk(f"no regular steps in its {span} frames")


def gait_period(walk: Walk) -> float:
    """Return the frames that one gait cycle, two steps, takes in a normalised walk.

    Raises:
        UnusableWalk: If no regular steps are found.
    """
    return 2 * step_period(leg_spread(walk.masks), walk.times)


def check_side_view(walk: Walk) -> Walk:
    """Return a cleaned walk if its legs open and close, as they do when seen from the side.

    Raises:
        UnusableWalk: If they do not.
    """
    spread = leg_spread(normalise(walk, height=64, width=96).masks) / 64
    if np.ptp(np.percentile(spread, [5, 95])) < MIN_SWING:
        raise UnusableWalk(
            "the legs hardly open and close: a front view, or standing still, will not do"
        )
    return walk


def cycle_weights(walk: Walk) -> Floats:
    """Weigh a normalised walk's frames so that together they make one whole gait cycle.

    A walk of 1.5 cycles shows half of the poses twice, and those frames get half the weight. So an
    average covers whole cycles, and no frame is thrown away. A walk shorter than a cycle is
    balanced over a step, and one with no rhythm is weighted evenly. The weights sum to 1.
    """
    try:
        period = gait_period(walk)
    except UnusableWalk:
        return np.full(len(walk), 1 / len(walk))
    elapsed = walk.times - walk.times[0]
    if period > elapsed[-1] + 1:
        period /= 2
    # Count the frames at each phase, a frame away counting nothing, on three turns of the circle.
    phases = elapsed % period
    turns = np.sort(np.concatenate([phases - period, phases, phases + period]))
    near = np.searchsorted(turns, phases[:, None] + [-1, 1])
    crowding = [np.sum(1 - np.abs(turns[a:b] - p)) for (a, b), p in zip(near, phases, strict=True)]
    weights = 1 / np.array(crowding)
    return weights / weights.sum()
