"""Every measure of one population's language, as a `language` record holds them (docs/formats.md)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from plurality.language.contrasts import contrast_accuracy, contrast_sets
from plurality.language.corpus import Corpus, Integers, distinct_rows
from plurality.language.crossplay import Vectors, agreement_matrix, success_matrix
from plurality.language.disentanglement import bag_of_symbols_disentanglement, positional_disentanglement
from plurality.language.information import entropy, information
from plurality.language.probes import probe_accuracies
from plurality.language.topography import topographic_similarity
from plurality.settings import Json

# Held-out pictures come in random order, so the first few are a fair sample, and the same in every arm.
CROSS_PLAY_PICTURES = 256
SAMPLED_PICTURES = 2000
SHUFFLES = 5
DECIMALS = 4


class Speakers(Protocol):
    def __len__(self) -> int: ...

    def encode(self, agent: int, pictures: NDArray[np.uint8]) -> Vectors: ...

    def speak(self, agent: int, vectors: Vectors) -> NDArray[np.uint8]: ...

    def listen(self, agent: int, messages: Integers) -> Vectors: ...


@dataclass(frozen=True)
class Exam:
    """The pictures, and the games on them that every population sits alike."""

    pictures: NDArray[np.uint8]
    labels: Integers
    """Pictures × factors."""
    factors: list[str]
    candidates: int
    lexicon_pictures: int

    @cached_property
    def contrasts(self) -> list[Integers | None]:
        sample = self.labels[:SAMPLED_PICTURES]
        return [contrast_sets(sample, factor, self.candidates) for factor in range(len(self.factors))]

    @cached_property
    def shuffled_labels(self) -> list[Integers]:
        generator = np.random.default_rng(0)
        return [generator.permutation(self.labels) for _ in range(SHUFFLES)]


@dataclass(frozen=True)
class Survey:
    data: Json
    messages: NDArray[np.uint8]
    """Agents × pictures × message length."""


def survey(speakers: Speakers, exam: Exam, progress: Callable[[float], None] = lambda share: None) -> Survey:
    messages, vectors = _describe_pictures(speakers, exam, progress)
    played = slice(CROSS_PLAY_PICTURES)
    success = success_matrix(messages[:, played], vectors[:, played], speakers.listen, exam.candidates)
    with_others = success * (1 - np.eye(len(speakers)))
    listeners = (with_others - np.eye(len(speakers))).argmax(axis=1).tolist()
    clearest = int(with_others.sum(axis=1).argmax())

    of_agents, of_factors = [], []
    for agent, listener in enumerate(listeners):
        corpus = Corpus(messages[agent], exam.labels)
        of_agents.append(_agent_measures(corpus))
        if exam.factors:
            heard = _hear(speakers, listener, messages[agent, :SAMPLED_PICTURES])
            of_factors.append(_factor_measures(corpus, exam, vectors[agent], heard, vectors[listener]))
    data = {
        "agents": _by_measure(of_agents),
        "factors": {
            name: _by_measure([measures[factor] for measures in of_factors])
            for factor, name in enumerate(exam.factors)
        },
        "levels": {name: _levels(exam, factor) for factor, name in enumerate(exam.factors)},
        "listeners": listeners,
        "success": success.round(DECIMALS).tolist(),
        "agreement": agreement_matrix(messages[:, played]).round(DECIMALS).tolist(),
        "lexicon": {
            "agent": clearest,
            "messages": [said[said > 0].tolist() for said in messages[clearest, : exam.lexicon_pictures]],
        },
    }
    return Survey(data, messages)


def _describe_pictures(
    speakers: Speakers, exam: Exam, progress: Callable[[float], None]
) -> tuple[NDArray[np.uint8], Vectors]:
    """Every agent's messages for all the pictures, and its vectors for the sampled ones."""
    messages, vectors = [], []
    for agent in range(len(speakers)):
        seen = speakers.encode(agent, exam.pictures)
        messages.append(speakers.speak(agent, seen))
        vectors.append(seen[:SAMPLED_PICTURES].copy())
        progress((agent + 1) / len(speakers) / 2)
    return np.ascontiguousarray(messages), np.stack(vectors)


def _hear(speakers: Speakers, listener: int, messages: Integers) -> Vectors:
    first, ids = distinct_rows(messages)
    return speakers.listen(listener, messages[first])[ids]


def _agent_measures(corpus: Corpus) -> dict[str, float]:
    measures = {
        "entropy": entropy(corpus.message_ids),
        "length": int(np.count_nonzero(corpus.messages)) / len(corpus.messages),
        "distinct": int(corpus.message_ids.max()) + 1,
    }
    if corpus.meanings.size:
        sample = Corpus(corpus.messages[:SAMPLED_PICTURES], corpus.meanings[:SAMPLED_PICTURES])
        measures["topsim"] = topographic_similarity(sample)
        measures["posdis"] = positional_disentanglement(corpus)
        measures["bosdis"] = bag_of_symbols_disentanglement(corpus)
    return measures


def _factor_measures(
    corpus: Corpus, exam: Exam, own: Vectors, heard: Vectors, seen: Vectors
) -> list[dict[str, float]]:
    """`own` are the sender's vectors of the pictures; `heard` and `seen` are its listener's."""
    probes = probe_accuracies(own, exam.labels[:SAMPLED_PICTURES])
    return [
        {
            "information": information(corpus.message_ids, exam.labels[:, factor]),
            "shuffled_information": float(
                np.mean(
                    [information(corpus.message_ids, labels[:, factor]) for labels in exam.shuffled_labels]
                )
            ),
            "accuracy": math.nan if sets is None else contrast_accuracy(sets, heard, seen),
            "probe": probes[factor],
        }
        for factor, sets in enumerate(exam.contrasts)
    ]


def _levels(exam: Exam, factor: int) -> Json:
    sets, probed = exam.contrasts[factor], exam.labels[:SAMPLED_PICTURES, factor]
    return {
        "entropy": _stored(entropy(exam.labels[:, factor])),
        "accuracy_chance": None if sets is None else _stored(1 / sets.shape[1]),
        "probe_chance": _stored(int(np.bincount(probed).max()) / len(probed)),
    }


def _by_measure(of_agents: list[dict[str, float]]) -> Json:
    return {name: [_stored(measures[name]) for measures in of_agents] for name in of_agents[0]}


def _stored(value: float) -> float | None:
    return None if math.isnan(value) else round(value, DECIMALS)
