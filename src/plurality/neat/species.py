"""The compatibility distance, and the species that it carves out.

Any member can admit a genome to a species, so the work is quadratic. Three things keep it small, and none
changes the result: members with the same links are compared eight at a time, a hash of the links rules out
most of those comparisons, and a genome that arrives again meets only those that have joined since.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plurality.neat.compiled import Rules, inner, kernel
from plurality.neat.genome import Floats, Genome, Integers
from plurality.neat.lanes import WIDTH, load, lowest, spread
from plurality.neat.population import Population, member, size_of

SMALL_GENOME = 20
NONE = -1

PANEL = np.dtype(
    [
        ("start", np.int64),  # with `end`, where the links that its members share lie in the population
        ("end", np.int64),
        ("outline", np.int64),
        ("row", np.int64),  # where their weights begin
        ("seated", np.int64),
        ("updated", np.int64),  # the arrival that was seated last
        ("older", np.int64),  # the species' next panel
    ]
)


class Panels(NamedTuple):
    """Those who can admit a genome to each species, in panels of up to eight with the same links."""

    genes: Genome
    panels: NDArray[Any]
    newest: Integers
    """By species: its first panel."""
    weights: Floats
    """A row for each weight of each panel, and a lane for each member."""


@kernel
def speciate(genomes: Population, arrivals: Integers, representatives: int, rules: Rules) -> Integers:
    """Each arrival joins the first species that has a genome near enough, or founds one.

    The first arrivals stand for last generation's species, one each, and are left out of the result.
    """
    count, rows = len(arrivals), 0
    for genome in arrivals:
        rows += len(member(genomes, genome)) * rules.weights_per_link
    judges = Panels(genomes.genes, np.zeros(count, PANEL), np.full(count, NONE), np.empty((rows, WIDTH)))
    species, last_arrival = np.zeros(count, np.int64), np.full(size_of(genomes), NONE)
    founded = opened = rows = 0

    for time, genome in enumerate(arrivals):
        newcomer, since = member(genomes, genome), last_arrival[genome]
        outline = _outline(newcomer)
        home = founded if since == NONE else species[since]
        if time >= representatives:
            home = _first_to_admit(judges, newcomer, outline, since, home, rules)
            last_arrival[genome] = time
        species[time] = home
        if home == founded:
            founded += 1
        elif not rules.match_any_member or (since != NONE and home == species[since]):
            continue

        index = _open_panel(judges, home, newcomer, outline)
        if index == NONE:
            index, panel = opened, judges.panels[opened]
            panel["start"], panel["end"] = genomes.starts[genome], genomes.starts[genome + 1]
            panel["outline"], panel["row"], panel["older"] = outline, rows, judges.newest[home]
            judges.newest[home] = index
            opened, rows = opened + 1, rows + len(newcomer) * rules.weights_per_link
        _seat(judges, index, newcomer, time, rules)
    return species[representatives:]


@inner
def distance(genome: Genome, links: Genome, weights: Floats, rules: Rules) -> float:
    """From a genome to the nearest member of a panel with these links and weights."""
    i = j = shared = 0
    difference = spread(0.0)
    while i < len(genome) and j < len(links):
        if genome[i]["innovation"] < links[j]["innovation"]:
            i += 1
        elif genome[i]["innovation"] > links[j]["innovation"]:
            j += 1
        else:
            for slot in range(rules.weights_per_link):
                gap = genome[i]["weights"][slot] - load(weights, j * rules.weights_per_link + slot, 0)
                difference += max(gap, 0 - gap)
            shared, i, j = shared + 1, i + 1, j + 1
    excess = len(genome) - i + len(links) - j
    disjoint = i + j - 2 * shared
    structure = rules.excess_coefficient * excess + rules.disjoint_coefficient * disjoint
    mean_difference: float = lowest(difference) / max(1, shared * rules.weights_per_link)
    return structure / _normaliser(len(genome), len(links)) + rules.weight_coefficient * mean_difference


@inner
def _first_to_admit(
    judges: Panels, genome: Genome, outline: int, since: int, fallback: int, rules: Rules
) -> int:
    """The first species before `fallback` with a near member. Panels unchanged `since` have none."""
    cheapest_link = min(rules.excess_coefficient, rules.disjoint_coefficient)
    threshold = rules.compatibility_threshold
    for species in range(fallback):
        index = judges.newest[species]
        while index != NONE:
            panel = judges.panels[index]
            links = judges.genes[panel["start"] : panel["end"]]
            at_least = cheapest_link * _count_bits(outline ^ panel["outline"])
            if (
                panel["updated"] > since
                and at_least <= threshold * _normaliser(len(genome), len(links))
                and distance(genome, links, judges.weights[panel["row"] :], rules) < threshold
            ):
                return species
            index = panel["older"]
    return fallback


@inner
def _open_panel(judges: Panels, species: int, genome: Genome, outline: int) -> int:
    """The species' panel with this genome's links and a free lane, or NONE."""
    index = int(judges.newest[species])
    while index != NONE:
        panel = judges.panels[index]
        if panel["outline"] == outline and _same_links(genome, judges.genes[panel["start"] : panel["end"]]):
            return index if panel["seated"] < WIDTH else NONE  # older ones are full
        index = panel["older"]
    return NONE


@inner
def _seat(judges: Panels, index: int, genome: Genome, time: int, rules: Rules) -> None:
    panel = judges.panels[index]
    row, first = panel["row"], panel["seated"]
    for link in genome:
        for slot in range(rules.weights_per_link):
            for lane in range(first, first + 1 if first else WIDTH):  # the first member fills every lane
                judges.weights[row, lane] = link["weights"][slot]
            row += 1
    panel["seated"], panel["updated"] = first + 1, time


@inner
def _same_links(first: Genome, second: Genome) -> bool:
    differing = abs(len(first) - len(second))
    for index in range(min(len(first), len(second))):
        differing += first[index]["innovation"] != second[index]["innovation"]
    return differing == 0


@inner
def _normaliser(first_size: int, second_size: int) -> int:
    larger = max(first_size, second_size)
    return 1 if larger < SMALL_GENOME else larger


@inner
def _outline(genome: Genome) -> int:
    """Each link flips one bit, so two genomes differ in at least as many links as their outlines in bits."""
    outline = 0
    for link in genome:
        outline ^= 1 << (link["innovation"] % 61)
    return outline


@inner
def _count_bits(bits: int) -> int:
    count = 0
    while bits:  # LLVM turns this loop into one instruction
        bits &= bits - 1
        count += 1
    return count
