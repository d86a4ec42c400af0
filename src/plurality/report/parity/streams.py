"""Whether solutions stay right on streams longer than they were trained on: by trial, and by proof."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from plurality.prose import counted
from plurality.report.parity.arms import label_logarithmic
from plurality.report.parity.estimates import share
from plurality.report.parity.piece import Piece, unanswered
from plurality.report.parity.regression import AXES
from plurality.report.parity.runs import STREAMS, of_experiment
from plurality.report.parts import Plate, Section
from plurality.report.style import BLUE, GREEN, GREY, ORANGE, panels

COLOURS = dict(zip(STREAMS, (BLUE, ORANGE, GREEN), strict=True))
MARKERS = "os^"
PROOFS = ["proved", "refuted", "unknown"]


def flawless(solutions: pd.DataFrame) -> pd.Series:
    return solutions["stream_accuracy"] == 1


def accuracy_table(solutions: pd.DataFrame) -> pd.DataFrame:
    """The share of right signs, by solution and length, with a column for each kind of stream."""
    rows = [
        (run, *row)
        for run, data in solutions["data"].items()
        for row in zip(*(data["streams"][name] for name in ("lengths", *STREAMS)), strict=True)
    ]
    return pd.DataFrame(rows, columns=["solution", "length", *STREAMS]).set_index(["solution", "length"])


def draw_by_length(axes: Axes, curves: dict[str, pd.Series], colours: dict[str, Any], label: str) -> None:
    for (name, curve), marker in zip(curves.items(), MARKERS, strict=False):
        axes.plot(curve, marker=marker, markersize=3, color=colours[name], label=name)
    axes.set(xscale="log", xlabel="bits in the stream", ylabel=label)
    label_logarithmic(axes.xaxis)
    axes.legend()


def draw_flawless(axes: Axes, accuracies: dict[str, pd.DataFrame], colours: dict[str, Any]) -> None:
    curves = {name: (table == 1).all(axis=1).groupby("length").mean() for name, table in accuracies.items()}
    draw_by_length(axes, curves, colours, "share without a mistake")
    axes.set_ylim(-0.03, 1.03)


def long_streams(runs: pd.DataFrame) -> Piece:
    title = "Open question 5: do solutions stay right on longer streams?"
    grid = of_experiment(runs, "grid")
    solutions = grid[grid["solved"]]
    if solutions.empty:
        return unanswered(title, "the grid has no solution to try")
    accuracy = accuracy_table(solutions)
    mean, right = accuracy.groupby("length").mean(), flawless(solutions)
    sentence = (
        f"Of {counted(len(solutions), 'solution')} trained on {solutions['bits'].iloc[0]} bits, "
        f"{right.sum():,}, or {share(right).text('{:.0%}')}, made no mistake on any stream of "
        f"{mean.index[-1]:,} bits"
    )
    if not right.all():
        wrong = (accuracy < 1).any(axis=1)
        first = wrong[wrong].reset_index().groupby("solution")["length"].min()
        sentence += f"; at least half of the rest had erred within {first.quantile(0.5, 'lower'):,} bits"

    figure, (perfect, average) = panels(1, 2)
    draw_flawless(perfect, {kind: accuracy[[kind]] for kind in STREAMS}, COLOURS)
    average.axhline(0.5, color=GREY, linestyle=":", linewidth=1, label="chance")
    draw_by_length(average, {kind: mean[kind] for kind in STREAMS}, COLOURS, "mean share of right signs")
    average.set_ylim(min(0.45, mean.min(axis=None)), 1.02)
    caption = (
        "The grid's solutions on fair, biased and periodic streams. The post expects a decay with length."
    )

    shown = mean.map("{:.1%}".format).add_suffix(": right signs")
    shown["solutions without a mistake"] = (accuracy == 1).all(axis=1).groupby("length").sum()
    saved = accuracy.reset_index().join(solutions[[*AXES, "run"]], on="solution")
    return Piece(
        Section(
            title,
            [f"{sentence}."],
            [Plate("parity-streams", figure, caption)],
            {"Accuracy up to each length": shown.reset_index()},
        ),
        {"parity-streams": saved[[*AXES, "run", "length", *STREAMS]]},
        {"share_flawless": float(right.mean())},
    )


def proofs(runs: pd.DataFrame) -> Piece:
    title = "Proofs for every length"
    tried = runs[runs["proof"].notna()]
    if tried.empty:
        return unanswered(title, "no tanh network solved the task with every bit scored")
    table = pd.crosstab(tried["experiment"], tried["proof"]).reindex(columns=PROOFS, fill_value=0)
    proved, refuted, unknown = table.sum()
    paragraphs = [
        f"Of {counted(len(tried), 'tanh solution')} in all experiments, interval arithmetic proves "
        f"{proved:,} right on every stream of any length. For {refuted:,}, the tables of runs give a stream "
        f"that fails, and for {unknown:,} neither is known."
    ]
    if unnoticed := (flawless(tried) & (tried["proof"] == "refuted")).sum():
        paragraphs.append(f"Of those that fail, {unnoticed:,} had passed all the long streams.")
    if conflicts := (~flawless(tried) & (tried["proof"] == "proved")).sum():
        paragraphs.append(
            f"Warning: {conflicts:,} of the proved erred on a long stream, so the prover is at fault."
        )
    table = table.rename_axis(columns=None).reset_index()
    return Piece(
        Section(title, paragraphs, tables={"Solutions by the outcome of the proof": table}),
        {"parity-proofs": table},
        {"proved": int(proved), "refuted": int(refuted), "unknown": int(unknown)},
    )
