"""The compatibility distance, and the species that it carves out."""

from typing import NamedTuple

import numpy as np

from plurality.neat.compiled import Rules, inner, jitable, kernel
from plurality.neat.genome import Genome, Integers
from plurality.neat.population import Population, member, size_of

SMALL_GENOME = 20
NONE = -1


@inner
def distance(first: Genome, second: Genome, rules: Rules) -> float:
    i = j = shared = 0
    difference = 0.0
    while i < len(first) and j < len(second):
        one, another = first[i], second[j]
        if one["innovation"] < another["innovation"]:
            i += 1
        elif one["innovation"] > another["innovation"]:
            j += 1
        else:
            difference += abs(one["weights"][0] - another["weights"][0])
            if rules.weights_per_link > 1:
                for gate in (1, 2):
                    difference += abs(one["weights"][gate] - another["weights"][gate])
            shared, i, j = shared + 1, i + 1, j + 1
    excess = len(first) - i + len(second) - j
    disjoint = i + j - 2 * shared
    structure = rules.excess_coefficient * excess + rules.disjoint_coefficient * disjoint
    mean_difference = difference / max(1, shared * rules.weights_per_link)
    return structure / _normaliser(len(first), len(second)) + rules.weight_coefficient * mean_difference


class Roll(NamedTuple):
    """Each species as a chain of the arrivals that can admit others to it, the newest first."""

    newest: Integers
    """By species."""
    before: Integers
    """By arrival, as are the next two."""
    genome: Integers
    outline: Integers


@kernel
def speciate(genomes: Population, arrivals: Integers, representatives: int, rules: Rules) -> Integers:
    """The species of each arrival after the first few, which stand for last generation's species.

    An arrival joins the first species that has a genome near enough, or founds one. About half of all
    arrivals repeat a genome, and need comparing only with those that have joined a species since.
    """
    count = len(arrivals)
    roll = Roll(np.zeros(count, np.int64), np.zeros(count, np.int64), arrivals, np.zeros(count, np.int64))
    species, last_arrival = np.zeros(count, np.int64), np.full(size_of(genomes), NONE)
    founded = 0
    for time, genome in enumerate(arrivals):
        since = last_arrival[genome]
        roll.outline[time] = _outline(member(genomes, genome)) if since == NONE else roll.outline[since]
        home = founded if since == NONE else species[since]
        if time >= representatives:
            home = _first_to_admit(genomes, roll, time, since, home, rules)
            last_arrival[genome] = time
        species[time] = home
        if home == founded:
            roll.newest[home], roll.before[time] = time, NONE
            founded += 1
        elif rules.match_any_member and (since == NONE or home != species[since]):
            roll.newest[home], roll.before[time] = time, roll.newest[home]
    return species[representatives:]


@inner
def _first_to_admit(
    genomes: Population, roll: Roll, time: int, since: int, fallback: int, rules: Rules
) -> int:
    """The first species before `fallback` in which an arrival after `since` is near the one at `time`."""
    genes, starts = genomes
    newcomer = genes[starts[roll.genome[time]] : starts[roll.genome[time] + 1]]
    cheapest_link = min(rules.excess_coefficient, rules.disjoint_coefficient)
    for species in range(fallback):
        entry = roll.newest[species]
        while entry > since:
            start, end = starts[roll.genome[entry]], starts[roll.genome[entry] + 1]
            at_least = cheapest_link * _count_bits(roll.outline[time] ^ roll.outline[entry])
            if (
                at_least <= rules.compatibility_threshold * _normaliser(len(newcomer), end - start)
                and distance(newcomer, genes[start:end], rules) < rules.compatibility_threshold
            ):
                return species
            entry = roll.before[entry]
    return fallback


@jitable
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


@jitable
def _count_bits(bits: int) -> int:
    count = 0
    while bits:  # LLVM turns this loop into one instruction
        bits &= bits - 1
        count += 1
    return count
