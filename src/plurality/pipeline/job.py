"""What Snakemake's rules call: python -m plurality.pipeline.job WORKSPACE NAME [CELL...]."""

import argparse
import sys
from contextlib import nullcontext
from pathlib import Path

from plurality.pipeline.compute import compute_pack
from plurality.pipeline.gpus import claim_gpu
from plurality.pipeline.progress import JobState, Reporter
from plurality.pipeline.results import finish_run
from plurality.pipeline.run import load_run
from plurality.settings import InputError


def main() -> None:
    parser = argparse.ArgumentParser(description="Compute cells of a run; with none, draw its report.")
    parser.add_argument("workspace", type=Path)
    parser.add_argument("name")
    parser.add_argument("cells", nargs="*")
    parser.add_argument("--gpus", nargs="*", help="take the first of these that is free")
    arguments = parser.parse_args()

    run = load_run(arguments.workspace)
    state = JobState(arguments.name, dict.fromkeys(arguments.cells, 0.0))
    reporter = Reporter(run.progress, state)
    try:
        if arguments.cells:
            with claim_gpu(arguments.gpus) if arguments.gpus else nullcontext():
                compute_pack(run, [run.plan.cells[cell_id] for cell_id in arguments.cells], reporter)
        else:
            finish_run(run)
        state.succeeded = not state.causes
    except (InputError, OSError) as error:
        state.causes.append(str(error))
    finally:
        state.ended = True
        reporter.write()
    sys.exit("\n".join(state.causes) or None)


if __name__ == "__main__":
    main()
