"""To and from networkx, for figures and notebooks."""

import networkx as nx

from plurality.graphs.generate import generate, to_networkx
from plurality.graphs.recipe import Centrality, Structure
from plurality.graphs.schedule import Society, society_on
from plurality.graphs.settings import FILE, GraphSettings, Topology, recipe_on, structure_of
from plurality.graphs.ties import ties_of


def family_graph(family: str, agents: int, edges: int, seed: int = 0) -> nx.Graph:
    """A family's graph with its default parameters, sized by the paper's formulas.

    >>> family_graph("barabasi-albert", agents=1000, edges=2000).number_of_edges()
    1996
    """
    structure = structure_of(Topology.model_validate(family), GraphSettings(agents=agents, edges=edges))
    return to_networkx(generate(structure, seed))


def society_of(
    graph: nx.Graph, centrality: Centrality = "degree", settings: GraphSettings | None = None, seed: int = 0
) -> Society:
    """Pairs the nodes of any graph, exactly as if it had been read from a file.

    Agents are numbered in the order of `names`, the nodes' text.

    >>> society = society_of(nx.Graph([("Ben", "Ada")]), settings=GraphSettings(pairings=3))
    >>> society.names, len(society.schedule)
    (['Ada', 'Ben'], 3)
    """
    ties = ties_of(graph)
    structure = Structure(family=FILE, agents=len(ties.names))
    return society_on(ties, recipe_on(structure, centrality, settings or GraphSettings(), seed))
