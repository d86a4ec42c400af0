"""Computing a pack of cells and publishing each as it finishes."""

import importlib
import platform
import resource
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

from plurality.pipeline.cell import Cell, content_digest, stage_fingerprint, stage_module
from plurality.pipeline.progress import Reporter
from plurality.pipeline.run import Run
from plurality.pipeline.store import Finished, Store
from plurality.settings import InputError, Json
from plurality.stages.task import Compute, Failure, Input, Result, Task

LIBRARIES = ("plurality", "mujoco", "networkx", "numba", "numpy", "rapidfuzz", "scipy", "torch")


def compute_pack(run: Run, cells: list[Cell], reporter: Reporter) -> None:
    store = run.store
    with ExitStack() as locks:
        for cell_id in sorted(cell.id for cell in cells):  # one order everywhere, so no deadlock
            locks.enter_context(store.lock(cell_id))
        inputs = _find_inputs(store, cells)
        tasks = {}
        for cell in cells:
            if _finished_meanwhile(store, cell, inputs):
                reporter.complete(cell.id)
            else:
                tasks[_task(store, cell, inputs, reporter)] = cell
        if not tasks:
            return
        for outcome in _load_stage(cells[0])(list(tasks)):
            cell = tasks[outcome.task]
            if isinstance(outcome, Failure):
                reporter.state.causes.append(f"{cell.stage}/{cell.name}: {outcome.cause}")
                continue
            _check_files(cell)
            store.publish(cell, _record(run, cell, inputs, outcome), outcome.artifact)
            reporter.complete(cell.id)
            print(f"Computed {cell.id} in {outcome.seconds:.1f} s", flush=True)


def _find_inputs(store: Store, cells: Iterable[Cell]) -> dict[str, Finished]:
    inputs = {}
    for cell_id in {source for cell in cells for source in cell.inputs.values()}:
        found = store.find(cell_id)
        if not isinstance(found, Finished) or found.lacks_artifact:
            raise InputError(f"{cell_id} was damaged or removed during the run. The next run recomputes it.")
        inputs[cell_id] = found
    return inputs


def _finished_meanwhile(store: Store, cell: Cell, inputs: dict[str, Finished]) -> bool:
    """By another study's job, or by an earlier attempt at this one."""
    found = store.find_matching(cell, inputs)
    return isinstance(found, Finished) and not found.lacks_artifact


def _task(store: Store, cell: Cell, inputs: dict[str, Finished], reporter: Reporter) -> Task:
    sources = {stage: inputs[source] for stage, source in cell.inputs.items()}
    checkpoint = store.checkpoint(cell.id, [found.record["artifact"] for found in sources.values()])
    if checkpoint.load() is not None:
        print(f"Resuming {cell.id}", flush=True)
    return Task(
        settings=cell.settings,
        inputs={stage: Input(found.record["data"], found.artifact) for stage, found in sources.items()},
        files={role: Path(path) for role, path in cell.files.items()},
        checkpoint=checkpoint,
        report_progress=partial(reporter.advance, cell.id),
    )


def _load_stage(cell: Cell) -> Compute:
    compute: Compute = importlib.import_module(stage_module(cell.stage)).compute
    if stage_fingerprint(cell.stage) != cell.code:
        raise InputError(f"The code of the {cell.stage} stage was edited during the run. Run it again.")
    return compute


def _check_files(cell: Cell) -> None:
    for role, path in cell.files.items():
        if content_digest(Path(path)) != cell.file_digests[role]:
            raise InputError(f"{path} was edited during the run. Run it again.")


def _record(run: Run, cell: Cell, inputs: dict[str, Finished], result: Result) -> Json:
    peak_memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "stage": cell.stage,
        "key": cell.key,
        "settings": cell.settings,
        "code": cell.code,
        "files": cell.file_digests,
        "inputs": {
            stage: {field: inputs[source].record[field] for field in ("key", "artifact")}
            for stage, source in cell.inputs.items()
        },
        "provenance": {
            "commit": run.commit,
            "created": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "seconds": round(result.seconds, 4),
            "work": cell.work,
            "kind": cell.kind,
            "peak_memory_mb": peak_memory >> (20 if sys.platform == "darwin" else 10),
            **result.runtime,
            **_machine(),
        },
        "data": result.data,
    }


@cache
def _machine() -> Json:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    libraries = {name: version(name) for name in LIBRARIES if name in sys.modules}
    return {
        "processor": next(names, platform.machine()),
        "libraries": {"python": platform.python_version(), **libraries},
    }
