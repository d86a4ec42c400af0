"""The network step: one pass over the nodes in a fixed order, for many sequences side by side."""

from typing import NamedTuple

import numpy as np

from plurality.neat.compiled import inner, jitable
from plurality.neat.genome import Floats, Genome, Integers, Ports, highest_node
from plurality.neat.lanes import WIDTH, Lanes, load, spread, store

END = -1
ON_PATH = -1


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
    read_back: Integers
    """By node: 1 if a link reads its value of the previous step."""


@inner
def tanh(x: float) -> float:
    """Within 1e-15 of the true value, in plain arithmetic, which vectorises and is the same on any CPU."""
    y = min(max(x, -20.0), 20.0) * 0.125
    s = y * y
    # Lambert's continued fraction gives tanh(y) as p / q. Then the angle is doubled three times.
    p = y * (135135 + s * (17325 + s * (378 + s)))
    q = 135135 + s * (62370 + s * (3150 + s * 28))
    p, q = 2 * p * q, p * p + q * q
    p, q = 2 * p * q, p * p + q * q
    return 2 * p * q / (p * p + q * q)


@inner
def gru(forward: float, backward: float, update: float, reset: float, last: float) -> float:
    """A gated node. Its reset gate scales `backward`, the sum over links that read the previous step."""
    candidate = tanh(forward + (1 + tanh(reset / 2)) / 2 * backward)
    return last + (1 + tanh(update / 2)) / 2 * (candidate - last)


@jitable
def wire(genome: Genome, ports: Ports) -> Wiring:
    """Orders the nodes depth first from the outputs, each after its sources unless they form a cycle."""
    nodes = highest_node(genome, ports) + 1
    table = np.zeros((7, max(nodes, len(genome))), np.int64)  # one allocation instead of seven
    order, first_link, next_link, place, read_back = table[0], table[1], table[2], table[3], table[4]
    path, untried = table[5], table[6]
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
                place[node], path[depth], untried[depth] = ON_PATH, node, first_link[node]
                depth += 1
            elif place[node] == ON_PATH:
                read_back[node] = 1
            while depth and untried[depth - 1] == END:
                depth -= 1
                order[done] = path[depth]
                done += 1
                place[path[depth]] = done
            if depth == 0:
                break
            node = genome[untried[depth - 1]]["source"]
            untried[depth - 1] = next_link[untried[depth - 1]]
    return Wiring(genome, order[:done], first_link, next_link, place, read_back)


@inner
def step(wiring: Wiring, gated: bool, values: Floats, lanes: int) -> None:
    """Updates `values` (nodes × lanes) in place, so a link from a later node reads the previous step."""
    for node in wiring.order:
        for lane in range(0, lanes, WIDTH):
            value = _gru_node(wiring, values, node, lane) if gated else _tanh_node(wiring, values, node, lane)
            store(values, node, lane, value)


@inner
def _tanh_node(wiring: Wiring, values: Floats, node: int, lane: int) -> Lanes:
    total = spread(0.0)
    index = wiring.first_link[node]
    while index != END:
        link = wiring.links[index]
        total += link["weights"][0] * load(values, link["source"], lane)
        index = wiring.next_link[index]
    return tanh(total)


@inner
def _gru_node(wiring: Wiring, values: Floats, node: int, lane: int) -> Lanes:
    forward = backward = update = reset = spread(0.0)
    index = wiring.first_link[node]
    while index != END:
        link = wiring.links[index]
        value, weights = load(values, link["source"], lane), link["weights"]
        if wiring.place[link["source"]] < wiring.place[node]:
            forward += weights[0] * value
        else:
            backward += weights[0] * value
        update += weights[1] * value
        reset += weights[2] * value
        index = wiring.next_link[index]
    return gru(forward, backward, update, reset, load(values, node, lane))
