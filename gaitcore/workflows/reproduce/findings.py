"""What the papers do not print: the table of claims, and metrics with their uncertainty."""

from collections.abc import Mapping

from gaitcore.display.tables import Table
from gaitcore.evaluation.claims import CLAIMS, verdict
from gaitcore.evaluation.results import Result
from gaitcore.evaluation.statistics import paired_difference, rank_interval
from gaitcore.evaluation.stored import REAL_SETS, stored_results
from gaitcore.evaluation.verification import detection_identification_rate, equal_error_rate

TUNED = {"kth": " (tuned)"}  # the segmenter was developed on these very videos


def claims_table(runs: Mapping[str, Mapping[str, Result]], *, real: bool = True) -> Table:
    """Set the evidence for each claim side by side.

    Args:
        runs: Our results under ``"tum-gaid"``, ``"ou-isir-a"`` or both.
        real: Whether to add the stored results on real data.
    """
    stored = {name: stored_results(name) for name in REAL_SETS if real}
    rows = []
    for claim in (claim for claim in CLAIMS if claim.dataset in runs):
        rows.append(
            [claim.statement, f"{claim.dataset}, published", f"{claim.published():+.1f}", ""]
        )
        real_runs = [stored[name] for name in claim.testable_on if name in stored]
        for results in (runs[claim.dataset], *real_runs):
            if estimate := claim.estimate(results):
                first = next(iter(results.values()))
                evidence = f"{first.dataset}, {first.origin}{TUNED.get(first.dataset, '')}"
                rows.append(["", evidence, str(estimate), verdict(estimate)])
    caption = (
        "Differences in points of rank-1, with 95% intervals and paired tests by person, not "
        "corrected for the number of tests. A verdict on simulated people is about the simulator."
    )
    return Table(
        "claims",
        "The papers' claims",
        caption,
        ["claim", "evidence", "difference", "verdict"],
        rows,
    )


def metrics_table(results: Mapping[str, Result], known_and_not: Mapping[str, Result]) -> Table:
    """Return intervals, paired tests against the first method, EER and the open-set rate.

    Args:
        results: The results under the usual protocol.
        known_and_not: The results with only half of the people enrolled.
    """
    (baseline, first), *_ = results.items()
    rows = [
        [
            name,
            str(rank_interval(result.probes)),
            "" if result is first else str(paired_difference(result.probes, first.probes)),
            equal_error_rate(result.genuine, result.impostor),
            *(
                detection_identification_rate(*known_and_not[name].open_set_scores(), far)
                for far in (1, 10)
            ),
        ]
        for name, result in results.items()
    ]
    caption = (
        f"In per cent, over all probes: {first.about}. DIR is the detection and identification "
        "rate when half of the people are strangers, and that share of them (FAR) gets a name."
    )
    headers = [
        "method",
        "rank-1 (95% interval)",
        f"against {baseline}",
        "EER",
        "DIR at 1% FAR",
        "DIR at 10% FAR",
    ]
    return Table(
        f"metrics-{first.dataset}",
        f"Further metrics, {first.dataset} protocol",
        caption,
        headers,
        rows,
    )
