"""All that a stage knows of the pipeline.

A stage is a module with a `compute` function that fits `Compute`. It is handed a pack of tasks and yields
each one's outcome as soon as it has it. An outcome never depends on the other tasks in the pack.
"""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from plurality.settings import Json

CHECKPOINT_SECONDS = 50.0


@dataclass(frozen=True)
class Input:
    """A finished cell that a task builds on."""

    data: Json
    artifact: Path | None


class Checkpoint(Protocol):
    """One task's saved progress. Saving is atomic, and damaged bytes load as None."""

    def load(self) -> bytes | None: ...

    def save(self, state: bytes) -> None: ...


class CheckpointTimer:
    """Says when to save progress: every `PLURALITY_CHECKPOINT_SECONDS` of wall time."""

    def __init__(self) -> None:
        self._interval = float(os.environ.get("PLURALITY_CHECKPOINT_SECONDS", CHECKPOINT_SECONDS))
        self._started = time.monotonic()

    def due(self) -> bool:
        """True once the interval has passed, which starts the next one."""
        now = time.monotonic()
        if now - self._started < self._interval:
            return False
        self._started = now
        return True


@dataclass(frozen=True, eq=False)
class Task:
    """One cell to compute."""

    settings: Json
    inputs: dict[str, Input]
    """By the name of the stage that made them."""
    files: dict[str, Path]
    """The user's own files, by role."""
    checkpoint: Checkpoint
    report_progress: Callable[[float], None]
    """Takes the share that is done, from 0 to 1. Cheap enough to call many times a second."""


@dataclass(frozen=True)
class Result:
    task: Task
    data: Json
    """Small: it goes into the record."""
    seconds: float
    """This cell's share of the job's CPU time, resumed work included, start-up and compilation not."""
    artifact: bytes | None = None
    """Large: a safetensors file."""
    runtime: Json = field(default_factory=lambda: {"device": "cpu", "precision": "float64"})


@dataclass(frozen=True)
class Failure:
    """A cell that cannot be computed. The rest of its pack goes on."""

    task: Task
    cause: str


Compute = Callable[[Sequence[Task]], Iterator[Result | Failure]]
