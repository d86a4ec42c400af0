"""The pictures, and the messages that name them."""

import base64
import io
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image

from plurality.prose import counted
from plurality.report.parts import Plate
from plurality.report.signalling.design import Arm
from plurality.report.signalling.figures.shared import wrapped
from plurality.report.style import PAGE_WIDTH, panels
from plurality.settings import Json

Pixels = NDArray[np.uint8]

SAMPLES_A_ROW = 8
LEXICON_ROWS, LEXICON_COLUMNS = 10, 14
LABEL_SHARE = 0.2


def sample_pictures(arm: Arm) -> Plate:
    data = arm.populations[0].pictures
    pictures = _decode(data, "samples")
    rows = [pictures[start : start + SAMPLES_A_ROW] for start in range(0, len(pictures), SAMPLES_A_ROW)]
    figure, [axes] = panels(row_height=PAGE_WIDTH * len(rows) / SAMPLES_A_ROW)
    axes.imshow(_mosaic(rows, SAMPLES_A_ROW), interpolation="none")
    axes.set_axis_off()
    size = data["size"]
    caption = f"Training pictures as the agents see them, {size}×{size} pixels, as in the paper's figure 3."
    return Plate("pictures", figure, caption)


def lexicon(arm: Arm) -> Plate:
    population = arm.populations[0]
    speaker = population.language["lexicon"]
    pictures = _decode(population.pictures, "held_out_samples")
    named = defaultdict(list)
    for index, message in enumerate(speaker["messages"]):
        named[" ".join(map(str, message)) or "(empty)"].append(index)
    common = sorted(named, key=lambda message: -len(named[message]))[:LEXICON_ROWS]
    mosaic = _mosaic([pictures[named[message][:LEXICON_COLUMNS]] for message in common], LEXICON_COLUMNS)
    figure = Figure(figsize=(PAGE_WIDTH, (1 - LABEL_SHARE) * PAGE_WIDTH * len(common) / LEXICON_COLUMNS))
    axes = figure.add_axes((LABEL_SHARE, 0, 1 - LABEL_SHARE, 1))
    axes.imshow(mosaic, interpolation="none", extent=(0, LEXICON_COLUMNS, len(common) - 0.5, -0.5))
    labels = [f"{wrapped(message, 16, lines=3)}  ({len(named[message])})" for message in common]
    axes.set(xticks=[], frame_on=False)
    axes.set_yticks(range(len(common)), labels)
    axes.tick_params(left=False)
    caption = (
        "A lexicon: held-out pictures by the message sent for them, with their number in brackets. The "
        f"speaker is agent {population.names[speaker['agent']]} of {arm.label}, seed {population.seed}, "
        f"whom the others understand best. It has {counted(len(named), 'message')} for these "
        f"{len(pictures)} pictures, and the most common come first."
    )
    return Plate("lexicon", figure, caption)


def _decode(data: Json, name: str) -> Pixels:
    with Image.open(io.BytesIO(base64.b64decode(data[name]))) as strip:
        return np.asarray(strip.convert("RGB")).reshape(-1, data["size"], data["size"], 3)


def _mosaic(rows: Sequence[Pixels], columns: int) -> Pixels:
    size = rows[0].shape[1]
    gap = max(1, size // 32)
    pitch = size + 2 * gap
    tiles = np.full((len(rows), columns, pitch, pitch, 3), 255, dtype=np.uint8)
    for row, pictures in zip(tiles, rows, strict=True):
        row[: len(pictures), gap:-gap, gap:-gap] = pictures
    return tiles.swapaxes(1, 2).reshape(len(rows) * pitch, columns * pitch, 3)
