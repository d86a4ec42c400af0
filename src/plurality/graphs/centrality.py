"""How central each agent is, and how likely that makes it to be drawn."""

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from plurality.graphs.recipe import Centrality

# Rounding makes agents in symmetric places tie exactly, on every machine.
DECIMALS = 10


def centralities(graph: nx.Graph, centrality: Centrality) -> NDArray[np.float64]:
    """Each node's score, on networkx's scale. Weights play no part."""
    match centrality:
        case "pagerank":
            scores = nx.pagerank(graph, weight=None, tol=1e-14, max_iter=1000)
        case "degree":
            scores = nx.degree_centrality(graph)
        case "betweenness":
            scores = nx.betweenness_centrality(graph)
        case "closeness":
            scores = nx.closeness_centrality(graph)
        case "eigenvector":
            scores = _eigenvector_centrality(graph)
        case "uniform":
            scores = dict.fromkeys(graph, 1 / len(graph))
    return np.round([scores[node] for node in graph], DECIMALS)


def draw_probabilities(
    scores: NDArray[np.float64], connected: NDArray[np.bool_], temperature: float | None
) -> NDArray[np.float64]:
    """The softmax of the scores, or without a temperature their shares. Isolated agents get 0."""
    weights = np.zeros(len(scores))
    if temperature is not None:
        with np.errstate(over="ignore"):
            weights[connected] = np.exp((scores[connected] - scores[connected].max()) / temperature)
    else:  # scores can all be 0, as betweenness is in a complete graph
        weights[connected] = scores[connected] if scores[connected].any() else 1
    return weights / float(weights.sum())


def _eigenvector_centrality(graph: nx.Graph) -> dict[int, float]:
    """The limit of networkx's power iteration, which on rings and chains may not converge in time.

    Projecting its uniform start on the leading eigenspace also covers disconnected graphs.
    """
    values, vectors = np.linalg.eigh(nx.to_numpy_array(graph, weight=None))
    leading = vectors[:, values > values[-1] - 1e-9]
    scores = np.abs(leading @ leading.sum(axis=0))
    return dict(zip(graph, scores / np.linalg.norm(scores), strict=True))
