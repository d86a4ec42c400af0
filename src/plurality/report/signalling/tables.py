"""The tidy tables. docs/results.md describes every column."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from plurality.report.signalling.curves import STATISTICS, Curves
from plurality.report.signalling.design import Arm, Design, populations_of
from plurality.report.signalling.population import LANGUAGE_MEASURES, Population

Block = Mapping[str, Any]
"""Some rows of a table: for each column, one value a row or one for them all."""

MOST_EVALUATION_ROWS, MOST_TRAINING_ROWS = 45_000, 25_000
MOST_CROSSPLAY_AGENTS = 256
DECIMALS = 4
WHOLE_NUMBERS = ("distance", "community", "degree", "distinct")
"""Columns that may have gaps, which would otherwise turn them into floats."""


def tables(design: Design) -> dict[str, pd.DataFrame]:
    populations = populations_of(design.arms)
    evaluation = _entries_to_merge([each.evaluation for each in populations], MOST_EVALUATION_ROWS)
    training = _entries_to_merge([each.training for each in populations if each.training], MOST_TRAINING_ROWS)
    return {
        "evaluation": stack(design, lambda each: _curve_rows(each.evaluation, evaluation)),
        "scores": stack(design, _score_rows, decimals=6),
        "training": stack(design, lambda each: _curve_rows(each.training, training)),
        "pairs": stack(design, _pair_rows),
        "agents": stack(design, _agent_rows),
        "graphs": stack(design, _graph_rows).drop(columns="centrality").drop_duplicates(),
        "language": stack(design, _language_rows),
        "factors": stack(design, _factor_rows),
        "crossplay": stack(design, _crossplay_rows),
        "curves": curves(design),
    }


def stack(
    design: Design, blocks: Callable[[Population], Iterable[Block]], decimals: int = DECIMALS
) -> pd.DataFrame:
    """Every population's rows, between the columns that say whose they are."""
    owners, counts = [], []
    columns: dict[str, list[Any]] = {}
    for arm in design.arms:
        for population in arm.populations:
            for block in blocks(population):
                values = np.broadcast_arrays(*map(np.atleast_1d, block.values()))
                for name, column in zip(block, values, strict=True):
                    columns.setdefault(name, []).append(column)
                owners.append((arm, population.seed))
                counts.append(len(values[0]))
    body = pd.DataFrame({name: np.concatenate(parts) for name, parts in columns.items()}).round(decimals)
    body = body.astype({name: "Int64" for name in WHOLE_NUMBERS if name in body})
    before = pd.DataFrame(
        [(arm.topology, arm.centrality, seed) for arm, seed in owners],
        columns=["topology", "centrality", "seed"],
    )
    after = pd.DataFrame([_variant(design, arm) for arm, _ in owners], index=before.index)
    after = after.rename(columns=lambda name: f"{name}_setting" if name in body else name)
    before, after = (keys.loc[keys.index.repeat(counts)].reset_index(drop=True) for keys in (before, after))
    return pd.concat([before, body, after], axis="columns")


def curves(design: Design) -> pd.DataFrame:
    """One column an arm, as `dvc plots` wants it."""
    table = pd.DataFrame(
        {
            arm.label: pd.Series(
                np.mean([each.evaluation.rewards for each in arm.populations], axis=(0, 1)),
                index=arm.populations[0].evaluation.games,
            )
            for arm in design.arms
        }
    )
    mean = table[[arm.label for arm in design.arms if arm.trained]].mean(axis="columns").rename("mean")
    return pd.concat([table, mean], axis="columns").round(DECIMALS).rename_axis("games").reset_index()


def _variant(design: Design, arm: Arm) -> Block:
    return arm.variant | ({"extra": arm.extra} if design.extras else {})


def _entries_to_merge(curves: list[Curves], most_rows: int) -> int:
    return max(1, math.ceil(sum(each.wins.size for each in curves) / most_rows))


def _curve_rows(curves: Curves | None, merged_entries: int) -> Iterator[Block]:
    if curves:
        curves = curves.merged(merged_entries)
        pair, entry = np.indices(curves.wins.shape).reshape(2, -1)
        yield {"pair": pair, "games": curves.games[entry], "reward": curves.rewards.ravel()}


def _score_rows(population: Population) -> Iterator[Block]:
    scores: Block = {statistic: population.evaluation.score(statistic) for statistic in STATISTICS}
    yield {**scores, "final": population.evaluation.final}


def _pair_rows(population: Population) -> Iterator[Block]:
    for phase, curves in (("training", population.training), ("evaluation", population.evaluation)):
        if curves:
            first, second = curves.pairs.T
            yield {
                "phase": phase,
                "pair": np.arange(len(first)),
                "first": first,
                "second": second,
                "distance": population.distances[first, second],
                "meetings": population.meetings[first, second],
                "first_games": population.games_played[first],
                "second_games": population.games_played[second],
                "reward": curves.overall,
            }


def _agent_rows(population: Population) -> Iterator[Block]:
    def from_graph(name: str) -> Any:
        return np.array(population.graph.get(name), dtype=float)

    yield {
        "agent": np.arange(population.size),
        "name": np.array(population.names, dtype=object),
        "community": from_graph("communities"),
        "degree": population.degrees if population.saved.family else math.nan,
        "centrality_score": from_graph("centrality"),
        "probability": from_graph("probabilities"),
        "pairings": population.meetings.sum(axis=1),
        "games": population.games_played,
    }


def _graph_rows(population: Population) -> Iterator[Block]:
    if population.saved.family:
        shape = {
            name: np.array(population.graph[name], dtype=float) for name in ("clustering", "path_length")
        }
        yield {"nodes": population.size, "edges": len(population.edges), **shape}


def _language_rows(population: Population) -> Iterator[Block]:
    yield {
        "agent": np.arange(population.size),
        **{name: population.measure(name) for name in LANGUAGE_MEASURES},
    }


def _factor_rows(population: Population) -> Iterator[Block]:
    for factor, measures in population.language["factors"].items():
        numbers = measures | {
            "factor_entropy" if name == "entropy" else name: value
            for name, value in population.language["levels"][factor].items()
        }
        yield {
            "agent": np.arange(population.size),
            "factor": factor,
            **{name: np.array(values, dtype=float) for name, values in numbers.items()},
        }


def _crossplay_rows(population: Population) -> Iterator[Block]:
    if population.size > MOST_CROSSPLAY_AGENTS:
        return
    sender, receiver = np.indices((population.size, population.size)).reshape(2, -1)
    yield {
        "sender": sender,
        "receiver": receiver,
        "distance": population.distances.ravel(),
        "success": population.matrix("success").ravel(),
        "agreement": population.matrix("agreement").ravel(),
    }
