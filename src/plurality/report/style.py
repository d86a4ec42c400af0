"""One look for every figure."""

from typing import Any

import matplotlib as mpl
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure

# Okabe and Ito's colour-blind-safe palette.
BLUE, ORANGE, GREEN, PURPLE, SKY, VERMILION, YELLOW = PALETTE = (
    "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442",
)  # fmt: skip
MORE_COLOURS = (VERMILION, PURPLE, SKY, "#332288", "#999933", "#882255", "#44AA99")
"""For topologies beyond the paper's three. The last four are from Paul Tol's muted palette."""
INK, GREY = "#222222", "#8C8C8C"
PAGE_WIDTH = 7.2
"""Inches: two columns of a paper."""

STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.linewidth": 1.3,
    "pdf.fonttype": 42,
    "savefig.dpi": 150,
    "text.parse_math": False,  # users' names may hold dollar signs
}


def apply_style() -> None:
    mpl.rcParams.update(STYLE)


def lighten(colour: str, share: float = 0.45) -> str:
    """Mixed with white.

    >>> lighten("#000000", 0.2)
    '#333333'
    """
    red, green, blue = (channel + share * (1 - channel) for channel in to_rgb(colour))
    return to_hex((red, green, blue))


def darken(colour: str, share: float = 0.55) -> str:
    """Mixed with black."""
    red, green, blue = ((1 - share) * channel for channel in to_rgb(colour))
    return to_hex((red, green, blue))


def panels(
    rows: int = 1, columns: int = 1, *, width: float = PAGE_WIDTH, row_height: float = 2.4, **options: Any
) -> tuple[Figure, list[Any]]:
    """A new figure and its axes, row by row."""
    figure = Figure(figsize=(width, rows * row_height), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, **options).flat)
