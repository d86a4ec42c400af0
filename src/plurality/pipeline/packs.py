"""Grouping pending cells into jobs. The grouping changes how fast a study runs, never its results."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from plurality.pipeline.cell import ENGINE_STAGES, STAGES, Cell
from plurality.pipeline.files import digest

MOST_AGENTS = 250
"""Keeps a job's weights to about 200 MB."""
SHORTEST_SPLIT_SECONDS = 20
"""Below this, another job's start-up costs about what it saves."""


@dataclass(frozen=True)
class PackLimits:
    cores: int
    gpus: int = 0
    cells: int = 100
    seconds: float = math.inf


@dataclass(frozen=True)
class Pack:
    name: str
    cells: list[Cell]
    seconds: float


def make_packs(cells: list[Cell], seconds: dict[str, float], limits: PackLimits) -> Iterator[Pack]:
    for stage in STAGES:
        groups = defaultdict(list)
        for cell in cells:
            if cell.stage == stage:
                groups[_companions(cell)].append(cell)
        fair_share = sum(seconds[cell.id] for group in groups.values() for cell in group) / _jobs_wanted(
            stage, limits
        )
        longest = min(max(fair_share, SHORTEST_SPLIT_SECONDS), limits.seconds)
        members = (
            part for group in groups.values() for part in _split(group, seconds, longest, limits.cells)
        )
        for number, part in enumerate(members, start=1):
            yield Pack(f"{stage}-{number}", part, sum(seconds[cell.id] for cell in part))


def _jobs_wanted(stage: str, limits: PackLimits) -> int:
    if stage in ENGINE_STAGES:
        return limits.gpus or limits.cores
    # Runs of NEAT vary a hundredfold in length; smaller packs even that out.
    return limits.cores * (3 if stage == "evolve" else 1)


def _companions(cell: Cell) -> str:
    """Equal for cells that can share a job. Pairs stack only within one seed, game and set of pictures."""
    if cell.stage in ENGINE_STAGES:
        return digest([cell.settings["seed"], cell.settings["game"], cell.inputs["render"]])
    return cell.inputs.get("render", "")


def _split(group: list[Cell], seconds: dict[str, float], longest: float, most_cells: int) -> list[list[Cell]]:
    agents = sum(cell.settings["agents"] for cell in group) if group[0].stage in ENGINE_STAGES else 0
    parts = max(
        round(sum(seconds[cell.id] for cell in group) / longest),
        math.ceil(len(group) / most_cells),
        math.ceil(agents / MOST_AGENTS),
    )
    return [group[start::parts] for start in range(min(parts, len(group)))]
