"""`siterecon audit`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from siterecon.cli import many
from siterecon.cli.audit_progress import audit_progress
from siterecon.cli.flags import with_flags
from siterecon.cli.output import LogFormat, note, show, show_document, show_json
from siterecon.config.options import AuditOptions, FleetOptions
from siterecon.model.messages import msg

if TYPE_CHECKING:
    from siterecon.model.audit import Audit


class AuditFormat(StrEnum):
    TERMINAL = "terminal"
    JSON = "json"
    MD = "md"
    HTML = "html"


@with_flags(AuditOptions, FleetOptions)
def command(
    sites: Annotated[list[str] | None, typer.Argument(metavar="SITE", help="Domains or URLs.")] = None,
    output: Annotated[
        AuditFormat, typer.Option("--format", case_sensitive=False, help="What to print.")
    ] = AuditFormat.TERMINAL,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Each site gets a folder in here.")] = Path("reports"),
    replay: Annotated[Path | None, typer.Option(metavar="DIR", help="Judge an earlier audit's evidence.")] = None,
    log_format: many.LogFormatOption = LogFormat.TEXT,
    **options: Any,
) -> None:
    """Learn what a site permits, and write a crawl plan and reports."""
    from siterecon.api.auditing import audit
    from siterecon.storage.folders import audit_folder

    if not sites or many.are_many(sites, options):
        from siterecon.api.fleet import audit_many

        fleet = audit_many(sites or (), out=out, replay=replay, **options)
        many.follow(fleet, output)
    with audit_progress(sites[0]) as on_progress:
        result = audit(sites[0], out=out, replay=replay, on_progress=on_progress, **many.for_one_site(options))
    show_audit(result, output)
    folder = audit_folder(out, sites[0], replay)
    note(msg("Report: {out}", out=folder / "report.html"))
    raise typer.Exit(result.plan.decision.exit_code)


def show_audit(result: "Audit", output: AuditFormat) -> None:
    from siterecon.report.audit import render_html, render_markdown

    if output is AuditFormat.TERMINAL:
        from siterecon.report.terminal import audit_view

        show(audit_view(result))
    elif output is AuditFormat.JSON:
        show_json(result)
    elif output is AuditFormat.MD:
        show_document(render_markdown(result))
    else:
        show_document(render_html(result))
