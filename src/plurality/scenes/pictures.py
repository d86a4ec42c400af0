"""A set of pictures with their factors, split into training and held-out parts."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from plurality.scenes.factors import read_factors
from plurality.scenes.folder import held_out_count, load_picture, picture_files
from plurality.scenes.recipe import RenderRecipe
from plurality.scenes.render import FACTORS, Renderer, random_scenes

Progress = Callable[[float], None]


@dataclass(frozen=True)
class Pictures:
    pixels: NDArray[np.uint8]
    """Pictures × size × size × 3, the training pictures first."""
    labels: NDArray[np.int32]
    """Pictures × factors."""
    factors: dict[str, list[str]]
    """Each factor's values, which the labels index."""
    train: int
    """How many of the pictures are for training."""

    def arrays(self) -> dict[str, NDArray[np.uint8] | NDArray[np.int32]]:
        return {
            "train": self.pixels[: self.train],
            "held_out": self.pixels[self.train :],
            "train_factors": self.labels[: self.train],
            "held_out_factors": self.labels[self.train :],
        }


def make_pictures(
    recipe: RenderRecipe, files: dict[str, Path], progress: Progress = lambda share: None
) -> Pictures:
    """Renders the recipe's pictures, or loads the `folder` and `factors` among the files."""
    if "folder" in files:
        return _load(recipe, files["folder"], files.get("factors"), progress)
    return _render(recipe, progress)


def _render(recipe: RenderRecipe, progress: Progress) -> Pictures:
    assert recipe.train is not None
    assert recipe.held_out is not None
    train_stream, held_out_stream = np.random.default_rng(recipe.seed).spawn(2)
    scenes = random_scenes(recipe.train, train_stream) + random_scenes(recipe.held_out, held_out_stream)
    renderer = Renderer(recipe.size)
    pixels = np.empty((len(scenes), recipe.size, recipe.size, 3), np.uint8)
    for index, scene in enumerate(scenes):
        pixels[index] = renderer.render(scene)
        progress(index / len(scenes))
    labels = np.array([(scene.shape, scene.colour, scene.floor) for scene in scenes], np.int32)
    return Pictures(pixels, labels, FACTORS, recipe.train)


def _load(recipe: RenderRecipe, folder: Path, table: Path | None, progress: Progress) -> Pictures:
    assert recipe.held_out_share is not None
    files = picture_files(folder)
    factors = read_factors(table, folder, files) if table else {}
    labels = np.array([factor.labels for factor in factors.values()], np.int32).reshape(-1, len(files)).T

    order = np.random.default_rng(recipe.seed).permutation(len(files))
    pixels = np.empty((len(files), recipe.size, recipe.size, 3), np.uint8)
    for index, number in enumerate(order):
        pixels[index] = np.asarray(load_picture(files[number], recipe.size))
        progress(index / len(files))
    return Pictures(
        pixels,
        np.ascontiguousarray(labels[order]),
        {name: factor.values for name, factor in factors.items()},
        train=len(files) - held_out_count(len(files), recipe.held_out_share),
    )
