"""A network as a Python file that needs nothing else, and gives the engine's outputs to the last bit."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import astuple

from plurality.neat.columns import Column
from plurality.neat.network import Network
from plurality.neat.wiring import gru, tanh

_SOURCE = '''"""Made by `plurality evolve`. Call `reset`, then `step` for each row of a sequence."""

# (name, centre, scale): inside the network a value is (value - centre) / scale.
INPUTS = {inputs}

# (name, centre, scale, levels): a column with levels has an output node for each step between them.
OUTPUTS = {outputs}

# Nodes are numbered: the inputs, the bias, the outputs, then hidden nodes. They are computed in the order
# listed, so a link from a node that is not yet done reads the previous step. Links are {link_form}.
NODES = {nodes}


class Network:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """Forget the sequence so far."""
        self._values = dict.fromkeys((node for node, _ in NODES), 0.0)

    def step(self, inputs) -> list[float]:
        """Take one value for each of INPUTS, and give one for each of OUTPUTS."""
        if len(inputs) != len(INPUTS):
            raise ValueError(f"expected {{len(INPUTS)}} inputs, got {{len(inputs)}}")
        scaled = [(value - centre) / scale for value, (_, centre, scale) in zip(inputs, INPUTS)]
        fresh = dict(enumerate([*scaled, 1.0]))
        for node, links in NODES:{compute_node}
        self._values = fresh

        answers, node = [], len(INPUTS) + 1
        for _, centre, scale, levels in OUTPUTS:
            if levels:
                answers.append(levels[sum(fresh[node + step] > 0 for step in range(len(levels) - 1))])
                node += len(levels) - 1
            else:
                answers.append(centre + scale * fresh[node])
                node += 1
        return answers


{functions}'''

_TANH_NODE = """
            total = 0.0
            for source, weight in links:
                total += weight * (fresh[source] if source in fresh else self._values[source])
            fresh[node] = tanh(total)"""

_GRU_NODE = """
            forward = backward = update = reset = 0.0
            for source, weight, update_weight, reset_weight in links:
                if source in fresh:
                    value = fresh[source]
                    forward += weight * value
                else:
                    value = self._values[source]
                    backward += weight * value
                update += update_weight * value
                reset += reset_weight * value
            fresh[node] = gru(forward, backward, update, reset, self._values[node])"""


def python_source(network: Network, inputs: list[Column], outputs: list[Column]) -> str:
    links = network.simplified().to_json()["links"]
    nodes = [
        (node, [(source, weight, *gates) for source, target, weight, _, *gates in links if target == node])
        for node in network.order
    ]
    return _SOURCE.format(
        inputs=_listing((column.name, column.centre, column.scale) for column in inputs),
        outputs=_listing(map(astuple, outputs)),
        nodes=_listing(nodes),
        link_form="(source, weight, gate weights)" if network.gated else "(source, weight)",
        compute_node=_GRU_NODE if network.gated else _TANH_NODE,
        functions=_definition(tanh) + ("\n\n" + _definition(gru) if network.gated else ""),
    )


def _listing(items: Iterable[object]) -> str:
    return "[\n" + "".join(f"    {item!r},\n" for item in items) + "]"


def _definition(function: Callable[..., float]) -> str:
    """The engine's own source, without its decorator."""
    return inspect.getsource(function).partition("\n")[2]
