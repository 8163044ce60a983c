"""What the integrations share. They send for themselves, robots.txt included, and a `Client` says whether and when."""

import threading
import time
from collections.abc import Callable, Mapping, MutableMapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from msgspec.structs import replace

from siterecon.config.loading import load_options
from siterecon.config.options import VisitOptions
from siterecon.formats.html import Page
from siterecon.formats.never_contact import never_contact_refusal
from siterecon.formats.urls import canonical, host_of, origin_of
from siterecon.integrations.steering import LOOKUP_SECONDS, Steering
from siterecon.model.errors import InputError
from siterecon.model.exchange import Exchange, Refusal
from siterecon.model.messages import msg
from siterecon.model.plan import DEFAULT_DELAY_SECONDS, MAX_DELAY_SECONDS
from siterecon.model.purpose import Purpose
from siterecon.net.addresses import ForbiddenAddress
from siterecon.net.client import PATIENCE_SECONDS, Client, Limits
from siterecon.net.network import Network
from siterecon.net.pacing import HostPacer, Pace
from siterecon.net.transport import Request
from siterecon.signing.http import SIGNATURE_FIELDS, load_signer
from siterecon.storage.files import PathLike

_LOGIN_FIELDS = ("Authorization", "Cookie")


class _LentTransport:
    """The scraper's own way to the site, with its proxy and certificates."""

    def __init__(self, send: Callable[[Request], Exchange], network: Network) -> None:
        self._send = send
        self._network = network
        self._of_thread = threading.local()

    def work_for(self, url: str) -> None:
        """This thread's next requests are for the sake of `url`, which the scraper chose."""
        self._of_thread.url = url

    def send(self, request: Request) -> Exchange:
        try:
            self._check_address(request.url, self._of_thread.url)
        except ForbiddenAddress as error:
            now = self._network.pacers.clock.now()
            return Exchange(url=request.url, started_at=now, failure="address", error=str(error))
        return self._send(request)

    def _check_address(self, url: str, chosen: str) -> None:
        """Our own request is for another host only where the site's redirect or licence has named one."""
        if host_of(url) == host_of(chosen):
            return
        guard = self._network.guard(chosen)
        with suppress(OSError, ForbiddenAddress):  # only to learn whether the site itself is private
            guard.resolve(host_of(chosen), LOOKUP_SECONDS)
        with suppress(OSError):  # often only the scraper's proxy can resolve outside names
            guard.resolve(host_of(url), LOOKUP_SECONDS)

    def close(self) -> None:
        """Its connections are the scraper's to close."""


class Turn:
    """Leave to send one request. `end` must follow, once `exchange` holds the reply or the request has failed."""

    def __init__(self, client: Client, pacer: HostPacer, url: str) -> None:
        self._client = client
        self._pacer = pacer
        self._began = client.clock.monotonic()
        self.exchange = Exchange(url=url, started_at=client.clock.now())

    @property
    def is_spaced_by_site(self) -> bool:
        return self._pacer.gap_seconds(Pace(0)) > 0

    def __enter__(self) -> None:
        """For a caller that sends and reads in one block."""

    def __exit__(self, *error: object) -> None:
        self.end()

    def give_back(self) -> None:
        """In place of `end`, if nothing was sent."""
        self._pacer.end(None)

    def pause_again(self) -> None:
        """For a reply that was still coming when the turn ended, since the pause counts from its end."""
        self._pacer.pause(self._pacer.gap_seconds(self._client.limits.pace))

    def end(self) -> None:
        exchange = self.exchange
        exchange.elapsed_seconds = exchange.elapsed_seconds or self._client.clock.monotonic() - self._began
        try:
            self._client.heed_wall(exchange.url, exchange)
        finally:
            self._pacer.end(exchange)


class Enforcer:
    """`fetch_file` sends our own requests, for robots.txt and the signal files, by the scraper's way.

    `given` are fields of `VisitOptions`, and siterecon.toml supplies the rest.
    """

    def __init__(
        self, fetch_file: Callable[[Request], Exchange], given: dict[str, Any], limits: Limits, network: Network
    ) -> None:
        options = load_options(VisitOptions, given)
        signer = load_signer(options.signing)
        sites = [site.url for site in options.settings.sites]
        visitors = [options.visitor(url) for url in [None, *sites]]
        for visitor in visitors:
            visitor.identity.check_is_own()
        limits = _checked(limits)
        self._options = options
        self._transport = _LentTransport(fetch_file, network)
        self.steering = Steering(network.guard(None), sites)
        self.judges_replies = any(visitor.purpose is not Purpose.GENERAL for visitor in visitors)
        default, *of_sites = visitors
        self.client = Client(self._transport, network.pacers, default, limits, signer=signer)
        self._clients = {(default.identity, default.purpose): self.client}
        for visitor in of_sites:
            client = Client(self._transport, network.pacers, visitor, limits, signer=signer)
            self._clients.setdefault((visitor.identity, visitor.purpose), client.until(self.client.stop))

    def take_turn(self, url: str, stop: threading.Event | None = None) -> Turn | Refusal:
        """Blocks until `url`, as `wire_url` gives it, may be sent, or until `stop` is set."""
        self._transport.work_for(url)
        client = self._client_for(url)
        waiting = client.until(stop or client.stop)
        outcome = self._refusal_unasked(url, client) or waiting.refusal_as_served(url) or waiting.take_turn(url)
        if isinstance(outcome, Refusal):
            return outcome
        return Turn(client, outcome, url)

    def withheld(self, exchange: Exchange) -> Refusal | None:
        """Why the scraper may not have a reply. Call it after the turn has ended, since it may fetch a licence."""
        if not (self.judges_replies and exchange.ok):
            return None
        self._transport.work_for(exchange.url)
        return self._client_for(exchange.url).withheld(exchange, Page.of(exchange))

    def identify(self, headers: MutableMapping[str, Any], method: str, url: str) -> None:
        """Name the agent in a request's headers, and sign it. Call it once the turn has begun."""
        if self.client.signer and "Signature-Agent" in headers:  # copied from the hop before, or the try before
            for name in SIGNATURE_FIELDS:
                headers.pop(name, None)
        claimed = headers.get("User-Agent") or ""
        if isinstance(claimed, bytes):
            claimed = claimed.decode("latin-1")
        if claimed == self.client.identity.user_agent:  # a session's default, and this site may have its own agent
            claimed = ""
        for name, value in self._client_for(url).identity_headers(url, claimed, method).items():
            headers[name] = value

    def _refusal_unasked(self, url: str, client: Client) -> Refusal | None:
        """For a host that is not even asked for its robots.txt. One never to contact is not looked up either."""
        return never_contact_refusal(client.visitor.never_contact, url) or self.steering.refusal(url)

    def _client_for(self, url: str) -> Client:
        """With the agent and the purpose of the site's table in siterecon.toml."""
        if len(self._clients) == 1:
            return self.client
        visitor = self._options.visitor(url)
        return self._clients[visitor.identity, visitor.purpose]


class Polite:
    """The arguments and the set-up of `PoliteSession` and of the httpx transports."""

    def __init__(
        self,
        agent: str | None = None,
        *,
        contact: str | None = None,
        purpose: str | None = None,
        delay: float = DEFAULT_DELAY_SECONDS,
        concurrency: int = 1,
        patience: float = PATIENCE_SECONDS,
        config: PathLike | None = None,
        network: Network | None = None,
        **connection: Any,
    ) -> None:
        """`delay` and `concurrency` are your own pace, and never loosen the site's.

        A wait longer than `patience` seconds raises `RequestRefused`. `config` holds the grants, and the defaults for
        `agent`, `contact` and `purpose`. `connection` is for httpx alone.
        """
        given = {"agent": agent, "contact": contact, "purpose": purpose, "config": config}
        limits = Limits(Pace(delay, concurrency), patience_seconds=patience)
        self._enforcer = Enforcer(self._fetch_file, given, limits, network or Network())
        self._connect(connection)

    def _connect(self, connection: dict[str, Any]) -> None:
        raise NotImplementedError

    def _fetch_file(self, wanted: Request) -> Exchange:
        raise NotImplementedError


def _checked(limits: Limits) -> Limits:
    """The user's own delay is always waited for, however little patience was asked for."""
    delay_seconds = limits.pace.delay_seconds
    is_valid_pace = 0 <= delay_seconds <= MAX_DELAY_SECONDS and limits.pace.concurrency >= 1
    if not (is_valid_pace and limits.patience_seconds >= 0):
        raise InputError(msg("The delay and the patience must be 0 or more seconds, and the concurrency 1 or more."))
    return replace(limits, patience_seconds=max(limits.patience_seconds, delay_seconds))


def login_for(wanted: Request, waiting_url: str, waiting_headers: Mapping[str, Any]) -> dict[str, Any]:
    """The fields that our own request borrows. A site behind a login has its robots.txt behind that login too."""
    if origin_of(wanted.url) != origin_of(waiting_url):
        return {}
    return {name: waiting_headers[name] for name in _LOGIN_FIELDS if name in waiting_headers}


def check_deadline(began: float, wanted: Request) -> None:
    """A library's own timeout starts again with every byte, so a dripping reply would never end."""
    if time.monotonic() - began >= wanted.timeout_seconds:
        raise TimeoutError(msg("no complete reply within {seconds:.3g} s", seconds=wanted.timeout_seconds))


def fail(exchange: Exchange, error: BaseException) -> Exchange:
    exchange.failure = "connection"
    exchange.error = msg("the request failed ({name}: {error})", name=type(error).__name__, error=error)
    return exchange


def refusal_text(refusal: Refusal) -> str:
    if refusal.reason == "reserved":
        return msg(
            "{url} is withheld, since the site reserves the purpose: {detail}.", url=refusal.url, detail=refusal.detail
        )
    return msg("{url} was not requested: {detail}.", url=refusal.url, detail=refusal.detail)


def wire_url(url: str, target: str | None = None) -> str | None:
    """The canonical origin, and the path and query exactly as they will be sent. None if `url` has no valid origin."""
    parts = urlsplit(url)
    root = canonical(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}/")
    if root is None:
        return None
    if not target:
        target = parts.path or "/"
        if parts.query:
            target += f"?{parts.query}"
    return origin_of(root) + target
