"""The figures that the two papers print. They are kept once, as CSV files in ``data/published``."""

import csv
from importlib.resources import files

from gaitcore.evaluation.metrics import weighted_average
from gaitcore.evaluation.results import Result

TUM_GAID_PROBES = {"N": 310, "B": 310, "S": 310, "TN": 32, "TB": 32, "TS": 32}
OU_ISIR_PROBES = 25


def published_table(name: str) -> list[dict[str, str]]:
    """Return the rows of one file, such as ``"whytock-table-1"``, by its column names."""
    text = files("gaitcore.data").joinpath(f"published/{name}.csv").read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))


def whytock_rows(k: int = 1) -> dict[str, dict[str, str]]:
    """Return the rows of Whytock et al.'s Table 1 for rank 1 or rank 5, by method."""
    return {r["method"]: r for r in published_table("whytock-table-1") if r["rank"] == str(k)}


def published_cells(dataset: str) -> dict[tuple[str, str, str], tuple[float, int]]:
    """Return rank-1 and the number of probes, by method, gallery condition and probe condition."""
    if dataset == "tum-gaid":
        return {
            (method, "N", condition): (float(row[condition]), count)
            for method, row in whytock_rows().items()
            for condition, count in TUM_GAID_PROBES.items()
        }
    return {
        (row["method"], f"{row['gallery_kmh']}km", f"{row['probe_kmh']}km"): (
            float(row["rank_1"]),
            OU_ISIR_PROBES,
        )
        for row in published_table("kovac-tables-1-to-6")
    }


def average_as_published(result: Result, k: int = 1) -> float:
    """Average TUM GAID's conditions with the whole set's weights, so that a subset compares with it."""
    conditions = result.conditions()
    return weighted_average(
        [result.rate(k, c) for c in conditions], [TUM_GAID_PROBES[c] for c in conditions]
    )
