"""What the commands share in talking to the user."""

import csv
import os
from collections import defaultdict

from rich.console import Console

from plurality.layout import Layout

# No markup: users' names may hold brackets.
console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def duration(seconds: float) -> str:
    """
    >>> duration(41.6), duration(600), duration(3 * 3600 + 1800), duration(4e5)
    ('42 s', '10 min', '3.5 h', '4.6 days')
    """
    if seconds < 100:
        return f"{seconds:.0f} s"
    if seconds < 6000:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h" if seconds < 3 * 86400 else f"{seconds / 86400:.1f} days"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def show_results(layout: Layout) -> None:
    """The verdicts in brief, and where the rest is."""
    by_verdict = defaultdict(list)
    with (layout.results / "tables" / "claims.csv").open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            by_verdict[row["verdict"]].append(row["claim"])
    untested = by_verdict.pop("not tested", [])
    for verdict in ("supported", "contradicted", "no meaningful difference", "inconclusive"):
        if claims := by_verdict[verdict]:
            console.print(f"\n{verdict.capitalize()} ({len(claims)})", style="bold")
            console.print("\n".join(f"  {claim}" for claim in claims))
    if untested:
        console.print(f"\nNot tested by this study: {counted(len(untested), 'claim')}.")
    console.print(f"\nTables and figures are in {layout.results}{os.sep}")
    console.print(f"Start with {layout.results / 'report.html'}", style="bold")
