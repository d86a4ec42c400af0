"""A user's graph file: an edge list, GraphML or GML."""

import re
import warnings
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from plurality.graphs.edge_list import read_edge_list
from plurality.graphs.ties import Ties, ties_of
from plurality.settings import InputError
from plurality.tabular import read_text, tidy

# networkx is imported on use, because the planner imports this module for every study.
if TYPE_CHECKING:
    import networkx as nx

_GRAPHML = re.compile(r"\s*<")
_GML = re.compile(r"^\s*graph\s*\[", re.MULTILINE)


def read_graph(path: Path) -> Ties:
    """Tells the format from the content, since a cell's key holds the content and not the name."""
    status = path.stat() if path.is_file() else None
    return _read_version(path, status and (status.st_ctime_ns, status.st_size))


@lru_cache(maxsize=64)
def _read_version(path: Path, _version: object) -> Ties:
    text = read_text(path)
    if _GRAPHML.match(text):
        kind, parse = "GraphML", _parse_graphml
    elif _GML.search(text):
        kind, parse = "GML", _parse_gml
    else:
        return read_edge_list(path)
    try:
        with warnings.catch_warnings(action="ignore"):
            graph = parse(text)
    except Exception as error:  # networkx lets a broken file raise nearly anything
        raise InputError(f"{path} is not valid {kind}: {error}") from error
    try:
        return ties_of(_named_by_label(graph))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _parse_graphml(text: str) -> "nx.Graph":
    import networkx as nx

    graph = nx.parse_graphml(text.lstrip(), force_multigraph=True)
    for *_, attributes in graph.edges(data=True):
        attributes.update(graph.graph.get("edge_default", {}) | attributes)
    return graph


def _parse_gml(text: str) -> "nx.Graph":
    """Declares a multigraph, in which alone networkx accepts a repeated edge."""
    import networkx as nx

    text = re.sub(r"\bmultigraph\s+[01]\b", "", text)
    graph = nx.parse_gml(_GML.sub(r"\g<0> multigraph 1 ", text, count=1), label=None)
    for *_, attributes in graph.edges(data=True):
        if "value" in attributes:  # the weight's name in Gephi's and Newman's files
            attributes.setdefault("weight", attributes["value"])
    return graph


def _named_by_label(graph: "nx.Graph") -> "nx.Graph":
    """Names the nodes by their labels where each has one of its own, and else leaves their ids."""
    import networkx as nx

    for key in ("label", "Label", "name"):
        labels = {node: tidy(str(label)) for node, label in graph.nodes(data=key, default="")}
        if len(set(labels.values()) - {""}) == len(graph):
            return nx.relabel_nodes(graph, labels)
    return graph
