"""A gallery folder: ``<person>/<clip>``."""

import os
from itertools import takewhile

from natsort import natsorted

from gaitcore.errors import GaitError
from gaitcore.sources.folders import Folder, scan_clips


def gallery_clips(path: str | os.PathLike) -> tuple[list[tuple[str, Folder]], list[str]]:
    """Return each clip with its person's name, and a line for everything that had to be left out."""
    found = list(scan_clips(path))
    problems = [str(each) for each in found if isinstance(each, GaitError)]
    clips = [each for each in found if isinstance(each, Folder) and each.files]

    # People are at the first level at which the paths differ, so wrapping folders do no harm.
    levels = zip(*(clip.parts for clip in clips), strict=False)
    level = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    if level > 1 and all(len(clip.parts) <= level + 1 for clip in clips):
        level -= 1  # these are one person's clips, not several people

    named = []
    for clip in natsorted(clips, key=lambda clip: clip.parts):
        if len(clip.parts) > level + bool(clip.clips):
            named.append((clip.parts[level], clip))
        else:
            problems.append(f"{clip.where}: not in a folder named after a person")
    return named, problems
