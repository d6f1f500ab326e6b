"""Running a method over trials, and the record of how each probe fared."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from typing import Any

import numpy as np
from natsort import natsorted
from tabulate import tabulate

from gaitcore.dataset import Clip
from gaitcore.errors import GaitError, some
from gaitcore.evaluation.metrics import rank_k, ranks
from gaitcore.evaluation.protocols import Trial
from gaitcore.matching.method import Description, Labelled, Method
from gaitcore.matching.table import name_of
from gaitcore.walk import Floats

FORMAT = 1
PACKAGES = ("gaitcore", "numpy", "scipy", "numba", "opencv-python-headless", "pillow")


@dataclass(frozen=True)
class Probe:
    """How one probe fared against one gallery. `rank` is None if it was unusable."""

    subject: str
    sequence: str
    condition: str
    gallery_condition: str
    rank: int | None


@dataclass
class Result:
    """One method's result on one data set.

    Attributes:
        method: The method's name.
        parameters: The method's parameters.
        dataset: The data set's name.
        simulated: Whether any of the walks came from the simulator.
        probes: A record for each probe and gallery.
        notes: What was missing or left out.
        unusable: The reason for each unusable walk, by ``subject/sequence``.
        dropped: The frames that each walk lost, by ``subject/sequence`` and reason.
        genuine: Each probe's score for its own person; minus infinity if it was unusable.
        impostor: The probes' scores for everybody else.
        strangers: Each usable stranger's best score, in an open-set trial.
    """

    method: str
    parameters: dict[str, Any]
    dataset: str
    simulated: bool = False
    probes: list[Probe] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unusable: dict[str, str] = field(default_factory=dict)
    dropped: dict[str, dict[str, list[int]]] = field(default_factory=dict)
    genuine: Floats = field(default_factory=lambda: np.empty(0), compare=False, repr=False)
    impostor: Floats = field(default_factory=lambda: np.empty(0), compare=False, repr=False)
    strangers: Floats = field(default_factory=lambda: np.empty(0), compare=False, repr=False)

    @property
    def origin(self) -> str:
        """Where the figures come from, in the words that label them."""
        return "simulated" if self.simulated else "measured on real data"

    @property
    def about(self) -> str:
        """The number of people, and the origin."""
        return f"{len({probe.subject for probe in self.probes})} people, {self.origin}"

    def open_set_scores(self) -> tuple[Floats, Floats]:
        """Return the arguments of `detection_identification_rate`."""
        first = np.array([probe.rank == 1 for probe in self.probes])
        return np.where(first, self.genuine, -np.inf), self.strangers

    def conditions(self) -> list[str]:
        """Return the probe conditions, in the protocol's order."""
        return list(dict.fromkeys(probe.condition for probe in self.probes))

    def select(self, condition: str | None = None, gallery: str | None = None) -> list[Probe]:
        """Return the probes of one condition, or against one gallery, or both, or all."""
        return [
            probe
            for probe in self.probes
            if condition in (None, probe.condition) and gallery in (None, probe.gallery_condition)
        ]

    def rate(self, k: int = 1, condition: str | None = None, gallery: str | None = None) -> float:
        """Return the rank-k percentage of the selected probes.

        Over all of them, this is the average of the conditions weighted by their probe counts.
        """
        if not (probes := self.select(condition, gallery)):
            galleries = list(dict.fromkeys(probe.gallery_condition for probe in self.probes))
            raise GaitError(
                f"no probe has the condition {condition!r} and the gallery {gallery!r}; the "
                f"conditions are {some(self.conditions())}, and the galleries {some(galleries)}"
            )
        return rank_k([probe.rank for probe in probes], k)

    def table(self) -> str:
        """Return rank-1 and rank-5 by condition, as text."""
        rows = []
        for condition in [*self.conditions(), None]:
            places = [probe.rank for probe in self.select(condition)]
            counts = len(places), places.count(None)
            rows.append([condition or "all", *counts, rank_k(places, 1), rank_k(places, 5)])
        headers = ["condition", "probes", "unusable", "rank-1 %", "rank-5 %"]
        body = tabulate(rows, headers, floatfmt=".1f", disable_numparse=[0])
        return f"{self.method} on {self.dataset}, {self.about}\n\n{body}"

    def to_json(self) -> dict[str, Any]:
        """Return the result as plain data, with the versions that made it."""
        plain = {
            key: value for key, value in asdict(self).items() if not isinstance(value, np.ndarray)
        }
        return {"format": FORMAT, "versions": {p: version(p) for p in PACKAGES}, **plain}


def evaluate(
    method: Method, dataset: str, trials: Sequence[Trial], described: Mapping[Clip, Description]
) -> Result:
    """Fit a method to each trial's gallery and rank its probes.

    A clip that `described` lacks is unusable. An unusable probe is a miss, and so is a probe whose
    person has only unusable gallery walks. People with no gallery walk at all are left out.
    """

    def labelled(clips: list[Clip]) -> Labelled:
        return [(clip.subject, described[clip]) for clip in clips if clip in described]

    result = Result(name_of(method), asdict(method), dataset)
    absent = set()
    for trial in trials:
        on_disk = {clip.subject for clip in trial.gallery}
        absent |= {clip.subject for _, clip in trial.probes} - on_disk
        probes = [(condition, clip) for condition, clip in trial.probes if clip.subject in on_disk]
        places, own = {}, {}
        gallery = labelled(trial.gallery)
        if len({person for person, _ in gallery}) == 1:
            raise GaitError(
                f"{trial.gallery[0].where}: {gallery[0][0]} is the only person with a usable gallery "
                "walk, so every probe would be right; enrol two people or more"
            )
        if gallery:
            method.fit(labelled(trial.development), gallery)
            column = {person: i for i, person in enumerate(method.people_)}
            if usable := [c for _, c in probes if c in described and c.subject in column]:
                ranking, scores = method.both_scores([described[clip] for clip in usable])
                truth = np.array([column[clip.subject] for clip in usable])
                places = dict(zip(usable, ranks(ranking, truth).tolist(), strict=True))
                mated = truth[:, None] == np.arange(len(column))
                own = dict(zip(usable, scores[mated], strict=True))
                result.impostor = np.append(result.impostor, scores[~mated])
            if strangers := [description for _, description in labelled(trial.strangers)]:
                result.strangers = np.append(
                    result.strangers, method.both_scores(strangers)[1].max(axis=1)
                )
            result.notes += [note for note in method.notes_ if note not in result.notes]
        result.genuine = np.append(result.genuine, [own.get(clip, -np.inf) for _, clip in probes])
        result.probes += [
            Probe(clip.subject, clip.sequence, condition, trial.gallery_condition, places.get(clip))
            for condition, clip in probes
        ]
    if not result.probes:
        raise GaitError(f"{trials[0].probes[0][1].where}: no probe's person has a gallery walk")
    if absent:
        result.notes.append(
            f"left out, with no gallery walk: {some(natsorted(absent), len(absent))}"
        )
    return result
