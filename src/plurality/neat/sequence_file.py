"""Reading a user's CSV of sequences. docs/evolve.md describes the format."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from plurality.neat.prefixes import Example
from plurality.settings import InputError
from plurality.tabular import Row, Table, fold, is_number, read_table

MAX_ROWS = 100_000
MAX_VALUES = 1_000_000
MAX_INPUTS = 100
MAX_TARGETS = 20

_TRUTH = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
_TOTALS = {"total", "totals", "grand total", "sum", "mean", "average"}
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null"}


@dataclass(frozen=True)
class SequenceFile:
    path: Path
    input_names: list[str]
    target_names: list[str]
    sequences: list[Example]
    """In the user's units, in the order of their first rows."""


def read_sequences(path: Path) -> SequenceFile:
    table = read_table(path)
    header = table.find_header(lambda row: "sequence" in row.headings and len(row.cells) > 1)
    if header is None:
        raise InputError(
            f"{path} has no column called sequence. The header should read like sequence,x,target."
        )
    body = table.below(header)
    table.check_columns(header, body)
    inputs, targets = _sort_columns(table, header, body)
    if not body:
        raise table.error(header, "there are no rows under this header.")
    if len(body) > MAX_ROWS or len(body) * len(inputs + targets) > MAX_VALUES:
        raise InputError(f"{path} is beyond the limit of {MAX_ROWS:,} rows and {MAX_VALUES:,} values.")

    def values(rows: list[Row], columns: list[int]) -> np.ndarray:
        return np.array([[_value(table, header, row, column) for column in columns] for row in rows])

    grouped = _group(table, body, header.headings.index("sequence"))
    return SequenceFile(
        path,
        [header.cells[column] for column in inputs],
        [header.cells[column] for column in targets],
        [Example(values(rows, inputs), values(rows, targets)) for rows in grouped],
    )


def _sort_columns(table: Table, header: Row, body: list[Row]) -> tuple[list[int], list[int]]:
    inputs, targets = [], []
    for column, heading in enumerate(header.headings):
        if heading.startswith("target"):
            targets.append(column)
        elif heading not in ("sequence", ""):
            inputs.append(column)
        # pandas and R put row numbers in a first column without a name.
        elif not heading and column > 0 and any(row.cell(column) for row in body):
            raise table.error(header, f"column {column + 1} holds values but has no name.")
    if not targets:
        raise table.error(header, "no column's name starts with target.")
    if not inputs:
        raise table.error(header, "there is no input column beside the sequence and the targets.")
    if len(inputs) > MAX_INPUTS or len(targets) > MAX_TARGETS:
        raise table.error(header, f"the limits are {MAX_INPUTS} input and {MAX_TARGETS} target columns.")
    return inputs, targets


def _group(table: Table, body: list[Row], column: int) -> list[list[Row]]:
    sequences: dict[str, list[Row]] = defaultdict(list)
    for row in body:
        name = row.cell(column)
        if not name:
            raise table.error(row, "the sequence is empty. Every row must name its sequence.")
        rows = sequences[fold(name)]
        if rows and (first := rows[0].cell(column)) != name:
            raise table.error(row, f"is {name!r} the sequence {first!r}? Spell them alike, or further apart.")
        rows.append(row)
    last = fold(body[-1].cell(column))
    if last in _TOTALS and len(sequences[last]) == 1:
        raise table.error(body[-1], "this looks like a row of totals. Delete it, or rename the sequence.")
    return list(sequences.values())


def _value(table: Table, header: Row, row: Row, column: int) -> float:
    text, name = row.cell(column), header.cells[column]
    word = fold(text)
    if word in _TRUTH:
        return _TRUTH[word]
    if word in _MISSING:
        if not fold(name).startswith("target"):
            raise table.error(row, f"the input {name!r} has no value. Only a target may be empty.")
        return np.nan
    if not is_number(text):
        raise table.error(row, f"{text!r} under {name!r} is not a number. Correct it, or delete the column.")
    return table.number(row, column) or 0.0
