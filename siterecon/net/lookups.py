"""RDAP and WHOIS requests: paced and recorded like any other, but robots.txt does not govern them."""

import hashlib
import threading
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import msgspec
import platformdirs

from siterecon.formats.never_contact import never_contact_refusal
from siterecon.formats.urls import site_of
from siterecon.model.exchange import Exchange, Fetch, Refusal
from siterecon.model.identity import Identity
from siterecon.model.messages import msg
from siterecon.net.pacing import Pace, Pacers
from siterecon.net.redirects import follow_redirects
from siterecon.net.transport import Request, Transport

PACE = Pace(1.0)
DEADLINE_SECONDS = 20.0  # for all of one site's look-ups, not counting the wait for a turn

_TIMEOUT_SECONDS = 8.0
_REST_SECONDS = 120.0  # after a time-out, or every site of a list would queue up for its own
_MAX_BYTES = 2 << 20
_filling_cache = threading.Lock()  # so that a thousand audits download a file once


def user_cache_folder() -> Path:
    return platformdirs.user_cache_path("siterecon", appauthor=False)


class Lookups:
    def __init__(
        self,
        transport: Transport,
        pacers: Pacers,
        identity: Identity,
        cache: Path | None = None,
        never_contact: tuple[str, ...] = (),
    ) -> None:
        self.exchanges: list[Exchange] = []
        self.stop = threading.Event()
        self._transport = transport
        self._pacers = pacers
        self._user_agent = identity.user_agent
        self._cache = cache
        self._never_contact = never_contact
        self._spent_seconds = 0.0

    def get(self, url: str, why: str, headers: dict[str, str] | None = None, cache_seconds: float = 0) -> Fetch:
        """With `cache_seconds`, a JSON reply is kept on disk for that long and shared by later audits."""
        if not (cache_seconds and self._cache):
            return follow_redirects(url, lambda hop: self._send(hop, why, headers or {}), 5)
        digest = hashlib.sha256(url.encode()).hexdigest()
        path = self._cache / f"{digest[:32]}.v1.msgpack"
        with _filling_cache:
            with suppress(OSError, msgspec.DecodeError):
                hops = msgspec.msgpack.decode(path.read_bytes(), type=list[Exchange])
                age_seconds = self._pacers.clock.now() - hops[-1].started_at
                if 0 <= age_seconds < cache_seconds:
                    self.exchanges += hops  # a replay needs them too
                    return Fetch(hops)
            fetch = self.get(url, why, headers)
            if fetch.found and fetch.found.body.lstrip().startswith(b"{"):  # not a captive portal's page
                with suppress(OSError):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(msgspec.msgpack.encode(fetch.hops))
            return fetch

    def whois(self, host: str, port: int, query: str, why: str) -> Exchange:
        """The reply is the exchange's body, with status 200. Without one, the status is None."""
        if ":" in host and not host.startswith("["):  # an IPv6 address
            host = f"[{host}]"
        url = f"whois://{host}:{port}/{quote(query)}"
        outcome = self._send(url, why, {})
        if isinstance(outcome, Refusal):
            return Exchange(url=url, failure="timeout", error=outcome.detail, why=why)
        return outcome

    def close(self) -> None:
        self.stop.set()
        self._transport.close()

    def _send(self, url: str, why: str, headers: dict[str, str]) -> Exchange | Refusal:
        refusal = never_contact_refusal(self._never_contact, url)
        if refusal:
            return refusal
        left = DEADLINE_SECONDS - self._spent_seconds
        if url.startswith("whois:"):
            pacer = self._pacers.for_host(f"whois:{site_of(url)}")
        else:
            pacer = self._pacers.for_host(site_of(url))
            headers = {"User-Agent": self._user_agent} | headers
        if left <= 0:
            return Refusal(url, "budget", msg("the time for look-ups was spent"))
        if pacer.begin(PACE, self.stop, left):
            return Refusal(url, "wait", msg("the server has asked for a pause, or has just timed out"))
        exchange = None
        try:
            request = Request(
                url=url, headers=headers, timeout_seconds=min(left, _TIMEOUT_SECONDS), max_bytes=_MAX_BYTES
            )
            exchange = self._transport.send(request)
            if exchange and exchange.failure == "timeout":
                pacer.pause(_REST_SECONDS)
        finally:
            pacer.end(exchange)
        if exchange is None:
            return Refusal(url, "evidence", msg("the saved evidence does not hold it"))
        exchange.why = why
        exchange.request_headers = list(headers.items())
        self._spent_seconds += exchange.elapsed_seconds
        self.exchanges.append(exchange)
        return exchange
