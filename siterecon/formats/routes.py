"""Routes: in an application, a fragment that starts with `/` or `!` names a page of its own."""

from functools import cached_property
from urllib.parse import unquote

from ada_url import join_url

from siterecon.formats.html import Page
from siterecon.formats.urls import MAX_URL_LENGTH
from siterecon.model.exchange import Exchange

_HOME_ROUTES = ("/", "!", "!/")


def without_route(url: str) -> str:
    """What goes on the wire."""
    return url.partition("#")[0]


class RenderedPage(Page):
    """Its links keep their routes."""

    def __init__(self, exchange: Exchange) -> None:
        super().__init__(exchange.url, exchange.body, exchange.header("content-type"))

    @cached_property
    def base(self) -> str:
        return without_route(super().base)

    def resolve(self, reference: str) -> str | None:
        address, _, fragment = reference.partition("#")
        url = super().resolve(address)
        route = fragment.partition("#")[0].strip()  # a route may have an anchor of its own
        is_route = route.startswith(("/", "!")) and route not in _HOME_ROUTES
        if url is None or not is_route:
            return url
        routed: str = join_url(url, f"#{route}")
        if self._names_own_heading(routed):
            return self.url
        return routed if len(routed) <= MAX_URL_LENGTH else None

    def _names_own_heading(self, url: str) -> bool:
        """Where the fragment is taken by the route, a query stands in for an anchor: `#/guide?id=install`."""
        route, _, query = url.rpartition("?")
        is_own_route = self.url in (route, route.removesuffix("#/"))
        _, _, anchor = query.partition("=")
        return is_own_route and unquote(anchor) in self._heading_ids

    @cached_property
    def _heading_ids(self) -> set[str | None]:
        return {heading.attr("id") or None for heading in self.tree.select("h1, h2, h3, h4, h5, h6")}

    @cached_property
    def _anchor_references(self) -> list[str | None]:
        return [element.attr("href") or None for element in self._anchor_elements]
