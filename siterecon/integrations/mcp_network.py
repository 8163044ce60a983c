"""A network for URLs that an assistant chose. Unlike a URL on the command line, such a URL opens no private address."""

from collections.abc import Iterable

from siterecon.formats.urls import same_site
from siterecon.model.exchange import Exchange
from siterecon.net.network import Network
from siterecon.net.transport import Request, Transport


class AssistantNetwork(Network):
    """`configured` are the URLs of the `[[site]]` tables. Each may be private, on its own port and when asked for."""

    def __init__(self, configured: list[str]) -> None:
        super().__init__()
        self._configured = configured

    def transport(self, site: str | None, named: Iterable[str] = (), proxy: str | None = None) -> Transport:
        public = super().transport(None, (), proxy)
        if site and self._is_configured(site):
            return _SiteOrPublic(site, super().transport(None, [site], proxy), public)
        return public

    def _is_configured(self, site: str) -> bool:
        return any(same_site(site, url) for url in self._configured)


class _SiteOrPublic:
    def __init__(self, site: str, to_site: Transport, public: Transport) -> None:
        self._site = site
        self._to_site = to_site
        self._public = public

    def send(self, request: Request) -> Exchange | None:
        if same_site(request.url, self._site):
            return self._to_site.send(request)
        return self._public.send(request)

    def close(self) -> None:
        self._to_site.close()
        self._public.close()
