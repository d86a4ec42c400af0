"""Studies that are really planned, on real graphs, but whose agents are only simulated."""

import base64
import io
import json
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from plurality.graphs.recipe import GraphRecipe
from plurality.graphs.schedule import build_society
from plurality.pipeline.plan import make_plan
from plurality.saved import SavedPopulation, SavedStudy
from plurality.study.load import Study
from plurality.study.model import StudySettings

FACTORS = {"shape": list("abcde"), "colour": list("abcdefgh"), "floor": list("abcdefgh")}
SIZE = 8


@dataclass(frozen=True)
class Noise:
    """Standard deviations of reward. Without `games`, a curve's wins are their expected value."""

    seed: float = 0.03
    graph: float = 0.008
    """Shared by a topology's centralities within a seed."""
    cell: float = 0.008
    games: bool = True


FAINT = Noise(graph=0.001, cell=0.001, games=False)
NONE = Noise(graph=0, cell=0, games=False)


def study(effect=None, noise=Noise(), draw=0, factors=FACTORS, **signalling):
    """`effect(population, batches)` is added to the evaluation reward. Other keywords are study settings."""
    planned = _planned(json.dumps(signalling), json.dumps(factors))
    generator = np.random.default_rng(draw)
    shared = cache(lambda key, spread: generator.normal(0, spread))
    populations = []
    for population in planned.populations:
        level = (0.45 if population.topology == "untrained" else 0.62) + generator.normal(0, noise.cell)
        level += shared(population.seed, noise.seed) + shared(
            (population.topology, population.seed), noise.graph
        )
        records = dict(population.records)
        for stage in sorted(records.keys() & {"train", "evaluate"}):
            data = records[stage]["data"]
            batches = np.array(data["batches"])
            rewards = level + 0.2 * (batches / batches[-1] - 0.5) + np.zeros((len(data["pairs"]), 1))
            if effect and stage == "evaluate":
                rewards += effect(population, batches)
            games = np.diff(batches, prepend=0) * data["batch_size"]
            wins = generator.binomial(games, rewards.clip(0, 1)) if noise.games else np.round(games * rewards)
            records[stage] = records[stage] | {"data": data | {"wins": wins.astype(int).tolist()}}
        populations.append(replace(population, records=records))
    return replace(planned, populations=populations)


def edited(study, stage, change, field="data"):
    """With `change(population, content)` merged into that field of each record of the stage."""

    def edit(population):
        if stage not in population.records:
            return population
        record = population.records[stage]
        content = record[field] | change(population, record[field])
        return replace(population, records=population.records | {stage: record | {field: content}})

    return replace(study, populations=[edit(population) for population in study.populations])


@cache
def _planned(signalling, factors):
    settings = StudySettings.model_validate({"signalling": json.loads(signalling)})
    plan = make_plan(Study("simulated", "simulated.yaml", settings))
    records = {}
    for cell in plan.cells.values():
        inputs = {stage: records[cell_id]["data"] for stage, cell_id in cell.inputs.items()}
        provenance = {
            "commit": None,
            "created": "2030-01-02T03:04:05+00:00",
            "seconds": 2.0,
            "device": "cpu",
            "precision": "float32",
            "compiled": True,
            "processor": "abacus",
            "libraries": {"python": "3.11"},
        }
        data = _data(cell, inputs, json.loads(factors))
        records[cell.id] = {
            "stage": cell.stage,
            "key": cell.key,
            "code": cell.code,
            "provenance": provenance,
            "data": data,
        }
    populations = [
        SavedPopulation(
            **{name: value for name, value in entry.items() if name != "cells"},
            records={stage: records[cell_id] for stage, cell_id in entry["cells"].items()},
            artifacts={},
        )
        for entry in plan.manifest["populations"]
    ]
    return SavedStudy("simulated", plan.manifest["settings"], populations, [], [])


def _data(cell, inputs, factors):
    settings = cell.settings
    generator = np.random.default_rng(settings["seed"])
    match cell.stage:
        case "render":
            strips = {"samples": _strip(generator, 16), "held_out_samples": _strip(generator, 96)}
            return {
                "source": "mujoco",
                "size": SIZE,
                "train": 4000,
                "held_out": 1000,
                "factors": factors,
                **strips,
            }
        case "graph":
            file = cell.files.get("graph")
            return vars(build_society(GraphRecipe.model_validate(settings), file and Path(file)))
        case "train":
            return _curves(inputs["graph"]["schedule"], settings["games_per_pairing"], settings, entries=10)
        case "evaluate":
            agents, evaluation = settings["agents"], settings["evaluation"]
            pairs = [generator.choice(agents, 2, replace=False).tolist() for _ in range(evaluation["pairs"])]
            return _curves(pairs, evaluation["games"], settings, entries=100)
    return _language(generator, settings["agents"], factors)


def _curves(pairs, games, settings, entries):
    batch_size = settings["game"]["batch_size"]
    ends = np.unique(np.ceil(np.linspace(0, games // batch_size, entries + 1)))[1:]
    return {"batch_size": batch_size, "batches": ends.astype(int).tolist(), "pairs": pairs}


def _language(generator, agents, factors):
    def values(*shape):
        return generator.uniform(0.25, 0.6, shape).round(4).tolist()

    measures = ["entropy", "length", *(["topsim", "posdis", "bosdis"] if factors else [])]
    by_factor = ["information", "shuffled_information", "accuracy", "probe"]
    return {
        "agents": {name: [None, *values(agents - 1)] for name in measures} | {"distinct": [7] * agents},
        "factors": {factor: {name: values(agents) for name in by_factor} for factor in factors},
        "levels": {
            factor: {"entropy": 3.0, "accuracy_chance": 0.25, "probe_chance": 0.13} for factor in factors
        },
        "success": values(agents, agents),
        "agreement": values(agents, agents),
        "lexicon": {"agent": 1, "messages": [[3, 4][: index % 3] for index in range(96)]},
    }


def _strip(generator, pictures):
    pixels = generator.integers(256, size=(pictures, 1, 3), dtype=np.uint8).repeat(SIZE, 0).repeat(SIZE, 1)
    png = io.BytesIO()
    Image.fromarray(pixels).save(png, "PNG")
    return base64.b64encode(png.getvalue()).decode()
