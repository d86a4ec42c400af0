"""The keyed store, and the studies' folders from which it adopts what it lacks."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock

from plurality.layout import LONG_STUDIES, SHORT_STUDIES, Layout
from plurality.pipeline.cell import Cell
from plurality.pipeline.files import FORMAT, digest, file_digest, link, read_sealed, write, write_sealed
from plurality.settings import Json


@dataclass(frozen=True)
class Shelf:
    """A place that holds cells: the store itself, or a study's folder."""

    records: Path
    artifacts: Path

    def record(self, cell_id: str) -> Path:
        return self.records / f"{cell_id}.json"

    def artifact(self, cell_id: str) -> Path:
        return self.artifacts / f"{cell_id}.safetensors"

    def files(self) -> Iterator[tuple[str, Path]]:
        """Every cell's files here, unfinished ones too, each with the cell's id."""
        for folder in dict.fromkeys((self.records, self.artifacts)):
            for path in sorted(folder.glob("*/*-*.*")):
                if path.is_file():
                    yield f"{path.parent.name}/{path.name.partition('.')[0]}", path


@dataclass(frozen=True)
class Finished:
    record: Json
    record_path: Path
    artifact: Path | None

    @property
    def lacks_artifact(self) -> bool:
        """A record alone finishes a cell. The artifact is needed only to compute something new from it."""
        return self.record["artifact"] is not None and self.artifact is None


@dataclass(frozen=True)
class Unusable:
    """Why a cell that was computed once has to be computed again."""

    reason: str


@dataclass(frozen=True)
class CheckpointFile:
    path: Path
    basis: Sequence[str | None]
    """The digests of the input artifacts. Progress made on other bytes is not resumed."""

    def load(self) -> bytes | None:
        if not self.path.exists():
            return None
        with self.path.open("rb") as file:
            seal, state = file.readline(), file.read()
        return state if seal == self._seal(state) else None

    def save(self, state: bytes) -> None:
        write(self.path, self._seal(state), state)

    def _seal(self, state: bytes) -> bytes:
        return f"format {FORMAT} {digest(self.basis)} {hashlib.sha256(state).hexdigest()}\n".encode()


class Store:
    """The cells that one study can see: its own, the store's, then other studies'."""

    def __init__(self, layout: Layout, distrusted: Mapping[str, Sequence[str]] | None = None) -> None:
        self.layout = layout
        self.distrusted = distrusted or {}
        """By cell id, the checksums of the records that `--fresh` is replacing."""
        self.own = Shelf(layout.records, layout.artifacts)
        self.shared = Shelf(layout.store, layout.store)
        self.shelves = [self.own, self.shared, *_other_studies(layout)]

    def find(self, cell_id: str, weights: str | None = None) -> Finished | Unusable | None:
        """Look a cell up. With `weights`, only a record that was measured on exactly those will do."""
        faults = []
        for shelf in self.shelves:
            if not (path := shelf.record(cell_id)).exists():
                continue
            record = read_sealed(path)
            if record is None or not cell_id.endswith(record["key"]):
                faults.append("its record is damaged")
            elif record["checksum"] in self.distrusted.get(cell_id, ()):
                faults.append("--fresh was asked for")
            elif weights and record["inputs"]["train"]["artifact"] != weights:
                faults.append("it was measured on other weights")
            elif (artifact := self._artifact(cell_id, record)) or not shelf.artifact(cell_id).exists():
                return Finished(record, path, artifact)
            else:
                faults.append("its artifact is damaged")
        return Unusable(faults[0]) if faults else None

    def find_matching(self, cell: Cell, inputs: Mapping[str, Finished]) -> Finished | Unusable | None:
        """Look a cell up as measured on the weights among `inputs`, if it reads any."""
        trained = inputs.get(cell.inputs.get("train", ""))
        return self.find(cell.id, weights=trained.record["artifact"] if trained else None)

    def _artifact(self, cell_id: str, record: Json) -> Path | None:
        paths = (shelf.artifact(cell_id) for shelf in self.shelves) if record["artifact"] else ()
        return next((path for path in paths if file_digest(path) == record["artifact"]), None)

    def checksums(self, cell_id: str) -> list[str]:
        records = (read_sealed(shelf.record(cell_id)) for shelf in self.shelves)
        return [record["checksum"] for record in records if record]

    def publish(self, cell: Cell, record: Json, artifact: bytes | None) -> None:
        """The record comes last: once it is there, the cell is finished."""
        if artifact is not None:
            write(self.shared.artifact(cell.id), artifact)
        sealed = record | {"artifact": None if artifact is None else hashlib.sha256(artifact).hexdigest()}
        self.own.record(cell.id).unlink(missing_ok=True)  # an older one would hide the new
        write_sealed(self.shared.record(cell.id), sealed)
        if artifact is not None:
            link(self.shared.artifact(cell.id), self.own.artifact(cell.id))
        write_sealed(self.own.record(cell.id), sealed)
        self.checkpoint(cell.id).path.unlink(missing_ok=True)

    def checkpoint(self, cell_id: str, basis: Sequence[str | None] = ()) -> CheckpointFile:
        return CheckpointFile(self.layout.store / f"{cell_id}.checkpoint", basis)

    def lock(self, cell_id: str) -> BaseFileLock:
        """Held while a cell is computed. The system releases it when its holder dies."""
        return FileLock(self.layout.store / f"{cell_id}.lock")


def _other_studies(layout: Layout) -> Iterator[Shelf]:
    # A clone comes with a long study's records, which must not stand in for a newcomer's first run.
    ignored = (layout.study, *(LONG_STUDIES if layout.study in SHORT_STUDIES else ()))
    for records in sorted(layout.store.parent.glob("*/records")):
        if records.parent.name not in ignored:
            yield Shelf(records, records.with_name("artifacts"))


def store_lock(layout: Layout) -> BaseFileLock:
    """Keeps pruning apart from a run that is deciding which cells it can rely on."""
    return FileLock(layout.store / "store.lock")
