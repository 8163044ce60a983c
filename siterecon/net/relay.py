"""Requests of any method whose bodies stream in both directions, by the same routes as all others."""

import http.client
import io
import socket
import threading
import time
from collections.abc import Iterable
from contextlib import suppress

from siterecon.model.exchange import Exchange, Headers
from siterecon.net.addresses import ForbiddenAddress
from siterecon.net.connections import IdleConnections, Route
from siterecon.net.deadline import DeadlineReader, sending
from siterecon.net.failures import ExchangeFailed
from siterecon.net.responses import Response
from siterecon.net.transport import NetworkTransport

CALL_ERRORS = (OSError, http.client.HTTPException, ForbiddenAddress, ExchangeFailed)
PIECE_BYTES = 1 << 18


class StaleConnection(ConnectionError):
    """The site closed a kept connection just as it was used again."""


def shut_down(connection: socket.socket) -> None:
    """Wakes a thread that is blocked on `connection`, and leaves the closing to that thread."""
    # A duplicate, since `SSLSocket.shutdown` would take TLS away under the other thread.
    with suppress(OSError), socket.fromfd(connection.fileno(), socket.AF_INET, socket.SOCK_STREAM) as duplicate:
        duplicate.shutdown(socket.SHUT_RDWR)


class _UpgradeResponse(Response):
    """Takes 101 for the reply, and reads no further than its head."""

    def __init__(self, connection: socket.socket) -> None:
        super().__init__(connection)
        self.fp.close()
        self.fp = io.BufferedReader(DeadlineReader(connection), 1)

    def begin(self) -> None:
        self.status = 100
        while self.status < 200 and self.status != 101:
            self._read_status_line()
            self.fields = self._read_fields()
        self._find_end_of_body()
        self.will_close = True


class Call:
    """One request and its reply. `timeout_seconds` bounds each silence, and not the whole. `close` must follow."""

    def __init__(self, route: Route, idle: IdleConnections, timeout_seconds: float) -> None:
        self._route = route
        self._idle = idle
        self._timeout_seconds = timeout_seconds
        self._response: Response | None = None
        self._is_reusable = True
        self._is_aborted = False
        self._lock = threading.Lock()
        self.connection: socket.socket | None = None
        self.is_complete = False  # the whole reply has been read

    def send(self, exchange: Exchange, headers: Headers, body: Iterable[bytes]) -> None:
        """Sends the request that `exchange` names, and fills in the head of the reply."""
        self._start_clock()
        kept = self._idle.take(self._route)
        connection = kept or self._route.open()
        with self._lock:
            self.connection = connection
        self._check_is_wanted()
        self.wait_up_to(self._timeout_seconds)
        names = {name.lower() for name, _ in headers}
        if "transfer-encoding" in names:
            body = _in_chunks(body)
        try:
            self._write_request(connection, exchange, headers, body)
            response = self._read_head(connection, may_upgrade="upgrade" in names)
        except ConnectionError as error:
            self._check_is_wanted()
            if kept:
                raise StaleConnection from error
            raise
        exchange.status = response.status
        exchange.reason = response.reason
        exchange.headers = response.fields
        self.is_complete = exchange.method == "HEAD" or response.length == 0
        self._route.check_author(exchange)

    @property
    def has_length(self) -> bool:
        """Whether the reply's head has said where its body ends."""
        assert self._response
        return self._response.length is not None

    def wait_up_to(self, timeout_seconds: float) -> None:
        assert self.connection
        self._timeout_seconds = timeout_seconds
        if self.connection.gettimeout() != timeout_seconds:
            self.connection.settimeout(timeout_seconds)

    def read(self) -> bytes:
        """The next piece of the body as it was sent, but for its chunking. The last piece may be empty."""
        assert self._response
        self._start_clock()
        piece = self._response.read1(PIECE_BYTES)
        self._check_is_wanted()
        if not piece and self._response.length:
            raise http.client.IncompleteRead(b"")
        self.is_complete = not piece or self._response.length == 0
        return piece

    def abort(self) -> None:
        """From any thread."""
        with self._lock:
            self._is_aborted = True
            if self.connection:
                shut_down(self.connection)

    def close(self) -> None:
        with self._lock:
            connection = self.connection
            self.connection = None
        if self._response:
            self._response.close()
        if connection is None:
            return
        site_keeps_it = self._response is not None and not self._response.will_close
        if site_keeps_it and self.is_complete and self._is_reusable and not self._is_aborted:
            self._idle.keep(self._route, connection)
        else:
            connection.close()

    def _write_request(
        self, connection: socket.socket, exchange: Exchange, headers: Headers, body: Iterable[bytes]
    ) -> None:
        connection.sendall(self._route.request_head(exchange.method, exchange.url, headers))
        for piece in body:
            try:
                connection.sendall(piece)
            except OSError:  # a site that will not take an upload answers before its end
                self._is_reusable = False
                return

    def _read_head(self, connection: socket.socket, may_upgrade: bool) -> Response:
        self._start_clock()
        if may_upgrade:
            self._response = _UpgradeResponse(connection)
        else:
            self._response = Response(connection)
        self._response.begin()
        return self._response

    def _start_clock(self) -> None:
        sending.deadline = time.monotonic() + self._timeout_seconds

    def _check_is_wanted(self) -> None:
        if self._is_aborted:
            raise ConnectionAbortedError


class RelayingTransport(NetworkTransport):
    def only_named(self) -> "RelayingTransport":
        """Another transport, which reaches no private host but those that the user named."""
        return RelayingTransport(self._clock, self._addresses.only_named(), self._proxy)

    def new_call(self, url: str, timeout_seconds: float) -> Call:
        return Call(self._route_to(url), self._idle, timeout_seconds)


def _in_chunks(body: Iterable[bytes]) -> Iterable[bytes]:
    for piece in body:
        if piece:
            yield b"%x\r\n%b\r\n" % (len(piece), piece)
    yield b"0\r\n\r\n"
