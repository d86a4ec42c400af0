from collections import Counter

import numpy as np
import pytest
from scipy.stats import binomtest, chisquare

from plurality.signalling import draws
from plurality.signalling.draws import BLOCK, Phase
from tests.signalling.cells import SMALL


def assert_uniform(outcomes, kinds):
    counts = Counter(map(tuple, outcomes))
    assert len(counts) == kinds
    assert chisquare(list(counts.values())).pvalue > 0.001


@pytest.mark.parametrize(("count", "total", "kinds"), [(3, 5, 60), (4, 4, 24), (1, 7, 7)])
def test_every_ordered_choice_of_distinct_pictures_is_equally_likely(count, total, kinds):
    rows = draws.distinct(np.random.default_rng(0), 20_000, count, total).tolist()
    assert all(len(set(row)) == count for row in rows)
    assert_uniform(rows, kinds)


def test_independent_games_have_distinct_candidates():
    game = SMALL.model_copy(update={"distractors": "independent"})
    shown = draws.games(game, game.candidates, np.random.default_rng(0)).pictures
    by_game = shown.reshape(BLOCK, game.candidates, game.batch_size)
    assert (np.sort(by_game, axis=1) == np.arange(game.candidates)[:, None]).all()


def test_evaluation_pairs_are_uniform_and_extend_each_other():
    pairs = draws.evaluation_pairs(seed=0, agents=4, pairs=2000)
    assert_uniform(pairs, 12)
    assert draws.evaluation_pairs(seed=0, agents=4, pairs=10) == pairs[:10]
    assert draws.evaluation_pairs(seed=1, agents=4, pairs=10) != pairs[:10]


def test_seats_and_roles_are_fair_coins():
    first_seats = [draws.seats(0, Phase.TRAINING, number, (0, 1))[0] for number in range(1000)]
    senders = [seat for block in range(40) for seat in draws.senders(0, Phase.TRAINING, block)]
    for coins in (first_seats, senders):
        assert binomtest(sum(coins), len(coins)).pvalue > 0.001
