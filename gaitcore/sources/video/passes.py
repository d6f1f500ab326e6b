"""Cutting a person's track into passes: stretches of steady walking, seen from the side."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d, label, maximum_filter1d, minimum_filter1d

from gaitcore.silhouettes import MIN_FRAMES
from gaitcore.sources.video.tracks import OVERLAP, Track
from gaitcore.walk import Floats, Integers

MIN_PACE = 0.25  # heights a second across the picture; an ordinary walk is about 0.8
MIN_TRAVEL = 0.4  # heights
SURE_PACE, SURE_TRAVEL = 0.45, 1.5  # past either, it is the person who moves, and not the camera
MAX_APPROACH = 0.2  # how much a side-on walker may grow, as a share, for each height travelled
MIN_STRIDE = 0.05  # how much the legs' spread swings, in heights, within STRIDE_S
STRIDE_S = 1.0
GROUP_WIDTH = 0.75  # heights; one walker is this wide at most, and only for a moment


def split_into_passes(track: Track, fps: float, *, in_place: bool = False) -> list[Track]:
    """Return the stretches in which a track walks steadily, and side-on.

    Args:
        track: One person's sightings.
        fps: Frames a second.
        in_place: Whether striding on the spot counts too, as on a treadmill or before a camera that
            follows the walker. A background subtractor cannot see such a walker whole.
    """
    crossings = [at for at in _crossings(track, fps) if not _approaches(track, at)]
    if not in_place:
        return [_part(track, at) for at in crossings]

    # A short, slow drift may be the camera's doing, so it does not show which way the person walks.
    sure = [at for at in crossings if _is_travel(track, at, fps)]
    unsure = [at for at in crossings if not _is_travel(track, at, fps)]
    for at in _strides(track, fps):
        covered = [other for other in unsure if np.isin(other, at).any()]
        longest = len(at) >= 0.8 * sum(map(len, covered))
        free = not any(np.isin(other, at).any() for other in sure)
        if longest and free and not _approaches(track, at, allowed=0.12):
            unsure = [other for other in unsure if not np.isin(other, at).any()] + [at]
    passes = [_part(track, at) for at in sure]
    return passes + [replace(_part(track, at), centred=True) for at in unsure]


def _is_travel(track: Track, at: Integers, fps: float) -> bool:
    heights = np.ptp(_x(track)[at])
    return bool(heights > SURE_TRAVEL or heights * fps / len(at) > SURE_PACE)


def why_no_pass(tracks: list[Track], fps: float) -> str:
    """Say what we saw in a clip that has no pass."""
    if fps < 8:
        return f"{fps:.0f} frames a second are too few to follow a walk; film at 15 or more"
    if not tracks:
        return "nobody in view: nothing the size of a person moves"
    track = max(tracks, key=lambda track: track.height * len(track.sightings))
    overlaps = sum(why == OVERLAP for each in tracks for why in each.dropped.values())
    if overlaps > len(track.sightings) / 2 or is_wide(track):
        return "figures overlap, or are joined to their surroundings; film one person at a time"
    if _approaches(track, np.arange(len(track.sightings)), allowed=0.12):
        return "the figure grows or shrinks as it moves, as in a front view; film from the side"
    return "something moves, but nobody walks across the picture"


def is_wide(track: Track) -> bool:
    """Tell whether a figure is usually wider than one person can be."""
    return bool(np.median([s.box[2] / s.box[3] for s in track.sightings]) > GROUP_WIDTH)


def _part(track: Track, at: Integers) -> Track:
    others = {sighting.time: "slowing or turning" for sighting in track.sightings}
    for i in at:
        del others[track.sightings[i].time]
    return Track(track.shape, [track.sightings[i] for i in at], track.dropped | others)


def _x(track: Track) -> Floats:
    return np.array([sighting.x for sighting in track.sightings]) / track.height


def _crossings(track: Track, fps: float) -> Iterator[Integers]:
    """Yield the sightings of each stretch that moves one way at a steady pace."""
    times, x = np.array([sighting.time for sighting in track.sightings]), _x(track)
    steps = np.gradient(np.interp(np.arange(times[0], times[-1] + 1), times, x))
    pace = gaussian_filter1d(steps, 0.15 * fps)[times - times[0]] * fps
    slowest = min(MIN_PACE, 0.4 * np.quantile(np.abs(pace), 0.9))  # the second is for slow motion
    for way in (1, -1):
        stretches, count = label(way * pace > slowest)
        for stretch in range(1, count + 1):
            at = np.flatnonzero(stretches == stretch)
            at = at[way * pace[at] > 0.6 * np.median(way * pace[at])]  # not while turning
            if len(at) >= MIN_FRAMES and np.ptp(x[at]) > MIN_TRAVEL:
                yield at


def _strides(track: Track, fps: float) -> Iterator[Integers]:
    """Yield the sightings of each stretch in which the legs keep opening and closing."""
    spread = np.array([sighting.leg_spread for sighting in track.sightings])
    window = round(STRIDE_S * fps) + 1
    swing = maximum_filter1d(spread, window) - minimum_filter1d(spread, window)
    stretches, count = label(swing > MIN_STRIDE)
    for stretch in range(1, count + 1):
        at = np.flatnonzero(stretches == stretch)
        if len(at) >= max(MIN_FRAMES, window):
            yield at


def _approaches(track: Track, at: Integers, allowed: float = 0.03) -> bool:
    """Tell whether the figure's height changes too much for a side view."""
    heights, x = np.log([sighting.box[3] for sighting in track.sightings]), _x(track)
    early, late = np.array_split(at, 2)
    growth = abs(np.median(heights[late]) - np.median(heights[early]))
    return bool(growth >= allowed + MAX_APPROACH * abs(x[late].mean() - x[early].mean()))
