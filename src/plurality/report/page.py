"""report.html: one page that needs no other file and no network."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from plurality.report.parts import Chapter, Notice, Plate, Verdict
from plurality.report.provenance import provenance
from plurality.saved import SavedStudy

MOST_TABLE_ROWS = 60


def render_page(
    study: SavedStudy, notices: Sequence[Notice], chapters: Sequence[Chapter], figures: Path
) -> str:
    """`figures` is the folder that already holds each plate's PNG."""
    environment = Environment(
        loader=PackageLoader("plurality.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html").render(
        study=study,
        notices=notices,
        chapters=chapters,
        verdicts=get_args(Verdict),
        provenance=provenance(study),
        picture=lambda plate: _embedded(plate, figures),
        most_rows=MOST_TABLE_ROWS,
    )


def _embedded(plate: Plate, figures: Path) -> dict[str, str | int]:
    """The attributes of an `img`. Lossless WebP takes fewer bytes than the PNG."""
    encoded = io.BytesIO()
    with Image.open(figures / f"{plate.name}.png") as image:
        image.save(encoded, "WEBP", lossless=True, method=1, quality=0)
    source = f"data:image/webp;base64,{base64.b64encode(encoded.getvalue()).decode()}"
    return {
        "width": image.width,
        "height": image.height,
        "alt": plate.caption.partition(". ")[0],
        "src": source,
    }
