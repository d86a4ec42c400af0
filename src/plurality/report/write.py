"""Everything in a study's results that can be made from its records."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import get_args

import matplotlib as mpl
import pandas as pd

from plurality.report.files import write_figure, write_table
from plurality.report.page import render_page
from plurality.report.parity import chapter as parity
from plurality.report.parts import Chapter, Claim, Notice, Verdict
from plurality.report.provenance import cpu_seconds
from plurality.report.signalling import chapter as signalling
from plurality.report.signalling.messages import write_messages
from plurality.report.style import apply_style
from plurality.report.summary import summarise
from plurality.saved import SavedStudy
from plurality.settings import Json

LEADING_COLUMNS = ["id", "claim", "estimate", "low", "high", "verdict", "finding"]
ALWAYS_WRITTEN = {
    "evaluation": ["topology", "centrality", "seed", "pair", "games", "reward"],
    "curves": ["games", "mean"],
    "parity": ["add_connection", "add_node", "run", "solved", "generations", "evaluations", "seconds"],
}
"""DVC expects these tables, so they keep their headers when their half is left out."""


def write_report(study: SavedStudy, folder: Path, seeds_left_out: int = 0) -> list[Claim]:
    """Fills an empty folder with what docs/results.md lists, and returns every claim's row."""
    figures, tables = folder / "figures", folder / "tables"
    figures.mkdir(parents=True)
    tables.mkdir()
    with mpl.rc_context():
        mpl.rcdefaults()  # a user's matplotlibrc must not change the bytes
        apply_style()
        chapters = {"signalling": signalling.chapter(study), "parity": parity.chapter(study)}
        for chapter in chapters.values():
            for plate in chapter.plates:
                write_figure(plate, figures)
    claims = [claim for chapter in chapters.values() for claim in chapter.claims]
    for name, table in _tables(chapters.values(), claims).items():
        write_table(table, tables / f"{name}.csv")
    write_messages(study, folder / "messages")
    metrics = json.dumps(_metrics(study, chapters, claims), indent=2, allow_nan=False)
    (folder / "metrics.json").write_bytes(f"{metrics}\n".encode())
    notices, halves = list(_notices(study, seeds_left_out)), list(chapters.values())
    (folder / "summary.txt").write_bytes(summarise(notices, halves).encode())
    (folder / "report.html").write_bytes(render_page(study, notices, halves, figures).encode())
    return claims


def _notices(study: SavedStudy, seeds_left_out: int) -> Iterator[Notice]:
    if seeds_left_out:
        seeds = study.settings["signalling"]["seeds"]
        yield Notice(
            f"Unfinished: {seeds:,} of {seeds + seeds_left_out:,} seeds.",
            "The signalling estimates and verdicts are provisional, and may change with the other seeds.",
        )
    if study.outdated_stages:
        yield Notice(
            "Drawn from records that older code made.",
            f"The code of these stages has changed since: {', '.join(study.outdated_stages)}. "
            "Running the study again would recompute them, and the results may differ.",
        )


def _tables(chapters: Iterable[Chapter], claims: Iterable[Claim]) -> dict[str, pd.DataFrame]:
    headers = {name: pd.DataFrame(columns=columns) for name, columns in ALWAYS_WRITTEN.items()}
    filled = {
        name: table for chapter in chapters for name, table in chapter.tables.items() if not table.empty
    }
    return headers | filled | {"claims": _claims_table(claims)}


def _claims_table(claims: Iterable[Claim]) -> pd.DataFrame:
    table = pd.DataFrame(map(asdict, claims)).astype({"seeds_needed": "Int64"})
    return table[[*LEADING_COLUMNS, *table.columns.drop(LEADING_COLUMNS)]]


def _metrics(study: SavedStudy, chapters: Mapping[str, Chapter], claims: Iterable[Claim]) -> Json:
    tally = Counter(claim.verdict for claim in claims)
    return {
        **{half: _numbers(chapter.metrics) for half, chapter in chapters.items()},
        "estimates": _numbers({claim.id: claim.estimate for claim in claims}),
        "verdicts": {verdict.replace(" ", "_"): tally[verdict] for verdict in get_args(Verdict)},
        "cpu_seconds": _numbers(cpu_seconds(study)),
    }


def _numbers(values: Mapping[str, float | None]) -> dict[str, float]:
    known = {name: value for name, value in values.items() if value is not None and math.isfinite(value)}
    return {name: round(float(value), 4) for name, value in known.items()}
