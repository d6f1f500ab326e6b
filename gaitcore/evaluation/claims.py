"""The papers' claims, each as a difference in rank-1 between two groups of probes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from gaitcore.evaluation.metrics import weighted_average
from gaitcore.evaluation.published import published_cells
from gaitcore.evaluation.results import Probe, Result
from gaitcore.evaluation.statistics import Estimate, paired_difference
from gaitcore.evaluation.stored import REAL_SETS
from gaitcore.speeds import in_kmh, kmh

Filter = Callable[[str, str], bool]  # of the gallery's condition and the probe's


def speeds(low: int, high: int, gaps: range = range(9), otherwise: tuple[str, ...] = ()) -> Filter:
    """Pick pairs of speeds by their range and gap or, where speeds are not in km/h, by condition."""

    def picks(gallery: str, probe: str) -> bool:
        if not in_kmh(probe):
            return probe in otherwise
        a, b = kmh(gallery), kmh(probe)
        return low <= min(a, b) and max(a, b) <= high and abs(a - b) in gaps

    return picks


@dataclass(frozen=True)
class Group:
    """The probes of some methods, under some conditions."""

    methods: tuple[str, ...]
    picks: Filter = lambda gallery, probe: True

    def probes(self, results: Mapping[str, Result]) -> list[Probe]:
        """Pool the probes, or return none if a method was not run."""
        if not set(self.methods) <= set(results):
            return []
        pooled = (probe for method in self.methods for probe in results[method].probes)
        return [probe for probe in pooled if self.picks(probe.gallery_condition, probe.condition)]

    def published(self, dataset: str) -> float:
        """Return the published rank-1 over the same cells."""
        cells = published_cells(dataset).items()
        picked = [
            cell for (method, *at), cell in cells if method in self.methods and self.picks(*at)
        ]
        return weighted_average(*zip(*picked, strict=True))


@dataclass(frozen=True)
class Claim:
    """A claim that one group of probes does better than another.

    Attributes:
        statement: The claim, in words.
        test: What is subtracted from what, in words.
        dataset: The paper's own data set.
        better: The group that should do better.
        worse: The other group.
        testable_on: The real data sets of ours that can test it.
        others_lack: Why the other real data sets cannot.
    """

    statement: str
    test: str
    dataset: str
    better: Group
    worse: Group
    testable_on: tuple[str, ...] = REAL_SETS
    others_lack: str = ""

    def published(self) -> float:
        """Return the difference in the paper's tables, in points of rank-1."""
        return self.better.published(self.dataset) - self.worse.published(self.dataset)

    def estimate(
        self, results: Mapping[str, Result], *, usable_only: bool = False
    ) -> Estimate | None:
        """Return the difference in our results, or None if they lack the probes for it.

        Args:
            results: By variant.
            usable_only: Whether to leave out unusable probes, in place of counting them as misses.
        """
        better, worse = self.better.probes(results), self.worse.probes(results)
        if usable_only:
            lost = {(p.subject, p.sequence) for p in better + worse if p.rank is None}
            better, worse = (
                [p for p in probes if (p.subject, p.sequence) not in lost]
                for probes in (better, worse)
            )
        shared = {probe.subject for probe in better} & {probe.subject for probe in worse}
        return paired_difference(better, worse) if shared else None


def verdict(estimate: Estimate) -> str:
    """Say "holds" or "fails" if the interval rules out no difference, and else "undecided"."""
    if estimate.low <= 0 <= estimate.high:
        return "undecided"
    return "holds" if estimate.value > 0 else "fails"


def _changed_look(gallery: str, probe: str) -> bool:
    return probe in ("B", "TN", "TB", "TS", "bag", "coat", "clothes")


_ALL = ("basic", "fusion", "transform", "transform + fusion")
_WALKING = speeds(
    2, 7, otherwise=("normal", "slow", "quick", "bag", "coat", "same", "clothes", "indoors")
)

CLAIMS = [
    Claim(
        "Motion beats appearance",
        "GVI and SVIM minus GEI and SEIM, with a bag or in other clothes",
        "tum-gaid",
        Group(("GVI", "SVIM t=5"), _changed_look),
        Group(("GEI", "SEIM t=5"), _changed_look),
        ("casia-b", "casia-c", "kth"),
        "no bags or other clothes",
    ),
    Claim(
        "Skeletons beat silhouettes",
        "SVIM minus GVI",
        "tum-gaid",
        Group(("SVIM t=5",)),
        Group(("GVI",)),
    ),
    Claim(
        "Screened beats normalised Poisson",
        "SVIM at t = 5 minus SVIM on the normalised field",
        "tum-gaid",
        Group(("SVIM t=5",)),
        Group(("SVIM normalised",)),
    ),
    Claim(
        "Normalised beats plain Poisson",
        "SVIM on the one minus SVIM on the other",
        "tum-gaid",
        Group(("SVIM normalised",)),
        Group(("SVIM poisson",)),
    ),
    Claim(
        "Small t suits SVIM",
        "t = 5 minus t = 50",
        "tum-gaid",
        Group(("SVIM t=5",)),
        Group(("SVIM t=50",)),
    ),
    Claim(
        "Fusion helps",
        "both variants with it minus both without, walking",
        "ou-isir-a",
        Group(("fusion", "transform + fusion"), _WALKING),
        Group(("basic", "transform"), _WALKING),
    ),
    Claim(
        "The speed transform helps",
        "both variants with it minus both without, walking",
        "ou-isir-a",
        Group(("transform", "transform + fusion"), _WALKING),
        Group(("basic", "fusion"), _WALKING),
        ("casia-c",),
        "only one walking speed",
    ),
    Claim(
        "Running is easier",
        "running minus walking, at gaps up to 2 km/h, all variants",
        "ou-isir-a",
        Group(_ALL, speeds(8, 10, range(3))),
        Group(_ALL, speeds(2, 7, range(3))),
        (),
        "no runners",
    ),
    Claim(
        "Accuracy falls with the speed gap",
        "gaps up to 1 km/h minus gaps from 3 km/h (CASIA-C: normal minus slow and quick), all variants",
        "ou-isir-a",
        Group(_ALL, speeds(2, 7, range(2), ("normal",))),
        Group(_ALL, speeds(2, 7, range(3, 6), ("slow", "quick"))),
        ("casia-c",),
        "only one walking speed",
    ),
]
