"""The parity study: the post's grid, the experiments beyond it, and the runs that they need."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Annotated, Self, TypeVar

from pydantic import AfterValidator, Field, field_serializer, model_validator

from plurality.neat.settings import NeatSettings, ParityTask, Preset, Probability, RunRecipe, Unit, preset
from plurality.settings import Json, Settings

Value = TypeVar("Value")


def _distinct(values: tuple[Value, ...]) -> tuple[Value, ...]:
    for index, value in enumerate(values):
        if value in values[:index]:
            raise ValueError(f"{value} is listed twice")
    return values


Distinct = Annotated[tuple[Value, ...], AfterValidator(_distinct)]

Coefficient = Annotated[float, Field(ge=0)]
Runs = Annotated[int, Field(ge=1, le=10_000)]


@dataclass(frozen=True)
class PlannedRun:
    experiment: str
    condition: Json
    run: int
    recipe: RunRecipe


@dataclass(frozen=True)
class Arm:
    """One condition of an experiment, and what it changes."""

    condition: Json = field(default_factory=dict)
    neat: Json = field(default_factory=dict)
    task: Json = field(default_factory=dict)
    track_species: bool = False


class Experiment(Settings):
    runs: Runs = 10
    """Runs of each condition."""
    preset: Preset = "post"
    """The engine's settings, before the study's `neat` changes them."""

    def arms(self) -> list[Arm]:
        raise NotImplementedError


class FeedForward(Experiment):
    """Can a network without memory solve the task?"""

    def arms(self) -> list[Arm]:
        return [Arm(neat={"recurrent": False, "unit": "tanh"})]


class FinalBit(Experiment):
    """What evolves when only the last answer counts?"""

    def arms(self) -> list[Arm]:
        return [Arm(task={"scored": "final"})]


class Crowding(Experiment):
    """How does the compatibility distance matter? One setting varies at a time."""

    runs: Runs = 5
    compatibility_threshold: Distinct[Annotated[float, Field(gt=0)]] = (1.5, 3.0, 6.0)
    """Thresholds to try."""
    excess_coefficient: Distinct[Coefficient] = (0.5, 4.0)
    """Excess coefficients to try."""
    disjoint_coefficient: Distinct[Coefficient] = (0.5, 4.0)
    """Disjoint coefficients to try."""
    weight_coefficient: Distinct[Coefficient] = (0.25, 2.0)
    """Weight coefficients to try."""

    def arms(self) -> list[Arm]:
        return [
            Arm({"setting": setting, "value": value}, neat={setting: value})
            for setting, values in self.model_dump(exclude=set(Experiment.model_fields)).items()
            for value in values
        ]


class Niches(Experiment):
    """How many species are there over time, how large and how fit?"""

    runs: Runs = 3

    def arms(self) -> list[Arm]:
        return [Arm(track_species=True)]


class Pareto(Experiment):
    """What fitness can each size of network reach?"""

    runs: Runs = 3
    preset: Preset = "small"

    def arms(self) -> list[Arm]:
        return [Arm(neat={"objectives": 2})]


class Lengths(Experiment):
    """How does the work grow with the length of the training sequences?"""

    preset: Preset = "tuned"
    bits: Distinct[Annotated[int, Field(ge=1, le=256)]] = Field((4, 8, 16, 32), min_length=1)
    """Lengths to train on."""

    def arms(self) -> list[Arm]:
        return [Arm({"bits": bits}, task={"bits": bits}) for bits in self.bits]


class Units(Experiment):
    """Do gated nodes help?"""

    unit: Distinct[Unit] = Field(("tanh", "gru"), min_length=1)
    """Kinds of node to compare."""

    def arms(self) -> list[Arm]:
        return [Arm({"unit": unit}, neat={"unit": unit, "recurrent": True}) for unit in self.unit]


class Experiments(Settings):
    """The runs beyond the grid. Null switches an experiment off."""

    add_connection: Probability = 0.15
    """With `add_node`, the grid point of every experiment on the `post` preset."""
    add_node: Probability = 0.015
    """See `add_connection`."""
    feed_forward: FeedForward | None = FeedForward()
    """Networks without cycles."""
    final_bit: FinalBit | None = FinalBit()
    """Only the last answer of a sequence is scored."""
    crowding: Crowding | None = Crowding()
    """The compatibility threshold and its coefficients."""
    niches: Niches | None = Niches()
    """Species by generation."""
    pareto: Pareto | None = Pareto()
    """Fitness against size."""
    lengths: Lengths | None = Lengths()
    """Longer training sequences."""
    units: Units | None = Units()
    """GRU nodes against tanh nodes."""


class ParityStudy(Settings):
    """The parity half of a study."""

    runs: Runs = 10
    """Runs at each point of the grid."""
    add_connection: Distinct[Probability] = Field((0.01, 0.035, 0.15), min_length=1)
    """The grid's chances of adding a link."""
    add_node: Distinct[Probability] = Field((0.005, 0.015, 0.05), min_length=1)
    """The grid's chances of adding a node."""
    neat: NeatSettings = NeatSettings()
    """Changes to the engine's settings, for every run."""
    task: ParityTask = ParityTask()
    """The training sequences and how they are scored."""
    experiments: Experiments | None = Experiments()
    """The runs beyond the grid."""

    @field_serializer("neat")
    def _only_changes(self, neat: NeatSettings) -> Json:
        # Written out in full, the defaults would come back as changes and overrule a preset.
        return neat.model_dump(exclude_unset=True)

    @model_validator(mode="after")
    def _grid_owns_its_rates(self) -> Self:
        for name in sorted(self.neat.model_fields_set & {"add_connection", "add_node"}):
            raise ValueError(f"{name} is an axis of the grid: list it beside `neat`, not inside")
        return self

    def planned_runs(self) -> Iterator[PlannedRun]:
        for add_connection, add_node in product(self.add_connection, self.add_node):
            point = {"add_connection": add_connection, "add_node": add_node}
            yield from self._repeat("grid", Arm(point, neat=point), preset("post"), self.runs)
        if self.experiments is None:
            return
        point = self.experiments.model_dump(include={"add_connection", "add_node"})
        for name, experiment in self.experiments:
            if isinstance(experiment, Experiment):
                base = preset("post", **point) if experiment.preset == "post" else preset(experiment.preset)
                for arm in experiment.arms():
                    yield from self._repeat(name.replace("_", "-"), arm, base, experiment.runs)

    def _repeat(self, experiment: str, arm: Arm, base: NeatSettings, runs: int) -> Iterator[PlannedRun]:
        neat = NeatSettings(**base.model_dump() | self._only_changes(self.neat) | arm.neat)
        task = ParityTask(**self.task.model_dump() | arm.task)
        for run in range(runs):
            seed = _seed(experiment, arm.condition, run)
            recipe = RunRecipe(neat=neat, task=task, seed=seed, track_species=arm.track_species)
            yield PlannedRun(experiment, arm.condition, run, recipe)


def _seed(experiment: str, condition: Json, run: int) -> int:
    """Independent between conditions, and unmoved by whatever else the study holds."""
    name = json.dumps([experiment, condition, run], sort_keys=True)
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:6])
