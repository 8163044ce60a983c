"""Size a site from its sitemaps or, where they are missing or far too short, from its links."""

from itertools import islice
from urllib.parse import quote

from msgspec.structs import asdict, replace

from siterecon.auditor.analyzers.sitemaps import checks, shares
from siterecon.auditor.analyzers.sitemaps.estimate import page_key, seeded
from siterecon.auditor.analyzers.sitemaps.linked import Linked, looks_like_a_page
from siterecon.auditor.analyzers.sitemaps.listed import Listed
from siterecon.auditor.analyzers.sitemaps.views import Views, is_named_as_view
from siterecon.auditor.analyzers.sitemaps.walk import advertised_feeds, lists_sitemaps
from siterecon.auditor.analyzers.sitemaps.ways_in import find_ways_in
from siterecon.auditor.probe import Probe
from siterecon.formats.html import is_html
from siterecon.formats.quantities import counted
from siterecon.formats.sitemaps import Sitemap
from siterecon.formats.urls import host_of, ip_address_of, origin_of, path_of
from siterecon.model.exchange import Exchange, Fetch
from siterecon.model.finding import Analysis
from siterecon.model.messages import msg
from siterecon.model.size import Link, SitemapFile, Size

SAMPLE_PAGES = 5

_ENTRIES_EXAMINED = 4000
_MANY_UNLISTED = 25
_SEARCH_ENGINES = {
    "Google": "https://www.google.com/search?q=",
    "Bing": "https://www.bing.com/search?q=",
    "Baidu": "https://www.baidu.com/s?wd=",
}


def analyze(probe: Probe) -> Analysis[Size]:
    listed = Listed(probe)
    listed.read(spare=min(SAMPLE_PAGES, probe.remaining // 6))
    estimate, entries = listed.estimate(), listed.sample(_ENTRIES_EXAMINED)
    fetches = _sample_pages(probe, entries)
    gone, answered = _gone(fetches)
    links = _links_on(probe, [probe.entry, *fetches]) if estimate.pages else []
    unlisted = listed.unlisted(links)
    findings = [*checks.sitemaps_are_complete(unlisted, len(links)), *checks.listed_pages_are_live(gone, answered)]

    views = _requests_for_views(probe, [probe.entry, *fetches], estimate.pages) if estimate.pages else 0

    closed_share = shares.share_of(entries, lambda url: not probe.allowed(url))
    size = Size(**asdict(estimate), closed_share=closed_share, other_urls=len(unlisted) + views)
    folders = shares.first_folders(entries, probe.scope)
    lists_few = (size.pages or 0) < min(4 * len(unlisted), _ENTRIES_EXAMINED)
    is_stale = lists_few and checks.is_majority(unlisted, len(links))
    if probe.home and probe.entry.found and (not estimate.pages or is_stale):
        if not listed.feed_entries and probe.remaining > 2 * SAMPLE_PAGES:
            listed.read_feeds([url for url, _ in advertised_feeds(probe)[:1]])
        linked = Linked(probe, probe.entry.found)
        linked.add(entry.url for entry in [*listed.feed_entries, *(entry for entry, _ in entries)])
        linked.read()
        size = Size(**asdict(linked.estimate()), other_urls=linked.void_links())
        folders = linked.sections()
        fetches = linked.fetches or fetches
        gone, answered = _gone(fetches)
    elif not estimate.pages:
        size = Size(basis=msg("No sitemap lists a page in scope, and no start page was read."))
    elif checks.is_majority(unlisted, len(links)) and len(unlisted) >= _MANY_UNLISTED:
        basis = msg("{basis} Most links lead to pages that no sitemap lists.", basis=size.basis)
        size = replace(size, high=None, method="at-least", basis=basis)

    pages = _html_pages(fetches)
    size = replace(
        size,
        sections=shares.sections(folders, probe.scope),
        freshness=shares.freshness(entries, probe.now),
        dead_share=round(len(gone) / answered, 4) if answered else None,
        sampled_pages=answered,
        mean_page_bytes=_mean_bytes(pages or _html_pages([probe.entry])),
        sitemaps=listed.files,
        sitemaps_unread=listed.unread,
        search_links=search_links(probe.scope),
        ways_in=find_ways_in(probe, list(filter(None, map(probe.page, pages)))),
    )
    findings[:0] = [
        checks.size_is_bounded(size),
        checks.sitemap_is_found(size, listed.settled and probe.allowed(probe.start_url), probe.robots_url),
        *checks.sitemaps_are_readable(size.sitemaps),
        *checks.listed_pages_are_open(size, probe.robots_url),
        *checks.shortcut_is_offered(size),
    ]
    return Analysis(size, findings)


def analyze_file(sitemap: Sitemap, name: str, now: float) -> Analysis[Size]:
    """What one saved file says by itself."""
    count = len(set(map(hash, sitemap.urls)))
    file = SitemapFile(name, "index" if lists_sitemaps(sitemap) else sitemap.kind, count, sitemap.problems)
    if file.kind == "index":
        size = Size(
            basis=msg(
                "This index names {sitemaps}. Give the site to have them read.", sitemaps=counted(count, "sitemap")
            )
        )
    else:
        entries = [*{entry.url: entry for entry in islice(sitemap.entries, 0, None, 1 + count // 100_000)}.values()]
        sample = [(entry, count / len(entries)) for entry in entries]
        root = origin_of(entries[0].url) + "/" if entries else ""
        is_whole = sitemap.complete and file.kind != "feed"
        size = Size(
            pages=count,
            low=count,
            high=count if is_whole else None,
            method="counted" if is_whole else "at-least",
            basis=msg("Counted in this file alone."),
            sections=shares.sections(shares.first_folders(sample, root), root),
            freshness=shares.freshness(sample, now),
        )
    return Analysis(
        replace(size, sitemaps=[file]), [checks.size_is_bounded(size), *checks.sitemaps_are_readable([file])]
    )


def search_links(scope: str) -> list[Link]:
    host = host_of(scope)
    if ip_address_of(host) or "." not in host:
        return []
    whole, folder = (quote(f"site:{place}", safe="") for place in (host, host + path_of(scope).rstrip("/")))
    # Baidu's operator takes a host only.
    return [Link(name, start + (whole if name == "Baidu" else folder)) for name, start in _SEARCH_ENGINES.items()]


def _sample_pages(probe: Probe, entries: shares.Weighted) -> list[Fetch]:
    if not entries:
        return []
    drawn = seeded(probe.scope).choices([entry.url for entry, _ in entries], [weight for _, weight in entries], k=100)
    urls = [url for url in dict.fromkeys(drawn) if probe.may_sample(url) and looks_like_a_page(url)]
    fetches: list[Fetch] = []
    for url in urls[:SAMPLE_PAGES]:
        if not probe.remaining or (fetches and not fetches[-1].hops):
            break
        fetches.append(probe.sample(url, msg("sample page")))
    return fetches


def _gone(fetches: list[Fetch]) -> tuple[list[str], int]:
    """The URLs that are dead, and how many got an answer of any kind."""
    answered = [(fetch.hops[0].url, fetch.final.status) for fetch in fetches if fetch.final and fetch.final.status]
    return [url for url, status in answered if status in (404, 410)], len(answered)


def _links_on(probe: Probe, fetches: list[Fetch]) -> list[str]:
    links = {page_key(url): url for fetch in fetches if fetch.found for url in probe.follow(fetch.found)}
    return [url for url in links.values() if looks_like_a_page(url)]


def _requests_for_views(probe: Probe, fetches: list[Fetch], pages: int) -> int:
    views = Views(is_known=lambda url: False)
    for fetch in fetches:
        links = probe.follow(fetch.found) if fetch.found else []
        for url in filter(is_named_as_view, links):
            views.takes(url)
    return views.requests(scale=max(1, pages / len(fetches)))


def _html_pages(fetches: list[Fetch]) -> list[Exchange]:
    return [fetch.found for fetch in fetches if fetch.found and is_html(fetch.found)]


def _mean_bytes(pages: list[Exchange]) -> int | None:
    return sum(page.wire_bytes for page in pages) // len(pages) if pages else None
