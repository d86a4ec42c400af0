"""Tables and figures as files. The same content always gives the same bytes."""

import re
from pathlib import Path

import pandas as pd

from plurality.report.parts import Plate

FORMULA = r"^(?![+-]?\d+(?:\.\d+)?$)(?=\s*[=+\-@]|[\t\r])"
"""Matches at the start of text that a spreadsheet would run. A plain signed number is harmless."""


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Text that starts like a formula gets an apostrophe before it."""
    text = table.select_dtypes(exclude=["number", "bool"])
    values = [*table.columns, *(value for _, column in text.items() for value in column.unique())]
    escaped = {value: f"'{value}" for value in values if isinstance(value, str) and re.match(FORMULA, value)}
    safe = table.replace(escaped).rename(columns=escaped) if escaped else table
    safe.to_csv(path, index=False, lineterminator="\n", float_format="%.6g")


def write_figure(plate: Plate, folder: Path) -> None:
    plate.figure.savefig(folder / f"{plate.name}.png", metadata={"Software": None})
    plate.figure.set_layout_engine("none")  # the layout is done, and costs as much as the drawing
    unsigned = dict.fromkeys(["CreationDate", "Creator", "Producer"])
    plate.figure.savefig(folder / f"{plate.name}.pdf", metadata=unsigned)
