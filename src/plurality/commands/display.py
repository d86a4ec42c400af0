"""One progress display for a whole run."""

import time
from collections.abc import Callable

from rich.console import Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from plurality.commands.terminal import console
from plurality.pipeline.cell import STAGES
from plurality.pipeline.progress import read_states
from plurality.pipeline.run import Run
from plurality.prose import duration

SECONDS_BETWEEN_LINES = 30
"""Where the output is a file or a pipe."""
SECONDS_TO_TRUST_THE_CLOCK = 60
SECONDS_TO_DRAW = 10


def follow(run: Run, has_ended: Callable[[], bool]) -> None:
    """Show the run until `has_ended`, which waits a moment each time that it says no."""
    tally = _Tally(run)
    if console.is_terminal:
        with Live(tally.panel(), console=console, auto_refresh=False) as live:
            ended = False
            while not ended:
                ended = has_ended()
                tally.read()
                live.update(tally.panel(), refresh=True)
    else:
        next_line = 0.0
        while not has_ended():
            if tally.elapsed >= next_line:
                next_line += SECONDS_BETWEEN_LINES
                tally.read()
                console.print(tally.line())
        tally.read()
        console.print(tally.line())


class _Tally:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.start = time.monotonic()
        self.shares = dict.fromkeys(run.seconds, 0.0)
        self.running: list[str] = []
        self.drawn = False

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.start

    def read(self) -> None:
        states = read_states(self.run.progress)
        self.running = [state.name for state in states if not state.ended]
        self.drawn = any(state.name == "report" and state.succeeded for state in states)
        for state in states:
            self.shares |= {cell: share for cell, share in state.shares.items() if cell in self.shares}

    def line(self) -> str:
        done = sum(share == 1 for share in self.shares.values())
        parts = [f"{done:,} of {len(self.shares):,} cells done", f"{duration(self.elapsed)} elapsed"]
        if done < len(self.shares):
            parts.append(f"about {duration(self._seconds_left())} left")
        if self.running:
            more = f" and {len(self.running) - 4} more" if len(self.running) > 4 else ""
            parts.append(f"running {', '.join(self.running[:4])}{more}")
        return " · ".join(parts)

    def panel(self) -> Group:
        table = Table.grid(padding=(0, 2))
        for stage in STAGES:
            if shares := [share for cell, share in self.shares.items() if cell.startswith(f"{stage}/")]:
                bar = ProgressBar(total=len(shares), completed=sum(shares), width=40)
                table.add_row(stage, bar, f"{shares.count(1):,} of {len(shares):,}")
        table.add_row("report", ProgressBar(total=1, completed=self.drawn, width=40))
        return Group(table, Text(self.line()))

    def _seconds_left(self) -> float:
        """From the estimate at first, and from the pace of this very run as evidence comes in."""
        done = sum(self.run.seconds[cell] * share for cell, share in self.shares.items())
        left = sum(self.run.seconds.values()) - done
        prior = SECONDS_TO_TRUST_THE_CLOCK
        return left * (self.elapsed + prior) / (done + prior * self.run.cores) + SECONDS_TO_DRAW
