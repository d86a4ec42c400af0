"""Fitness against size, evolved as two objectives."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from plurality.report.parity.grid import champion_plate
from plurality.report.parity.piece import Piece, unanswered
from plurality.report.parity.runs import engine, of_experiment, solved_count
from plurality.report.parts import Plate, Section
from plurality.report.style import BLUE, GREY, INK, ORANGE, lighten, panels

TITLE = "Open question 3: how small can a solution be?"


def front_table(tried: pd.DataFrame) -> pd.DataFrame:
    rows = [
        (run, *row) for run, data in zip(tried["run"], tried["data"], strict=True) for row in data["front"]
    ]
    return pd.DataFrame(rows, columns=["run", "links", "fitness", "solved"]).astype({"solved": bool})


def pooled_front(fronts: pd.DataFrame) -> pd.DataFrame:
    """The points that no run matched with as few links. Any solution beats any network that is none."""
    best_first = fronts.sort_values(["solved", "fitness", "links"], ascending=[False, False, True])
    return best_first.loc[best_first["links"].cummin().drop_duplicates().index[::-1]]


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
    sentence = f"With size as a second objective, NEAT solved {solved_count(tried)}"
    if len(smallest):
        sentence += (
            f"; the smallest solution has {smallest.min()} enabled links, though a smaller one may exist"
        )
    if len(solutions):
        sizes = solutions["simplified_links"]
        sentence += (
            f". Simplified, the grid's solutions have {sizes.min()} links at the least and "
            f"{sizes.median():g} in the median"
        )

    caption = (
        f"The best fitness seen with each number of enabled links or fewer, with {engine(tried)}. Each grey "
        "line is one run. The largest of the grid's solutions may lie beyond the right edge."
    )
    plates = [Plate("parity-pareto", draw_fronts(fronts, solutions), caption)]
    if len(smallest):
        run = tried[tried["run"] == smallest.idxmin()].iloc[0]
        plates.append(champion_plate("parity-smallest", run, "The solution with the fewest enabled links"))
    table = pooled_front(fronts)[["links", "fitness", "solved"]].astype({"fitness": int})
    table = table.drop_duplicates(["fitness", "solved"])
    return Piece(
        Section(
            TITLE, [f"{sentence}."], plates, {"The front of all runs, in whole points of fitness": table}
        ),
        {"parity-fronts": fronts},
        {"smallest_solution_links": float(smallest.min())},
    )
