"""The network step: one pass over the nodes in a fixed order, for many sequences side by side."""

from typing import NamedTuple

import numpy as np

from plurality.neat.compiled import inner, jitable
from plurality.neat.genome import Floats, Genome, Integers, Ports, highest_node

END = -1


class Wiring(NamedTuple):
    """A genome laid out for running."""

    links: Genome
    order: Integers
    first_link: Integers
    """By node: the first enabled link into it, or END."""
    next_link: Integers
    """By link: the next enabled link into the same node, or END."""
    place: Integers
    """By node: its place in the order, counted from 1, and 0 for an input."""


@jitable
def tanh(x: float) -> float:
    """Within 1e-15 of the true value, in plain arithmetic, which vectorises and is the same on any CPU."""
    y = min(max(x, -20.0), 20.0) / 8
    s = y * y
    # Lambert's continued fraction gives tanh(y) as p / q. Then the angle is doubled three times.
    p = y * (135135 + s * (17325 + s * (378 + s)))
    q = 135135 + s * (62370 + s * (3150 + s * 28))
    p, q = 2 * p * q, p * p + q * q
    p, q = 2 * p * q, p * p + q * q
    return 2 * p * q / (p * p + q * q)


@jitable
def gru(forward: float, backward: float, update: float, reset: float, last: float) -> float:
    """A gated node. Its reset gate scales `backward`, the sum over links that read the previous step."""
    candidate = tanh(forward + (1 + tanh(reset / 2)) / 2 * backward)
    return last + (1 + tanh(update / 2)) / 2 * (candidate - last)


@jitable
def wire(genome: Genome, ports: Ports) -> Wiring:
    """Orders the nodes depth first from the outputs, each after its sources unless they form a cycle."""
    nodes = highest_node(genome, ports) + 1
    table = np.zeros(5 * nodes + len(genome), np.int64)  # one allocation instead of six
    order, first_link, place = table[:nodes], table[nodes : 2 * nodes], table[2 * nodes : 3 * nodes]
    path, untried, next_link = table[3 * nodes : 4 * nodes], table[4 * nodes : 5 * nodes], table[5 * nodes :]
    for node in range(nodes):
        first_link[node] = END
    for index in range(len(genome) - 1, -1, -1):
        if genome[index]["enabled"]:
            target = genome[index]["target"]
            next_link[index], first_link[target] = first_link[target], index

    done = 0
    for output in range(ports.inputs, ports.inputs + ports.outputs):
        depth, node = 0, output
        while True:
            if node >= ports.inputs and place[node] == 0:
                place[node] = -1  # on the path
                path[depth], untried[depth] = node, first_link[node]
                depth += 1
            while depth and untried[depth - 1] == END:
                depth -= 1
                order[done] = path[depth]
                done += 1
                place[path[depth]] = done
            if depth == 0:
                break
            node = genome[untried[depth - 1]]["source"]
            untried[depth - 1] = next_link[untried[depth - 1]]
    return Wiring(genome, order[:done], first_link, next_link, place)


@inner
def step_tanh(wiring: Wiring, values: Floats, sums: Floats, lanes: int) -> None:
    """Updates `values` (nodes × lanes) in place, so a link from a later node reads the previous step."""
    for node in wiring.order:
        for lane in range(lanes):
            sums[0, lane] = 0.0
        link = wiring.first_link[node]
        while link != END:
            source, weight = wiring.links[link]["source"], wiring.links[link]["weights"][0]
            for lane in range(lanes):
                sums[0, lane] += weight * values[source, lane]
            link = wiring.next_link[link]
        for lane in range(lanes):
            values[node, lane] = tanh(sums[0, lane])


@inner
def step_gru(wiring: Wiring, values: Floats, sums: Floats, lanes: int) -> None:
    """As `step_tanh`. The four rows of `sums` are the first four arguments of `gru`."""
    for node in wiring.order:
        for row in range(4):
            for lane in range(lanes):
                sums[row, lane] = 0.0
        link = wiring.first_link[node]
        while link != END:
            source, weights = wiring.links[link]["source"], wiring.links[link]["weights"]
            backward = wiring.place[source] >= wiring.place[node]
            for slot in range(3):
                row, weight = slot + 1 if slot or backward else 0, weights[slot]
                for lane in range(lanes):
                    sums[row, lane] += weight * values[source, lane]
            link = wiring.next_link[link]
        for lane in range(lanes):
            values[node, lane] = gru(
                sums[0, lane], sums[1, lane], sums[2, lane], sums[3, lane], values[node, lane]
            )


@inner
def step(wiring: Wiring, gated: bool, values: Floats, sums: Floats, lanes: int) -> None:
    if gated:
        step_gru(wiring, values, sums, lanes)
    else:
        step_tanh(wiring, values, sums, lanes)
