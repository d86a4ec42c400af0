"""Evaluation reward against how much the pair had trained."""

import numpy as np

from plurality.report.parts import Plate
from plurality.report.signalling.design import Design, grouped, populations_of
from plurality.report.signalling.figures.shared import facets, legend
from plurality.report.signalling.population import Population
from plurality.report.signalling.statistics import Floats

BINS = 5


def reward_by_exposure(design: Design) -> Plate:
    groups = grouped((arm for arm in design.main if arm.trained), lambda arm: arm.topology)
    x_label = "The two agents' training games (thousands)"
    figure, axes = facets(["Had met in training", "Had never met"], x_label, "Overall evaluation reward")
    axes[1].sharex(axes[0])
    for topology, arms in groups.items():
        games, rewards, met = np.hstack([_pairs(population) for population in populations_of(arms)])
        colour = design.colours[topology]
        for panel, chosen in zip(axes, (met > 0, met == 0), strict=True):
            panel.plot(
                games[chosen], rewards[chosen], ".", color=colour, alpha=0.3, ms=4, mew=0, rasterized=True
            )
            panel.plot(*_binned(games[chosen], rewards[chosen]), "o-", color=colour, markersize=3, zorder=3)
    legend(figure, {topology: {"color": design.colours[topology]} for topology in groups})
    caption = (
        "Each evaluation pair's reward against the games that its two agents had played in training. "
        f"Lines join the means of up to {BINS} groups of about equal size."
    )
    return Plate("reward-by-exposure", figure, caption)


def _pairs(population: Population) -> Floats:
    """Thousands of games, reward, and whether they had met × evaluation pairs."""
    games = population.games_played[population.evaluation.pairs].sum(axis=1) / 1000
    return np.array([games, population.evaluation.overall, population.had_met])


def _binned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    ranks = np.searchsorted(np.sort(x), x)  # equal values share a bin
    _, bins, counts = np.unique(BINS * ranks // max(1, len(x)), return_inverse=True, return_counts=True)
    return np.bincount(bins, x) / counts, np.bincount(bins, y) / counts
