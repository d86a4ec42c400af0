"""The one reader of users' tables, tolerant of how people and spreadsheets save them."""

import csv
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from plurality.settings import InputError

MAX_BYTES = 32 * 2**20
MAX_ROWS = 250_000
MAX_TITLE_ROWS = 20

_SPACES = " "
_SAMPLED_LINES = 200
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\ufeff]")
_COMMENT = re.compile(r"\s*[#%]([\s#%]|$)")
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?[\s,;]*', re.IGNORECASE)
# Braces hold the attributes that networkx writes after an edge.
_ENCLOSED = re.compile(r'"[^"]*"|\{.*\}')
_WORD = re.compile(rf"{_ENCLOSED.pattern}|\S+")
_DECIMAL_COMMA = re.compile(r"([;|\t]\s*|^\s*\S+\s+\S+\s+)[-+]?[\d.]+,\d+")
_ONE_MARK_THEN_THREE_DIGITS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_NUMBER_WITH_DECIMAL = {
    mark: re.compile(
        rf"[-+]?((\d+([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?"
        rf"|[1-9]\d{{0,2}}([{group}'\s]\d{{3}})+([{mark}]\d*)?)",  # grouped digits take no exponent
        re.ASCII,
    )
    for mark, group in (".,", ",.")
}


@dataclass(frozen=True)
class Row:
    line: int
    """Where the row starts in its file, from 1."""
    cells: tuple[str, ...]
    """Without surrounding spaces, and without the empty cells at the row's end."""

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def headings(self) -> list[str]:
        """The cells as a header's are compared: in lower case."""
        return [fold(cell) for cell in self.cells]


@dataclass(frozen=True)
class Table:
    path: Path
    separator: str
    rows: list[Row]
    """Never empty. Titles and the header are still here; comments, blank rows and empty margins are not."""

    def error(self, row: Row, cause: str) -> InputError:
        return InputError(f"{self.path}, line {row.line}: {cause}")

    def find_header(self, is_header: Callable[[Row], bool]) -> Row | None:
        """The first row that passes the test. Whatever stands above it is a title."""
        return next(filter(is_header, self.rows[: MAX_TITLE_ROWS + 1]), None)

    def below(self, header: Row) -> list[Row]:
        """The rows under a header, without the repeats of it that joining two files leaves."""
        headings = header.headings
        return [row for row in self.rows if row.line > header.line and row.headings != headings]

    def check_columns(self, header: Row, body: list[Row]) -> None:
        """Refuses a heading that appears twice, and a row with more cells than there are headings."""
        for heading, count in Counter(filter(None, header.headings)).items():
            if count > 1:
                raise self.error(header, f"{count} columns are called {heading!r}. Rename all but one.")
        for row in body:
            if len(row.cells) > len(header.cells):
                raise self.error(
                    row,
                    f"{len(row.cells)} cells under {len(header.cells)} headings. "
                    f"Put a value that contains {self.separator!r} in double quotes.",
                )

    def number(self, row: Row, column: int) -> float | None:
        """A cell's finite value, or None if it is empty. Refuses what could be read in two ways."""
        text = _with_plain_minus(row.cell(column))
        if not text:
            return None
        marks = _possible_decimal_marks(text)
        if _ONE_MARK_THEN_THREE_DIGITS.fullmatch(text):
            marks = self._decimal_marks
            if len(marks) != 1:
                whole, fraction = text[:-4], text[-3:]
                raise self.error(
                    row, f"{text!r} is ambiguous. Write {whole}{fraction} or {whole}.{fraction}0."
                )
        if not marks:
            raise self.error(row, f"{text!r} is not a number.")
        mark = min(marks)
        value = float(re.sub(rf"[^-+\deE{mark}]", "", text).replace(mark, "."))
        if not math.isfinite(value):
            raise self.error(row, f"{text!r} is too large.")
        return value

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """The decimal marks that the table's unambiguous numbers use, or else that its layout implies."""
        cells = {_with_plain_minus(cell) for row in self.rows for cell in row.cells}
        doubtful = set(filter(_ONE_MARK_THEN_THREE_DIGITS.fullmatch, cells))
        readings = map(_possible_decimal_marks, cells - doubtful)
        if shown := {mark for marks in readings if len(marks) == 1 for mark in marks}:
            return shown
        return set() if self.separator == ";" or any("," in cell for cell in doubtful) else {"."}


def is_number(text: str) -> bool:
    """Whether the text is a number under either decimal mark.

    >>> [is_number(text) for text in ("1e-3", "−0,5", "1.234,5", "nan", "")]
    [True, True, True, False, False]
    """
    return bool(_possible_decimal_marks(_with_plain_minus(text)))


def tidy(text: str) -> str:
    """Text without what a reader cannot see: spare spaces, invisible marks, how an accent is encoded."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def fold(text: str) -> str:
    """What two spellings of one word share: no letter case, no wide letters, no full stop at the end."""
    return unicodedata.normalize("NFKC", text).casefold().removesuffix(".")


def read_text(path: Path) -> str:
    """A user's file, within the limit of size."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 2**20} MB.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line}: not UTF-8 text. Save the file as UTF-8 (in Excel, as 'CSV UTF-8')."
        ) from error


def read_table(path: Path) -> Table:
    """Reads cells separated by tabs, semicolons, bars, commas or spaces."""
    lines = read_text(path).split("\n")
    if len(lines) > MAX_ROWS + 1:
        raise InputError(f"{path} has more than the limit of {MAX_ROWS:,} lines.")
    if hint := _SEPARATOR_HINT.fullmatch(lines[0]):
        lines[0] = ""
    lines = ["" if _COMMENT.match(line) else line for line in lines]
    separator = hint[1] if hint else _find_separator(lines)
    records = _split_at_spaces(lines) if separator == _SPACES else _split_as_csv(lines, separator, path)
    rows = [row for line, cells in records if (row := _tidy_row(line, cells)).cells]
    rows = _without_tight_comments(rows, lines, path)
    if not rows:
        raise InputError(f"{path} is empty.")
    if margin := min(next(column for column, cell in enumerate(row.cells) if cell) for row in rows):
        rows = [Row(row.line, row.cells[margin:]) for row in rows]
    return Table(path, separator, rows)


def _with_plain_minus(text: str) -> str:
    return text.replace("−", "-")


def _possible_decimal_marks(text: str) -> set[str]:
    return {mark for mark, pattern in _NUMBER_WITH_DECIMAL.items() if pattern.fullmatch(text)}


def _find_separator(lines: list[str]) -> str:
    """The separator found on the most lines. Spaces count only where no other is common."""
    sample = [
        _DECIMAL_COMMA.sub(r"\g<1>0", _ENCLOSED.sub("x", line))
        for line in islice(filter(str.strip, lines), _SAMPLED_LINES)
    ]
    counts = {mark: sum(mark in line.strip() for line in sample) for mark in ("\t", ";", "|", ",", _SPACES)}
    counts[_SPACES] //= 2
    return max(counts, key=counts.__getitem__) if any(counts.values()) else _SPACES


def _split_at_spaces(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(lines, 1):
        words = _WORD.findall(line)
        end = words.index("#") if "#" in words else len(words)
        yield number, [word.strip('"') for word in words[:end]]


def _split_as_csv(lines: list[str], separator: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    space_after_quote = re.compile(rf'" +(?={re.escape(separator)}|$)')
    reader = csv.reader(
        (space_after_quote.sub('"', line) + "\n" for line in lines),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
    )
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {start}: check the double quotes ({error}).") from error


def _tidy_row(line: int, cells: list[str]) -> Row:
    cells = [tidy(cell) for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return Row(line, tuple(cells))


def _without_tight_comments(rows: list[Row], lines: list[str], path: Path) -> list[Row]:
    """Drops lines like `#note`, but refuses one shaped like data, since it may start with a hashtag."""
    tight = {row.line: row for row in rows if re.match(r"\s*[#%]\w", lines[row.line - 1])}
    kept = [row for row in rows if row.line not in tight]
    widths = {len(row.cells) for row in kept} - {1}
    for row in tight.values():
        if len(row.cells) in widths or not kept:
            raise InputError(
                f"{path}, line {row.line}: {row.cells[0]!r} could start a comment or be a name. "
                f"Put a space after the {row.cells[0][0]} of a comment, or the name in double quotes."
            )
    return kept
