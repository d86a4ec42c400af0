"""What each half of the report hands to the page."""

from dataclasses import dataclass, field
from typing import Literal

import pandas as pd
from matplotlib.figure import Figure

Verdict = Literal["supported", "contradicted", "no meaningful difference", "inconclusive", "not tested"]


class UntestableError(Exception):
    """The study lacks what a claim is about. The message says what, as a sentence."""


@dataclass(frozen=True)
class Claim:
    """One row of claims.csv."""

    id: str
    claim: str
    verdict: Verdict
    finding: str
    """One plain sentence: what was measured, in its unit, and why that gives the verdict."""
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    seeds_needed: int | None = None
    """For an inconclusive row: about how many seeds, or runs, would settle it."""
    p_equivalence: float | None = None
    """Of the test that the difference is too small to matter, where the claim has one."""


@dataclass(frozen=True)
class Notice:
    """What a reader must know before any result."""

    headline: str
    detail: str


@dataclass(frozen=True)
class Plate:
    """A figure, saved as figures/NAME.png and .pdf."""

    name: str
    figure: Figure
    caption: str


@dataclass(frozen=True)
class Section:
    """A heading on the page and what stands under it. All text is plain, never markup."""

    title: str
    paragraphs: list[str] = field(default_factory=list)
    plates: list[Plate] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    """Small tables to show, by caption."""


@dataclass(frozen=True)
class Chapter:
    """All there is to say of one of the two studies."""

    title: str
    scope: str
    """How this study's budget and model differ from the source's."""
    claims: list[Claim]
    sections: list[Section]
    methods: str
    """A paragraph made from the settings, ready to quote."""
    tables: dict[str, pd.DataFrame]
    """Written as tables/NAME.csv."""
    metrics: dict[str, float]
    """Headline numbers for metrics.json."""
    opening: Section | None = None
    """The study's own question, where it asks one. The page shows it ahead of the verdicts."""
    preview: bool = False
    """Whether the study is too short for its verdicts to be more than that."""

    @property
    def plates(self) -> list[Plate]:
        return [plate for section in (self.opening, *self.sections) if section for plate in section.plates]
