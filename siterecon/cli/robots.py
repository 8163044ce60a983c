"""`siterecon robots`."""

from typing import Annotated, Any

import typer

from siterecon.cli.flags import with_flags
from siterecon.cli.options import FOR_CRAWLS, Format, FormatOption
from siterecon.cli.output import show, show_json, working
from siterecon.config.options import VisitOptions
from siterecon.model.errors import ExitCode
from siterecon.model.finding import Outcome, Severity
from siterecon.model.messages import msg


@with_flags(VisitOptions, without=(*FOR_CRAWLS, "agent"))
def command(
    source: Annotated[str, typer.Argument(metavar="SITE|FILE", help="A site, or a saved robots.txt.")],
    urls: Annotated[list[str] | None, typer.Argument(metavar="URL", help="URLs or paths to ask about.")] = None,
    agent: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A crawler to answer for. Repeatable.")
    ] = None,
    output: FormatOption = Format.TERMINAL,
    **options: Any,
) -> None:
    """Show who may fetch what, and the line that says so.

    Exits with 1 if a URL is closed or, given no URL, if the whole site is.
    """
    from siterecon.api.robots import check_robots
    from siterecon.report.robots import robots_view

    with working(msg("Reading {source}", source=source)):
        result = check_robots(source, urls or (), agent or (), **options)
    if output is Format.JSON:
        show_json(result)
    else:
        show(robots_view(result))
    failed = [finding for finding in result.findings if finding.outcome is Outcome.FAILED]
    if any(finding.severity is Severity.BLOCKER for finding in failed):
        raise typer.Exit(ExitCode.REFUSED)
    if result.robots.state == "unknown":
        raise typer.Exit(ExitCode.UNDETERMINED)
    are_open = [answer.allowed for answer in result.answers]
    if not are_open:  # with no URL, the question is the whole site. The agents that were asked about come first
        asked = len(agent) if agent else 1
        are_open = [access.reach != "nothing" for access in result.robots.access[:asked]]
    if not all(are_open):
        raise typer.Exit(ExitCode.REFUSED)
