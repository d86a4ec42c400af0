"""`plurality report`."""

from pathlib import Path

from plurality.commands.terminal import show_results
from plurality.layout import Layout
from plurality.pipeline.results import draw
from plurality.pipeline.run import sole_run
from plurality.settings import InputError
from plurality.study.load import study_name


def redraw(source: str, project: Path) -> None:
    layout = Layout(project, study_name(source))
    if not layout.manifest.exists():
        raise InputError(f"{layout.results} holds no finished study. Run `plurality run {source}` first.")
    with sole_run(layout):
        draw(layout)
    show_results(layout)
