"""`siterecon diff` in the terminal."""

from rich.console import Group, RenderableType

from siterecon.formats.quantities import listed_text
from siterecon.model.diff import AuditDiff, Direction, RunDiff
from siterecon.model.errors import ExitCode
from siterecon.model.messages import msg
from siterecon.report import document as d
from siterecon.report.audit import site_name
from siterecon.report.console import Page, blocks_view, text_view

_TONES: dict[Direction, d.Tone] = {"tightened": "bad", "loosened": "good", "changed": "neutral"}
_MOST_CHANGES = 50
_MOST_SITES = 100
_MOST_CHANGES_A_SITE = 8
_MOST_NAMES = 10


def diff_view(diff: AuditDiff | RunDiff) -> RenderableType:
    if isinstance(diff, RunDiff):
        return _run_view(diff)
    period = msg(
        "  {old_created:%Y-%m-%d %H:%M} to {new_created:%Y-%m-%d %H:%M} UTC",
        old_created=diff.old_created,
        new_created=diff.new_created,
    )
    groups: list[RenderableType] = []
    for direction, tone in _TONES.items():
        rows = _rows(diff, direction)
        if rows:
            title = d.Badge(f"{_title(direction)} ({len(rows):,})", tone)
            groups.append(_changes_view(title, rows, _MOST_CHANGES))
    if not groups:
        groups.append(text_view(msg("Nothing changed. The decision is still {decision}.", decision=diff.decision)))
    heading = text_view([d.strong(site_name(diff.site)), d.muted(period)])
    return Page(heading, *groups)


def _run_view(diff: RunDiff) -> RenderableType:
    tightened = [site for site in diff.sites if site.exit_code is ExitCode.REFUSED]
    shown, more = d.at_most(_MOST_SITES, tightened, msg("with --format json"))
    groups = []
    for site in shown:
        title: d.Text = [d.strong(site_name(site.site)), "  ", d.Badge(_title("tightened"), "bad")]
        groups.append(_changes_view(title, _rows(site, "tightened"), _MOST_CHANGES_A_SITE))
    compared = len(diff.sites) + diff.unchanged
    headline = msg("{count:,} of {sites:,} sites tightened their rules.", count=len(tightened), sites=compared)
    unknown = [site for site in diff.sites if site.exit_code is ExitCode.UNDETERMINED]
    others = [site for site in diff.sites if site.exit_code is ExitCode.OK]
    loosened = [site for site in others if _rows(site, "loosened")]
    changed = [site for site in others if not _rows(site, "loosened")]
    names = {
        msg("Unknown now"): [site_name(site.site) for site in unknown],
        _title("loosened"): [site_name(site.site) for site in loosened],
        _title("changed"): [site_name(site.site) for site in changed],
        msg("New"): diff.added,
        msg("Gone"): diff.removed,
    }
    rows = [(label, listed_text(sites, _MOST_NAMES)) for label, sites in names.items() if sites]
    uncompared, more_uncompared = d.at_most(_MOST_SITES, diff.uncompared, msg("with --format json"))
    rows += [(msg("Not compared"), f"{site.name}: {site.problem}") for site in uncompared]
    rows.append((msg("Unchanged"), f"{diff.unchanged:,}"))
    totals = [*more, d.Paragraph(d.strong(headline)), d.Facts(rows), *more_uncompared]
    return Page(*groups, blocks_view(totals))


def _rows(diff: AuditDiff, direction: Direction) -> list[tuple[str, str]]:
    return [(change.topic, change.summary) for change in diff.changes if change.direction == direction]


def _changes_view(title: d.Text, rows: list[tuple[str, str]], most: int) -> RenderableType:
    shown, more = d.at_most(most, rows, msg("with --format json"))
    return Group(text_view(title), blocks_view([d.Facts(shown), *more]))


def _title(direction: Direction) -> str:
    return {"tightened": msg("Tightened"), "loosened": msg("Loosened"), "changed": msg("Changed")}[direction]
