"""Turning a study into the cells that it needs."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from plurality.graphs.settings import count_pairings, graph_recipe
from plurality.neat.experiments import ParityStudy
from plurality.pipeline.cell import Cell, content_digest, stage_fingerprint
from plurality.pipeline.files import digest
from plurality.saved import UNTRAINED
from plurality.scenes.settings import PictureSettings
from plurality.settings import InputError, Json, Settings
from plurality.signalling.settings import (
    PICTURE_SIZES,
    EvaluationRecipe,
    PopulationRecipe,
    TrainingRecipe,
)
from plurality.study.arms import Arm, count_grid_arms, list_arms, value_of, varied_settings
from plurality.study.load import Study
from plurality.study.model import SignallingStudy

MOST_CELLS = 50_000


@dataclass(frozen=True)
class Plan:
    source: str
    cells: dict[str, Cell]
    """By id, each after its inputs."""
    manifest: Json
    """What the report needs beside the records: the settings, and which cells make up each arm."""


def make_plan(study: Study) -> Plan:
    planner = _Planner(_short_names(study.settings))
    signalling, parity = study.settings.signalling, study.settings.parity
    populations = list(planner.populations(signalling)) if signalling else []  # checks the swept values too
    manifest = {
        "study": study.name,
        "settings": planner.portable(study.settings),
        "seeds_left_out": study.seeds_left_out,
        "populations": populations,
        "runs": list(planner.runs(parity)) if parity else [],
    }
    return Plan(study.source, planner.cells, manifest)


def manifest_cells(manifest: Json) -> Iterator[str]:
    for population in manifest["populations"]:
        yield from population["cells"].values()
    yield from (run["cell"] for run in manifest["runs"])


class _Planner:
    def __init__(self, file_names: Mapping[Path, str]) -> None:
        self.file_names = file_names
        self.cells: dict[str, Cell] = {}
        # Cached for one plan only: the files may have changed by the next.
        self.fingerprint = cache(stage_fingerprint)
        self.content_digest = cache(content_digest)
        self.count_pictures = cache(PictureSettings.check)

    def portable(self, settings: Settings) -> Any:
        """As JSON, with users' files by name alone: a manifest travels, and says nothing of this machine."""
        return json.loads(json.dumps(settings.model_dump(), default=self.file_names.__getitem__))

    def populations(self, study: SignallingStudy) -> Iterator[Json]:
        _refuse_beyond_limit(count_grid_arms(study) * study.seeds * 3)
        arms = list_arms(study)
        varied = varied_settings(study, arms)
        for arm in arms:
            written = self.portable(arm.design)
            labels = {
                "topology": arm.name,
                "family": arm.topology and arm.topology.family,
                "centrality": arm.centrality,
                "control": arm.rewired or arm.topology is None,
                "variant": {name: value_of(written, name) for name in varied},
                "extra": arm.extra,
                "settings": written | {"pairings": count_pairings(arm.design, arm.design.agents)},
            }
            for seed in range(study.seeds):
                yield labels | {"seed": seed, "cells": self._population_cells(arm, seed)}

    def _population_cells(self, arm: Arm, seed: int) -> dict[str, str]:
        design, game = arm.design, arm.design.game
        population: Json = {"game": game, "agents": design.agents, "seed": seed}
        game_kind = f"game/{game.encoder}/{game.distractors}/{game.precision}"

        size = PICTURE_SIZES[game.encoder]
        train, held_out = self.count_pictures(design.pictures, design.pictures_needed)
        recipe, files = design.pictures.recipe(size), design.pictures.files()
        cells = {
            "render": self._add("render", f"{size}px", recipe, (train + held_out) * size**2, files=files)
        }
        measured = dict(cells)
        name = f"{UNTRAINED}-seed{seed}"

        if arm.name != UNTRAINED:
            graph = graph_recipe(arm.topology, arm.centrality, design, seed, arm.rewired)
            name, files = f"{graph.label}-seed{seed}", arm.topology.files() if arm.topology else {}
            cells["graph"] = self._add("graph", name, graph, design.agents, files=files)
            training = TrainingRecipe(**population, games_per_pairing=design.games_per_pairing)
            games = graph.pairings * design.games_per_pairing
            measured["train"] = self._add("train", name, training, games, game_kind, inputs=cells)

        evaluation = EvaluationRecipe(**population, evaluation=design.evaluation)
        games = design.evaluation.pairs * design.evaluation.games
        descriptions = design.agents * held_out
        return (
            cells
            | measured
            | {
                "evaluate": self._add("evaluate", name, evaluation, games, game_kind, inputs=measured),
                "language": self._add(
                    "language", name, PopulationRecipe(**population), descriptions, inputs=measured
                ),
            }
        )

    def runs(self, study: ParityStudy) -> Iterator[Json]:
        _refuse_beyond_limit(study.runs * len(study.add_connection) * len(study.add_node))
        for planned in study.planned_runs():
            neat = planned.recipe.neat
            name = f"seed{planned.recipe.seed}"
            cell = self._add("evolve", name, planned.recipe, neat.population, f"evolve/{planned.experiment}")
            labels = {"experiment": planned.experiment, "condition": planned.condition, "run": planned.run}
            yield labels | {"cell": cell}

    def _add(
        self,
        stage: str,
        name: str,
        recipe: Settings,
        work: float,
        kind: str | None = None,
        inputs: Mapping[str, str] | None = None,
        files: Mapping[str, Path] | None = None,
    ) -> str:
        settings, code, inputs = recipe.model_dump(mode="json"), self.fingerprint(stage), dict(inputs or {})
        paths = {role: str(path) for role, path in (files or {}).items()}
        contents = {role: self.content_digest(path) for role, path in (files or {}).items()}
        key = digest([stage, settings, code, inputs, contents])[:16]
        cell = Cell(stage, name, key, settings, code, inputs, paths, contents, work, kind or stage)
        self.cells.setdefault(cell.id, cell)
        _refuse_beyond_limit(len(self.cells))
        return cell.id


def _refuse_beyond_limit(cells: int) -> None:
    if cells > MOST_CELLS:
        raise InputError(
            f"This study has more than the limit of {MOST_CELLS:,} cells. Split it into several."
        )


def _short_names(settings: Settings) -> dict[Path, str]:
    """Each of the user's files by its name, after enough folders to tell cats/train from dogs/train."""
    paths = set(_paths_in(settings.model_dump()))
    return {
        path: os.path.relpath(
            path, os.path.commonpath([each.parent for each in paths if each.name == path.name])
        )
        for path in paths
    }


def _paths_in(value: object) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _paths_in(item)
