"""An LSTM over symbols, for a stack of A agents with N sequences each."""

from typing import Any

import torch
from torch import Tensor

from plurality.signalling.weights import HIDDEN, Tensors

History = list[tuple[Tensor, Tensor]]
"""The hidden state and the symbol that went into each step so far."""


def one_hot(indices: Tensor, count: int) -> Tensor:
    # Compared as floats, of which twice as many fit a vector register as of 64-bit integers.
    return indices.float()[..., None] == torch.arange(count, dtype=torch.float32, device=indices.device)


class Lstm:
    """The same function as an embedding under `torch.nn.LSTMCell`, at one small product a step."""

    def __init__(
        self, head: Tensors, hidden: Tensor | None, cell: Tensor, steps: int, dtype: torch.dtype
    ) -> None:
        """No hidden state means zeros, and saves their product."""
        self.hidden, self.cell = hidden, cell
        # Symbols are few, so what each adds to the gates is computed once: (A, symbols, 4 HIDDEN).
        by_symbol = head["embedding"] @ head["input"] + head["input_bias"] + head["recurrent_bias"]
        recurrent = head["recurrent"].to(dtype)
        self.by_symbol, self.recurrent = by_symbol.detach(), recurrent.detach()
        self.history: History = []
        shape = (len(cell), steps, cell.shape[1], 4 * HIDDEN)
        self.taps = _Taps.apply(recurrent, by_symbol, self.history, shape).unbind(1)

    def step(self, symbol: Tensor) -> Tensor:
        """Reads one symbol (A, N) and gives the new hidden state (A, N, HIDDEN)."""
        from_hidden = self.taps[len(self.history)]
        if self.hidden is None:
            hidden = torch.zeros_like(self.cell, dtype=self.recurrent.dtype)
        else:
            hidden = self.hidden.to(self.recurrent.dtype)
            from_hidden = from_hidden + hidden @ self.recurrent
        from_symbol = self.by_symbol.gather(1, symbol[..., None].expand_as(from_hidden))
        self.history.append((hidden.detach(), symbol))
        parts = zip(from_hidden.chunk(4, -1), from_symbol.chunk(4, -1), strict=True)
        admit, keep, candidate, emit = (first + second for first, second in parts)
        self.cell = keep.sigmoid() * self.cell + admit.sigmoid() * candidate.tanh()
        self.hidden = emit.sigmoid() * self.cell.tanh()
        return self.hidden


class _Taps(torch.autograd.Function):
    """Zeros to add to each step's gates, which collect the gates' gradients for the weights.

    Autograd alone would take the weights' gradient step by step and add them up. This takes one product.
    """

    @staticmethod
    def forward(ctx: Any, recurrent: Tensor, by_symbol: Tensor, history: History, shape: Any) -> Tensor:
        ctx.history, ctx.symbols = history, by_symbol.shape[1]  # the history fills as the steps are taken
        return recurrent.new_zeros(()).expand(shape)

    @staticmethod
    def backward(ctx: Any, gates: Tensor) -> tuple[Tensor | None, ...]:
        hidden, symbols = (torch.cat(steps, 1) for steps in zip(*ctx.history, strict=True))
        inputs = torch.cat([hidden, one_hot(symbols, ctx.symbols).to(hidden.dtype)], -1)
        recurrent, by_symbol = (inputs.mT @ gates.flatten(1, 2)).split([HIDDEN, ctx.symbols], 1)
        return recurrent, by_symbol, None, None
