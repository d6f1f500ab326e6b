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
from gaitcore.errors import UnusableWalk, naming
from gaitcore.silhouettes import clean
from gaitcore.sources.files import File
from gaitcore.sources.frames import are_silhouettes, files_of
from gaitcore.sources.video.footage import open_stream, read_footage

SHOWN = 8


def inspect_clip(
    path: str | os.PathLike, *, subtractor: str = "median"
) -> tuple[Figure, list[str]]:
    """Draw every stage for a clip's longest pass, on one sheet.

    Args:
        path: A video, or a folder of frames.
        subtractor: ``"median"`` or ``"mog2"``; see `foreground`.

    Returns:
        The sheet, and the findings that are written on it.

    Raises:
        UnusableWalk: If the clip has no usable pass.
    """
    files = files_of(path)
    try:
        footage = read_footage(files, subtractor)
        raw = max(footage, key=len)
        walk = check_side_view(clean(raw))
    except UnusableWalk as error:
        raise UnusableWalk(naming(str(path), str(error))) from error

    findings = [
        f"passes found: {len(footage)}; the longest is shown, with {len(walk)} usable frames",
        *footage.notes,
    ]
    findings += [
        f"frames dropped, {reason}: {count}"
        for reason, count in natsorted(Counter(walk.dropped.values()).items())
    ]
    try:
        analysis = analyse(walk)
        period = analysis.timing.period
        rate = (
            f"{120 * walk.fps / period:.0f} steps a minute"
            if walk.fps and isinstance(files, File)
            else "the frame rate is unknown"
        )
        findings.append(f"cadence: {rate}; a cycle takes {period:.1f} frames")
    except UnusableWalk as error:
        analysis = None
        findings.append(f"no cadence: {error}")

    stop = min(len(walk), round(analysis.timing.period)) if analysis else len(walk)
    picks = [(len(walk) - stop) // 2 + i * stop // SHOWN for i in range(SHOWN)]
    times = walk.times[picks].tolist()
    pictures = dict(zip(raw.times.tolist(), raw.masks, strict=True))
    if not are_silhouettes(files):
        so_far = takewhile(lambda frame: frame[0] <= times[-1], open_stream(files).frames)
        pictures |= {time: picture for time, picture in so_far if time in times}
    title = Path(path).name + (" (simulated)" if walk.simulated else "")
    sheet = clip_sheet(title, [pictures[time] for time in times], walk, picks, analysis, findings)
    return sheet, findings
