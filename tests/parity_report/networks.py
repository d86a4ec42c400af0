"""Networks to draw."""

import numpy as np

PARITY = {
    "format": 1,
    "inputs": 2,
    "outputs": 1,
    "unit": "tanh",
    "order": [3, 4, 2],
    "links": [
        [0, 3, 3.0, True],
        [2, 3, 2.5, True],
        [1, 3, 1.5, True],
        [0, 4, -2.0, True],
        [2, 4, -3.0, True],
        [1, 4, 3.0, True],
        [3, 2, 3.0, True],
        [4, 2, 3.0, True],
        [1, 2, -3.0, True],
    ],
}
PARITY_WITH_REMNANTS = PARITY | {"links": [*PARITY["links"], [0, 2, 1.0, False], [3, 7, 0.5, True]]}


def random_pair(nodes, inputs=2, outputs=1, seed=0):
    """A network grown by splitting and adding links, whole and simplified."""
    random = np.random.default_rng(seed)
    ends = range(inputs, inputs + outputs)
    enabled = {(source, target): True for source in range(inputs) for target in ends}
    for new in range(inputs + outputs, nodes):
        source, target = list(enabled)[random.integers(len(enabled))]
        enabled |= {(source, target): False, (source, new): True, (new, target): True}
        enabled[int(random.integers(new + 1)), int(random.integers(inputs, new + 1))] = True
    order, seen = [], set(range(inputs))

    def visit(node):
        if node not in seen:
            seen.add(node)
            for (source, target), on in enabled.items():
                if on and target == node:
                    visit(source)
            order.append(node)

    for node in ends:
        visit(node)
    links = [[*pair, random.uniform(-3, 3), on] for pair, on in enabled.items()]
    whole = PARITY | {"inputs": inputs, "outputs": outputs, "order": order, "links": links}
    return whole, whole | {"links": [link for link in links if link[3] and link[1] in order]}
