"""From a study's name or file, and any `--set`, to validated settings."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from plurality.layout import BUILT_IN_STUDIES, SHIPPED, STORE
from plurality.settings import InputError
from plurality.study.model import StudySettings
from plurality.study.nested import flatten
from plurality.study.reading import Written, read_file, read_overrides
from plurality.study.validation import validate


@dataclass(frozen=True)
class Study:
    name: str
    source: str
    """A built-in name, or the file's path from the project folder."""
    settings: StudySettings
    seeds_left_out: int = 0
    """How many of the seeds that the study's file states were taken away by `--set`."""


def load_study(source: str, assignments: Sequence[str] = (), project: Path = Path()) -> Study:
    path = _locate(source, Path())
    stated = _read_with_bases(path, ())
    written = stated.changed_by(read_overrides(assignments))
    settings = validate(StudySettings, written.values, written.origins | {"": str(path)})
    if source not in BUILT_IN_STUDIES:
        source = os.path.relpath(path, project)
    return Study(study_name(path), source, settings, _seeds_left_out(stated, settings))


def _seeds_left_out(stated: Written, settings: StudySettings) -> int:
    seeds = flatten(stated.values).get("signalling.seeds")
    return max(0, seeds - settings.signalling.seeds) if settings.signalling and isinstance(seeds, int) else 0


def study_name(source: str | Path) -> str:
    name = Path(source).stem
    if name.lower() == STORE or not name.strip("."):
        raise InputError(f"A study cannot be called {name!r}: it needs a folder of its own in results/.")
    return name


def _locate(source: str, folder: Path) -> Path:
    if source.lower() in BUILT_IN_STUDIES:
        return SHIPPED / "config" / f"{source.lower()}.yaml"
    if (folder / source).is_file():
        return folder / source
    files = [os.path.relpath(path, folder) for path in (folder / source).parent.glob("*.y*ml")]
    nearest = get_close_matches(source, [*BUILT_IN_STUDIES, *files], n=1)
    hint = (
        f"Did you mean {nearest[0]}?"
        if nearest
        else f"Name a YAML file, or one of {', '.join(BUILT_IN_STUDIES)}."
    )
    raise InputError(f"There is no study {source!r}. {hint}")


def _read_with_bases(path: Path, children: tuple[Path, ...]) -> Written:
    chain = (*children, path.resolve())
    if path.resolve() in children:
        raise InputError(f"`extends` goes round in a circle: {' → '.join(link.name for link in chain)}.")
    written = read_file(path)
    if (base := written.values.pop("extends", None)) is None:
        return written
    try:
        base_path = _locate(str(base), path.parent)
    except InputError as error:
        raise InputError(f"{written.origins['extends']}: {error}") from None
    return _read_with_bases(base_path, chain).changed_by(written)
