"""What a crawl does with a reply: it is judged and followed as sent, and stored with secrets masked."""

from contextlib import AbstractContextManager

from msgspec.structs import asdict, replace

from siterecon.config.options import CrawlOptions
from siterecon.crawler import records, refresh
from siterecon.crawler.crawled_page import CrawledPage
from siterecon.crawler.follower import Follower
from siterecon.crawler.outputs import Output
from siterecon.crawler.requests import max_file_bytes, takes_any_type
from siterecon.crawler.store import Store
from siterecon.crawler.store.archive import Place
from siterecon.crawler.store.frontier import Frontier, Job
from siterecon.crawler.store.parts import note_refused_parts
from siterecon.formats.html import Page, is_html
from siterecon.formats.media import is_not_media
from siterecon.model.crawl import PageRecord
from siterecon.model.exchange import Exchange, RenderedExchange, Role
from siterecon.model.messages import msg
from siterecon.model.purpose import Purpose
from siterecon.net.client import Client


class Keeper:
    def __init__(
        self,
        client: Client,
        store: Store,
        frontier: Frontier,
        follower: Follower,
        options: CrawlOptions,
        outputs: list[Output],
    ) -> None:
        self._client = client
        self._user_agent = client.identity.user_agent
        self._store = store
        self._frontier = frontier
        self._follower = follower
        self._options = options
        self._outputs = outputs
        self._was_refreshed = store.was_refreshed
        self._archived: dict[str, tuple[Exchange, Place]] = {}

    def archive_aside(self, exchange: Exchange, may_be_linked: bool = False) -> None:
        """Archive what was not fetched as a page of the crawl: robots.txt, sitemaps, and the audit's requests."""
        is_content = exchange.ok and (exchange.role is not Role.RULES or is_html(exchange))
        if is_content and self._is_withheld(exchange):
            return
        with self._step():
            place = self._store.archive.add(self._client.credentials.for_storing(exchange))
        if may_be_linked or (self._options.mirror and exchange.media_type == "text/css"):  # a rendered page's styles
            self._archived[exchange.url] = exchange, place

    def keep(self, job: Job, exchange: Exchange, page: Page | None, failure: str | None) -> CrawledPage | None:
        """None for a reply that turns out to be media."""
        reserved = None
        if exchange.ok and not failure:
            reserved = self._client.reservation(exchange, page)
        stored = self._client.credentials.for_storing(exchange)
        masked = self._store.secrets.masked
        earlier = job.earlier
        if not (failure or reserved):
            failure = self._shortcoming(exchange, earlier)
        with self._step():
            is_blank = exchange.is_rendered and not exchange.body
            place = None
            if not (reserved or is_blank):
                place = self._archive(job, exchange, stored)
            if isinstance(exchange, RenderedExchange):
                note_refused_parts(self._store, job, exchange.refused)
            if self._is_unwanted_media(job, exchange):
                self._frontier.skip_job(job, "media", exchange.media_type)
                return None
            if failure:
                record = records.failed_record(job, stored, masked(failure))
                self._store.keep(job, record, failed=True)
                if page and exchange.truncated:
                    self._follower.follow(job, exchange, page)
            elif exchange.status == 304 and earlier:
                record = replace(earlier, error=None)
                self._store.keep(job, record, change="unchanged")
            elif reserved:
                record = replace(records.bare_record(job, stored), reserved=masked(reserved.words))
                self._record(job, record, None, None)
                self._follower.follow(job, exchange, page)
            else:
                return self._keep_content(job, exchange, page, stored, place)
        return CrawledPage(**asdict(record))

    def _is_unwanted_media(self, job: Job, exchange: Exchange) -> bool:
        is_unread = exchange.ok and exchange.truncated and not exchange.body
        if not is_unread or takes_any_type(job, self._options):
            return False
        return not is_not_media(exchange.media_type)

    def _shortcoming(self, exchange: Exchange, earlier: PageRecord | None) -> str | None:
        """Why a reply that is no failure of the site's still cannot be kept as the page."""
        if exchange.ok and exchange.truncated:
            limit = len(exchange.body) or max_file_bytes(self._options)
            return msg("it is larger than the limit of {count:,} MB", count=limit >> 20)
        has_copy = earlier is not None and earlier.sha256 is not None
        if exchange.is_rendered and exchange.error and (has_copy or not exchange.body):
            return exchange.error
        if earlier and has_copy and exchange.status != earlier.status and not refresh.is_answer(exchange):
            return msg("it answered {status}", status=exchange.status)
        return None

    def _keep_content(
        self, job: Job, exchange: Exchange, page: Page | None, stored: Exchange, place: Place | None
    ) -> CrawledPage:
        was_masked = stored.body is not exchange.body or stored.url != exchange.url
        stored_page = page
        if page and was_masked:
            stored_page = Page.of(stored)
        record = records.full_record(job, stored, stored_page, self._options)
        outputs = self._outputs if exchange.ok else []
        for output in outputs:
            record = output.describe(record, stored, stored_page)
        self._record(job, record, place, stored_page)
        self._follower.follow(job, exchange, page)
        for output in outputs:
            self._follower.follow_document(job, exchange, output.links_of(record))
            output.take(record, stored, stored_page)
            self._frontier.add_assets(output.assets_of(record, exchange, page), record)
        return CrawledPage.of(record, stored, stored_page)

    def _record(self, job: Job, record: PageRecord, place: Place | None, page: Page | None) -> None:
        change = None
        if self._is_comparing:
            change = refresh.change_of(self._store, job, record, page)
        self._store.pages.locate(job.id, place)
        self._store.keep(job, record, change=change)

    @property
    def _is_comparing(self) -> bool:
        """Also in a later run that tries a refresh's failures again."""
        return self._frontier.is_refreshing or self._was_refreshed

    def _archive(self, job: Job, exchange: Exchange, stored: Exchange) -> Place:
        archived = self._archived.pop(exchange.url, None)
        if archived and archived[0] is exchange:
            return archived[1]
        return self._revisit(job, stored) or self._store.archive.add(stored)

    def _revisit(self, job: Job, stored: Exchange) -> Place | None:
        """The place of the stored copy, if the reply only repeats that."""
        earlier = job.earlier
        if earlier is None or earlier.sha256 is None:
            return None
        if stored.truncated or stored.is_rendered or earlier.rendered:
            return None
        is_alike = stored.status == earlier.status and (stored.media_type or None) == earlier.content_type
        if not is_alike and stored.status != 304:
            return None
        place = self._store.pages.place_of(job.id)
        if place and self._store.archive.add_revisit(stored, place):
            return place
        return None

    def _is_withheld(self, exchange: Exchange) -> bool:
        """Content that is reserved, or may be, is kept nowhere."""
        if self._client.visitor.purpose is Purpose.GENERAL:
            return False
        if self._client.whole_permission(exchange.url).unread:
            return True
        return self._client.reservation(exchange, Page.of(exchange)) is not None

    def _step(self) -> AbstractContextManager[None]:
        return self._store.step(self._user_agent, self._client.clock.now())
