"""A user's sequences, split into training and held-out answers and scaled for tanh nodes."""

from collections.abc import Callable

import numpy as np

from plurality.neat.columns import Column, decode, encode
from plurality.neat.genome import Flags, Floats
from plurality.neat.network import Network
from plurality.neat.prefixes import Example
from plurality.neat.sequence_file import SequenceFile
from plurality.neat.sequences import SequenceProblem
from plurality.settings import InputError, Json

HELD_OUT = 0.2
LEAST_TOLERANCE = 0.02
"""As a share of a target's range."""


class Dataset:
    """Scales and tolerances come from the training part alone."""

    def __init__(self, file: SequenceFile, held_out: float = HELD_OUT, seed: int = 0) -> None:
        sequences = [sequence for sequence in file.sequences if not np.isnan(sequence.targets).all()]
        if not sequences:
            raise InputError(f"{file.path}: every target is empty.")
        self.training: list[Example] = []
        self.held_out: list[Example] = []
        for (inputs, targets), hidden in zip(sequences, _hide(sequences, held_out, seed), strict=True):
            if not hidden.all():
                self.training.append(Example(inputs[~hidden], targets[~hidden]))
            if hidden.any():
                self.held_out.append(Example(inputs, np.where(hidden[:, None], targets, np.nan)))

        inputs, targets = (np.vstack(part) for part in zip(*self.training, strict=True))
        self.inputs = [Column.spanning(*column) for column in zip(file.input_names, inputs.T, strict=True)]
        self.outputs: list[Column] = []
        tolerances = []
        for name, values in zip(file.target_names, targets.T, strict=True):
            levels = np.unique(values[~np.isnan(values)])
            if len(levels) == 0:
                raise InputError(f"{file.path}: the column {name!r} has no value to train on.")
            self.outputs.append(Column.for_target(name, levels))
            tolerances.append(_tolerance(levels))
        self._tolerances = np.array(tolerances)
        self._medians = np.nanmedian(targets, axis=0)

    def scaled(self, examples: list[Example]) -> list[Example]:
        return [Example(encode(x, self.inputs), encode(y, self.outputs)) for x, y in examples]

    def problem(self) -> SequenceProblem:
        by_node = [
            1.0 if column.levels else tolerance / column.scale
            for column, tolerance in zip(self.outputs, self._tolerances, strict=True)
            for _ in column.node_names
        ]
        return SequenceProblem(self.scaled(self.training), np.array(by_node))

    def assess(self, network: Network) -> Json:
        """The scores on both parts. `held_out` is None if it holds no answer."""

        def respond(inputs: Floats) -> Floats:
            return network.run(inputs[:, :, None])[:, :, 0]

        return {
            "training": self.score(respond, self.training),
            "held_out": self.score(respond, self.held_out),
        }

    def score(self, respond: Callable[[Floats], Floats], examples: list[Example]) -> Json | None:
        """`respond` gives a scaled sequence's outputs. It is set beside always giving the training median."""
        if all(np.isnan(targets).all() for _, targets in examples):
            return None
        outputs = np.vstack([respond(encode(inputs, self.inputs)) for inputs, _ in examples])
        targets = np.vstack([targets for _, targets in examples])
        scored = ~np.isnan(targets)

        def measures(answers: Floats) -> Json:
            errors = np.abs(answers - targets)
            mean_errors = {
                column.name: float(error[kept].mean()) if kept.any() else None
                for column, error, kept in zip(self.outputs, errors.T, scored.T, strict=True)
            }
            return {
                "share_right": float((errors < self._tolerances)[scored].mean()),
                "mean_error": mean_errors,
            }

        constant = measures(self._medians)
        return {"answers": int(scored.sum()), **measures(decode(outputs, self.outputs)), "constant": constant}


def _hide(sequences: list[Example], share: float, seed: int) -> list[Flags]:
    """The held-out steps: whole sequences, or, if there are too few of those, the end of each."""
    lengths = [len(sequence.inputs) for sequence in sequences]
    if count := int(share * len(sequences)):
        chosen = np.random.default_rng([seed, 2]).permutation(len(sequences)) < count
        return [np.full(length, hidden) for length, hidden in zip(lengths, chosen, strict=True)]
    return [np.arange(length) >= length - int(share * length) for length in lengths]


def _tolerance(levels: Floats) -> float:
    """Half the smallest gap, within which an answer rounds to its target, unless that is tiny."""
    if len(levels) == 1:
        return LEAST_TOLERANCE
    return float(max(np.diff(levels).min() / 2, LEAST_TOLERANCE * np.ptp(levels)))
