"""A run: a study's plan, frozen when it starts so that later edits to the study cannot reach its jobs."""

import shutil
import subprocess
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from plurality.layout import SHIPPED, Layout
from plurality.pipeline.cell import Cell
from plurality.pipeline.cost import estimate
from plurality.pipeline.files import read_sealed, write_sealed
from plurality.pipeline.plan import Plan
from plurality.pipeline.store import Store
from plurality.pipeline.survey import Survey, survey
from plurality.settings import InputError, Json

RUN_FILE = "run.json"
SOURCE_FILE = "source.json"
FRESH_FILE = "fresh.json"


@dataclass(frozen=True)
class Run:
    layout: Layout
    plan: Plan
    seconds: dict[str, float]
    """The pending cells, each with its estimated CPU time."""
    distrusted: dict[str, list[str]]
    cores: int
    commit: str | None
    token: str
    """Names this run's stamps, so that none left by an earlier run can pass for finished work."""

    @property
    def store(self) -> Store:
        return Store(self.layout, self.distrusted)

    @property
    def logs(self) -> Path:
        return self.layout.workspace / "logs"

    @property
    def progress(self) -> Path:
        return self.layout.workspace / "progress"

    def begin(self) -> None:
        """Clear away the last run, and save this one for its jobs."""
        workspace = self.layout.workspace
        for folder in (self.logs, self.progress, workspace / "stamps", workspace / "benchmarks"):
            shutil.rmtree(folder, ignore_errors=True)
        for cell_id in self.distrusted.keys() - _unfinished_fresh(self.layout).keys():
            self.store.checkpoint(cell_id).path.unlink(missing_ok=True)
        write_sealed(workspace / FRESH_FILE, {"distrusted": self.distrusted})
        write_sealed(workspace / SOURCE_FILE, {"source": self.plan.source})
        plan = vars(self.plan) | {"cells": [vars(cell) for cell in self.plan.cells.values()]}
        write_sealed(workspace / RUN_FILE, {"run": vars(self) | {"layout": self.layout.study, "plan": plan}})

    def end(self) -> None:
        for name in (FRESH_FILE, RUN_FILE):
            (self.layout.workspace / name).unlink(missing_ok=True)


def load_run(workspace: Path) -> Run:
    """The run that began in `workspace`, which is PROJECT/results/store/runs/STUDY."""
    if (saved := read_sealed(workspace / RUN_FILE)) is None:
        raise InputError(f"No run is under way in {workspace}.")
    run: Json = saved["run"]
    cells = (Cell(**fields) for fields in run["plan"]["cells"])
    plan = Plan(**run["plan"] | {"cells": {cell.id: cell for cell in cells}})
    run.update(layout=Layout(workspace.parents[3], run["layout"]), plan=plan)
    return Run(**run)


def survey_study(plan: Plan, layout: Layout, fresh: bool = False) -> tuple[Store, Survey]:
    """`fresh` distrusts what is there rather than deleting it: nothing is lost until it is replaced."""
    _refuse_results_among_pictures(plan, layout)
    distrusted = _unfinished_fresh(layout)
    if fresh:
        store = Store(layout)
        distrusted = {cell_id: store.checksums(cell_id) for cell_id in plan.cells} | distrusted
    store = Store(layout, distrusted)
    return store, survey(plan.cells, store)


def prepare_run(plan: Plan, store: Store, found: Survey, cores: int) -> Run:
    seconds = estimate((cell for cell in plan.cells.values() if cell.id in found.pending), store).seconds
    distrusted = {cell_id: list(checksums) for cell_id, checksums in store.distrusted.items()}
    return Run(store.layout, plan, seconds, distrusted, cores, _commit(store.layout), uuid.uuid4().hex[:8])


@contextmanager
def sole_run(layout: Layout) -> Iterator[None]:
    """Different studies may run side by side, sharing cells. One study runs once at a time."""
    lock = FileLock(layout.workspace / "run.lock")
    try:
        lock.acquire(timeout=2)
    except Timeout:
        raise InputError(f"Another run of {layout.study} is under way in this folder.") from None
    try:
        yield
    finally:
        lock.release()


def _refuse_results_among_pictures(plan: Plan, layout: Layout) -> None:
    for folder in {Path(cell.files["folder"]) for cell in plan.cells.values() if "folder" in cell.files}:
        if layout.results.resolve().is_relative_to(folder.resolve()):
            raise InputError(
                f"{layout.results} lies within the picture folder {folder}, so its figures would count as "
                "pictures. Move the pictures into a folder of their own."
            )


def _unfinished_fresh(layout: Layout) -> dict[str, list[str]]:
    saved = read_sealed(layout.workspace / FRESH_FILE)
    return dict(saved["distrusted"]) if saved else {}


def _commit(layout: Layout) -> str | None:
    """Of the checkout that holds the code or, for an installed package, of the user's project."""
    if not shutil.which("git"):
        return None
    folder = SHIPPED if (SHIPPED / ".git").exists() else layout.project
    answer = subprocess.run(["git", "rev-parse", "HEAD"], cwd=folder, capture_output=True, text=True)
    return answer.stdout.strip() if answer.returncode == 0 else None
