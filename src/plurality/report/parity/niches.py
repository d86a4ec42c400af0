"""The number, size and quality of species over a run."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from plurality.prose import counted
from plurality.report.parity.piece import Piece, unanswered
from plurality.report.parity.runs import of_experiment
from plurality.report.parts import Plate, Section
from plurality.report.style import BLUE, GREY, INK, PALETTE, lighten, panels

TITLE = "Open question 2: how do the niches change over time?"
MOST_BANDS = 40


def species_table(tracked: pd.DataFrame) -> pd.DataFrame:
    rows = [
        (run, *row)
        for run, data in zip(tracked["run"], tracked["data"], strict=True)
        for row in data["species"]
    ]
    return pd.DataFrame(rows, columns=["run", "generation", "species", "size", "fitness"])


def census(species: pd.DataFrame) -> pd.DataFrame:
    """One row for each run and generation. A species' fitness is that of its best member."""
    groups = species.groupby(["run", "generation"])
    return pd.DataFrame(
        {
            "species": groups.size(),
            "largest_share": groups["size"].max() / groups["size"].sum(),
            "best_fitness": groups["fitness"].max(),
            "median_fitness": groups["fitness"].median(),
        }
    ).reset_index()


def draw_niches(counts: pd.DataFrame, example: pd.DataFrame) -> Figure:
    figure, (number, size, quality) = panels(1, 3)
    shown = example["run"].iloc[0]
    for run, course in counts.groupby("run"):
        style = {"color": BLUE, "zorder": 3} if run == shown else {"color": lighten(GREY), "linewidth": 0.8}
        number.plot(course["generation"], course["species"], **style)
    number.set(xlabel="generation", ylabel="species", ylim=(0, None))
    number.yaxis.set_major_locator(MaxNLocator("auto", integer=True))

    sizes = example.pivot(index="generation", columns="species", values="size").fillna(0)
    bands = sizes[sorted(sizes.max().nlargest(MOST_BANDS).index)]
    colours = [PALETTE[index % len(PALETTE)] for index in range(bands.shape[1])]
    others = sizes.sum(axis=1) - bands.sum(axis=1)
    size.stackplot(sizes.index, bands.T, others, colors=[*colours, lighten(GREY)], linewidth=0)
    size.set(xlabel="generation", ylabel="genomes, by species")
    size.margins(0)

    course = counts[counts["run"] == shown]
    quality.plot(
        example["generation"], example["fitness"], ".", color=lighten(BLUE), markersize=2, rasterized=True
    )
    quality.plot(course["generation"], course["best_fitness"], color=INK, label="best species")
    quality.plot(course["generation"], course["median_fitness"], color=BLUE, label="median species")
    quality.set(xlabel="generation", ylabel="fitness of a species' best")
    quality.legend(loc="upper left")
    return figure


def niches(runs: pd.DataFrame) -> Piece:
    tracked = of_experiment(runs, "niches")
    if tracked.empty:
        return unanswered(TITLE)
    species = species_table(tracked)
    counts = census(species)
    by_run = counts.groupby("run")
    moments = {"first generation": by_run.first(), "most species": counts.loc[by_run["species"].idxmax()]}
    moments["last generation"] = by_run.last()
    medians = pd.DataFrame({name: rows[by_run.first().columns].median() for name, rows in moments.items()})
    first, peak, last = (medians[name] for name in moments)
    sentence = (
        f"In the median of {counted(len(tracked), 'run')}, the number of species starts at "
        f"{first['species']:g}, peaks at {peak['species']:g} and ends at {last['species']:g}; at the end the "
        f"largest holds {last['largest_share']:.0%} of the genomes, and the best scores "
        f"{last['best_fitness']:.0f} against the median species' {last['median_fitness']:.0f}."
    )

    shown = tracked.sort_values(["generations", "run"])["run"].iloc[(len(tracked) - 1) // 2]
    caption = (
        f"Left: the number of species in each run. The other panels follow run {shown}, in blue, which is "
        f"of median length: the sizes of its species (any beyond the {MOST_BANDS} largest in grey) and their "
        "fitness, a dot each."
    )
    plate = Plate("parity-niches", draw_niches(counts, species[species["run"] == shown]), caption)
    table = medians.T.round(2).rename(columns=lambda name: name.replace("_", " ")).reset_index(names="at the")
    return Piece(
        Section(TITLE, [sentence], [plate], {"Medians over the runs": table}), {"parity-species": counts}
    )
