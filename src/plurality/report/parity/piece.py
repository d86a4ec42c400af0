"""What each topic adds to the chapter."""

from dataclasses import dataclass, field

import pandas as pd

from plurality.report.parts import Section


@dataclass(frozen=True)
class Piece:
    section: Section
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)


def unanswered(title: str, reason: str = "this study leaves the experiment out") -> Piece:
    return Piece(Section(title, [f"Not tested: {reason}."]))
