"""`plurality init`."""

import shlex
from pathlib import Path

from plurality.commands.terminal import console
from plurality.layout import SHIPPED

TEMPLATE = SHIPPED / "config" / "template"
# Stored without their dots, so that git and DVC do not act on the templates themselves.
FILES = {"study.yaml": "study.yaml", "stages.yaml": "dvc.yaml", "gitignore": ".gitignore"}


def start_project(project: Path) -> None:
    project.mkdir(parents=True, exist_ok=True)
    for template, name in FILES.items():
        path, text = project / name, (TEMPLATE / template).read_text(encoding="utf-8")
        if not path.exists():
            path.write_text(text, encoding="utf-8")
            console.print(f"Wrote {path}")
        elif name == ".gitignore" and text.encode() not in path.read_bytes():
            with path.open("a", encoding="utf-8") as file:
                file.write(f"\n{text}")
            console.print(f"Added to {path}")
        else:
            console.print(f"Kept your {path}")
    enter = "" if project == Path() else f"cd {shlex.quote(str(project))} && "
    console.print(f"\nEdit study.yaml, then:  {enter}plurality run study.yaml")
    console.print(
        "To version the results:  git init && dvc init && dvc config core.analytics false && dvc repro"
    )
