"""A user's table of factors: one row for each picture of a folder."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from plurality.settings import InputError
from plurality.tabular import MAX_TITLE_ROWS, Row, Table, fold, is_number, read_table, tidy

MAX_FACTORS = 16
MAX_VALUES = 256
FILE_HEADINGS = ("file", "filename", "path", "filepath", "picture", "image", "imagename", "imagepath")


@dataclass(frozen=True)
class Factor:
    values: list[str]
    labels: list[int]
    """Each picture's index into `values`."""


def read_factors(path: Path, folder: Path, files: list[Path]) -> dict[str, Factor]:
    """Each factor by its name, with labels in the order of `files`."""
    table = read_table(path)
    index = _index_by_spelling(folder, files)
    header, body, file_column = _find_layout(table, index)
    table.check_columns(header, body)

    row_of: dict[int, Row] = {}
    for row in body:
        name = row.cell(file_column)
        matches = _lookup(name, index)
        if len(matches) != 1:
            cause = f"matches {len(matches)} pictures" if matches else "is not a picture"
            raise table.error(row, f"{name!r} {cause} in {folder}. Give its path within that folder.")
        first = row_of.setdefault(matches[0], row)
        if first.headings != row.headings:
            raise table.error(row, f"{name!r} has another row on line {first.line}.")
    if missing := [file for number, file in enumerate(files) if number not in row_of]:
        others = f" and {len(missing) - 1} more" if len(missing) > 1 else ""
        raise InputError(f"{path} has no row for {missing[0].relative_to(folder)}{others}.")

    # A column without a heading is the row index that pandas and R write.
    columns = [column for column, name in enumerate(header.cells) if name and column != file_column]
    if not 1 <= len(columns) <= MAX_FACTORS:
        raise table.error(header, f"{len(columns)} factors, where 1 to {MAX_FACTORS} are allowed.")
    rows = [row_of[number] for number in range(len(files))]
    return {header.cells[column]: _read_factor(table, header, rows, column) for column in columns}


def _index_by_spelling(folder: Path, files: list[Path]) -> dict[str, list[int]]:
    """The pictures that each path or bare name may stand for, with or without the suffix."""
    by_name, by_path = defaultdict(list), defaultdict(list)
    for number, file in enumerate(files):
        path = tidy("/".join(file.parts[len(folder.parts) :])).casefold()
        for spelling in (path, path.rpartition(".")[0]):
            by_path[spelling].append(number)
            by_name[spelling.rpartition("/")[2]].append(number)
    return {**by_name, **by_path}


def _lookup(name: str, index: dict[str, list[int]]) -> list[int]:
    """Matches the longest known ending of a path, so that one written on another machine still works."""
    parts = name.replace("\\", "/").casefold().split("/")
    endings = ("/".join(parts[start:]) for start in range(len(parts)))
    return next((index[ending] for ending in endings if ending in index), [])


def _file_column(row: Row) -> int | None:
    """Where the row, if it is the header, heads the pictures' names."""
    letters = ["".join(filter(str.isalpha, heading)) for heading in row.headings]
    return next((letters.index(heading) for heading in FILE_HEADINGS if heading in letters), None)


def _find_layout(table: Table, index: dict[str, list[int]]) -> tuple[Row, list[Row], int]:
    """The header, the rows below it, and the column that names pictures.

    Without a heading such as `file`, the header is the row above the first that names a picture.
    """
    header = None
    for row in table.rows[: MAX_TITLE_ROWS + 2]:
        if (column := _file_column(row)) is not None and len(row.cells) > 1:
            return row, table.below(row), column
        if any(_lookup(cell, index) for cell in row.cells):
            break
        if len(row.cells) > 1:
            header = row
    if header:
        body = table.below(header)
        named = {
            column: len({row.cell(column) for row in body if _lookup(row.cell(column), index)})
            for column, heading in enumerate(header.cells)
            if heading
        }
        column = max(named, key=named.__getitem__)
        if named[column]:
            return header, body, column
    raise table.error(
        table.rows[0], "expected a header such as `file,colour`, and below it a row for each picture."
    )


def _read_factor(table: Table, header: Row, rows: list[Row], column: int) -> Factor:
    """Values that differ only in letter case, or in how a number is written, are the same value."""
    name = header.cells[column]
    for row in rows:
        if not row.cell(column):
            raise table.error(row, f"no value for {name!r}. Write one, such as `none`, or remove the column.")
    numeric = all(is_number(row.cell(column)) for row in rows)
    keys = [(table.number(row, column), "") if numeric else (0, fold(row.cell(column))) for row in rows]
    spelling = {key: row.cell(column) for key, row in zip(reversed(keys), reversed(rows), strict=True)}
    if len(spelling) > MAX_VALUES:
        raise table.error(
            header,
            f"{name!r} has {len(spelling):,} different values, above the limit of {MAX_VALUES}. "
            "A factor is a category: group its values, or remove the column.",
        )
    label = {key: number for number, key in enumerate(sorted(spelling))}
    return Factor([spelling[key] for key in label], [label[key] for key in keys])
