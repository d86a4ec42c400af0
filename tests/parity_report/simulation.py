"""Simulated NEAT runs whose true effects are known."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from plurality.neat.experiments import ParityStudy
from plurality.saved import SavedRun, SavedStudy
from tests.parity_report.networks import PARITY, PARITY_WITH_REMNANTS

LENGTHS = [4, 10, 100, 1000, 10_000]


@dataclass(frozen=True)
class World:
    """Each pair is the change per doubling of add-connection and of add-node."""

    solved: float = 0.6
    success: tuple[float, float] = (0, 0)
    """Of the chance to solve the task."""
    effort: tuple[float, float] = (0, 0)
    """Of the logarithm of the generations, as the three below are of the logarithms of the sizes."""
    connections: tuple[float, float] = (0, 0)
    disabled: tuple[float, float] = (0, 0)
    nodes: tuple[float, float] = (0, 0)
    mean_connections: float = 25
    back_links: dict[int, float] = field(default_factory=lambda: {1: 0.3, 2: 0.5, 3: 0.2})

    def outcomes(self, rates, random):
        """One run for each row of probabilities: skewed, with failures dearer than successes."""
        doublings, count = np.log2(rates / np.array([0.035, 0.015])), len(rates)
        solved = random.random(count) < self.solved + doublings @ self.success
        generations = random.lognormal(5, 0.7, count) + 200 * ~solved
        generations = np.ceil(generations * np.exp(doublings @ self.effort)).astype(int)
        growth = random.gamma(4, 1 / 4, count)
        return {
            "solved": solved,
            "generations": generations,
            "evaluations": 500 * generations,
            "seconds": generations * growth / 200,
            "connections": random.poisson(
                self.mean_connections * growth * np.exp(doublings @ self.connections)
            )
            + 1,
            "disabled": random.poisson(4 * growth * np.exp(doublings @ self.disabled)),
            "nodes": random.poisson(10 * growth * np.exp(doublings @ self.nodes)) + 1,
            "back_links": random.choice(list(self.back_links), count, p=list(self.back_links.values())),
        }

    def grid(self, runs, seed, add_connection=(0.01, 0.035, 0.15), add_node=(0.005, 0.015, 0.05)):
        """Just the columns that the claims read."""
        names = ["add_connection", "add_node", "run"]
        plan = pd.MultiIndex.from_product([add_connection, add_node, range(runs)], names=names)
        plan = plan.to_frame(index=False)
        rates = plan[names[:2]].to_numpy().clip(min=1e-3)
        return plan.assign(
            experiment="grid", scored="every", **self.outcomes(rates, np.random.default_rng(seed))
        )

    def study(self, seed=0, **parity):
        """Whole records, for every run that these settings plan."""
        settings, random = ParityStudy(**parity), np.random.default_rng(seed)
        runs = []
        for planned in settings.planned_runs():
            record = {"settings": planned.recipe.model_dump(), "data": self._data(planned.recipe, random)}
            runs.append(SavedRun(planned.experiment, planned.condition, planned.run, record))
        return SavedStudy("simulated", {"parity": settings.model_dump(mode="json")}, [], runs, [])

    def _data(self, recipe, random):
        neat = recipe.neat
        rates = np.array([[neat.add_connection, neat.add_node]]).clip(min=1e-3)
        data = {name: values.item() for name, values in self.outcomes(rates, random).items()}
        solved = data["solved"] = data["solved"] and neat.recurrent
        proof = random.choice(["proved", "refuted", "unknown"], p=[0.5, 0.3, 0.2]).item()
        curve = [1, 1, 0.9, 0.7, 0.55] if proof == "refuted" else [1.0] * len(LENGTHS)
        provable = solved and neat.unit == "tanh" and recipe.task.scored == "every"
        moments = np.unique(np.linspace(1, data["generations"], 40).astype(int)).tolist()
        species = [
            [generation, name, 500 // (1 + index // 4), 450 + 8 * index * random.random()]
            for index, generation in enumerate(moments)
            for name in range(index // 8, index // 8 + 1 + index // 4)
        ]
        front = [[1, 430, False], [3, 520 + 40 * random.random(), False]]
        front += [[int(random.integers(7, 12)), 790 + 9 * random.random(), True]] * solved
        return data | {
            "stop": "solved" if solved else "stagnation",
            "fitness": 795.0 if solved else 650.0,
            "max_fitness": 800.0,
            "champion": PARITY_WITH_REMNANTS,
            "live_links": list(range(len(PARITY["links"]))),
            "species_count": 5 * random.random() + 1,
            "proof": {"verdict": proof, "stream": [0, 1, 1] if proof == "refuted" else None}
            if provable
            else None,
            "streams": {"lengths": LENGTHS, "fair": curve, "biased": curve, "periodic": curve}
            if solved
            else None,
            "species": species if recipe.track_species else None,
            "front": front if neat.objectives == 2 else None,
        }
