"""Streams far longer than a network was trained on."""

from functools import cache
from itertools import product

import numpy as np

from plurality.neat.network import Network
from plurality.neat.parity import Bits, as_signs, running_parity
from plurality.settings import Json

LENGTHS = (4, 10, 30, 100, 300, 1000, 3000, 10_000)
RANDOM_STREAMS = 32
BIASES = (0.01, 0.1, 0.9, 0.99)
LONGEST_PERIOD = 5


@cache
def long_streams() -> dict[str, Bits]:
    """Bits × streams of each kind, the same for every network."""
    length, rng = LENGTHS[-1], np.random.default_rng(0)
    patterns = (
        bits for period in range(1, LONGEST_PERIOD + 1) for bits in product((False, True), repeat=period)
    )
    periodic = {np.resize(pattern, length).tobytes(): pattern for pattern in patterns}  # 0101 repeats 01
    return {
        "fair": rng.random((length, RANDOM_STREAMS)) < 0.5,
        "biased": rng.random((length, RANDOM_STREAMS)) < np.resize(BIASES, RANDOM_STREAMS),
        "periodic": np.column_stack([np.resize(pattern, length) for pattern in periodic.values()]),
    }


def right_signs(network: Network, streams: Bits) -> Bits:
    """Bits × streams: whether the output has the sign of the parity. Zero has neither."""
    outputs = network.run(as_signs(streams)[:, None])[:, 0]
    return np.where(running_parity(streams), outputs > 0, outputs < 0)


def stream_accuracy(network: Network) -> Json:
    """For each kind of stream, the share of right signs up to each length."""
    accuracy: Json = {"lengths": list(LENGTHS)}
    for kind, streams in long_streams().items():
        right = right_signs(network, streams)
        # Six decimals keep one wrong sign in the largest set from rounding to a perfect score.
        accuracy[kind] = [round(np.count_nonzero(right[:n]) / right[:n].size, 6) for n in LENGTHS]
    return accuracy
