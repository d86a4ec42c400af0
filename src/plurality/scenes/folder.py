"""A user's folder of pictures: which files count, and how each becomes a small square."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from plurality.settings import InputError
from plurality.tabular import tidy

# Pillow is imported on use, because the planner imports this module for every study.
if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PICTURES = 100_000
MAX_PIXELS = 64_000_000
SUFFIXES = (".png", ".jpg", ".jpeg")


def picture_files(folder: Path) -> list[Path]:
    """The PNG and JPEG files in a folder and its subfolders, in the same order on every system."""

    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot read the folder {error.filename}: {error.strerror}.")

    files: list[Path] = []
    for parent, subfolders, names in os.walk(folder, onerror=refuse):
        subfolders[:] = [name for name in subfolders if not name.startswith(".") and name != "__MACOSX"]
        files += [Path(parent, name) for name in names if name.lower().endswith(SUFFIXES) and name[0] != "."]
        if len(files) > MAX_PICTURES:
            raise InputError(f"{folder} holds more than the limit of {MAX_PICTURES:,} pictures.")
    if not files:
        raise InputError(f"{folder} holds no PNG or JPEG file.")
    return sorted(files, key=lambda file: tidy(file.as_posix()))


def held_out_count(pictures: int, share: float) -> int:
    return round(pictures * share)


def check_picture(file: Path) -> None:
    """Refuses a file that is no picture or too large a one, from its header alone."""
    with _opened(file):
        pass


def load_picture(file: Path, size: int) -> "Image":
    """The central square of the upright picture, in RGB on white."""
    from PIL import Image, ImageOps

    with _opened(file) as opened:
        opened.draft("RGB", (4 * size, 4 * size))  # JPEG decodes far faster at a fraction of its size
        picture = ImageOps.exif_transpose(opened)
        if picture.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white
            picture = picture.point(lambda value: value / 257 + 0.5)
        square = ImageOps.fit(picture.convert("RGBA"), (size, size), Image.Resampling.LANCZOS)
    return Image.alpha_composite(Image.new("RGBA", square.size, "white"), square).convert("RGB")


@contextmanager
def _opened(file: Path) -> Iterator["Image"]:
    from PIL import Image

    too_large = f"{file} has more than the limit of {MAX_PIXELS:,} pixels."
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(file, formats=("PNG", "JPEG")) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield picture
    except Image.DecompressionBombError:
        raise InputError(too_large) from None
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(
            f"{file} is not a readable PNG or JPEG picture ({error}). Replace or remove it."
        ) from error
