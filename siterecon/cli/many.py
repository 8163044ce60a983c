"""What `audit`, `crawl` and `worker` share when they work on many sites."""

import logging
import signal
import sys
import time
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer
from typer import Option

from siterecon.cli.output import LogFormat, console, is_watched, note, show, show_document, show_logs
from siterecon.config.options import FleetOptions
from siterecon.model.messages import msg

if TYPE_CHECKING:
    from rich.console import RenderableType

    from siterecon.fleet.run import Fleet
    from siterecon.model.fleet import SiteResult

Metrics = Annotated[str | None, Option(metavar="[HOST:]PORT", help="Serve Prometheus metrics on the sites' progress.")]
LogFormatOption = Annotated[
    LogFormat,
    Option("--log-format", case_sensitive=False, callback=show_logs, is_eager=True, help="For standard error."),
]

_FLEET_OPTIONS = {"input", "broker", "metrics"}
_RESULT_FILES = {"audit": "audit.json", "crawl": "crawl/crawl.json"}


def are_many(sites: list[str], options: dict[str, Any]) -> bool:
    """One site alone keeps its own output and folder, unless an option asks for a fleet."""
    return len(sites) > 1 or not _FLEET_OPTIONS.isdisjoint(options)


def for_one_site(options: dict[str, Any]) -> dict[str, Any]:
    return FleetOptions.split_from(options)[1]


def prepare_process() -> None:
    """Each site holds a few sockets and files, and the usual limit is 256 or 1,024."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = min(hard, 65_536)
        if hard < 0:  # no limit is stated, but macOS refuses more than this
            wanted = 10_240
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def follow(fleet: "Fleet", output: str) -> NoReturn:
    """Run it with a live table where somebody is watching, and else with a line for each site."""
    prepare_process()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    is_live = _can_show_live_table(output)
    logging.getLogger("siterecon").setLevel(logging.WARNING if is_live else logging.INFO)
    display = _live_table(fleet) if is_live else nullcontext()
    try:
        with display, closing(iter(fleet)) as results:
            for result in results:
                if output == "json":
                    show_document(_json_line(fleet, result))
    finally:
        _show_ending(fleet, output)
    assert fleet.summary is not None
    raise typer.Exit(fleet.summary.exit_code)


def _can_show_live_table(output: str) -> bool:
    if output == "json" and sys.stdout.isatty():  # its lines would land in the table
        return False
    return is_watched()


def _show_ending(fleet: "Fleet", output: str) -> None:
    if not (fleet.summary and fleet.index):
        return
    if output == "terminal":
        from siterecon.report.fleet_terminal import summary_view

        show(summary_view(fleet.summary))
    elif output != "json":
        show_document(fleet.index.with_suffix(f".{output}").read_bytes())
    note(msg("Index: {index}", index=fleet.index))


def _json_line(fleet: "Fleet", result: "SiteResult") -> bytes:
    import msgspec

    problem = result.reason
    if result.report:
        with suppress(OSError, msgspec.DecodeError):
            whole = (fleet.folder / result.name / _RESULT_FILES[fleet.command]).read_bytes()
            return msgspec.json.format(whole, indent=-1) + b"\n"
        problem = msg("Its report is not in {folder}. Share that folder with the workers.", folder=fleet.folder)
    return msgspec.json.encode({"schema": result.schema, "site": result.site, "error": problem}) + b"\n"


def _live_table(fleet: "Fleet") -> AbstractContextManager[object]:
    from rich.live import Live

    from siterecon.report.fleet_terminal import live_view

    began = time.monotonic()

    def view() -> "RenderableType":
        done_since = len(fleet.results) - fleet.kept
        per_second = done_since / max(time.monotonic() - began, 1)
        return live_view(fleet.sites, fleet.outcomes.copy(), fleet.results, fleet.running(), per_second)

    return Live(
        get_renderable=view, console=console(stderr=True), transient=True, refresh_per_second=2, redirect_stdout=False
    )
