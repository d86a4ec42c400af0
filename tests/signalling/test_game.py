"""One step of the engine against the plain implementation, and the rules of the game."""

import pytest
import torch
from torch.testing import assert_close

from benchmarks import plain_game
from plurality.signalling.agent import END, Agent, arrange, sample
from plurality.signalling.game import ADAM_BETAS, EXPLORING_MESSAGES, Batch, adam_rates, step
from plurality.signalling.population import Population
from plurality.signalling.settings import PICTURE_SIZES, GameSettings
from plurality.signalling.stack import player, seat
from plurality.signalling.weights import PARTS, unpack
from tests.signalling import oracle
from tests.signalling.cells import SMALL, pictures

GAMES = [
    GameSettings(),
    GameSettings(distractors="independent"),
    GameSettings(recipe="contrastive"),
    SMALL.model_copy(
        update={"encoder": "authors", "initialisation": "authors", "distractors": "independent"}
    ),
    SMALL.model_copy(update={"recipe": "contrastive", "distractors": "independent"}),
    SMALL.model_copy(update={"message_length": 1, "vocabulary": 2, "initialisation": "authors"}),
]


def in_float64(population):
    return Population(population.game, {part: rows.double() for part, rows in population.parts.items()})


def step_once(population, dtype=torch.float64):
    """Agent 0 sends to agent 1. Gives the engine's outcome and states, and the plain game's inputs."""
    game = population.game
    count = game.batch_size * (game.candidates if game.distractors == "independent" else 1)
    shown = torch.from_numpy(pictures(count, PICTURE_SIZES[game.encoder]))
    uniform = torch.rand(game.batch_size, game.message_length + 1, generator=torch.Generator().manual_seed(0))
    states = [{name: value[None] for name, value in seat(population, agent).items()} for agent in (0, 1)]
    rates = torch.tensor(adam_rates(game.learning_rate, 1))
    batch = Batch(arrange(game, shown)[None], uniform[None], rates, rates)
    outcome = step(game, dtype, player(states[0], "sender"), player(states[1], "receiver"), batch)
    return outcome[0], states, (plain_game.normalise(shown, torch.float64), uniform.double())


def gradient(state, part):
    return state[f"{part}_mean"][0] / (1 - ADAM_BETAS[0])


@pytest.mark.parametrize("messages_sent", [0, EXPLORING_MESSAGES])
@pytest.mark.parametrize("game", GAMES)
def test_loss_and_gradients_equal_the_plain_game(game, messages_sent):
    population = in_float64(Population.fresh(game, 2, seed=1))
    oracle.messages_sent(population)[0] = messages_sent
    (wins, loss), states, inputs = step_once(population)

    plain = [oracle.to_plain(population, agent) for agent in (0, 1)]
    expected = plain_game.play(*plain, *inputs)
    expected.loss.backward()
    assert 0 < wins == expected.rewards.sum()
    assert_close(loss, expected.loss.detach(), rtol=0, atol=1e-9)
    for state, agent, head in zip(states, plain, ("sender", "receiver"), strict=True):
        for part in ("encoder", head):
            assert gradient(state, part).abs().max() > 1e-4
            assert_close(gradient(state, part), oracle.flat_gradient(agent, part), rtol=0, atol=1e-9)
        assert_close(state["statistics"][0], oracle.flat(agent, "statistics"), rtol=0, atol=1e-9)


def test_bfloat16_gradients_point_the_way_of_the_exact_ones():
    # One end marker is certain, so that rounding cannot change a symbol.
    population = Population.fresh(GameSettings(recipe="contrastive"), 2, seed=1)
    unpack(population.game, "sender", population.parts["sender"])["output_bias"][..., END] = 50
    rounded, exact = step_once(population, torch.bfloat16)[1], step_once(in_float64(population))[1]
    for part in ("encoder", "receiver"):
        agreement = torch.cosine_similarity(gradient(rounded[1], part), gradient(exact[1], part), dim=0)
        assert 0.95 < agreement < 1


def test_the_idle_heads_do_not_move():
    population = in_float64(Population.fresh(SMALL, 2, seed=1))
    _, states, _ = step_once(population)
    moved = [
        {part for part in PARTS if not state[part][0].equal(population.parts[part][agent])}
        for agent, state in enumerate(states)
    ]
    assert moved == [{"encoder", "sender", "statistics"}, {"encoder", "receiver", "statistics"}]


def agent(role):
    parts = {part: unpack(SMALL, part, rows) for part, rows in Population.fresh(SMALL, 1, 0).parts.items()}
    return Agent(SMALL, parts["encoder"], parts[role], parts["statistics"])


def test_the_receiver_hears_the_end_marker_and_nothing_after_it():
    heard = agent("receiver").listen(torch.tensor([[[4, END, END], [4, END, 5], [4, 5, END], [END, 4, 5]]]))[
        0
    ]
    assert heard[0].equal(heard[1])
    assert not heard[0].equal(heard[2])
    assert heard[3].any()


def test_nothing_after_the_end_marker_reaches_the_message_its_probability_or_its_entropy():
    random = torch.Generator().manual_seed(0)
    vectors, uniform = torch.randn(1, 50, 64, generator=random), torch.rand(1, 50, 3, generator=random)
    uniform[..., 0] = 0  # the first symbol ends the message
    sender = agent("sender")
    message = sender.speak(vectors, uniform)
    assert (message.symbols == END).all()

    sender.game = SMALL.model_copy(update={"message_length": 1})
    cut_short = sender.speak(vectors, uniform)
    assert_close(message.log_probability, cut_short.log_probability)
    assert_close(message.entropy, cut_short.entropy)


def test_samples_follow_their_probabilities():
    probabilities = torch.tensor([0.1, 0.0, 0.65, 0.25])
    evenly = (torch.arange(1000) + 0.5) / 1000
    assert sample(probabilities.log()[None, :, None], evenly[None])[0].bincount().tolist() == [
        100,
        0,
        650,
        250,
    ]
