"""The post's mutations. All work in place; those that change a genome's length return the result."""

import numpy as np
from numpy.random import Generator

from plurality.neat.compiled import Rules, inner, jitable
from plurality.neat.genome import (
    Genome,
    Ports,
    as_weight,
    draw_below,
    draw_link,
    draw_weight,
    highest_node,
    new_link,
    with_link,
)

MOST_LINKS_ADDED = 3


@jitable
def mutate(genome: Genome, ports: Ports, rules: Rules, rng: Generator) -> Genome:
    if len(genome):
        if rng.random() < rules.random_weight:
            random_weight(genome, rules, rng)
        if rng.random() < rules.adjust_weights:
            if rng.random() < 0.5:
                creep_weight(genome, rules, rng)
            else:
                perturb_weights(genome, rules, rng)
        if rng.random() < rules.switch:
            switch_link(genome, rng)
        if rng.random() < rules.add_node:
            genome = add_node(genome, ports, rng)
        if rng.random() < rules.delete_node:
            genome = delete_node(genome, ports, rng)
    if rng.random() < rules.add_connection:
        genome = add_connection(genome, ports, rules, rng)
    if len(genome) and rng.random() < rules.delete_connection:
        genome = delete_connection(genome, rng)
    return genome


@inner
def random_weight(genome: Genome, rules: Rules, rng: Generator) -> None:
    weights = genome[draw_below(len(genome), rng)]["weights"]
    weights[draw_below(rules.weights_per_link, rng)] = draw_weight(rules, rng)


@inner
def creep_weight(genome: Genome, rules: Rules, rng: Generator) -> None:
    weights = genome[draw_below(len(genome), rng)]["weights"]
    slot = draw_below(rules.weights_per_link, rng)
    weights[slot] = as_weight(weights[slot] + rules.creep_deviation * rng.standard_normal(), rules)


@inner
def perturb_weights(genome: Genome, rules: Rules, rng: Generator) -> None:
    for link in genome:
        weights = link["weights"]
        for slot in range(rules.weights_per_link):
            if rng.random() < rules.perturb_redraw:
                weights[slot] = draw_weight(rules, rng)
            else:
                step = rules.perturb_deviation * rng.standard_normal()
                weights[slot] = as_weight(weights[slot] + step, rules)


@inner
def switch_link(genome: Genome, rng: Generator) -> None:
    link = genome[draw_below(len(genome), rng)]
    link["enabled"] = not link["enabled"]


@jitable
def add_node(genome: Genome, ports: Ports, rng: Generator) -> Genome:
    """Disables a link and routes it through a new node: weight 1 in, the old weight out."""
    split = genome[draw_below(len(genome), rng)]
    split["enabled"] = False
    node = highest_node(genome, ports) + 1
    incoming = new_link(int(split["source"]), node)
    outgoing = new_link(node, int(split["target"]))
    incoming[0]["weights"][0] = 1.0
    for slot in range(3):
        outgoing[0]["weights"][slot] = split["weights"][slot]
    return with_link(with_link(genome, incoming), outgoing)


@jitable
def delete_node(genome: Genome, ports: Ports, rng: Generator) -> Genome:
    """Removes the links of one hidden node, if there is any."""
    first_hidden = ports.inputs + ports.outputs
    hidden_ids = highest_node(genome, ports) + 1 - first_hidden
    kept = len(genome)
    while hidden_ids and kept == len(genome):  # an id may belong to a node deleted before
        node = first_hidden + draw_below(hidden_ids, rng)
        kept = 0
        for index in range(len(genome)):
            if genome[index]["source"] != node and genome[index]["target"] != node:
                genome[kept] = genome[index]
                kept += 1
    return genome[:kept]


@jitable
def add_connection(genome: Genome, ports: Ports, rules: Rules, rng: Generator) -> Genome:
    """Links a uniform pair of node ids, unless every attempt draws a pair that may not be linked."""
    nodes = highest_node(genome, ports) + 1
    for _ in range(rules.connection_attempts):
        source, target = draw_below(nodes, rng), draw_below(nodes, rng)
        from_output = ports.inputs <= source < ports.inputs + ports.outputs
        if (
            target >= ports.inputs
            and (rules.free_loops or not (from_output or source == target))
            and not _has_link(genome, source, target)
            and (rules.recurrent or not _leads_to(genome, nodes, target, source))
        ):
            return with_link(genome, draw_link(source, target, rules, rng))
    return genome


@jitable
def delete_connection(genome: Genome, rng: Generator) -> Genome:
    for index in range(draw_below(len(genome), rng), len(genome) - 1):
        genome[index] = genome[index + 1]
    return genome[:-1]


@inner
def _has_link(genome: Genome, source: int, target: int) -> bool:
    for link in genome:  # noqa: SIM110 (numba compiles no generators here)
        if link["source"] == source and link["target"] == target:
            return True
    return False


@jitable
def _leads_to(genome: Genome, nodes: int, start: int, goal: int) -> bool:
    """Disabled links count, since they may come back."""
    reached = np.zeros(nodes, np.int64)
    reached[start] = 1
    growing = True
    while growing:
        growing = False
        for link in genome:
            if reached[link["source"]] and not reached[link["target"]]:
                reached[link["target"]] = 1
                growing = True
    return bool(reached[goal])
