"""The baseline: neat-python's own recurrent network, on the same sequences and the same fitness."""

import math
import tempfile
import time
from configparser import ConfigParser
from dataclasses import dataclass
from pathlib import Path

import neat

PASSES = 2
"""Its network moves a value one link a pass, and one pass a step cannot solve parity at any size."""

Rows = list[list[float]]
Sequences = list[tuple[Rows, Rows]]
"""Inputs and targets. A target of NaN is not scored."""


@dataclass(frozen=True)
class StockRun:
    evaluations: int
    seconds: float
    network: neat.nn.RecurrentNetwork


def respond(network: neat.nn.RecurrentNetwork, inputs: Rows) -> Rows:
    network.reset()
    outputs = []
    for row in inputs:
        for _ in range(PASSES):
            answer = network.activate(row)
        outputs.append(answer)
    return outputs


def run(
    sequences: Sequences, population: int, seed: int, generations: float = math.inf, seconds: float = math.inf
) -> StockRun:
    """Stops after the generation in which either limit is reached."""
    config = _config(len(sequences[0][0][0]), len(sequences[0][1][0]), population)
    evaluations = 0

    def evaluate(genomes: list, _: neat.Config) -> None:
        nonlocal evaluations
        evaluations += len(genomes)
        for _, genome in genomes:
            network = neat.nn.RecurrentNetwork.create(genome, config)
            genome.fitness = 0.0
            for inputs, targets in sequences:
                for answers, wanted in zip(respond(network, inputs), targets, strict=True):
                    for output, target in enumerate(wanted):
                        if not math.isnan(target):
                            genome.fitness += 2 - abs(answers[output] - target)

    started = time.process_time()
    evolving = neat.Population(config, seed=seed)
    while evolving.generation < generations and time.process_time() - started < seconds:
        best = evolving.run(evaluate, 1)
    return StockRun(evaluations, time.process_time() - started, neat.nn.RecurrentNetwork.create(best, config))


def _config(inputs: int, outputs: int, population: int) -> neat.Config:
    def attribute(name: str, mean: float, deviation: float, rate: float) -> dict[str, object]:
        values = {
            "init_mean": mean,
            "init_stdev": deviation,
            "init_type": "gaussian",
            "mutate_power": deviation / 2,
        }
        values |= {"mutate_rate": rate, "replace_rate": rate / 8, "min_value": -30, "max_value": 30}
        return {f"{name}_{key}": value for key, value in values.items()}

    def fixed(name: str, choice: str) -> dict[str, object]:
        return {f"{name}_default": choice, f"{name}_options": choice, f"{name}_mutate_rate": 0}

    # Close to the library's XOR example, with tanh nodes and cycles allowed.
    genome = {
        "num_inputs": inputs,
        "num_outputs": outputs,
        "num_hidden": 0,
        "feed_forward": False,
        "initial_connection": "full_direct",
        "compatibility_disjoint_coefficient": 1.0,
        "compatibility_weight_coefficient": 0.5,
        "conn_add_prob": 0.5,
        "conn_delete_prob": 0.5,
        "node_add_prob": 0.2,
        "node_delete_prob": 0.2,
        "single_structural_mutation": False,
        "structural_mutation_surer": "default",
        "enabled_default": True,
        "enabled_mutate_rate": 0.01,
        "enabled_rate_to_true_add": 0,
        "enabled_rate_to_false_add": 0,
        **attribute("weight", 0, 1, 0.8),
        **attribute("bias", 0, 1, 0.7),
        **attribute("response", 1, 0, 0),
        **fixed("activation", "tanh"),
        **fixed("aggregation", "sum"),
    }
    parser = ConfigParser()
    parser["NEAT"] = {
        "pop_size": population,
        "fitness_criterion": "max",
        "fitness_threshold": math.inf,
        "reset_on_extinction": True,
        "no_fitness_termination": True,
    }
    parser["DefaultGenome"] = genome
    parser["DefaultSpeciesSet"] = {"compatibility_threshold": 3.0}
    parser["DefaultStagnation"] = {"species_fitness_func": "max", "max_stagnation": 20, "species_elitism": 2}
    parser["DefaultReproduction"] = {"elitism": 2, "survival_threshold": 0.2, "min_species_size": 2}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "neat.ini")
        with path.open("w") as file:
            parser.write(file)
        parts = neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
        return neat.Config(*parts, str(path))
