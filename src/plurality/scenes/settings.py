"""The pictures, as a study asks for them."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from plurality.scenes.factors import read_factors
from plurality.scenes.folder import MAX_PICTURES, check_picture, held_out_count, picture_files
from plurality.scenes.recipe import RenderRecipe
from plurality.settings import InputError, Settings

DEFAULT_SHARE = 0.2


class PictureSettings(Settings):
    """Rendered pictures, or with `folder` the user's own."""

    train: int = Field(4000, ge=2, le=MAX_PICTURES)
    """Rendered pictures for training. A folder replaces them."""
    held_out: int = Field(1000, ge=2, le=MAX_PICTURES)
    """Rendered pictures for evaluation. A folder replaces them."""
    folder: Path | None = None
    """A folder of PNG or JPEG files, subfolders included."""
    factors: Path | None = None
    """A table with a row for each picture of the folder and a column for each factor."""
    held_out_share: float = Field(DEFAULT_SHARE, gt=0, lt=1)
    """The share of the folder's pictures that is kept for evaluation."""
    seed: int = Field(0, ge=0)
    """Seeds the rendering, or the folder's split."""

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if self.folder is None and (self.factors or self.held_out_share != DEFAULT_SHARE):
            raise ValueError("`factors` and `held_out_share` need a `folder` of pictures")
        if self.folder is None and self.train + self.held_out > MAX_PICTURES:
            raise ValueError(f"`train` and `held_out` exceed the limit of {MAX_PICTURES:,} pictures")
        return self

    def recipe(self, size: int) -> RenderRecipe:
        if self.folder:
            return RenderRecipe(size=size, held_out_share=self.held_out_share, seed=self.seed)
        return RenderRecipe(size=size, train=self.train, held_out=self.held_out, seed=self.seed)

    def files(self) -> dict[str, Path]:
        """The user's files, by role."""
        return {role: path for role, path in (("folder", self.folder), ("factors", self.factors)) if path}

    def check(self, needed: int = 2) -> tuple[int, int]:
        """Counts the training and held-out pictures, each of which must number `needed` or more.

        Reads the factor table and each picture's header, and decodes nothing.
        """
        train, held_out = self.train, self.held_out
        if self.folder:
            files = picture_files(self.folder)
            for file in files:
                check_picture(file)
            if self.factors:
                read_factors(self.factors, self.folder, files)
            held_out = held_out_count(len(files), self.held_out_share)
            train = len(files) - held_out
        if min(train, held_out) < needed:
            advice = (
                f"Add pictures to {self.folder}, or change `held_out_share`."
                if self.folder
                else "Raise `pictures.train` or `pictures.held_out`."
            )
            raise InputError(
                f"Too few pictures: {train} for training and {held_out} held out, "
                f"where the game needs {needed} of each. {advice}"
            )
        return train, held_out
