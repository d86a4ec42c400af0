"""From intervals to verdicts. One rule serves claims of a trend, the other claims of a range."""

import math
from collections.abc import Callable
from dataclasses import astuple, dataclass, field

import numpy as np
from scipy import special

from plurality.report.parity.estimates import ALPHA, Estimate, Interval
from plurality.report.parity.regression import FEWEST_SOLVED, Grid
from plurality.report.parts import Verdict

TRENDS = 5
"""The claims of a trend share one 5% chance of a false finding, in equal parts."""
POWER = 0.8


@dataclass(frozen=True)
class Part:
    """One of the things that a claim asserts."""

    label: str
    interval: Interval
    holds: tuple[float, float]
    """The values for which it is true."""

    @property
    def score(self) -> float:
        """How far the value is inside its range, over how far its interval reaches towards the edge.

        Above 1 the whole interval is inside the range, and below −1 it is outside.
        """
        value, low, high = astuple(self.interval)
        scores = []
        for edge, inwards in zip(self.holds, (1, -1), strict=True):
            reach = high - value if edge > value else value - low
            scores.append(inwards * (value - edge) / max(reach, 1e-9))
        return float(min(scores))


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    reason: str
    """Why, as a clause."""
    parts: list[Part] = field(default_factory=list)
    """The one that decided comes first."""
    p_value: float | None = None
    runs_needed: int | None = None
    """For each cell or experiment."""


@dataclass(frozen=True)
class Scale:
    """The scale that a trend is fitted on, and how it is shown."""

    margin: float
    """A change per doubling smaller than this is not meaningful."""
    margin_text: str
    to_percent: Callable[[float], float]

    def show(self, estimate: Estimate) -> Interval:
        return Interval(*map(self.to_percent, astuple(estimate.interval)))


SHARE = Scale(0.025, "2.5 points", lambda slope: 100 * slope)
LOGARITHM = Scale(math.log(1.05), "5%", lambda slope: 100 * float(np.expm1(slope)))


def more_runs(runs: int, factor: float) -> int:
    return max(runs + 1, math.ceil(runs * factor))


def judge_trend(slopes: dict[str, Estimate], sign: int, scale: Scale, grid: Grid) -> Ruling:
    """Do all these slopes have this sign?"""
    runs = int(grid.sizes.min())
    labels = sorted(slopes, key=lambda label: sign * slopes[label].score)
    holds = (0, math.inf) if sign > 0 else (-math.inf, 0)
    parts = [Part(label, scale.show(slopes[label]), holds) for label in labels]
    weakest = slopes[labels[0]]
    if not weakest.interval.bounded:
        reason = f"an interval takes two runs a cell and {FEWEST_SOLVED} solved runs"
        needed = more_runs(runs, FEWEST_SOLVED / grid.solved.sum())
        return Ruling("inconclusive", reason, parts, runs_needed=needed)

    # Support takes every part, but any one could contradict: only that needs a correction for their number.
    against = sign * weakest.value < 0
    p_value = min(1.0, weakest.p_value * TRENDS * (len(slopes) if against else 1))
    corrected = f"{'p < 0.001' if p_value < 0.001 else f'p = {p_value:.3f}'}, corrected for {TRENDS} tests"
    negligible = [part for part in parts if slopes[part.label].interval.inside(-scale.margin, scale.margin)]
    if against and p_value < ALPHA and parts[0] not in negligible:
        return Ruling(
            "contradicted",
            f"for {parts[0].label} that is the opposite of the claim ({corrected})",
            parts,
            p_value,
        )
    if negligible:
        parts.sort(key=lambda part: part not in negligible)
        reason = f"for {parts[0].label} that is within the margin of {scale.margin_text}"
        return Ruling("no meaningful difference", reason, parts, p_value)
    if p_value < ALPHA:
        return Ruling("supported", f"that is more than chance explains ({corrected})", parts, p_value)

    gap = max(abs(weakest.value), scale.margin - abs(weakest.value))
    reach = (special.ndtri(1 - ALPHA / TRENDS / 2) + special.ndtri(POWER)) * weakest.error
    reason = f"for {parts[0].label} that is too uncertain to call ({corrected})"
    return Ruling("inconclusive", reason, parts, p_value, more_runs(runs, (reach / gap) ** 2))


def judge_range(parts: list[Part], runs: int, claimed: str) -> Ruling:
    """Does every part's interval lie where the claim says?"""
    parts = sorted(parts, key=lambda part: part.score)
    weakest = parts[0]
    if weakest.score < -1:
        return Ruling("contradicted", f"the interval for {weakest.label} rules out {claimed}", parts)
    if weakest.score > 1:
        return Ruling("supported", f"the intervals show {claimed}", parts)

    factor = 2.0
    if weakest.interval.bounded:
        wanted = 1 + special.ndtri(POWER) / special.ndtri(1 - ALPHA / 2)
        factor = (wanted / max(abs(weakest.score), 0.1)) ** 2  # a value on the very edge is never settled
    reason = f"the runs neither show nor rule out {claimed}"
    return Ruling("inconclusive", reason, parts, runs_needed=more_runs(runs, factor))
