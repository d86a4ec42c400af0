"""Files that appear whole or not at all, and that show when they have been damaged."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from plurality.settings import InputError, Json

FORMAT = 1


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def file_digest(path: Path) -> str | None:
    """The file's SHA-256, or None if there is no such file."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        return None


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    partial.unlink(missing_ok=True)  # a killed run may have left a link here
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write(path: Path, *chunks: bytes) -> None:
    with _replacing(path) as partial, partial.open("wb") as file:
        file.writelines(chunks)
        file.flush()
        os.fsync(file.fileno())


def link(source: Path, path: Path) -> None:
    """Give `path` the content of `source`, without a second copy where the disk allows it."""
    if path.exists() and path.samefile(source):
        return
    with _replacing(path) as partial:
        try:
            partial.hardlink_to(source)
        except OSError:
            shutil.copyfile(source, partial)


def write_sealed(path: Path, content: Json) -> None:
    """Write JSON with its format version and a checksum, one field a line."""
    sealed = json.loads(json.dumps({"format": FORMAT, **content}, allow_nan=False))
    sealed["checksum"] = digest(sealed)
    lines = (f'"{name}": {json.dumps(value, separators=(",", ":"))}' for name, value in sealed.items())
    write(path, ("{\n" + ",\n".join(lines) + "\n}\n").encode())


def read_sealed(path: Path) -> Json | None:
    """What `write_sealed` wrote, or None if the file is missing or damaged."""
    try:
        sealed = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    if not isinstance(sealed, dict):
        return None
    if sealed.get("checksum") != digest({name: sealed[name] for name in sealed if name != "checksum"}):
        return None
    if sealed["format"] > FORMAT:
        raise InputError(f"{path} was written by a newer plurality (format {sealed['format']}). Upgrade.")
    return sealed
