"""What the agents say, and how far through the graph it carries."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from plurality.report.parts import Plate
from plurality.report.signalling.design import Arm, Design, grouped, populations_of
from plurality.report.signalling.figures.shared import (
    MOST_PANELS,
    chance_line,
    dots_and_intervals,
    first,
    hide_y_axis,
    legend,
    name_rows,
    text_inches,
    wrapped,
)
from plurality.report.signalling.population import Population
from plurality.report.signalling.statistics import Difference, Floats, mean_of_known
from plurality.report.style import INK, panels

Measure = Callable[[Population], float]

TITLES = {
    "entropy": "Message entropy (bits)",
    "length": "Message length (symbols)",
    "distinct": "Distinct messages",
    "topsim": "Topographic similarity",
    "posdis": "Positional disentanglement",
    "bosdis": "Bag-of-symbols\ndisentanglement",
}
FACTOR_TITLES = {
    "information": ("Information in messages (bits)", "shuffled_information"),
    "accuracy": ("Accuracy on this factor alone", "accuracy_chance"),
    "probe": ("Probe of the encoder", "probe_chance"),
}
"""Each measure's title, and the measure that gives its chance level."""
MATRICES = {"success": "Success without fine-tuning", "agreement": "Agreement of messages"}
MOST_GROUPS, MOST_FACTORS = 12, 6
LABEL_WIDTH = 42
KEY = (
    "A dot is one seed's mean over agents and centralities; the diamond is their mean, with its 95% interval."
)


def language_measures(design: Design) -> Plate:
    groups, left_out = first(grouped(design.arms), MOST_PANELS)
    populations = populations_of(design.arms)
    names = [name for name in TITLES if any(name in each.language["agents"] for each in populations)]
    figure, axes = panels(len(names) // 3, 3, row_height=0.6 + _row_inches(groups), sharey=True)
    for panel, name in zip(axes, names, strict=True):
        measure = partial(_mean_measure, name)
        dots_and_intervals(
            panel, [_row(design, row, arms, measure) for row, arms in enumerate(groups.values())]
        )
        panel.set_xlabel(TITLES[name])
        hide_y_axis(panel)
    name_rows(axes[0], [wrapped(name, LABEL_WIDTH) for name in groups])
    return Plate("language-measures", figure, f"Measures of each agent's messages. {KEY}{left_out}")


def factor_measures(design: Design) -> list[Plate]:
    groups, left_out = first(grouped(design.arms), MOST_GROUPS)
    populations = populations_of(design.arms)
    every_factor = {factor: None for each in populations for factor in each.language["factors"]}
    factors, factors_left_out = first(every_factor, MOST_FACTORS)
    if not factors:
        return []
    rows = [(factor, name) for factor in factors for name in (None, *groups)]
    inches = 0.5 + len(factors) * (0.2 + _row_inches(groups))
    figure, axes = panels(1, len(FACTOR_TITLES), row_height=inches, sharey=True)
    for panel, (measure, (title, chance)) in zip(axes, FACTOR_TITLES.items(), strict=True):
        found, expected = (
            [
                _row(design, row, groups[name], partial(Population.factor_mean, factor=factor, measure=key))
                for row, (factor, name) in enumerate(rows)
                if name
            ]
            for key in (measure, chance)
        )
        dots_and_intervals(panel, found)
        panel.plot(
            [each.mean for _, each, _ in expected],
            [row for row, _, _ in expected],
            "x",
            color=INK,
            ms=3,
            mew=0.6,
        )
        panel.set_xlabel(wrapped(title, 24))
        hide_y_axis(panel)
    headings = [row for row, (_, name) in enumerate(rows) if not name]
    name_rows(axes[0], [wrapped(name or factor, LABEL_WIDTH) for factor, name in rows], headings)
    caption = (
        "What the messages name: their mutual information with each factor, accuracy when the candidates "
        "differ in that factor only, and whether a linear probe finds the factor in the encoder. A cross "
        f"marks chance; for information, that is its value with the labels shuffled. {KEY}"
    )
    return [Plate("language-factors", figure, caption + (left_out or factors_left_out))]


def by_distance(design: Design) -> list[Plate]:
    groups, left_out = first(grouped(arm for arm in design.grid if arm.family), MOST_GROUPS)
    if not groups:
        return []
    figure, axes = panels(1, len(MATRICES), row_height=2.6)
    facets = list(dict.fromkeys(arms[0].facet for arms in groups.values()))
    styles = {
        name: {
            "color": design.colours[arms[0].topology],
            "marker": "osD^vP*X<>ph"[facets.index(arms[0].facet)],
            "markersize": 3.5,
        }
        for name, arms in groups.items()
    }
    for panel, (matrix, title) in zip(axes, MATRICES.items(), strict=True):
        for name, arms in groups.items():
            distances, by_seed = _by_distance(populations_of(arms), matrix)
            panel.plot(distances, mean_of_known(by_seed), **styles[name])
            dots = np.tile(distances, len(by_seed)), by_seed.ravel()
            panel.plot(*dots, ".", color=styles[name]["color"], alpha=0.45, markersize=4, markeredgewidth=0)
        panel.set(xlabel="Distance in the graph (edges)", ylabel=title)
        panel.locator_params(axis="x", integer=True, min_n_ticks=1)
    for candidates in sorted({arms[0].settings["candidates"] for arms in groups.values()}):
        chance_line(axes[0], candidates)
    legend(figure, styles)
    caption = (
        "Cross-play against distance in the graph. A dot is one seed's mean over all pairs of agents that "
        "far apart, and the line is the mean over seeds. The longest distances rest on few pairs."
    )
    return [Plate("crossplay-by-distance", figure, caption + left_out)]


def by_community(design: Design) -> list[Plate]:
    divided = (arm for arm in design.arms if arm.populations[0].graph.get("communities"))
    groups, left_out = first(grouped(divided), MOST_GROUPS)
    if not groups:
        return []
    rows = [(name, within) for name in groups for within in (True, False)]
    labels = [f"{wrapped(name, LABEL_WIDTH)}\n{'within' if within else 'across'}" for name, within in rows]
    inches = 0.6 + (0.06 + text_inches(labels)) * len(rows)
    figure, axes = panels(1, len(MATRICES), row_height=inches, sharey=True)
    for panel, (matrix, title) in zip(axes, MATRICES.items(), strict=True):
        means = [
            _row(design, row, groups[name], partial(Population.community_mean, matrix=matrix, within=within))
            for row, (name, within) in enumerate(rows)
        ]
        dots_and_intervals(panel, means)
        panel.set_xlabel(title)
        hide_y_axis(panel)
    name_rows(axes[0], labels)
    caption = f"Cross-play between two agents of one community, and of different ones. {KEY}{left_out}"
    return [Plate("crossplay-by-community", figure, caption)]


def _row_inches(groups: Mapping[str, list[Arm]]) -> float:
    return len(groups) * (0.03 + text_inches(wrapped(name, LABEL_WIDTH) for name in groups))


def _row(design: Design, row: int, arms: Sequence[Arm], measure: Measure) -> tuple[float, Difference, str]:
    return row, Difference(mean_of_known(design.by_seed(arms, measure))), design.colours[arms[0].topology]


def _mean_measure(name: str, population: Population) -> float:
    return float(mean_of_known(population.measure(name)))


def _by_distance(populations: Sequence[Population], matrix: str) -> tuple[Floats, Floats]:
    """The distances that occur, and seeds × distances: the matrix's mean over pairs that far apart."""
    seeds = np.concatenate([np.full(each.size**2, each.seed) for each in populations])
    distances = np.concatenate([each.distances.ravel() for each in populations])
    values = pd.Series(np.concatenate([each.matrix(matrix).ravel() for each in populations]))
    means = values.groupby([seeds, distances]).mean().unstack().drop(columns=0)
    return means.columns.to_numpy(), means.to_numpy()
