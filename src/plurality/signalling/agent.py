"""An agent: one picture encoder under a sender head and a receiver head (section 5.1 of the paper).

Every tensor has a leading axis of independent agents, so that one product serves a whole stack.
Shapes are written with A agents, N pictures or games, L symbols a message and V symbols to choose from.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from plurality.settings import InputError
from plurality.signalling.lstm import Lstm, one_hot
from plurality.signalling.settings import PICTURE_SIZES, GameSettings
from plurality.signalling.weights import CHANNELS, HIDDEN, Tensors

END = 0
NORM_EPSILON = 1e-5
NORM_MOMENTUM = 0.1
SMALL_MAP = 15
"""Up to this side, copying a map's windows out for one product is quicker than a convolution."""


def check_pictures(game: GameSettings, pictures: NDArray[np.uint8]) -> None:
    size = PICTURE_SIZES[game.encoder]
    if pictures.dtype != np.uint8 or pictures.shape[1:] != (size, size, 3):
        raise InputError(
            f"The {game.encoder} encoder reads uint8 pictures of shape (N, {size}, {size}, 3), "
            f"not {pictures.dtype} of shape {pictures.shape}"
        )


def arrange(game: GameSettings, pictures: Tensor) -> Tensor:
    """Pictures (N, size, size, 3) in the order that the encoder reads them.

    The compact encoder's windows never overlap. In Z-order each window is a run of neighbouring
    values at every layer, which turns its convolutions into plain products.
    """
    if game.encoder == "authors":
        return pictures
    quadrants = pictures.reshape(-1, 2, 2, 2, 4, 2, 2, 2, 4, 3)
    return quadrants.permute(0, 1, 5, 2, 6, 3, 7, 4, 8, 9).reshape(pictures.shape)


def to_pixels(arranged: Tensor, precision: torch.dtype) -> Tensor:
    """uint8 to the range from −2 to 2, exactly, even in bfloat16. What is converted already stays so."""
    return arranged if arranged.dtype == precision else arranged.to(precision).sub_(128).div_(64)


def sample(log_probabilities: Tensor, uniform: Tensor) -> Tensor:
    """Draws from distributions (A, choices, N) by inverting their cumulative sums at `uniform` (A, N).

    >>> sample(torch.tensor([[[0.2], [0.5], [0.3]]]).log(), torch.tensor([[0.1, 0.6, 0.8]]))
    tensor([[0, 1, 2]])
    """
    stack, choices, _ = log_probabilities.shape
    up_to = log_probabilities.new_ones(stack, choices - 1, choices).tril()  # `cumsum` would not be compiled
    return (up_to @ log_probabilities.exp() <= uniform[:, None]).sum(1)


def _windows(maps: Tensor) -> Tensor:
    """The 3×3 windows at stride 2 of maps (A, N, odd side, odd side, channels), along the last axis.

    They are cut from the four grids of every other row and column, whose gradients are quick to add up.
    """
    side = maps.shape[2] // 2
    rows = F.pad(maps, (0, 0, 0, 1, 0, 1)).unflatten(2, (-1, 2)).unbind(3)
    grids = [own.unflatten(3, (-1, 2)).unbind(4) for own in rows]
    cuts = [
        grids[row % 2][column % 2].narrow(2, row // 2, side).narrow(3, column // 2, side)
        for row in range(3)
        for column in range(3)
    ]
    return torch.cat(cuts, -1)


def _once(*tensors: Tensor) -> tuple[Tensor, ...]:
    """The same tensors. Stacked, they and their gradients are stored, not recomputed in every inner loop."""
    return torch.stack(tensors).unbind()


class Message(NamedTuple):
    symbols: Tensor
    """(A, N, L), padded with END."""
    log_probability: Tensor
    """(A, N), of the symbols up to and including the first END."""
    entropy: Tensor
    """(A, N), the mean over those symbols."""


@dataclass
class Agent:
    """A stack of agents in one role."""

    game: GameSettings
    encoder: Tensors
    head: Tensors
    statistics: Tensors
    """Batch norm's running statistics. Training replaces the entries; nothing is changed in place."""
    training: bool = False
    precision: torch.dtype = torch.float32
    """Of the large products. All else is computed in the precision of the weights."""

    def encode(self, pixels: Tensor) -> Tensor:
        """Arranged pixels (A, N, size, size, 3) to vectors (A, N, HIDDEN)."""
        weights, x = self.encoder, pixels
        for layer, channels in enumerate(CHANNELS[1:]):
            name = f"conv{layer}"
            x = self._convolve(x, weights[name].to(self.precision))
            maps = x.reshape(*pixels.shape[:2], -1, channels).to(weights[name].dtype)
            maps = self._batch_norm(name, maps, weights[f"{name}_scale"], weights[f"{name}_shift"])
            x = maps.to(self.precision).relu().view(x.shape)
        return (
            x.reshape(*pixels.shape[:2], -1) @ weights["linear"].to(self.precision) + weights["linear_bias"]
        )

    def speak(self, vectors: Tensor, uniform: Tensor | None = None) -> Message:
        """Describes each vector (A, N, HIDDEN): sampled at `uniform` (A, N, L), or greedily without it."""
        if self.game.initialisation == "tuned":
            hidden = cell = self._batch_norm("vector", vectors[:, :, None])[:, :, 0]
        else:
            hidden, cell = vectors, torch.zeros_like(vectors)
        lstm = Lstm(self.head, hidden, cell, self.game.message_length, self.precision)
        start = self.game.vocabulary
        symbols, states = [torch.full(vectors.shape[:2], start, device=vectors.device)], []
        for position in range(self.game.message_length):
            states.append(lstm.step(symbols[-1]))
            with torch.no_grad():
                policy = self._policy(states[-1])
            symbol = policy.argmax(1) if uniform is None else sample(policy, uniform[..., position])
            symbols.append(symbol.where(symbols[-1] != END, END))

        # Once more for all positions together: the gradient then takes two products, not two a position.
        said, speaking = torch.stack(symbols[1:], 1), torch.stack(symbols[:-1], 1) != END  # (A, L, N)
        policy = self._policy(torch.cat(states, 1))
        chosen = (policy * one_hot(said.flatten(1), self.game.vocabulary).mT).sum(1).view_as(said)
        entropy = -(policy.exp() * policy).sum(1).view_as(said)
        return Message(said.mT, (speaking * chosen).sum(1), (speaking * entropy).sum(1) / speaking.sum(1))

    def listen(self, symbols: Tensor) -> Tensor:
        """Messages (A, N, L) to the hidden state (A, N, HIDDEN) at their first END or last symbol."""
        heard = self.head["recurrent"].new_zeros(*symbols.shape[:2], HIDDEN)
        lstm = Lstm(self.head, None, heard, symbols.shape[-1], self.precision)
        listening = torch.ones_like(symbols[..., 0], dtype=torch.bool)
        for symbol in symbols.unbind(-1):
            heard = lstm.step(symbol).where(listening[..., None], heard)
            listening = listening & (symbol != END)
        return heard

    def _policy(self, states: Tensor) -> Tensor:
        """States (A, N, HIDDEN) to log-probabilities (A, V, N). N comes last to fill vector registers."""
        return (self.head["output"].mT @ states.mT + self.head["output_bias"].mT).log_softmax(1)

    def _convolve(self, x: Tensor, weights: Tensor) -> Tensor:
        if self.game.encoder == "compact":
            return x.reshape(len(x), -1, weights.shape[1]) @ weights  # see `arrange`
        if x.shape[2] <= SMALL_MAP:
            windows = _windows(x)
            return (windows.flatten(1, 3) @ weights).view(*windows.shape[:4], -1)
        kernels = weights.unflatten(1, (3, 3, -1)).permute(0, 4, 3, 1, 2)  # (A, out, in, 3, 3)
        x = x.permute(0, 1, 4, 2, 3)  # the channels stay last in memory
        maps = [F.conv2d(own, kernel, stride=2) for own, kernel in zip(x, kernels, strict=True)]
        return torch.stack([own.permute(0, 2, 3, 1) for own in maps])

    def _batch_norm(
        self, name: str, x: Tensor, scale: Tensor | float = 1, shift: Tensor | float = 0
    ) -> Tensor:
        """Standardises each channel of (A, N, positions, channels).

        As one multiply-add on two plain sums it takes two passes over `x`, and so does its gradient.
        """
        mean, variance = saved = self.statistics[f"{name}_mean"], self.statistics[f"{name}_variance"]
        if self.training:
            rows = x.shape[1] * x.shape[2]
            total, total_square = _once(*(power.sum(2).sum(1, keepdim=True) for power in (x, x.square())))
            mean = total / rows
            variance = (total_square / rows - mean.square()).relu()  # rounding can leave it below 0
            unbiased = variance * (rows / (rows - 1))
            self.statistics[f"{name}_mean"] = saved[0] + NORM_MOMENTUM * (mean.detach() - saved[0])
            self.statistics[f"{name}_variance"] = saved[1] + NORM_MOMENTUM * (unbiased.detach() - saved[1])
        gain = scale * (variance + NORM_EPSILON).rsqrt()
        gain, offset = _once(gain, shift - mean * gain)
        # Spread over N first: the gradient is then summed picture by picture, which needs no slow cascade.
        gain, offset = (own.expand(-1, x.shape[1], -1)[:, :, None] for own in (gain, offset))
        return x * gain + offset
