"""Finding the cells in the store that no study refers to."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from filelock import Timeout

from plurality.layout import BUILT_IN_STUDIES, STORE, Layout
from plurality.pipeline.cell import STAGES
from plurality.pipeline.files import read_sealed
from plurality.pipeline.plan import make_plan, manifest_cells
from plurality.pipeline.run import RUN_FILE, SOURCE_FILE, load_run
from plurality.pipeline.store import Store, store_lock
from plurality.settings import InputError
from plurality.study.load import load_study


def unused_cells(project: Path) -> dict[str, list[Path]]:
    """Each unused cell's files."""
    used = _used_cells(project)
    unused = defaultdict(list)
    for cell_id, path in Store(Layout(project, STORE)).shared.files():
        if cell_id not in used and path.parent.name in STAGES and path.suffix != ".lock":
            unused[cell_id].append(path)
    return unused


def delete_cells(project: Path, confirmed: set[str]) -> list[str]:
    """Delete those of `confirmed` that are still unused, and that no job holds."""
    store = Store(Layout(project, STORE))
    deleted = []
    with store_lock(store.layout):
        for cell_id, paths in unused_cells(project).items():
            if cell_id in confirmed:
                with suppress(Timeout), store.lock(cell_id).acquire(blocking=False):
                    for path in paths:
                        path.unlink(missing_ok=True)
                    deleted.append(cell_id)
    return deleted


def _used_cells(project: Path) -> set[str]:
    """By a study's saved results, by a run that has not ended, or by a study file as it reads today."""
    used: set[str] = set()
    for path in (project / "results").glob("*/records/manifest.json"):
        if (manifest := read_sealed(path)) is None:
            raise InputError(f"{path} is damaged, so its cells are unknown. Run that study first.")
        used.update(manifest_cells(manifest))
    runs = Layout(project, STORE).workspace.parent
    for path in runs.glob(f"*/{RUN_FILE}"):
        used.update(load_run(path.parent).plan.cells)
    sources = {saved["source"] for path in runs.glob(f"*/{SOURCE_FILE}") if (saved := read_sealed(path))}
    files = (project / source for source in sources.difference(BUILT_IN_STUDIES))
    for source in (*BUILT_IN_STUDIES, *(str(file) for file in files if file.is_file())):
        used.update(make_plan(load_study(source)).cells)
    return used
