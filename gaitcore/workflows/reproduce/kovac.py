"""Kovač & Peer's tables, from our results."""

from collections.abc import Mapping

from gaitcore.display.tables import Pair, Table
from gaitcore.evaluation.claims import Filter, Group, speeds
from gaitcore.evaluation.metrics import rank_k
from gaitcore.evaluation.published import published_cells, published_table
from gaitcore.evaluation.results import Result
from gaitcore.evaluation.variants import improved_variants, kovac_variants
from gaitcore.speeds import RUNNING_KMH, WALKING_KMH

SPEED_TABLES = {
    1: (WALKING_KMH, ["basic"]),
    2: (WALKING_KMH, ["fusion"]),
    3: (RUNNING_KMH, ["basic", "fusion"]),
    4: (WALKING_KMH, ["transform"]),
    5: (WALKING_KMH, ["transform + fusion"]),
    6: (RUNNING_KMH, ["transform", "transform + fusion"]),
}
GROUPS: dict[str, Filter] = {
    "walk": speeds(2, 7),
    "run": speeds(8, 10),
    "gap 0 km/h": speeds(2, 10, range(1)),  # the paper pools running into this row alone
    **{f"gap {gap} km/h": speeds(2, 7, range(gap, gap + 1)) for gap in range(1, 6)},
}
GAINS = {
    "fusion gain": ("fusion", "basic"),
    "transform gain": ("transform + fusion", "fusion"),
    "total gain": ("transform + fusion", "basic"),
}
SCENARIOS: dict[str, Filter] = {
    "3 and 4 km/h": lambda *pair: set(pair) == {"3km", "4km"},
    "2 and 6 km/h": lambda *pair: set(pair) == {"2km", "6km"},
    "all walking": speeds(2, 7),
}


def _rate(results: Mapping[str, Result], method: str, picks: Filter) -> float | None:
    probes = Group((method,), picks).probes(results)
    return rank_k([probe.rank for probe in probes]) if probes else None


def _caption(results: Mapping[str, Result]) -> str:
    return f"Rank-1 in per cent. Ours: {next(iter(results.values())).about}. [Published, on OU-ISIR A.]"


def kovac_speed_table(results: Mapping[str, Result], number: int) -> Table:
    """Return one of Tables 1 to 6: gallery speeds down, probe speeds across."""
    kmh, methods = SPEED_TABLES[number]
    labels, printed = [f"{speed}km" for speed in kmh], published_cells("ou-isir-a")

    def cell(method: str, gallery: str, probe: str) -> Pair:
        ours = _rate(results, method, lambda *pair: pair == (gallery, probe))
        return Pair(ours, printed[method, gallery, probe][0])

    rows = [[m, g, *(cell(m, g, p) for p in labels)] for m in methods for g in labels]
    headers = ["method", "gallery", *(f"probe {label}" for label in labels)]
    return Table(
        f"kovac-table-{number}", f"Kovač & Peer, Table {number}", _caption(results), headers, rows
    )


def kovac_table_7(results: Mapping[str, Result]) -> Table:
    """Return Table 7: the averages, and what fusion and the transform gain."""
    rows, printed = [], published_table("kovac-table-7")
    columns = list(printed[0])[1:]
    for row in printed:
        ours = {method: _rate(results, method, GROUPS[row["group"]]) for method in columns[:4]}
        for gain, pair in GAINS.items():
            better, worse = (ours[method] for method in pair)
            ours[gain] = None if better is None or worse is None else better - worse
        rows.append([row["group"], *(Pair(ours[column], float(row[column])) for column in columns)])
    caption = f"{_caption(results)} Its last column of rates does not all follow from its Table 5."
    return Table("kovac-table-7", "Kovač & Peer, Table 7", caption, ["group", *columns], rows)


def kovac_table_8(results: Mapping[str, Result]) -> Table:
    """Return Table 8, in which the other authors' methods are quoted."""
    printed = published_table("kovac-table-8")
    _, method, *others = printed[0]
    rows = [
        [
            row["scenario"],
            Pair(_rate(results, method, SCENARIOS[row["scenario"]]), float(row[method])),
            *(row[other] for other in others),
        ]
        for row in printed
    ]
    caption = f"{_caption(results)} Quoted methods were not run; SN and HMM used other data sets."
    headers = ["scenario", method, *(f"{other} (quoted)" for other in others)]
    return Table("kovac-table-8", "Kovač & Peer, Table 8", caption, headers, rows)


def improvements_table(results: Mapping[str, Result]) -> Table:
    """Set each of the paper's variants beside our improvement of it."""
    rows = [
        [name, *(Pair(_rate(results, name, GROUPS[group]), None) for group in ("walk", "run"))]
        for pair in zip(kovac_variants(), improved_variants(), strict=True)
        for name in pair
    ]
    caption = f"Rank-1 in per cent: {results['basic'].about}. Each variant as printed is followed by ours."
    title, headers = "Beyond Kovač & Peer", ["method", "walking", "running"]
    return Table("kovac-improved", title, caption, headers, rows, results["basic"].origin)
