"""plurality in a notebook. docs/python.md shows each function at work."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

import networkx as nx
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from safetensors.numpy import load_file

from plurality.graphs.networks import society_of
from plurality.graphs.recipe import Centrality
from plurality.layout import Layout
from plurality.pipeline.results import load_saved
from plurality.report.files import without_apostrophes
from plurality.saved import SavedPopulation
from plurality.scenes.pictures import make_pictures
from plurality.settings import InputError
from plurality.signalling.population import Population
from plurality.signalling.settings import PICTURE_SIZES
from plurality.signalling.training import Curves, train_population
from plurality.study.model import Design
from plurality.study.nested import nest
from plurality.study.validation import validate

__all__ = ["Community", "load_population", "load_tables", "train_on_graph"]

NAME_COLUMNS = dict.fromkeys(("topology", "name", "extra", "factor", "arm", "against", "failing_stream"), str)
"""A node called 007 or NA keeps its name."""

Pixels = NDArray[np.uint8]
Agent = int | str
"""An agent's number, or as text the name of its node."""


@dataclass(frozen=True, eq=False)
class Community:
    """Trained agents, and pictures that they have never seen."""

    names: list[str]
    """Each agent's node, as text."""
    population: Population
    held_out: Pixels = field(repr=False)
    """Pictures × size × size × 3."""
    rewards: NDArray[np.float64] = field(repr=False)
    """Training reward: a row for each pairing, in up to ten steps."""

    def describe(self, agent: Agent, picture: Pixels) -> list[int]:
        """The agent's likeliest message for a picture, without the end marker."""
        number = self._number(agent)
        (message,) = self.population.speak(number, self.population.encode(number, picture[None]))
        return [int(symbol) for symbol in message if symbol]

    def pick(self, agent: Agent, message: Sequence[int], candidates: Pixels, seed: int | None = None) -> int:
        """The index of the candidate that the agent takes a message to mean. `seed` settles ties."""
        number, length = self._number(agent), self.population.game.message_length
        if len(message) > length:
            raise InputError(f"A message has at most {length} symbols, not {len(message)}.")
        (meaning,) = self.population.listen(number, np.array([[*message, *[0] * (length - len(message))]]))
        scores = self.population.encode(number, np.asarray(candidates)) @ meaning
        return int(np.random.default_rng(seed).choice(np.flatnonzero(scores == scores.max())))

    def _number(self, agent: Agent) -> int:
        if not isinstance(agent, str):
            return agent
        if agent not in self.names:
            raise InputError(f"No agent is called {agent!r}. Their names are in `names`.")
        return self.names.index(agent)


def load_tables(results: Path | str) -> dict[str, pd.DataFrame]:
    """The tables in a study's folder, such as `results/quick`, by name."""
    if not (paths := sorted(Path(results).glob("tables/*.csv"))):
        raise InputError(f"{results} holds no tables. Name a finished study's folder, as in results/quick.")
    return {
        path.stem: without_apostrophes(
            pd.read_csv(path, dtype=NAME_COLUMNS, keep_default_na=False, na_values="")
        )
        for path in paths
    }


def load_population(
    results: Path | str, topology: str, centrality: Centrality | None = None, seed: int = 0, **columns: Any
) -> Community:
    """A trained population, chosen by its values in the tables. `columns` are swept settings, or `extra`."""
    folder = Path(results).absolute()
    trained = [
        each
        for each in load_saved(Layout(folder.parents[1], folder.name)).populations
        if "train" in each.records
    ]
    wanted = {"topology": topology, "seed": seed, "extra": None, **columns}
    wanted |= {"centrality": centrality} if centrality else {}
    matches = [each for each in trained if all(_labels(each).get(name) == wanted[name] for name in wanted)]
    if len(matches) != 1:
        choices = "\n".join(str(_labels(each)) for each in (matches or trained)[:20])
        raise InputError(f"{len(matches)} trained populations match {wanted}. Choose one of:\n{choices}")
    (saved,) = matches
    if not {"render", "train"} <= saved.artifacts.keys():
        raise InputError(
            "The weights or pictures are not here. Try `dvc pull`, or run the study with --fresh."
        )
    return Community(
        saved.records["graph"]["data"]["names"],
        Population.load(saved.artifacts["train"]),
        load_file(saved.artifacts["render"])["held_out"],
        Curves(**saved.records["train"]["data"]).rewards(),
    )


def train_on_graph(
    graph: nx.Graph, centrality: Centrality = "degree", seed: int = 0, **settings: Any
) -> Community:
    """Train an agent for each node, here and now. `settings` are those under `signalling` in a study."""
    if centrality not in get_args(Centrality):
        raise InputError(
            f"There is no centrality {centrality!r}. Choose from {', '.join(get_args(Centrality))}."
        )
    design = validate(Design, nest(settings), {})
    society = society_of(graph, centrality, design, seed)
    design.pictures.check(design.pictures_needed)
    recipe = design.pictures.recipe(PICTURE_SIZES[design.encoder])
    pictures = make_pictures(recipe, design.pictures.files())
    population = Population.fresh(design.game, len(society.names), seed)
    train, held_out = np.split(pictures.pixels, [pictures.train])
    curves = train_population(population, train, society.schedule, design.games_per_pairing, seed)
    return Community(society.names, population, held_out, curves.rewards())


def _labels(saved: SavedPopulation) -> dict[str, Any]:
    labels = {"topology": saved.topology, "centrality": saved.centrality, "seed": saved.seed}
    return labels | saved.variant | {"extra": saved.extra}
