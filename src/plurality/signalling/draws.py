"""All the study's randomness, as pure functions of a seed and a place in the study.

Nothing here has state. That is why grouping or resuming work cannot change a result, and why
every arm of a seed meets the same games.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plurality.signalling.settings import GameSettings

BLOCK = 25
"""Batches drawn at once. Play can be saved and resumed between blocks."""


class Stream(IntEnum):
    WEIGHTS = 0
    ROLES = 1
    SEATS = 2
    GAMES = 3
    PAIRS = 4


class Phase(IntEnum):
    TRAINING = 0
    EVALUATION = 1


class Games(NamedTuple):
    """What chance decides in one block of one pairing."""

    pictures: NDArray[np.int64]
    """(BLOCK, pictures a batch): the targets, then with independent distractors each further candidate."""
    uniform: NDArray[np.float32]
    """(BLOCK, batch size, message length + 1): one number for each symbol and one for the choice."""


def generator(seed: int, stream: Stream, *place: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(stream, *place)))


def distinct(random: np.random.Generator, rows: int, count: int, total: int) -> NDArray[np.int64]:
    """Rows of `count` different numbers below `total`, in random order, by Floyd's method."""
    tops = np.arange(total - count, total)
    chosen = random.integers(tops + 1, size=(rows, count))
    for column in range(1, count):
        taken = (chosen[:, :column] == chosen[:, column, None]).any(axis=1)
        chosen[taken, column] = tops[column]
    return random.permuted(chosen, axis=1)


def evaluation_pairs(seed: int, agents: int, pairs: int) -> list[tuple[int, int]]:
    """Uniform pairs of different agents. Asking for more keeps the earlier ones."""
    drawn = [generator(seed, Stream.PAIRS, pair).choice(agents, 2, replace=False) for pair in range(pairs)]
    return [(int(first), int(second)) for first, second in drawn]


def seats(seed: int, phase: Phase, pairing: int, pair: tuple[int, int]) -> tuple[int, int]:
    """The pair in random order, so that the shared coin of `senders` favours neither agent."""
    return pair[::-1] if generator(seed, Stream.SEATS, phase, pairing).integers(2) else pair


def senders(seed: int, phase: Phase, block: int) -> list[int]:
    """The seat that sends in each batch of a block. All pairings share this coin, which lets them stack."""
    return [int(seat) for seat in generator(seed, Stream.ROLES, phase, block).integers(2, size=BLOCK)]


def games(game: GameSettings, pictures: int, random: np.random.Generator) -> Games:
    if game.distractors == "shared":
        shown = distinct(random, BLOCK, game.batch_size, pictures)
    else:
        shown = distinct(random, BLOCK * game.batch_size, game.candidates, pictures)
        shown = shown.reshape(BLOCK, game.batch_size, game.candidates).swapaxes(1, 2).reshape(BLOCK, -1)
    return Games(shown, random.random((BLOCK, game.batch_size, game.message_length + 1), dtype=np.float32))
