"""`plurality prune`."""

from pathlib import Path

import typer

from plurality.commands.terminal import console
from plurality.pipeline.prune import delete_cells, unused_cells
from plurality.prose import counted


def prune_store(project: Path, confirmed: bool) -> None:
    sizes = {
        cell: sum(path.stat().st_size for path in paths) for cell, paths in unused_cells(project).items()
    }
    if not sizes:
        console.print("Every cell in the store is in use.")
        return
    for cell_id, size in sizes.items():
        console.print(f"{size / 1e6:9.2f} MB  {cell_id}")
    console.print(
        f"No study refers to {counted(len(sizes), 'cell')}, {sum(sizes.values()) / 1e6:,.1f} MB in all."
    )
    if confirmed or typer.confirm("Delete?"):
        deleted = delete_cells(project, set(sizes))
        console.print(
            f"Deleted {counted(len(deleted), 'cell')}, {sum(map(sizes.__getitem__, deleted)) / 1e6:,.1f} MB."
        )
