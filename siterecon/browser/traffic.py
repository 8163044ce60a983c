"""What one page may ask for while it loads, and what it did ask for. The proxy applies the site's rules on top."""

import threading
import time
from collections import Counter
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from siterecon.browser import kinds
from siterecon.browser.cache import ReplyCache, is_code
from siterecon.formats.urls import canonical, site_of
from siterecon.model.exchange import Exchange, Refusal
from siterecon.model.messages import msg
from siterecon.model.plan import DEFAULT_DELAY_SECONDS
from siterecon.net.client import Client
from siterecon.net.pacing import Pace
from siterecon.net.relay import RelayingTransport
from siterecon.net.transport import Request
from siterecon.proxy.attempts import Attempt, Decision

MAX_REQUESTS = 300  # of one page
MAX_BYTES = 128 << 20
MAX_REPEATS = 3
MAX_POST_REPEATS = 12  # different questions to one address may have bodies of one length
PART = msg("loaded by a rendered page")

_METHODS = ("GET", "HEAD", "OPTIONS", "POST")
_CACHING_FIELDS = ("cache-control", "pragma", "expires", "age", "date", "vary", "etag", "last-modified")


class Terms(Struct, frozen=True):
    """What the caller sets for a page."""

    client: Client
    action_of: Callable[[str], str | None]  # why a request for a URL would act on the site
    spare: int = 0  # requests of the client's budget that are left to others
    paces_others_alike: bool = True  # False where the client's pace is only what this one site states


class Traffic:
    """The proxy calls it from many threads."""

    def __init__(self, shell: Exchange, terms: Terms, cache: ReplyCache) -> None:
        self.exchanges: list[Exchange] = []  # all that was sent, but for replies that were withheld
        self._refused: dict[str, Refusal] = {}  # by URL
        self._shell = shell
        self._terms = terms
        self._cache = cache
        self._has_begun = False  # until then, requests come from the page before
        self._asked: Counter[object] = Counter()
        self._waiting: dict[int, Attempt] = {}  # by id: those that wait for their turn
        self._sending: dict[int, Attempt] = {}
        self._busy_at = time.monotonic()
        self._lock = threading.Lock()
        self._budget_lock = threading.Lock()  # two hosts could otherwise both spend an audit's last request
        self._budget_holder: Attempt | None = None

    @property
    def refusals(self) -> list[Refusal]:
        with self._lock:
            return list(self._refused.values())

    @property
    def is_paced(self) -> bool:
        """Whether only the pace keeps the page from going on."""
        with self._lock:
            return bool(self._waiting) and not self._awaits_reply()

    @property
    def under_way(self) -> list[Attempt]:
        with self._lock:
            return [*self._sending.values(), *self._waiting.values()]

    def quiet_seconds(self) -> float:
        with self._lock:
            if self._waiting or self._awaits_reply():
                return 0.0
            return time.monotonic() - self._busy_at

    def client_for(self, url: str) -> Client:
        client = self._terms.client
        if self._terms.paces_others_alike or self._is_own_site(url):
            return client
        return client.under(replace(client.limits, pace=Pace(DEFAULT_DELAY_SECONDS)))

    def screen(self, attempt: Attempt) -> Refusal | Exchange | None:
        if kinds.is_navigation(attempt):
            return self._page_for(attempt)
        if not self._has_begun or kinds.adds_nothing(attempt):
            return not_needed(attempt)
        self._busy_at = time.monotonic()
        known = self._cache.get(attempt.url) if attempt.method == "GET" else None
        if known:
            return _with_caching(known, "max-age=86400, immutable")  # the browser then keeps the compiled script too
        with self._lock:
            refusal = self._objection(attempt)
            if refusal:
                return refusal
            self._waiting[id(attempt)] = attempt
        return self._past_budget(attempt) or self._from_evidence(attempt)

    def on_sending(self, attempt: Attempt) -> None:
        with self._lock:
            if self._waiting.pop(id(attempt), None):
                self._sending[id(attempt)] = attempt
                self._busy_at = time.monotonic()

    def on_decision(self, decision: Decision) -> None:
        attempt = decision.attempt
        exchange = decision.exchange
        with self._lock:
            key = id(attempt)
            was_admitted = self._waiting.pop(key, None) or self._sending.pop(key, None)
            if not was_admitted:
                return
            self._busy_at = time.monotonic()
            if decision.refusal:
                self._note(decision.refusal)
            elif exchange:
                self._keep(exchange)
        if self._budget_holder is attempt:
            self._budget_holder = None
            self._budget_lock.release()

    def _awaits_reply(self) -> bool:
        """A stream that is open has no end to wait for."""
        return not all(map(kinds.is_stream, self._sending.values()))

    def _is_own_site(self, url: str) -> bool:
        return site_of(url) == site_of(self._shell.url)

    def _is_at_limit(self) -> bool:
        loaded_bytes = sum(len(exchange.body) for exchange in self.exchanges)
        return self._asked.total() >= MAX_REQUESTS or loaded_bytes > MAX_BYTES

    def _keep(self, exchange: Exchange) -> None:
        self.exchanges.append(exchange)
        if is_code(exchange):
            self._cache.add(exchange)

    def _note(self, refusal: Refusal) -> Refusal:
        if len(self._refused) < MAX_REQUESTS:
            self._refused.setdefault(refusal.url, refusal)
        return refusal

    def _page_for(self, attempt: Attempt) -> Exchange:
        """The page is handed over once. At 204 a browser stays where it is; a frame is a link for the crawl."""
        if self._has_begun or attempt.method != "GET" or not self._is_own_site(attempt.url):
            return Exchange(url=attempt.url, status=204)
        self._has_begun = True
        self._busy_at = time.monotonic()
        return _with_caching(self._shell, "no-store")

    def _objection(self, attempt: Attempt) -> Refusal | None:
        url = attempt.url
        if kinds.is_tracker(url, self._shell.url):
            without_query, _, _ = url.partition("?")
            return self._note(Refusal(without_query, "unwanted", msg("it is a known tracker")))
        action = self._action_in(attempt)
        if action:
            return self._note(Refusal(url, "action", msg("it would act on the site: {action}", action=action)))
        question = kinds.question_of(attempt)
        if self._asked[question] >= (MAX_POST_REPEATS if attempt.method == "POST" else MAX_REPEATS):
            return not_needed(attempt)
        if self._is_at_limit():
            detail = msg("its page had reached the limit of 300 requests or 128 MB")
            return self._note(Refusal(url, "budget", detail))
        self._asked[question] += 1
        return None

    def _action_in(self, attempt: Attempt) -> str | None:
        if attempt.method not in _METHODS:
            return msg("its method is {method}", method=attempt.method)
        return self._terms.action_of(canonical(attempt.url) or attempt.url)

    def _past_budget(self, attempt: Attempt) -> Refusal | None:
        client = self._terms.client
        if client.limits.budget is None:
            return None
        if not kinds.is_stream(attempt):
            self._budget_lock.acquire()
            self._budget_holder = attempt
        if client.remaining(attempt.url) > self._terms.spare:
            return None
        return Refusal(attempt.url, "budget", msg("the audit's budget of requests and time was spent"))

    def _from_evidence(self, attempt: Attempt) -> Refusal | Exchange | None:
        """In a replay. Otherwise the proxy sends the request."""
        client = self._terms.client
        if isinstance(client.transport, RelayingTransport):
            return None
        outcome = client.request(Request(url=attempt.url, retry=False), PART)
        if isinstance(outcome, Exchange):
            self._keep(outcome)
        return outcome


def not_needed(attempt: Attempt) -> Refusal:
    return Refusal(attempt.url, "unwanted", msg("the page can be read without it"))


def _with_caching(exchange: Exchange, cache_control: str) -> Exchange:
    headers = [(name, value) for name, value in exchange.headers if name.lower() not in _CACHING_FIELDS]
    return replace(exchange, headers=[*headers, ("Cache-Control", cache_control)])
