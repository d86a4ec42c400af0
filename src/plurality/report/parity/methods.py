"""How the study was run, in words, from its settings and records."""

from plurality.report.parity.regression import RESAMPLES
from plurality.report.parity.verdicts import TRENDS
from plurality.report.signalling.wording import counted, listed
from plurality.saved import Json, SavedRun

POST_RUNS = 10
POST_TASK = {"bits": 4, "sequences": 100, "scored": "every"}


def scope(parity: Json) -> str:
    cells = f"{len(parity['add_connection'])} × {len(parity['add_node'])}"
    text = (
        f"This study has {counted(parity['runs'], 'run')} in each cell of a {cells} grid, where the post has "
        f"{POST_RUNS}. The grid's values, the population's size, the rule for what counts as solved and the order "
        "in which a recurrent network computes its nodes are ours, as the post's text does not give them, and "
        "runtimes are those of our engine."
    )
    changes = parity["neat"] | {
        name: value for name, value in parity["task"].items() if value != POST_TASK[name]
    }
    if changes:
        text += f" The study also sets {listed(f'{name} to {value}' for name, value in changes.items())}."
    return text


def stopping(neat: Json) -> str:
    limits = ["when solved", f"after {counted(neat['generations'], 'generation')}"]
    if neat["patience"]:
        limits.append(f"after {neat['patience']:,} without improvement")
    if neat["time_limit"]:
        limits.append(f"after {neat['time_limit']:g} CPU seconds")
    return f"{', '.join(limits[:-1])} or {limits[-1]}"


def further_runs(runs: list[SavedRun]) -> str:
    """Each experiment's size and engine, since some do not use the post's settings."""
    experiments: dict[str, list[Json]] = {}
    for run in runs:
        if run.experiment != "grid":
            experiments.setdefault(run.experiment, []).append(run.record["settings"]["neat"])
    engines: dict[str, list[str]] = {}
    for name, settings in experiments.items():
        engine = "population {population}, add-connection {add_connection:g} and add-node {add_node:g}"
        engines.setdefault(engine.format(**settings[0]), []).append(
            f"{name} ({counted(len(settings), 'run')})"
        )
    return "".join(f" With {engine}, we also ran {listed(names)}." for engine, names in engines.items())


def methods(parity: Json, runs: list[SavedRun]) -> str:
    recipe = next(run for run in runs if run.experiment == "grid").record["settings"]
    neat, task = recipe["neat"], recipe["task"]
    connection, node = (
        listed(f"{value:g}" for value in parity[axis]) for axis in ("add_connection", "add_node")
    )
    return (
        f"We evolved networks of {neat['unit']} nodes with NEAT (Stanley and Miikkulainen, 2002) to give the parity "
        f"of {counted(task['sequences'], 'random sequence')} of {counted(task['bits'], 'bit')}, scored after "
        f"{'every' if task['scored'] == 'every' else 'the final'} bit. A run had {neat['population']:,} genomes and "
        f"its own seed and sequences, and stopped {stopping(neat)}. It counted as solved at 98.75% of the maximum "
        f"fitness with every sign right. We crossed add-connection probabilities of {connection} with add-node "
        f"probabilities of {node}, at {counted(parity['runs'], 'run')} each.{further_runs(runs)} Costs are per "
        "success, so unsolved runs count towards them. Effects are slopes on the base-2 logarithms of the two "
        "probabilities, by least squares for the share solved and by Poisson regression for costs and sizes, with "
        f"95% t intervals from {RESAMPLES:,} bootstrap resamples of the runs within each cell. The {TRENDS} tests "
        "of slopes are Bonferroni-corrected."
    )
