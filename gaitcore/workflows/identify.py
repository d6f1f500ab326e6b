"""Putting a name to a clip, from a folder of known people."""

import os
from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from math import ceil
from typing import Any

import numpy as np

from gaitcore.errors import GaitError, naming
from gaitcore.evaluation.strangers import MIN_PEOPLE, REACH, Strangers, as_strangers
from gaitcore.matching.method import Description, Method
from gaitcore.matching.table import make_method
from gaitcore.sources.gallery import gallery_clips
from gaitcore.workflows.describe import describe_passes
from gaitcore.workflows.outcomes import fingerprint

DEFAULT_METHOD = "ensemble"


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
        self.method = make_method(method) if isinstance(method, str) else deepcopy(method)
        self._describe = partial(describe_passes, method=self.method, jobs=jobs, cached=cached)
        clips, problems = gallery_clips(folder)
        self.notes = [f"unusable: {problem}" for problem in problems]
        described = self._describe([clip.files for _, clip in clips])
        copies: dict[str, list[tuple[str, str, Description]]] = defaultdict(list)
        for (person, clip), passes in zip(clips, described, strict=True):
            if isinstance(passes, str):
                self.notes.append(f"unusable: {naming(clip.where, passes)}")
                continue
            for description in passes:
                copies[fingerprint(description)].append((person, clip.where, description))
        self._walks: list[tuple[str, Description]] = []
        for (person, where, description), *others in copies.values():
            if rivals := [place for who, place, _ in others if who != person]:
                self.notes.append(f"unusable: {where}: the same walk is also filed as {rivals[0]}")
                continue
            self.notes += [f"{place}: a copy of {where}, counted once" for _, place, _ in others]
            self._walks.append((person, description))
        self.notes = list(dict.fromkeys(self.notes))
        if len({person for person, _ in self._walks}) < 2:
            why = "".join(f"; {note}" for note in self.notes[:1])
            raise GaitError(
                f"{folder}: a gallery needs two people with a usable <person>/<clip>{why}"
            )
        self.notes += self.method.fit([], self._walks).notes_
        self._strangers = as_strangers(self.method, self._walks)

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
            else judge(self.method, self._strangers, name, passes, far)
            for name, passes in zip(names, self._describe(names), strict=True)
        ]


def judge(
    method: Method, strangers: Strangers, clip: str, passes: list[Description], far: float
) -> Identification:
    """Rank the people that `method` has enrolled for one clip, and decide whether to name the first."""
    ranking, each = np.nan_to_num(method.both_scores(passes), nan=-1e9)
    scores, people = ranking.mean(axis=0), method.people_
    order = np.argsort(-scores, kind="stable")
    answer = partial(
        Identification, clip, candidates=[(people[i], float(scores[i])) for i in order]
    )
    threshold = strangers.threshold(far)
    if threshold is None:
        needed = max(MIN_PEOPLE, len(people) + 1, ceil(min(1 / (REACH * far), 1e12) - 1e-9))
        return answer(
            "undecided",
            f"the gallery is too small to rule out a stranger: a false-accept rate of {far:g} "
            f"needs {needed:,} people or more",
        )
    named = {int(row.argmax()) for row in each if row.max() > threshold}
    likeness = each[:, order[0]].mean()
    if len(named) > 1 or scores[order[0]] == scores[order[1]]:
        return answer("undecided", "it matches more than one person")
    rule = f"likeness {likeness:.3f}; a false-accept rate of {far:g} needs over {threshold:.3f}"
    if likeness <= threshold:
        return answer("unknown", rule)
    if named != {order[0]}:
        return answer("undecided", "it matches more than one person")
    return answer("match", rule, people[order[0]])
