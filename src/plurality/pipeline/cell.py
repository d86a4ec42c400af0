"""A cell: one stage's work for one recipe, named by a key over everything that decides its result."""

from dataclasses import dataclass
from pathlib import Path

from plurality.fingerprint import fingerprint
from plurality.pipeline.files import digest, file_digest
from plurality.scenes.folder import picture_files
from plurality.settings import InputError, Json

STAGES = ("render", "graph", "train", "evaluate", "language", "evolve")
"""Each after the stages that it reads."""
ENGINE_STAGES = ("train", "evaluate")
"""These play the game: they stack pairs, and use a GPU where there is one."""


@dataclass(frozen=True)
class Cell:
    stage: str
    name: str
    """Readable, and made from the recipe alone, so that every study gives a cell the same path."""
    key: str
    settings: Json
    code: str
    inputs: dict[str, str]
    """Cell ids, by stage."""
    files: dict[str, str]
    """Where the user's files are, by role. Only their content is in the key."""
    file_digests: dict[str, str]
    work: float
    """How much there is to do, in the unit of `kind`."""
    kind: str
    """Cells of one kind do their work at about the same speed."""

    @property
    def id(self) -> str:
        """Also the cell's path in the store, less the extension."""
        return f"{self.stage}/{self.name}-{self.key}"


def stage_module(stage: str) -> str:
    return f"plurality.stages.{stage}"


def stage_fingerprint(stage: str) -> str:
    return fingerprint(stage_module(stage))


def content_digest(path: Path) -> str:
    """A hash of a user's file or picture folder that does not change when it is moved or touched."""
    if path.is_dir():
        return digest(
            [[file.relative_to(path).as_posix(), file_digest(file)] for file in picture_files(path)]
        )
    if (content := file_digest(path)) is None:
        raise InputError(f"There is no file {path}.")
    return content
