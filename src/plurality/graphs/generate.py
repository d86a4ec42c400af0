"""The graph of a structure and a seed, and its degree-preserving rewiring."""

from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np

from plurality.graphs.recipe import Structure
from plurality.graphs.streams import stream
from plurality.graphs.ties import Ties

SWAPS_PER_EDGE = 20


def generate(structure: Structure, seed: int) -> Ties:
    """Draws again in the rare case that chance leaves a graph without any edge."""
    generator = stream(seed, "graph")
    graph = _draw(structure, generator)
    while not graph.number_of_edges():
        graph = _draw(structure, generator)
    agents = range(structure.agents)
    community = nx.get_node_attributes(graph, "community")
    return Ties(
        names=tuple(map(str, agents)),
        edges=tuple(sorted((int(min(edge)), int(max(edge)), 1.0) for edge in graph.edges)),
        communities=tuple(community[agent] for agent in agents) if community else None,
    )


def rewire(ties: Ties, seed: int) -> Ties:
    """Swaps the ends of random pairs of edges. Each weight stays with one end of its edge.

    Unlike networkx's `double_edge_swap`, this counts refused swaps too. So it favours no graph among those
    with the same degrees, and it ends on one that allows no swap, such as a star.
    """
    generator = stream(seed, "rewiring")
    edges = list(ties.edges)
    present = {frozenset(edge[:2]) for edge in edges}
    draws = generator.integers([len(edges), len(edges), 2], size=(SWAPS_PER_EDGE * len(edges), 3))
    for one, other, flip in draws.tolist():
        (a, b, weight), (c, d, other_weight) = edges[one], edges[other]
        if flip:
            c, d = d, c
        swapped = {frozenset((a, d)), frozenset((c, b))}
        if len({a, b, c, d}) == 4 and present.isdisjoint(swapped):
            present ^= swapped | {frozenset((a, b)), frozenset((c, d))}
            edges[one], edges[other] = (a, d, weight), (c, b, other_weight)
    return replace(ties, edges=tuple(sorted((min(a, b), max(a, b), weight) for a, b, weight in edges)))


def to_networkx(ties: Ties) -> nx.Graph:
    """Nodes are the agents' numbers."""
    graph = nx.empty_graph(len(ties.names))
    graph.add_weighted_edges_from(ties.edges)
    return graph


def _draw(structure: Structure, generator: np.random.Generator) -> nx.Graph:
    agents, seed = structure.agents, int(generator.integers(2**63))
    match structure.family:
        case "erdos-renyi" if structure.edges:
            return nx.gnm_random_graph(agents, structure.edges, seed)
        case "erdos-renyi":
            return nx.gnp_random_graph(agents, structure.probability, seed)
        case "watts-strogatz":
            graph = nx.connected_watts_strogatz_graph(
                agents, structure.degree, structure.rewiring, 1000, seed
            )
            return _add_ring_edges(graph, structure, generator)
        case "barabasi-albert":
            graph = nx.barabasi_albert_graph(agents, structure.attachments, seed)
            return _add_preferential_edges(graph, structure.edges, generator)
        case "complete":
            return nx.complete_graph(agents)
        case "ring":
            return nx.circulant_graph(agents, range(1, structure.degree // 2 + 1))
        case "star":
            return nx.star_graph(agents - 1)
        case "lattice":
            grid = nx.grid_2d_graph(structure.rows, agents // structure.rows, structure.periodic)
            return nx.convert_node_labels_to_integers(grid, ordering="sorted")
        case "random-regular" if 2 * structure.degree > agents:  # drawn directly, a dense one takes ages
            return nx.complement(nx.random_regular_graph(agents - 1 - structure.degree, agents, seed))
        case "random-regular":
            return nx.random_regular_graph(structure.degree, agents, seed)
        case "stochastic-block":
            return _stochastic_block(structure, generator)
        case "karate-club":
            graph = nx.karate_club_graph()
            sides = {member: int(club == "Officer") for member, club in graph.nodes(data="club")}
            nx.set_node_attributes(graph, sides, "community")
            return graph
    raise ValueError(f"no generator for {structure.family!r}")


def _add_ring_edges(graph: nx.Graph, structure: Structure, generator: np.random.Generator) -> nx.Graph:
    """Reaches an exact count as Watts–Strogatz goes on: by edges to the next-nearest agent, some rewired."""
    agents, reach = structure.agents, structure.degree // 2 + 1
    while graph.number_of_edges() < structure.edges:
        for agent in generator.permutation(agents)[: structure.edges - graph.number_of_edges()].tolist():
            partner = (agent + reach) % agents
            if graph.has_edge(agent, partner) or generator.random() < structure.rewiring:
                partner = int(generator.integers(agents))
            if partner != agent:
                graph.add_edge(agent, partner)
    return graph


def _add_preferential_edges(graph: nx.Graph, edges: int, generator: np.random.Generator) -> nx.Graph:
    """Reaches an exact count as Barabási–Albert goes on: from any agent to one drawn by degree."""
    ends = [agent for edge in graph.edges for agent in edge]
    while len(ends) < 2 * edges:
        agent, partner = int(generator.integers(len(graph))), ends[generator.integers(len(ends))]
        if agent != partner and not graph.has_edge(agent, partner):
            graph.add_edge(agent, partner)
            ends += agent, partner
    return graph


def _stochastic_block(structure: Structure, generator: np.random.Generator) -> nx.Graph:
    """Each pair of agents draws one number, and the lowest become edges.

    So the communities do not depend on what joins them, and more bridges keep the fewer.
    """
    community = np.repeat(np.arange(len(structure.blocks)), structure.blocks)
    pairs = np.array(list(combinations(range(structure.agents), 2)))
    draws = generator.random(len(pairs))
    inside = community[pairs[:, 0]] == community[pairs[:, 1]]
    chosen = draws < np.where(inside, structure.probability, structure.between)
    if not chosen[inside].any():
        return nx.Graph()
    chosen[np.argsort(draws + inside)[: structure.bridges]] = True
    graph = nx.from_edgelist(pairs[chosen].tolist())
    graph.add_nodes_from((agent, {"community": block}) for agent, block in enumerate(community.tolist()))
    return graph
