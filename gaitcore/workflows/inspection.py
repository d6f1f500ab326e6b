"""Looking at what the library sees in one clip."""

import os
from collections import Counter
from itertools import takewhile
from pathlib import Path

from matplotlib.figure import Figure
from natsort import natsorted

from gaitcore.cycles import check_side_view
from gaitcore.display.sheet import clip_sheet
from gaitcore.dynamics.signals import analyse
from gaitcore.errors import BadSilhouettes, UnusableWalk, naming
from gaitcore.quality import check_body
from gaitcore.silhouettes import clean
from gaitcore.sources.files import File
from gaitcore.sources.frames import are_silhouettes, files_of
from gaitcore.sources.video.footage import open_stream, read_footage
from gaitcore.walk import Walk

SHOWN = 8
CADENCES = (70, 220)  # steps a minute, from a very slow walk to a fast run


def inspect_clip(
    path: str | os.PathLike, *, subtractor: str | None = None
) -> tuple[Figure, list[str]]:
    """Draw every stage for a clip's longest pass, on one sheet.

    Args:
        path: A video, or a folder of frames.
        subtractor: As in `read_clip`.

    Returns:
        The sheet, and the findings that are written on it.

    Raises:
        UnusableWalk: If the clip has no usable pass.
    """
    files = files_of(path)
    try:
        footage = read_footage(files, subtractor)
        raw = max(footage, key=len)
        walk = clean(raw)
        if not (refusal := _bad_silhouettes(walk)):
            check_side_view(walk)
    except UnusableWalk as error:
        raise UnusableWalk(naming(str(path), str(error))) from error

    findings = [
        f"passes found: {len(footage)}; the longest is shown, with {len(walk)} usable frames",
        *footage.notes,
        *([str(footage.segmenter)] if footage.segmenter else []),
    ]
    findings += [
        f"frames dropped, {reason}: {count}"
        for reason, count in natsorted(Counter(walk.dropped.values()).items())
    ]
    try:
        analysis = analyse(walk)
        period = analysis.timing.period
        rate = _cadence(walk.fps if isinstance(files, File) else None, period)
        findings.append(f"cadence: {rate}; a cycle takes {period:.1f} frames")
    except UnusableWalk as error:
        analysis = None
        findings.append(f"no cadence: {error}")

    if refusal:
        findings[-1] = refusal
    stop = min(len(walk), round(analysis.timing.period)) if analysis else len(walk)
    picks = [(len(walk) - stop) // 2 + i * stop // SHOWN for i in range(SHOWN)]
    times = walk.times[picks].tolist()
    pictures = dict(zip(raw.times.tolist(), raw.masks, strict=True))
    if not are_silhouettes(files):
        so_far = takewhile(lambda frame: frame[0] <= times[-1], open_stream(files).frames)
        pictures |= {time: picture for time, picture in so_far if time in times}
    title = Path(path).name + (" (simulated)" if walk.simulated else "")
    sheet = clip_sheet(title, [pictures[time] for time in times], walk, picks, analysis, findings)
    if refusal:
        raise BadSilhouettes(naming(str(path), refusal), sheet)
    return sheet, findings


def _bad_silhouettes(walk: Walk) -> str:
    try:
        check_body(walk)
    except BadSilhouettes as error:
        return str(error)
    return ""


def _cadence(fps: float | None, period: float) -> str:
    if not fps:
        return "the frame rate is unknown"
    if CADENCES[0] <= (cadence := 120 * fps / period) <= CADENCES[1]:
        return f"{cadence:.0f} steps a minute"
    return f"unknown, as the steps are too {'slow' if cadence < CADENCES[0] else 'quick'} for real time"
