"""How a job tells the progress display where it stands: one small file a job."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

SECONDS_BETWEEN_WRITES = 1.0


@dataclass
class JobState:
    name: str
    shares: dict[str, float] = field(default_factory=dict)
    """How much of each cell is done. Only a published cell reaches 1."""
    causes: list[str] = field(default_factory=list)
    """What went wrong, if anything."""
    ended: bool = False
    succeeded: bool = False


class Reporter:
    def __init__(self, folder: Path, state: JobState) -> None:
        self.path = folder / f"{state.name}.json"
        self.state = state
        self.next_write = 0.0
        self.write()

    def advance(self, cell_id: str, share: float) -> None:
        self.state.shares[cell_id] = min(share, 0.999)
        if time.monotonic() >= self.next_write:
            self.write()

    def complete(self, cell_id: str) -> None:
        self.state.shares[cell_id] = 1.0
        self.write()

    def write(self) -> None:
        self.next_write = time.monotonic() + SECONDS_BETWEEN_WRITES
        partial = self.path.with_suffix(".partial")
        with suppress(OSError):  # the display is no reason to stop computing
            self.path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_text(json.dumps(vars(self.state)))
            partial.replace(self.path)


def read_states(folder: Path) -> list[JobState]:
    return [JobState(**json.loads(path.read_text())) for path in sorted(folder.glob("*.json"))]
