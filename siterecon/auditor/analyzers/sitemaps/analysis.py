"""Size a site from its sitemaps or, where they are missing or far too short, from its links."""

from itertools import islice
from urllib.parse import quote

from msgspec.structs import asdict, replace

from siterecon.auditor.analyzers.sitemaps import checks, shares
from siterecon.auditor.analyzers.sitemaps.estimate import page_key, seeded
from siterecon.auditor.analyzers.sitemaps.linked import Linked, looks_like_a_page
from siterecon.auditor.analyzers.sitemaps.listed import Listed
from siterecon.auditor.analyzers.sitemaps.views import Views, is_named_as_view
from siterecon.auditor.analyzers.sitemaps.walk import kind_of
from siterecon.auditor.analyzers.sitemaps.ways_in import find_ways_in
from siterecon.auditor.probe import Probe
from siterecon.formats.html import is_html
from siterecon.formats.quantities import counted
from siterecon.formats.sitemaps import Sitemap, SitemapEntry
from siterecon.formats.urls import host_of, ip_address_of, origin_of, path_of
from siterecon.model.exchange import Exchange, Fetch
from siterecon.model.finding import Analysis
from siterecon.model.messages import msg
from siterecon.model.size import Link, SitemapFile, Size
from siterecon.model.statuses import GONE_STATUSES

SAMPLE_PAGES = 5

_ENTRIES_EXAMINED = 4000
_ENTRIES_EXAMINED_IN_A_FILE = 100_000
_MANY_UNLISTED = 25
_SEARCH_ENGINES = {
    "Google": "https://www.google.com/search?q=",
    "Bing": "https://www.bing.com/search?q=",
    "Baidu": "https://www.baidu.com/s?wd=",
}


def analyze(probe: Probe) -> Analysis[Size]:
    listed = Listed(probe)
    listed.read(spare=min(SAMPLE_PAGES, probe.remaining // 6))
    estimate = listed.estimate()
    entries = listed.sample(_ENTRIES_EXAMINED)
    fetches = _sample_pages(probe, entries)
    links = []
    views = 0
    if estimate.pages:
        links = _links_on(probe, [probe.entry, *fetches])
        views = _requests_for_views(probe, [probe.entry, *fetches], estimate.pages)
    unlisted = listed.unlisted(links)
    on_sample = [*checks.sitemaps_are_complete(unlisted, len(links)), *checks.listed_pages_are_live(*_gone(fetches))]

    closed_share = shares.share_of(entries, lambda url: not probe.allowed(url))
    size = Size(**asdict(estimate), closed_share=closed_share, other_urls=len(unlisted) + views)
    folders = shares.first_folders(entries, probe.scope)
    are_most_unlisted = checks.is_majority(unlisted, len(links))
    lists_few = (estimate.pages or 0) < min(4 * len(unlisted), _ENTRIES_EXAMINED)
    is_useless = not estimate.pages or (lists_few and are_most_unlisted)
    if is_useless and probe.home and probe.entry.found:
        linked = _read_links(probe, probe.entry.found, listed, entries)
        size = Size(**asdict(linked.estimate()), other_urls=linked.void_links())
        folders = linked.sections()
        fetches = linked.fetches or fetches
    elif not estimate.pages:
        size = Size(basis=msg("No sitemap lists a page in scope, and no start page was read."))
    elif are_most_unlisted and len(unlisted) >= _MANY_UNLISTED:
        basis = msg("{basis} Most links lead to pages that no sitemap lists.", basis=size.basis)
        size = replace(size, high=None, method="at-least", basis=basis)

    size = replace(
        _with_sampled_pages(size, probe, fetches),
        sections=shares.sections(folders, probe.scope),
        freshness=shares.freshness(entries, probe.now),
        sitemaps=listed.files,
        sitemaps_unread=listed.unread,
        search_links=search_links(probe.scope),
    )
    findings = [
        checks.size_is_bounded(size),
        checks.sitemap_is_found(size, listed.settled and probe.allowed(probe.start_url), probe.robots_url),
        *checks.sitemaps_are_readable(size.sitemaps),
        *checks.listed_pages_are_open(size, probe.robots_url),
        *checks.shortcut_is_offered(size),
        *on_sample,
    ]
    return Analysis(size, findings)


def _read_links(probe: Probe, home: Exchange, listed: Listed, entries: shares.Weighted) -> Linked:
    if not listed.feed_entries and probe.remaining > 2 * SAMPLE_PAGES:
        listed.read_feed()
    linked = Linked(probe, home)
    linked.add(entry.url for entry in listed.feed_entries)
    linked.add(entry.url for entry, _ in entries)
    linked.read()
    return linked


def _with_sampled_pages(size: Size, probe: Probe, fetches: list[Fetch]) -> Size:
    gone, answered = _gone(fetches)
    dead_share = None
    if answered:
        dead_share = round(len(gone) / answered, 4)
    replies = _html_pages(fetches)
    pages = list(filter(None, map(probe.page, replies)))
    return replace(
        size,
        dead_share=dead_share,
        sampled_pages=answered,
        mean_page_bytes=_mean_bytes(replies or _html_pages([probe.entry])),
        ways_in=find_ways_in(probe, pages),
    )


def analyze_file(sitemap: Sitemap, name: str, now: float) -> Analysis[Size]:
    """What one saved file says by itself."""
    count = len(set(map(hash, sitemap.urls)))
    file = SitemapFile(name, kind_of(sitemap), count, sitemap.problems)
    if file.kind == "index":
        sitemaps = counted(count, "sitemap")
        size = Size(basis=msg("This index names {sitemaps}. Give the site to have them read.", sitemaps=sitemaps))
    else:
        size = _size_of_file(sitemap, count, now)
    findings = [checks.size_is_bounded(size), *checks.sitemaps_are_readable([file])]
    return Analysis(replace(size, sitemaps=[file]), findings)


def _size_of_file(sitemap: Sitemap, count: int, now: float) -> Size:
    entries = _every_nth(sitemap, 1 + count // _ENTRIES_EXAMINED_IN_A_FILE)
    sample = [(entry, count / len(entries)) for entry in entries]
    root = origin_of(entries[0].url) + "/" if entries else ""
    size = Size(
        pages=count,
        low=count,
        method="at-least",
        basis=msg("Counted in this file alone."),
        sections=shares.sections(shares.first_folders(sample, root), root),
        freshness=shares.freshness(sample, now),
    )
    if sitemap.complete and sitemap.kind != "feed":
        return replace(size, high=count, method="counted")
    return size


def _every_nth(sitemap: Sitemap, step: int) -> list[SitemapEntry]:
    by_url = {entry.url: entry for entry in islice(sitemap.entries, 0, None, step)}
    return list(by_url.values())


def search_links(scope: str) -> list[Link]:
    host = host_of(scope)
    if ip_address_of(host) or "." not in host:
        return []
    links = []
    for engine, address in _SEARCH_ENGINES.items():
        place = host
        if engine != "Baidu":  # whose operator takes only a host
            place += path_of(scope).rstrip("/")
        links.append(Link(engine, address + quote(f"site:{place}", safe="")))
    return links


def _sample_pages(probe: Probe, entries: shares.Weighted) -> list[Fetch]:
    if not entries:
        return []
    listed_urls = [entry.url for entry, _ in entries]
    weights = [weight for _, weight in entries]
    drawn = dict.fromkeys(seeded(probe.scope).choices(listed_urls, weights, k=100))
    urls = [url for url in drawn if probe.may_sample(url) and looks_like_a_page(url)]
    fetches = []
    for url in urls[:SAMPLE_PAGES]:
        if not probe.remaining:
            break
        fetch = probe.sample(url, msg("sample page"))
        fetches.append(fetch)
        if not fetch.hops:  # it was refused, and so would the next be
            break
    return fetches


def _gone(fetches: list[Fetch]) -> tuple[list[str], int]:
    """The URLs that are dead, and how many got an answer of any kind."""
    answered = [(fetch.hops[0].url, fetch.final.status) for fetch in fetches if fetch.final and fetch.final.status]
    return [url for url, status in answered if status in GONE_STATUSES], len(answered)


def _links_on(probe: Probe, fetches: list[Fetch]) -> list[str]:
    links = {page_key(url): url for fetch in fetches if fetch.found for url in probe.follow(fetch.found)}
    return [url for url in links.values() if looks_like_a_page(url)]


def _requests_for_views(probe: Probe, fetches: list[Fetch], pages: int) -> int:
    views = Views(is_known=lambda url: False)
    for fetch in fetches:
        if fetch.found:
            for url in filter(is_named_as_view, probe.follow(fetch.found)):
                views.takes(url)
    return views.requests(scale=max(1, pages / len(fetches)))


def _html_pages(fetches: list[Fetch]) -> list[Exchange]:
    return [fetch.found for fetch in fetches if fetch.found and is_html(fetch.found)]


def _mean_bytes(pages: list[Exchange]) -> int | None:
    if not pages:
        return None
    return sum(page.wire_bytes for page in pages) // len(pages)
