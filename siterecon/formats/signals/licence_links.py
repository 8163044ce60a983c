"""`rel=license` in a `Link` header or a page. Only an RSL licence is machine-readable; the others are pointers."""

from msgspec import Struct

from siterecon.formats.html import Page
from siterecon.formats.link_header import header_links
from siterecon.formats.signals.reading import cite
from siterecon.model.exchange import Exchange, media_type_in
from siterecon.model.finding import Citation

RSL_TYPE = "application/rsl+xml"


class LicenceLink(Struct, frozen=True):
    url: str
    is_rsl: bool
    citation: Citation


def licence_links(exchange: Exchange, page: Page | None) -> list[LicenceLink]:
    links = []
    for link in header_links(exchange):
        if "license" in link.relations:
            citation = cite(exchange.url, f"Link: {link.text}")
            links.append(LicenceLink(link.url, _is_rsl(link.media_type), citation))
    if page:
        for url, attributes in page.related("license"):
            citation = cite(exchange.url, attributes["href"] or "")
            links.append(LicenceLink(url, _is_rsl(attributes.get("type")), citation))
    return links


def licence_anchors(page: Page) -> list[str]:
    references = [anchor.attr("href") for anchor in page.tree.select('a[rel~="license" i]')]
    urls = [page.resolve(reference) for reference in references if reference]
    return [url for url in urls if url]


def inline_licences(page: Page) -> list[str]:
    """The text of each RSL document in a script element."""
    return [script.text for script in page.tree.select("script") if _is_rsl(script.attr("type"))]


def _is_rsl(media_type: str | None) -> bool:
    return media_type_in(media_type or "") == RSL_TYPE
