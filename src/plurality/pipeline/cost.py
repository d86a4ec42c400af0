"""How long pending cells will take."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from plurality.pipeline.cell import Cell
from plurality.pipeline.files import read_sealed
from plurality.pipeline.store import Store

# CPU seconds a unit of work, until a project has records of its own. A kind's longest listed prefix counts.
REFERENCE_SPEEDS = {
    "render": 3e-7,  # a pixel
    "graph": 1e-3,  # an agent
    "game/compact/shared": 2e-5,  # a game
    "game/compact": 3.5e-5,
    "game/authors/shared": 3e-4,
    "game/authors": 7e-4,
    "language": 3e-5,  # a picture that an agent describes
    "evolve": 1.5e-3,  # a member of the population
}
RECORDS_SAMPLED = 300


@dataclass(frozen=True)
class Estimate:
    seconds: dict[str, float]
    """CPU seconds, by cell id."""
    measured: bool
    """Whether every speed comes from this project's own records."""


def estimate(cells: Iterable[Cell], store: Store) -> Estimate:
    cells = list(cells)
    measured = _measured_speeds(store) if cells else {}
    seconds = {cell.id: cell.work * (measured.get(cell.kind) or _reference(cell.kind)) for cell in cells}
    return Estimate(seconds, measured=all(cell.kind in measured for cell in cells))


def _reference(kind: str) -> float:
    return REFERENCE_SPEEDS[max(filter(kind.startswith, REFERENCE_SPEEDS), key=len)]


def _measured_speeds(store: Store) -> dict[str, float]:
    seconds: Counter[str] = Counter()
    work: Counter[str] = Counter()
    for shelf in store.shelves:
        for stage_folder in shelf.records.glob("*/"):
            for path in islice(stage_folder.glob("*.json"), RECORDS_SAMPLED):
                if record := read_sealed(path):
                    provenance = record["provenance"]
                    seconds[provenance["kind"]] += provenance["seconds"]
                    work[provenance["kind"]] += provenance["work"]
    return {kind: seconds[kind] / work[kind] for kind in work if work[kind]}
