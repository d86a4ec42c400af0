"""How the study was run, in words, from its settings and records."""

import pandas as pd

from plurality.prose import counted, listed
from plurality.report.parity.regression import AXES, RESAMPLES
from plurality.report.parity.runs import engine, of_experiment
from plurality.report.parity.verdicts import TRENDS
from plurality.settings import Json

POST_RUNS = 10
POST_TASK = {"bits": 4, "sequences": 100, "scored": "every"}


def other_presets(parity: Json) -> str:
    return "".join(
        f" The {name.replace('_', '-')} runs use our {experiment['preset']} preset, not the post's settings."
        for name, experiment in (parity["experiments"] or {}).items()
        if isinstance(experiment, dict) and experiment["preset"] != "post"
    )


def scope(parity: Json) -> str:
    cells = " × ".join(str(len(parity[axis])) for axis in AXES)
    text = (
        f"This study has {counted(parity['runs'], 'run')} in each cell of a {cells} grid; the post has "
        f"{POST_RUNS} a cell. The grid's values, the population's size, what counts as solved and the order "
        "in which a network computes its nodes are ours, as the post's text does not give them. Runtimes "
        "are those of our engine."
    )
    task = {name: value for name, value in parity["task"].items() if value != POST_TASK[name]}
    if changes := parity["neat"] | task:
        text += f" The study also sets {listed(f'{name} to {value}' for name, value in changes.items())}."
    return text + other_presets(parity)


def stopping(neat: Json) -> str:
    limits = ["when solved", f"after {counted(neat['generations'], 'generation')}"]
    if neat["patience"]:
        limits.append(f"after {neat['patience']:,} without improvement")
    if neat["time_limit"]:
        limits.append(f"after {neat['time_limit']:g} CPU seconds")
    return f"{', '.join(limits[:-1])} or {limits[-1]}"


def further_runs(runs: pd.DataFrame) -> str:
    """Each experiment's size and engine, since some do not use the post's settings."""
    experiments: dict[str, list[str]] = {}
    for name, tried in runs[runs["experiment"] != "grid"].groupby("experiment", sort=False):
        experiments.setdefault(engine(tried), []).append(f"{name} ({counted(len(tried), 'run')})")
    return "".join(
        f" With {settings}, we also ran {listed(names)}." for settings, names in experiments.items()
    )


def methods(parity: Json, runs: pd.DataFrame) -> str:
    recipe = of_experiment(runs, "grid")["recipe"].iloc[0]
    neat, task = recipe["neat"], recipe["task"]
    connection, node = (listed(f"{value:g}" for value in parity[axis]) for axis in AXES)
    return (
        f"We evolved networks of {neat['unit']} nodes with NEAT (Stanley and Miikkulainen, 2002) to give the "
        f"parity of {counted(task['sequences'], 'random sequence')} of {counted(task['bits'], 'bit')}, "
        f"scored after {'every' if task['scored'] == 'every' else 'the final'} bit. A run had "
        f"{neat['population']:,} genomes and its own seed and sequences, and stopped {stopping(neat)}. It "
        "counted as solved at 98.75% of the maximum fitness with every sign right. We crossed "
        f"add-connection probabilities of {connection} with add-node probabilities of {node}, at "
        f"{counted(parity['runs'], 'run')} each.{further_runs(runs)}{other_presets(parity)} Costs are per "
        "success, so unsolved runs count towards them. "
        "Effects are slopes on the base-2 logarithms of the two probabilities, by least squares for the "
        "share solved and by Poisson regression for costs and sizes, with 95% t intervals from "
        f"{RESAMPLES:,} bootstrap resamples of the runs within each cell. The {TRENDS} tests of slopes are "
        "Bonferroni-corrected."
    )
