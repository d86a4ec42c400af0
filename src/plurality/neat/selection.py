"""Who becomes a parent, and who lives on. Merit is fitness, or the rank under two objectives."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from plurality.neat.compiled import Rules, inner, kernel
from plurality.neat.genome import Floats, Integers, draw_below


class Selection(NamedTuple):
    parents: Integers
    """Two for each child. Species follow one another, so mates are of one species except at the seams."""
    representatives: Integers
    """One survivor of each species, for the next generation to be compared with."""


def select(species: Integers, merit: Floats, rules: Rules, rng: Generator) -> Selection:
    """Each species keeps its best, and fills parent slots in proportion to their mean merit."""
    sizes = np.bincount(species)
    ranked = np.lexsort((-merit, species))
    starts = sizes.cumsum() - sizes
    kept = np.minimum(sizes, np.maximum(rules.keep_at_least, (sizes * rules.keep_share).astype(np.int64)))
    running = np.cumulative_sum(merit[ranked] - min(0.0, merit.min()), include_initial=True)
    slots = share_out(2 * rules.population, (running[starts + kept] - running[starts]) / kept)
    parents = hold_tournaments(merit[ranked], starts, kept, slots, rules, rng)
    return Selection(ranked[parents], ranked[starts + rng.integers(kept)])


def share_out(slots: int, claims: Floats) -> Integers:
    """Shares are rounded down, and the largest claim takes what is left.

    >>> share_out(10, np.array([1.0, 3.0, 2.0])).tolist()
    [1, 6, 3]
    """
    total = claims.sum()
    shares: Integers = (
        slots * (claims / total if total > 0 else np.full_like(claims, 1 / len(claims)))
    ).astype(np.int64)
    shares[claims.argmax()] += slots - shares.sum()
    return shares


def replace(offspring: Floats, old: Floats, rules: Rules, rng: Generator) -> Integers:
    """The next generation, by merit. The offspring are numbered first, then the old population."""
    newcomers = round(rules.offspring_share * rules.population)
    starts, sizes = np.array([0, len(offspring)]), np.array([len(offspring), len(old)])
    slots = np.array([newcomers, rules.population - newcomers])
    return hold_tournaments(np.concatenate([offspring, old]), starts, sizes, slots, rules, rng)


@kernel
def hold_tournaments(
    merit: Floats, starts: Integers, sizes: Integers, slots: Integers, rules: Rules, rng: Generator
) -> Integers:
    """Fills each group's slots with winners from its stretch of `merit`."""
    winners = np.zeros(slots.sum(), np.int64)
    filled = 0
    for group in range(len(slots)):
        for _ in range(slots[group]):
            winners[filled] = starts[group] + tournament(merit[starts[group] :], sizes[group], rules, rng)
            filled += 1
    return winners


@inner
def tournament(merit: Floats, size: int, rules: Rules, rng: Generator) -> int:
    winner = draw_below(size, rng)
    for _ in range(rules.tournament - 1):
        rival = draw_below(size, rng)
        if merit[rival] > merit[winner]:
            winner = rival
    return winner
