"""Differences with their intervals, and one dot a seed."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from plurality.report.parts import Plate
from plurality.report.signalling.claims import Answer
from plurality.report.signalling.comparisons import Comparison
from plurality.report.signalling.curves import STATISTICS
from plurality.report.signalling.figures.shared import (
    MOST_ROWS,
    dots_and_intervals,
    first,
    hide_y_axis,
    name_rows,
    text_inches,
    wrapped,
)
from plurality.report.signalling.hypotheses import Contrast
from plurality.report.signalling.statistics import MARGIN
from plurality.report.style import INK, panels

KEY = (
    "A dot is one seed, the diamond their mean and the line its 95% interval, before any correction. "
    f"The grey band is the margin of ±{MARGIN}."
)
LARGE_EFFECTS = ("paper-agents-alike", "ours-training-helps")
"""Drawn on a scale of their own, where they cannot dwarf the others."""


def claim_differences(answers: Sequence[Answer]) -> list[Plate]:
    tested = [answer for answer in answers if answer.contrasts]
    scales = [
        [answer for answer in tested if (answer.question.id in LARGE_EFFECTS) == large]
        for large in (False, True)
    ]
    scales = [scale for scale in scales if scale]
    if not scales:
        return []
    heights = [sum(1 + len(answer.contrasts) for answer in scale) + 0.5 for scale in scales]
    inches = 0.165 * sum(heights) / len(scales) + 0.45
    figure, axes = panels(len(scales), row_height=inches, height_ratios=heights)
    for panel, scale in zip(axes, scales, strict=True):
        _claims(panel, scale)
    axes[-1].set_xlabel("Difference in reward")
    return [Plate("claim-differences", figure, f"Every comparison behind the verdicts. {KEY}")]


def arm_differences(name: str, comparisons: Sequence[Comparison]) -> list[Plate]:
    comparisons = [each for each in comparisons if each.same_chance]
    if not comparisons:
        return []
    contrasts = {(each.ruling.contrast.label, each.statistic): each.ruling.contrast for each in comparisons}
    rows, left_out = first({each.ruling.contrast.label: each for each in comparisons}, MOST_ROWS)
    labels = [f"{wrapped(each.arm.label, 56)}\n− {wrapped(each.against.label, 54)}" for each in rows.values()]
    inches = 0.7 + (0.07 + text_inches(labels)) * len(rows)
    figure, axes = panels(1, len(STATISTICS), row_height=inches, sharey=True)
    for panel, statistic in zip(axes, STATISTICS, strict=True):
        _forest(panel, [contrasts[label, statistic] for label in rows])
        panel.set(title=f"{statistic.capitalize()} reward", xlabel="Difference")
    name_rows(axes[0], labels)
    axes[0].tick_params(axis="y", labelsize=7)
    return [Plate(name, figure, f"Each arm less the arm it is compared with. {KEY}{left_out}")]


def _claims(axes: Axes, answers: Sequence[Answer]) -> None:
    """A heading and a verdict for each claim, then its contrasts."""
    labels: list[str] = []
    contrasts: list[Contrast | None] = []
    verdicts = {}
    for answer in answers:
        verdicts[len(labels)] = answer.claim.verdict
        labels += [
            answer.claim.claim,
            *(f"{each.label} ({answer.question.measure})" for each in answer.contrasts),
        ]
        contrasts += [None, *answer.contrasts]
    _forest(axes, contrasts)
    name_rows(axes, labels, headings=verdicts)
    axes.tick_params(axis="y", labelsize=7)
    for row, verdict in verdicts.items():
        axes.text(
            1.02, row - 0.3, wrapped(verdict, 14), transform=axes.get_yaxis_transform(), va="top", size=7
        )
    axes.hlines(
        [row - 0.5 for row in verdicts], 0, 1, transform=axes.get_yaxis_transform(), color="#D5D5D5", lw=0.4
    )


def _forest(axes: Axes, contrasts: Sequence[Contrast | None]) -> None:
    axes.axvspan(-MARGIN, MARGIN, color="#EDEDED", linewidth=0)
    axes.axvline(0, color=INK, linewidth=0.6)
    axes.use_sticky_edges = False
    dots_and_intervals(
        axes, [(row, each.difference, each.colour) for row, each in enumerate(contrasts) if each]
    )
    hide_y_axis(axes)
