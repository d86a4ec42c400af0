"""Settings of the NEAT engine and of the parity task."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from plurality.settings import Settings

Probability = Annotated[float, Field(ge=0, le=1)]
Unit = Literal["tanh", "gru"]
Preset = Literal["post", "tuned", "small"]


class NeatSettings(Settings):
    """How networks evolve. The defaults are the `post` preset."""

    population: int = Field(500, ge=2, le=100_000)
    """Genomes in a generation."""
    generations: int = Field(2000, ge=1)
    """Most generations in a run, the first and those after restarts included."""
    patience: int | None = Field(200, ge=1)
    """A run stops after this many generations without a gain."""
    time_limit: float | None = Field(None, gt=0)
    """A run stops after this many CPU seconds, which makes its result depend on the machine."""
    restart_after: int | None = Field(None, ge=1)
    """A fresh population replaces one that has gone this many generations without a gain."""
    min_gain: float = Field(1e-7, ge=0)
    """The smallest rise that counts as a gain, as a share of the best fitness so far."""

    unit: Unit = "tanh"
    """What a node computes."""
    recurrent: bool = True
    """Whether links may form cycles."""
    free_loops: bool = False
    """Whether a new link may leave an output or join a node to itself."""
    objectives: Literal[1, 2] = 1
    """1 selects by fitness; 2 by fitness and by few enabled links, and goes on after solving."""
    weight_limit: float = Field(3.0, ge=1, le=100)
    """Weights lie between this and its negative."""

    random_weight: Probability = 0.05
    """Chance that a child has one weight redrawn."""
    adjust_weights: Probability = 0.85
    """Chance that a child has either one weight nudged (creep) or all of them (perturb)."""
    creep_deviation: float = Field(0.333, ge=0, le=100)
    """Standard deviation of a creep."""
    perturb_deviation: float = Field(1.0, ge=0, le=100)
    """Standard deviation of a perturbation."""
    perturb_redraw: Probability = 0.1
    """Chance that a perturbation redraws a weight instead of moving it."""
    switch: Probability = 0.005
    """Chance that a child has one link enabled or disabled."""
    add_node: Probability = 0.015
    """Chance that a child has one link split by a new node."""
    delete_node: Probability = 0.005
    """Chance that a child loses one hidden node."""
    add_connection: Probability = 0.035
    """Chance that a child tries for a new link."""
    connection_attempts: int = Field(1, ge=1, le=100)
    """Pairs of nodes that it draws in search of one that may be linked."""
    delete_connection: Probability = 0.005
    """Chance that a child loses one link."""

    compatibility_threshold: float = Field(3.0, gt=0)
    """Genomes nearer than this belong to one species."""
    excess_coefficient: float = Field(2.0, ge=0)
    """Distance for each link numbered beyond the other genome's last."""
    disjoint_coefficient: float = Field(2.0, ge=0)
    """Distance for each other link that only one genome has."""
    weight_coefficient: float = Field(1.0, ge=0)
    """Distance for each unit of mean weight difference between shared links."""
    match_any_member: bool = True
    """Whether nearness to any member admits a genome to a species, or only to its representative."""

    keep_share: float = Field(0.2, gt=0, le=1)
    """The share of a species, its best, that may become parents."""
    keep_at_least: int = Field(3, ge=1, le=100_000)
    """The fewest members that a species keeps as parents."""
    tournament: int = Field(3, ge=1, le=100)
    """Genomes that compete for each place, as parent and in the next generation."""
    offspring_share: Probability = 0.99
    """The share of a generation drawn from the offspring; the rest comes from the one before."""

    @model_validator(mode="after")
    def _gru_needs_recurrence(self) -> Self:
        if self.unit == "gru" and not self.recurrent:
            raise ValueError("a gru node remembers its last value, so it needs recurrent: true")
        return self

    @property
    def weights_per_link(self) -> int:
        """A GRU link also feeds the update and reset gates."""
        return 3 if self.unit == "gru" else 1


PRESETS: dict[Preset, dict[str, Any]] = {
    "post": {},
    "tuned": {
        "population": 60,
        "generations": 5000,
        "patience": None,
        "restart_after": 50,
        "min_gain": 0.0025,
        "free_loops": True,
        "weight_limit": 6.0,
        "random_weight": 0.7,
        "adjust_weights": 0.9,
        "creep_deviation": 0.4,
        "perturb_deviation": 2.0,
        "perturb_redraw": 0.25,
        "add_node": 0.1,
        "delete_node": 0.02,
        "add_connection": 0.9,
        "connection_attempts": 10,
        "delete_connection": 0.02,
        "compatibility_threshold": 2.5,
        "weight_coefficient": 0.15,
        "match_any_member": False,
        "keep_share": 0.06,
        "keep_at_least": 6,
        "tournament": 5,
        "offspring_share": 0.8,
    },
}
# A front needs more genomes than a single best, and time to shed links.
PRESETS["small"] = PRESETS["tuned"] | {
    "objectives": 2,
    "population": 300,
    "generations": 800,
    "restart_after": None,
    "delete_node": 0.1,
    "delete_connection": 0.3,
}


def preset(name: Preset, /, **changes: Any) -> NeatSettings:
    """A preset's settings, with changes.

    >>> preset("post", population=50).population
    50
    """
    return NeatSettings.model_validate(PRESETS[name] | changes)


class ParityTask(Settings):
    """Random bit sequences, and the parity of the bits so far."""

    bits: int = Field(4, ge=1, le=256)
    """Length of a training sequence."""
    sequences: int = Field(100, ge=1, le=10_000)
    """Training sequences, drawn afresh for each run."""
    scored: Literal["every", "final"] = "every"
    """Whether the answer counts after every bit or only after the last."""


class RunRecipe(Settings):
    """All that decides one run on parity."""

    neat: NeatSettings
    task: ParityTask
    seed: int = Field(ge=0)
    track_species: bool = False
    """Whether the record follows each species through the generations."""
