"""Topographic similarity, from a table of counts instead of a list of pairs."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from plurality.language.corpus import Corpus, Sequences, as_texts, distinct_rows

ROWS_AT_ONCE = 128


def topsim(messages: Sequences, meanings: Sequences) -> float:
    """Spearman's correlation, over all pairs, of distance in meaning and in message; NaN if undefined.

    Meanings are compared by Hamming distance, and messages by edit distance over their mean length.

    >>> round(topsim([[1, 3], [1, 4], [2, 3], [2, 4]], [[0, 0], [0, 1], [1, 0], [1, 1]]), 9)
    1.0
    """
    return topographic_similarity(Corpus.of(messages, meanings))


def topographic_similarity(corpus: Corpus) -> float:
    pairs = _count_pairs(corpus)
    edits, length_sums, hamming = cells = np.nonzero(pairs)
    counts = pairs[cells]
    message_ranks = _centred_ranks(edits / np.maximum(length_sums, 1), counts)
    meaning_ranks = _centred_ranks(hamming, counts)
    spread = math.sqrt((counts @ message_ranks**2) * (counts @ meaning_ranks**2))
    return float(counts @ (message_ranks * meaning_ranks)) / spread if spread else math.nan


def _count_pairs(corpus: Corpus) -> NDArray[np.float64]:
    """The number of pairs of items by edit distance, sum of lengths and Hamming distance.

    Items with the same message and meaning are compared once, and count by their number.
    """
    first, ids = distinct_rows(np.column_stack([corpus.message_ids, corpus.meanings]))
    copies = np.bincount(ids).astype(np.float64)
    texts = as_texts(corpus.messages[first])
    factors = np.ascontiguousarray(corpus.meanings[first].T, np.int32)
    lengths = np.count_nonzero(corpus.messages[first], axis=1).astype(np.int32)
    longest = int(lengths.max())
    pairs = np.zeros((longest + 1, 2 * longest + 1, len(factors) + 1))

    for start in range(0, len(first), ROWS_AT_ONCE):
        rows, columns = slice(start, start + ROWS_AT_ONCE), slice(start, None)
        cell = cdist(texts[rows], texts[columns], scorer=Levenshtein.distance, dtype=np.int32)
        cell = (cell * pairs.shape[1] + lengths[rows, None] + lengths[columns]) * pairs.shape[2]
        for factor in factors:
            cell += factor[rows, None] != factor[columns]
        weights = np.outer(copies[rows], copies[columns])
        weights[:, :ROWS_AT_ONCE] /= 2  # the block meets itself in both orders
        pairs += np.bincount(cell.ravel(), weights.ravel(), pairs.size).reshape(pairs.shape)
    pairs[0, :, 0] -= np.bincount(2 * lengths, copies, pairs.shape[1]) / 2  # no item pairs with itself
    return pairs


def _centred_ranks(values: NDArray[Any], counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each value's rank less the mean rank, where it occurs `counts` times and ties share their ranks."""
    level = np.unique(values, return_inverse=True)[1]
    tied = np.bincount(level, counts)
    return np.asarray(np.cumsum(tied) - tied / 2 - tied.sum() / 2, np.float64)[level]
