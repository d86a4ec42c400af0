"""The post's own figures: its heat maps and a champion, with the course of the runs behind them."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from plurality.report.network import draw_champion
from plurality.report.parity.arms import COST_CAPTION, draw_costs, draw_progress, split
from plurality.report.parity.estimates import log_cost, share
from plurality.report.parity.piece import Piece
from plurality.report.parity.regression import AXES
from plurality.report.parity.runs import of_experiment, solved_count
from plurality.report.parts import Plate, Section
from plurality.report.style import INK, panels

TITLE = "Adding connections against adding nodes"
COSTS = ["evaluations", "generations", "seconds"]
SIZES = ["connections", "disabled", "nodes"]
MAPS = {
    "solved": ("Solutions found", "{:.0f}"),
    "seconds_per_success": ("CPU seconds per success", "{:.3g}"),
    "generations_per_success": ("Generations per success", "{:.0f}"),
    "connections": ("Connections", "{:.1f}"),
    "disabled": ("Disabled connections", "{:.1f}"),
    "nodes": ("Nodes", "{:.1f}"),
}
PROOFS = {
    "proved": "It is proved right on streams of every length.",
    "refuted": "It fails on some stream.",
    "unknown": "Whether it is right on streams of every length is unknown.",
}


def cell_table(grid: pd.DataFrame) -> pd.DataFrame:
    cells = grid.groupby(AXES)
    table = cells["solved"].agg(runs="size", solved="sum")
    costs = cells[COSTS].sum().div(table["solved"].where(table["solved"] > 0), axis=0)
    sizes = grid[grid["solved"]].groupby(AXES)[SIZES].mean()
    return table.join(costs.add_suffix("_per_success")).join(sizes)


def draw_map(axes: Axes, values: pd.DataFrame, style: str) -> None:
    numbers = values.to_numpy(float)
    spread = values.max(axis=None) - values.min(axis=None)
    darkness = (numbers - values.min(axis=None)) / (spread or 1)
    axes.pcolormesh(darkness, cmap="Blues", vmin=-0.15, vmax=1.1, edgecolors="white", linewidth=0.5)
    for (row, column), number in np.ndenumerate(numbers):
        label = "–" if np.isnan(number) else style.format(number)
        colour = "white" if darkness[row, column] > 0.6 else INK
        axes.text(
            column + 0.5, row + 0.5, label, color=colour, size=7, ha="center", va="center", in_layout=False
        )
    axes.set_xticks(np.arange(values.shape[1]) + 0.5, [f"{value:g}" for value in values.columns], size=7)
    axes.set_yticks(np.arange(values.shape[0]) + 0.5, [f"{value:g}" for value in values.index], size=7)
    axes.set(xlabel="add-connection", ylabel="add-node", frame_on=False)
    axes.tick_params(length=0)
    axes.label_outer()


def heat_maps(cells: pd.DataFrame) -> Plate:
    figure, panel_axes = panels(2, 3, row_height=2.0)
    for axes, (measure, (title, style)) in zip(panel_axes, MAPS.items(), strict=True):
        draw_map(axes, cells[measure].unstack("add_connection"), style)
        axes.set_title(f"{title}, of {cells['runs'].max()}" if measure == "solved" else title)
    caption = (
        "The post's six heat maps, on our grid. Costs include the runs that failed. Sizes are means over "
        "the solutions, whole; the post reports about 15 to 40 connections. A dash marks a cell without a "
        "solution."
    )
    return Plate("parity-grid", figure, caption)


def progress(grid: pd.DataFrame) -> Plate:
    figure, panel_axes = panels(2, 2, row_height=2.1, sharey="row")
    for axis, above, below in zip(AXES, panel_axes[:2], panel_axes[2:], strict=True):
        draw_progress(above, split(grid, axis), axis.replace("_", "-"))
        draw_costs(below, split(grid, axis), axis.replace("_", "-"))
    caption = (
        "Each probability, pooled over the other. Above: the share of runs solved within a number of "
        f"evaluations, with a tick where a run stopped unsolved. Below: what the runs cost. {COST_CAPTION}"
    )
    return Plate("parity-progress", figure, caption)


def champion_plate(name: str, run: pd.Series, description: str) -> Plate:
    caption = f"{description}: run {run['run']}, with fitness {run['fitness']:.1f} of {run['max_fitness']:g}."
    if run["proof"] in PROOFS:
        caption += f" {PROOFS[run['proof']]}"
    champion = run["data"]["champion"]
    simplified = champion | {"links": [champion["links"][index] for index in run["data"]["live_links"]]}
    figure = draw_champion(champion, simplified, ["bit"], ["parity"])
    return Plate(name, figure, caption)


def typical_champion(grid: pd.DataFrame) -> Plate:
    solutions = grid[grid["solved"]].sort_values(["connections", *AXES, "run"])
    if len(solutions):
        run, choice = solutions.iloc[(len(solutions) - 1) // 2], "The grid's solution of median size"
    else:
        run, choice = grid.loc[grid["fitness"].idxmax()], "The grid's fittest network, which is no solution"
    cell = f"add-connection {run['add_connection']:g} and add-node {run['add_node']:g}"
    return champion_plate("parity-champion", run, f"{choice}, from {cell}")


def grid_piece(runs: pd.DataFrame) -> Piece:
    grid = of_experiment(runs, "grid")
    solved, cost = share(grid["solved"]), log_cost(grid).interval.exp()
    sentence = f"Across the grid, NEAT solved {solved_count(grid)}, {solved.text('{:.0%}')}"
    if grid["solved"].any():
        sentence += f", at {cost.text('{:,.0f}')} evaluations per success"
    stops = grid.loc[~grid["solved"], "stop"].value_counts().sort_index()
    if len(stops):
        sentence += ". Unsolved runs stopped for: " + ", ".join(f"{stop} ({n})" for stop, n in stops.items())
    cells = cell_table(grid)
    return Piece(
        Section(TITLE, [f"{sentence}."], [heat_maps(cells), progress(grid), typical_champion(grid)]),
        {"parity-cells": cells.reset_index()},
        {"runs": len(grid), "share_solved": solved.value, "evaluations_per_success": cost.value},
    )
