"""A finished study as it lies on disk: its manifest and records. docs/formats.md describes both."""

from dataclasses import dataclass
from pathlib import Path

from plurality.settings import Json

RANDOM_PAIRING = "random-pairing"
UNTRAINED = "untrained"


@dataclass(frozen=True)
class SavedPopulation:
    """One seed of one arm of the signalling study."""

    topology: str
    """The graph's name as the user gave it, or a control's name."""
    family: str | None
    """The generator, or `file`. None for random pairing and the untrained control."""
    centrality: str | None
    control: bool
    """True for random pairing, the untrained control and rewired graphs."""
    variant: Json
    """This arm's value of each setting that differs between the study's arms."""
    extra: str | None
    """The name of a single extra arm. Verdicts leave these out."""
    seed: int
    settings: Json
    """Every signalling setting, as resolved for this arm."""
    records: dict[str, Json]
    """By stage. The untrained control has no `graph` and no `train`."""
    artifacts: dict[str, Path]
    """By stage, where the file is at hand and intact."""


@dataclass(frozen=True)
class SavedRun:
    """One NEAT run of the parity study."""

    experiment: str
    condition: Json
    """What the experiment varies, such as the two probabilities of the grid."""
    run: int
    record: Json


@dataclass(frozen=True)
class SavedStudy:
    name: str
    settings: Json
    """The study file after `extends` and `--set`, with defaults filled in."""
    populations: list[SavedPopulation]
    runs: list[SavedRun]
    outdated_stages: list[str]
    """Stages whose code has changed since these records were made."""
