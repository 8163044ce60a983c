"""A stored reply as the mirror holds it."""

import re
from collections.abc import Callable
from functools import cached_property

from siterecon.crawler.file_layout import type_of
from siterecon.formats.css import decode_stylesheet
from siterecon.formats.decoding import decode_markup
from siterecon.formats.html import HTML_TYPES, Page
from siterecon.formats.urls import resolve
from siterecon.mirror.markup import BASE_TAG, Place, rewrite_html, rewrite_script, rewrite_styles
from siterecon.mirror.svg import rewrite_svg
from siterecon.model.crawl import PageRecord
from siterecon.model.exchange import Exchange

# Given a canonical URL and whether it is an asset, the reference to write.
Locate = Callable[[str, bool], str]

SVG = "image/svg+xml"

_FRAME = re.compile("<i?frame", re.IGNORECASE | re.ASCII)
_FILE_URL = re.compile(r"\s*file:", re.IGNORECASE)


def assets_of(record: PageRecord, exchange: Exchange, page: Page | None) -> list[str]:
    found: dict[str, None] = {}

    def note(url: str, is_asset: bool) -> str:
        found[url] = None
        return url

    _rewritten(record, exchange, page, note, with_links=False)
    return list(found)


def frames_of(page: Page, scope: str) -> list[str]:
    """Those that the crawl would not reach as links: the ones outside its scope, and those that a script loads late."""
    if not _FRAME.search(page.source):
        return []
    frames = page.tree.select("frame, iframe")
    references = [frame.attr(name) for frame in frames for name in ("src", "data-src")]
    urls = [page.resolve(reference) for reference in references if reference]
    return [url for url in urls if url and not _is_reached_as_link(url, page, scope)]


def _is_reached_as_link(url: str, page: Page, scope: str) -> bool:
    return url.startswith(scope) and url in page.links


def local_copy(record: PageRecord, exchange: Exchange, locate: Locate) -> bytes:
    """A file has no header to name its encoding, so text becomes UTF-8 with the mark that outranks all declarations."""
    text = _rewritten(record, exchange, None, locate, with_links=True)
    if text is None:
        return exchange.body
    return text.encode("utf-8" if text.isascii() else "utf-8-sig", "replace")


def _rewritten(
    record: PageRecord, exchange: Exchange, page: Page | None, locate: Locate, with_links: bool
) -> str | None:
    """None for a reply that keeps its bytes."""

    def swap(reference: str, is_asset: bool) -> str | None:
        is_wanted = is_asset or with_links
        if not is_wanted or reference.startswith("data:"):
            return None
        if not reference and _is_own_base(page):  # such as `#top`
            return None
        url = page.resolve(reference) if page else resolve(exchange.url, reference, encoding)
        if url:
            return locate(url, is_asset)
        # A browser keeps a site from the reader's own files, but would not keep a local copy from them.
        return "about:blank" if _FILE_URL.match(reference) else None

    if exchange.is_rendered:
        from siterecon.mirror.rendered import with_route, without_scripts

        page = without_scripts(exchange)
        return rewrite_html(page.source, lambda *found: with_route(swap(*found)), Place(page.base), with_links)
    media_type = type_of(record)
    content_type = exchange.header("content-type")
    if media_type in HTML_TYPES:
        page = page or _MirroredPage(record.url, exchange.body, content_type)
        return rewrite_html(page.source, swap, Place(page.base), with_links)
    if media_type == "text/css":
        encoding, source = decode_stylesheet(record.url, exchange.body, content_type)
        return rewrite_styles(source, swap)
    if media_type == "text/javascript":
        encoding, source = decode_markup(content_type, exchange.body, url=record.url)
        return rewrite_script(source, swap)
    if media_type == SVG:
        encoding, source = decode_markup(content_type, exchange.body, url=record.url)
        return rewrite_svg(source, swap, exchange.url)
    return None


def _is_own_base(page: Page | None) -> bool:
    return page is None or page.base == page.url


class _MirroredPage(Page):
    @cached_property
    def base(self) -> str:
        """The mirror needs the tree only to find a base element, which few pages have."""
        return super().base if BASE_TAG.search(self.source) else self.url
