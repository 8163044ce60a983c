"""Where a reply leads: its redirect or its links go into the frontier, to be fetched or with the reason why not."""

from contextlib import suppress

from siterecon.auditor.links import LinkRules
from siterecon.crawler.learning import Learning, canonical_of
from siterecon.crawler.selection import Selection
from siterecon.crawler.store import Store
from siterecon.crawler.store.frontier import FIRST, NAMED, Frontier, Job
from siterecon.formats.actions import LinkMarks
from siterecon.formats.html import Page, refresh_target
from siterecon.formats.json_replies import holds_items, is_json, next_pages
from siterecon.formats.url_keys import url_key
from siterecon.formats.urls import folder_of, resolve_header
from siterecon.model.errors import InputError
from siterecon.model.exchange import Exchange
from siterecon.net.redirects import MAX_REDIRECTS, redirect_target

_MAX_TEXT_BYTES = 1 << 20
_SEPARATORS = {"text/plain": b"\n", "text/csv": b",", "text/tab-separated-values": b"\t"}
_FEED_TYPES = ("application/rss+xml", "application/atom+xml")
_LABELS_READ = "labels read logged in"  # a fact in the store


class Follower:
    def __init__(
        self, frontier: Frontier, selection: Selection, links: LinkRules, learning: Learning, logged_in: bool
    ) -> None:
        self._frontier = frontier
        self._selection = selection
        self._links = links
        self._learning = learning
        self._logged_in = logged_in
        self._redirected_from: dict[str, tuple[str, ...]] = {}

    def read_stored_labels(self, store: Store) -> None:
        """Links that 0.1.0 queued, or a run without the login, are judged again on the pages that hold them."""
        were_read_logged_in = store.fact(_LABELS_READ, bool)
        if were_read_logged_in is not None and were_read_logged_in >= self._logged_in:
            return
        with suppress(InputError):  # the WARC files may have been moved away
            for record, exchange in store.pages.kept():
                page = Page.of(exchange)
                if page:
                    self._bar_actions(exchange, page, page.links, record.depth)
        store.remember(_LABELS_READ, self._logged_in)

    def follow(self, job: Job, exchange: Exchange, page: Page | None) -> None:
        hops = self._redirected_from.pop(job.url, ())
        target = redirect_target(exchange)
        if target:
            self._follow_redirect(job, target, (*hops, job.url))
        elif page and self._selection.in_scope(job.url):
            self._follow_links(job, exchange, page)
        elif is_json(exchange) and self._selection.in_scope(job.url):
            self._follow_next_page(job, exchange)
        elif "?" in job.url and _is_short_text(exchange):
            self._learning.learn(job, _as_page(exchange), [])  # it may be the raw form of a page
        elif "?" in job.url and exchange.ok and exchange.media_type in _FEED_TYPES:
            self._learning.learn_from_feed(job)

    def _follow_next_page(self, job: Job, exchange: Exchange) -> None:
        """The pages of an API are one list, so they have one depth. Empty ones form a chain, which is cut in time."""
        for url in next_pages(exchange):
            if self._links.says_nofollow(exchange, None) and not self._links.is_granted(url):
                self._frontier.add([url], job.depth + 1, job.url, skipped_as="nofollow")
            else:
                chain = 0 if holds_items(exchange) else max(job.chain, 0) + 1
                self._frontier.add([url], max(job.depth, 1), job.url, chain=chain)

    def follow_document(self, job: Job, exchange: Exchange, urls: list[str]) -> None:
        """The links of a reply that is not HTML, such as a PDF."""
        if not urls or not self._selection.in_scope(job.url):
            return
        says_nofollow = self._links.says_nofollow(exchange, None)
        for url in self._frontier.unknown(urls):
            if says_nofollow and not self._links.is_granted(url):
                self._frontier.add([url], job.depth + 1, job.url, skipped_as="nofollow")
            else:
                self._frontier.add([url], job.depth + 1, job.url, chain=max(job.chain, 0))

    def _follow_redirect(self, job: Job, target: str, hops: tuple[str, ...]) -> None:
        # A site may set a cookie and send us back. Once more is enough to tell that from a loop.
        visited = [url_key(hop) for hop in hops]
        visits = visited.count(url_key(target))
        if visits == 1:
            self._frontier.requeue(target, FIRST)
        elif not visits:
            chain = job.chain if job.chain > 0 else NAMED
            self._frontier.add([target], job.depth, job.url, chain=chain, asset=job.asset, priority=FIRST)
        if len(hops) > MAX_REDIRECTS:
            self._frontier.skip(target, "redirects")
        elif visits < 2:
            self._redirected_from[target] = hops

    def _follow_links(self, job: Job, exchange: Exchange, page: Page) -> None:
        depth = job.depth + 1
        followed = self._links_to_follow(job, exchange, page)
        lesson = self._learning.learn(job, page, followed)
        if lesson.is_soft_404:
            made_up = [url for url in followed if url.startswith(folder_of(page.url))]
            self._frontier.add(made_up, depth, job.url, skipped_as="soft-404")
            followed = [url for url in followed if not url.startswith(folder_of(page.url))]
        if followed:
            self._frontier.add(followed, depth, job.url, page=page, chain=lesson.chain)
        if page.first_unread_link:
            self._frontier.cut_links(page.first_unread_link, depth, job.url)

    def _links_to_follow(self, job: Job, exchange: Exchange, page: Page) -> list[str]:
        """The new ones, as they will be requested. The others go into the frontier with their reason."""
        depth = job.depth + 1
        links = page.links + _refresh_links(exchange)
        canonical = canonical_of(page)
        if canonical and canonical not in links:
            links.append(canonical)
        new = self._frontier.unknown(links)
        if not new and not self._logged_in:
            return []
        # Reading labels is slow, so only those of new links are read, unless a login raises the stakes.
        marks = self._bar_actions(exchange, page, links if self._logged_in else new, job.depth)
        followed = []
        for url in new:
            if url in marks.forms:
                self._frontier.add([self._selection.on_own_origin(url)], depth, job.url, skipped_as="form")
            elif url in marks.nofollow:
                self._frontier.add([self._selection.on_own_origin(url)], depth, job.url, skipped_as="nofollow")
            elif url not in marks.acting:
                requested = self._selection.as_requested(url)
                if requested != url:
                    self._frontier.note_spelling(url, requested, depth, job.url)
                followed.append(requested)
        return followed

    def _bar_actions(self, exchange: Exchange, page: Page, urls: list[str], depth: int) -> LinkMarks:
        marks = self._links.marks(exchange, page, urls)
        for url, why in marks.acting.items():
            self._frontier.bar(self._selection.on_own_origin(url), why, page.url, depth + 1)
        return marks


def _is_short_text(exchange: Exchange) -> bool:
    return exchange.ok and exchange.media_type in _SEPARATORS and 0 < len(exchange.body) <= _MAX_TEXT_BYTES


def _as_page(exchange: Exchange) -> Page:
    """A text file with each line or cell as a paragraph."""
    text = exchange.body.replace(b"&", b"&amp;").replace(b"<", b"&lt;")
    text = text.replace(_SEPARATORS[exchange.media_type], b"\n")
    return Page(exchange.url, text.replace(b"\n", b"<p>"), exchange.header("content-type"))


def _refresh_links(exchange: Exchange) -> list[str]:
    reference = refresh_target(exchange.header("refresh") or "")
    url = resolve_header(exchange.url, reference) if reference else None
    return [url] if url else []
