"""httpx clients and transports, sync and async, that refuse closed URLs and keep each site's pace."""

import io
import math
import threading
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

from siterecon.formats.html import is_html
from siterecon.formats.urls import site_of
from siterecon.integrations.enforcement import Polite, Turn, check_deadline, fail, login_for, refusal_text, wire_url
from siterecon.model.errors import SiteReconError, install_advice
from siterecon.model.exchange import Exchange, Refusal
from siterecon.model.messages import msg
from siterecon.net.transport import MAX_PAGE_BYTES, Request

try:
    import anyio
    import httpx
except ImportError as error:
    raise ImportError(msg("PoliteTransport needs httpx. {value}", value=install_advice("httpx"))) from error

READ_AHEAD_SECONDS = 5.0

_DECODED_AT_ONCE = 8 << 10  # bytes. httpx decodes all that it is given, and gzip can grow a thousandfold

# What an httpx client does with these is above its transport. All others concern connections, and go to ours.
_OF_THE_CLIENT = frozenset(
    {"auth", "params", "headers", "cookies", "timeout", "base_url", "default_encoding"}
    | {"follow_redirects", "max_redirects", "event_hooks"}
)

T = TypeVar("T")

# The request for whose sake the client may have to read robots.txt. anyio hands the context on to its threads.
_waiting: ContextVar[httpx.Request] = ContextVar("waiting")


class RequestRefused(httpx.RequestError, SiteReconError):
    """The request was not sent, or its reply is withheld. `refusal` says why, and `until` when to ask again."""

    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal_text(refusal))
        self.refusal = refusal

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.refusal,)


class _Reply(httpx.SyncByteStream, httpx.AsyncByteStream):
    """A body whose start is read ahead. A turn cannot wait for the caller, who may keep a stream open for long."""

    def __init__(self, response: httpx.Response, on_close: Callable[[], None] = lambda: None) -> None:
        self._response = response
        self._on_close = on_close
        self._start = bytearray()
        self._source: Any = response.stream
        self._rest: Any = None  # the source's iterator, sync or async
        self.is_whole = False

    def read_ahead(self, max_bytes: int, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        self._rest = iter(self._source)
        while self._wants_more(max_bytes, deadline):
            self._add(next(self._rest, None))

    async def aread_ahead(self, max_bytes: int, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        self._rest = aiter(self._source)
        while self._wants_more(max_bytes, deadline):
            self._add(await anext(self._rest, None))

    def decoded_start(self, max_bytes: int) -> bytes:
        """By httpx's own decoders, which know each coding that it asks for."""
        start = io.BytesIO(self._start)
        pieces = iter(partial(start.read, _DECODED_AT_ONCE), b"")
        copy = httpx.Response(200, headers=self._response.headers, content=pieces)
        body = bytearray()
        for piece in copy.iter_bytes():
            body += piece
            if len(body) > max_bytes:
                break
        return bytes(body)

    def handed_over(self) -> httpx.Response:
        source = self._response
        return httpx.Response(source.status_code, headers=source.headers, stream=self, extensions=source.extensions)

    def __iter__(self) -> Iterator[bytes]:
        yield bytes(self._start)
        yield from self._rest

    async def __aiter__(self) -> AsyncIterator[bytes]:
        yield bytes(self._start)
        async for piece in self._rest:
            yield piece

    def close(self) -> None:
        self._closing()
        self._response.close()

    async def aclose(self) -> None:
        self._closing()
        with anyio.CancelScope(shield=True):
            await self._response.aclose()

    def _wants_more(self, max_bytes: int, deadline: float) -> bool:
        if self.is_whole or len(self._start) > max_bytes:
            return False
        return time.monotonic() < deadline

    def _add(self, piece: bytes | None) -> None:
        if piece is None:
            self.is_whole = True
        else:
            self._start += piece

    def _closing(self) -> None:
        if not self.is_whole:
            self._on_close()


class _Polite(Polite):
    """What the two transports share. Each sends with a whole client, since a bare transport ignores HTTPS_PROXY."""

    def _read_file(self, request: httpx.Request, wanted: Request) -> tuple[httpx.Response, _Reply]:
        raise NotImplementedError

    def _fetch_file(self, wanted: Request) -> Exchange:
        waiting = _waiting.get()
        headers = wanted.headers | login_for(wanted, _url_of(waiting), waiting.headers)
        headers["Accept-Encoding"] = "gzip"  # httpx decodes others only with extra packages
        timeout = httpx.Timeout(wanted.timeout_seconds).as_dict()
        exchange = Exchange(url=wanted.url, started_at=self._enforcer.client.clock.now())
        began = time.monotonic()
        try:
            request = httpx.Request("GET", wanted.url, headers=headers, extensions={"timeout": timeout})
            response, reply = self._read_file(request, wanted)
            if not reply.is_whole:
                check_deadline(began, wanted)
            _take_body(exchange, reply, wanted.max_bytes)
        except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
            return fail(exchange, error)
        _take_head(exchange, response)
        return exchange

    def _identified(self, request: httpx.Request, url: str) -> httpx.Request:
        """A copy, so that the caller's request stays as it was."""
        headers = request.headers.copy()
        self._enforcer.identify(headers, request.method, url)
        return httpx.Request(
            request.method, request.url, headers=headers, stream=request.stream, extensions=request.extensions
        )

    def _seconds_to_read_ahead(self, exchange: Exchange) -> float:
        if self._enforcer.judges_replies and is_html(exchange):  # a page can reserve the purpose in its body
            return math.inf
        if exchange.media_type == "text/event-stream":
            return 0
        return READ_AHEAD_SECONDS

    def _look_into(self, exchange: Exchange, reply: _Reply) -> None:
        with suppress(httpx.DecodingError):  # the caller gets the same error from reading it
            _take_body(exchange, reply, MAX_PAGE_BYTES)
        self._enforcer.steering.hear(exchange)


class PoliteTransport(_Polite, httpx.BaseTransport):
    """The transport of `PoliteClient`, with its arguments but for those that httpx handles above a transport.

    Prefer that client. A plain `httpx.Client` that has a `proxy` or `mounts` of its own never calls its transport.
    """

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        url = _url_of(request)
        _waiting.set(request)
        turn = self._enforcer.take_turn(url)
        if isinstance(turn, Refusal):
            raise RequestRefused(turn)
        reply = None
        try:
            with turn:
                response = self._sender.send(self._identified(request, url), stream=True, follow_redirects=False)
                reply = _Reply(response, turn.pause_again)
                _take_head(turn.exchange, response)
                reply.read_ahead(MAX_PAGE_BYTES, self._seconds_to_read_ahead(turn.exchange))
                self._look_into(turn.exchange, reply)
            refusal = self._enforcer.withheld(turn.exchange)
            if refusal:
                raise RequestRefused(refusal)
        except BaseException:
            if reply:
                reply.close()
            raise
        return reply.handed_over()

    def close(self) -> None:
        self._sender.close()

    def _connect(self, connection: dict[str, Any]) -> None:
        self._sender = httpx.Client(**connection)

    def _read_file(self, request: httpx.Request, wanted: Request) -> tuple[httpx.Response, _Reply]:
        response = self._sender.send(request, stream=True, follow_redirects=False)
        reply = _Reply(response)
        try:
            reply.read_ahead(wanted.max_bytes, wanted.timeout_seconds)
        finally:
            reply.close()
        return response, reply


class AsyncPoliteTransport(_Polite, httpx.AsyncBaseTransport):
    """The transport of `AsyncPoliteClient`."""

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        url = _url_of(request)
        _waiting.set(request)
        turn = await self._take_turn(url)
        reply = None
        try:
            with turn:
                response = await self._sender.send(self._identified(request, url), stream=True, follow_redirects=False)
                reply = _Reply(response, turn.pause_again)
                _take_head(turn.exchange, response)
                await reply.aread_ahead(MAX_PAGE_BYTES, self._seconds_to_read_ahead(turn.exchange))
                self._look_into(turn.exchange, reply)
            if self._enforcer.judges_replies:
                refusal = await _on_thread(partial(self._enforcer.withheld, turn.exchange))
                if refusal:
                    raise RequestRefused(refusal)
        except BaseException:
            if reply:
                await reply.aclose()
            raise
        return reply.handed_over()

    async def aclose(self) -> None:
        await self._sender.aclose()

    def _connect(self, connection: dict[str, Any]) -> None:
        self._sender = httpx.AsyncClient(**connection)
        self._queues: dict[str, anyio.Lock] = defaultdict(anyio.Lock)

    async def _take_turn(self, url: str) -> Turn:
        """The client blocks, so each host's next request waits on a thread, and the others queue behind it."""
        wait = _Wait(partial(self._enforcer.take_turn, url))
        try:
            async with self._queues[site_of(url)]:
                turn = await _on_thread(wait.run)
        except BaseException:
            wait.give_up()
            raise
        if isinstance(turn, Refusal):
            raise RequestRefused(turn)
        return turn

    def _read_file(self, request: httpx.Request, wanted: Request) -> tuple[httpx.Response, _Reply]:
        """Runs on the waiting thread."""

        async def read() -> tuple[httpx.Response, _Reply]:
            response = await self._sender.send(request, stream=True, follow_redirects=False)
            reply = _Reply(response)
            try:
                await reply.aread_ahead(wanted.max_bytes, wanted.timeout_seconds)
            finally:
                await reply.aclose()
            return response, reply

        return anyio.from_thread.run(read)


class PoliteClient(httpx.Client):
    """Every request and redirect hop is checked against robots.txt and the purpose, and waits for its turn.

    It takes the arguments of `PoliteSession` and of `httpx.Client`. A `proxy`, `mounts` or `transport` is used only
    after those checks.
    """

    def __init__(self, agent: str | None = None, **arguments: Any) -> None:
        own, of_transport = _divided(arguments)
        super().__init__(transport=PoliteTransport(agent, **of_transport), **own)


class AsyncPoliteClient(httpx.AsyncClient):
    """`PoliteClient` for async code. Waiting never blocks the event loop, and can be cancelled."""

    def __init__(self, agent: str | None = None, **arguments: Any) -> None:
        own, of_transport = _divided(arguments)
        super().__init__(transport=AsyncPoliteTransport(agent, **of_transport), **own)


def _divided(arguments: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    own = {name: value for name, value in arguments.items() if name in _OF_THE_CLIENT}
    of_transport = {name: value for name, value in arguments.items() if name not in _OF_THE_CLIENT}
    return own, of_transport


class _Wait:
    """A wait for a turn that a cancelled task can leave. A turn that nobody uses has to go back to the pacer."""

    def __init__(self, take_turn: Callable[[threading.Event], Turn | Refusal]) -> None:
        self._take_turn = take_turn
        self._is_given_up = threading.Event()
        self._lock = threading.Lock()
        self._turn: Turn | Refusal | None = None

    def run(self) -> Turn | Refusal:
        turn = self._take_turn(self._is_given_up)
        with self._lock:
            self._turn = turn
        if self._is_given_up.is_set():
            self.give_up()
        return turn

    def give_up(self) -> None:
        with self._lock:
            self._is_given_up.set()
            if isinstance(self._turn, Turn):
                self._turn.give_back()
            self._turn = None


async def _on_thread(call: Callable[[], T]) -> T:
    """With a limiter of its own: long waits must not use up the threads on which anyio resolves names."""
    return await anyio.to_thread.run_sync(call, abandon_on_cancel=True, limiter=anyio.CapacityLimiter(1))


def _url_of(request: httpx.Request) -> str:
    if request.url.scheme not in ("http", "https"):
        raise httpx.UnsupportedProtocol(msg("{url!r} is not a web address.", url=str(request.url)), request=request)
    target = request.extensions.get("target") or request.url.raw_path
    url = wire_url(str(request.url), target.decode("latin-1"))
    if url is None:
        raise httpx.InvalidURL(msg("{url!r} has no valid host.", url=str(request.url)))
    return url


def _take_body(exchange: Exchange, reply: _Reply, max_bytes: int) -> None:
    exchange.body = reply.decoded_start(max_bytes)
    exchange.truncated = not reply.is_whole or len(exchange.body) > max_bytes


def _take_head(exchange: Exchange, response: httpx.Response) -> None:
    exchange.status = response.status_code
    exchange.headers = [(name.decode("latin-1"), value.decode("latin-1")) for name, value in response.headers.raw]
