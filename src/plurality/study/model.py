"""The settings of a whole study. Each science package owns its part; this puts them together."""

from collections.abc import Hashable, Iterable
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from plurality.graphs.settings import Centrality, GraphSettings, Topology
from plurality.neat.experiments import ParityStudy
from plurality.saved import RANDOM_PAIRING, UNTRAINED
from plurality.scenes.settings import PictureSettings
from plurality.settings import Json, Settings
from plurality.signalling.settings import EvaluationSettings, GameSettings
from plurality.study.nested import flatten

REWIRED = "rewired"
GraphlessControl = Literal["random-pairing", "untrained"]


class Design(GameSettings, GraphSettings):
    """Every setting that a sweep or an extra arm can change."""

    games_per_pairing: int = Field(6400, ge=1)
    """Games that a pair plays before both return to the population."""
    evaluation: EvaluationSettings = EvaluationSettings()
    pictures: PictureSettings = PictureSettings()

    @property
    def game(self) -> GameSettings:
        return GameSettings(**self.model_dump(include=set(GameSettings.model_fields)))


class ExtraArm(Settings):
    """One more arm. Its other keys are the settings of `Design` that it changes."""

    model_config = ConfigDict(extra="allow")

    name: str = Field(min_length=1, max_length=80, coerce_numbers_to_str=True)
    topology: Topology | None = None
    control: GraphlessControl | None = None
    centrality: Centrality | None = None

    @property
    def changes(self) -> Json:
        return flatten(self.model_extra or {})

    @model_validator(mode="before")
    @classmethod
    def _control_may_stand_under_topology(cls, written: Any) -> Any:
        if isinstance(written, dict) and written.get("topology") in (RANDOM_PAIRING, UNTRAINED):
            return written | {"topology": None, "control": written["topology"]}
        return written

    @model_validator(mode="after")
    def _is_a_graph_or_a_control(self) -> Self:
        if bool(self.topology) == bool(self.control) or bool(self.topology) != bool(self.centrality):
            raise ValueError("an extra arm needs a topology and a centrality, or else a control alone")
        if self.topology and self.topology.name in (RANDOM_PAIRING, UNTRAINED):
            raise ValueError(f"{self.topology.name} is a control's name. Give the graph another")
        return self


class SignallingStudy(Design):
    seeds: int = Field(3, ge=1)
    """Each arm runs with seeds 0, 1, 2 and so on."""
    topologies: tuple[Topology, ...] = ("erdos-renyi", "watts-strogatz", "barabasi-albert")  # type: ignore[assignment]
    centralities: tuple[Centrality, ...] = Field(("pagerank", "degree", "betweenness"), min_length=1)
    controls: tuple[Literal[GraphlessControl, "rewired"], ...] = ("random-pairing", "untrained")
    sweep: dict[str, list[Any]] = Field(default_factory=dict)
    """Further axes of the grid: a setting of `Design`, and its values."""
    extra_arms: tuple[ExtraArm, ...] = ()

    @field_validator("sweep", mode="before")
    @classmethod
    def _dotted_names(cls, written: Any) -> Any:
        if not isinstance(written, dict):
            return {} if written is None else written
        return {name: values for name, values in flatten(written).items() if values is not None}

    @model_validator(mode="after")
    def _arms_are_distinct(self) -> Self:
        names = [topology.name for topology in self.topologies]
        rewired = [f"{name}-{REWIRED}" for name in names if REWIRED in self.controls]
        _refuse_repeats(
            "topologies and controls, whose names must differ", [*names, *rewired, RANDOM_PAIRING, UNTRAINED]
        )
        _refuse_repeats("centralities", self.centralities)
        _refuse_repeats("controls", self.controls)
        _refuse_repeats("extra_arms", (arm.name for arm in self.extra_arms))
        for name, values in self.sweep.items():
            if not values:
                raise ValueError(f"the sweep of {name} lists no values")
            _refuse_repeats(f"the sweep of {name}", map(repr, values))
        if not self.topologies and not self.extra_arms and set(self.controls) <= {REWIRED}:
            raise ValueError("there is no arm to run. To leave this half out, write `signalling: null`")
        return self


class StudySettings(Settings):
    signalling: SignallingStudy | None = None
    parity: ParityStudy | None = None

    @model_validator(mode="after")
    def _has_a_half(self) -> Self:
        if self.signalling is None and self.parity is None:
            raise ValueError(
                "the study has neither `signalling` nor `parity`. Start it with `extends: quick`"
            )
        return self


def _refuse_repeats(where: str, values: Iterable[Hashable]) -> None:
    seen = set()
    for value in values:
        if value in seen:
            raise ValueError(f"{value} appears twice in {where}")
        seen.add(value)
