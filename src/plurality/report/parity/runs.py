"""Every NEAT run as one row of a table."""

import pandas as pd

from plurality.prose import counted
from plurality.saved import SavedRun
from plurality.settings import Json

OUTCOME = {
    "run": int,
    "solved": bool,
    "generations": int,
    "evaluations": int,
    "seconds": float,
    "connections": int,
    "disabled": int,
    "nodes": int,
    "simplified_links": int,
    "back_links": int,
    "stop": object,
    "fitness": float,
    "max_fitness": float,
    "species_count": float,
    "proof": object,
    "failing_stream": object,
    "stream_accuracy": float,
    "seed": int,
}
CONDITIONS = {
    "grid": ["add_connection", "add_node"],
    "feed-forward": [],
    "final-bit": [],
    "crowding": ["setting", "value"],
    "niches": [],
    "pareto": [],
    "lengths": ["bits"],
    "units": ["unit"],
}
CONDITION = {
    "add_connection": float,
    "add_node": float,
    "setting": object,
    "value": float,
    "bits": int,
    "unit": object,
}
CONTEXT = {"experiment": object, "population": int, "scored": object, "recipe": object, "data": object}
STREAMS = ("fair", "biased", "periodic")


def _row(run: SavedRun) -> Json:
    settings, data = run.record["settings"], run.record["data"]
    proof, streams = data["proof"] or {}, data["streams"]
    derived = {
        "experiment": run.experiment,
        "run": run.run,
        "data": data,
        "recipe": settings,
        "seed": settings["seed"],
        "simplified_links": len(data["live_links"]),
        "proof": proof.get("verdict"),
        # With spaces, or a spreadsheet would take it for a number and drop its leading zeros.
        "failing_stream": " ".join(map(str, proof.get("stream") or [])) or None,
        "stream_accuracy": min(streams[kind][-1] for kind in STREAMS) if streams else None,
    }
    row: Json = settings["neat"] | settings["task"] | run.condition | data | derived
    return row


def run_table(runs: list[SavedRun]) -> pd.DataFrame:
    """The columns `data` and `recipe` keep the whole record at hand."""
    columns = CONTEXT | CONDITION | OUTCOME
    return pd.DataFrame([_row(run) for run in runs], columns=list(columns)).astype(columns)


def of_experiment(runs: pd.DataFrame, *names: str) -> pd.DataFrame:
    return runs[runs["experiment"].isin(names)]


def experiment_tables(runs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """A table of runs for each experiment that has any. The grid's is called `parity`."""
    tables = {}
    for name, condition in CONDITIONS.items():
        table = of_experiment(runs, name)[[*condition, *OUTCOME]]
        if len(table):
            tables["parity" if name == "grid" else f"parity-{name}"] = table.sort_values([*condition, "run"])
    return tables


def engine(runs: pd.DataFrame) -> str:
    """The settings that tell the presets apart, as these runs had them."""
    wording = "population {population}, add-connection {add_connection:g} and add-node {add_node:g}"
    return wording.format(**runs.iloc[0])


def solved_count(runs: pd.DataFrame) -> str:
    return f"{runs['solved'].sum():,} of {counted(len(runs), 'run')}"
