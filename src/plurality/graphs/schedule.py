"""Who plays whom, and in what order."""

from dataclasses import dataclass
from pathlib import Path

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from plurality.graphs.centrality import centralities, draw_probabilities
from plurality.graphs.files import read_graph
from plurality.graphs.generate import generate, rewire, to_networkx
from plurality.graphs.recipe import GraphRecipe
from plurality.graphs.streams import stream
from plurality.graphs.ties import Ties


@dataclass(frozen=True)
class Society:
    """A graph and its pairings. The fields are those of a `graph` record in docs/formats.md."""

    names: list[str]
    edges: list[list[float]]
    communities: list[int] | None
    centrality: list[float] | None
    probabilities: list[float]
    schedule: list[list[int]]
    clustering: float | None
    path_length: float | None


def build_society(recipe: GraphRecipe, file: Path | None = None) -> Society:
    if recipe.centrality is None:
        return _random_pairing(recipe)
    return society_on(read_graph(file) if file else generate(recipe.structure, recipe.seed), recipe)


def society_on(ties: Ties, recipe: GraphRecipe) -> Society:
    """Pairs the agents of a given graph, in place of the recipe's own structure."""
    assert recipe.centrality is not None
    if recipe.rewired:
        ties = rewire(ties, recipe.seed)
    graph = to_networkx(ties)
    weights = nx.to_numpy_array(graph)
    scores = centralities(graph, recipe.centrality)
    probabilities = draw_probabilities(scores, weights.any(axis=1), recipe.temperature)
    return Society(
        names=list(ties.names),
        edges=[list(edge) for edge in ties.edges],
        communities=list(ties.communities) if ties.communities else None,
        centrality=scores.tolist(),
        probabilities=probabilities.round(12).tolist(),
        schedule=_draw_pairings(probabilities, weights, recipe),
        clustering=nx.average_clustering(graph),
        path_length=_mean_path_length(graph),
    )


def _random_pairing(recipe: GraphRecipe) -> Society:
    probabilities = np.full(recipe.agents, 1 / recipe.agents)
    return Society(
        names=[str(agent) for agent in range(recipe.agents)],
        edges=[],
        communities=None,
        centrality=None,
        probabilities=probabilities.tolist(),
        schedule=_draw_pairings(probabilities, 1 - np.eye(recipe.agents), recipe),
        clustering=None,
        path_length=None,
    )


def _draw_pairings(
    probabilities: NDArray[np.float64], weights: NDArray[np.float64], recipe: GraphRecipe
) -> list[list[int]]:
    """Draws an agent, then its partner by the weights of its edges.

    Every arm of a seed uses the same uniform numbers, so schedules differ only as far as their chances do.
    """
    pairings = []
    for first, second in stream(recipe.seed, "pairings").random((recipe.pairings, 2)):
        agent = _quantile(probabilities, first)
        pairings.append([agent, _quantile(weights[agent], second)])
    return pairings


def _quantile(weights: NDArray[np.float64], share: float) -> int:
    """The entry at which the weights' running sum passes the share of their total."""
    running = np.cumsum(weights / weights.max())
    return int(np.searchsorted(running / running[-1], share, side="right"))


def _mean_path_length(graph: nx.Graph) -> float:
    """Over the pairs that some path connects."""
    total = pairs = 0
    for _, lengths in nx.all_pairs_shortest_path_length(graph):
        total += sum(lengths.values())
        pairs += len(lengths) - 1
    return total / pairs
