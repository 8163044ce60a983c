"""How large and how fresh a site is, and the ways in that spare it a crawl."""

from siterecon.formats.quantities import counted
from siterecon.model.audit import Audit
from siterecon.model.messages import msg
from siterecon.model.size import Freshness, Size, WayIn
from siterecon.report import document as d
from siterecon.report.sections.findings import summary_of

_MOST_SECTIONS = 10
_MOST_SITEMAPS = 50


def size_section(audit: Audit) -> d.Section | None:
    size = audit.size
    if "sitemaps" in audit.skipped or (size.pages is None and audit.plan.blockers):
        return None
    blocks: list[d.Block] = []
    if size.pages and size.low is not None and size.high and size.low < size.high:
        blocks.append(d.Interval(size.low, size.pages, size.high))
    if len(size.sections) > 1:
        most = max(section.pages for section in size.sections) or 1
        shown = size.sections[:_MOST_SECTIONS]
        bars = [d.Bar(d.readable(section.path), section.pages / most, f"{section.pages:,}") for section in shown]
        blocks.append(d.Bars(msg("Pages by section"), bars))
    if size.freshness:
        blocks.append(_freshness(size.freshness))
    summary = summary_of(audit, "size.bounded") or msg("The size is unknown.")
    return d.Section(msg("Size"), summary, [*blocks, *_facts(size), *_sitemaps(size)])


def _facts(size: Size) -> list[d.Block]:
    rows: list[tuple[str, d.Text]] = []
    if size.freshness:
        rows.append((msg("Dates"), dates_text(size.freshness)))
    if size.closed_share:
        rows.append((msg("Closed"), msg("{share:.1%} of pages, by robots.txt", share=size.closed_share)))
    if size.dead_share:
        gone = msg("{share:.0%} of {count} sampled pages", share=size.dead_share, count=size.sampled_pages)
        rows.append((msg("Gone"), gone))
    searches = [d.link(search.url, search.name) for search in size.search_links]
    rows.append((msg("Compare with"), d.joined(searches)))
    return d.facts(*rows)


def dates_text(freshness: Freshness) -> str:
    return msg(
        "{dated_share:.0%} of pages are dated, {oldest} to {newest}",
        dated_share=freshness.dated_share,
        oldest=freshness.oldest,
        newest=freshness.newest,
    )


def _freshness(freshness: Freshness) -> d.Bars:
    shares = {
        msg("Within a week"): freshness.week_share,
        msg("Within a month"): freshness.month_share,
        msg("Within a year"): freshness.year_share,
        msg("Earlier"): max(0, 1 - freshness.year_share),
    }
    bars = [d.Bar(label, share, f"{share:.0%}") for label, share in shares.items()]
    return d.Bars(msg("Last changed"), bars)


def ways_in_section(size: Size) -> d.Section | None:
    if not size.ways_in:
        return None
    summary = msg("The site offers these, and they may serve better than a crawl of its pages.")
    return d.Section(msg("Ways in"), summary, [ways_in_table(size.ways_in)])


def way_in_name(way: WayIn) -> d.Inline:
    """A feed or a download may go by the words of the site's link."""
    return d.verbatim(way.name) if way.kind in ("feed", "download") else way.name


def way_in_address(way: WayIn) -> list[d.Inline]:
    if way.allowed is False:
        return [d.link(way.url), " ", d.Badge(msg("closed by robots.txt"), "bad")]
    return [d.link(way.url)]


def ways_in_table(ways: list[WayIn]) -> d.Table:
    rows = [(way_in_name(way), way_in_address(way)) for way in ways]
    return d.Table([msg("The site offers"), msg("At")], rows)


def _sitemaps(size: Size) -> list[d.Block]:
    if not size.sitemaps:
        return []
    shown, more = d.at_most(_MOST_SITEMAPS, size.sitemaps, msg("are in audit.json"))
    rows = [
        ([d.link(file.url), d.muted(f" {' '.join(file.problems[:3])}")], file.kind, f"{file.entries:,}")
        for file in shown
    ]
    title = counted(len(size.sitemaps), "sitemap")
    if size.sitemaps_unread:
        title = msg("{sitemaps}, and {count:,} left unread", sitemaps=title, count=size.sitemaps_unread)
    table = d.Table([msg("Sitemap"), msg("Kind"), msg("Entries")], rows, numeric=[2])
    return [d.Details(title, [table, *more])]
