"""The parity chapter, from its pieces."""

import math

from plurality.report.parity.claims import CLAIMS, judge
from plurality.report.parity.comparisons import crowding, lengths, units
from plurality.report.parity.effects import effects_piece
from plurality.report.parity.grid import grid_piece
from plurality.report.parity.methods import methods, scope
from plurality.report.parity.niches import niches
from plurality.report.parity.pareto import pareto
from plurality.report.parity.runs import experiment_tables, run_table
from plurality.report.parity.streams import long_streams, proofs
from plurality.report.parts import Chapter, Claim
from plurality.saved import SavedStudy

TITLE = "Parity: NEAT on a stream of bits"
TOPICS = (grid_piece, crowding, niches, pareto, lengths, long_streams, units, proofs)


def chapter(study: SavedStudy) -> Chapter:
    if not study.runs:
        reason = "This study leaves out the parity half."
        claims = [Claim(post.id, post.text, "not tested", reason) for post in CLAIMS]
        return Chapter(TITLE, reason, claims, sections=[], methods="", tables={}, metrics={})

    runs = run_table(study.runs)
    judged = [judge(post, runs) for post in CLAIMS]
    pieces = [effects_piece(judged, runs), *(topic(runs) for topic in TOPICS)]
    return Chapter(
        TITLE,
        scope(study.settings["parity"]),
        [each.claim for each in judged],
        [piece.section for piece in pieces],
        methods(study.settings["parity"], runs),
        experiment_tables(runs) | {name: table for piece in pieces for name, table in piece.tables.items()},
        {name: value for piece in pieces for name, value in piece.metrics.items() if math.isfinite(value)},
    )
