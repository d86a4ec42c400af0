"""A population's weights: how they are made and stored, and how to ask its agents questions."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from torch import Tensor

from plurality.settings import InputError
from plurality.signalling.agent import Agent, arrange, check_pictures, to_pixels
from plurality.signalling.draws import Stream, generator
from plurality.signalling.settings import GameSettings
from plurality.signalling.weights import PARTS, Part, Tensors, initial, layout, pack, unpack

FORMAT = "1"
PICTURES_AT_ONCE = 256


@dataclass(eq=False, repr=False)
class Population:
    """Agents numbered from 0.

    `encode`, `speak` and `listen` use float32 and the saved batch-norm statistics, so a picture's
    message does not depend on the pictures beside it.
    """

    game: GameSettings
    parts: dict[Part, Tensor]
    """One row an agent."""

    @classmethod
    def fresh(cls, game: GameSettings, agents: int, seed: int) -> Self:
        """Untrained agents. Each one's weights depend on the seed and its number, not on the others."""
        streams = [generator(seed, Stream.WEIGHTS, agent) for agent in range(agents)]
        return cls(game, {part: torch.stack([initial(game, part, own) for own in streams]) for part in PARTS})

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """Reads a file that holds `to_bytes()`."""
        try:
            with safe_open(path, "pt") as file:
                version = (file.metadata() or {}).get("format")
                if version != FORMAT:
                    raise InputError(f"{path} has format {version}, but this version reads only {FORMAT}")
                game = GameSettings.model_validate_json(file.get_tensor("game").numpy().tobytes())
                parts = {
                    part: pack(
                        game, part, {name: file.get_tensor(f"{part}.{name}") for name in layout(game, part)}
                    )
                    for part in PARTS
                }
        except SafetensorError as error:
            raise InputError(f"{path} is not a saved population: {error}") from error
        return cls(game, parts)

    def to_bytes(self) -> bytes:
        """A safetensors file: each matrix as `PART.NAME` (agents, rows, columns), and `game` as JSON text."""
        tensors: Tensors = {
            "game": torch.tensor(list(self.game.model_dump_json().encode()), dtype=torch.uint8)
        }
        for part, flat in self.parts.items():
            tensors |= {
                f"{part}.{name}": view.clone() for name, view in unpack(self.game, part, flat).items()
            }
        return safetensors.torch.save(tensors, {"format": FORMAT})

    def __len__(self) -> int:
        return len(self.parts["encoder"])

    def __repr__(self) -> str:
        return f"Population({len(self)} agents, {self.game!r})"

    def encode(self, agent: int, pictures: NDArray[np.uint8]) -> NDArray[np.float32]:
        """Pictures (N, size, size, 3) to the agent's vectors (N, 64)."""
        check_pictures(self.game, pictures)
        viewer = self._agent(agent, "sender")
        chunks = arrange(self.game, torch.from_numpy(pictures.copy())).split(PICTURES_AT_ONCE)
        return torch.cat(
            [viewer.encode(to_pixels(chunk[None], torch.float32))[0] for chunk in chunks]
        ).numpy()

    def speak(self, agent: int, vectors: NDArray[np.float32]) -> NDArray[np.uint8]:
        """Vectors (N, 64) to greedy messages (N, message length), padded with the end marker 0."""
        message = self._agent(agent, "sender").speak(torch.from_numpy(vectors.astype(np.float32))[None])
        return message.symbols[0].to(torch.uint8).numpy()

    def listen(self, agent: int, messages: NDArray[np.integer]) -> NDArray[np.float32]:
        """Messages (N, L) to vectors (N, 64). A candidate's score is the dot product with its own vector."""
        if ((messages < 0) | (messages >= self.game.vocabulary)).any():
            raise InputError(f"Symbols run from 0 to {self.game.vocabulary - 1}")
        return (
            self._agent(agent, "receiver")
            .listen(torch.from_numpy(messages.astype(np.int64))[None])[0]
            .numpy()
        )

    def _agent(self, agent: int, role: Literal["sender", "receiver"]) -> Agent:
        if not 0 <= agent < len(self):
            raise InputError(f"There is no agent {agent}: they are numbered from 0 to {len(self) - 1}")
        own = {part: unpack(self.game, part, flat[agent, None]) for part, flat in self.parts.items()}
        return Agent(self.game, own["encoder"], own[role], own["statistics"])
