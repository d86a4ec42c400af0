"""A run as bytes, from which it goes on exactly as it would have."""

import json

import numpy as np
from pydantic import TypeAdapter
from safetensors.numpy import load, save

from plurality.neat.evolution import Champion, Evolution, Generation
from plurality.neat.genome import GENE
from plurality.neat.history import History
from plurality.neat.network import Network
from plurality.neat.population import Population

_HISTORY = TypeAdapter(History)


def snapshot(evolution: Evolution) -> bytes:
    generation, champion = evolution.generation, evolution.champion
    notes = {
        "rng": evolution.rng.bit_generator.state,
        "history": _HISTORY.dump_python(evolution.history),
        "champion": [champion.network.to_json(), champion.fitness, champion.solved],
    }
    arrays: dict[str, np.ndarray] = {
        "genes": generation.genomes.genes.view(np.uint8),
        "starts": generation.genomes.starts,
        "members": generation.members,
        "fitness": generation.fitness,
        "species": generation.species,
        "names": generation.names,
        "notes": np.frombuffer(json.dumps(notes).encode(), np.uint8),
    }
    return save(arrays, metadata={"format": "1"})


def restore(evolution: Evolution, state: bytes) -> None:
    """Moves a fresh run with the same problem and settings to where the snapshot was taken."""
    arrays = {name: array.copy() for name, array in load(state).items()}
    notes = json.loads(arrays.pop("notes").tobytes())
    genomes = Population(arrays.pop("genes").view(GENE), arrays.pop("starts"))
    evolution.generation = Generation(genomes, **arrays)
    evolution.rng.bit_generator.state = notes["rng"]
    evolution.history = _HISTORY.validate_python(notes["history"])
    network, fitness, solved = notes["champion"]
    evolution.champion = Champion(Network.from_json(network), fitness, solved)
