"""A Scrapy downloader middleware that refuses closed URLs and keeps each site's pace."""

import asyncio
import contextlib
import logging
import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any, Self, TypeVar, cast
from urllib.parse import urlsplit

from siterecon.formats.urls import site_of
from siterecon.formats.user_agent import BROWSER, claimed_names
from siterecon.integrations.enforcement import Enforcer, Turn, fail, login_for, refusal_text, wire_url
from siterecon.model.errors import InputError, install_advice
from siterecon.model.exchange import Exchange, Refusal
from siterecon.model.messages import msg
from siterecon.model.plan import DEFAULT_DELAY_SECONDS
from siterecon.net import transport
from siterecon.net.client import PATIENCE_SECONDS, Limits
from siterecon.net.network import Network
from siterecon.net.pacing import Pace

try:
    from scrapy import Request, signals
    from scrapy.crawler import Crawler
    from scrapy.exceptions import IgnoreRequest
    from scrapy.http import Response
    from scrapy.http.request import NO_CALLBACK
    from scrapy.settings import BaseSettings
    from scrapy.utils.asyncio import is_asyncio_available
    from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
    from scrapy.utils.misc import load_object
    from twisted.internet.defer import Deferred, DeferredLock
except ImportError as error:
    raise ImportError(
        msg("PoliteMiddleware needs Scrapy 2.14 or later. {value}", value=install_advice("scrapy"))
    ) from error

_OWN_TURN = "_siterecon_robots"  # marks our request for a file of rules, for which the client has taken a turn already
# With these, no other middleware repeats, follows, answers or drops that request.
_AS_IT_IS = ("dont_redirect", "dont_retry", "dont_cache", "dont_obey_robotstxt", "allow_offsite")

T = TypeVar("T")
log = logging.getLogger(__name__)


class RequestRefused(IgnoreRequest):
    """What a request's errback gets. `refusal` has the reason, and `until` where asking again makes sense."""

    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal_text(refusal))
        self.refusal = refusal


class PoliteMiddleware:
    """Goes last in DOWNLOADER_MIDDLEWARES, where it sees each redirect and retry, and no reply from the cache."""

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._check_place(settings)
        delay = DEFAULT_DELAY_SECONDS
        if settings.getpriority("DOWNLOAD_DELAY"):  # Scrapy's own default has the priority 0
            delay = settings.getfloat("DOWNLOAD_DELAY")
        self._crawler = crawler
        limits = Limits(
            Pace(delay, settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")),
            patience_seconds=settings.getfloat("SITERECON_PATIENCE", PATIENCE_SECONDS),
        )
        self._enforcer = Enforcer(self._fetch_file, _options_in(settings), limits, Network())
        self._queues: dict[str, DeferredLock] = defaultdict(DeferredLock)
        self._turns: dict[Request, list[Turn]] = defaultdict(list)  # one object may be scheduled twice
        self._waiting = threading.local()
        self._reported: set[tuple[str, str]] = set()
        crawler.signals.connect(self._stop, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if request.meta.get(_OWN_TURN) or not request.url.startswith(("http:", "https:")):
            return
        url = wire_url(request.url)
        if url is None:
            raise IgnoreRequest(msg("{url!r} has no valid host.", url=request.url))
        if self._is_users_choice(request):
            self._enforcer.steering.name(url)
        # The client blocks, so each host's next request waits on a thread, and the others queue behind it.
        queue = self._queues[site_of(url)]
        waiting = queue.run(self._on_thread, partial(self._enforcer.take_turn, url), request)
        turn = await maybe_deferred_to_future(waiting)
        if isinstance(turn, Refusal):
            raise self._refused(turn)
        if turn.is_spaced_by_site:  # when a reused connection drops, Twisted sends again at once and tells nobody
            request.headers["Connection"] = "close"
        self._turns[request].append(turn)
        self._enforcer.identify(request.headers, request.method, url)

    async def process_response(self, request: Request, response: Response) -> Response:
        turn = self._turn_of(request)
        if turn is None:
            self._hear_cached(request, response)
            return response
        exchange = turn.exchange
        with turn:
            _fill(exchange, response)
            exchange.elapsed_seconds = request.meta.get("download_latency", 0.0)  # without Scrapy's own pause
            _decompress(exchange)
        self._enforcer.steering.hear(exchange)
        if self._enforcer.judges_replies:
            judging = self._on_thread(partial(self._enforcer.withheld, exchange), request)
            refusal = await maybe_deferred_to_future(judging)
            if refusal:
                raise self._refused(refusal)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        turn = self._turn_of(request)
        if turn:
            turn.end()

    def _is_users_choice(self, request: Request) -> bool:
        """A start request, or one for a host in `allowed_domains`."""
        allowed_domains = getattr(self._crawler.spider, "allowed_domains", None) or ()
        if urlsplit(request.url).hostname in allowed_domains:
            return True
        # A redirect inherits the mark of a start request, and so does a link that is given its page's meta.
        is_derived = request.meta.get("redirect_times") or request.meta.get("depth")
        return bool(request.meta.get("is_start_request")) and not is_derived

    def _hear_cached(self, request: Request, response: Response) -> None:
        """A reply from Scrapy's cache took no turn, but its links are followed all the same."""
        url = wire_url(request.url)
        if url and "cached" in response.flags:
            exchange = Exchange(url=url)
            _fill(exchange, response)
            _decompress(exchange)
            self._enforcer.steering.hear(exchange)

    def _check_place(self, settings: BaseSettings) -> None:
        configured = settings.getwithbase("DOWNLOADER_MIDDLEWARES")
        places = {name: place for name, place in configured.items() if place is not None}
        last = max(places.values())
        last_ones = {load_object(name) for name, place in places.items() if place == last}
        if last_ones != {type(self)}:
            raise InputError(
                msg(
                    "PoliteMiddleware must come last in DOWNLOADER_MIDDLEWARES, or it would miss redirects and "
                    "retries. Give it the number {last}.",
                    last=last + 50,
                )
            )

    def _on_thread(self, call: Callable[[], T], request: Request) -> Deferred[T]:
        done: Deferred[T] = Deferred()
        in_reactor = _reactor_caller()

        def wait() -> None:
            self._waiting.request = request, in_reactor
            try:
                in_reactor(done.callback, call())
            except Exception as error:
                with contextlib.suppress(RuntimeError):  # the event loop has closed
                    in_reactor(done.errback, error)

        threading.Thread(target=wait, daemon=True).start()  # not the reactor's pool, which resolves names
        return done

    def _fetch_file(self, wanted: transport.Request) -> Exchange:
        """Runs on the waiting thread. Scrapy downloads, by the same proxy as the request that waits."""
        waiting, in_reactor = self._waiting.request
        request = _file_request(wanted, waiting)
        self._enforcer.identify(request.headers, "GET", wanted.url)
        reply: Future[Response] = Future()

        async def download() -> None:
            try:
                reply.set_result(await self._crawler.engine.download_async(request))
            except Exception as error:
                reply.set_exception(error)

        exchange = Exchange(url=wanted.url, started_at=self._enforcer.client.clock.now())
        in_reactor(lambda: deferred_from_coro(download()))
        error = reply.exception()
        if error:
            return fail(exchange, error)
        _fill(exchange, reply.result())
        return exchange

    def _turn_of(self, request: Request) -> Turn | None:
        turns = self._turns.get(request)
        if not turns:
            return None
        if len(turns) == 1:
            del self._turns[request]
        return turns.pop(0)

    def _refused(self, refusal: Refusal) -> RequestRefused:
        """Each kind of refusal is a warning once for each host, so that an empty crawl explains itself."""
        error = RequestRefused(refusal)
        kind = (site_of(refusal.url), refusal.reason)
        if kind in self._reported:
            log.debug("%s", error)
        else:
            log.warning("%s", error)
        self._reported.add(kind)
        self._crawler.stats.inc_value(f"siterecon/refused/{refusal.reason}")
        return error

    def _stop(self) -> None:
        self._enforcer.client.stop.set()


def _options_in(settings: BaseSettings) -> dict[str, Any]:
    user_agent = settings.get("ROBOTSTXT_USER_AGENT") or settings.get("USER_AGENT")
    names = claimed_names(user_agent or "")
    if not names or names[0] == BROWSER:
        raise InputError(msg("USER_AGENT names no crawler. Put your crawler's name in it, or in ROBOTSTXT_USER_AGENT."))
    return {
        "agent": names[0],
        "purpose": settings.get("SITERECON_PURPOSE"),
        "config": settings.get("SITERECON_CONFIG"),
    }


def _file_request(wanted: transport.Request, waiting: Request) -> Request:
    meta = {key: value for key, value in waiting.meta.items() if key.endswith("proxy")}
    meta |= dict.fromkeys([_OWN_TURN, "download_fail_on_dataloss", *_AS_IT_IS], True)
    meta["download_timeout"] = wanted.timeout_seconds
    meta["download_maxsize"] = wanted.max_bytes
    request = Request(wanted.url, NO_CALLBACK, headers={"Connection": "close"}, meta=meta)
    for name in ("User-Agent", "Proxy-Authorization"):
        if name in waiting.headers:
            request.headers[name] = waiting.headers[name]
    request.headers.update(login_for(wanted, wire_url(waiting.url) or waiting.url, waiting.headers))
    return request


def _reactor_caller() -> Callable[..., Any]:
    """How another thread has a function called on this one."""
    if is_asyncio_available():
        return asyncio.get_event_loop().call_soon_threadsafe
    from twisted.internet import reactor

    return cast("Callable[..., Any]", reactor.callFromThread)


def _fill(exchange: Exchange, response: Response) -> None:
    exchange.status = response.status
    exchange.body = response.body
    exchange.headers = [
        (name.decode("latin-1"), value.decode("latin-1"))
        for name, values in response.headers.items()
        for value in values
    ]


def _decompress(exchange: Exchange) -> None:
    """Scrapy does it only in a middleware that sees the reply after this one."""
    coding = exchange.header("content-encoding")
    if coding:
        exchange.body = transport.decompressed(exchange.body, coding, transport.MAX_PAGE_BYTES)
        exchange.truncated = len(exchange.body) > transport.MAX_PAGE_BYTES
