"""Find a site's sitemaps, and stream all that they list."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from siterecon.auditor.probe import Probe
from siterecon.formats.sitemaps import MAX_SITEMAP_BYTES, Sitemap, SitemapEntry
from siterecon.formats.urls import resolve, site_of
from siterecon.model.exchange import Fetch
from siterecon.model.messages import msg
from siterecon.model.size import SitemapFile, SitemapKind
from siterecon.model.statuses import GONE_STATUSES

MAX_NESTING = 5  # the protocol allows no index in an index, but large sites have two or three levels
MAX_SITEMAPS = 100_000
FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")

_USUAL_NAMES = ("sitemap.xml", "sitemap_index.xml", "sitemap.xml.gz", "sitemap.txt")
_SITEMAP_FILE = re.compile(r"sitemap[^?]{0,100}\.(?:xml|txt)(?:\.gz)?(?:\?|$)", re.IGNORECASE)


def starts_at_sitemap(probe: Probe) -> bool:
    start = probe.entry.found
    return start is not None and Sitemap(start.body, start.url).kind != "none"


def named_sitemaps(probe: Probe) -> list[str]:
    """Those that robots.txt and the home page name, unless the start URL is itself one."""
    if starts_at_sitemap(probe):
        return [probe.start_url]
    urls = [resolve(probe.robots_url, reference) for reference in probe.robots.sitemaps]
    home = probe.home
    if home:
        urls += [url for url, _ in home.related("sitemap") if not url.endswith((".html", ".htm"))]
    named = [url for url in dict.fromkeys(urls) if url]
    if probe.allowed(probe.start_url):
        return named
    # A site that is closed to us is not read through another host.
    return [url for url in named if url.startswith(probe.origin + "/")]


def guessed_sitemaps(probe: Probe) -> list[str]:
    """Where to look when none is named, the likeliest first. Each guess costs the site a request."""
    linked = []
    if probe.home:
        files = filter(_SITEMAP_FILE.search, probe.home.links)
        linked = [url for url in files if site_of(url) == site_of(probe.scope)]
    usual = [probe.scope + _USUAL_NAMES[0], *(f"{probe.origin}/{name}" for name in _USUAL_NAMES)]
    guesses = [*linked[:2], *filter(probe.allowed, usual)]
    return list(dict.fromkeys(guesses))


def advertised_feed(probe: Probe) -> str | None:
    """The first that the home page advertises."""
    if probe.home is None:
        return None
    for url, link in probe.home.related("alternate"):
        if (link.get("type") or "").lower() in FEED_TYPES:
            return url
    return None


def fetch_sitemap(probe: Probe, url: str) -> tuple[Fetch, Sitemap | None]:
    """The sitemap is None unless the reply really is one."""
    fetch = probe.get(url, "sitemap", offsite=True, max_bytes=MAX_SITEMAP_BYTES, spills=_starts_a_sitemap)
    if fetch.found is None:
        return fetch, None
    sitemap = Sitemap(fetch.found.pieces, fetch.found.url, fetch.found.truncated)
    if sitemap.kind == "none":
        return fetch, None
    return fetch, sitemap


def _starts_a_sitemap(start: bytes) -> bool:
    """Anything else stays in memory: it may be a page or a challenge, which others need to read."""
    return Sitemap(start, "about:blank").kind != "none"


def kind_of(sitemap: Sitemap) -> SitemapKind:
    """Some generators write their index as a urlset or as text."""
    if sitemap.kind in ("urlset", "text"):
        first_urls = list(islice(sitemap.urls, 20))
        if first_urls and all(map(_SITEMAP_FILE.search, first_urls)):
            return "index"
    return sitemap.kind


def unreadable(url: str, fetch: Fetch) -> SitemapFile:
    if fetch.found:
        return SitemapFile(url, "none", problems=[msg("it is not a sitemap")])
    closed = fetch.refusal is not None and fetch.refusal.reason == "robots"
    return SitemapFile(url, "none", problems=[fetch.problem], closed=closed)


def site_entries(probe: Probe, on_file: Callable[[SitemapFile], object] = lambda file: None) -> Iterator[SitemapEntry]:
    """Every page entry, repeats and other hosts included, holding one file at a time.

    `on_file` is told of each sitemap once it has been read, and of each named one that could not be.
    """
    walk = _Walk(probe, on_file)
    yield from walk.through(named_sitemaps(probe))
    for guess in guessed_sitemaps(probe):
        if not walk.has_sitemap:
            yield from walk.through([guess], named=False)
    feed = advertised_feed(probe)
    if feed and not walk.has_sitemap:
        yield from walk.through([feed])


class _Walk:
    def __init__(self, probe: Probe, on_file: Callable[[SitemapFile], object]) -> None:
        self.has_sitemap = False
        self._probe = probe
        self._on_file = on_file
        self._visited: set[str] = set()

    def through(self, urls: Iterable[str], depth: int = 0, named: bool = True) -> Iterator[SitemapEntry]:
        for url in urls:
            if url in self._visited:
                continue
            if depth > MAX_NESTING or len(self._visited) >= MAX_SITEMAPS:
                limits = msg(
                    "more than {max_nesting} indexes deep, or past the first {max_sitemaps:,} sitemaps",
                    max_nesting=MAX_NESTING,
                    max_sitemaps=MAX_SITEMAPS,
                )
                self._on_file(SitemapFile(url, "none", problems=[msg("it is {limits}", limits=limits)]))
                return
            yield from self._read(url, depth, named)

    def _read(self, url: str, depth: int, named: bool) -> Iterator[SitemapEntry]:
        self._visited.add(url)
        fetch, sitemap = fetch_sitemap(self._probe, url)
        if sitemap is None:
            if named or not is_absent(fetch):
                self._on_file(unreadable(url, fetch))
            return
        if sitemap.url != url and sitemap.url in self._visited:
            return
        self._visited.add(sitemap.url)
        self.has_sitemap |= sitemap.kind != "feed" or url == self._probe.start_url
        kind = kind_of(sitemap)
        count = 0
        for batch in sitemap.batches():
            count += len(batch)
            if kind == "index":
                yield from self.through([entry.url for entry in batch], depth + 1)
            else:
                yield from batch
        self._on_file(SitemapFile(url, kind, count, sitemap.problems))


def is_absent(fetch: Fetch) -> bool:
    """The site says that there is no such sitemap, as opposed to keeping it from us or failing."""
    return bool(fetch.found or (fetch.final and fetch.final.status in GONE_STATUSES))
