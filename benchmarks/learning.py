"""Whether speed costs learning, and whether the contrastive recipe reaches its target."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.table import Table
from scipy import stats

from plurality.language.survey import Exam, survey
from plurality.scenes.pictures import make_pictures
from plurality.scenes.recipe import RenderRecipe
from plurality.signalling.draws import Phase
from plurality.signalling.population import Population
from plurality.signalling.settings import GameSettings
from plurality.signalling.stack import Engine, Runtime
from plurality.signalling.training import Run, advance, train_population

SEEDS = range(10)
PAIRS = [(0, 1), (2, 3), (4, 5), (6, 7), (8, 9), (10, 11)]
"""Unconnected, so each is a replicate of its own."""
CURVE_BATCHES = 800
CONTRASTIVE_BATCHES = 10_000
CONTRASTIVE_TARGET = 0.95

USUAL = GameSettings(precision="bfloat16", distractors="shared")
ALTERNATIVES = {
    "float32": GameSettings(precision="float32", distractors="shared"),
    "independent": GameSettings(precision="bfloat16", distractors="independent"),
}


def reward_curve(game: GameSettings, pictures: NDArray, seed: int) -> NDArray:
    population = Population.fresh(game, 2 * len(PAIRS), seed)
    curves = train_population(population, pictures, PAIRS, CURVE_BATCHES * game.batch_size, seed)
    return curves.rewards().mean(axis=0)


def with_interval(differences: NDArray) -> str:
    low, high = stats.ttest_1samp(differences, 0).confidence_interval()
    return f"{differences.mean():+.3f} ({low:+.3f} to {high:+.3f})"


def curves(pictures: NDArray) -> Table:
    def rewards(game: GameSettings) -> NDArray:
        """Seeds × the curve's entries, then its mean."""
        by_seed = np.array([reward_curve(game, pictures, seed) for seed in SEEDS])
        return np.column_stack([by_seed, by_seed.mean(axis=1)])

    usual = rewards(USUAL)
    differences = [rewards(game) - usual for game in ALTERNATIVES.values()]
    table = Table(
        "Batches", "bfloat16, shared", *ALTERNATIVES, title="Reward, and what each change adds to it"
    )
    table.caption = f"Paired 95% intervals over {len(SEEDS)} seeds of {len(PAIRS)} pairs each."
    ends = [f"to {CURVE_BATCHES * tenth // 10}" for tenth in range(1, 11)]
    for entry, label in enumerate([*ends, "all"]):
        table.add_row(
            label, f"{usual[:, entry].mean():.3f}", *(with_interval(own[:, entry]) for own in differences)
        )
    return table


def contrastive(pictures: NDArray, exam: Exam) -> Table:
    game = GameSettings(recipe="contrastive")
    runtime = replace(Runtime.detect(game), width=1)  # a lone pair is quicker without padding
    columns = [f"Only {factor} differs" for factor in exam.factors]
    table = Table("Seed", "Training", "Held out", *columns, title="Contrastive recipe: one pair's reward")
    reached = 0
    for seed in SEEDS:
        population = Population.fresh(game, 2, seed)
        run = Run(population, seed, Phase.TRAINING, [(0, 1)], CONTRASTIVE_BATCHES * game.batch_size)
        for _ in advance(Engine(game, seed, Phase.TRAINING, pictures, runtime), [run]):
            pass
        found = survey(population, exam).data
        held_out = (found["success"][0][1] + found["success"][1][0]) / 2
        by_factor = [np.mean(found["factors"][factor]["accuracy"]) for factor in exam.factors]
        rewards = (run.curves().rewards()[0, -1], held_out, *by_factor)
        table.add_row(str(seed), *(f"{reward:.3f}" for reward in rewards))
        reached += held_out >= CONTRASTIVE_TARGET
    table.caption = (
        f"After {CONTRASTIVE_BATCHES:,} batches, {reached} of {len(SEEDS)} seeds reach {CONTRASTIVE_TARGET} "
        "on held-out pictures (target 9). Training is sampled play over the last tenth; the rest is greedy. "
        f"Chance is {1 / game.candidates}."
    )
    return table


def main() -> None:
    rendered = make_pictures(RenderRecipe(size=32, train=4000, held_out=1000), {})
    arrays = rendered.arrays()
    exam = Exam(arrays["held_out"], arrays["held_out_factors"], list(rendered.factors), USUAL.candidates, 0)
    Console().print(curves(arrays["train"]))
    Console().print(contrastive(arrays["train"], exam))
