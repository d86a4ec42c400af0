"""What every settings class shares."""

from typing import Any

from pydantic import BaseModel, ConfigDict

Json = dict[str, Any]


class InputError(ValueError):
    """A fault in what the user supplied. The command line prints it without a traceback."""


class Settings(BaseModel):
    """Immutable, hashable, and closed to unknown keys."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True, defer_build=True
    )
