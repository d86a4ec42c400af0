"""YAML as people write it, made into plain values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.tokens import FlowEntryToken

from plurality.settings import InputError, Json
from plurality.study.nested import flatten, merge, nest

MOST_BYTES = 1 << 20
DEEPEST = 12
PATH_KEYS = ("file", "folder", "factors")
TEXT_KEYS = ("name", "extends")


@dataclass
class Written:
    """Settings, and where each was written."""

    values: Json = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)
    """By dotted name."""

    def changed_by(self, other: "Written") -> "Written":
        return Written(merge(self.values, other.values), self.origins | other.origins)


def read_file(path: Path) -> Written:
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path} is larger than the limit of 1 MB for a study file.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    reader = _Reader(str(path), path.parent, numbered=True)
    values = reader.read(text)
    if not isinstance(values, dict):
        raise InputError(f"{path} holds no settings. A study starts with a line such as `extends: quick`.")
    return Written(values, reader.origins)


def read_overrides(assignments: Sequence[str]) -> Written:
    """From `--set KEY=VALUE`. Paths are relative to where the command was typed."""
    written = Written()
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals or not key.strip():
            raise InputError(f"--set {assignment}: write KEY=VALUE, as in signalling.seeds=5.")
        name, place = _plain_key(key), f"--set {assignment}"
        reader = _Reader(place, Path(), numbered=False)
        value = reader.read(text, name)
        written = written.changed_by(Written(nest({name: value}), reader.origins | {name: place}))
    return written


@dataclass
class _Reader:
    source: str
    folder: Path
    numbered: bool
    origins: dict[str, str] = field(default_factory=dict)

    def read(self, text: str, name: str = "") -> Any:
        try:
            self._refuse_split_decimals(text)
            return self._plain(YAML().load(text), name, line=0)
        except YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            problem = str(getattr(error, "problem", error)).partition(" with value")[0]
            raise InputError(f"{self._place(mark.line if mark else 0)}: not valid YAML: {problem}.") from None

    def _place(self, line: int) -> str:
        return f"{self.source}, line {line + 1}" if self.numbered else self.source

    def _refuse_split_decimals(self, text: str) -> None:
        """Between brackets, YAML reads 0,5 as two numbers."""
        lines = text.splitlines()
        for token in YAML().scan(text):
            if isinstance(token, FlowEntryToken):
                line, column = lines[token.start_mark.line], token.start_mark.column
                whole = re.search(r"(?<![\w.+-])\d+$", line[:column])
                fraction = re.match(r"\d+(?![\d.])", line[column + 1 :])
                spaced_elsewhere = re.search(r"\d[,;] ", line)
                if whole and fraction and (whole[0] == "0" or fraction[0][0] == "0" or spaced_elsewhere):
                    raise InputError(
                        f"{self._place(token.start_mark.line)}: {whole[0]},{fraction[0]} could be one "
                        f"number or two. Write {whole[0]}.{fraction[0]}, or put a space after the comma."
                    )

    def _plain(self, value: Any, name: str, line: int) -> Any:
        if name.count(".") > DEEPEST:
            raise InputError(f"{self._place(line)}: settings nest deeper than the limit of {DEEPEST}.")
        if isinstance(value, CommentedSeq):
            lines = value.lc.data
            return [self._entry(item, f"{name}.{index}", lines[index][0]) for index, item in enumerate(value)]
        if isinstance(value, CommentedMap):
            lines, plain, taken = value.lc.data or {}, {}, set[str]()
            for written_key, item in value.items():
                key, key_line = _plain_key(written_key), lines.get(written_key, [line])[0]
                plain[key] = self._entry(item, f"{name}.{key}".lstrip("."), key_line)
                names = {key, *flatten({key: plain[key]})}  # `a.b: 1` and `a: {b: 2}` set the same
                if twice := names & taken:
                    raise InputError(f"{self._place(key_line)}: {min(twice)} is set twice.")
                taken |= names
            return nest(plain)
        return self._scalar(value, name, line)

    def _entry(self, value: Any, name: str, line: int) -> Any:
        self.origins[name] = self._place(line)
        return self._plain(value, name, line)

    def _scalar(self, value: Any, name: str, line: int) -> Any:
        key = name.rstrip(".0123456789").rpartition(".")[2]
        if value is None:
            return None
        if key in PATH_KEYS:
            path = Path(str(value).strip().replace("\\", "/"))
            return (self.folder / (path.expanduser() if path.parts[:1] == ("~",) else path)).absolute()
        if key in TEXT_KEYS:
            return str(value).strip()
        if not isinstance(value, str):
            return value
        text = value.strip().lower()
        if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", text):
            raise InputError(
                f"{self._place(line)}: {text} could hold a decimal comma. Write it without commas."
            )
        return float(text.replace(",", ".")) if re.fullmatch(r"\d+,\d+(e[+-]?\d+)?", text) else text


def _plain_key(key: object) -> str:
    return str(key).strip().lower()
