"""What decides a graph and its schedule of pairings."""

from typing import Literal

from plurality.settings import Settings

MAX_AGENTS = 1000
MAX_EDGES = 50_000
MAX_PAIRINGS = 100_000

Centrality = Literal["pagerank", "degree", "betweenness", "uniform", "closeness", "eigenvector"]
Sampling = Literal["softmax", "proportional"]


class Structure(Settings):
    """A generator and its arguments, with the paper's formulas already applied. Unused ones stay zero."""

    family: str
    """A generator, `file` or `random-pairing`."""
    agents: int
    edges: int = 0
    """An exact number of edges."""
    probability: float = 0
    """Of an edge; in a stochastic-block graph, of one inside a block."""
    degree: int = 0
    rewiring: float = 0
    attachments: int = 0
    rows: int = 0
    periodic: bool = False
    blocks: tuple[int, ...] = ()
    between: float = 0
    bridges: int = 0


class GraphRecipe(Settings):
    """All that decides who plays whom, and nothing else."""

    structure: Structure
    rewired: bool = False
    centrality: Centrality | None = None
    temperature: float | None = None
    """Of the softmax over centralities. None draws in proportion to them."""
    pairings: int
    seed: int

    @property
    def agents(self) -> int:
        return self.structure.agents

    @property
    def label(self) -> str:
        """Safe in a file name: it holds no word of the user's."""
        words = self.structure.family, self.centrality, "rewired" if self.rewired else None
        return "-".join(filter(None, words))
