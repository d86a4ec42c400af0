"""Takes populations through their pairings, stacking those that cannot affect each other."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray

from plurality.settings import InputError
from plurality.signalling import draws
from plurality.signalling.draws import Phase
from plurality.signalling.population import FORMAT, Population
from plurality.signalling.stack import Block, Engine, Pairing, Runtime, seat
from plurality.signalling.weights import Tensors

EVALUATION_BINS = (1, 2, 5, 10, 20, 25, 50, 100, 250, 500)
DIVERGED = "The loss became infinite or undefined; try a smaller learning_rate"


def curve_ends(phase: Phase, batches: int) -> list[int]:
    """The batch at which each entry of a reward curve ends.

    >>> curve_ends(Phase.TRAINING, 25)
    [3, 6, 9, 12, 15, 18, 21, 24, 25]
    >>> curve_ends(Phase.EVALUATION, 10_000)[:3]
    [100, 200, 300]
    """
    if phase == Phase.TRAINING:
        length = -(-batches // 10)
    else:
        length = max((length for length in EVALUATION_BINS if -(-batches // length) >= 100), default=1)
    return [*range(length, batches, length), batches]


@dataclass(frozen=True)
class Curves:
    """Games won, as docs/formats.md describes under train and evaluate."""

    batch_size: int
    batches: list[int]
    pairs: list[list[int]]
    wins: list[list[int]]

    def rewards(self) -> NDArray[np.float64]:
        """The share of games won, (pairings, entries)."""
        games = np.diff(self.batches, prepend=0) * self.batch_size
        return np.array(self.wins, np.float64).reshape(-1, len(games)) / games


class Run:
    """One population's way through its pairings.

    In training the agents return to the population after each pairing. In evaluation they never do.
    """

    def __init__(
        self, population: Population, seed: int, phase: Phase, pairs: Sequence[Sequence[int]], games: int
    ) -> None:
        self.population, self.seed, self.phase = population, seed, phase
        self.pairs = [(int(first), int(second)) for first, second in pairs]
        for first, second in self.pairs:
            if first == second or not (0 <= first < len(population) and 0 <= second < len(population)):
                raise InputError(
                    f"({first}, {second}) is not a pair of different agents out of {len(population)}"
                )
        if games < 1:
            raise InputError(f"A pairing needs at least one game, not {games}")
        self.batches = -(-games // population.game.batch_size)
        self.ends = curve_ends(phase, self.batches)
        self.wins = np.zeros((len(pairs), len(self.ends)), np.int64)
        self.played = np.zeros(len(pairs), np.int64)
        self.playing: dict[int, Pairing] = {}
        self.diverged = False
        self.seconds = 0.0

        # What each pairing waits for: its agents' previous pairings, or -1.
        self.awaited = np.full((len(pairs), 2), -1)
        latest: dict[int, int] = {}
        for number, pair in enumerate(self.pairs if phase == Phase.TRAINING else []):
            self.awaited[number] = [latest.get(agent, -1) for agent in pair]
            latest |= dict.fromkeys(pair, number)
        # The longest chain of pairings that waits on each. Starting long chains first keeps the stacks full.
        self.chain = np.zeros(len(pairs), np.int64)
        for number in reversed(range(len(pairs))):
            earlier = self.awaited[number][self.awaited[number] >= 0]
            self.chain[earlier] = np.maximum(self.chain[earlier], self.chain[number] + 1)

    @property
    def progress(self) -> float:
        return float(self.played.mean()) / self.batches if self.pairs else 1.0

    @property
    def over(self) -> bool:
        return self.diverged or bool((self.played == self.batches).all())

    def ready(self) -> list[int]:
        """The unfinished pairings whose agents have finished all their earlier ones."""
        finished = self.played == self.batches
        free = (finished[self.awaited] | (self.awaited < 0)).all(axis=1)
        return [] if self.diverged else np.flatnonzero(free & ~finished).tolist()

    def open(self, number: int) -> Pairing:
        if number not in self.playing:
            first, second = draws.seats(self.seed, self.phase, number, self.pairs[number])
            self.playing[number] = Pairing(
                number, (seat(self.population, first), seat(self.population, second))
            )
        return self.playing[number]

    def record(self, pairing: Pairing, block: Block, lane: int) -> None:
        number = pairing.number
        entries = np.searchsorted(self.ends, np.arange(block.first_batch, pairing.played), side="right")
        np.add.at(self.wins[number], entries, block.wins[lane])
        self.played[number] = pairing.played
        self.diverged |= not block.finite[lane]
        if pairing.played < self.batches:
            return
        del self.playing[number]
        for agent, state in zip(
            draws.seats(self.seed, self.phase, number, self.pairs[number]), pairing.seats, strict=True
        ):
            for part, rows in self.population.parts.items():
                self.diverged |= not state[part].isfinite().all()  # no loss has seen the last step
                if self.phase == Phase.TRAINING:
                    rows[agent] = state[part]

    def curves(self) -> Curves:
        return Curves(
            self.population.game.batch_size, self.ends, [*map(list, self.pairs)], self.wins.tolist()
        )

    def save(self) -> bytes:
        """All that `restore` needs, as a safetensors file."""
        tensors: Tensors = {
            "wins": torch.from_numpy(self.wins),
            "played": torch.from_numpy(self.played),
            "seconds": torch.tensor(self.seconds, dtype=torch.float64),
        }
        if self.phase == Phase.TRAINING:
            tensors |= {str(part): rows for part, rows in self.population.parts.items()}
        for number, pairing in self.playing.items():
            for own, state in enumerate(pairing.seats):
                tensors |= {
                    f"{number}.{own}.{name}": value.to("cpu", copy=True) for name, value in state.items()
                }
        return safetensors.torch.save(tensors, {"format": FORMAT})

    def restore(self, saved: bytes) -> None:
        tensors = safetensors.torch.load(saved)
        self.wins, self.played = tensors["wins"].numpy(), tensors["played"].numpy()
        self.seconds = tensors["seconds"].item()
        if self.phase == Phase.TRAINING:
            self.population.parts = {part: tensors[part] for part in self.population.parts}
        for number in np.flatnonzero((self.played > 0) & (self.played < self.batches)).tolist():
            pairing = self.open(number)
            pairing.played = int(self.played[number])
            for own, state in enumerate(pairing.seats):
                state.update({name: tensors[f"{number}.{own}.{name}"] for name in state})


def advance(engine: Engine, runs: Sequence[Run]) -> Iterator[list[Run]]:
    """Plays the runs to their ends. After each block, yields the run of each pairing that took part."""
    while lanes := _next_stack(runs, engine.runtime.width):
        pairings = [run.open(number) for run, number in lanes]
        for block in engine.play(pairings, lanes[0][0].batches):
            live = [(lane, run) for lane, (run, _) in enumerate(lanes) if not run.diverged]
            for lane, run in live:
                run.record(pairings[lane], block, lane)
            yield [run for _, run in live]
            if all(run.diverged for run, _ in lanes):
                break


def _next_stack(runs: Sequence[Run], width: int) -> list[tuple[Run, int]]:
    """Ready pairings that stand at the same batch of the same number: begun ones first, then long chains."""
    ready = [(run, number) for run in runs for number in run.ready()]
    ready.sort(key=lambda lane: (-lane[0].played[lane[1]], -lane[0].chain[lane[1]]))
    spans = [(run.played[number], run.batches) for run, number in ready]
    return [lane for lane, span in zip(ready, spans, strict=True) if span == spans[0]][:width]


@contextmanager
def one_thread() -> Iterator[None]:
    """As in the workflow's jobs. Threads would change the order of sums, and with it the result's bits."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def train_population(
    population: Population,
    pictures: NDArray[np.uint8],
    schedule: Sequence[Sequence[int]],
    games: int,
    seed: int,
) -> Curves:
    """Trains the population in place: each pair of the schedule in turn plays `games` games.

    On `Population.fresh` of the same seed this gives exactly the result of the train stage.
    """
    game = population.game
    run = Run(population, seed, Phase.TRAINING, schedule, games)
    with one_thread():
        for _ in advance(Engine(game, seed, Phase.TRAINING, pictures, Runtime.detect(game)), [run]):
            pass
    if run.diverged:
        raise FloatingPointError(DIVERGED)
    return run.curves()
