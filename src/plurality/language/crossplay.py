"""How well every agent understands every other, and how alike they speak."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from plurality.language.corpus import Integers, as_texts, distinct_rows

GAMES_AT_ONCE = 2048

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
    # Senders that say the same of a picture share one game. Games come sorted by message.
    targets = np.tile(np.arange(pictures), agents)
    games, game_ids = np.unique(message_ids * pictures + targets, return_inverse=True)
    chunks = np.array_split(games, math.ceil(len(games) / GAMES_AT_ONCE))
    blocks = [np.divmod(chunk, pictures) for chunk in chunks]

    success = np.empty((agents, agents))
    for receiver in range(agents):
        rewards = []
        for message, target in blocks:
            heard = listen(receiver, said[first[message[0] : message[-1] + 1]])
            scores = (heard @ vectors[receiver].T)[message - message[0]]
            rewards.append(_expected_rewards(scores, target, candidates))
        success[:, receiver] = np.concatenate(rewards)[game_ids].reshape(agents, pictures).mean(axis=1)
    return success


def agreement_matrix(messages: Integers) -> NDArray[np.float64]:
    """One minus the edit distance over the longer length, between two agents' messages for a picture."""
    agents, pictures, _ = messages.shape
    total = np.zeros((agents, agents))
    for picture in range(pictures):
        texts = as_texts(messages[:, picture])
        total += cdist(texts, texts, scorer=Levenshtein.normalized_similarity, dtype=np.float64)
    total /= pictures
    return total


def _expected_rewards(scores: Vectors, targets: Integers, candidates: int) -> NDArray[np.float64]:
    """Of each game, from its scores for all the pictures.

    Each picture that scores like the target wins an equal share of the sets whose best score that is.
    """
    games, pictures = scores.shape
    own = scores[np.arange(games), targets, None]
    below, up_to = _count(scores < own), _count(scores <= own)
    sets_among = np.array([math.comb(count, candidates) for count in range(pictures + 1)], np.float64)
    won = (sets_among[up_to] - sets_among[below]) / (up_to - below)
    return np.asarray(won / float(math.comb(pictures - 1, candidates - 1)), np.float64)


def _count(flags: NDArray[np.bool_]) -> Integers:
    """Along rows. Summing bytes in a narrow type is several times faster than `count_nonzero`."""
    return np.asarray(flags.view(np.uint8).sum(axis=1, dtype=np.uint16))
