"""Learning curves: the paper's figures 5, 6 and 7."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from plurality.report.parts import Plate
from plurality.report.signalling.curves import Curves, Integers
from plurality.report.signalling.design import Arm, Design, grouped, join
from plurality.report.signalling.figures.shared import MOST_PANELS, chance_line, facets, first, legend
from plurality.report.signalling.statistics import Floats
from plurality.report.style import GREY, INK, darken, lighten

Style = dict[str, Any]

LINE_STYLES = (
    (0, (5, 2)),
    (0, (1, 1.5)),
    (0, (5, 1.5, 1, 1.5)),
    (0, (2, 4)),
    (0, (10, 2)),
    (0, (3, 1, 1, 1, 1, 1)),
)
"""One for each centrality."""
BAND = "Lines are means over seeds, and bands one standard deviation between seeds."
EVALUATION_AXES = ("Evaluation games (thousands)", "Mean reward")


def reward_by_topology(design: Design, arms: Sequence[Arm], name: str, lead: str) -> Plate:
    """A panel for each graph, with its controls. An arm that is nobody's control gets its own."""
    controls = {control for arm in arms if not arm.control for control in design.controls(arm)}
    groups, left_out = first(grouped(arm for arm in arms if arm not in controls), MOST_PANELS)
    figure, axes = facets(list(groups), *EVALUATION_AXES)
    styles = _topology_styles(design, [group[0] for group in groups.values()])
    for panel, group in zip(axes, groups.values(), strict=True):
        styles |= _controls(panel, design, group)
        colour = design.colours[group[0].topology]
        _band(panel, *_mean_curves(design, group), color=colour)
        for arm in group if len(group) > 1 else []:
            dashes = LINE_STYLES[design.centralities.index(arm.centrality)]
            games, by_seed = _mean_curves(design, [arm])
            panel.plot(games / 1000, by_seed.mean(axis=0), color=colour, linewidth=0.6, linestyle=dashes)
            styles[arm.centrality] = {"color": INK, "linewidth": 0.6, "linestyle": dashes}
    legend(figure, styles)
    thin = " The thick line averages the centralities, and each thin one is a single centrality."
    several = any(len(group) > 1 for group in groups.values())
    return Plate(name, figure, f"{lead} {BAND}{thin * several}{left_out}")


def reward_by_centrality(design: Design) -> list[Plate]:
    arms = [arm for arm in design.grid if not arm.control]
    if len({arm.centrality for arm in arms}) < 2 and len({arm.topology for arm in arms}) < 2:
        return []
    groups, left_out = first(grouped(arms, lambda arm: join(arm.centrality, arm.facet)), MOST_PANELS)
    figure, axes = facets(list(groups), *EVALUATION_AXES)
    styles = _topology_styles(design, arms)
    for panel, group in zip(axes, groups.values(), strict=True):
        styles |= _controls(panel, design, group)
        for arm in group:
            _band(panel, *_mean_curves(design, [arm]), **styles[arm.topology])
    legend(figure, styles)
    caption = f"Evaluation reward by centrality, as in the paper's figure 6. {BAND}{left_out}"
    return [Plate("reward-by-centrality", figure, caption)]


def training_by_rank(design: Design) -> list[Plate]:
    """Of the paper's BA, or else of every graph. Under uniform centrality there are no ranks."""
    graphs = [arm for arm in design.grid if not arm.control and arm.centrality != "uniform"]
    ba = {arm.topology for arm in design.paper["BA"]}
    arms, left_out = first({arm.label: arm for arm in graphs if arm.topology in ba or not ba}, MOST_PANELS)
    if not arms:
        return []
    figure, axes = facets(list(arms), "The agent's own games (thousands)", "Training reward")
    ranks = ("least central", "median", "most central")
    for panel, arm in zip(axes, arms.values(), strict=True):
        styles = _rank_styles(design.colours[arm.topology])
        careers = zip(*(population.ranked_careers() for population in arm.populations), strict=True)
        for style, seeds in zip(styles, careers, strict=True):
            _band(panel, *_shared_start(seeds), **style)
        chance_line(panel, arm.settings["candidates"])
    colours = {design.colours[arm.topology] for arm in arms.values()}
    shown = _rank_styles(colours.pop() if len(colours) == 1 else GREY)
    legend(figure, dict(zip(ranks, shown, strict=True)))
    caption = (
        "Training reward of the least, the median and the most central of the agents that played, as in the "
        f"paper's figure 7. Each curve ends with its shortest run. {BAND}{left_out}"
    )
    return [Plate("training-by-centrality-rank", figure, caption)]


def _topology_styles(design: Design, arms: Sequence[Arm]) -> dict[str, Style]:
    return {arm.topology: {"color": design.colours[arm.topology]} for arm in arms}


def _rank_styles(colour: str) -> list[Style]:
    shades = ((lighten(colour, 0.35), "o"), (colour, "^"), (darken(colour), ""))
    return [{"color": shade, "marker": marker, "markersize": 2.5} for shade, marker in shades]


def _shared_start(careers: Sequence[Curves]) -> tuple[Integers, Floats]:
    """Games, and seeds × rewards, with each agent's pairings laid end to end."""
    pairings = min(len(career.pairs) for career in careers)
    games = careers[0].games
    offsets = games[-1] * np.arange(pairings)[:, None]
    return (offsets + games).ravel(), np.array([career.rewards[:pairings].ravel() for career in careers])


def _controls(axes: Axes, design: Design, arms: Sequence[Arm]) -> dict[str, Style]:
    """Draws the chance line and the arms' controls, and returns their legend."""
    chance_line(axes, arms[0].settings["candidates"])
    controls = dict.fromkeys(control for arm in arms for control in design.controls(arm))
    styles: dict[str, Style] = {}
    for group in grouped(controls).values():
        topology = group[0].topology
        styles[topology] = {"color": design.colours[topology], "linewidth": 0.9}
        _band(axes, *_mean_curves(design, group), **styles[topology])
    return styles


def _mean_curves(design: Design, arms: Sequence[Arm]) -> tuple[Integers, Floats]:
    """Games, and seeds × rewards."""
    by_seed = [curves.rewards.mean(axis=0) for curves in design.pooled(arms).values()]
    return arms[0].populations[0].evaluation.games, np.array(by_seed)


def _band(axes: Axes, games: Integers, by_seed: Floats, **style: Any) -> None:
    mean = by_seed.mean(axis=0)
    if len(games) == 1:
        style["marker"] = "o"
    axes.plot(games / 1000, mean, **style)
    if len(by_seed) > 1:
        spread = by_seed.std(axis=0, ddof=1)
        axes.fill_between(games / 1000, mean - spread, mean + spread, color=style["color"], alpha=0.15, lw=0)
