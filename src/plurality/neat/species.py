"""The compatibility distance, and the species that it carves out."""

import numpy as np

from plurality.neat.compiled import Rules, jitable, kernel
from plurality.neat.genome import Genome, Integers
from plurality.neat.population import Population, member, size_of

SMALL_GENOME = 20
END = -1


@jitable
def distance(first: Genome, second: Genome, rules: Rules) -> float:
    i = j = shared = 0
    difference = 0.0
    while i < len(first) and j < len(second):
        one, another = first[i], second[j]
        if one["innovation"] == another["innovation"]:
            shared += 1
            for slot in range(rules.weights_per_link):
                difference += abs(one["weights"][slot] - another["weights"][slot])
        i += one["innovation"] <= another["innovation"]
        j += one["innovation"] >= another["innovation"]
    excess = len(first) - i + len(second) - j
    disjoint = i + j - 2 * shared
    structure = rules.excess_coefficient * excess + rules.disjoint_coefficient * disjoint
    mean_difference = difference / max(1, shared * rules.weights_per_link)
    return structure / _normaliser(len(first), len(second)) + rules.weight_coefficient * mean_difference


@kernel
def speciate(genomes: Population, representatives: int, rules: Rules) -> Integers:
    """Each genome's species. The first genomes stand for last generation's species, one each."""
    count = size_of(genomes)
    species = np.zeros(count, np.int64)
    outlines = np.zeros(count, np.int64)
    # Each species is a chain of the genomes that can admit a newcomer, starting at its founder.
    founders = np.zeros(count, np.int64)
    following = np.zeros(count, np.int64)
    founded = 0
    cheapest_link = min(rules.excess_coefficient, rules.disjoint_coefficient)
    for index in range(count):
        genome = member(genomes, index)
        outline = outlines[index] = _outline(genome)
        home = founded
        for candidate in range(founded if index >= representatives else 0):
            other = founders[candidate]
            while other != END:
                size = genomes.starts[other + 1] - genomes.starts[other]
                least = cheapest_link * _count_bits(outline ^ outlines[other])
                if (
                    least <= rules.compatibility_threshold * _normaliser(len(genome), size)
                    and distance(genome, member(genomes, other), rules) < rules.compatibility_threshold
                ):
                    break
                other = following[other]
            if other != END:
                home = candidate
                break
        species[index] = home
        if home == founded:
            founders[home], following[index] = index, END
            founded += 1
        elif rules.match_any_member:
            following[index], following[founders[home]] = following[founders[home]], index
    return species[representatives:]


@jitable
def _normaliser(first_size: int, second_size: int) -> int:
    larger = max(first_size, second_size)
    return 1 if larger < SMALL_GENOME else larger


@jitable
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
