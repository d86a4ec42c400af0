"""Which of a study's cells are finished, and why each of the others is pending."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from plurality.pipeline.cell import Cell
from plurality.pipeline.files import read_sealed
from plurality.pipeline.store import Finished, Store, Unusable
from plurality.settings import Json
from plurality.study.nested import flatten


@dataclass
class Survey:
    finished: dict[str, Finished] = field(default_factory=dict)
    pending: dict[str, str] = field(default_factory=dict)
    """The reason, by cell id."""


def survey(cells: dict[str, Cell], store: Store) -> Survey:
    """`cells` lists each cell after its inputs."""
    found = Survey()
    earlier = _EarlierRecords(store, cells)
    for cell_id, cell in cells.items():
        match store.find_matching(cell, found.finished):
            case Finished() as finished:
                found.finished[cell_id] = finished
            case Unusable(reason):
                found.pending[cell_id] = reason
            case None if store.checkpoint(cell_id).path.exists():
                found.pending[cell_id] = "it was interrupted, and resumes from its checkpoint"
            case None:
                found.pending[cell_id] = earlier.what_changed(cell)
    while consequences := dict(_consequences(cells, found)):
        for cell_id, reason in consequences.items():
            del found.finished[cell_id]
            found.pending[cell_id] = reason
    return found


def _consequences(cells: dict[str, Cell], found: Survey) -> Iterator[tuple[str, str]]:
    """Finished cells that the pending ones drag along."""
    for cell_id, cell in cells.items():
        if cell_id in found.pending:
            for source in cell.inputs.values():
                if source in found.finished and found.finished[source].lacks_artifact:
                    yield source, "a pending cell needs its artifact, which is not here (try `dvc pull`)"
        elif cell.inputs.get("train") in found.pending:
            yield cell_id, "its weights are being recomputed; it stays if they come out the same"


class _EarlierRecords:
    """The study's records that its settings and code no longer ask for."""

    def __init__(self, store: Store, cells: Iterable[str]) -> None:
        self.by_name = defaultdict(list)
        wanted = set(cells)
        for cell_id, path in store.own.files():
            if cell_id not in wanted and path.suffix == ".json" and (record := read_sealed(path)):
                self.by_name[cell_id.rpartition("-")[0]].append(record)

    def what_changed(self, cell: Cell) -> str:
        changes = [list(_changes(cell, record)) for record in self.by_name[f"{cell.stage}/{cell.name}"]]
        changes.sort(key=len)
        return "; ".join(changes[0]) if changes else "it is new"


def _changes(cell: Cell, record: Json) -> Iterator[str]:
    before, now = flatten(record["settings"]), flatten(cell.settings)
    for name in before | now:
        if before.get(name) != now.get(name):
            yield f"{name} changed from {before.get(name)} to {now.get(name)}"
    for role, content in cell.file_digests.items():
        if record["files"].get(role) != content:
            yield f"{cell.files[role]} changed"
    if record["code"] != cell.code:
        yield "the stage's code changed"
    for stage, source in cell.inputs.items():
        if stage in record["inputs"] and not source.endswith(record["inputs"][stage]["key"]):
            yield f"its {stage} input changed"
