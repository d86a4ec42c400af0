"""Genomes of any sizes, end to end in one array."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from plurality.neat.compiled import Rules, jitable, kernel
from plurality.neat.genome import GENE, WEIGHT_DECIMALS, Genome, Integers, Ports, copy_genes, innovation


class Population(NamedTuple):
    genes: Genome
    starts: Integers
    """Where each genome starts, and where the last one ends."""


@jitable
def size_of(population: Population) -> int:
    return len(population.starts) - 1


@jitable
def member(population: Population, index: int) -> Genome:
    return population.genes[population.starts[index] : population.starts[index + 1]]


@jitable
def room_for(genomes: int, genes: int) -> Population:
    return Population(np.empty(genes, GENE), np.zeros(genomes + 1, np.int64))


@jitable
def put(population: Population, index: int, genome: Genome) -> None:
    """Fills the next place of a population that `room_for` made."""
    copy_genes(genome, population.genes, population.starts[index])
    population.starts[index + 1] = population.starts[index] + len(genome)


@kernel
def merge(first: Population, from_first: Integers, second: Population, from_second: Integers) -> Population:
    """The chosen members of one population, followed by those of another."""
    genes = 0
    for source, chosen in ((first, from_first), (second, from_second)):
        for index in chosen:
            genes += source.starts[index + 1] - source.starts[index]
    merged = room_for(len(from_first) + len(from_second), genes)
    place = 0
    for source, chosen in ((first, from_first), (second, from_second)):
        for index in chosen:
            put(merged, place, member(source, index))
            place += 1
    return merged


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
