"""Snakemake as a child that cannot outlive its parent, however the parent dies."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from plurality.layout import SHIPPED, Layout

WORKSPACE_VARIABLE = "PLURALITY_WORKSPACE"
"""Tells the Snakefile which run has begun. Clusters pass the environment on, with no shell to mangle it."""
PROFILES = SHIPPED / "workflow" / "profiles"
SECONDS_TO_CANCEL = 20


@contextmanager
def snakemake(
    layout: Layout, arguments: Sequence[str], log: IO[bytes] | None
) -> Iterator[subprocess.Popen[bytes]]:
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, "--snakefile", SHIPPED / "workflow" / "Snakefile", *arguments],
        cwd=layout.project,
        env=os.environ | {WORKSPACE_VARIABLE: str(Layout(Path(), layout.study).workspace)},
        stdin=subprocess.PIPE,
        stdout=log,
        stderr=log,
        start_new_session=True,
    )
    try:
        yield process
    except KeyboardInterrupt:
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGINT)  # lets Snakemake cancel its cluster jobs
            process.wait(SECONDS_TO_CANCEL)
        raise
    finally:
        with suppress(ProcessLookupError), process:
            os.killpg(process.pid, signal.SIGKILL)


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # the parent never writes: this returns when it is gone
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()

    from snakemake.cli import main

    main()
