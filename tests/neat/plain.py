"""The engine's rules written the obvious way, on dicts and lists, and random genomes to compare on."""

import math

import numpy as np

from plurality.neat.genome import GENE, Ports, innovation
from plurality.neat.network import Network
from plurality.neat.population import Population

PARITY = Ports(2, 1)


def genome_of(links):
    """From rows of source, target, one weight or three, and optionally enabled."""
    genes = [
        (innovation(source, target), source, target, (*np.atleast_1d(weights), 0, 0)[:3], all(enabled))
        for source, target, weights, *enabled in links
    ]
    return np.array(sorted(genes), GENE)


def population_of(genomes):
    return Population(np.concatenate(genomes, dtype=GENE), np.cumsum([0, *map(len, genomes)]))


def random_genome(rng, ports=PARITY, hidden=5, links=14):
    nodes = sum(ports) + hidden
    pairs = [(source, target) for source in range(nodes) for target in range(ports.inputs, nodes)]
    chosen = rng.permutation(len(pairs))[: rng.integers(links + 1)]
    return genome_of([(*pairs[i], rng.uniform(-3, 3, 3).round(4), rng.random() < 0.8) for i in chosen])


def handmade_parity():
    """Two hidden nodes that read the bit and the last output: an OR and a NAND, joined by an AND."""
    links = [(0, 3, 3), (2, 3, 2.5), (1, 3, 1.5), (0, 4, -2), (2, 4, -3), (1, 4, 3)]
    return Network(genome_of([*links, (3, 2, 3), (4, 2, 3), (1, 2, -3)]), PARITY)


def depth_first_order(saved):
    order, seen = [], set(range(saved["inputs"]))

    def visit(node):
        if node not in seen:
            seen.add(node)
            for source, target, _, enabled, *_ in saved["links"]:
                if enabled and target == node:
                    visit(source)
            order.append(node)

    for output in range(saved["outputs"]):
        visit(saved["inputs"] + output)
    return order


def interpret(saved, sequence):
    """Each step's outputs, from nothing but the saved form."""
    last, outputs = {}, []
    for inputs in sequence:
        now = dict(enumerate([*inputs, 1.0]))
        for node in saved["order"]:
            sums = {"forward": 0, "backward": 0, "update": 0, "reset": 0}
            for source, target, weight, enabled, *gates in saved["links"]:
                if enabled and target == node:
                    value = now[source] if source in now else last.get(source, 0.0)
                    sums["forward" if source in now else "backward"] += weight * value
                    for gate, gate_weight in zip(("update", "reset"), gates, strict=False):
                        sums[gate] += gate_weight * value
            if saved["unit"] == "tanh":
                now[node] = math.tanh(sums["forward"] + sums["backward"])
            else:
                update, reset = (1 / (1 + math.exp(-sums[gate])) for gate in ("update", "reset"))
                candidate = math.tanh(sums["forward"] + reset * sums["backward"])
                now[node] = (1 - update) * last.get(node, 0.0) + update * candidate
        last = now
        outputs.append([now[saved["inputs"] + output] for output in range(saved["outputs"])])
    return outputs


def first_wrong_sign(saved, bits):
    outputs = interpret(saved, [[2 * bit - 1] for bit in bits])
    wanted = 2 * (np.cumsum(bits) % 2) - 1
    return next((step for step, [y] in enumerate(outputs) if y * wanted[step] <= 0), None)


def distance(first, second, settings):
    a, b = (
        {int(g["innovation"]): g["weights"][: settings.weights_per_link] for g in x} for x in (first, second)
    )
    end = min(max(a, default=-1), max(b, default=-1))
    excess = sum(number > end for number in a.keys() ^ b.keys())
    disjoint = len(a.keys() ^ b.keys()) - excess
    larger = max(len(a), len(b))
    differences = [abs(a[number] - b[number]).mean() for number in a.keys() & b.keys()]
    structure = settings.excess_coefficient * excess + settings.disjoint_coefficient * disjoint
    weights = np.mean(differences) if differences else 0
    return structure / (larger if larger >= 20 else 1) + settings.weight_coefficient * weights


def speciate(representatives, genomes, settings):
    species, labels = [[genome] for genome in representatives], []
    for genome in genomes:
        for label, members in enumerate([*species, [genome]]):  # noqa: B007
            judges = members if settings.match_any_member else members[:1]
            if any(distance(genome, judge, settings) < settings.compatibility_threshold for judge in judges):
                break
        if label == len(species):
            species.append([])
        species[label].append(genome)
        labels.append(label)
    return labels
