"""The graphs: their degrees, who played whom on them, and who understands whom."""

import math

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.image import AxesImage

from plurality.graphs.networks import family_graph
from plurality.report.parts import Plate
from plurality.report.signalling.design import Design, grouped
from plurality.report.signalling.figures.shared import facets, first, text_inches, wrapped
from plurality.report.signalling.population import Population
from plurality.report.signalling.statistics import Floats
from plurality.report.style import INK, PAGE_WIDTH, panels

LARGE_GRAPH, EDGES_AN_AGENT = 1000, 2
MOST_GRAPHS, MOST_NUMBERED_AGENTS = 12, 40


def degree_distributions(design: Design) -> list[Plate]:
    arms = {arms[0].topology: arms[0] for arms in design.paper.values() if arms}
    if not arms:
        return []
    figure, axes = facets(list(arms), "Degree", "Nodes")
    figure.set_figheight(1.9)
    for panel, arm in zip(axes, arms.values(), strict=True):
        graph = family_graph(str(arm.family), LARGE_GRAPH, EDGES_AN_AGENT * LARGE_GRAPH)
        counts = np.array(nx.degree_histogram(graph))
        steps = np.arange(len(counts) + 1) - 0.5
        panel.stairs(counts, steps, fill=True, color=design.colours[arm.topology])
        panel.locator_params(axis="x", integer=True)
    caption = (
        f"Degree distributions at {LARGE_GRAPH:,} nodes and the paper's {EDGES_AN_AGENT} edges a node, as in "
        "its figure 2. Each axis runs to the largest degree."
    )
    return [Plate("degree-distributions", figure, caption)]


def graphs_and_crossplay(design: Design) -> list[Plate]:
    """One population of each topology: its first seed under its last centrality."""
    groups = grouped(arm for arm in design.arms if arm.trained)
    arms, left_out = first({arms[-1].label: arms[-1] for arms in groups.values()}, MOST_GRAPHS)
    if not arms:
        return []
    columns = math.ceil(len(arms) / math.ceil(len(arms) / 4))
    bands = math.ceil(len(arms) / columns)
    side = min(2.6, PAGE_WIDTH / columns)
    titles = [wrapped(label, int(14 * side)) for label in arms]
    width, height = min(PAGE_WIDTH, side * columns + 0.8), side + text_inches(titles) / 2
    figure, axes = panels(2 * bands, columns, width=width, row_height=height)
    slots = np.array(axes).reshape(bands, 2, columns).transpose(0, 2, 1).reshape(-1, 2)
    populations = [arm.populations[0] for arm in arms.values()]
    successes = [population.matrix("success") for population in populations]
    scale = Normalize(min(map(np.min, successes)), max(map(np.max, successes)))
    for (above, below), title, population in zip(slots, titles, populations, strict=False):
        above.set_title(title, fontsize=8)
        _graph(above, population, design.colours[population.saved.topology])
        image = _crossplay(below, population, scale)
    for unused in slots[len(arms) :].flat:
        unused.remove()
    for below in slots[::columns, 1]:
        below.set_ylabel("Sender")
    figure.colorbar(image, ax=list(slots[:columns, 1]), label="Success", shrink=0.8, pad=0.02)
    caption = (
        f"Who played whom in seed {populations[0].seed}, above the same population's cross-play: success on "
        "held-out pictures without fine-tuning. Thin grey edges were never used, and a coloured one is "
        "thicker for each pairing. Agents grow with the games they played, and a white one never played."
    )
    return [Plate("graphs-and-crossplay", figure, caption + left_out)]


def _layout(population: Population) -> Floats:
    """Agents × 2. Kamada and Kawai's layout spreads agents evenly, but is too slow for a large graph."""
    graph = nx.empty_graph(population.size)
    graph.add_edges_from(population.edges.tolist())
    if not graph.edges:
        layout = nx.circular_layout(graph)
    elif population.size > MOST_NUMBERED_AGENTS:
        layout = nx.spring_layout(graph, seed=0, method="energy")
    else:
        apart = np.nan_to_num(population.distances, nan=np.nanmax(population.distances) + 1)
        layout = nx.kamada_kawai_layout(
            graph, {agent: dict(enumerate(row)) for agent, row in enumerate(apart)}
        )
    return np.array([layout[agent] for agent in graph])


def _graph(axes: Axes, population: Population, colour: str) -> None:
    places = _layout(population)
    scale = min(1.0, 16 / population.size)
    met = np.argwhere(np.triu(population.meetings))
    widths = 0.9 * scale**0.5 * population.meetings[*met.T].clip(max=6)
    axes.add_collection(LineCollection(list(places[population.edges]), colors="#C4C4C4", linewidths=0.5))
    axes.add_collection(LineCollection(list(places[met]), colors=colour, linewidths=widths, alpha=0.6))
    share = population.games_played / population.games_played.max()
    fills = np.where(share > 0, colour, "white")
    x, y = places.T
    axes.scatter(x, y, s=scale * (45 + 65 * share), c=fills, edgecolors=colour, linewidths=0.7, zorder=3)
    for agent in range(population.size if population.size <= MOST_NUMBERED_AGENTS else 0):
        ink = "white" if share[agent] else INK
        size = 5 * scale**0.4
        axes.text(x[agent], y[agent], str(agent), ha="center", va="center_baseline", fontsize=size, color=ink)
    axes.margins(0.08)
    axes.set_axis_off()


def _crossplay(axes: Axes, population: Population, scale: Normalize) -> AxesImage:
    axes.set_xlabel("Receiver")
    axes.locator_params(integer=True, nbins=4, steps=[1, 2, 5, 10])
    success = population.matrix("success")
    return axes.imshow(success, cmap="cividis", norm=scale, interpolation="none")
