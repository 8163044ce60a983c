"""`siterecon check`."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from siterecon.cli import many
from siterecon.cli.flags import with_flags
from siterecon.cli.output import LogFormat, console, is_watched, note, show, show_document
from siterecon.config.checking import CheckOptions
from siterecon.config.options import FleetOptions
from siterecon.model.messages import msg
from siterecon.report.language import translate


class CheckFormat(StrEnum):
    TERMINAL = "terminal"
    JSON = "json"
    CSV = "csv"


@with_flags(CheckOptions, FleetOptions, without=("input",))
def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="URLs as text, CSV, JSON Lines, Parquet or WARC.")],
    keep: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the allowed records here, in the input's format.")
    ] = None,
    output: Annotated[
        CheckFormat, typer.Option("--format", case_sensitive=False, help="A summary, or a line for each URL.")
    ] = CheckFormat.TERMINAL,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The check is stored in checks/ here.")] = Path("reports"),
    log_format: many.LogFormatOption = LogFormat.TEXT,
    **options: Any,
) -> None:
    """Judge every URL of a dataset by its site's rules of today.

    Exits with 1 if any URL is closed or reserved, and otherwise with 3 if any is unknown.
    """
    from siterecon.api.checking import check_dataset
    from siterecon.report.check import check_view, verdicts_as_csv, verdicts_as_json

    many.prepare_process()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with _progress() as on_progress:
        check = check_dataset(file, keep=keep, out=out, on_progress=on_progress, **options)
    if output is CheckFormat.TERMINAL:
        show(check_view(check))
    else:
        render = verdicts_as_json if output is CheckFormat.JSON else verdicts_as_csv
        for piece in render(check):
            show_document(piece)
    note(msg("Verdicts and rules: {folder}", folder=check.folder))
    raise typer.Exit(check.summary.exit_code)


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    """A bar, where somebody is watching."""
    from rich.progress import Progress

    with Progress(console=console(stderr=True), transient=True, disable=not is_watched()) as progress:
        task = progress.add_task(translate(msg("Reading the file")), total=None)

        def on_progress(done: int, sites: int) -> None:
            text = msg("{done:,} of {sites:,} sites", done=done, sites=sites)
            progress.update(task, completed=done, total=sites, description=translate(text))

        yield on_progress
