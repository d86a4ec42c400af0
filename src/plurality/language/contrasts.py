"""Games whose candidates differ in one factor only."""

import numpy as np

from plurality.language.corpus import Integers, distinct_rows
from plurality.language.crossplay import Vectors

SETS = 256


def contrast_sets(labels: Integers, factor: int, candidates: int) -> Integers | None:
    """Sets × width pictures that all differ in the factor and agree in the others. None if no two do.

    The width is `candidates`, or else the most that half of the pictures with any such rival can fill.
    """
    values = labels[:, factor]
    group = distinct_rows(np.delete(labels, factor, axis=1))[1]
    choices = np.bincount(group[distinct_rows(labels)[0]])[group]  # values in each picture's group
    if choices.max() < 2:
        return None
    width = min(candidates, int(np.median(choices[choices > 1])))
    generator = np.random.default_rng(factor)
    sets = []
    for anchor in generator.choice(np.flatnonzero(choices >= width), SETS):
        members = generator.permutation(np.flatnonzero(group == group[anchor]))
        first_of_each_value = np.sort(np.unique(values[members], return_index=True)[1])
        sets.append(members[first_of_each_value[:width]])
    return np.array(sets)


def contrast_accuracy(sets: Integers, heard: Vectors, seen: Vectors) -> float:
    """A greedy receiver's reward, given its vector for each picture's message and for the picture itself.

    Each member of a set is the target once, so ignoring the message earns exactly one over the width.
    """
    scores = heard[sets] @ seen[sets].transpose(0, 2, 1)  # sets × targets × candidates
    best = scores == scores.max(axis=2, keepdims=True)
    return float(np.mean(np.diagonal(best, axis1=1, axis2=2) / best.sum(axis=2)))
