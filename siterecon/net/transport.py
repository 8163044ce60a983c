"""One request on the wire: no rules, no redirects and no retries."""

import http.client
import math
import socket
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Protocol
from urllib.parse import unquote, urlsplit

from msgspec import Struct
from msgspec.structs import asdict, replace

from siterecon.formats.html import HTML_TYPES
from siterecon.formats.urls import origin_of
from siterecon.model.exchange import REDIRECT_STATUSES, Exchange, LargeBody, Role, StreamedExchange
from siterecon.model.messages import msg
from siterecon.net.addresses import AddressGuard, ForbiddenAddress
from siterecon.net.clock import Clock
from siterecon.net.compression import CutShort, TooLarge, decode, decoded_pieces
from siterecon.net.connections import IdleConnections, Route
from siterecon.net.deadline import DeadlineReader, apply_deadline, follow_progress, sending
from siterecon.net.failures import DamagedCompression, ExchangeFailed, explain
from siterecon.net.proxies import proxy_for
from siterecon.net.responses import Response
from siterecon.net.spilling import spill
from siterecon.net.spool import Spool

MAX_PAGE_BYTES = 20 << 20
NO_PROXY = ""  # as opposed to None, which leaves it to the environment

_NETWORK_ERRORS = (OSError, http.client.HTTPException, DamagedCompression, ForbiddenAddress, ExchangeFailed)
_MAX_ROUTES = 1024
_MAX_WAITING_BYTES = 2 << 20  # many replies can be waiting for a crawl at once, so larger files do that on disk
_TIMEOUTS_FOR_UNSTATED_LENGTH = 20  # it may be a live stream, which never ends
_TOLD_BY_THE_HEAD = REDIRECT_STATUSES | {429, 503}  # a move or a pause holds, whatever became of the body


class Downloads(Struct, frozen=True):
    """Puts a large file that is not HTML on disk, where it may exceed a request's `max_bytes`.

    A steady reply may also exceed its timeout.
    """

    folder: Path
    max_bytes: int


class Request(Struct, kw_only=True):
    url: str  # canonical, or whois://host:port/query
    headers: dict[str, str] = {}
    role: Role = Role.FILE
    form: bytes | None = None  # makes it a POST
    retry: bool = True
    timeout_seconds: float = 30.0
    max_bytes: int = MAX_PAGE_BYTES
    downloads: Downloads | None = None
    spills: Callable[[bytes], bool] | None = None  # True for the start of a large body that should stay on disk
    wants_type: Callable[[str], bool] | None = None  # False for a Content-Type whose body is not worth downloading


class Transport(Protocol):
    def send(self, request: Request) -> Exchange | None:
        """Never raises for what the network does. None means that a recording lacks the request."""

    def close(self) -> None: ...


class NetworkTransport:
    """Chooses the route once for each origin, and uses its connections again."""

    def __init__(self, clock: Clock, addresses: AddressGuard, proxy: str | None = None) -> None:
        self._clock = clock
        self._addresses = addresses
        self._proxy = proxy
        self._routes: dict[str, Route] = {}
        self._idle = IdleConnections()
        self._lock = threading.Lock()

    def send(self, request: Request) -> Exchange:
        method = "GET" if request.form is None else "POST"
        exchange = Exchange(url=request.url, method=method, started_at=self._clock.now())
        began = self._clock.monotonic()
        sending.deadline = time.monotonic() + request.timeout_seconds
        sending.patience_seconds = 0.0
        try:
            if request.url.startswith("whois:"):
                self._whois(request, exchange)
            else:
                exchange = self._http(request, exchange)
        except _NETWORK_ERRORS as error:
            exchange.status = None
            exchange.failure, exchange.error = explain(error, request.url, request.timeout_seconds)
        exchange.elapsed_seconds = self._clock.monotonic() - began
        return exchange

    def close(self) -> None:
        self._idle.close()

    def _whois(self, request: Request, exchange: Exchange) -> None:
        # No variable names a proxy for WHOIS, and going direct would show the address that the user hides.
        proxy = proxy_for(request.url.replace("whois:", "https:", 1), self._proxy)
        words = unquote(urlsplit(request.url).path[1:]).split()
        with Route(request.url, self._addresses, proxy).open() as connection:
            connection.sendall(" ".join(words).encode() + b"\r\n")
            with DeadlineReader(connection) as reply:
                exchange.body = _read_record(reply, request.max_bytes)
        exchange.status = 200

    def _http(self, request: Request, exchange: Exchange) -> Exchange:
        route = self._route_to(request.url)
        connection = self._idle.take(route) or _connect(route)
        exchange.certificate_expires_at = route.certificate_expires_at
        is_reusable = False
        try:
            _write_request(connection, route, exchange.method, request)
            response = Response(connection)
            response.begin()
            exchange.status = response.status
            exchange.reason = response.reason
            exchange.headers = response.fields
            route.check_author(exchange)
            exchange = _with_body(exchange, response, request)
            # What is left of a body would be taken for the next reply.
            is_reusable = response.isclosed() and not response.will_close
            return exchange
        finally:
            if is_reusable:
                self._idle.keep(route, connection)
            else:
                connection.close()

    def _route_to(self, url: str) -> Route:
        origin = origin_of(url)
        with self._lock:
            route = self._routes.pop(origin, None)
            if route is None:
                root = origin + "/"
                route = Route(root, self._addresses, proxy_for(root, self._proxy))
            self._routes[origin] = route  # the latest goes last
            if len(self._routes) > _MAX_ROUTES:
                del self._routes[next(iter(self._routes))]
            return route


def _connect(route: Route) -> socket.socket:
    try:
        return route.open()
    except (ConnectionResetError, BrokenPipeError) as error:
        raise ExchangeFailed("connection", msg("{host} closed the connection at once", host=route.host)) from error


def _write_request(connection: socket.socket, route: Route, method: str, request: Request) -> None:
    headers = list(request.headers.items())
    if request.form is not None:
        headers.append(("Content-Length", str(len(request.form))))
    head = route.request_head(method, request.url, headers)
    apply_deadline(connection)
    with suppress(BrokenPipeError, ConnectionResetError):  # a site may answer before it has read a form
        connection.sendall(head + (request.form or b""))


def _with_body(exchange: Exchange, response: Response, request: Request) -> Exchange:
    if exchange.ok and request.wants_type and not request.wants_type(exchange.media_type):
        exchange.truncated = True
    elif exchange.ok and request.downloads:
        return _download(response, exchange, request, request.downloads)
    elif exchange.ok and request.spills:
        return _spilled(response, exchange, request.max_bytes, request.spills)
    else:
        _set_body(exchange, _read_capped(response, request.max_bytes), request.max_bytes)
    return exchange


def decompressed(body: bytes, coding: str, max_bytes: int) -> bytes:
    """With its Content-Encoding undone: all that is there, or a little more than `max_bytes` of it."""
    return decode(body, coding, max_bytes).body


def in_memory(exchange: Exchange, max_bytes: int) -> Exchange:
    """With its body read back from disk, unless that is larger than `max_bytes`."""
    if not isinstance(exchange, StreamedExchange) or exchange.content.size > max_bytes:
        return exchange
    loaded = exchange.head()
    loaded.body = b"".join(exchange.pieces())
    if exchange.encoded:
        loaded.encoded_body = b"".join(exchange.encoded.pieces())
    return loaded


def _read_record(reply: DeadlineReader, max_bytes: int) -> bytes:
    """Some WHOIS servers end a record with a reset. One that comes in the middle of a line is still a failure."""
    record = bytearray()
    try:
        while len(record) < max_bytes:
            piece = reply.read(1 << 16)
            if not piece:
                break
            record += piece
    except ConnectionResetError:
        if not record.endswith(b"\n"):
            raise
    return bytes(record[:max_bytes])


def _download(response: Response, exchange: Exchange, request: Request, downloads: Downloads) -> Exchange:
    length = response.length
    is_page = exchange.media_type in HTML_TYPES
    if length is not None:
        follow_progress(request.timeout_seconds, math.inf)
    elif not is_page:
        follow_progress(request.timeout_seconds, _TIMEOUTS_FOR_UNSTATED_LENGTH * request.timeout_seconds)

    room = request.max_bytes if is_page else min(request.max_bytes, _MAX_WAITING_BYTES)
    if is_page or (length is not None and length <= room):
        body = _read_capped(response, room)
        _set_body(exchange, body, room)
        if is_page or not exchange.truncated:
            return exchange
        return _on_disk(exchange, [body], downloads)  # it is large once it is decompressed
    if length is not None and length > downloads.max_bytes:
        return replace(exchange, truncated=True)
    streamed = _on_disk(exchange, response.pieces(), downloads)
    return in_memory(streamed, room)


def _on_disk(head: Exchange, pieces: Iterable[bytes], downloads: Downloads) -> Exchange:
    """Nothing is kept of a file past the limit."""
    empty = replace(head, body=b"", encoded_body=None, truncated=False)
    spool = Spool.open(downloads.folder)
    for piece in pieces:
        spool.write(piece)
        if spool.size > downloads.max_bytes:
            return replace(empty, truncated=True)
    sent = LargeBody.measured(spool.pieces)
    coding = head.header("content-encoding")
    if not (coding and sent.size):
        return StreamedExchange(**asdict(empty), content=sent)

    def decoded() -> Iterator[bytes]:
        return decoded_pieces(spool.pieces(), coding, downloads.max_bytes)

    try:
        return StreamedExchange(**asdict(empty), content=LargeBody.measured(decoded), encoded=sent)
    except TooLarge:
        return replace(empty, truncated=True)
    except CutShort:
        raise _cut_short() from None


def _spilled(response: Response, exchange: Exchange, max_bytes: int, spills: Callable[[bytes], bool]) -> Exchange:
    try:
        outcome = spill(exchange, response.pieces(), max_bytes, spills)
    except CutShort:
        raise _cut_short() from None
    if isinstance(outcome, Exchange):
        return outcome
    _set_body(exchange, outcome, max_bytes)
    return exchange


def _cut_short() -> ExchangeFailed:
    return ExchangeFailed("connection", msg("the compressed reply was cut short"))


def _set_body(exchange: Exchange, body: bytes, max_bytes: int) -> None:
    truncated = len(body) > max_bytes
    coding = exchange.header("content-encoding")
    if body and coding:
        decoded = decode(body, coding, max_bytes)
        truncated = truncated or len(decoded.body) > max_bytes
        if not (decoded.whole or truncated or exchange.status in _TOLD_BY_THE_HEAD):
            raise _cut_short()
        exchange.encoded_body = body
        body = decoded.body
        truncated = truncated or not decoded.whole
    exchange.body = body[:max_bytes]
    exchange.truncated = truncated


def _read_capped(response: Response, max_bytes: int) -> bytes:
    """All of the body as it was sent, or a little more than `max_bytes` of it."""
    if response.length is not None and response.length <= max_bytes:
        return response.read()
    chunks = []
    size = 0
    for chunk in response.pieces():
        chunks.append(chunk)
        size += len(chunk)
        if size > max_bytes:
            break
    return b"".join(chunks)
