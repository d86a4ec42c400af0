"""The signalling game written plainly: one pair, eager, on torch.nn's own layers.

It is the benchmark's baseline and the tests' oracle, so it shares no computation with the engine.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from plurality.signalling.settings import GameSettings


class PlainAgent(nn.Module):
    def __init__(self, game: GameSettings) -> None:
        super().__init__()
        self.game = game
        compact = game.encoder == "compact"
        windows, strides = ((4, 2, 2, 2), (4, 2, 2, 2)) if compact else ((3, 3, 3, 3), (2, 2, 2, 2))
        layers: list[nn.Module] = []
        for inputs, outputs, window, stride in zip(
            (3, 32, 32, 64), (32, 32, 64, 64), windows, strides, strict=True
        ):
            layers += [
                nn.Conv2d(inputs, outputs, window, stride, bias=False),
                nn.BatchNorm2d(outputs),
                nn.ReLU(),
            ]
        self.encoder = nn.Sequential(*layers, nn.Flatten(), nn.Linear(64 if compact else 576, 64))

        self.standardise = nn.BatchNorm1d(64, affine=False)
        self.sender_embedding = nn.Embedding(game.vocabulary + 1, 32)
        self.sender = nn.LSTMCell(32, 64)
        self.output = nn.Linear(64, game.vocabulary)
        if game.initialisation == "tuned":
            nn.init.uniform_(self.output.weight, -1, 1)
        self.receiver_embedding = nn.Embedding(game.vocabulary, 32)
        self.receiver = nn.LSTM(32, 64, batch_first=True)
        self.messages_sent = 0

    def speak(self, vectors: Tensor, uniform: Tensor | None) -> tuple[Tensor, Tensor]:
        """Symbols (games, length), not yet cut at the end marker, and their policies' log-probabilities."""
        if self.game.initialisation == "tuned":
            hidden = cell = self.standardise(vectors)
        else:
            hidden, cell = vectors, torch.zeros_like(vectors)
        symbol = torch.full((len(vectors),), self.game.vocabulary)
        symbols, policies = [], []
        for position in range(self.game.message_length):
            hidden, cell = self.sender(self.sender_embedding(symbol), (hidden, cell))
            policy = self.output(hidden).log_softmax(1)
            symbol = policy.argmax(1) if uniform is None else draw(policy, uniform[:, position])
            symbols.append(symbol)
            policies.append(policy)
        return torch.stack(symbols, 1), torch.stack(policies, 1)

    def listen(self, symbols: Tensor) -> Tensor:
        states: Tensor = self.receiver(self.receiver_embedding(symbols))[0]
        return states[torch.arange(len(symbols)), lengths(symbols) - 1]


class Outcome(NamedTuple):
    rewards: Tensor
    loss: Tensor


def normalise(pictures: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
    """uint8 (N, size, size, 3) to PyTorch's usual (N, 3, size, size)."""
    return pictures.permute(0, 3, 1, 2).contiguous().to(dtype).sub_(128).div_(64)


def draw(log_probabilities: Tensor, uniform: Tensor) -> Tensor:
    cumulative = log_probabilities.detach().exp().cumsum(1)
    found = torch.searchsorted(cumulative, uniform[:, None].contiguous(), right=True)[:, 0]
    return found.clamp(max=cumulative.shape[1] - 1)


def lengths(symbols: Tensor) -> Tensor:
    """Up to and including the first 0."""
    return ((symbols != 0).cumprod(1).sum(1) + 1).clamp(max=symbols.shape[1])


def play(sender: PlainAgent, receiver: PlainAgent, pictures: Tensor, uniform: Tensor) -> Outcome:
    """One batch. The pictures start with the targets; further candidates follow in the same order."""
    game, games = sender.game, torch.arange(sender.game.batch_size)
    symbols, policies = sender.speak(sender.encoder(pictures[: len(games)]), uniform)
    length = lengths(symbols)
    emitted = torch.arange(game.message_length) < length[:, None]
    log_message = (policies.gather(2, symbols[:, :, None])[:, :, 0] * emitted).sum(1)
    entropy = (-(policies.exp() * policies).sum(2) * emitted).sum(1) / length

    heard, seen = receiver.listen(symbols), receiver.encoder(pictures)
    if game.distractors == "shared":
        candidates = (games[:, None] + torch.arange(game.candidates)) % len(games)
    else:
        candidates = games[:, None] + torch.arange(game.candidates) * len(games)
    policy = torch.einsum("gch,gh->gc", seen[candidates], heard).log_softmax(1)
    choice = draw(policy, uniform[:, -1])
    rewards = (choice == 0).to(policy.dtype)

    advantage = rewards - rewards.mean()
    alpha = 0.1 - 0.1 * advantage.abs() if sender.messages_sent < 1_000_000 else 0.01
    sender.messages_sent += len(games)
    if game.recipe == "reinforce":
        losses = -advantage * (log_message + policy[games, choice])
    else:
        errors = nn.functional.cross_entropy(heard @ seen[: len(games)].T, games, reduction="none")
        advantage = (errors.mean() - errors).detach() / (errors.std().detach() + 1e-6)
        losses = errors - advantage * log_message
    return Outcome(rewards, (losses - alpha * entropy).mean())


class PlainPair:
    """Two agents and a fresh optimiser."""

    def __init__(self, first: PlainAgent, second: PlainAgent) -> None:
        self.agents = (first, second)
        self.optimiser = torch.optim.Adam(
            [*first.parameters(), *second.parameters()], first.game.learning_rate
        )

    def step(self, sender: int, pictures: Tensor, uniform: Tensor) -> Outcome:
        self.optimiser.zero_grad()  # the idle heads' gradients stay None, so Adam leaves them alone
        outcome = play(self.agents[sender], self.agents[1 - sender], pictures, uniform)
        outcome.loss.backward()
        self.optimiser.step()
        return outcome
