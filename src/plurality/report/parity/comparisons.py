"""The three open questions that compare settings by success and cost: crowding, length and kind of node."""

import pandas as pd

from plurality.prose import listed
from plurality.report.parity.arms import (
    COST_CAPTION,
    cost_ratio,
    differences,
    draw_costs,
    draw_progress,
    shades,
    split,
    summary,
)
from plurality.report.parity.estimates import ALPHA, Interval, shares_differ
from plurality.report.parity.piece import Piece, unanswered
from plurality.report.parity.runs import engine, of_experiment, solved_count
from plurality.report.parity.streams import accuracy_table, draw_flawless, flawless
from plurality.report.parts import Plate, Section
from plurality.report.style import panels


def crowding(runs: pd.DataFrame) -> Piece:
    title = "Open question 1: does crowding matter?"
    tried = of_experiment(runs, "crowding")
    if tried.empty:
        return unanswered(title)
    settings = {name.replace("_", " "): split(group, "value") for name, group in tried.groupby("setting")}
    varied = {name: arms for name, arms in settings.items() if len(arms) > 1}
    clear, unclear = [], []
    for name, arms in varied.items():
        lowest, *_, highest = arms
        if found := differences(arms[lowest], arms[highest], len(varied)):
            clear.append(f"with the {name} at {highest} rather than {lowest}, NEAT {listed(found)}")
        else:
            unclear.append(f"the {name}")
    clauses = [f"Over all settings of the compatibility distance, NEAT solved {solved_count(tried)}", *clear]
    if unclear:
        clauses.append(f"these runs cannot tell the lowest value from the highest for {listed(unclear)}")

    figure, panel_axes = panels(1, len(settings), sharey=True)
    tables = []
    for axes, (name, arms) in zip(panel_axes, settings.items(), strict=True):
        draw_costs(axes, arms, name)
        axes.label_outer()
        species = [round(arm["species_count"].mean(), 1) for arm in arms.values()]
        tables.append(summary(arms, "value").assign(**{"mean species": species}))
    table = pd.concat(tables, keys=list(settings), names=["setting"]).reset_index("setting")
    caption = f"One setting of the distance varies at a time, with {engine(tried)}. {COST_CAPTION}"
    plate = Plate("parity-crowding", figure, caption)
    return Piece(Section(title, ["; ".join(clauses) + "."], [plate], {"Success and cost by setting": table}))


def compare(first: pd.DataFrame, second: pd.DataFrame) -> str:
    """The second set of runs against the first, as the end of a sentence about the second."""
    text = f"solved {solved_count(second)} against {solved_count(first)}"
    if first["solved"].any() and second["solved"].any():
        text += (
            f", with {cost_ratio(first, second)} times the evaluations per success and "
            f"{cost_ratio(first, second, 'seconds')} times the CPU time"
        )
    found = differences(first, second)
    if found:
        return f"{text}: it {listed(found)}."
    return f"{text}: these runs show no clear difference in success or in evaluations."


def lengths(runs: pd.DataFrame) -> Piece:
    title = "Open question 4: how much work do longer sequences take?"
    arms = split(of_experiment(runs, "lengths"), "bits")
    if len(arms) < 2:
        return unanswered(title, "this study does not train on two lengths")
    shortest, *_, longest = arms
    sentence = f"Training on {longest} bits rather than {shortest} {compare(arms[shortest], arms[longest])}"

    figure, (progress, evaluations, seconds) = panels(1, 3)
    draw_progress(progress, arms, "bits")
    draw_costs(evaluations, arms, "bits in a training sequence")
    draw_costs(seconds, arms, "bits in a training sequence", "seconds")
    table = summary(arms, "bits").assign(proved=[(arm["proof"] == "proved").sum() for arm in arms.values()])
    caption = f"Success and cost by training length, with {engine(arms[shortest])}. {COST_CAPTION}"
    plate = Plate("parity-lengths", figure, caption)
    return Piece(Section(title, [sentence], [plate], {"Success and cost by length": table}))


def units(runs: pd.DataFrame) -> Piece:
    title = "Open question 6: do GRU nodes help?"
    by_unit = split(of_experiment(runs, "units"), "unit")
    if len(by_unit) < 2:
        return unanswered(title, "this study does not try both kinds of node")
    tanh, gru = by_unit["tanh"], by_unit["gru"]
    arms = {"tanh": tanh, "GRU": gru}
    paragraphs = [f"Evolving GRU nodes rather than tanh nodes {compare(tanh, gru)}"]
    solutions = {label: arm[arm["solved"]] for label, arm in arms.items() if arm["solved"].any()}
    if len(solutions) == len(arms):
        plain, gated = map(flawless, solutions.values())
        clear = shares_differ(plain, gated) < ALPHA
        paragraphs.append(
            f"On the long streams, {gated.sum()} of {len(gated)} GRU solutions and {plain.sum()} of "
            f"{len(plain)} tanh solutions made no mistake, which "
            f"{'is more than chance explains' if clear else 'shows no clear difference'}."
        )

    figure, (progress, costs, streams) = panels(1, 3)
    draw_progress(progress, arms, "node")
    draw_costs(costs, arms, "node")
    table = summary(arms, "node")
    if solutions:
        accuracies = {label: accuracy_table(arm) for label, arm in solutions.items()}
        draw_flawless(streams, accuracies, dict(zip(arms, shades(len(arms)), strict=True)))
        table["mean accuracy on the worst kind of long stream"] = [
            Interval(arm["stream_accuracy"].mean()).text("{:.1%}") for arm in arms.values()
        ]
    else:
        streams.remove()
    caption = (
        f"Success, cost, and the share of solutions that stay right on every kind of stream. {COST_CAPTION}"
    )
    plate = Plate("parity-units", figure, caption)
    return Piece(Section(title, paragraphs, [plate], {"Success and cost by kind of node": table}))
