"""Whytock et al.'s tables, from our results."""

from collections.abc import Mapping
from functools import partial
from timeit import repeat

from gaitcore.dataset import Dataset
from gaitcore.display.tables import Pair, Table
from gaitcore.errors import UnusableWalk
from gaitcore.evaluation.protocols import make_trials
from gaitcore.evaluation.published import (
    TUM_GAID_PROBES,
    average_as_published,
    published_table,
    whytock_rows,
)
from gaitcore.evaluation.results import Result
from gaitcore.evaluation.variants import SWEEP_T
from gaitcore.matching.template import GEI, GVI, SEIM, SVIM
from gaitcore.shape.templates import distance_field
from gaitcore.silhouettes import normalise
from gaitcore.simulator.recording import simulate_walk
from gaitcore.walk import Floats

COLUMNS = [*TUM_GAID_PROBES, "average"]


def _cells(result: Result | None, k: int, printed: Mapping[str, str]) -> list[Pair]:
    ours = {}
    if result:
        ours = {condition: result.rate(k, condition) for condition in result.conditions()}
        ours["average"] = average_as_published(result, k)
    return [Pair(ours.get(c), float(printed[c]) if printed else None) for c in COLUMNS]


def whytock_table_1(results: Mapping[str, Result], k: int = 1) -> Table:
    """Return Table 1's half for rank 1 or rank 5, for the methods in `results`."""
    printed = {method: row for method, row in whytock_rows(k).items() if method in results}
    rows = [[method, *_cells(results[method], k, row)] for method, row in printed.items()]
    caption = f"Rank-{k} in per cent. Ours: {next(iter(results.values())).about}. [Published, on TUM GAID.]"
    return Table(
        f"whytock-table-1-rank-{k}",
        f"Whytock et al., Table 1, rank {k}",
        caption,
        ["method", *COLUMNS],
        rows,
    )


def whytock_table_2(results: Mapping[str, Result]) -> Table:
    """Return Table 2, in which the other authors' methods are quoted."""
    quoted = [
        [f"{row['method']} (quoted)", *_cells(None, 1, row)]
        for row in published_table("whytock-table-2")
    ]
    rows = [*quoted, *whytock_table_1({"SVIM t=5": results["SVIM t=5"]}).rows]
    caption = f"Rank-1 %. Ours: {results['SVIM t=5'].about}. [Published.] Quoted ones were not run."
    return Table("whytock-table-2", "Whytock et al., Table 2", caption, ["method", *COLUMNS], rows)


def sweep_table(results: Mapping[str, Result]) -> Table:
    """Return the numbers behind Figure 11. The paper's table gives three of the twelve t."""
    printed = whytock_rows()
    names = [f"{kind} t={t:g}" for kind in ("SEIM", "SVIM") for t in SWEEP_T]
    rows = [[name, *_cells(results[name], 1, printed.get(name, {}))] for name in names]
    caption = f"Rank-1 in per cent. Ours: {results[names[0]].about}. [Published, on 155 people.]"
    return Table(
        "whytock-figure-11",
        "Whytock et al., the values in Figure 11",
        caption,
        ["method", *COLUMNS],
        rows,
    )


def example_templates(dataset: Dataset) -> dict[str, dict[str, Floats]]:
    """Return Figure 9's templates, of the first test person who has usable walks for them."""
    trial = make_trials(dataset)[0]
    templates: dict[str, dict[str, Floats]] = {}
    for condition, clip in [("N", trial.gallery[0]), *trial.probes]:
        name = {"N": "normal", "B": "bag", "S": "shoe covers"}.get(condition)
        if name and name not in templates:
            try:
                walk = clip.source.load()
                methods = GEI(), SEIM(), GVI(), SVIM()
                templates[name] = {type(m).__name__: m.template(m.describe(walk)) for m in methods}
            except UnusableWalk:
                continue
    return templates


def timing_table() -> Table:
    """Time the three fields that section 6.6 puts in order."""
    masks = normalise(simulate_walk(0).walk, width=96).masks[:16]  # one batch, and so one core
    rows = []
    for place, name in enumerate(("poisson", "normalised", "screened"), 1):
        field = distance_field(name)
        seconds = min(repeat(partial(field, masks), number=1, repeat=7))
        rows.append([name, f"{1000 * seconds / len(masks):.3f}", place])
    caption = (
        "Timed on this machine, on simulated frames 128 px tall, with t = 5. The paper gives only "
        "an order. Ours differs because screening makes an iterative solver converge sooner."
    )
    headers = ["field", "ms a frame", "published place, fastest first"]
    return Table("whytock-timing", "Whytock et al., section 6.6", caption, headers, rows)
