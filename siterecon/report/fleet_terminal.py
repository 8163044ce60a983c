"""A run over many sites in the terminal: while it goes, when it ends, and as `status` sees it."""

from collections import Counter
from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.progress_bar import ProgressBar
from rich.table import Table

from siterecon.formats.quantities import counted, duration_text
from siterecon.model.fleet import FleetSummary, RunStatus, SiteResult
from siterecon.model.messages import msg
from siterecon.report import document as d
from siterecon.report.console import Page, blocks_view, text_view, verdict_view
from siterecon.report.fleet import badge, cells, index_verdict, tally
from siterecon.report.text import plain

_LIVE_ROWS = 6
_FINAL_ROWS = 30


def live_view(
    sites: int, outcomes: Counter[str], latest: Sequence[SiteResult], running: list[str], per_second: float
) -> RenderableType:
    done = outcomes.total()
    counts = msg("{done:,}/{sites:,} · {count:,} running", done=done, sites=sites, count=len(running))
    if per_second:
        seconds_left = (sites - done) // per_second + 1
        counts += " · " + msg("about {duration} left", duration=duration_text(seconds_left))
    top = Table.grid(padding=(0, 2))
    top.add_row(ProgressBar(sites, done, width=24), plain(counts))
    table = _table(latest[-_LIVE_ROWS:])
    for site in running[:_LIVE_ROWS]:
        table.add_row(plain(site), plain(msg("running"), "dim"))
    return Group(table, top, text_view(tally(outcomes)))


def summary_view(summary: FleetSummary) -> RenderableType:
    verdict = index_verdict(summary)
    results, more = d.at_most(_FINAL_ROWS, summary.results, msg("in the index"))
    counts = d.Paragraph(tally(Counter(result.outcome for result in summary.results)))
    return Page(
        Group(_table(results, reasons=True), blocks_view(more)) if results else None,
        Group(verdict_view(verdict, counted(summary.run.sites, "site")), blocks_view([counts, *verdict.blocks])),
    )


def status_view(statuses: list[RunStatus]) -> RenderableType:
    if not statuses:
        return plain(msg("The broker knows of no run."))
    return Page(*map(_status, statuses))


def _status(status: RunStatus) -> RenderableType:
    more = status.running - len(status.running_sites)
    names = ", ".join(status.running_sites)
    if more > 0:
        names = msg("{names}, and {more:,} more", names=names, more=more)
    state: str = status.state
    if state == "stopped":
        state = msg("stopped. The same command resumes it.")
    facts = d.facts(
        (
            msg("Run"),
            msg(
                "{command} into {folder}, begun {started_at:%Y-%m-%d %H:%M} UTC",
                command=status.command,
                folder=status.folder,
                started_at=status.started_at,
            ),
        ),
        (msg("State"), state),
        (msg("Workers"), None if status.workers is None else str(status.workers)),
        (msg("Queued"), f"{status.queued:,}"),
        (msg("Running"), [f"{status.running:,}", d.muted(f"  {names}")]),
        (msg("Done"), f"{status.done:,}"),
        (msg("Failed"), f"{status.failed:,}"),
    )
    failures = [d.Note(badge("failed"), f"{result.site}: {result.reason}") for result in status.failures]
    return blocks_view([*facts, *failures], 8)


def _table(results: Sequence[SiteResult], reasons: bool = False) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column(plain(msg("Site")), overflow="fold", max_width=32)
    table.add_column(plain(msg("Result")), no_wrap=True)
    for heading in (msg("Score"), msg("Pages"), msg("Delay")):
        table.add_column(plain(heading), justify="right", no_wrap=True)
    table.add_column("")
    for result in results:
        why = ""
        if reasons and result.outcome not in ("go", "complete"):
            why = result.reason
        figures = [text_view(cell) for cell in cells(result)]
        table.add_row(plain(result.site), *figures, plain(why))
    return table
