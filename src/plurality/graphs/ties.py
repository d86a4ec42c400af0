"""A graph from outside, in one canonical form: the order in which it was written changes nothing."""

import math
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from plurality.graphs.recipe import MAX_AGENTS, MAX_EDGES
from plurality.settings import InputError
from plurality.tabular import tidy

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True)
class Ties:
    """An undirected graph whose agents are numbered from 0."""

    names: tuple[str, ...]
    edges: tuple[tuple[int, int, float], ...]
    """Sorted: the lower agent, the higher agent, the weight."""
    communities: tuple[int, ...] | None = None


@dataclass
class TieCollector:
    """Gathers agents and edges by name. Its errors leave it to the caller to say where."""

    names: set[str] = field(default_factory=set)
    weights: dict[tuple[str, str], float] = field(default_factory=dict)

    def add_agent(self, name: str) -> None:
        self.names.add(name)
        if len(self.names) > MAX_AGENTS:
            raise InputError(f"more than the limit of {MAX_AGENTS:,} nodes.")

    def add_edge(self, first: str, second: str, weight: float) -> None:
        """A self-loop adds only its agent, and a repeated or reversed edge adds nothing."""
        self.add_agent(first)
        self.add_agent(second)
        if first == second:
            return
        edge = f"the edge between {first!r} and {second!r}"
        if not 0 <= weight < math.inf:
            raise InputError(f"{edge} has the weight {weight:g}. A weight is a number from 0 up.")
        earlier = self.weights.setdefault((min(first, second), max(first, second)), weight)
        if earlier != weight:
            raise InputError(
                f"{edge} has the weights {earlier:g} and {weight:g}. Edges have no direction: give it one."
            )
        if len(self.weights) > MAX_EDGES:
            raise InputError(f"more than the limit of {MAX_EDGES:,} edges.")

    def ties(self) -> Ties:
        """An edge of weight 0 is no edge."""
        names = sorted(self.names, key=_natural_order)
        number = {name: index for index, name in enumerate(names)}
        edges = sorted(
            (min(number[first], number[second]), max(number[first], number[second]), weight)
            for (first, second), weight in self.weights.items()
            if weight
        )
        if not edges:
            raise InputError("no edge joins two different nodes.")
        return Ties(tuple(names), tuple(edges))


def ties_of(graph: "nx.Graph") -> Ties:
    """Takes any networkx graph. Its nodes' text names the agents, and `weight` weighs the edges."""
    name = {node: tidy(str(node)) for node in graph}
    collector = TieCollector()
    for text in name.values():
        if text in collector.names:
            raise InputError(f"two nodes are called {text!r}.")
        collector.add_agent(text)
    for first, second, attributes in graph.edges(data=True):
        weight = next((value for key, value in attributes.items() if str(key).lower() == "weight"), 1)
        try:
            weight = float(weight)
        except (TypeError, ValueError):
            raise InputError(f"the weight {weight!r} is not a number.") from None
        collector.add_edge(name[first], name[second], weight)
    return collector.ties()


def _natural_order(name: str) -> tuple[list[str | tuple[int, str]], str]:
    """Ignores letter case, and compares runs of digits as numbers.

    >>> sorted(["n10", "N9", "10", "2"], key=_natural_order)
    ['2', '10', 'N9', 'n10']
    """
    parts = re.split(r"0*([0-9]+)", name.casefold())
    return [(len(part), part) if index % 2 else part for index, part in enumerate(parts)], name
