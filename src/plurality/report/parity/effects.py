"""The evidence behind each verdict, drawn."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from plurality.report.parity.claims import Judged
from plurality.report.parity.piece import Piece, unanswered
from plurality.report.parity.runs import of_experiment
from plurality.report.parity.verdicts import TRENDS
from plurality.report.parts import Plate, Section
from plurality.report.style import GREEN, GREY, INK, lighten, panels

TITLE = "The post's claims"
MOST_BACK_LINKS = 5


def draw_claim(axes: Axes, judged: Judged) -> None:
    parts = sorted(judged.parts, key=lambda part: part.label, reverse=True)
    points = np.array([(p.interval.value, p.interval.low, p.interval.high, *p.holds) for p in parts], float)
    low, high = points[np.isfinite(points)].min(), points[np.isfinite(points)].max()
    padding = 0.12 * (high - low) or 1
    left, right = low - padding, high + padding
    for row, part in enumerate(parts):
        start, end = np.clip(part.holds, left, right)
        axes.barh(row, end - start, 0.45, start, color=lighten(GREEN, 0.8), edgecolor=GREY, linewidth=0.4)
        axes.plot([part.interval.low, part.interval.high], [row, row], color=INK)
        axes.plot(part.interval.value, row, "o", color=INK, markersize=4)
        axes.text(left, row + 0.27, part.label, size=7, va="bottom", in_layout=False)
    axes.set(xlim=(left, right), ylim=(-0.5, len(parts) - 0.3), yticks=[])
    axes.set_xlabel(judged.unit, size=7)
    axes.set_title(f"{judged.claim.id.removeprefix('post-')}\n{judged.claim.verdict}", size=8)
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.spines["left"].set_visible(False)


def back_link_table(runs: pd.DataFrame) -> pd.DataFrame:
    solutions = of_experiment(runs[runs["solved"]], "grid", "final-bit")
    table = pd.crosstab(solutions["experiment"], solutions["back_links"].clip(upper=MOST_BACK_LINKS))
    table = table.rename(columns=lambda count: f"{count} or more" if count == MOST_BACK_LINKS else str(count))
    return table.rename_axis(columns=None).reset_index()


def effects_piece(claims: list[Judged], runs: pd.DataFrame) -> Piece:
    measured = [judged for judged in claims if judged.parts]
    if not measured:
        return unanswered(TITLE, "the runs give no effect to draw")
    figure, panel_axes = panels(-(-len(measured) // 4), 4, row_height=1.6)
    for axes, judged in zip(panel_axes, measured, strict=False):
        draw_claim(axes, judged)
    for axes in panel_axes[len(measured) :]:
        axes.remove()
    caption = (
        "Each claim's effect with its 95% interval. Green marks where the claim holds. The "
        f"{TRENDS} claims of a change per doubling share one 5% risk of a false finding, so an interval can "
        "just clear zero and still be inconclusive."
    )
    back_links = back_link_table(runs)
    tables = (
        {"Solutions by their number of back-links, once simplified": back_links} if len(back_links) else {}
    )
    return Piece(Section(TITLE, plates=[Plate("parity-claims", figure, caption)], tables=tables))
