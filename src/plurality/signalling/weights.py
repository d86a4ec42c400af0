"""What an agent is made of, and how it starts.

Each part of an agent is one flat vector, so that Adam is one loop and moving an agent is one copy.
Matrices are inputs × outputs; a convolution's inputs run over window row, window column and channel.
"""

from typing import Literal, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from plurality.signalling.settings import GameSettings

HIDDEN = 64
EMBEDDING = 32
CHANNELS = (3, 32, 32, 64, 64)
WINDOWS = {"compact": (4, 2, 2, 2), "authors": (3, 3, 3, 3)}
FINAL_POSITIONS = {"compact": 1, "authors": 9}
ALIGNMENT = 16
"""Parts are padded to a multiple of this. The order of a product's sums can depend on its operands'
alignment in memory, so every place in a stack must be aligned alike."""

Part = Literal["encoder", "sender", "receiver", "statistics"]
PARTS: tuple[Part, ...] = ("encoder", "sender", "receiver", "statistics")
Tensors = dict[str, Tensor]


class Matrix(NamedTuple):
    """A matrix's shape, and how its entries are first drawn."""

    rows: int
    columns: int
    start: Literal["uniform", "normal", "constant"]
    scale: float


def layout(game: GameSettings, part: Part) -> dict[str, Matrix]:
    """A part's matrices in order, with the initial distributions of PyTorch's own layers."""
    matrices = {}
    match part:
        case "encoder":
            for layer, window in enumerate(WINDOWS[game.encoder]):
                inputs, outputs = window * window * CHANNELS[layer], CHANNELS[layer + 1]
                # No bias: the batch norm that follows would cancel it.
                matrices[f"conv{layer}"] = Matrix(inputs, outputs, "uniform", inputs**-0.5)
                matrices[f"conv{layer}_scale"] = Matrix(1, outputs, "constant", 1)
                matrices[f"conv{layer}_shift"] = Matrix(1, outputs, "constant", 0)
            inputs = FINAL_POSITIONS[game.encoder] * CHANNELS[-1]
            matrices["linear"] = Matrix(inputs, HIDDEN, "uniform", inputs**-0.5)
            matrices["linear_bias"] = Matrix(1, HIDDEN, "uniform", inputs**-0.5)
        case "sender":
            bound = 1 if game.initialisation == "tuned" else HIDDEN**-0.5
            matrices = _lstm(game.vocabulary + 1)  # the extra symbol starts a message
            matrices["output"] = Matrix(HIDDEN, game.vocabulary, "uniform", bound)
            matrices["output_bias"] = Matrix(1, game.vocabulary, "uniform", HIDDEN**-0.5)
        case "receiver":
            matrices = _lstm(game.vocabulary)
        case "statistics":
            widths = {f"conv{layer}": width for layer, width in enumerate(CHANNELS[1:])} | {"vector": HIDDEN}
            for name, width in widths.items():
                matrices[f"{name}_mean"] = Matrix(1, width, "constant", 0)
                matrices[f"{name}_variance"] = Matrix(1, width, "constant", 1)
            matrices["messages_sent"] = Matrix(1, 1, "constant", 0)
    return matrices


def _lstm(symbols: int) -> dict[str, Matrix]:
    rows = {"input": EMBEDDING, "input_bias": 1, "recurrent": HIDDEN, "recurrent_bias": 1}
    gates = {name: Matrix(count, 4 * HIDDEN, "uniform", HIDDEN**-0.5) for name, count in rows.items()}
    return {"embedding": Matrix(symbols, EMBEDDING, "normal", 1), **gates}


def initial(game: GameSettings, part: Part, random: np.random.Generator) -> Tensor:
    """One agent's fresh part, flat."""
    values = []
    for matrix in layout(game, part).values():
        size = matrix.rows * matrix.columns
        match matrix.start:
            case "uniform":
                values.append(random.uniform(-matrix.scale, matrix.scale, size))
            case "normal":
                values.append(random.normal(0, matrix.scale, size))
            case "constant":
                values.append(np.full(size, matrix.scale))
    return _pad(torch.from_numpy(np.concatenate(values, dtype=np.float32)))


def unpack(game: GameSettings, part: Part, flat: Tensor) -> Tensors:
    """Named views of a part: (agents, size) becomes (agents, rows, columns) for each matrix."""
    matrices = layout(game, part)
    sizes = [matrix.rows * matrix.columns for matrix in matrices.values()]
    *pieces, _padding = flat.split([*sizes, -sum(sizes) % ALIGNMENT], dim=1)
    return {
        name: piece.unflatten(1, (matrix.rows, matrix.columns))
        for (name, matrix), piece in zip(matrices.items(), pieces, strict=True)
    }


def pack(game: GameSettings, part: Part, matrices: Tensors) -> Tensor:
    """The inverse of `unpack`."""
    return _pad(torch.cat([matrices[name].flatten(1) for name in layout(game, part)], dim=1))


def _pad(flat: Tensor) -> Tensor:
    return F.pad(flat, (0, -flat.shape[-1] % ALIGNMENT))
