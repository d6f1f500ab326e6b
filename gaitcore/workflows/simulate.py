"""Writing a simulated data set to disk, in the real set's layout."""

import os
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, PngImagePlugin

from gaitcore.dataset import Clip, Dataset
from gaitcore.errors import GaitError
from gaitcore.paths import as_path
from gaitcore.sources.frames import SIMULATOR
from gaitcore.workflows.parallel import in_parallel

PATHS = {
    "tum-gaid": "{subject}/{sequence}/{frame:03}.png",
    "ou-isir-a": "TreadmillDatasetA/{subject}/{sequence}/{frame:08}.png",
}


def write_dataset(dataset: Dataset, folder: str | os.PathLike, *, jobs: int = -1) -> int:
    """Write a simulated cohort as PNG files, and return the number of frames.

    Every file says in its metadata that it is simulated, so results from it are labelled so. The
    files appear only when all are written.

    Args:
        dataset: From `simulate_dataset`.
        folder: A new or empty folder.
        jobs: The number of workers; -1 is one for each core.

    Raises:
        GaitError: If the folder holds anything. Nothing is ever overwritten.
    """
    folder = as_path(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.glob("[!.]*"))):
        raise GaitError(f"{folder}: already holds something; give a new or empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".unfinished-", dir=folder, ignore_cleanup_errors=True) as draft:
        job = partial(_write_clip, folder=Path(draft).absolute(), form=PATHS[dataset.name])
        frames = sum(in_parallel(job, dataset.clips, jobs))
        for entry in list(Path(draft).iterdir()):
            entry.rename(folder / entry.name)
    return frames


def _write_clip(clip: Clip, folder: Path, form: str) -> int:
    walk = clip.source.load()
    metadata = PngImagePlugin.PngInfo()
    if walk.simulated:
        metadata.add_text("Software", SIMULATOR)
    paths = [
        folder / form.format(subject=clip.subject, sequence=clip.sequence, frame=t + 1)
        for t in walk.times
    ]
    paths[0].parent.mkdir(parents=True)
    for path, mask in zip(paths, walk.masks, strict=True):
        Image.fromarray(mask * np.uint8(255)).save(path, pnginfo=metadata, compress_level=1)
    return len(walk)
