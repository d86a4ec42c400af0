"""What the records of one population say about its agents."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import shortest_path

from plurality.report.signalling.curves import Curves, Integers
from plurality.report.signalling.statistics import Floats, mean_of_known
from plurality.saved import SavedPopulation
from plurality.settings import Json

LANGUAGE_MEASURES = ("entropy", "length", "distinct", "topsim", "posdis", "bosdis")


class Population:
    def __init__(self, saved: SavedPopulation) -> None:
        self.saved = saved
        self.seed = saved.seed
        self.size: int = saved.settings["agents"]
        data = {stage: record["data"] for stage, record in saved.records.items()}
        self.pictures: Json = data["render"]
        self.language: Json = data["language"]
        self.graph: Json = data.get("graph", {})
        self.training = Curves.of(data["train"]) if "train" in data else None
        self.evaluation = Curves.of(data["evaluate"])

    @property
    def names(self) -> list[str]:
        return self.graph.get("names") or [str(agent) for agent in range(self.size)]

    @cached_property
    def edges(self) -> Integers:
        """Edges × 2."""
        return np.array([edge[:2] for edge in self.graph.get("edges", [])], dtype=np.int64).reshape(-1, 2)

    @property
    def degrees(self) -> Integers:
        return np.bincount(self.edges.ravel(), minlength=self.size)

    @cached_property
    def distances(self) -> Floats:
        """Agents × agents, in edges. NaN where no path joins the two."""
        steps: Floats = shortest_path(self._count(self.edges), directed=False, unweighted=True)
        return np.where(np.isinf(steps), np.nan, steps)

    @cached_property
    def meetings(self) -> Integers:
        """Agents × agents: their pairings with each other in training."""
        return self._count(self.training.pairs if self.training else np.empty((0, 2), dtype=np.int64))

    @property
    def had_met(self) -> NDArray[np.bool_]:
        """For each evaluation pair, whether the two had trained together."""
        return np.asarray(self.meetings[*self.evaluation.pairs.T] > 0)

    @property
    def games_per_pairing(self) -> int:
        return int(self.training.games[-1]) if self.training else 0

    @property
    def games_played(self) -> Integers:
        """By each agent, in training."""
        pairings: Integers = self.meetings.sum(axis=1)
        return pairings * self.games_per_pairing

    @property
    def ranking(self) -> list[int]:
        """Agents from the least central to the most, ties by number."""
        # Rounding keeps the last bits of an iterative centrality from breaking a true tie.
        return [int(agent) for agent in np.argsort(np.round(self.graph["centrality"], 12), kind="stable")]

    def ranked_agents(self) -> tuple[int, int, int]:
        """The least, the median and the most central of the agents that played."""
        played = [agent for agent in self.ranking if self.meetings[agent].any()]
        return played[0], played[len(played) // 2], played[-1]

    def ranked_careers(self) -> list[Curves]:
        """The pairings of each of `ranked_agents`."""
        assert self.training
        pairs = self.training.pairs
        return [self.training.only((pairs == agent).any(axis=1)) for agent in self.ranked_agents()]

    def partners_practice(self, agent: int) -> list[int]:
        """For each of the agent's pairings in turn, how many its partner had played before."""
        assert self.training
        pairs = self.training.pairs
        return [
            int((pairs[:turn] == pairs[turn, 1 - side]).sum()) for turn, side in np.argwhere(pairs == agent)
        ]

    def measure(self, name: str) -> Floats:
        """One of `LANGUAGE_MEASURES` for each agent. NaN where it is undefined."""
        return np.array(self.language["agents"].get(name, [None] * self.size), dtype=float)

    def factor_mean(self, factor: str, measure: str) -> float:
        """Over agents: one of the factor's measures, or a level to compare it with. NaN if there is none."""
        known = self.language["factors"].get(factor, {}) | self.language["levels"].get(factor, {})
        return float(mean_of_known(np.array(known.get(measure), dtype=float, ndmin=1)))

    def matrix(self, name: str) -> Floats:
        """`success` or `agreement`, agents × agents."""
        return np.array(self.language[name], dtype=float)

    def community_mean(self, matrix: str, within: bool) -> float:
        """Over every two agents of the same community, or of different ones."""
        together = np.equal.outer(self.graph["communities"], self.graph["communities"])
        return float(
            mean_of_known(self.matrix(matrix)[(together == within) & ~np.eye(self.size, dtype=bool)])
        )

    def _count(self, pairs: Integers) -> Integers:
        counts = np.zeros((self.size, self.size), dtype=np.int64)
        np.add.at(counts, (pairs[:, 0], pairs[:, 1]), 1)
        return counts + counts.T
