"""A study's arms: what they are called, which is whose control, and which of them the verdicts use."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import cycle

import numpy as np

from plurality.report.signalling.curves import Curves, Statistic
from plurality.report.signalling.population import Population
from plurality.report.signalling.statistics import Floats
from plurality.report.style import BLUE, GREEN, GREY, INK, MORE_COLOURS, ORANGE, lighten
from plurality.saved import RANDOM_PAIRING, UNTRAINED, SavedPopulation, SavedStudy
from plurality.settings import Json

FAMILIES = {"ER": "erdos-renyi", "WS": "watts-strogatz", "BA": "barabasi-albert"}
CENTRALITIES = ("pagerank", "degree", "betweenness")
REWIRED = "-rewired"

GRAPH_SETTINGS = {"edges", "edge_count", "sampling", "temperature"}
IDLE_SETTINGS = {
    RANDOM_PAIRING: GRAPH_SETTINGS,
    UNTRAINED: GRAPH_SETTINGS | {"pairings", "games_per_pairing"},
}
"""The settings that have no effect on each control."""


class Arm:
    """One topology, centrality and choice of settings over all seeds, labelled as a `SavedPopulation` is."""

    def __init__(self, seeds: Sequence[SavedPopulation], sweep: Json) -> None:
        first = seeds[0]
        self.topology, self.family, self.centrality = first.topology, first.family, first.centrality
        self.control, self.extra = first.control, first.extra
        self.settings, self.variant = first.settings, first.variant
        self.facet = _facet(first, sweep)
        self.populations = [Population(saved) for saved in sorted(seeds, key=lambda saved: saved.seed)]

    @property
    def trained(self) -> bool:
        return self.populations[0].training is not None

    @property
    def label(self) -> str:
        return join(self.topology, self.centrality, self.facet)

    @property
    def group(self) -> str:
        """Shared by the arms that differ only in centrality."""
        return join(self.topology, self.facet)


def _facet(saved: SavedPopulation, sweep: Json) -> str:
    """What sets an arm apart other than topology and centrality, in words. Often empty."""
    known = (key for key, value in saved.variant.items() if value is not None)
    shown = [key for key in known if key in sweep or key.partition(".")[0] in sweep]
    if saved.family is None and "agents" in saved.variant and "agents" not in shown:
        shown.append("agents")  # there is a control for each size
    return join(saved.extra, *(f"{key}={saved.variant[key]}" for key in shown))


def join(*words: str | None) -> str:
    return " / ".join(word for word in words if word)


def grouped(arms: Iterable[Arm], name: Callable[[Arm], str] = lambda arm: arm.group) -> dict[str, list[Arm]]:
    groups = defaultdict(list)
    for arm in arms:
        groups[name(arm)].append(arm)
    return dict(groups)


def populations_of(arms: Iterable[Arm]) -> list[Population]:
    return [population for arm in arms for population in arm.populations]


class Design:
    def __init__(self, study: SavedStudy) -> None:
        written: Json = study.settings.get("signalling") or {}
        self.sweep: Json = written.get("sweep", {})
        self.topologies: dict[str, Json] = {each["name"]: each for each in written.get("topologies", [])}
        """The grid's, each with its family or file and the parameters that the user gave."""
        self.seeds = sorted({population.seed for population in study.populations})
        members: dict[Hashable, list[SavedPopulation]] = defaultdict(list)
        for saved in study.populations:
            members[saved.topology, saved.centrality, json.dumps(saved.variant), saved.extra].append(saved)
        self.arms = [Arm(seeds, self.sweep) for seeds in members.values()]
        self.grid = [arm for arm in self.arms if arm.extra is None]
        self.extras = [arm for arm in self.arms if arm.extra is not None]
        self.main = self._at_first_values()
        """The grid's arms at the first value of each swept setting."""
        self.paper = {name: self._paper_arms(family) for name, family in FAMILIES.items()}
        """The arms that stand for the paper's ER, WS and BA."""
        self.colours = self._colours()
        self.centralities = list(dict.fromkeys(arm.centrality for arm in self.arms if arm.centrality))
        self._scores: dict[tuple[tuple[Arm, ...], Statistic], Floats] = {}

    def by_seed(self, arms: Sequence[Arm], measure: Callable[[Population], float]) -> Floats:
        """Arms × seeds, NaN where a population is missing."""
        values = np.full((len(arms), len(self.seeds)), np.nan)
        for row, arm in zip(values, arms, strict=True):
            for population in arm.populations:
                row[self.seeds.index(population.seed)] = measure(population)
        return values

    def pooled(self, arms: Sequence[Arm]) -> dict[int, Curves]:
        """The evaluation pairs of all the arms together, for each seed that has every one of them."""
        by_seed = defaultdict(list)
        for population in populations_of(arms):
            by_seed[population.seed].append(population.evaluation)
        return {seed: Curves.pooled(curves) for seed, curves in by_seed.items() if len(curves) == len(arms)}

    def score(self, arms: Sequence[Arm], statistic: Statistic = "overall") -> Floats:
        """Of the arms' mean curve: one value a seed, or NaN."""
        key = (tuple(arms), statistic)
        if key not in self._scores:
            scores = {seed: curves.score(statistic) for seed, curves in self.pooled(arms).items()}
            self._scores[key] = np.array([scores.get(seed, np.nan) for seed in self.seeds])
        return self._scores[key]

    def control(self, arm: Arm, name: str = RANDOM_PAIRING) -> Arm | None:
        """The random-pairing or untrained arm of the same size and settings."""
        relevant = arm.settings.keys() - IDLE_SETTINGS[name]
        matches = [
            other
            for other in (self.arms if arm.extra else self.grid)
            if other.topology == name and all(other.settings[key] == arm.settings[key] for key in relevant)
        ]
        nearest = min(
            matches, key=lambda other: (other.extra != arm.extra, other.variant != arm.variant), default=None
        )
        return None if arm.topology == name else nearest

    def rewired(self, arm: Arm) -> Arm | None:
        wanted = (arm.topology + REWIRED, arm.centrality, arm.facet)
        return next(
            (o for o in self.arms if o.control and (o.topology, o.centrality, o.facet) == wanted), None
        )

    def controls(self, arm: Arm) -> list[Arm]:
        found = (self.rewired(arm), self.control(arm), self.control(arm, UNTRAINED))
        return [control for control in found if control]

    def _at_first_values(self) -> list[Arm]:
        """A manifest lists the grid in the order of the swept values."""
        leading = [arm for arm in self.grid if not arm.control] or self.grid
        alternatives = grouped(leading, lambda arm: join(arm.topology, arm.centrality))
        chosen = [arms[0] for arms in alternatives.values()]
        used = {*chosen, *(control for arm in chosen for control in self.controls(arm))}
        return [arm for arm in self.grid if arm in used]

    def _paper_arms(self, family: str) -> list[Arm]:
        arms = [arm for arm in self.main if arm.family == family and not arm.control]
        return [arm for arm in arms if arm.topology == arms[0].topology and arm.centrality in CENTRALITIES]

    def _colours(self) -> dict[str, str]:
        """By topology. The paper's three have the same colours in every study."""
        colours = {RANDOM_PAIRING: INK, UNTRAINED: GREY}
        reserved = dict(zip(FAMILIES.values(), (BLUE, ORANGE, GREEN), strict=True))
        spare = cycle(MORE_COLOURS)
        for arm in self.arms:
            if not arm.control and arm.topology not in colours:
                colours[arm.topology] = reserved.pop(str(arm.family), "") or next(spare)
        rewired = {topology + REWIRED: lighten(colour) for topology, colour in colours.items()}
        return rewired | colours
