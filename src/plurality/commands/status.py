"""`plurality status`, and `plurality run --dry-run`."""

import json
from collections import Counter
from pathlib import Path

from plurality.commands.terminal import available_cores, console
from plurality.layout import Layout
from plurality.pipeline.cell import STAGES
from plurality.pipeline.cost import estimate
from plurality.pipeline.plan import make_plan
from plurality.pipeline.results import is_drawn
from plurality.pipeline.run import survey_study
from plurality.prose import counted, duration
from plurality.study.load import Study

REASONS_SHOWN, NAMES_SHOWN = 8, 3


def show_status(
    study: Study, project: Path, *, cores: int | None = None, fresh: bool = False, as_json: bool = False
) -> None:
    plan, layout = make_plan(study), Layout(project, study.name)
    store, found = survey_study(plan, layout, fresh)
    cells = [cell for cell in plan.cells.values() if cell.id in found.pending]
    cost = estimate(cells, store)
    totals, pending = (
        Counter(cell.stage for cell in plan.cells.values()),
        Counter(cell.stage for cell in cells),
    )
    seconds, drawn = sum(cost.seconds.values()), is_drawn(plan, layout, found)

    if as_json:
        status = {
            "pending": {stage: pending[stage] for stage in STAGES},
            "total": {stage: totals[stage] for stage in STAGES},
            "reasons": {cell.id: found.pending[cell.id] for cell in cells},
            "cpu_seconds": round(seconds, 1),
            "measured": cost.measured,
            "report_is_current": drawn,
        }
        print(json.dumps(status, indent=2))
        return

    console.print(
        f"{study.name}: {len(cells):,} of {counted(len(plan.cells), 'cell')} to compute", style="bold"
    )
    for stage in filter(totals.__contains__, STAGES):
        console.print(f"  {stage:<9}{pending[stage]:>6,} of {totals[stage]:,}")
        _show_reasons([(cell.name, found.pending[cell.id]) for cell in cells if cell.stage == stage])
    if cells:
        cores = cores or available_cores()
        basis = (
            "speeds measured in this project"
            if cost.measured
            else "reference speeds where none is measured yet"
        )
        wait = max(seconds / cores, *cost.seconds.values())
        console.print(f"About {duration(wait)} on {counted(cores, 'core')}, plus start-up, from {basis}.")
    else:
        console.print("Nothing to do." if drawn else "Only the report has to be drawn.")


def _show_reasons(pending: list[tuple[str, str]]) -> None:
    reasons = Counter(reason for _, reason in pending)
    for reason, count in reasons.most_common(REASONS_SHOWN):
        names = [name for name, its_reason in pending if its_reason == reason][:NAMES_SHOWN]
        more = f" and {count - len(names):,} more" if count > len(names) else ""
        console.print(f"      {reason}: {', '.join(names)}{more}", style="dim")
    if len(reasons) > REASONS_SHOWN:
        console.print(
            f"      and {len(reasons) - REASONS_SHOWN} other reasons, which --json lists", style="dim"
        )
