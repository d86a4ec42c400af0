"""Whether a tanh network tracks parity at every length. docs/parity.md explains why the method is sound."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from plurality.neat.genome import Floats
from plurality.neat.network import Network
from plurality.neat.parity import Bits
from plurality.neat.streams import long_streams, right_signs

HISTORIES = (2, 4, 6, 8, 10)
"""How many recent bits tell boxes apart, in successive attempts."""
SETTLING_STEPS = 2
MOST_ROUNDS = 100
SEARCHED_BITS = 12
ROUNDING = 2.0**-40
"""Thousands of times the error of one float64 operation, or of a tanh."""


@dataclass(frozen=True)
class Proof:
    verdict: Literal["proved", "refuted", "unknown"]
    stream: list[int] | None = None
    """Bits after the last of which the network's sign is wrong."""


def prove(network: Network) -> Proof:
    if network.gated or network.ports != (2, 1):
        raise ValueError("the proof covers tanh networks with one input and one output")
    if stream := _shortest_failure(network, _all_streams(SEARCHED_BITS)):
        return Proof("refuted", stream)
    boxes = IntervalNetwork(network)
    if any(boxes.always_right(history) for history in HISTORIES):
        return Proof("proved")
    stream = _shortest_failure(network, np.hstack(list(long_streams().values())))
    return Proof("refuted" if stream else "unknown", stream)


class IntervalNetwork:
    """A network that steps boxes of states. Boxes are held as bound (low, high) × node × box."""

    BIT, BIAS = 0, 1

    def __init__(self, network: Network) -> None:
        row = {node: index for index, node in enumerate([self.BIT, self.BIAS, *network.order])}
        weights = np.zeros((len(row), len(row)))
        for link in network.simplified().genome:
            weights[row[link["target"]], row[link["source"]]] = link["weights"][0]
        self._output = row[2]
        self._rising, self._falling = weights.clip(min=0), weights.clip(max=0)
        self._sum_error = ROUNDING * len(row) * np.abs(weights).sum(axis=1)

    def always_right(self, history: int) -> bool:
        """Looks for one box for each parity and last `history` bits, such that no stream ever leaves them."""
        boxes, odd = np.zeros((2, len(self._rising), 1)), np.zeros(1, np.bool_)
        for _ in range(history + SETTLING_STEPS):  # every short stream, exactly
            boxes, odd = self._after_either_bit(boxes, odd)
            if not self._signs_hold(boxes, odd):
                return False
        # In box number `odd · 2^history + bits`, the newest bit is the lowest.
        boxes = _hull_by_ending(boxes, odd, history)
        odd = np.repeat([False, True], 2**history)
        for attempt in range(MOST_ROUNDS):
            after, odd_after = self._after_either_bit(boxes, odd)
            if not self._signs_hold(after, odd_after):
                return False
            low, high = _hull_by_ending(after, odd_after, history)
            if (low >= boxes[0]).all() and (high <= boxes[1]).all():
                return True
            # Overshooting ends a growth that would otherwise only approach its limit.
            extra = 1e-6 * 1.1**attempt
            boxes[0] = np.where(low < boxes[0], low - extra, boxes[0])
            boxes[1] = np.where(high > boxes[1], high + extra, boxes[1])
        return False

    def step(self, boxes: Floats, bits: Bits) -> Floats:
        """Boxes that hold every state which the given ones can step to, rounded outwards."""
        boxes = boxes.clip(-1 - ROUNDING, 1 + ROUNDING)  # no state lies outside
        boxes[:, self.BIT], boxes[:, self.BIAS] = np.where(bits, 1.0, -1.0), 1.0
        outwards = np.array([[-1.0], [1.0]])
        for node in range(2, len(self._rising)):
            sums = self._rising[node] @ boxes + (self._falling[node] @ boxes)[::-1]
            boxes[:, node] = np.tanh(sums + outwards * self._sum_error[node]) + outwards * ROUNDING
        return boxes

    def _after_either_bit(self, boxes: Floats, odd: Bits) -> tuple[Floats, Bits]:
        """Box `n` becomes box `2n` after a 0 and box `2n + 1` after a 1."""
        bits = np.resize([False, True], 2 * len(odd))
        return self.step(boxes.repeat(2, axis=2), bits), odd.repeat(2) ^ bits

    def _signs_hold(self, boxes: Floats, odd: Bits) -> bool:
        low, high = boxes[:, self._output]
        return bool(np.where(odd, low > 0, high < 0).all())


def _hull_by_ending(boxes: Floats, odd: Bits, history: int) -> Floats:
    """Joins the boxes that agree in parity and in the last bits of their number."""
    endings = 2**history
    group = odd * endings + np.arange(len(odd)) % endings
    low, high = boxes[:, :, np.argsort(group)].reshape(2, boxes.shape[1], 2 * endings, -1)
    return np.stack([low.min(axis=2), high.max(axis=2)])


def _all_streams(length: int) -> Bits:
    return (np.arange(2**length) >> np.arange(length)[:, None] & 1).astype(np.bool_)


def _shortest_failure(network: Network, streams: Bits) -> list[int] | None:
    right = right_signs(network, streams)
    if right.all():
        return None
    step, stream = np.unravel_index(right.argmin(), right.shape)
    return [int(bit) for bit in streams[: step + 1, stream]]
