"""Carries weights between the engine and the plain implementation, and plays a schedule on the latter."""

import numpy as np
import torch

from benchmarks.plain_game import PlainAgent, PlainPair, normalise
from plurality.signalling import draws
from plurality.signalling.draws import BLOCK, Phase, Stream
from plurality.signalling.weights import PARTS, pack, unpack


def views(agent, of=lambda parameter: parameter.data):
    """The plain agent's tensors, by the engine's names and with their entries in the engine's order."""
    encoder, statistics = {}, {}
    for layer in range(4):
        convolution, norm = agent.encoder[3 * layer], agent.encoder[3 * layer + 1]
        encoder[f"conv{layer}"] = of(convolution.weight).permute(2, 3, 1, 0)
        encoder[f"conv{layer}_scale"], encoder[f"conv{layer}_shift"] = of(norm.weight), of(norm.bias)
        statistics[f"conv{layer}_mean"], statistics[f"conv{layer}_variance"] = (
            norm.running_mean,
            norm.running_var,
        )
    encoder["linear"] = of(agent.encoder[-1].weight).view(64, 64, -1).permute(2, 1, 0)
    encoder["linear_bias"] = of(agent.encoder[-1].bias)
    statistics["vector_mean"] = agent.standardise.running_mean
    statistics["vector_variance"] = agent.standardise.running_var
    statistics["messages_sent"] = torch.tensor([float(agent.messages_sent)])

    def head(embedding, lstm):
        by_input, recurrent, input_bias, recurrent_bias = map(of, lstm.parameters())
        gates = {"input": by_input.T, "recurrent": recurrent.T}
        return gates | {
            "embedding": of(embedding.weight),
            "input_bias": input_bias,
            "recurrent_bias": recurrent_bias,
        }

    sender = head(agent.sender_embedding, agent.sender)
    sender |= {"output": of(agent.output.weight).T, "output_bias": of(agent.output.bias)}
    receiver = head(agent.receiver_embedding, agent.receiver)
    return {"encoder": encoder, "sender": sender, "receiver": receiver, "statistics": statistics}


def messages_sent(population):
    return unpack(population.game, "statistics", population.parts["statistics"])["messages_sent"]


def to_plain(population, number):
    agent = PlainAgent(population.game).to(population.parts["encoder"].dtype)
    for part, targets in views(agent).items():
        for name, matrix in unpack(population.game, part, population.parts[part][number, None]).items():
            targets[name].copy_(matrix.reshape(targets[name].shape))
    agent.messages_sent = int(messages_sent(population)[number])
    return agent


def flat(agent, part, **options):
    return pack(agent.game, part, {name: view[None] for name, view in views(agent, **options)[part].items()})[
        0
    ]


def flat_gradient(agent, part):
    return flat(agent, part, of=lambda own: torch.zeros_like(own) if own.grad is None else own.grad)


def train_plainly(population, pictures, schedule, batches, seed):
    """One pairing after another, on the engine's random draws. Gives the parts, and each batch's wins."""
    agents = [to_plain(population, number) for number in range(len(population))]
    pixels = normalise(torch.from_numpy(pictures), population.parts["encoder"].dtype)
    wins = np.zeros((len(schedule), batches), int)
    for number, pair in enumerate(schedule):
        plain = PlainPair(*(agents[agent] for agent in draws.seats(seed, Phase.TRAINING, number, pair)))
        for batch in range(batches):
            block, row = divmod(batch, BLOCK)
            random = draws.generator(seed, Stream.GAMES, Phase.TRAINING, number, block)
            games = draws.games(population.game, len(pictures), random)
            sender = draws.senders(seed, Phase.TRAINING, block)[row]
            uniform = torch.from_numpy(games.uniform[row]).to(pixels.dtype)
            wins[number, batch] = plain.step(sender, pixels[games.pictures[row]], uniform).rewards.sum()
    return {part: torch.stack([flat(agent, part) for agent in agents]) for part in PARTS}, wins
