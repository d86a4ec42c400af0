"""Settings of the signalling game."""

from typing import Literal, Self

from pydantic import Field, model_validator

from plurality.settings import Settings

PICTURE_SIZES = {"compact": 32, "authors": 64}
MAX_BATCH_PICTURES = 4096


class GameSettings(Settings):
    """How agents are built and how a pair of them learns."""

    encoder: Literal["compact", "authors"] = "compact"
    """`authors` reads 64×64 pictures; `compact` reads 32×32 with 1/19 of the multiplications."""
    initialisation: Literal["tuned", "authors"] = "tuned"
    """`tuned` changes only what the paper leaves open; `authors` is PyTorch's default."""
    recipe: Literal["reinforce", "contrastive"] = "reinforce"
    """`reinforce` is the paper's loss."""
    distractors: Literal["shared", "independent"] = "shared"
    """Whether a game borrows its distractors from the batch's other targets or draws its own."""
    vocabulary: int = Field(20, ge=2, le=256)
    """Symbols, the end marker included."""
    message_length: int = Field(5, ge=1, le=20)
    """Most symbols in a message."""
    candidates: int = Field(4, ge=2, le=32)
    """Pictures that the receiver chooses from."""
    batch_size: int = Field(32, ge=2, le=1024)
    """Games in one optimiser step."""
    learning_rate: float = Field(0.001, gt=0)
    """Adam's step size."""
    precision: Literal["auto", "bfloat16", "float32"] = "auto"
    """Of matrix products. `auto` is bfloat16 where the hardware has it."""

    @property
    def pictures_needed(self) -> int:
        """Different pictures, to fill one batch."""
        return self.batch_size if self.distractors == "shared" else self.candidates

    @model_validator(mode="after")
    def _check_batch(self) -> Self:
        if self.distractors == "shared" and self.batch_size < self.candidates:
            raise ValueError("with shared distractors, batch_size must be at least candidates")
        if self.distractors == "independent" and self.batch_size * self.candidates > MAX_BATCH_PICTURES:
            raise ValueError(f"batch_size × candidates must be at most {MAX_BATCH_PICTURES}")
        return self


class EvaluationSettings(Settings):
    """Fine-tuning of random pairs on held-out pictures."""

    pairs: int = Field(10, ge=1, le=1000)
    games: int = Field(6400, ge=1)
    """Games that each pair plays."""


class PopulationRecipe(Settings):
    """All that decides a population's fresh weights."""

    game: GameSettings
    agents: int
    seed: int


class TrainingRecipe(PopulationRecipe):
    games_per_pairing: int


class EvaluationRecipe(PopulationRecipe):
    evaluation: EvaluationSettings
