import math
import subprocess
import sys
from itertools import combinations, product

import editdistance
import numpy as np
import pytest
from emlangkit import metrics
from scipy.stats import spearmanr

from plurality.language import bosdis, crossplay, posdis, topsim
from plurality.language.contrasts import contrast_accuracy, contrast_sets
from plurality.language.corpus import distinct_rows
from plurality.language.crossplay import agreement_matrix, success_matrix
from plurality.language.information import entropy, information
from plurality.language.probes import probe_accuracies

SQUARE = [[0, 0], [0, 1], [1, 0], [1, 1]]


def noisy_language(seed, items=150):
    generator = np.random.default_rng(seed)
    meanings = generator.integers(4, size=(items, 3))
    noise = generator.integers(6, size=(items, 4))
    return np.where(generator.random((items, 4)) < 0.4, noise, meanings[:, [0, 1, 2, 0]]), meanings


def test_cases_of_known_value():
    # Meaning distances 1 1 2 2 1 1 against message distances 0 1 1 1 1 0.
    assert topsim([[1], [1], [2], [2]], SQUARE) == pytest.approx(0.5)
    # A symbol for each meaning tells one bit of both factors.
    assert posdis([[1], [2], [3], [4]], SQUARE) == bosdis([[1], [2], [3], [4]], SQUARE) == 0
    # The first position names a factor, the second their parity, and the third is constant.
    assert posdis([[1, 1, 9], [1, 2, 9], [2, 2, 9], [2, 1, 9]], SQUARE) == 0.5
    # Positions name the factors with the same two symbols: their counts confuse them.
    assert (posdis(SQUARE, SQUARE), bosdis(SQUARE, SQUARE)) == (1, 0)
    # Having ended is what the second position says.
    assert posdis([[0], [0, 0], [1], [1, 0]], SQUARE) == 1


@pytest.mark.parametrize("seed", range(3))
def test_measures_equal_emlangkit(seed):
    messages, meanings = noisy_language(seed)
    assert topsim(messages, meanings) == pytest.approx(
        metrics.compute_topographic_similarity(messages, meanings)[0]
    )
    assert posdis(messages, meanings) == pytest.approx(metrics.compute_posdis(messages, meanings))
    assert bosdis(messages, meanings) == pytest.approx(metrics.compute_bosdis(messages, meanings))
    ids = distinct_rows(messages)[1]
    assert entropy(ids) == pytest.approx(metrics.compute_entropy(messages))
    assert information(ids, meanings[:, 0]) == pytest.approx(
        metrics.compute_mutual_information(messages, meanings[:, :1])
    )


@pytest.mark.parametrize("seed", range(3))
def test_topsim_of_ragged_messages_equals_the_definition(seed):
    padded, meanings = noisy_language(seed, items=300)
    messages = [(message[: message[3]] * 10**9 - 1).tolist() for message in padded]
    by_message = [editdistance.eval(a, b) / (len(a + b) / 2 or 1) for a, b in combinations(messages, 2)]
    by_meaning = [sum(map(int.__ne__, a, b)) for a, b in combinations(meanings.tolist(), 2)]
    assert [] in messages
    assert topsim(messages, meanings) == pytest.approx(spearmanr(by_message, by_meaning).statistic)


@pytest.mark.parametrize("measure", [topsim, posdis, bosdis])
def test_undefined_and_malformed(measure):
    assert math.isnan(measure([[3]] * 4, SQUARE))
    assert math.isnan(measure([[]] * 4, SQUARE))
    assert math.isnan(measure([[1]], [[1, 2]]))
    assert math.isnan(measure([[1], [1], [2]], [[0], [0], [1]])) == (measure is not topsim)
    with pytest.raises(ValueError, match="3 messages do not match 4 meanings"):
        measure([[1]] * 3, SQUARE)


def test_distinct_rows_of_long_messages():
    rows = np.random.default_rng(0).choice([0, 255], size=(500, 20), p=[0.05, 0.95]).astype(np.uint8)
    _, *expected = np.unique(rows, axis=0, return_index=True, return_inverse=True)
    assert np.array_equal(np.concatenate(distinct_rows(rows)), np.concatenate(expected))


@pytest.mark.parametrize("candidates", [2, 4, 7])
def test_success_equals_playing_every_game(candidates, monkeypatch):
    monkeypatch.setattr(crossplay, "GAMES_AT_ONCE", 4)
    generator = np.random.default_rng(0)
    messages = generator.integers(3, size=(3, 7, 1))
    vectors = generator.integers(-1, 2, size=(3, 7, 2)).astype(np.float32)  # few values, so many ties
    meanings = generator.integers(-1, 2, size=(3, 3, 2)).astype(np.float32)
    success = success_matrix(messages, vectors, lambda agent, said: meanings[agent, said[:, 0]], candidates)
    for sender, receiver in product(range(3), repeat=2):
        rewards = []
        for shown in combinations(range(7), candidates):
            for place, target in enumerate(shown):
                scores = vectors[receiver, list(shown)] @ meanings[receiver, messages[sender, target, 0]]
                rewards.append((scores[place] == scores.max()) / (scores == scores.max()).sum())
        assert success[sender, receiver] == pytest.approx(np.mean(rewards))


def test_agreement():
    messages = np.array([[[1, 2, 3], [0, 0, 0]], [[2, 3, 0], [0, 0, 0]], [[4, 0, 0], [4, 0, 0]]])
    assert agreement_matrix(messages)[0] == pytest.approx([1, (2 / 3 + 1) / 2, 0])


def test_contrasts_differ_in_one_factor_and_give_a_deaf_receiver_chance():
    generator = np.random.default_rng(0)
    labels = generator.integers([2, 8, 1], size=(200, 3))
    seen = generator.normal(size=(200, 5))
    for factor, width in enumerate([2, 4]):
        sets = contrast_sets(labels, factor, 4)
        assert {tuple(len(set(column)) for column in labels[members].T) for members in sets} == {
            tuple(width if other == factor else 1 for other in range(3))
        }
        assert contrast_accuracy(sets, np.ones_like(seen), seen) == 1 / width
        assert contrast_accuracy(sets, seen, np.zeros_like(seen)) == 1 / width
    assert contrast_sets(labels, 2, 4) is None


def test_probes_find_only_what_the_vectors_hold():
    generator = np.random.default_rng(0)
    labels = generator.integers(4, size=(400, 2))
    vectors = generator.normal(size=(400, 64))
    vectors[:, :4] = 1e-3 * np.eye(4)[labels[:, 0]] + 5
    vectors[:, 4] = 7
    held, absent = probe_accuracies(vectors, labels)
    assert held == 1
    assert absent == pytest.approx(0.25, abs=0.07)


def test_the_measures_need_no_torch():
    script = "import sys, plurality.language.survey; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
