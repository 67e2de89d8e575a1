"""`fonte ingest`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fonte.cli.common import DEFAULT_STORE, AsJson, Store, opened, show, show_json
from fonte.domain.report import IngestReport

if TYPE_CHECKING:
    from fonte.engine import Fonte

app = typer.Typer()
_SKIPPED_FILES = 3  # the exit status


@app.command()
def ingest(
    folder: Annotated[Path, typer.Argument(metavar="DIR", show_default=False)],
    allow_empty: Annotated[bool, typer.Option("--allow-empty", help="Let an empty folder empty the store.")] = False,
    as_json: AsJson = False,
    store: Store = DEFAULT_STORE,
) -> None:
    """Read a folder into the store. A second run handles only what changed."""
    with opened(store) as fonte:
        report = ingest_with_progress(fonte, folder, allow_empty=allow_empty)
    if as_json:
        show_json(report)
    else:
        show_report(report)
    for file in report.skipped:
        show(f"skipped {file.file}: {file.cause}", err=True, fg="red")
    for warning in report.warnings:
        show(f"warning: {warning}", err=True, fg="yellow")
    raise typer.Exit(_SKIPPED_FILES if report.skipped else 0)


def ingest_with_progress(fonte: "Fonte", folder: Path, *, allow_empty: bool = False) -> IngestReport:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    columns = (
        SpinnerColumn(),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
    )
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=None)
        return fonte.ingest(
            folder,
            allow_empty=allow_empty,
            progress=lambda file, done, total: bar.update(task, description=file, completed=done, total=total),
        )


def show_report(report: IngestReport) -> None:
    for file in report.files:
        if file.status == "unchanged":
            continue
        counts = ", ".join(
            f"{count:,} {name.removesuffix('s') if count == 1 else name}" for name, count in file.counts.items()
        )
        show(f"{file.status:8}{file.file}: {counts or file.cause or file.kind}", bold=file.status == "skipped")
        if file.understood:
            show("        " + ", ".join(f"{name} = {value}" for name, value in file.understood.items()), dim=True)
        for warning in file.warnings:
            show(f"        ! {warning}", fg="yellow")
    totals = ", ".join(f"{count} {status}" for status, count in Counter(file.status for file in report.files).items())
    show(f"{totals or 'No files'} in {report.total_ms / 1000:.1f} s.")
