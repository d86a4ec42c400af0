from collections import Counter

import numpy as np
import pytest

from plurality.neat.evolution import evolve
from plurality.neat.network import Network
from plurality.neat.parity import parity_problem
from plurality.neat.proof import HISTORIES, IntervalNetwork, prove
from plurality.neat.settings import ParityTask
from plurality.neat.streams import long_streams, right_signs, stream_accuracy
from tests.neat import plain


def with_links(network, links):
    old = [(source, target, weight) for source, target, weight, _ in network.to_json()["links"]]
    return Network(plain.genome_of(old + links), plain.PARITY)


def time_bomb():
    """Right until a slow counter, which any 1 resets, has seen a long run of zeros."""
    counter = [(5, 5, 1.0), (1, 5, -1.4995), (0, 5, -1.5)]
    fuse = [(5, 6, 100), (1, 6, -5), (6, 7, 5), (7, 2, 10), (1, 8, 100), (8, 2, 10)]
    return with_links(plain.handmade_parity(), counter + fuse)


def test_the_handmade_network_is_proved():
    assert prove(plain.handmade_parity()).verdict == "proved"
    accuracy = stream_accuracy(plain.handmade_parity())
    assert accuracy["lengths"][-1] == 10_000
    assert {*accuracy["fair"], *accuracy["biased"], *accuracy["periodic"]} == {1}


def test_a_network_that_fails_only_after_many_bits_is_refuted():
    network = time_bomb()
    assert not any(IntervalNetwork(network).always_right(history) for history in HISTORIES)
    proof = prove(network)
    assert proof.verdict == "refuted"
    assert plain.first_wrong_sign(network.to_json(), proof.stream) == len(proof.stream) - 1 > 50
    accuracy = stream_accuracy(network)
    assert accuracy["fair"][-1] == accuracy["periodic"][2] == 1 > accuracy["periodic"][-1]


def test_an_output_of_zero_is_wrong():
    assert prove(Network(plain.genome_of([]), plain.PARITY)).stream == [0]


def test_the_streams_are_what_their_names_say():
    streams = long_streams()
    assert streams["fair"].mean() == pytest.approx(0.5, abs=0.01)
    assert set(streams["biased"].mean(axis=0).round(1)) == {0, 0.1, 0.9, 1}
    assert streams["periodic"].shape == (10_000, 2 + 2 + 6 + 12 + 30)
    assert (streams["periodic"][60:] == streams["periodic"][:-60]).all()


def test_boxes_strictly_hold_what_the_engine_computes():
    rng = np.random.default_rng(0)
    for _ in range(50):
        network = Network(plain.random_genome(rng, links=25), plain.PARITY)
        intervals, boxes = IntervalNetwork(network), np.zeros((2, 2 + len(network.order), 1))
        for bit in rng.random(8) < 0.5:
            boxes = intervals.step(boxes, np.array([bit]))
            [output] = network.step([2.0 * bit - 1])
            assert boxes[0, -1, 0] < output < boxes[1, -1, 0]


def check_damaged_champions(champions, variants, bits):
    rng, verdicts = np.random.default_rng(0), Counter()
    # Streams of its own, with long runs of either bit, that `prove` has not searched.
    streams = rng.random((bits, 96)) < rng.choice(
        [0.003, 0.05, 0.3, 0.5, 0.7, 0.95, 0.997], (bits // 100, 96)
    ).repeat(100, 0)
    for seed in range(champions):
        champion = evolve(parity_problem(ParityTask(), seed), seed=seed).champion.network
        for damage in np.linspace(0, 1, variants):
            genome = champion.genome.copy()
            genome["weights"][:, 0] += damage * rng.normal(size=len(genome))
            network = Network(genome, plain.PARITY)
            proof = prove(network)
            verdicts[proof.verdict] += 1
            # The boxes alone, so that the search for a failing stream cannot cover for them.
            if any(IntervalNetwork(network).always_right(history) for history in HISTORIES[:3]):
                assert proof.verdict == "proved"
            if proof.verdict == "proved":
                assert right_signs(network, streams).all()
            if proof.verdict == "refuted":
                assert plain.first_wrong_sign(network.to_json(), proof.stream) == len(proof.stream) - 1
    assert min(verdicts["proved"], verdicts["refuted"]) > champions * variants / 10


def test_no_proved_network_fails_a_stream():
    check_damaged_champions(champions=10, variants=12, bits=1000)


@pytest.mark.slow
def test_no_proved_network_fails_a_stream_at_length():
    check_damaged_champions(champions=60, variants=25, bits=10_000)
