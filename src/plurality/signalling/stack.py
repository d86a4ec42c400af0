"""Plays a stack of independent pairings side by side, a block of batches at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from plurality.settings import InputError
from plurality.signalling import draws
from plurality.signalling.agent import arrange, check_pictures, to_pixels
from plurality.signalling.compiler import can_compile
from plurality.signalling.draws import BLOCK, Phase, Stream
from plurality.signalling.game import Batch, Learner, Player, adam_rates, step
from plurality.signalling.native import Arguments, Step, compile_step, cpu_has_bfloat16
from plurality.signalling.population import Population
from plurality.signalling.settings import GameSettings
from plurality.signalling.weights import ALIGNMENT, Tensors


def stack_width(game: GameSettings, device: str, compiled: bool) -> int:
    """Wide enough to spread the fixed cost of a step, and on a CPU narrow enough to stay in its caches."""
    if device == "cuda":
        return 32 if game.encoder == "compact" else 16
    # An odd batch size would align each place differently, and a result would depend on its companions.
    if game.encoder == "authors" or game.batch_size % ALIGNMENT:
        return 1
    if not compiled:
        return 6
    return 2 if game.distractors == "shared" else 1


@dataclass(frozen=True)
class Runtime:
    """How the game is computed. Results are identical bit for bit only within one runtime."""

    device: str
    precision: torch.dtype
    compiled: bool
    width: int
    """Pairings in a stack. Short stacks are padded, so that one compiled shape serves every job."""

    @classmethod
    def detect(cls, game: GameSettings) -> Self:
        if torch.cuda.is_available():
            device, has_bfloat16 = "cuda", torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            device, has_bfloat16 = "cpu", cpu_has_bfloat16()
        bfloat16 = game.precision == "bfloat16" or (game.precision == "auto" and has_bfloat16)
        precision = torch.bfloat16 if bfloat16 else torch.float32
        compiled = can_compile()
        return cls(device, precision, compiled, stack_width(game, device, compiled))


@dataclass(eq=False)
class Pairing:
    """Two agents at play."""

    number: int
    """Its place in the schedule, which names its stream of games."""
    seats: tuple[Tensors, Tensors]
    """Each agent's parts, and Adam's averages for them."""
    played: int = 0
    """Batches so far."""


class Block(NamedTuple):
    """What a stack did in one block of batches."""

    first_batch: int
    wins: NDArray[np.int64]
    """(pairings, batches)"""
    finite: NDArray[np.bool_]
    """(pairings,): whether every loss was finite."""


def seat(population: Population, agent: int) -> Tensors:
    """A copy of an agent, with a fresh optimiser."""
    state: Tensors = {part: rows[agent].clone() for part, rows in population.parts.items()}
    for part in ("encoder", "sender", "receiver"):
        state[f"{part}_mean"] = torch.zeros_like(state[part])
        state[f"{part}_square"] = torch.zeros_like(state[part])
    return state


def player(state: Tensors, role: str) -> Player:
    encoder, head = (
        Learner(state[part], state[f"{part}_mean"], state[f"{part}_square"]) for part in ("encoder", role)
    )
    return Player(encoder, head, state["statistics"])


class Engine:
    """Plays the pairings of one seed and phase on one set of pictures."""

    def __init__(
        self, game: GameSettings, seed: int, phase: Phase, pictures: NDArray[np.uint8], runtime: Runtime
    ) -> None:
        check_pictures(game, pictures)
        if len(pictures) < game.pictures_needed:
            raise InputError(
                f"With {game.distractors} distractors the game needs at least {game.pictures_needed} "
                f"pictures, but {phase.name.lower()} has {len(pictures)}"
            )
        self.game, self.seed, self.phase, self.runtime = game, seed, phase, runtime
        writable = np.require(pictures, requirements=("C", "W"))
        self.pictures = arrange(game, torch.from_numpy(writable)).to(runtime.device)
        if game.encoder == "compact" and runtime.precision == torch.bfloat16:
            # Only here is converting each batch slow enough to be worth twice the memory.
            self.pictures = to_pixels(self.pictures, runtime.precision)
        self.step: Step = partial(step, game, runtime.precision)
        if runtime.compiled:
            self.step = compile_step(game, runtime.precision, self.example())

    def play(self, pairings: Sequence[Pairing], batches: int) -> Iterator[Block]:
        """Plays pairings that have come equally far on to `batches`. They are up to date at every yield."""
        stacks = self._stack(pairings)
        roles = [(player(stacks[own], "sender"), player(stacks[1 - own], "receiver")) for own in (0, 1)]
        start = pairings[0].played
        earlier = [
            sender
            for block in range(start // BLOCK)
            for sender in draws.senders(self.seed, self.phase, block)
        ]
        turns = [earlier.count(0), earlier.count(1)]  # how often each seat has sent

        for first in range(start, batches, BLOCK):
            senders = draws.senders(self.seed, self.phase, first // BLOCK)[: batches - first]
            steps = []
            for sender in senders:
                turns[sender] += 1
                steps.append(
                    [adam_rates(self.game.learning_rate, count) for count in (sum(turns), turns[sender])]
                )
            rates = stacks[0]["encoder"].new_tensor(steps)
            shown, uniform = self._draw(pairings, first // BLOCK)

            outcomes = [
                self.step(*roles[sender], Batch(self._show(shown[batch]), uniform[batch], *rates[batch]))
                for batch, sender in enumerate(senders)
            ]

            wins, losses = torch.stack(outcomes, -1)[: len(pairings)].cpu().unbind(1)
            for pairing in pairings:
                pairing.played += len(senders)
            yield Block(first, wins.long().numpy(), losses.isfinite().all(1).numpy())

    def _stack(self, pairings: Sequence[Pairing]) -> list[Tensors]:
        """Each seat's state with a leading axis. From here on the pairings hold views of it."""
        lanes = [*pairings, *[pairings[0]] * (self.runtime.width - len(pairings))]
        stacks = [
            {
                name: torch.stack([lane.seats[own][name].to(self.runtime.device) for lane in lanes])
                for name in state
            }
            for own, state in enumerate(pairings[0].seats)
        ]
        for lane, pairing in enumerate(pairings):
            for state, stack in zip(pairing.seats, stacks, strict=True):
                state.update({name: rows[lane] for name, rows in stack.items()})
        return stacks

    def _draw(self, pairings: Sequence[Pairing], block: int) -> tuple[Tensor, Tensor]:
        """`draws.Games` for the stack, each (BLOCK, width, ...)."""
        streams = [
            draws.generator(self.seed, Stream.GAMES, self.phase, own.number, block) for own in pairings
        ]
        games = [draws.games(self.game, len(self.pictures), stream) for stream in streams]
        games += games[:1] * (self.runtime.width - len(games))
        shown, uniform = (torch.from_numpy(np.stack(lanes, axis=1)) for lanes in zip(*games, strict=True))
        return shown.to(self.runtime.device), uniform.to(self.runtime.device)

    def _show(self, shown: Tensor) -> Tensor:
        return self.pictures.index_select(0, shown.flatten()).view(*shown.shape, *self.pictures.shape[1:])

    def example(self) -> Arguments:
        """Arguments of the step, for their shapes."""
        population = Population.fresh(self.game, 2, self.seed)
        pairings = [Pairing(0, (seat(population, 0), seat(population, 1)))]
        first, second = self._stack(pairings)
        shown, uniform = self._draw(pairings, 0)
        rates = [torch.ones(2, device=self.runtime.device) for _ in range(2)]
        return (
            player(first, "sender"),
            player(second, "receiver"),
            Batch(self._show(shown[0]), uniform[0], *rates),
        )
