"""Loads pages in the browser, one at a time. The browser and its proxy start with the first page."""

import threading
from collections.abc import Callable
from contextlib import ExitStack, closing

from siterecon.browser import outcome
from siterecon.browser.cache import ReplyCache
from siterecon.browser.loading import Loading, PageLost, Stopped
from siterecon.browser.tab import Tab
from siterecon.browser.traffic import PART, Terms, Traffic, not_needed
from siterecon.formats.html import Page
from siterecon.model.exchange import Exchange, Refusal, RenderedExchange
from siterecon.model.messages import msg
from siterecon.model.rendering import Rendering
from siterecon.net.client import Client
from siterecon.net.relay import RelayingTransport
from siterecon.net.transport import MAX_PAGE_BYTES
from siterecon.proxy.attempts import Attempt, Decision, Hooks
from siterecon.proxy.downstream import HungUp
from siterecon.proxy.listening import listen_for_children
from siterecon.proxy.server import Proxy


class Renderer:
    """Safe to share between threads. `on_parts` gets what each page loaded, unless the page reserves the purpose."""

    def __init__(self, on_parts: Callable[[list[Exchange]], None] = lambda parts: None) -> None:
        self.cache = ReplyCache()
        self._on_parts = on_parts
        self._running = ExitStack()
        self._browser: tuple[Proxy, Tab] | None = None
        self._transport: RelayingTransport | None = None
        self._traffic: Traffic | None = None  # of the page that is loading
        self._traffic_of_thread = threading.local()  # so that a request that outlasts its page stays with it
        self._lock = threading.Lock()
        self._is_closed = False

    def render(self, url: str, shell: Exchange, terms: Terms) -> Rendering | Refusal:
        """`url` is that of `shell`, or a route in it. A refusal means that the page should be tried again later."""
        client = terms.client
        with self._lock:
            if self._is_closed or client.stop.is_set():
                return _stopped(url, client)
            proxy, tab = self._browser or self._start(client)
            tab.prepare()
            traffic = Traffic(shell, terms, self.cache)
            self._traffic = traffic
            try:
                page = _load(url, shell, tab, traffic, client)
            finally:
                self._traffic = None
                if traffic.under_way:
                    proxy.hang_up()
            if proxy.failure:
                raise proxy.failure
        parts = list(traffic.exchanges)
        if isinstance(page, Refusal):
            self._on_parts(parts)
            return page
        if not client.reservation(page, Page.of(page)):
            self._on_parts(parts)
        return Rendering(page, parts)

    def close(self) -> None:
        """A page that is loading is waited for, so stop its client first."""
        self._is_closed = True
        with self._lock:
            self._running.close()

    def _start(self, client: Client) -> tuple[Proxy, Tab]:
        if isinstance(client.transport, RelayingTransport):  # a page on an intranet may not reach all the rest of it
            self._transport = self._running.enter_context(closing(client.transport.only_named()))
        hooks = Hooks(
            screen=self._screen,
            on_sending=self._on_sending,
            on_decision=self._on_decision,
            kept_bytes=MAX_PAGE_BYTES,
            uses_credentials=True,
            why=PART,
        )
        proxy = Proxy(self._client_for, hooks)
        listener = self._running.enter_context(listen_for_children())
        self._running.enter_context(proxy.serving(listener))
        tab = self._running.enter_context(closing(Tab(listener.url, proxy.authority.spki_hash)))
        self._browser = proxy, tab
        return self._browser

    def _screen(self, attempt: Attempt) -> Refusal | Exchange | None:
        traffic = self._traffic
        self._traffic_of_thread.value = traffic
        return traffic.screen(attempt) if traffic else not_needed(attempt)

    def _client_for(self, url: str) -> Client:
        traffic: Traffic = self._traffic_of_thread.value
        if traffic is not self._traffic:
            raise HungUp
        client = traffic.client_for(url)
        return client.over(self._transport) if self._transport else client

    def _on_sending(self, attempt: Attempt) -> None:
        self._traffic_of_thread.value.on_sending(attempt)

    def _on_decision(self, decision: Decision) -> None:
        if self._traffic_of_thread.value:
            self._traffic_of_thread.value.on_decision(decision)


def _load(url: str, shell: Exchange, tab: Tab, traffic: Traffic, client: Client) -> RenderedExchange | Refusal:
    try:
        snapshot = Loading(tab, traffic, client).run(url)
    except Stopped:
        return _stopped(url, client)
    except PageLost as lost:
        tab.discard()
        return outcome.lost_page(url, shell, traffic, str(lost))
    if client.stop.is_set():  # its last requests may have been cut
        return _stopped(url, client)
    challenge = outcome.challenge_in(shell, snapshot, traffic)
    if challenge:
        client.note_challenge(shell, challenge)
        return Refusal(url, "wall", msg("the site showed a challenge at {url}", url=url))
    return outcome.interruption_of(shell, traffic) or outcome.rendered_page(url, shell, traffic, snapshot)


def _stopped(url: str, client: Client) -> Refusal:
    if client.clock.now() >= client.limits.ends_at:
        return Refusal(url, "deadline", msg("the time that was allowed would be over first"))
    return Refusal(url, "stopped", msg("the run was stopped"))
