"""Messages and meanings as arrays of small integers, which is how every measure reads them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.integer[Any]]
Sequences = Sequence[Sequence[int]] | Integers


@dataclass(frozen=True)
class Corpus:
    messages: Integers
    """Items × positions. Symbols count from 1, and 0 pads a message that has ended."""
    meanings: Integers
    """Items × factors. Values count from 0."""

    @classmethod
    def of(cls, messages: Sequences, meanings: Sequences) -> Self:
        """From sequences of any integers, in which 0 is a symbol like the others.

        >>> Corpus.of([[7, 0], [], [7]], [[5], [5], [9]]).messages.tolist()
        [[2, 1], [0, 0], [2, 0]]
        """
        if len(messages) != len(meanings):
            raise ValueError(f"{len(messages)} messages do not match {len(meanings)} meanings")
        if len({len(meaning) for meaning in meanings}) != 1:
            raise ValueError("give at least one meaning, and the same number of factors in each")
        lengths = np.array([len(message) for message in messages])
        padded = np.zeros((len(messages), max(lengths.max(), 1)), np.int64)
        symbols = np.array([symbol for message in messages for symbol in message])
        padded[np.arange(padded.shape[1]) < lengths[:, None]] = _codes(symbols) + 1
        return cls(padded, _codes(np.asarray(meanings)))

    @cached_property
    def message_ids(self) -> Integers:
        return distinct_rows(self.messages)[1]


def distinct_rows(rows: Integers) -> tuple[Integers, Integers]:
    """Where each distinct row first stands, and each row's index among the distinct ones.

    Equal to `np.unique` along the first axis, and many times faster on narrow rows.
    """
    keys = np.zeros(len(rows), np.int64)
    for column in rows.T.astype(np.int64):
        base = int(column.max()) + 1
        if (int(keys.max()) + 1) * base >= 2**63:
            keys = _codes(keys)
        keys = keys * base + column
    _, first, ids = np.unique(keys, return_index=True, return_inverse=True)
    return first, ids


def as_texts(messages: Integers) -> list[str]:
    """One character a symbol, for edit distances. NumPy's strings drop the padding themselves."""
    characters = np.ascontiguousarray(messages, np.uint32)
    texts: list[str] = characters.view(f"U{messages.shape[1]}").ravel().tolist()
    return texts


def _codes(values: NDArray[Any]) -> NDArray[np.int64]:
    return np.unique(values, return_inverse=True)[1]
