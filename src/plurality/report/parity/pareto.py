"""Fitness against size, evolved as two objectives."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from plurality.report.parity.piece import Piece, unanswered
from plurality.report.parity.runs import of_experiment
from plurality.report.parts import Plate, Section
from plurality.report.signalling.wording import counted
from plurality.report.style import BLUE, GREY, INK, ORANGE, lighten, panels

TITLE = "Open question 3: how small can a solution be?"


def front_table(tried: pd.DataFrame) -> pd.DataFrame:
    rows = [
        (run, *row) for run, data in zip(tried["run"], tried["data"], strict=True) for row in data["front"]
    ]
    return pd.DataFrame(rows, columns=["run", "links", "fitness", "solved"]).astype({"solved": bool})


def pooled_front(fronts: pd.DataFrame) -> pd.DataFrame:
    """The points that no run beat with as few links."""
    ordered = fronts.sort_values(["links", "fitness"], ascending=[True, False])
    return ordered[~(ordered["fitness"] <= ordered["fitness"].cummax().shift())]


def draw_fronts(fronts: pd.DataFrame, solutions: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(row_height=2.6)
    for _, front in fronts.groupby("run"):
        axes.step(front["links"], front["fitness"], where="post", color=lighten(GREY), linewidth=0.7)
    pooled = pooled_front(fronts)
    axes.step(pooled["links"], pooled["fitness"], where="post", color=INK, label="front of all runs")
    solving = pooled[pooled["solved"]]
    axes.plot(solving["links"], solving["fitness"], "o", color=BLUE, markersize=4, label="solves the task")
    axes.plot(
        solutions["simplified_links"],
        solutions["fitness"],
        "x",
        color=ORANGE,
        markersize=3,
        zorder=1,
        label="the grid's solutions, simplified",
        scalex=False,
    )
    reach = max(fronts["links"].max(), solutions["simplified_links"].median() if len(solutions) else 0)
    axes.set(xlabel="enabled links", ylabel="fitness", xlim=(-0.5, 1.2 * reach + 1))
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    axes.legend(loc="lower right")
    return figure


def pareto(runs: pd.DataFrame) -> Piece:
    tried, grid = of_experiment(runs, "pareto"), of_experiment(runs, "grid")
    if tried.empty:
        return unanswered(TITLE)
    fronts, solutions = front_table(tried), grid[grid["solved"]]
    smallest = fronts[fronts["solved"]].groupby("run")["links"].min()
    sentence = f"With size as a second objective, {len(smallest)} of {counted(len(tried), 'run')} had a solution on the front"
    if len(smallest):
        sentence += f"; the smallest has {smallest.min()} enabled links, though a smaller one may exist"
    if len(solutions):
        sizes = solutions["simplified_links"]
        sentence += f". The grid's simplified solutions have at least {sizes.min()}, and {sizes.median():g} in the median"

    caption = "The best fitness seen with each number of enabled links or fewer. Each grey line is one run."
    plate = Plate("parity-pareto", draw_fronts(fronts, solutions), caption)
    table = pooled_front(fronts)[["links", "fitness", "solved"]].round(2)
    return Piece(
        Section(TITLE, [f"{sentence}."], [plate], {"The front of all runs": table}),
        {"parity-fronts": fronts},
        {"smallest_solution_links": float(smallest.min())},
    )
