"""A champion drawn whole, beside what is left of it once simplified. docs/formats.md describes networks."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from plurality.report.style import GREY, INK, PAGE_WIDTH, SKY, VERMILION, YELLOW
from plurality.settings import Json

Points = NDArray[np.float64]

# Lengths are in inches, and so are the axes' coordinates.
RADIUS = 0.085
ROW = 0.3
LETTER = 0.06
HEADER, FOOTER, PADDING = 0.4, 0.3, 0.3

MOST_COLUMNS, MOST_ROWS = 7, 9
MOST_LETTERS = 14
MOST_WEIGHT_LABELS = 16
BENDS = (0.0, 0.15, -0.15, 0.3, -0.3, 0.5, -0.5)
"""How far a link may bow out to avoid nodes, as a share of its length. The first that is clear is taken."""

DASHES = (0, (3, 2))
PALE = "#C4C4C4"


@dataclass(frozen=True)
class Link:
    source: int
    target: int
    weight: float
    enabled: bool
    back: bool
    """It carries the previous step's value."""


class Drawing:
    """One network, with its nodes sorted into columns from inputs to outputs."""

    def __init__(self, network: Json) -> None:
        self.inputs = list(range(network["inputs"]))
        self.outputs = [len(self.inputs) + index for index in range(network["outputs"])]
        self.turn = {node: turn for turn, node in enumerate([*self.inputs, *network["order"]])}
        self.links = [
            Link(source, target, weight, bool(enabled), bool(enabled) and self._reads_back(source, target))
            for source, target, weight, enabled, *_ in network["links"]
        ]
        self.nodes = {*self.turn, *self.outputs}
        self.nodes.update(node for link in self.links for node in (link.source, link.target))
        self.columns = [self.inputs, *self._hidden_columns(), self.outputs]

    def _reads_back(self, source: int, target: int) -> bool:
        return source in self.turn and target in self.turn and self.turn[source] >= self.turn[target]

    def _sources(self, node: int) -> list[int]:
        return [link.source for link in self.links if link.target == node]

    def _hidden_columns(self) -> list[list[int]]:
        hidden = sorted(self.nodes - {*self.inputs, *self.outputs})
        hidden.sort(key=lambda node: self.turn.get(node, len(self.turn)))
        depth: dict[int, int] = {}
        for node in hidden:
            depth[node] = 1 + max((depth.get(source, 0) for source in self._sources(node)), default=0)
        hidden.sort(key=depth.__getitem__)
        columns = [list(column) for _, column in groupby(hidden, depth.__getitem__)]
        if len(columns) <= MOST_COLUMNS and all(len(column) <= MOST_ROWS for column in columns):
            return columns
        return [column.tolist() for column in np.array_split(hidden, MOST_COLUMNS)]

    def place(self, left: float, right: float, bottom: float, top: float) -> dict[int, Points]:
        """Each node's centre. Hidden nodes stand near the height of those that feed them."""
        level: dict[int, float] = {}
        centres = {}
        for index, column in enumerate(self.columns):
            stagger = 0.0
            if 0 < index < len(self.columns) - 1:
                wanted = {node: [level.get(source, 0.5) for source in self._sources(node)] for node in column}
                column = sorted(column, key=lambda node: float(np.mean(wanted[node] or 0.5)))
                stagger = 0.3 * (-1) ** index  # or a chain of nodes would hide its own links
            x = left + (right - left) * index / (len(self.columns) - 1)
            for row, node in enumerate(column):
                level[node] = (row + 0.5 + stagger) / len(column)
                centres[node] = np.array([x, top - (top - bottom) * level[node]])
        return centres


def route(link: Link, centres: dict[int, Points], *, two_way: bool) -> Points:
    """A link's path from rim to rim, bowed round the nodes in its way."""
    start, end = centres[link.source], centres[link.target]
    along = np.linspace(0, 1, 25)[:, None]
    if link.source == link.target:
        angle = np.radians(-40 + 260 * along)
        loop: Points = start + RADIUS * np.hstack([np.cos(angle), 1.5 + np.sin(angle)])
        return loop
    sideways = (end - start)[::-1] * (1, -1)
    sideways /= max(1.0, float(np.hypot(*sideways)) / 2)  # long links stay inside the panel
    others = np.array([centre for node, centre in centres.items() if node not in (link.source, link.target)])

    def bowed(bend: float) -> Points:
        control = (start + end) / 2 + bend * sideways
        first, last = (
            centre + 1.1 * RADIUS * (control - centre) / np.hypot(*(control - centre))
            for centre in (start, end)
        )
        path: Points = (1 - along) ** 2 * first + 2 * along * (1 - along) * control + along**2 * last
        return path

    def clearance(path: Points) -> float:
        distances = np.linalg.norm(path[:, None] - others.reshape(-1, 2), axis=-1)
        return float(distances.min(initial=1.6 * RADIUS))

    # Opposite links each keep to their own side, or one would cover the other.
    return max((bowed(bend) for bend in BENDS if bend > 0 or not two_way), key=clearance)


def arrowhead(path: Points) -> Points:
    heading = (path[-1] - path[-3]) / np.hypot(*(path[-1] - path[-3]))
    base, across = path[-1] - 0.065 * heading, 0.024 * heading[::-1] * (1, -1)
    return np.array([path[-1], base + across, base - across])


def draw_links(axes: Axes, links: list[Link], centres: dict[int, Points], *, weights: bool) -> None:
    links = sorted(links, key=lambda link: (link.enabled, link.back))  # the last lie on top
    ends = {(link.source, link.target) for link in links}
    paths = [route(link, centres, two_way=(link.target, link.source) in ends) for link in links]
    colours = [VERMILION if link.back else INK if link.enabled else GREY for link in links]
    thickness = float(np.clip(5 / np.sqrt(len(links) + 1), 0.4, 1.0))
    dashes = ["solid" if link.enabled else DASHES for link in links]
    axes.add_collection(
        LineCollection(paths, colors=colours, linewidths=thickness, linestyles=dashes or "solid", zorder=1)
    )
    axes.add_collection(PolyCollection([arrowhead(path) for path in paths], facecolors=colours, zorder=2))
    delays = np.array([path[len(path) // 2] for link, path in zip(links, paths, strict=True) if link.back])
    axes.plot(*delays.reshape(-1, 2).T, "D", color=VERMILION, markerfacecolor="white", markersize=3.2)
    if weights:
        backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.6}
        for link, path, colour in zip(links, paths, colours, strict=True):
            x, y = path[7]
            label = f"{link.weight:.1f}".replace("-", "−")
            axes.text(x, y, label, color=colour, size=6, ha="center", va="center", bbox=backing)


def draw_nodes(axes: Axes, drawing: Drawing, centres: dict[int, Points], kept: set[int]) -> None:
    fills = dict.fromkeys(drawing.inputs, SKY) | dict.fromkeys(drawing.outputs, YELLOW)
    x, y = np.array(list(centres.values())).T
    axes.scatter(
        x,
        y,
        s=(2 * RADIUS * 72) ** 2,
        c=[fills.get(node, "white") for node in centres],
        edgecolors=[INK if node in kept else PALE for node in centres],
        linewidths=0.8,
        zorder=3,
    )
    for node, (across, up) in centres.items():
        colour, size = INK if node in kept else GREY, 6.5 if node < 100 else 5
        axes.text(across, up, str(node), color=colour, size=size, ha="center", va="center_baseline", zorder=4)


def draw_names(axes: Axes, names: list[str], centres: list[Points], side: int) -> None:
    """Names to the left (−1) or the right (+1) of their nodes."""
    for name, (x, y) in zip(names, centres, strict=True):
        align = "left" if side > 0 else "right"
        axes.text(x + side * 1.5 * RADIUS, y, name, size=7, ha=align, va="center", parse_math=False)


def labels(names: list[str] | None, count: int, kind: str) -> list[str]:
    names = names or ([kind] if count == 1 else [f"{kind} {index + 1}" for index in range(count)])
    return [name if len(name) <= MOST_LETTERS else name[: MOST_LETTERS - 1] + "…" for name in names[:count]]


def draw_legend(figure: Figure) -> None:
    handles = [
        Line2D([], [], color=INK, linewidth=1, label="enabled"),
        Line2D([], [], color=GREY, linewidth=1, linestyle=DASHES, label="disabled"),
        Line2D([], [], color=VERMILION, marker="D", ms=3.2, mfc="white", label="reads the previous step"),
        Line2D([], [], color=PALE, linestyle="", marker="o", ms=8, mfc="white", label="without effect"),
    ]
    figure.legend(handles=handles, loc="lower center", ncols=len(handles), frameon=False, fontsize=7)


def draw_champion(
    champion: Json,
    simplified: Json,
    input_names: list[str] | None = None,
    output_names: list[str] | None = None,
) -> Figure:
    """The network whole and simplified, side by side. `input_names` leaves out the bias."""
    whole, simple = Drawing(champion), Drawing(simplified)
    input_labels = [*labels(input_names, len(whole.inputs) - 1, "input"), "bias"]
    output_labels = labels(output_names, len(whole.outputs), "output")
    left, right = (0.25 + LETTER * max(map(len, names)) for names in (input_labels, output_labels))

    spans = np.array([len(whole.columns), len(simple.columns)]) + 2.0
    spans *= max(PAGE_WIDTH - 2 * (left + right), 0.25 * spans.sum(), 0.1 * len(whole.nodes)) / spans.sum()
    rows = max(len(column) for column in whole.columns + simple.columns)
    body = max(ROW * rows, float(np.clip(1.2 + 0.05 * len(whole.nodes), 1.7, 4.5)))
    width, height = spans.sum() + 2 * (left + right), HEADER + body + 2 * PADDING + FOOTER
    figure = Figure(figsize=(width, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
    axes.set_axis_off()

    disabled, back = sum(not link.enabled for link in whole.links), sum(link.back for link in simple.links)
    titles = (
        f"Whole\nnodes: {len(whole.nodes)}, links: {len(whole.links)}, disabled: {disabled}",
        f"Simplified\nnodes: {len(simple.nodes)}, links: {len(simple.links)}, back-links: {back}",
    )
    start = left
    for drawing, span, title in zip((whole, simple), spans, titles, strict=True):
        centres = drawing.place(start, start + span, FOOTER + PADDING, FOOTER + PADDING + body)
        weights = drawing is simple and len(drawing.links) <= MOST_WEIGHT_LABELS
        draw_links(axes, drawing.links, centres, weights=weights)
        draw_nodes(axes, drawing, centres, kept=simple.nodes)
        draw_names(axes, input_labels, [centres[node] for node in drawing.inputs], side=-1)
        draw_names(axes, output_labels, [centres[node] for node in drawing.outputs], side=1)
        axes.text(start + span / 2, height - 0.08, title, size=8, ha="center", va="top")
        start += span + right + left
    draw_legend(figure)
    return figure
