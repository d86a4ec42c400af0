"""Fitness against size: non-dominated sorting with crowding distance (NSGA-II, Deb et al. 2002)."""

from bisect import bisect_left

import numpy as np

from plurality.neat.genome import Floats, Integers


def fronts(fitness: Floats, size: Integers) -> Integers:
    """Each genome's front: 0 if none is at least as fit and as small and better in one, and so on.

    >>> fronts(np.array([1.0, 5.0, 4.0, 5.0]), np.array([2, 3, 4, 3])).tolist()
    [0, 0, 1, 0]
    """
    rank = np.empty(len(fitness), np.int64)
    # Going up in size, a front's latest member is its fittest, and so the only one that could dominate.
    latest: list[tuple[float, int]] = []
    order = np.lexsort((-fitness, size))
    for index, point in zip(
        order, zip((-fitness[order]).tolist(), size[order].tolist(), strict=True), strict=True
    ):
        front = bisect_left(latest, point)
        latest[front : front + 1] = [point]
        rank[index] = front
    return rank


def crowding_distance(fitness: Floats, size: Integers, front: Integers) -> Floats:
    """The gap between a genome's two neighbours in its front, summed over both objectives' ranges."""
    order = np.lexsort((size, front))  # within a front, fitness rises with size
    front = front[order]
    first, last = np.searchsorted(front, front), np.searchsorted(front, front, side="right") - 1
    place = np.arange(len(order))
    inner = place[(first < place) & (place < last)]
    gaps = np.full(len(order), np.inf)
    gaps[inner] = 0
    for objective in (fitness[order], size[order]):
        span = (objective[last] - objective[first])[inner]
        gaps[inner] += (objective[inner + 1] - objective[inner - 1]) / np.where(span > 0, span, 1)
    distance = np.empty(len(order))
    distance[order] = gaps
    return distance


def pareto_merit(fitness: Floats, size: Integers) -> Floats:
    """Positive, and higher for an earlier front or, within one, for a lonelier genome."""
    front = fronts(fitness, size)
    # A finite crowding distance is at most 2, so this stays below the step between fronts.
    loneliness = np.minimum(crowding_distance(fitness, size, front), 3) / 4
    merit: Floats = front.max() + 1 - front + loneliness
    return merit
