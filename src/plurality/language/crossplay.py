"""How well every agent understands every other, and how alike they speak."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from plurality.language.corpus import Integers, as_texts, distinct_rows

Vectors = NDArray[np.float32]
Listen = Callable[[int, Integers], Vectors]
"""An agent's vectors for some messages."""


def success_matrix(
    messages: Integers, vectors: Vectors, listen: Listen, candidates: int
) -> NDArray[np.float64]:
    """The expected reward of each sender (row) with each greedy receiver (column).

    `messages` and `vectors` are agents × pictures × …. Every picture is the target once, and the expectation
    over its distractors is exact: it follows from how many pictures score below the target or level with it.
    """
    agents, pictures, length = messages.shape
    said = messages.reshape(-1, length)
    first, message_ids = distinct_rows(said)
    # Senders that say the same of a picture share one game.
    games, game_ids = np.unique(
        message_ids * pictures + np.tile(np.arange(pictures), agents), return_inverse=True
    )
    message, target = np.divmod(games, pictures)
    all_among = np.array([math.comb(count, candidates) for count in range(pictures + 1)], np.float64)

    success = np.empty((agents, agents))
    for receiver in range(agents):
        scores = (listen(receiver, said[first]) @ vectors[receiver].T)[message]  # games × pictures
        own = scores[np.arange(len(games)), target, None]
        below, up_to = _count(scores < own), _count(scores <= own)
        # The candidate sets whose best score is the target's are shared evenly by the pictures level with it.
        wins = (all_among[up_to] - all_among[below]) / (up_to - below)
        success[:, receiver] = wins[game_ids].reshape(agents, pictures).sum(axis=1)
    success /= candidates * all_among[-1]
    return success


def agreement_matrix(messages: Integers) -> NDArray[np.float64]:
    """One minus the edit distance over the longer length, between two agents' messages for a picture."""
    agents, pictures, _ = messages.shape
    total = np.zeros((agents, agents))
    for picture in range(pictures):
        texts = as_texts(messages[:, picture])
        total += cdist(texts, texts, scorer=Levenshtein.normalized_similarity, dtype=np.float64)
    return total / pictures


def _count(flags: NDArray[np.bool_]) -> Integers:
    """Along rows. Summing bytes in a narrow type is several times faster than `count_nonzero`."""
    return np.asarray(flags.view(np.uint8).sum(axis=1, dtype=np.uint16))
