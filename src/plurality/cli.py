"""The command line. Each command imports what it needs when called, so that `--help` is instant."""

import sys
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(
    help="Reproduce two studies of how structure shapes learning, or run your own.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

StudyName = Annotated[
    str, typer.Argument(metavar="STUDY", help="smoke, quick, replication, paper, or the path of a YAML file.")
]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting. VALUE is YAML. May be repeated."),
]
Directory = Annotated[
    Path, typer.Option(metavar="DIR", file_okay=False, help="The project folder, which holds results/.")
]


@app.command()
def run(
    context: typer.Context,
    study: StudyName = "quick",
    assignments: Assignments = None,
    directory: Directory = Path(),
    cores: Annotated[int | None, typer.Option(min=1, help="Jobs at a time.  [default: all cores]")] = None,
    profile: Annotated[
        str | None, typer.Option(metavar="NAME", help="slurm, slurm-gpu, or a Snakemake profile's folder.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", "-n", help="Only say what would be computed.")
    ] = False,
    fresh: Annotated[bool, typer.Option("--fresh", help="Recompute finished cells too.")] = False,
) -> None:
    """Compute what a study still lacks, then draw its report. Whatever follows -- goes to Snakemake."""
    from plurality.commands.run import Launch, run_study
    from plurality.commands.status import show_status
    from plurality.study.load import load_study

    extra: list[str] = context.obj
    loaded = load_study(study, assignments or [], directory)
    if dry_run or {"-n", "--dry-run", "--dryrun"}.intersection(extra):
        show_status(loaded, directory, cores=cores, fresh=fresh)
    else:
        run_study(loaded, directory, Launch(cores, profile, extra), fresh)


@app.command()
def status(
    study: StudyName = "quick",
    assignments: Assignments = None,
    directory: Directory = Path(),
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with every pending cell.")] = False,
) -> None:
    """Say which cells are pending, why, and how long they will take."""
    from plurality.commands.status import show_status
    from plurality.study.load import load_study

    show_status(load_study(study, assignments or [], directory), directory, as_json=as_json)


@app.command()
def report(study: StudyName = "quick", directory: Directory = Path()) -> None:
    """Redraw a study's tables, figures and page from its saved records. Never trains."""
    from plurality.commands.report import redraw

    redraw(study, directory)


@app.command()
def init(directory: Annotated[Path, typer.Argument(metavar="DIR", file_okay=False)] = Path()) -> None:
    """Start a project of your own: a study file to edit, and dvc.yaml."""
    from plurality.commands.init import start_project

    start_project(directory)


@app.command()
def prune(
    directory: Directory = Path(),
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Delete without asking.")] = False,
) -> None:
    """List the stored cells that no study refers to, and delete them on confirmation."""
    from plurality.commands.prune import prune_store

    prune_store(directory, confirmed=yes)


@app.command()
def evolve(
    task: Annotated[str, typer.Argument(metavar="TASK", help="parity, xor, or a CSV file of sequences.")],
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same network.")] = 0,
    output: Annotated[Path, typer.Option(metavar="DIR", help="Where the champion goes.")] = Path("evolved"),
    assignments: Assignments = None,
) -> None:
    """Evolve a network for one task with NEAT."""
    from plurality.commands.evolve import evolve
    from plurality.study.reading import read_overrides

    evolve(task, seed, output, read_overrides(assignments or []).values)


def main() -> None:
    words = sys.argv[1:]
    end = words.index("--") if words[:1] == ["run"] and "--" in words else len(words)
    try:
        app(words[:end], prog_name="plurality", obj=words[end + 1 :])
    except (ValueError, OSError) as error:
        from plurality.settings import InputError

        if not isinstance(error, InputError | OSError):
            raise
        sys.exit(f"Error: {error}")
