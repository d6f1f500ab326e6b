"""What each data set says about each claim, and what that verdict depends on."""

from collections.abc import Mapping
from dataclasses import dataclass

from gaitcore.evaluation.claims import CLAIMS, Claim, verdict
from gaitcore.evaluation.results import Result
from gaitcore.evaluation.statistics import Estimate
from gaitcore.evaluation.stored import REAL_SETS, stored_results
from gaitcore.evaluation.variants import choice_variants

Results = Mapping[str, Result]  # on one data set, by variant

MIN_PEOPLE = 10  # for a verdict
TITLES = {
    "tum-gaid": "TUM GAID",
    "ou-isir-a": "OU-ISIR A",
    "casia-a": "CASIA-A",
    "casia-b": "CASIA-B",
    "casia-c": "CASIA-C",
    "kth": "KTH (tuned)",  # the segmenter was developed on these very videos
}


@dataclass(frozen=True)
class Evidence:
    """What one data set says about one claim.

    Attributes:
        claim: The claim.
        dataset: The data set's name.
        simulated: Whether its people are simulated.
        estimate: The difference that the claim is about. None if the data set cannot test it.
        verdict: ``"holds"``, ``"fails"`` or ``"undecided"``. None if there are too few people.
        choice: A choice that the paper leaves open, if another answer to it changes the verdict.
        extremes: The least and the greatest difference, over the answers to that choice.
        usable_only: The difference without the unusable probes, if that changes the verdict.
    """

    claim: Claim
    dataset: str
    simulated: bool
    estimate: Estimate | None = None
    verdict: str | None = None
    choice: str = ""
    extremes: tuple[float, float] = (0, 0)
    usable_only: Estimate | None = None

    @property
    def source(self) -> str:
        """The data set and the origin, as they label a figure."""
        title = TITLES[self.dataset]
        return f"{title} protocol, simulated" if self.simulated else f"{title}, real"

    @property
    def marked(self) -> str:
        """The verdict, with a star if it turns on an open choice or on unusable walks."""
        return (self.verdict or "") + "*" * bool(self.choice or self.usable_only)

    @property
    def remark(self) -> str:
        """Why there is no verdict, or what the verdict turns on."""
        if self.estimate is None:
            return f"cannot test it: {self.claim.others_lack or 'no such probes'}"
        remarks = ["too few people for a verdict"] if self.verdict is None else []
        if self.choice:
            remarks.append("turns on {}: {:+.1f} to {:+.1f}".format(self.choice, *self.extremes))
        if self.usable_only:
            other = f"{self.usable_only.value:+.1f}, {verdict(self.usable_only)}"
            remarks.append(f"turns on unusable walks: without them {other}")
        return "; ".join(remarks)


def weigh(claim: Claim, results: Results) -> Evidence:
    """Test a claim on one data set, and see whether the verdict survives other decisions."""
    first = next(iter(results.values()))
    estimate = None
    if first.dataset in (claim.dataset, *claim.testable_on):
        estimate = claim.estimate(results)
    if estimate is None or len({probe.subject for probe in first.probes}) < MIN_PEOPLE:
        return Evidence(claim, first.dataset, first.simulated, estimate)

    found, turns_on, extremes = verdict(estimate), "", (0.0, 0.0)
    for choice, estimates in under_other_choices(claim, results).items():
        if any(verdict(other) != found for other in estimates.values()):
            values = [each.value for each in (estimate, *estimates.values())]
            turns_on, extremes = choice, (min(values), max(values))
    usable_only = claim.estimate(results, usable_only=True)
    if usable_only and verdict(usable_only) == found:
        usable_only = None
    return Evidence(
        claim, first.dataset, first.simulated, estimate, found, turns_on, extremes, usable_only
    )


def under_other_choices(claim: Claim, results: Results) -> dict[str, dict[str, Estimate]]:
    """Return a claim's difference under other answers to the open choices, by choice and answer.

    These come from stored runs, so there are none for a data set of other people than ours.
    """
    first = next(iter(results.values()))
    stored = stored_results(f"choices-{first.dataset}")
    if first.about != next(iter(stored.values())).about:
        return {}
    return {
        choice: {
            answer: estimate
            for answer, variants in answers.items()
            if (
                estimate := claim.estimate(
                    {**results, **{name: stored[f"{name}, {answer}"] for name in variants}}
                )
            )
        }
        for choice, answers in choice_variants(claim.dataset).items()
    }


def gather_evidence(runs: Mapping[str, Results], *, real: bool = True) -> list[Evidence]:
    """Test the claims of each paper in `runs`, on its own protocol and then on every real set.

    Args:
        runs: Our results under ``"tum-gaid"``, ``"ou-isir-a"`` or both. Results under the name of
            a real set, such as ``"casia-b"``, take the place of the stored ones.
        real: Whether to add the real sets.
    """
    others = [runs.get(name) or stored_results(name) for name in REAL_SETS if real]
    return [
        weigh(claim, results)
        for claim in CLAIMS
        if claim.dataset in runs
        for results in (runs[claim.dataset], *others)
    ]
