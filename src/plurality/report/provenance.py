"""Where the records came from, and what they cost."""

from collections.abc import Iterable

import pandas as pd

from plurality.prose import duration
from plurality.report.parts import Section
from plurality.saved import SavedStudy
from plurality.settings import Json


def records_by_stage(study: SavedStudy) -> dict[str, list[Json]]:
    """Each cell once, however many arms share it."""
    used = [record for population in study.populations for record in population.records.values()]
    by_stage: dict[str, dict[str, Json]] = {}
    for record in used + [run.record for run in study.runs]:
        by_stage.setdefault(record["stage"], {})[record["key"]] = record
    return {stage: list(records.values()) for stage, records in by_stage.items()}


def cpu_seconds(study: SavedStudy) -> dict[str, float]:
    seconds = {
        stage: sum(record["provenance"]["seconds"] for record in records)
        for stage, records in records_by_stage(study).items()
    }
    return seconds | {"total": sum(seconds.values())}


def provenance(study: SavedStudy) -> Section:
    stages, seconds = records_by_stage(study), cpu_seconds(study)
    cost = [
        (
            stage,
            f"{len(records):,}",
            duration(seconds[stage]),
            _distinct("{device}, {precision}".format_map(record["provenance"]) for record in records),
            _distinct(record["code"][:10] for record in records),
        )
        for stage, records in stages.items()
    ]
    runs = [record["provenance"] for records in stages.values() for record in records]
    libraries = (f"{name} {version}" for run in runs for name, version in run["libraries"].items())
    days = sorted(run["created"][:10] for run in runs)
    origin = {
        "Computed": " to ".join(dict.fromkeys(days[:1] + days[-1:])),
        "Commits": _distinct((run["commit"] or "outside git")[:11] for run in runs),
        "Processors": _distinct(run["processor"] for run in runs),
        "Libraries": _distinct(libraries),
    }
    return Section(
        "Provenance and cost",
        [
            f"The {len(runs):,} cells of this study took {duration(seconds['total'])} of CPU time, without "
            "start-up and compilation."
        ],
        tables={
            "Cost by stage": pd.DataFrame(cost, columns=["Stage", "Cells", "CPU time", "Ran on", "Code"]),
            "Origin of the records": pd.DataFrame(origin.items(), columns=["What", "Value"]),
        },
    )


def _distinct(values: Iterable[str]) -> str:
    return "; ".join(sorted(set(values)))
