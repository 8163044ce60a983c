"""`siterecon sitemap` in the terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType

from siterecon.formats.quantities import bytes_text, counted
from siterecon.model.messages import msg
from siterecon.model.size import SitemapFile, Size, SizeReport, WayIn
from siterecon.report.console import Page, labelled
from siterecon.report.findings import findings_table
from siterecon.report.sections.size import dates_text
from siterecon.report.text import plain, verbatim

_MOST_FILES = 10


def size_view(report: SizeReport) -> RenderableType:
    rows = []
    for label, lines in _facts(report.size):
        if lines:
            rows.append((plain(label, "bold"), Group(*map(plain, lines))))
    facts = labelled(rows)
    heading = [verbatim(report.source, "bold")]
    if report.refusal:
        heading.append(plain(msg("The start page was not requested: {detail}.", detail=report.refusal.detail), "red"))
    return Page(Group(*heading), findings_table(report.findings), facts if facts.row_count else None)


def _facts(size: Size) -> Iterator[tuple[str, list[str]]]:
    yield msg("Sections"), [f"{section.pages:>9,}  {section.path}" for section in size.sections]
    fresh = size.freshness
    if fresh:
        recent = msg(
            "{week_share:.0%} in the last week, {month_share:.0%} month, {year_share:.0%} year",
            week_share=fresh.week_share,
            month_share=fresh.month_share,
            year_share=fresh.year_share,
        )
        yield msg("Changed"), [recent, dates_text(fresh)]
    if size.mean_page_bytes is not None:
        yield msg("Mean page"), [bytes_text(size.mean_page_bytes)]
    files = [_file_text(file) for file in size.sitemaps if file.kind != "none"]
    if len(files) > _MOST_FILES:
        files[_MOST_FILES:] = [msg("and {count} more", count=len(files) - _MOST_FILES)]
    yield msg("Sitemaps"), files
    yield msg("Ways in"), [_way_in_text(way) for way in size.ways_in]
    yield msg("Search"), [link.url for link in size.search_links]


def _file_text(file: SitemapFile) -> str:
    return msg("{url} ({kind}, {urls})", url=file.url, kind=file.kind, urls=counted(file.entries, "URL"))


def _way_in_text(way: WayIn) -> str:
    if way.allowed is False:
        return msg("{name}: {url} (closed)", name=way.name, url=way.url)
    return f"{way.name}: {way.url}"
