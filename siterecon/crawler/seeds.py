"""Feeds the frontier from the site's sitemaps, only as fast as the crawl needs them."""

from collections.abc import Iterator
from itertools import islice

from siterecon.auditor.analyzers.sitemaps.estimate import on_origin
from siterecon.auditor.analyzers.sitemaps.walk import site_entries
from siterecon.auditor.probe import Probe
from siterecon.config.options import CrawlOptions
from siterecon.crawler.endings import ending_for
from siterecon.crawler.store import Store
from siterecon.crawler.store.frontier import NAMED, Frontier
from siterecon.formats.html import Page
from siterecon.formats.sitemaps import SitemapEntry
from siterecon.model.size import SitemapFile

SITEMAPS_READ = "sitemaps read"  # a fact in the store

_BATCH = 5000


def _has_failed(file: SitemapFile) -> bool:
    """One that robots.txt closes is left out at the site's wish."""
    return file.kind == "none" and not file.closed


class SitemapSeeds:
    def __init__(self, probe: Probe, store: Store, frontier: Frontier, options: CrawlOptions) -> None:
        self._probe = probe
        self._store = store
        self._frontier = frontier
        self._is_sitemap_only = options.sitemap_only
        self.files: list[SitemapFile] = []
        self._has_looked = False
        self._entries: Iterator[SitemapEntry] | None = None
        # Depth counts links from the start, and a sitemap's entries have none.
        if options.max_depth is None or options.sitemap_only:
            self._entries = site_entries(probe, self.files.append)

    @property
    def failed(self) -> list[SitemapFile]:
        """The sitemaps that this run could not read. The next run tries them again."""
        return [file for file in self.files if _has_failed(file)]

    @property
    def found_none(self) -> bool:
        """Whether this run looked for sitemaps to the end, and they listed no page."""
        listed = sum(file.entries for file in self.files if file.kind != "index")
        return self._has_looked and not listed

    def see_home(self, page: Page) -> None:
        """It may name a sitemap."""
        self._probe.move_to(self._probe.start_url, self._probe.scope, page)

    def add_more(self) -> bool:
        if self._entries is None or self._store.fact(SITEMAPS_READ, bool):
            return False
        known_refusals = len(self._probe.left_out)
        batch = list(islice(self._entries, _BATCH))
        self._queue(batch)
        for refusal in self._probe.left_out[known_refusals:]:
            ended = ending_for(refusal)
            if ended and refusal.reason != "robots-unknown":  # that is another host's, where a sitemap lies
                raise ended
        if not batch:
            self._entries = None
            self._has_looked = True
            self._store.remember(SITEMAPS_READ, not any(file.problems for file in self.files))
        return bool(batch)

    def _queue(self, entries: list[SitemapEntry]) -> None:
        urls = [on_origin(entry.url, self._probe.origin) for entry in entries]
        # A feed that stands in for a sitemap may list diffs or comments, so its entries are judged as links are.
        is_feed = {file.kind for file in self.files if file.entries} == {"feed"}
        chain = 0 if is_feed and not self._is_sitemap_only else NAMED
        with self._store.database.step():
            self._frontier.add(urls, 1, chain=chain)
            for url, entry in zip(urls, entries, strict=True):
                lastmod = entry.lastmod
                if lastmod is not None:
                    self._frontier.note_lastmod(url, lastmod)
