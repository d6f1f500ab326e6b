"""Result files: every probe's rank under several methods, compactly. Ours are in ``data/results``."""

import json
from collections.abc import Mapping
from dataclasses import astuple
from importlib.resources import files
from typing import Any

from gaitcore.evaluation.results import FORMAT, Probe, Result

REAL_SETS = ("casia-b", "casia-c", "casia-a", "kth")


def pack(results: Mapping[str, Result], **about: str) -> dict[str, Any]:
    """Turn results on one data set, by name, into plain data. `about` says how they were made."""
    first = next(iter(results.values()))
    return {
        "format": FORMAT,
        "dataset": first.dataset,
        "simulated": first.simulated,
        **about,
        "probes": [astuple(probe)[:-1] for probe in first.probes],
        "results": {
            name: {
                "method": result.method,
                "parameters": result.parameters,
                "notes": result.notes,
                "ranks": [probe.rank for probe in result.probes],
            }
            for name, result in results.items()
        },
    }


def unpack(data: Mapping[str, Any]) -> dict[str, Result]:
    """Undo `pack`."""
    return {
        name: Result(
            each["method"],
            each["parameters"],
            data["dataset"],
            data["simulated"],
            [
                Probe(subject, sequence, condition, gallery, rank)
                for (subject, sequence, condition, gallery), rank in zip(
                    data["probes"], each["ranks"], strict=True
                )
            ],
            each["notes"],
        )
        for name, each in data["results"].items()
    }


def stored_results(name: str) -> dict[str, Result]:
    """Return the results that come with the library, by the method's name in our tables.

    Args:
        name: A real data set, such as ``"casia-c"``, or ``"simulated-tum-gaid"``,
            ``"simulated-sweep"`` or ``"simulated-ou-isir-a"``. The ensemble and anyspeed on the
            simulated cohorts are under ``"beyond-tum-gaid"`` and ``"beyond-ou-isir-a"``.
            ``"choices-"`` before a data set's name gives other answers to what the papers leave open.
    """
    return unpack(json.loads(files("gaitcore.data").joinpath(f"results/{name}.json").read_bytes()))
