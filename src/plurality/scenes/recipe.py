"""What decides a set of pictures."""

from plurality.settings import Settings

# How many pictures a record carries for the report.
TRAIN_SAMPLES = 16
HELD_OUT_SAMPLES = 96


class RenderRecipe(Settings):
    """Either the two counts of rendered pictures, or the split of a user's folder."""

    size: int
    """Pixels a side."""
    train: int | None = None
    held_out: int | None = None
    held_out_share: float | None = None
    seed: int = 0
