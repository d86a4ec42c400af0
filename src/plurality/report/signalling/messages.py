"""Each agent's messages as JSON Lines, one array of symbols a line, as XferBench and ELCC read them."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from safetensors.numpy import load_file

from plurality.report.files import write_table
from plurality.report.signalling.design import Design
from plurality.saved import SavedStudy

END = 0


def write_messages(study: SavedStudy, folder: Path) -> None:
    """Populations whose language artifact is not at hand are left out."""
    folder.mkdir(parents=True, exist_ok=True)
    index = []
    for number, arm in enumerate(Design(study).arms):
        # The number keeps apart arms whose names differ only in what a path cannot hold.
        name = "-".join([f"{number:02}", *re.findall("[a-z0-9]+", arm.label.lower())])[:80]
        for population in arm.populations:
            if artifact := population.saved.artifacts.get("language"):
                place = f"{name}/seed-{population.seed}"
                (folder / place).mkdir(parents=True)
                for agent, messages in enumerate(load_file(artifact)["messages"]):
                    (folder / place / f"agent-{agent:02}.jsonl").write_bytes(_lines(messages))
                index.append((place, arm.label, population.seed))
    write_table(pd.DataFrame(index, columns=["folder", "arm", "seed"]), folder / "index.csv")


def _lines(messages: NDArray[np.uint8]) -> bytes:
    padded = [message.tobytes() for message in messages]
    lines = {message: json.dumps(list(message.partition(bytes([END]))[0])) + "\n" for message in set(padded)}
    return "".join(map(lines.__getitem__, padded)).encode()
