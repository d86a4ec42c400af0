"""Pieces that several figures use."""

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from plurality.report.signalling.statistics import Difference
from plurality.report.style import GREY, PAGE_WIDTH, panels

MOST_PANELS, MOST_ROWS = 24, 48
LINE_INCHES = 0.14


def wrapped(text: str, width: int, lines: int = 8) -> str:
    return textwrap.fill(text, width, max_lines=lines, placeholder="…")


def text_inches(labels: Iterable[str]) -> float:
    """The height of the tallest label. Figures grow to hold the long names of a sweep's arms."""
    return LINE_INCHES * max(label.count("\n") + 1 for label in labels)


def first(items: Mapping[str, Any], most: int) -> tuple[dict[str, Any], str]:
    """As many as a figure can hold, and a sentence for its caption if that is not all."""
    left_out = f" Only the first {most} of {len(items)} are drawn; the tables hold all." * (len(items) > most)
    return dict(list(items.items())[:most]), left_out


def facets(titles: Sequence[str], x_label: str, y_label: str) -> tuple[Figure, list[Axes]]:
    """One titled panel each, on a common y scale."""
    columns = 2 if len(titles) == 4 else min(3, len(titles))
    rows = math.ceil(len(titles) / columns)
    width = PAGE_WIDTH if columns > 1 else 0.7 * PAGE_WIDTH
    titles = [wrapped(title, 100 // max(2, columns)) for title in titles]
    height = (2.56 if rows == 1 else 1.96) + text_inches(titles)
    figure, axes = panels(rows, columns, width=width, row_height=height, sharey=True)
    for unused in axes[len(titles) :]:
        unused.remove()
    for index, (panel, title) in enumerate(zip(axes, titles, strict=False)):
        panel.set_title(title)
        panel.set_ylabel(y_label if index % columns == 0 else "")
        panel.set_xlabel(x_label if index + columns >= len(titles) else "")
        panel.locator_params(nbins=5)
    return figure, axes[: len(titles)]


def legend(figure: Figure, styles: Mapping[str, Mapping[str, Any]]) -> None:
    """Below the panels: each label beside a line drawn with its options."""
    labels = [wrapped(label, 40) for label in styles]
    longest = max(len(line) for label in labels for line in label.split("\n"))
    columns = max(1, int(figure.get_figwidth() / (0.62 + 0.062 * longest)))
    rows = math.ceil(len(labels) / columns)
    figure.set_figheight(figure.get_figheight() + rows * (0.02 + text_inches(labels)) - 0.16)
    handles = [Line2D([], [], **style) for style in styles.values()]
    figure.legend(handles, labels, loc="outside lower center", ncols=math.ceil(len(labels) / rows))


def chance_line(axes: Axes, candidates: int) -> None:
    axes.axhline(1 / candidates, color=GREY, linewidth=0.5)
    axes.update_datalim([(0, 1 / candidates)], updatex=False)
    axes.text(
        1,
        1 / candidates,
        "chance",
        transform=axes.get_yaxis_transform(),
        ha="right",
        va="bottom",
        color=GREY,
        size=7,
    )


def dots_and_intervals(axes: Axes, rows: Sequence[tuple[float, Difference, str]]) -> None:
    """At each height, in its colour: a dot a seed, the mean, and its 95% interval."""
    dots = [(value, height - 0.22, colour) for height, each, colour in rows for value in each.values]
    if not dots:
        return
    values, heights, colours = zip(*dots, strict=True)
    axes.scatter(values, heights, s=7, c=colours, alpha=0.55, linewidths=0, zorder=3)
    heights, estimates, colours = zip(*(row for row in rows if row[1].seeds), strict=True)
    axes.scatter(
        [each.mean for each in estimates], heights, s=14, c=colours, marker="D", linewidths=0, zorder=4
    )
    lows, highs = zip(*(each.interval for each in estimates), strict=True)
    axes.hlines(heights, lows, highs, colors=colours, linewidth=1.1, zorder=3)


def name_rows(axes: Axes, labels: Sequence[str], headings: Iterable[int] = ()) -> None:
    """Row 0 is at the top."""
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    for row in headings:
        axes.get_yticklabels()[row].set_fontweight("bold")


def hide_y_axis(axes: Axes) -> None:
    axes.spines["left"].set_visible(False)
    axes.tick_params(left=False)
    axes.locator_params(axis="x", nbins=4)
