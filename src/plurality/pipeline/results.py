"""A study's own folder: its cells gathered from the store, and the report drawn from them."""

import shutil

from plurality.fingerprint import fingerprint
from plurality.layout import PACKAGE, Layout
from plurality.pipeline.cell import stage_fingerprint
from plurality.pipeline.drawing import Drawing
from plurality.pipeline.files import digest, file_digest, link, read_sealed, write, write_sealed
from plurality.pipeline.plan import Plan, manifest_cells
from plurality.pipeline.run import Run
from plurality.pipeline.store import Finished, Store, store_lock
from plurality.pipeline.survey import Survey, survey
from plurality.saved import SavedPopulation, SavedRun, SavedStudy
from plurality.settings import InputError, Json

DRAWN_FILE = "drawn.json"


def finish_run(run: Run) -> None:
    store = run.store
    found = survey(run.plan.cells, store)
    for cell_id, reason in found.pending.items():
        raise InputError(f"{cell_id} is not finished: {reason}. The next run computes it.")
    with store_lock(run.layout):
        gather(run.plan, store, found)
    if not is_drawn(run.plan, run.layout, found):
        draw(run.layout)
    run.end()


def gather(plan: Plan, store: Store, found: Survey) -> None:
    """Make the study's folder hold exactly its cells, and let the store adopt what only that folder had."""
    for cell_id, finished in found.finished.items():
        if finished.artifact:
            link(finished.artifact, store.own.artifact(cell_id))
        if finished.record_path != store.own.record(cell_id):
            write(store.own.record(cell_id), finished.record_path.read_bytes())
    for folder in (store.layout.artifacts, store.layout.messages):
        folder.mkdir(parents=True, exist_ok=True)  # DVC expects them, of a study without any too
    if _content(read_sealed(store.layout.manifest)) != plan.manifest:
        write_sealed(store.layout.manifest, plan.manifest)
    for cell_id, path in store.own.files():
        kept = store.shared.record(cell_id).with_suffix(path.suffix)
        if path.suffix != ".partial" and not kept.exists():
            link(path, kept)
        if path.suffix == ".partial" or cell_id not in plan.cells:
            path.unlink()


def is_drawn(plan: Plan, layout: Layout, found: Survey) -> bool:
    """Whether the tables, figures and page on disk are those of these cells and today's drawing code."""
    if found.pending:
        return False
    key = _drawing_key(plan.manifest, found.finished, outdated_stages=[])
    report, messages = _drawings(layout, key, found.finished)
    # A clone that has only the records has no messages, and could write none.
    no_messages = not _with_messages(found.finished) and not messages.stamp.exists()
    return report.is_current() and (no_messages or messages.is_current())


def draw(layout: Layout) -> None:
    """Draw beside the folder and move in file by file, so that a failure leaves the last report whole."""
    manifest, finished = _read_saved(layout)
    study = _assemble(manifest, finished)
    # Before the code is loaded, so that an edit made while it draws cannot pass for drawn.
    report, messages = _drawings(layout, _drawing_key(manifest, finished, study.outdated_stages), finished)
    from plurality.report.write import write_report

    draft = layout.workspace / "draft"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    write_report(study, draft, manifest["seeds_left_out"])
    spoken = set(draft.glob(f"{layout.messages.name}/**/*"))
    report.move_in(draft, set(draft.rglob("*")) - spoken)
    messages.move_in(draft, spoken)
    shutil.rmtree(draft)


def _drawings(layout: Layout, key: str, finished: dict[str, Finished]) -> tuple[Drawing, Drawing]:
    """The report, which the records decide, and the messages, which also depend on the artifacts at hand."""
    return (
        Drawing(layout.results, layout.records / DRAWN_FILE, key),
        Drawing(layout.results, layout.messages / DRAWN_FILE, digest([key, _with_messages(finished)])),
    )


def _with_messages(finished: dict[str, Finished]) -> list[str]:
    return sorted(cell for cell, found in finished.items() if cell.startswith("language/") and found.artifact)


def load_saved(layout: Layout) -> SavedStudy:
    """A study as its manifest describes it, whatever has happened to its settings or the code since."""
    return _assemble(*_read_saved(layout))


def _read_saved(layout: Layout) -> tuple[Json, dict[str, Finished]]:
    if (manifest := _content(read_sealed(layout.manifest))) is None:
        problem = "is damaged" if layout.manifest.exists() else "does not exist"
        raise InputError(f"{layout.manifest} {problem}. Run the study first.")
    store = Store(layout)
    finished: dict[str, Finished] = {}
    for cell_id in manifest_cells(manifest):
        found = store.find(cell_id)
        if not isinstance(found, Finished):
            reason = found.reason if found else "its record is missing"
            raise InputError(f"{cell_id} cannot be read: {reason}. Run the study to recompute it.")
        finished[cell_id] = found
    weights = {found.record["key"]: found.record["artifact"] for found in finished.values()}
    for cell_id, found in finished.items():
        trained = found.record["inputs"].get("train")
        if trained and trained["artifact"] != weights[trained["key"]]:
            raise InputError(f"{cell_id} was measured on other weights. Run the study to recompute it.")
    return manifest, finished


def _assemble(manifest: Json, finished: dict[str, Finished]) -> SavedStudy:
    def population(cells: dict[str, str], **labels: Json) -> SavedPopulation:
        records = {stage: finished[cell_id].record for stage, cell_id in cells.items()}
        paths = {stage: path for stage, cell_id in cells.items() if (path := finished[cell_id].artifact)}
        return SavedPopulation(**labels, records=records, artifacts=paths)  # type: ignore[arg-type]

    code = {found.record["stage"]: found.record["code"] for found in finished.values()}
    return SavedStudy(
        name=manifest["study"],
        settings=manifest["settings"],
        populations=[population(**entry) for entry in manifest["populations"]],
        runs=[
            SavedRun(entry["experiment"], entry["condition"], entry["run"], finished[entry["cell"]].record)
            for entry in manifest["runs"]
        ],
        outdated_stages=[stage for stage in code if code[stage] != stage_fingerprint(stage)],
    )


def _drawing_key(manifest: Json, finished: dict[str, Finished], outdated_stages: list[str]) -> str:
    sources = sorted(path for path in (PACKAGE / "report").rglob("*") if path.is_file())
    templates = [file_digest(path) for path in sources if ".py" not in path.suffix]
    records = {cell_id: found.record["checksum"] for cell_id, found in finished.items()}
    return digest([manifest, records, outdated_stages, fingerprint("plurality.report.write"), templates])


def _content(sealed: Json | None) -> Json | None:
    return sealed and {name: value for name, value in sealed.items() if name not in ("format", "checksum")}
