"""The clients of a run: one for each agent and purpose that siterecon.toml gives its sites."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager

from msgspec.structs import replace

from siterecon.formats.urls import origin_of
from siterecon.model.exchange import Exchange
from siterecon.model.identity import Visitor
from siterecon.model.plan import DEFAULT_DELAY_SECONDS
from siterecon.net.client import PATIENCE_SECONDS, Client, Limits
from siterecon.net.network import Network, www_twin
from siterecon.net.pacing import Pace, Pacers
from siterecon.net.proxies import proxy_for
from siterecon.net.transport import Transport
from siterecon.proxy.options import RunOptions
from siterecon.signing.http import load_signer

SILENCE_SECONDS = 60.0

OnExchange = Callable[[Exchange], None]


class Clients:
    """Safe to share between threads."""

    def __init__(self, options: RunOptions, transport: Transport, pacers: Pacers, on_exchange: OnExchange) -> None:
        self._options = options
        self._transport = transport
        self._pacers = pacers
        self._signer = load_signer(options.signing)
        self._on_exchange = on_exchange
        self._by_visitor: dict[tuple[object, ...], Client] = {}
        self._by_origin: dict[str, Client] = {}
        delay_seconds = DEFAULT_DELAY_SECONDS if options.delay is None else options.delay
        self._limits = Limits(
            Pace(delay_seconds, options.concurrency or 1),
            timeout_seconds=options.timeout or SILENCE_SECONDS,
            patience_seconds=math.inf if options.wait else max(PATIENCE_SECONDS, delay_seconds),
        )

    def for_url(self, url: str) -> Client:
        """It may read the site's robots.txt, since a delay stated there takes the place of our default."""
        origin = origin_of(url)
        if origin not in self._by_origin:
            self._by_origin[origin] = self._client_of(self._options.visitor(url))
        client = self._by_origin[origin]
        if self._options.delay is None and client.permission(url).stated_delay:
            return client.under(replace(self._limits, pace=Pace(0.0)))
        return client

    def _client_of(self, visitor: Visitor) -> Client:
        client = Client(
            self._transport, self._pacers, visitor, self._limits, signer=self._signer, on_exchange=self._on_exchange
        )
        return self._by_visitor.setdefault((visitor.identity, visitor.purpose), client)


@contextmanager
def open_clients(
    options: RunOptions,
    network: Network | None = None,
    named: Iterable[str] = (),
    on_exchange: OnExchange = lambda exchange: None,
) -> Iterator[Clients]:
    """The sites in siterecon.toml, and the URLs in `named`, may be at private addresses."""
    sites = [*named, *(site.url for site in options.settings.sites)]
    for site in [None, *sites]:
        options.visitor(site).identity.check_is_own()
    for url in ("http://example.com/", "https://example.com/"):
        proxy_for(url, options.proxy)  # a wrong address is reported before the command starts
    network = network or Network()
    twins = filter(None, map(www_twin, sites))
    with closing(network.transport(None, [*sites, *twins], options.proxy)) as transport:
        yield Clients(options, transport, network.pacers, on_exchange)
