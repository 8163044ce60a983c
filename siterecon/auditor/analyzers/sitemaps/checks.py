"""What sitemaps and size mean for a crawl. None of it moves the decision."""

from collections.abc import Iterator

from siterecon.formats.quantities import counted
from siterecon.model.finding import Citation, Finding, Rule, Severity
from siterecon.model.messages import msg
from siterecon.model.size import SitemapFile, Size

_PROTOCOL = "https://www.sitemaps.org/protocol.html"
_MOST_CITED = 5

FOUND = Rule(
    id="sitemap.found",
    severity=Severity.INFO,
    why=msg("A sitemap names the pages, so a crawl need not find them all by following links."),
    advice=msg("The crawl will follow links from the start page."),
    reference=_PROTOCOL,
)
READABLE = Rule(
    id="sitemap.readable",
    severity=Severity.WARNING,
    why=msg("Pages that only a missing or broken sitemap lists may never be found."),
    advice=msg("Follow links as well as sitemaps. If the site is yours, mend or remove these files."),
    reference=_PROTOCOL,
)
COMPLETE = Rule(
    id="sitemap.complete",
    severity=Severity.WARNING,
    why=msg("A count from sitemaps leaves out the pages that they do not list."),
    advice=msg("Follow links as well as sitemaps."),
)
OPEN = Rule(
    id="sitemap.open",
    severity=Severity.INFO,
    why=msg("robots.txt holds even for a page that a sitemap lists."),
    advice=msg("The crawl will leave these pages out."),
)
LIVE = Rule(
    id="sitemap.live",
    severity=Severity.WARNING,
    why=msg("Dead entries cost requests, and make the site look larger than it is."),
    advice=msg("Expect fewer pages than the sitemaps list."),
)
BOUNDED = Rule(
    id="size.bounded",
    severity=Severity.INFO,
    why=msg("The number of pages sets how long a crawl takes and how much it stores."),
    advice=msg("Set --max-pages. A search engine's site: count gives a second opinion."),
)
SHORTCUT = Rule(
    id="size.shortcut-offered",
    severity=Severity.INFO,
    why=msg("A feed, an API or a download costs both sides less than a crawl."),
)


def sitemap_is_found(size: Size, settled: bool, robots_url: str) -> Finding:
    found = [file for file in size.sitemaps if file.kind not in ("none", "feed")]
    if found:
        files = counted(len(found), "sitemap file")
        summary = msg("Read {files}.", files=files)
        if size.sitemaps_unread:
            summary = msg("Read {files}, and left {count:,} unread.", files=files, count=size.sitemaps_unread)
        return FOUND.passed(summary, *(Citation(file.url) for file in found[:_MOST_CITED]))
    if not settled or size.sitemaps_unread:
        return FOUND.unknown(
            msg("No sitemap was read, and not every place for one could be checked."), Citation(robots_url)
        )
    return FOUND.failed(msg("No sitemap was found in robots.txt, on the start page or at the usual paths."))


def sitemaps_are_readable(files: list[SitemapFile]) -> Iterator[Finding]:
    broken = [file for file in files if file.problems]
    if broken:
        problems = "; ".join(broken[0].problems)
        summary = msg("The sitemap {url} could not be read in full: {problems}.", url=broken[0].url, problems=problems)
        if len(broken) > 1:
            summary += " " + msg("{count} more had problems.", count=len(broken) - 1)
        yield READABLE.failed(summary, *(Citation(file.url) for file in broken[:_MOST_CITED]))
    elif files:
        yield READABLE.passed(msg("Every sitemap that was requested could be read."))


def is_majority(unlisted: list[str], linked: int) -> bool:
    """Good sitemaps leave out some linked pages too, such as the later pages of listings."""
    return len(unlisted) > max(5, linked / 2)


def sitemaps_are_complete(unlisted: list[str], linked: int) -> Iterator[Finding]:
    if is_majority(unlisted, linked):
        summary = msg(
            "{count:,} of the {linked:,} pages that sampled pages link to are in no sitemap.",
            count=len(unlisted),
            linked=linked,
        )
        yield COMPLETE.failed(summary, *map(Citation, unlisted[:_MOST_CITED]))


def listed_pages_are_open(size: Size, robots_url: str) -> Iterator[Finding]:
    if not size.closed_share:
        return
    share = msg("about {closed_share:.0%}", closed_share=size.closed_share)
    if size.closed_share < 0.01:
        share = msg("under 1%")
    summary = msg("robots.txt closes {share} of the pages that the sitemaps list.", share=share)
    yield OPEN.failed(summary, Citation(robots_url))


def listed_pages_are_live(dead: list[str], sampled: int) -> Iterator[Finding]:
    if dead:
        yield LIVE.failed(
            msg("{count} of {sampled} pages sampled from the sitemaps are gone.", count=len(dead), sampled=sampled),
            *map(Citation, dead),
        )
    elif sampled:
        yield LIVE.passed(msg("None of {sampled} pages sampled from the sitemaps is gone.", sampled=sampled))


def size_is_bounded(size: Size) -> Finding:
    if size.pages is None:
        return BOUNDED.unknown(msg("The number of pages is unknown. {basis}", basis=size.basis))
    if size.high is None:
        return BOUNDED.unknown(msg("At least {pages}. {basis}", pages=counted(size.low or 0, "page"), basis=size.basis))
    if size.low == size.high:
        return BOUNDED.passed(f"{counted(size.pages, 'page')}. {size.basis}")
    return BOUNDED.passed(
        msg(
            "About {pages:,} pages ({low:,} to {high:,}). {basis}",
            pages=size.pages,
            low=size.low,
            high=size.high,
            basis=size.basis,
        )
    )


def shortcut_is_offered(size: Size) -> Iterator[Finding]:
    ways = [way for way in size.ways_in if way.allowed is not False]
    if ways:
        names = "; ".join(dict.fromkeys(way.name for way in ways))
        yield SHORTCUT.passed(
            msg("The site offers: {names}.", names=names), *(Citation(way.url) for way in ways[:_MOST_CITED])
        )
