"""The NEAT loop."""

import time
from dataclasses import dataclass
from typing import Literal

import numpy as np

from plurality.neat.compiled import as_rules
from plurality.neat.genome import Floats, Integers
from plurality.neat.history import Census, History, Plateau
from plurality.neat.network import Network
from plurality.neat.pareto import pareto_merit
from plurality.neat.population import Population, enabled_links, found_population, gather, member
from plurality.neat.problem import Problem, Scores
from plurality.neat.reproduction import breed
from plurality.neat.selection import replace, select
from plurality.neat.settings import NeatSettings, preset
from plurality.neat.species import speciate

Stop = Literal["solved", "generations", "stagnation", "time"]


@dataclass(frozen=True)
class Generation:
    genomes: Population
    members: Integers
    """The population, as places in `genomes`. Selection repeats about half of them."""
    fitness: Floats
    species: Integers
    """By member, numbered from 0 without gaps."""
    names: Integers
    """By species: a number that it keeps for life."""


@dataclass(frozen=True)
class Champion:
    network: Network
    fitness: float
    solved: bool


class Evolution:
    """One run. Creating it evaluates the first generation; call `advance` until `stop` gives a reason."""

    champion: Champion
    """The best ever seen, which the population may have lost. With two objectives, the smallest solution."""

    def __init__(
        self, problem: Problem, settings: NeatSettings, seed: int, track_species: bool = False
    ) -> None:
        self.problem = problem
        self.settings = settings
        self.rng = np.random.default_rng(seed)
        self.history = History(census=Census() if track_species else None)
        self._rules = as_rules(settings)
        started = time.process_time()
        self._enter(self._found(), started)

    @property
    def stop(self) -> Stop | None:
        settings, history = self.settings, self.history
        if self.champion.solved and settings.objectives == 1:
            return "solved"
        if history.generations >= settings.generations:
            return "generations"
        if history.overall.has_lasted(settings.patience):
            return "stagnation"
        if settings.time_limit is not None and history.seconds >= settings.time_limit:
            return "time"
        return None

    def advance(self) -> None:
        started = time.process_time()
        stuck = self.history.since_restart.has_lasted(self.settings.restart_after)
        self._enter(self._found() if stuck else self._reproduce(self.generation), started)

    def _found(self) -> Generation:
        self.history.since_restart = Plateau()
        genomes = found_population(self.problem.ports, self._rules, self.rng)
        return self._speciate(
            genomes, np.arange(self.settings.population), self._evaluate(genomes), np.arange(0)
        )

    def _reproduce(self, old: Generation) -> Generation:
        rules, rng = self._rules, self.rng
        merit = self._merit(old.fitness, old.genomes, old.members)
        parents, representatives = select(old.species, merit, rules, rng)
        offspring = breed(old.genomes, old.members[parents], merit[parents], self.problem.ports, rules, rng)
        fitness, children = self._evaluate(offspring), np.arange(self.settings.population)
        survivors = replace(self._merit(fitness, offspring, children), merit, rules, rng)

        candidates = np.concatenate([children, len(children) + old.members])
        chosen = candidates[np.concatenate([len(children) + representatives, survivors])]
        genomes, arrivals = gather(offspring, old.genomes, chosen)
        return self._speciate(genomes, arrivals, np.concatenate([fitness, old.fitness])[survivors], old.names)

    def _merit(self, fitness: Floats, genomes: Population, members: Integers) -> Floats:
        if self.settings.objectives == 1:
            return fitness
        return pareto_merit(fitness, enabled_links(genomes)[members])

    def _speciate(
        self, genomes: Population, arrivals: Integers, fitness: Floats, names: Integers
    ) -> Generation:
        """The arrivals are a representative for each of the old `names`, then the new members."""
        members = arrivals[len(names) :]
        species = speciate(genomes, arrivals, len(names), self._rules)
        alive = np.bincount(species, minlength=len(names)) > 0
        founded = len(alive) - len(names)
        names = np.concatenate([names, self.history.species_founded + np.arange(founded)])
        self.history.species_founded += founded
        return Generation(genomes, members, fitness, (alive.cumsum() - 1)[species], names[alive])

    def _evaluate(self, population: Population) -> Floats:
        scores = self.problem.score(population, self._rules)
        self._crown(population, scores)
        self.history.evaluations += len(scores.fitness)
        for plateau in (self.history.overall, self.history.since_restart):
            plateau.note(float(scores.fitness.max()), self.settings.min_gain)
        if self.settings.objectives == 2:
            self.history.front.note(enabled_links(population), scores)
        return scores.fitness

    def _crown(self, population: Population, scores: Scores) -> None:
        for index in np.flatnonzero(scores.solved) if scores.solved.any() else [scores.fitness.argmax()]:
            network = Network(member(population, int(index)), self.problem.ports, self.settings.unit == "gru")
            rival = Champion(network, float(scores.fitness[index]), bool(scores.solved[index]))
            if not hasattr(self, "champion") or self._standing(rival) > self._standing(self.champion):
                self.champion = rival

    def _standing(self, champion: Champion) -> tuple[bool, int, float]:
        size_counts = champion.solved and self.settings.objectives == 2
        size = int(champion.network.genome["enabled"].sum()) if size_counts else 0
        return champion.solved, -size, champion.fitness

    def _enter(self, generation: Generation, started: float) -> None:
        self.generation, history = generation, self.history
        history.generations += 1
        history.species_counted += len(generation.names)
        if history.census:
            history.census.note(history.generations, generation.names, generation.species, generation.fitness)
        history.seconds += time.process_time() - started


def evolve(problem: Problem, settings: NeatSettings | None = None, seed: int = 0) -> Evolution:
    """A finished run, by default with the `tuned` settings."""
    evolution = Evolution(problem, settings or preset("tuned"), seed)
    while not evolution.stop:
        evolution.advance()
    return evolution
