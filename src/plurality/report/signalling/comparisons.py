"""Paired differences between arms, apart from the published claims."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

import pandas as pd

from plurality.report.signalling.curves import STATISTICS, Statistic
from plurality.report.signalling.design import Arm, Design
from plurality.report.signalling.hypotheses import Contrast, Exceeds, Ruling, rule_on
from plurality.report.signalling.statistics import Difference

MOST_ARMS = 128
"""Beyond this, arms are compared only with their references: all pairs would be over 8,000."""
READINGS = {"supported": "higher", "contradicted": "lower"}


@dataclass(frozen=True)
class Comparison:
    arm: Arm
    against: Arm
    statistic: Statistic
    ruling: Ruling

    @property
    def difference(self) -> Difference:
        return self.ruling.contrast.difference

    @property
    def same_chance(self) -> bool:
        """Among fewer candidates an arm wins more games without having learned more."""
        return bool(self.arm.settings["candidates"] == self.against.settings["candidates"])

    @property
    def reading(self) -> str:
        if not self.same_chance:
            return "not comparable: chance differs"
        return READINGS.get(self.ruling.verdict, self.ruling.verdict)


def references(design: Design, arm: Arm) -> list[Arm]:
    """An arm's trained controls, and the main arm that it varies, if it is a variation."""
    varied = [
        main
        for main in design.main
        if arm not in design.main and (main.topology, main.centrality) == (arm.topology, arm.centrality)
    ]
    controls = [] if arm.control else [control for control in design.controls(arm) if control.trained]
    return controls + varied[:1]


def with_references(design: Design, arms: Sequence[Arm]) -> list[Comparison]:
    """Beside a graph, the grid's controls are only compared against. An extra arm always asks a question."""
    graphless = all(arm.control for arm in design.grid)
    asked = [arm for arm in arms if arm.trained and (arm.extra or graphless or not arm.control)]
    return compare(design, [(arm, other) for arm in asked for other in references(design, arm)])


def between_all(design: Design) -> list[Comparison]:
    if len(design.arms) > MOST_ARMS:
        return compare(design, [(arm, other) for arm in design.arms for other in references(design, arm)])
    return compare(design, list(combinations(design.arms, 2)))


def compare(design: Design, pairs: Sequence[tuple[Arm, Arm]]) -> list[Comparison]:
    """Each statistic's comparisons are one family for Holm's correction."""
    comparisons = []
    for statistic in STATISTICS:
        family = {}
        for arm, other in pairs:
            difference = Difference(design.score([arm], statistic) - design.score([other], statistic))
            if difference.seeds:
                contrast = Contrast(arm.label, other.label, difference, design.colours[arm.topology])
                family[arm, other] = Exceeds(contrast)
        rulings = zip(family, rule_on(list(family.values())), strict=True)
        comparisons += [Comparison(*pair, statistic, ruling) for pair, ruling in rulings]
    return comparisons


def table(comparisons: Iterable[Comparison]) -> pd.DataFrame:
    rows = [
        {
            "arm": each.arm.label,
            "against": each.against.label,
            "statistic": each.statistic,
            "seeds": each.difference.seeds,
            "estimate": each.difference.mean,
            **dict(zip(("low", "high"), each.difference.interval, strict=True)),
            "p_value": each.ruling.p_difference,
            "p_equivalence": each.ruling.p_equivalence,
            "reading": each.reading,
        }
        for each in comparisons
    ]
    return pd.DataFrame(rows)
