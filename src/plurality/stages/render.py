"""The render stage: MuJoCo's pictures, or a user's folder."""

import base64
import io
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from numpy.typing import NDArray
from PIL import Image
from safetensors.numpy import save_file

from plurality.scenes.pictures import make_pictures
from plurality.scenes.recipe import HELD_OUT_SAMPLES, TRAIN_SAMPLES, RenderRecipe
from plurality.settings import InputError, Json
from plurality.stages.task import Failure, Result, Task


def compute(tasks: Sequence[Task]) -> Iterator[Result | Failure]:
    for task in tasks:
        try:
            yield _render(task)
        except InputError as error:
            yield Failure(task, str(error))


def _render(task: Task) -> Result:
    start = time.process_time()
    # By way of a file, because serialising in memory holds the pictures three times over.
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "pictures")
        data = _write_pictures(task, path)
        return Result(task, data, time.process_time() - start, path.read_bytes())


def _write_pictures(task: Task, path: Path) -> Json:
    recipe = RenderRecipe.model_validate(task.settings)
    pictures = make_pictures(recipe, task.files, task.report_progress)
    arrays = pictures.arrays()
    save_file(arrays, path, metadata={"format": "1"})
    return {
        "source": "folder" if "folder" in task.files else "mujoco",
        "size": recipe.size,
        "train": len(arrays["train"]),
        "held_out": len(arrays["held_out"]),
        "factors": pictures.factors,
        "samples": _strip(arrays["train"][:TRAIN_SAMPLES]),
        "held_out_samples": _strip(arrays["held_out"][:HELD_OUT_SAMPLES]),
    }


def _strip(pixels: NDArray[Any]) -> str:
    """The pictures one below the other, as a base64 PNG."""
    png = io.BytesIO()
    Image.fromarray(pixels.reshape(-1, *pixels.shape[2:])).save(png, "PNG")
    return base64.b64encode(png.getvalue()).decode()
