"""Positional and bag-of-symbols disentanglement (Chaabouni et al., 2020)."""

import math
from collections.abc import Iterable

import numpy as np

from plurality.language.corpus import Corpus, Integers, Sequences
from plurality.language.information import entropy, information


def posdis(messages: Sequences, meanings: Sequences) -> float:
    """How far each position of a message tells of one factor only, from 0 to 1; NaN if undefined.

    >>> posdis([[1, 3], [1, 4], [2, 3], [2, 4]], [[0, 0], [0, 1], [1, 0], [1, 1]])
    1.0
    """
    return positional_disentanglement(Corpus.of(messages, meanings))


def bosdis(messages: Sequences, meanings: Sequences) -> float:
    """How far each symbol's count tells of one factor only, from 0 to 1; NaN if undefined.

    >>> bosdis([[], [2], [1], [2, 1]], [[0, 0], [0, 1], [1, 0], [1, 1]])
    1.0
    """
    return bag_of_symbols_disentanglement(Corpus.of(messages, meanings))


def positional_disentanglement(corpus: Corpus) -> float:
    return _mean_information_gap(corpus.messages.T, corpus.meanings)


def bag_of_symbols_disentanglement(corpus: Corpus) -> float:
    positions = np.ascontiguousarray(corpus.messages.T)
    counts = ((positions == symbol).sum(axis=0) for symbol in np.unique(positions[positions > 0]))
    return _mean_information_gap(counts, corpus.meanings)


def _mean_information_gap(features: Iterable[Integers], meanings: Integers) -> float:
    """What a feature tells of its best factor beyond its second best, as a share of its entropy."""
    if meanings.shape[1] < 2:
        return math.nan
    gaps = []
    for feature in features:
        if bits := entropy(feature):
            *_, second, best = sorted(information(feature, factor) for factor in meanings.T)
            gaps.append((best - second) / bits)
    return sum(gaps) / len(gaps) if gaps else math.nan
