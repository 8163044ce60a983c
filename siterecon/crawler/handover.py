"""The replies that the audit fetched, so that the crawl need not ask for them again."""

from siterecon.auditor.observations import Fetched
from siterecon.formats.html import Page, is_html
from siterecon.model.exchange import Exchange
from siterecon.model.statuses import is_transient
from siterecon.net.transport import MAX_PAGE_BYTES


class Handover:
    def __init__(self, fetched: Fetched) -> None:
        self._fetched = fetched
        self._taken: set[str] = set()

    def holds(self, exchange: Exchange) -> bool:
        """Whether it can stand for a request of the crawl's."""
        if self._fetched.replies.get(exchange.url) is not exchange or is_transient(exchange):
            return False
        if not exchange.truncated:
            return True
        # The crawl has a higher cap on size than the audit, but not for HTML.
        return is_html(exchange) and len(exchange.body) >= MAX_PAGE_BYTES

    def was_sampled(self, url: str) -> bool:
        return url in self._fetched.sampled

    def take(self, url: str) -> tuple[Exchange, Page | None] | None:
        """Each reply is handed over once."""
        exchange = self._fetched.replies.get(url)
        if exchange is None or url in self._taken:
            return None
        if not self.holds(exchange):
            return None
        self._taken.add(url)
        page = self._fetched.pages.pop(url, None)  # let go of its tree
        return exchange, page or Page.of(exchange)
