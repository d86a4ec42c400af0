"""Whole schedules: against the plain implementation, and whether anything is learned."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from pydantic import ValidationError
from torch.testing import assert_close

from plurality.settings import InputError
from plurality.signalling.agent import Agent
from plurality.signalling.draws import Phase
from plurality.signalling.population import Population
from plurality.signalling.settings import PICTURE_SIZES, GameSettings
from plurality.signalling.stack import Engine, Runtime
from plurality.signalling.training import Run, advance, curve_ends, train_population
from tests.signalling import oracle
from tests.signalling.cells import SMALL, pictures

# Three pairings can start together; the last two each wait for earlier ones.
SCHEDULE = [(0, 1), (2, 3), (5, 4), (1, 2), (1, 5)]


@pytest.mark.parametrize(
    ("choice", "batches"),
    [
        ({}, 27),
        ({"recipe": "contrastive"}, 4),
        ({"encoder": "authors", "distractors": "independent", "batch_size": 4}, 4),
    ],
)
def test_stacked_training_equals_the_plain_game_played_in_sequence(choice, batches):
    game = SMALL.model_copy(update=choice)
    shown = pictures(40, PICTURE_SIZES[game.encoder])
    fresh = Population.fresh(game, 7, seed=2).parts
    population = Population(game, {part: rows.double() for part, rows in fresh.items()})
    expected, wins = oracle.train_plainly(population, shown, SCHEDULE, batches, seed=2)

    run = Run(population, 2, Phase.TRAINING, SCHEDULE, batches * game.batch_size)
    runtime = replace(Runtime.detect(game), precision=torch.float64, width=3)
    lanes = [len(stack) for stack in advance(Engine(game, 2, Phase.TRAINING, shown, runtime), [run])]
    assert max(lanes) == 3
    assert run.wins.tolist() == np.add.reduceat(wins, [0, *run.ends[:-1]], axis=1).tolist()
    for part, rows in population.parts.items():
        assert_close(rows, expected[part], rtol=0, atol=1e-6)  # a thousandth of one step
        assert rows[6].equal(fresh[part][6].double())  # this agent never played


def late_reward(recipe):
    population = Population.fresh(GameSettings(recipe=recipe, message_length=2, batch_size=16), 12, seed=0)
    curves = train_population(population, pictures(200), np.arange(12).reshape(6, 2), 200 * 16, seed=0)
    return curves.rewards()[:, -3:].mean()


@pytest.mark.parametrize("recipe", ["reinforce", pytest.param("contrastive", marks=pytest.mark.slow)])
def test_pairs_learn_through_the_channel_and_only_through_it(recipe, monkeypatch):
    assert late_reward(recipe) > 0.4
    listen = Agent.listen
    monkeypatch.setattr(Agent, "listen", lambda self, symbols: listen(self, torch.ones_like(symbols)))
    assert late_reward(recipe) == pytest.approx(0.25, abs=0.023)  # four standard errors


@pytest.mark.parametrize(
    ("batches", "length"), [(1, 1), (198, 1), (199, 2), (1000, 10), (10_001, 100), (10**6, 500)]
)
def test_evaluation_curves_keep_at_least_100_entries(batches, length):
    ends = curve_ends(Phase.EVALUATION, batches)
    assert (ends[0], ends[-1]) == (length, batches)
    assert len(ends) >= min(100, batches)


def test_training_curves_have_at_most_10_entries():
    for batches in range(1, 300):
        ends = curve_ends(Phase.TRAINING, batches)
        assert len(ends) <= 10
        assert ends[-1] == batches
        assert np.diff(ends, prepend=0).min() > 0


@pytest.mark.parametrize(
    ("count", "schedule", "games", "message"),
    [
        (15, [(0, 1)], 6, "at least 16 pictures, but training has 15"),
        (20, [(1, 1)], 6, "not a pair"),
        (20, [(0, 2)], 6, "not a pair"),
        (20, [(0, 1)], 0, "at least one game"),
    ],
)
def test_impossible_training_is_refused(count, schedule, games, message):
    with pytest.raises(InputError, match=message):
        train_population(Population.fresh(SMALL, 2, seed=0), pictures(count), schedule, games, seed=0)


def test_impossible_batches_are_refused():
    with pytest.raises(ValidationError, match="at most 4096"):
        GameSettings(batch_size=1024, candidates=5, distractors="independent")
    with pytest.raises(ValidationError, match="batch_size must be at least candidates"):
        GameSettings(batch_size=3)
    assert GameSettings(batch_size=3, distractors="independent").candidates == 4


def test_divergence_is_an_error():
    population = Population.fresh(SMALL.model_copy(update={"learning_rate": 1e30}), 2, seed=0)
    with pytest.raises(FloatingPointError, match="learning_rate"):
        train_population(population, pictures(20), [(0, 1)], games=60, seed=0)
