"""Genomes of any sizes, end to end in one array."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from plurality.neat.compiled import Rules, inner, jitable, kernel
from plurality.neat.genome import GENE, WEIGHT_DECIMALS, Genome, Integers, Ports, copy_genes, innovation


class Population(NamedTuple):
    genes: Genome
    starts: Integers
    """Where each genome starts, and where the last one ends."""


@inner
def size_of(population: Population) -> int:
    return len(population.starts) - 1


@jitable
def member(population: Population, index: int) -> Genome:
    return population.genes[population.starts[index] : population.starts[index + 1]]


@jitable
def room_for(genomes: int, genes: int) -> Population:
    return Population(np.empty(genes, GENE), np.zeros(genomes + 1, np.int64))


@inner
def put(population: Population, index: int, genome: Genome) -> None:
    """Fills the next place of a population that `room_for` made."""
    copy_genes(genome, population.genes, population.starts[index])
    population.starts[index + 1] = population.starts[index] + len(genome)


@jitable
def filled(population: Population, count: int) -> Population:
    """Without the room left over after `count` genomes."""
    return Population(population.genes[: population.starts[count]], population.starts[: count + 1])


@kernel
def gather(first: Population, second: Population, chosen: Integers) -> tuple[Population, Integers]:
    """One copy of each chosen genome, and where each choice now lies. Numbering runs on into `second`."""
    gathered = room_for(len(chosen), len(first.genes) + len(second.genes))
    copied_to = np.zeros(size_of(first) + size_of(second), np.int64)  # counted from 1
    places = np.zeros(len(chosen), np.int64)
    count = 0
    for index, choice in enumerate(chosen):
        if not copied_to[choice]:
            beyond = choice - size_of(first)
            put(gathered, count, member(first, choice) if beyond < 0 else member(second, beyond))
            count += 1
            copied_to[choice] = count
        places[index] = copied_to[choice] - 1
    return filled(gathered, count), places


def found_population(ports: Ports, rules: Rules, rng: Generator) -> Population:
    """Genomes that link every input to every output, with random weights."""
    outputs = range(ports.inputs, ports.inputs + ports.outputs)
    links = [(innovation(s, t), s, t, 0.0, True) for t in outputs for s in range(ports.inputs)]
    genes = np.tile(np.array(links, GENE), rules.population)
    drawn = rng.uniform(-rules.weight_limit, rules.weight_limit, (len(genes), rules.weights_per_link))
    genes["weights"][:, : rules.weights_per_link] = drawn.round(WEIGHT_DECIMALS)
    return Population(genes, np.arange(0, len(genes) + 1, len(links)))


def enabled_links(population: Population) -> Integers:
    """How many each genome has."""
    running = np.cumulative_sum(population.genes["enabled"], include_initial=True, dtype=np.int64)
    return np.diff(running[population.starts])
