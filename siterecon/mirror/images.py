"""The images that pages show, for a crawl with --media and no mirror."""

from turbohtml import Element

from siterecon.crawler.file_layout import type_of
from siterecon.crawler.outputs import Output
from siterecon.crawler.store import Store
from siterecon.formats.html import HTML_TYPES, Page
from siterecon.mirror.markup import LAZY_SOURCES, source_set_urls
from siterecon.model.crawl import PageRecord
from siterecon.model.exchange import Exchange

_SOURCES = ("src", "poster", *LAZY_SOURCES)


class PageMedia(Output):
    def __init__(self, store: Store) -> None:
        self._store = store

    def assets_of(self, record: PageRecord, exchange: Exchange, page: Page | None) -> list[str]:
        # A page that answers for a missing image has images that are missing too, without end.
        if page is None or self._store.pages.is_asset(record.url):
            return []
        return media_of(page)

    def stored_assets(self) -> list[tuple[PageRecord, list[str]]]:
        stored = self._store.pages.kept(lambda record: type_of(record) in HTML_TYPES)
        return [(record, self.assets_of(record, exchange, Page.of(exchange))) for record, exchange in stored]


def media_of(page: Page) -> list[str]:
    urls = []
    for element in page.tree.select("img, video, audio, video > source, audio > source"):
        urls += [page.resolve(reference) for reference in _references_of(element)]
    return [url for url in dict.fromkeys(urls) if url]


def _references_of(element: Element) -> list[str]:
    """Of an image that comes in several sizes, only `src` is taken, or without one the last of its `srcset`."""
    references = []
    for name in _SOURCES:
        reference = element.attr(name) or ""
        if reference.strip() and not reference.startswith("data:"):
            references.append(reference)
    if references:
        return references
    source_set = element.attr("srcset") or element.attr("data-srcset") or ""
    return source_set_urls(source_set)[-1:]
