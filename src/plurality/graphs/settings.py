"""Graphs as a study asks for them, and the recipes that follow."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    SerializerFunctionWrapHandler,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_serializer,
    model_validator,
)

from plurality.graphs.files import read_graph
from plurality.graphs.recipe import MAX_AGENTS, MAX_EDGES, MAX_PAIRINGS, GraphRecipe, Sampling, Structure
from plurality.graphs.recipe import Centrality as Centrality
from plurality.graphs.sizing import FAMILIES, Request, size_family
from plurality.settings import InputError, Settings

FILE = "file"


class Topology(Settings):
    """A family's name, a family with parameters, or a user's file."""

    name: str = Field(min_length=1, max_length=80, coerce_numbers_to_str=True)
    """The label in tables and figures. Defaults to the family, or to the file's stem."""
    family: str
    """The generator. Defaults to the name; `file` for a user's graph."""
    file: Path | None = None
    """An edge list, GraphML or GML."""
    edges: int | None = Field(None, ge=1, le=MAX_EDGES)
    """Replaces the study's `edges` for this graph."""
    rewiring: float | None = Field(None, ge=0, le=1)
    """The chance that Watts–Strogatz moves an edge."""
    degree: int | None = Field(None, ge=1)
    """Every agent's number of neighbours."""
    rows: int | None = Field(None, ge=1)
    """Of a lattice. Defaults to the squarest fit."""
    periodic: bool | None = None
    """Whether a lattice wraps round at its sides."""
    blocks: tuple[Annotated[int, Field(ge=1)], ...] | None = None
    """The size of each community."""
    within: float | None = Field(None, ge=0, le=1)
    """The chance of an edge inside a community."""
    between: float | None = Field(None, ge=0, le=1)
    """The chance of an edge between communities."""
    bridges: int | None = Field(None, ge=0)
    """The exact number of edges between communities, in place of `between`."""

    @model_validator(mode="before")
    @classmethod
    def _fill_in_name_and_family(cls, written: Any) -> Any:
        if isinstance(written, str):
            written = {"name": written}
        if not isinstance(written, Mapping):
            raise ValueError("a topology is a family's name, or a mapping with `family` or `file`")
        given = {key: value for key, value in written.items() if value is not None}
        _refuse_unknown("topology setting", given, cls.model_fields)
        if FILE in given:
            if given.get("family", FILE) != FILE:
                raise ValueError("give a topology either a `family` or a `file`")
            return {"name": Path(str(given[FILE])).stem, "family": FILE, **given}
        family = str(given.get("family", given.get("name", "")))
        if Path(family).suffix or family in ("", FILE):
            raise ValueError("name a `family`, or give your own graph as {file: PATH}")
        _refuse_unknown("graph family", [family], FAMILIES)
        return {"name": family, "family": family, **given}

    @model_validator(mode="after")
    def _refuse_foreign_parameters(self) -> Self:
        known = () if self.file else FAMILIES[self.family].parameters
        for parameter in self.parameters:
            if parameter not in known:
                takes = ", ".join(known) or "no parameters"
                raise ValueError(f"`{parameter}` does not apply to {self.family}, which takes {takes}")
        return self

    @model_serializer(mode="wrap")
    def _omit_unset(self, serialise: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {key: value for key, value in serialise(self).items() if value is not None}

    @property
    def parameters(self) -> dict[str, Any]:
        return {
            key: value for key, value in self if value is not None and key not in ("name", "family", FILE)
        }

    def files(self) -> dict[str, Path]:
        """The user's files, by role."""
        return {"graph": self.file} if self.file else {}


class PerAgent(Settings):
    per_agent: float = Field(gt=0)
    """Pairings are this times the number of agents, so the paper's 32 are 2 an agent."""


class GraphSettings(Settings):
    """The population's size, and how its pairings are drawn."""

    agents: int = Field(16, ge=2, le=MAX_AGENTS)
    """A file, a list of blocks and the karate club bring their own number."""
    edges: int = Field(32, ge=1, le=MAX_EDGES)
    """What the paper's three families and random-regular aim for."""
    edge_count: Literal["formula", "exact"] = "formula"
    """The paper's formulas give about 30, 32 and 28 edges where 32 are asked for."""
    pairings: int | PerAgent = 32
    """How many pairs train, one after another: a number, or {per_agent: N}."""
    sampling: Sampling = "softmax"
    """How centralities become the chances of being drawn."""
    temperature: float = Field(1, gt=0)
    """Of the softmax. Lower favours central agents more."""

    @field_validator("pairings", mode="wrap")
    @classmethod
    def _one_message_for_both_forms(cls, written: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        with suppress(ValidationError):
            pairings = validate(written)
            if isinstance(pairings, PerAgent) or (written is not True and 1 <= pairings <= MAX_PAIRINGS):
                return pairings
        raise ValueError(
            f"write a whole number from 1 to {MAX_PAIRINGS:,}, or {{per_agent: N}} with N above 0"
        )


def graph_recipe(
    topology: Topology | None,
    centrality: Centrality | None,
    settings: GraphSettings,
    seed: int,
    rewired: bool = False,
) -> GraphRecipe:
    """The recipe of one cell; without a topology, of random pairing. Refuses an impossible graph."""
    if topology is None:
        structure = Structure(family="random-pairing", agents=settings.agents)
        return GraphRecipe(structure=structure, pairings=count_pairings(settings, settings.agents), seed=seed)
    return recipe_on(structure_of(topology, settings), centrality or "uniform", settings, seed, rewired)


def recipe_on(
    structure: Structure, centrality: Centrality, settings: GraphSettings, seed: int, rewired: bool = False
) -> GraphRecipe:
    uses_softmax = settings.sampling == "softmax" and centrality != "uniform"
    return GraphRecipe(
        structure=structure,
        rewired=rewired,
        centrality=centrality,
        temperature=settings.temperature if uses_softmax else None,
        pairings=count_pairings(settings, structure.agents),
        seed=seed,
    )


def structure_of(topology: Topology, settings: GraphSettings) -> Structure:
    if topology.file:
        return Structure(family=FILE, agents=len(read_graph(topology.file).names))
    request = Request(topology.family, settings.agents, settings.edges, settings.edge_count == "exact")
    try:
        return size_family(replace(request, **topology.parameters))
    except InputError as error:
        raise InputError(f"The graph {topology.name!r} is impossible: {error}.") from None


def count_pairings(settings: GraphSettings, agents: int) -> int:
    if isinstance(settings.pairings, int):
        return settings.pairings
    pairings = settings.pairings.per_agent * agents
    if pairings > MAX_PAIRINGS:
        raise InputError(f"{pairings:,.0f} pairings exceed the limit of {MAX_PAIRINGS:,}.")
    return max(1, round(pairings))


def _refuse_unknown(kind: str, words: Iterable[object], known: Collection[str]) -> None:
    for word in words:
        if word not in known:
            nearest = get_close_matches(str(word).lower(), list(known), n=1)
            hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from {', '.join(known)}."
            raise ValueError(f"unknown {kind} {word!r}. {hint}")
