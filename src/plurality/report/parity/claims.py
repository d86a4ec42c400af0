"""The post's eight claims, each as a function from the runs to what they show."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import pandas as pd

from plurality.report.parity.estimates import ALPHA, Estimate, Interval, extreme_means, share, shares_differ
from plurality.report.parity.regression import AXES, Grid
from plurality.report.parity.runs import of_experiment, solved_count
from plurality.report.parity.verdicts import (
    LOGARITHM,
    SHARE,
    Part,
    Ruling,
    judge_range,
    judge_trend,
    more_runs,
)
from plurality.report.parts import Claim, UntestableError

CONNECTION, NODE = AXES
POINTS, PERCENT = "{:+.1f}", "{:+.1f}%"
OUR_GRID = "on our grid"
TELLING_SOLUTIONS = 7
"""With this many solutions expected, against none, Fisher's test is significant four times in five."""

Finding = tuple[str, Ruling]
"""What was measured, as a clause, and what follows from it."""


def change(slope: Estimate) -> str:
    return LOGARITHM.show(slope).text(PERCENT)


def needs_recurrence(runs: pd.DataFrame) -> Finding:
    """Failure means something only if recurrent networks succeed on the same budget."""
    tried, grid = of_experiment(runs, "feed-forward"), of_experiment(runs, "grid")
    if tried.empty:
        raise UntestableError("The study has no feed-forward runs.")
    distance = (grid[AXES] - tried[AXES].iloc[0]).abs().sum(axis=1)
    control = grid[distance == distance.min()]
    parts = [
        Part("feed-forward", share(tried["solved"]), (0, 0)),
        Part("recurrent", share(control["solved"]), (0, math.inf)),
    ]
    measured = (
        f"Feed-forward networks solved {solved_count(tried)}, and recurrent ones {solved_count(control)} in "
        "the nearest cell of the grid"
    )

    if tried["solved"].any():
        return measured, Ruling("contradicted", "one solution is enough to refute the claim", parts)
    p_value = shares_differ(tried["solved"], control["solved"], "less")
    if p_value < ALPHA:
        return measured, Ruling("supported", "chance does not explain the gap", parts, p_value)
    expected = control["solved"].mean() * len(tried)
    needed = more_runs(len(tried), TELLING_SOLUTIONS / expected) if expected else None
    reason = "that is too little contrast to blame the lack of memory"
    return measured, Ruling("inconclusive", reason, parts, p_value, needed)


def connections_matter_more(runs: pd.DataFrame) -> Finding:
    grid = Grid(of_experiment(runs, "grid"))
    slopes = grid.success()
    lead = slopes.lead(CONNECTION, NODE)
    connection, node = (Interval(SHARE.show(slopes.of(axis)).value).text(POINTS) for axis in AXES)
    measured = (
        f"Per doubling {OUR_GRID}, the share solved moves {connection} points with add-connection and "
        f"{node} with add-node, a lead in size of {SHARE.show(lead).text(POINTS)}"
    )
    return measured, judge_trend({"the lead": lead}, +1, SHARE, grid)


def fewer_generations(runs: pd.DataFrame) -> Finding:
    grid = Grid(of_experiment(runs, "grid"))
    connection, node = map(grid.cost("generations").of, AXES)
    measured = (
        f"Per doubling {OUR_GRID}, generations per success change by {change(connection)} with "
        f"add-connection and {change(node)} with add-node"
    )
    return measured, judge_trend({"add-connection": connection, "add-node": node}, -1, LOGARITHM, grid)


def shorter_runtime(runs: pd.DataFrame) -> Finding:
    grid = Grid(of_experiment(runs, "grid"))
    slope = grid.cost("seconds").of(CONNECTION)
    measured = (
        f"Per doubling of add-connection {OUR_GRID}, this engine's CPU seconds per success change by "
        f"{change(slope)}"
    )
    return measured, judge_trend({"add-connection": slope}, -1, LOGARITHM, grid)


def connection_range(runs: pd.DataFrame) -> Finding:
    grid = of_experiment(runs, "grid")
    solutions = grid[grid["solved"]]
    if solutions.groupby(AXES).ngroups < 2:
        raise UntestableError("Fewer than two cells of the grid hold a solution.")
    lowest, highest = extreme_means(solutions, "connections", AXES)
    parts = [Part("the low end", lowest, (11.25, 18.75)), Part("the high end", highest, (30, 50))]
    low, high = (end.text("{:.1f}") for end in (lowest, highest))
    measured = f"From cell to cell {OUR_GRID}, the solutions' mean connections run from {low} to {high}"
    return measured, judge_range(parts, int(grid["run"].nunique()), "ends within 25% of 15 and 40")


def disabled_follow_nodes(runs: pd.DataFrame) -> Finding:
    grid = Grid(of_experiment(runs, "grid"))
    slopes = grid.size("disabled")
    lead = slopes.lead(NODE, CONNECTION)
    connection, node = (change(slopes.of(axis)) for axis in AXES)
    measured = (
        f"Per doubling {OUR_GRID}, the solutions' disabled connections change by {node} with add-node "
        f"and {connection} with add-connection, a lead in size of {change(lead)}"
    )
    return measured, judge_trend({"the lead": lead}, +1, LOGARITHM, grid)


def nodes_follow_rate(runs: pd.DataFrame) -> Finding:
    grid = Grid(of_experiment(runs, "grid"))
    slope = grid.size("nodes").of(NODE)
    measured = f"Per doubling of add-node {OUR_GRID}, the solutions' nodes change by {change(slope)}"
    return measured, judge_trend({"add-node": slope}, +1, LOGARITHM, grid)


def back_links(runs: pd.DataFrame) -> Finding:
    tried = of_experiment(runs, "grid", "final-bit")
    parts, clauses = [], []
    for scored, count in (("every", 2), ("final", 1)):
        label = f"{scored}-bit scoring"
        hits = tried.loc[tried["solved"] & (tried["scored"] == scored), "back_links"] == count
        if len(hits):
            parts.append(Part(label, share(hits), (0.5, math.inf)))
            clauses.append(
                f"{hits.sum()} of {len(hits)}, or {share(hits).text('{:.0%}')}, have exactly {count} under "
                f"{label}"
            )
    if not parts:
        raise UntestableError("There is no solution whose back-links could be counted.")
    measured = f"Counting the back-links of simplified solutions in our node order, {', and '.join(clauses)}"
    fewest = tried.groupby("experiment")["run"].nunique().min()
    ruling = judge_range(parts, int(fewest), "a majority")
    if len(parts) == 1 and ruling.verdict != "contradicted":
        ruling = Ruling("not tested", "the other half of the claim has no solution to count", parts)
    return measured, ruling


@dataclass(frozen=True)
class PostClaim:
    id: str
    text: str
    unit: str
    test: Callable[[pd.DataFrame], Finding]


CLAIMS = (
    PostClaim(
        "post-needs-recurrence",
        "Feed-forward networks cannot solve the task",
        "share solved",
        needs_recurrence,
    ),
    PostClaim(
        "post-connections-matter-more",
        "Add-connection matters more than add-node for success",
        "points solved per doubling",
        connections_matter_more,
    ),
    PostClaim(
        "post-fewer-generations",
        "More add-connection or more add-node takes fewer generations",
        "% generations per doubling",
        fewer_generations,
    ),
    PostClaim(
        "post-shorter-runtime",
        "More add-connection shortens the run",
        "% seconds per doubling",
        shorter_runtime,
    ),
    PostClaim(
        "post-connection-range",
        "Mean connections of solutions run from about 15 to 40 across the grid",
        "mean connections",
        connection_range,
    ),
    PostClaim(
        "post-disabled-follow-nodes",
        "Disabled connections follow add-node more than add-connection",
        "% disabled per doubling",
        disabled_follow_nodes,
    ),
    PostClaim("post-nodes-follow-rate", "Nodes follow add-node", "% nodes per doubling", nodes_follow_rate),
    PostClaim(
        "post-back-links",
        "Simplified solutions mostly have two back-links, and one when only the final bit is scored",
        "share with the claimed count",
        back_links,
    ),
)


@dataclass(frozen=True)
class Judged:
    """A row of claims.csv, and what its figure needs."""

    claim: Claim
    unit: str
    parts: list[Part]


def judge(post: PostClaim, runs: pd.DataFrame) -> Judged:
    try:
        measured, ruling = post.test(runs)
    except UntestableError as lack:
        return Judged(Claim(post.id, post.text, "not tested", str(lack)), post.unit, [])
    remedy = f"; about {ruling.runs_needed:,} runs each might settle it" if ruling.runs_needed else ""
    finding = f"{measured}; {ruling.reason}{remedy}."
    effect = ruling.parts[0].interval
    claim = Claim(post.id, post.text, ruling.verdict, finding, effect.value)
    if effect.bounded:
        claim = replace(claim, low=effect.low, high=effect.high)
    return Judged(
        replace(claim, p_value=ruling.p_value, seeds_needed=ruling.runs_needed), post.unit, ruling.parts
    )
