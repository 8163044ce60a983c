"""Notices a crawl without the browser that has got nothing but pages that are empty without JavaScript."""

from siterecon.auditor.analyzers.technology.shells import find_shell
from siterecon.crawler.endings import CrawlEnded
from siterecon.crawler.store import Store
from siterecon.crawler.store.frontier import Job
from siterecon.formats.html import Page
from siterecon.model.crawl import Ending
from siterecon.model.exchange import Exchange
from siterecon.model.messages import msg

_ONLY_SHELLS = "only shells"  # a fact in the store


class ShellWatch:
    """It looks no further than the first page with content."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._is_watching = False

    def prepare(self, renders: bool) -> None:
        if renders:
            self._is_watching = False
            return
        had_only_shells = bool(self._store.fact(_ONLY_SHELLS, bool))
        self._is_watching = had_only_shells or not self._store.pages.count_kept()

    def see(self, job: Job, exchange: Exchange, page: Page | None) -> None:
        if self._is_watching and exchange.ok and not job.asset:
            self._is_watching = page is not None and find_shell(page) is not None
            self._store.remember(_ONLY_SHELLS, self._is_watching)

    def ending(self) -> CrawlEnded | None:
        if not (self._is_watching and self._store.fact(_ONLY_SHELLS, bool)):
            return None
        reason = msg("Every page is empty without JavaScript. Add --render to load them in a browser.")
        return CrawlEnded(Ending.UNKNOWN, reason)
