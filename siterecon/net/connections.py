"""Connections to one origin, which go only to vetted addresses and send the exact URL that was checked."""

import select
import socket
import threading
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import urlsplit

from siterecon.formats.urls import host_of, target_of
from siterecon.model.exchange import Exchange, Failure
from siterecon.model.messages import msg
from siterecon.net import tls
from siterecon.net.addresses import AddressGuard
from siterecon.net.deadline import seconds_left
from siterecon.net.dialing import dial
from siterecon.net.failures import ExchangeFailed
from siterecon.net.proxies import UNREACHABLE_STATUSES, Proxy, is_proxys_own

_DEFAULT_PORTS = {"http": 80, "https": 443, "whois": 43}
_LOOKUP_SECONDS = 3.0  # for a name that the proxy will resolve again
_MAX_IDLE_CONNECTIONS = 128


class Route:
    """The way to one origin: direct, through a tunnel, or to a proxy that is sent whole URLs (`forwarded`)."""

    def __init__(self, url: str, addresses: AddressGuard, proxy: Proxy | None) -> None:
        parts = urlsplit(url)
        self.host = host_of(url)
        self.port = parts.port or _DEFAULT_PORTS[parts.scheme]
        self.is_secure = parts.scheme == "https"
        self.forwarded = False
        self.certificate_expires_at: float | None = None  # of the latest connection
        self._fields = {"Host": parts.netloc}
        if proxy and not proxy.is_socks and parts.scheme == "http":
            self.forwarded = True
            self._fields |= proxy.login_headers()
        self._addresses = addresses
        self._proxy = proxy
        self._is_vetted = False
        self._has_answered = False

    def open(self) -> socket.socket:
        if not self.is_secure:
            return self._open_stream()
        try:
            connection = tls.secure(self._open_stream(), self.host)
        except tls.WeakKeyExchange:
            connection = tls.secure(self._open_stream(), self.host, tls.CIPHERS_WITHOUT_DHE)
        self.certificate_expires_at = tls.certificate_expiry(connection)
        return connection

    def request_head(self, method: str, url: str, headers: Iterable[tuple[str, str]]) -> bytes:
        """With the URL as it is. HTTP libraries quote it again, after robots.txt was asked about it."""
        target = url if self.forwarded else target_of(url)
        lines = [f"{method} {target} HTTP/1.1"]
        for name, value in (*self._fields.items(), *headers):
            lines.append(f"{name}: {value}")
        text = "".join(lines)
        if "\r" in text or "\n" in text:
            raise ExchangeFailed("protocol", msg("a header of the request holds a line break"))
        return "\r\n".join(lines).encode("latin-1") + b"\r\n\r\n"

    def check_author(self, reply: Exchange) -> None:
        """Raises if the reply is the proxy's, and not the site's."""
        if self._proxy is None or self._proxy.is_socks:
            return
        if is_proxys_own(reply):
            kind: Failure = "connection" if reply.status in UNREACHABLE_STATUSES else "proxy"
            raise ExchangeFailed(
                kind,
                msg(
                    "{proxy} answered {status} in place of {host}",
                    proxy=self._proxy,
                    status=reply.status,
                    host=self.host,
                ),
            )
        # Many proxies do not sign their refusals. `Via` marks a reply that was passed on.
        is_unsigned_refusal = reply.status == 403 and not reply.header("via")
        if is_unsigned_refusal and self.forwarded and not self._has_answered:
            raise ExchangeFailed(
                "proxy",
                msg("{proxy} answered 403, with no sign that it came from {host}", proxy=self._proxy, host=self.host),
            )
        self._has_answered = True

    def _open_stream(self) -> socket.socket:
        if self._proxy is None:
            connection = dial(self._addresses, self.host, self.port)
        elif self._proxy.resolves_names:
            connection = self._open_by_name(self._proxy)
        else:
            connection = self._open_by_address(self._proxy)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return connection

    def _open_by_name(self, proxy: Proxy) -> socket.socket:
        if not self._is_vetted:
            with suppress(OSError):  # often only the proxy can resolve outside names
                self._addresses.resolve(self.host, min(seconds_left(), _LOOKUP_SECONDS))
            self._is_vetted = True
        if self.forwarded:
            return proxy.connect()
        return proxy.tunnel(self.host, self.port)

    def _open_by_address(self, proxy: Proxy) -> socket.socket:
        *others, last = self._addresses.resolve(self.host, seconds_left())
        for address in others:
            with suppress(ExchangeFailed):
                return self._tunnel_to(proxy, address)
        return self._tunnel_to(proxy, last)

    def _tunnel_to(self, proxy: Proxy, address: str) -> socket.socket:
        connection = proxy.tunnel(address, self.port)
        self._addresses.remember(self.host, address)
        return connection


class IdleConnections:
    """Those that a site has left open after a reply, for the next request on the same route."""

    def __init__(self) -> None:
        self._kept: list[tuple[Route, socket.socket]] = []  # the oldest first
        self._lock = threading.Lock()

    def take(self, route: Route) -> socket.socket | None:
        connection = self._take_latest(route)
        while connection and _was_closed_by_site(connection):
            connection.close()
            connection = self._take_latest(route)
        return connection

    def keep(self, route: Route, connection: socket.socket) -> None:
        with self._lock:
            self._kept.append((route, connection))
            if len(self._kept) > _MAX_IDLE_CONNECTIONS:
                _, oldest = self._kept.pop(0)
                oldest.close()

    def close(self) -> None:
        with self._lock:
            for _, connection in self._kept:
                connection.close()
            self._kept.clear()

    def _take_latest(self, route: Route) -> socket.socket | None:
        with self._lock:
            for index in reversed(range(len(self._kept))):
                kept_for, connection = self._kept[index]
                if kept_for is route:
                    del self._kept[index]
                    return connection
        return None


def _was_closed_by_site(connection: socket.socket) -> bool:
    """An idle connection has nothing to read but its end."""
    if not hasattr(select, "poll"):  # Windows. Elsewhere `select` fails once a process has many files open
        readable, _, _ = select.select([connection], [], [], 0)
        return bool(readable)
    poller = select.poll()
    poller.register(connection, select.POLLIN)
    return bool(poller.poll(0))
