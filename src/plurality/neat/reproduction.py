"""Children: every one is a crossover, then mutated."""

from numpy.random import Generator

from plurality.neat.compiled import Rules, jitable, kernel
from plurality.neat.genome import Floats, Genome, Integers, Ports
from plurality.neat.mutation import MOST_LINKS_ADDED, mutate
from plurality.neat.population import Population, filled, member, put, room_for

REENABLE = 0.25


@kernel
def breed(
    population: Population, parents: Integers, merit: Floats, ports: Ports, rules: Rules, rng: Generator
) -> Population:
    """One child for each two consecutive parents. `merit` is theirs, in the same order."""
    count = len(parents) // 2
    genes = count * MOST_LINKS_ADDED
    for parent in parents:
        genes += len(member(population, parent))
    children = room_for(count, genes)
    for index in range(count):
        fitter, other = parents[2 * index], parents[2 * index + 1]
        lead = merit[2 * index] - merit[2 * index + 1]
        if lead < 0:
            fitter, other = other, fitter
        # Links from two acyclic parents could close a cycle, so without recurrence the first wins a tie.
        tied = rules.recurrent and lead == 0
        space = children.genes[children.starts[index] :]
        child = crossover(member(population, fitter), member(population, other), tied, space, rng)
        put(children, index, mutate(child, ports, rules, rng))
    return filled(children, count)


@jitable
def crossover(fitter: Genome, other: Genome, tied: bool, space: Genome, rng: Generator) -> Genome:
    """Shared links from either parent; the rest from the fitter, or on a tie each with probability ½."""
    size = i = j = 0
    while i < len(fitter) or j < len(other):
        if j == len(other) or (i < len(fitter) and fitter[i]["innovation"] < other[j]["innovation"]):
            if not tied or rng.random() < 0.5:
                space[size] = fitter[i]
                size += 1
            i += 1
        elif i == len(fitter) or other[j]["innovation"] < fitter[i]["innovation"]:
            if tied and rng.random() < 0.5:
                space[size] = other[j]
                size += 1
            j += 1
        else:
            one, another = fitter[i], other[j]
            space[size] = one if rng.random() < 0.5 else another
            if one["enabled"] != another["enabled"] and rng.random() < REENABLE:
                space[size]["enabled"] = True
            size, i, j = size + 1, i + 1, j + 1
    return space[:size]
