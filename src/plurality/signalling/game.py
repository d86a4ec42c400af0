"""One batch of the signalling game for a stack of pairs: play, loss, gradient and Adam.

Shapes are written with A pairs in the stack, B games in the batch and C candidates in a game.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from plurality.signalling.agent import Agent, sample, to_pixels
from plurality.signalling.lstm import one_hot
from plurality.signalling.settings import GameSettings
from plurality.signalling.weights import Part, pack, unpack

EXPLORING_MESSAGES = 1_000_000
ADAM_BETAS = (0.9, 0.999)
ADAM_EPSILON = 1e-8


class Learner(NamedTuple):
    """One part's flat weights (A, size), with Adam's two running averages of its gradient."""

    weights: Tensor
    mean: Tensor
    square: Tensor


class Player(NamedTuple):
    """What one role changes of its agents. The idle head is not here, so it cannot move."""

    encoder: Learner
    head: Learner
    statistics: Tensor


class Batch(NamedTuple):
    pictures: Tensor
    """(A, pictures, size, size, 3), for `to_pixels`: B targets, then B for each independent distractor."""
    uniform: Tensor
    """(A, B, message length + 1): decides each symbol, then the receiver's choice."""
    encoder_rates: Tensor
    head_rates: Tensor
    """From `adam_rates`. A head has taken fewer steps than its encoder."""


def play(sender: Agent, receiver: Agent, pictures: Tensor, uniform: Tensor) -> tuple[Tensor, Tensor]:
    """Each game's reward and loss, both (A, B)."""
    game, games = sender.game, sender.game.batch_size
    pixels = to_pixels(pictures, sender.precision)
    message = sender.speak(sender.encode(pixels[:, :games]), uniform[..., :-1])
    heard = receiver.listen(message.symbols)

    # The target is always candidate 0. The receiver samples from scores, so it cannot favour a place.
    seen = receiver.encode(pixels)
    if game.distractors == "shared":
        candidates = [seen.roll(-offset, 1) for offset in range(game.candidates)]
    else:
        candidates = list(seen.split(games, 1))
    policy = torch.stack([(heard * own).sum(-1) for own in candidates], 1).log_softmax(1)  # (A, C, B)
    choice = sample(policy.detach(), uniform[..., -1])
    reward = (choice == 0).to(policy.dtype)

    advantage = reward - reward.mean(1, keepdim=True)
    exploring = sender.statistics["messages_sent"][:, 0] < EXPLORING_MESSAGES
    alpha = torch.where(exploring, 0.1 - 0.1 * advantage.abs(), 0.01)
    sender.statistics["messages_sent"] = sender.statistics["messages_sent"] + games

    if game.recipe == "reinforce":
        log_choice = (policy * one_hot(choice, game.candidates).mT).sum(1)
        # Equation 3 of the paper, as a loss to minimise.
        loss = -advantage * (message.log_probability + log_choice) - alpha * message.entropy
    else:
        # The receiver learns to tell the target from all B targets, and its success rewards the sender.
        log_target = (heard @ seen[:, :games].mT).log_softmax(-1).diagonal(dim1=1, dim2=2)
        spread, centre = torch.std_mean(log_target.detach(), 1, keepdim=True)
        advantage = (log_target.detach() - centre) / (spread + 1e-6)
        loss = -advantage * message.log_probability - log_target - alpha * message.entropy
    return reward, loss


def step(game: GameSettings, dtype: torch.dtype, sender: Player, receiver: Player, batch: Batch) -> Tensor:
    """Plays one batch and updates both players in place. Returns each pair's wins and loss, (A, 2)."""

    def training_agent(role: Part, encoder: Tensor, head: Tensor, statistics: Tensor) -> Agent:
        weights = unpack(game, "encoder", encoder), unpack(game, role, head)
        return Agent(game, *weights, unpack(game, "statistics", statistics), training=True, precision=dtype)

    learners = (sender.encoder, sender.head, receiver.encoder, receiver.head)
    leaves = [learner.weights.detach().requires_grad_() for learner in learners]
    with torch.enable_grad():
        speaker = training_agent("sender", leaves[0], leaves[1], sender.statistics)
        listener = training_agent("receiver", leaves[2], leaves[3], receiver.statistics)
        rewards, losses = play(speaker, listener, batch.pictures, batch.uniform)
        loss = losses.mean(1)
        gradients = torch.autograd.grad(loss.sum(), leaves)  # pairs share no weights, so each gets its own

    rates = (batch.encoder_rates, batch.head_rates) * 2
    for learner, gradient, own_rates in zip(learners, gradients, rates, strict=True):
        adam(learner, gradient, own_rates)
    sender.statistics.copy_(pack(game, "statistics", speaker.statistics))
    receiver.statistics.copy_(pack(game, "statistics", listener.statistics))
    return torch.stack([rewards.sum(1), loss.detach()], 1)


def adam_rates(learning_rate: float, steps: int) -> tuple[float, float]:
    """Adam's factors for the mean and for the root mean square at a step, counted from 1."""
    return learning_rate / (1 - ADAM_BETAS[0] ** steps), (1 - ADAM_BETAS[1] ** steps) ** -0.5


def adam(learner: Learner, gradient: Tensor, rates: Tensor) -> None:
    weights, mean, square = learner
    mean.copy_(ADAM_BETAS[0] * mean + (1 - ADAM_BETAS[0]) * gradient)
    square.copy_(ADAM_BETAS[1] * square + (1 - ADAM_BETAS[1]) * gradient * gradient)
    weights.sub_(rates[0] * mean / (rates[1] * square.sqrt() + ADAM_EPSILON))
