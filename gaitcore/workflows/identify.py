"""Putting a name to a clip, from a folder of known people."""

import os
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from math import ceil
from typing import Any

import numpy as np

from gaitcore.errors import GaitError, naming
from gaitcore.matching.method import Description, Labelled, Method
from gaitcore.matching.table import make_method
from gaitcore.sources.gallery import gallery_clips
from gaitcore.walk import Floats
from gaitcore.workflows.describe import describe_passes

DEFAULT_METHOD = "ensemble"
MIN_PEOPLE = 6
FOLDS = 10


@dataclass
class Identification:
    """The answer for one clip.

    Attributes:
        clip: The clip's path.
        verdict: ``"match"``, ``"unknown"``, ``"undecided"`` (the evidence supports neither) or
            ``"unusable"``.
        reason: The grounds for the verdict, in words.
        person: The name, if the verdict is a match.
        candidates: Everybody in the gallery with their score, the likeliest first.
    """

    clip: str
    verdict: str
    reason: str
    person: str | None = None
    candidates: list[tuple[str, float]] = field(default_factory=list)

    def __str__(self) -> str:
        if self.verdict == "unusable":
            return self.reason
        nearest = ", ".join(f"{person} {score:.3f}" for person, score in self.candidates[:3])
        return f"{self.clip}: {self.person or self.verdict} ({self.reason}); nearest: {nearest}"

    def to_json(self) -> dict[str, Any]:
        """Return the answer as plain data."""
        candidates = [{"person": person, "score": score} for person, score in self.candidates]
        error = {"error": self.reason} if self.verdict == "unusable" else {}
        return vars(self) | {"candidates": candidates} | error


class Gallery:
    """The known people: a folder that holds ``<person>/<clip>``.

    A clip is a video, or a folder or archive of frames.

    Args:
        folder: The folder, or an archive of it.
        method: A method, or the name of one.
        jobs: The number of workers; -1 is one for each core.
        cached: Whether to read and write the cache of descriptions.

    Attributes:
        notes: The gallery's unusable clips, and what the method had to leave out.

    Raises:
        GaitError: If fewer than two people have a usable clip.
    """

    def __init__(
        self,
        folder: str | os.PathLike,
        method: Method | str = DEFAULT_METHOD,
        *,
        jobs: int = -1,
        cached: bool = True,
    ) -> None:
        self.method = make_method(method) if isinstance(method, str) else copy(method)
        self._describe = partial(describe_passes, method=self.method, jobs=jobs, cached=cached)
        clips, problems = gallery_clips(folder)
        self.notes = [f"unusable: {problem}" for problem in problems]
        self._walks: list[tuple[str, Description]] = []
        described = self._describe([c.files for _, c in clips])
        for (person, clip), passes in zip(clips, described, strict=True):
            if isinstance(passes, str):
                self.notes.append(f"unusable: {naming(clip.where, passes)}")
            else:
                self._walks += [(person, description) for description in passes]
        if len({person for person, _ in self._walks}) < 2:
            why = "".join(f"; {note}" for note in self.notes[:1])
            raise GaitError(
                f"{folder}: a gallery needs two people with a usable <person>/<clip>{why}"
            )
        self.notes += self.method.fit([], self._walks).notes_
        self._strangers = stranger_scores(self.method, self._walks)

    def identify(self, *clips: str | os.PathLike, far: float = 0.05) -> list[Identification]:
        """Rank the gallery's people for each clip, and name the first if the score is high enough.

        Args:
            clips: Videos, or folders of frames.
            far: The false-accept rate: the share of strangers who may be given a name.
        """
        if not 0 < far < 1:
            raise GaitError(f"far is a share, between 0 and 1, not {far}")
        names = [str(clip) for clip in clips]
        return [
            Identification(name, "unusable", naming(name, passes))
            if isinstance(passes, str)
            else self._judge(name, passes, far)
            for name, passes in zip(names, self._describe(names), strict=True)
        ]

    def _judge(self, clip: str, passes: list[Description], far: float) -> Identification:
        ranking, each = np.nan_to_num(self.method.both_scores(passes), nan=-1e9)
        scores, people = ranking.mean(axis=0), self.method.people_
        order = np.argsort(-scores, kind="stable")
        answer = partial(
            Identification, clip, candidates=[(people[i], float(scores[i])) for i in order]
        )
        needed = ceil(1 / far - 1e-9) - 1
        if len(self._strangers) < needed:
            return answer(
                "undecided",
                f"the gallery is too small to rule out a stranger: a false-accept rate of {far:g} "
                f"needs {MIN_PEOPLE} people and {needed} walks, preferably several each",
            )
        # A new stranger is as likely to land at any place among the known strangers' scores.
        threshold = np.sort(self._strangers)[-int(far * (len(self._strangers) + 1) + 1e-9)]
        named = {int(row.argmax()) for row in each if row.max() > threshold}
        if len(named) > 1 or scores[order[0]] == scores[order[1]]:
            return answer("undecided", "it matches more than one person")
        likeness = each[:, order[0]].mean()
        rule = f"likeness {likeness:.3f}; a false-accept rate of {far:g} needs over {threshold:.3f}"
        if likeness > threshold:
            return answer("match", rule, people[order[0]])
        return answer("unknown", rule)


def stranger_scores(method: Method, walks: Labelled) -> Floats:
    """Return the best score of each gallery walk when its person is taken out of the gallery.

    This is how strangers score. There are none to be had from a gallery so small that losing a
    person changes how the method works.
    """
    people = list(dict.fromkeys(person for person, _ in walks))
    if len(people) < MIN_PEOPLE:
        return np.empty(0)
    scores = [np.empty(0)]
    for fold in range(min(FOLDS, len(people))):
        out = people[fold::FOLDS]
        without = copy(method).fit([], [walk for walk in walks if walk[0] not in out])
        if without.notes_ == method.notes_:
            strangers = [description for person, description in walks if person in out]
            scores.append(without.both_scores(strangers)[1].max(axis=1))
    return np.concatenate(scores)
