"""One network, to run, save and simplify. docs/formats.md describes the saved form."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from plurality.neat.compiled import kernel
from plurality.neat.genome import GENE, Floats, Genome, Integers, Ports, highest_node, innovation
from plurality.neat.lanes import WIDTH, padded
from plurality.neat.wiring import step, wire
from plurality.settings import InputError, Json

FORMAT = 1


class Network:
    """Takes its inputs without the bias, which it supplies itself. Its state starts at zero."""

    def __init__(self, genome: Genome, ports: Ports, gated: bool = False) -> None:
        self.genome = genome.copy()
        self.ports = ports
        self.gated = gated
        self._state = np.zeros((highest_node(genome, ports) + 1, WIDTH))

    def reset(self) -> None:
        self._state.fill(0)

    def step(self, inputs: Sequence[float]) -> list[float]:
        outputs: list[float] = self._run(np.reshape(inputs, (1, -1, 1)), self._state).ravel().tolist()
        return outputs

    def run(self, sequences: Floats) -> Floats:
        """Steps × outputs × sequences for steps × inputs × sequences, each sequence from a fresh state."""
        return self._run(sequences, np.zeros((len(self._state), padded(sequences.shape[2]))))

    def _run(self, inputs: Floats, state: Floats) -> Floats:
        if inputs.shape[1] != self.ports.inputs - 1:
            raise InputError(f"The network takes {self.ports.inputs - 1} inputs, not {inputs.shape[1]}.")
        inputs = np.array(inputs, np.float64, order="C")
        return run_steps(self.genome, self.ports, self.gated, inputs, state)

    @property
    def order(self) -> list[int]:
        """The nodes that are computed, in order."""
        order: list[int] = node_order(self.genome, self.ports).tolist()
        return order

    def back_links(self) -> Genome:
        """The links that read the previous step."""
        place = {node: index for index, node in enumerate(self.order)}
        links = self.genome[self.live_links()]
        return links[[place.get(source, -1) >= place[target] for source, target in _ends(links)]]

    def simplified(self) -> "Network":
        """Only the live links. The order of nodes, and so every output, is unchanged."""
        return Network(self.genome[self.live_links()], self.ports, self.gated)

    def live_links(self) -> Integers:
        """The places in the genome of the links that can reach an output."""
        return np.flatnonzero(self.genome["enabled"] & np.isin(self.genome["target"], self.order))

    def count_nodes(self) -> int:
        """Inputs and outputs included."""
        return len(
            {*range(sum(self.ports)), *self.genome["source"].tolist(), *self.genome["target"].tolist()}
        )

    def to_json(self) -> Json:
        weights = self.genome["weights"][:, : 3 if self.gated else 1].tolist()
        links = zip(_ends(self.genome), weights, self.genome["enabled"].tolist(), strict=True)
        return {
            "format": FORMAT,
            "inputs": self.ports.inputs,
            "outputs": self.ports.outputs,
            "unit": "gru" if self.gated else "tanh",
            "order": self.order,
            "links": [[*ends, weight, enabled, *gates] for ends, (weight, *gates), enabled in links],
        }

    @classmethod
    def from_json(cls, saved: Json) -> Self:
        if saved.get("format") != FORMAT:
            raise InputError(f"This version reads networks of format {FORMAT}, not {saved.get('format')}.")
        ports = Ports(saved["inputs"], saved["outputs"])
        genes = [
            (innovation(source, target), source, target, (weight, *(gates or (0, 0))), enabled)
            for source, target, weight, enabled, *gates in saved["links"]
        ]
        genome = np.array(sorted(genes), GENE)
        if (genome["source"] < 0).any() or (genome["target"] < ports.inputs).any() or min(ports) < 1:
            raise InputError("A network needs a bias and an output, and no link may lead into an input.")
        if saved["unit"] not in ("tanh", "gru"):
            raise InputError(f"A network's unit is tanh or gru, not {saved['unit']!r}.")
        network = cls(genome, ports, saved["unit"] == "gru")
        if network.order != saved["order"]:
            raise InputError(f"These links give the order {network.order}, not {saved['order']}.")
        return network


def _ends(links: Genome) -> list[tuple[int, int]]:
    return list(zip(links["source"].tolist(), links["target"].tolist(), strict=True))


@kernel
def node_order(genome: Genome, ports: Ports) -> Integers:
    return wire(genome, ports).order


@kernel
def run_steps(genome: Genome, ports: Ports, gated: bool, inputs: Floats, state: Floats) -> Floats:
    steps, bias, lanes = inputs.shape
    wiring = wire(genome, ports)
    outputs = np.empty((steps, ports.outputs, lanes))
    for lane in range(lanes):
        state[bias, lane] = 1.0
    for time in range(steps):
        for node in range(bias):
            for lane in range(lanes):
                state[node, lane] = inputs[time, node, lane]
        step(wiring, gated, state, lanes)
        for output in range(ports.outputs):
            for lane in range(lanes):
                outputs[time, output, lane] = state[ports.inputs + output, lane]
    return outputs
