"""From what a study asks of a family to its generator's arguments, by the paper's formulas."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from plurality.graphs.recipe import MAX_AGENTS, MAX_EDGES, Structure
from plurality.settings import InputError

KARATE_CLUB_MEMBERS = 34


@dataclass(frozen=True)
class Request:
    """The study's sizes, and a topology's parameters with their defaults."""

    family: str
    agents: int
    edges: int
    exact: bool
    rewiring: float = 0.15
    degree: int | None = None
    rows: int | None = None
    periodic: bool = False
    blocks: tuple[int, ...] = ()
    within: float = 1
    between: float | None = None
    bridges: int | None = None

    def structure(self, **arguments: Any) -> Structure:
        return Structure(**{"family": self.family, "agents": self.agents, **arguments})


class Family(NamedTuple):
    size: Callable[[Request], Structure]
    parameters: tuple[str, ...] = ()


def size_family(request: Request) -> Structure:
    return FAMILIES[request.family].size(request)


def _require(condition: bool, cause: str) -> None:
    if not condition:
        raise InputError(cause)


def _require_edges(request: Request, least: int, most: int) -> None:
    _require(least <= most, f"{request.agents} agents are too few for {request.family}")
    _require(
        least <= request.edges <= most,
        f"{request.family} on {request.agents} agents needs `edges` from {least} to {most}, "
        f"not {request.edges}",
    )


def _require_within_limit(edges: float) -> None:
    _require(edges <= MAX_EDGES, f"{edges:,.0f} edges exceed the limit of {MAX_EDGES:,}")


def _erdos_renyi(request: Request) -> Structure:
    _require_edges(request, 1, math.comb(request.agents, 2))
    if request.exact:
        return request.structure(edges=request.edges)
    return request.structure(probability=request.edges / (request.agents**2 / 2))


def _watts_strogatz(request: Request) -> Structure:
    _require_edges(request, request.agents, math.comb(request.agents, 2))
    a_side, left_over = divmod(request.edges, request.agents)
    edges = request.edges if request.exact and left_over else 0
    return request.structure(degree=2 * a_side, rewiring=request.rewiring, edges=edges)


def _barabasi_albert(request: Request) -> Structure:
    n, e = request.agents, request.edges
    _require_edges(request, n - 1, n * n // 4)
    m = int((n - math.sqrt(n * n - 4 * e)) / 2)  # the smaller root of m² − nm + e
    return request.structure(attachments=m, edges=e if request.exact and m * (n - m) < e else 0)


def _complete(request: Request) -> Structure:
    _require_within_limit(math.comb(request.agents, 2))
    return request.structure()


def _ring(request: Request) -> Structure:
    degree = request.degree or 2
    _require(
        degree % 2 == 0 and degree < request.agents,
        f"a ring needs an even `degree` below its {request.agents} agents, not {degree}",
    )
    _require_within_limit(request.agents * degree / 2)
    return request.structure(degree=degree)


def _lattice(request: Request) -> Structure:
    agents = request.agents
    rows = request.rows or max(rows for rows in range(1, math.isqrt(agents) + 1) if agents % rows == 0)
    _require(agents % rows == 0, f"{agents} agents do not fill {rows} rows")
    _require(
        rows > 1 or request.rows == 1,
        f"{agents} agents fill only a single row. Change `agents`, or ask for a line with `rows: 1`",
    )
    return request.structure(rows=rows, periodic=request.periodic)


def _random_regular(request: Request) -> Structure:
    agents = request.agents
    degree = request.degree or 2 * request.edges // agents
    _require(
        1 <= degree < agents and agents * degree % 2 == 0,
        f"{agents} agents cannot all have {degree} neighbours. "
        "Give a `degree` below the number of agents; one of the two must be even",
    )
    _require(
        bool(request.degree) or not request.exact or agents * degree == 2 * request.edges,
        f"{agents} agents of equal degree cannot share exactly {request.edges} edges",
    )
    _require_within_limit(agents * degree / 2)
    return request.structure(degree=degree)


def _stochastic_block(request: Request) -> Structure:
    agents = sum(request.blocks)
    _require(len(request.blocks) >= 2, "give the sizes of two or more communities, as `blocks: [8, 8]`")
    _require(agents <= MAX_AGENTS, f"{agents:,} agents exceed the limit of {MAX_AGENTS:,}")
    _require((request.between is None) != (request.bridges is None), "give either `between` or `bridges`")
    between, bridges = request.between or 0, request.bridges or 0
    inside = sum(math.comb(size, 2) for size in request.blocks)
    across = math.comb(agents, 2) - inside
    _require(bridges <= across, f"its communities have room for {across} bridges, not {bridges}")
    _require(inside * request.within >= 1, "`within` and `blocks` give less than one edge on average")
    _require_within_limit(inside * request.within + across * between + bridges)
    return request.structure(
        agents=agents, blocks=request.blocks, probability=request.within, between=between, bridges=bridges
    )


FAMILIES = {
    "erdos-renyi": Family(_erdos_renyi, ("edges",)),
    "watts-strogatz": Family(_watts_strogatz, ("edges", "rewiring")),
    "barabasi-albert": Family(_barabasi_albert, ("edges",)),
    "complete": Family(_complete),
    "ring": Family(_ring, ("degree",)),
    "star": Family(Request.structure),
    "lattice": Family(_lattice, ("rows", "periodic")),
    "random-regular": Family(_random_regular, ("degree",)),
    "stochastic-block": Family(_stochastic_block, ("blocks", "within", "between", "bridges")),
    "karate-club": Family(lambda request: request.structure(agents=KARATE_CLUB_MEMBERS)),
}
