"""The three shapes that a claim takes, and the rules that give each its verdict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Protocol

import numpy as np

from plurality.report.parts import Verdict
from plurality.report.signalling.statistics import ALPHA, MARGIN, Difference, Floats, holm, repeated_measures
from plurality.report.style import INK


@dataclass(frozen=True)
class Contrast:
    subject: str
    against: str
    difference: Difference
    colour: str = INK

    @property
    def label(self) -> str:
        return f"{self.subject} − {self.against}"


class Hypothesis(Protocol):
    @property
    def contrasts(self) -> Sequence[Contrast]: ...

    @property
    def p_values(self) -> tuple[float, float]:
        """For a difference and for equivalence, each valid for the claim as a whole."""

    def decide(self, differs: bool, equivalent: bool) -> tuple[Verdict, Contrast]:
        """The verdict, given which of the two tests passed, and the contrast on which it turns."""

    def seeds_to_settle(self, level: float) -> float: ...


class Exceeds:
    """Every contrast is above zero.

    Support needs all parts, so the largest p-value stands for them. One part is enough to refute the claim,
    so a refuting part's p-value is multiplied by the number of parts.
    """

    def __init__(self, *contrasts: Contrast) -> None:
        self.contrasts = contrasts
        self.parts = [contrast.difference for contrast in contrasts]
        self.weakest = min(contrasts, key=lambda contrast: contrast.difference.mean)
        self.smallest = min(contrasts, key=lambda contrast: contrast.difference.p_inside)
        self.opposed = min(
            (contrast for contrast in contrasts if contrast.difference.mean < 0),
            key=lambda contrast: (contrast.difference.small, contrast.difference.p_nonzero),
            default=None,
        )

    @property
    def p_values(self) -> tuple[float, float]:
        count = len(self.parts)
        if self.opposed:
            differs = count * self.opposed.difference.p_nonzero
        else:
            differs = max(part.p_nonzero for part in self.parts)
        return min(1.0, differs), min(1.0, count * self.smallest.difference.p_inside)

    def decide(self, differs: bool, equivalent: bool) -> tuple[Verdict, Contrast]:
        if differs and self.opposed and not self.opposed.difference.small:
            return "contradicted", self.opposed
        if equivalent or (differs and self.smallest.difference.small):
            return "no meaningful difference", self.smallest
        return "supported" if differs else "inconclusive", self.weakest

    def seeds_to_settle(self, level: float) -> float:
        shared = level / len(self.parts)
        return min(
            max(part.seeds_to_clear(part.mean, level / 2) for part in self.parts),
            *(part.seeds_to_clear(-part.mean, shared / 2) for part in self.parts),
            *(part.seeds_to_clear(MARGIN - abs(part.mean), shared) for part in self.parts),
        )


class Differ:
    """The levels are not all alike. Only equivalence of every two of them refutes that."""

    def __init__(self, levels: dict[str, Floats]) -> None:
        self.table = np.column_stack(list(levels.values()))
        self.table[np.isnan(self.table).any(axis=1)] = np.nan
        columns = dict(zip(levels, self.table.T, strict=True))
        ranked = sorted(columns, key=lambda name: -np.nansum(columns[name]))
        self.contrasts = [
            Contrast(higher, lower, Difference(columns[higher] - columns[lower]))
            for higher, lower in combinations(ranked, 2)
        ]
        self.parts = [contrast.difference for contrast in self.contrasts]

    @property
    def p_values(self) -> tuple[float, float]:
        return repeated_measures(self.table), max(part.p_inside for part in self.parts)

    def decide(self, differs: bool, equivalent: bool) -> tuple[Verdict, Contrast]:
        largest = max(self.contrasts, key=lambda contrast: contrast.difference.mean)
        if equivalent or (differs and all(part.small for part in self.parts)):
            return "no meaningful difference", largest
        return "supported" if differs else "inconclusive", largest

    def seeds_to_settle(self, level: float) -> float:
        return min(
            max(part.seeds_to_clear(MARGIN - part.mean, level) for part in self.parts),
            *(part.seeds_to_clear(part.mean, level / 2 / len(self.parts)) for part in self.parts),
        )


class Alike:
    """The contrast lies within the margin. Only a difference beyond the margin refutes that."""

    def __init__(self, contrast: Contrast) -> None:
        self.contrasts = [contrast]
        self.part = contrast.difference

    @property
    def p_values(self) -> tuple[float, float]:
        return self.part.p_outside, self.part.p_inside

    def decide(self, differs: bool, equivalent: bool) -> tuple[Verdict, Contrast]:
        return "supported" if equivalent else "contradicted" if differs else "inconclusive", self.contrasts[0]

    def seeds_to_settle(self, level: float) -> float:
        room = MARGIN - abs(self.part.mean)
        return min(self.part.seeds_to_clear(room, level), self.part.seeds_to_clear(-room, level / 2))


@dataclass(frozen=True)
class Ruling:
    hypothesis: Hypothesis
    verdict: Verdict
    contrast: Contrast
    p_difference: float
    p_equivalence: float
    family_size: int

    @property
    def seeds_needed(self) -> int | None:
        """At the strictest of Holm's levels, so that it holds whatever becomes of the other claims."""
        if self.verdict != "inconclusive":
            return None
        seeds = self.hypothesis.seeds_to_settle(ALPHA / self.family_size)
        return max(int(seeds), self.contrast.difference.seeds + 1) if math.isfinite(seeds) else None


def rule_on(family: Sequence[Hypothesis]) -> list[Ruling]:
    """Verdicts, with Holm's correction across the family for differences and again for equivalences."""
    raw = [hypothesis.p_values for hypothesis in family]
    corrected = zip(family, holm([p for p, _ in raw]), holm([p for _, p in raw]), strict=True)
    return [
        Ruling(hypothesis, *hypothesis.decide(differs < ALPHA, alike < ALPHA), differs, alike, len(family))
        for hypothesis, differs, alike in corrected
    ]
