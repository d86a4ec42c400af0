"""What the commands share in talking to the user."""

import os

from rich.console import Console

from plurality.layout import Layout

# No markup: users' names may hold brackets.
console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def show_results(layout: Layout) -> None:
    """The verdicts in brief, and where the rest is."""
    console.print(f"\n{(layout.results / 'summary.txt').read_text(encoding='utf-8')}")
    console.print(f"Tables and figures are in {layout.results}{os.sep}")
    console.print(f"Start with {layout.results / 'report.html'}", style="bold")
