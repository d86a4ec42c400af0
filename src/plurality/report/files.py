"""Tables and figures as files. The same content always gives the same bytes."""

import io
import re
from pathlib import Path

import pandas as pd
from PIL import Image

from plurality.report.parts import Plate

FORMULA = r"^(?![+-]?\d+(?:\.\d+)?$)(?=\s*[=+\-@]|[\t\r])"
"""Matches at the start of text that a spreadsheet would run. A plain signed number is harmless."""


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Text that starts like a formula gets an apostrophe before it."""
    safe = _reworded(table, {text: f"'{text}" for text in _texts(table) if re.match(FORMULA, text)})
    safe.to_csv(path, index=False, lineterminator="\n", float_format="%.6g")


def without_apostrophes(table: pd.DataFrame) -> pd.DataFrame:
    """A table that `write_table` wrote, with its names as the user gave them."""
    escaped = (text for text in _texts(table) if text.startswith("'") and re.match(FORMULA, text[1:]))
    return _reworded(table, {text: text[1:] for text in escaped})


def _texts(table: pd.DataFrame) -> list[str]:
    columns = table.select_dtypes(exclude=["number", "bool"]).items()
    values = [*table.columns, *(value for _, column in columns for value in column.unique())]
    return [value for value in values if isinstance(value, str)]


def _reworded(table: pd.DataFrame, changes: dict[str, str]) -> pd.DataFrame:
    return table.replace(changes).rename(columns=changes) if changes else table


def write_figure(plate: Plate, folder: Path) -> None:
    """The PNG has a palette of 256 colours, which takes a third of the bytes. The PDF has them all."""
    drawn = io.BytesIO()
    plate.figure.savefig(drawn, format="png")
    with Image.open(drawn) as image:
        small = image.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
        small.save(folder / f"{plate.name}.png", dpi=image.info["dpi"])
    plate.figure.set_layout_engine("none")  # the layout is done, and costs as much as the drawing
    unsigned = dict.fromkeys(["CreationDate", "Creator", "Producer"])
    plate.figure.savefig(folder / f"{plate.name}.pdf", metadata=unsigned)
