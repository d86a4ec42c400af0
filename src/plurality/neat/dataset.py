"""A user's sequences, split into training and held-out answers and scaled for tanh nodes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from plurality.neat.genome import Flags, Floats
from plurality.neat.network import Network
from plurality.neat.prefixes import Example
from plurality.neat.sequence_file import SequenceFile
from plurality.neat.sequences import SequenceProblem
from plurality.settings import InputError

Json = dict[str, Any]

HELD_OUT = 0.2
GRADED_REACH = 0.8
"""A target of more than two values spans ±0.8, so that its extremes do not saturate the output."""
LEAST_TOLERANCE = 0.02
"""As a share of a target's range."""


@dataclass(frozen=True)
class Column:
    """The network sees `(value - centre) / scale`."""

    name: str
    centre: float = 0.0
    scale: float = 1.0

    @classmethod
    def spanning(cls, name: str, values: Floats, reach: float = 1.0) -> "Column":
        low, high = float(values.min()) / 2, float(values.max()) / 2
        return cls(name, low + high, (high - low) / reach or 1.0)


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
            self.outputs.append(Column.spanning(name, levels, GRADED_REACH if len(levels) > 2 else 1.0))
            tolerances.append(_tolerance(_scaled(levels[:, None], self.outputs[-1:]).ravel()))
        self._tolerance = np.array(tolerances)
        self._median = np.nanmedian(_scaled(targets, self.outputs), axis=0)

    def scaled(self, examples: list[Example]) -> list[Example]:
        return [Example(_scaled(x, self.inputs), _scaled(y, self.outputs)) for x, y in examples]

    def problem(self) -> SequenceProblem:
        return SequenceProblem(self.scaled(self.training), self._tolerance)

    def assess(self, network: Network) -> Json:
        """The scores on both parts. `held_out` is None if it holds no answer."""
        return {
            "training": self._score(network, self.training),
            "held_out": self._score(network, self.held_out),
        }

    def _score(self, network: Network, examples: list[Example]) -> Json | None:
        if all(np.isnan(targets).all() for _, targets in examples):
            return None
        examples = self.scaled(examples)
        answers = np.vstack([network.run(inputs[:, :, None])[:, :, 0] for inputs, _ in examples])
        return self.compare(answers, np.vstack([targets for _, targets in examples]))

    def compare(self, answers: Floats, targets: Floats) -> Json:
        """Scores scaled answers (steps × outputs), beside those of always giving the training median."""
        scored = ~np.isnan(targets)

        def measures(errors: Floats) -> Json:
            mean_errors = {
                column.name: float(error[kept].mean()) * column.scale if kept.any() else None
                for column, error, kept in zip(self.outputs, errors.T, scored.T, strict=True)
            }
            return {
                "share_right": float((errors < self._tolerance)[scored].mean()),
                "mean_error": mean_errors,
            }

        constant = measures(np.abs(self._median - targets))
        return {"answers": int(scored.sum()), **measures(np.abs(answers - targets)), "constant": constant}


def _hide(sequences: list[Example], share: float, seed: int) -> list[Flags]:
    """The held-out steps: whole sequences, or, if there are too few of those, the end of each."""
    lengths = [len(sequence.inputs) for sequence in sequences]
    if count := int(share * len(sequences)):
        chosen = np.random.default_rng([seed, 2]).permutation(len(sequences)) < count
        return [np.full(length, hidden) for length, hidden in zip(lengths, chosen, strict=True)]
    return [np.arange(length) >= length - int(share * length) for length in lengths]


def _scaled(values: Floats, columns: list[Column]) -> Floats:
    return (values - [column.centre for column in columns]) / [column.scale for column in columns]


def _tolerance(levels: Floats) -> float:
    """Half the smallest gap, within which an answer rounds to its target, unless that is tiny."""
    if len(levels) == 1:
        return LEAST_TOLERANCE
    return float(max(np.diff(levels).min() / 2, LEAST_TOLERANCE * np.ptp(levels)))
