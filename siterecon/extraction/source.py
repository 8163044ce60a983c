"""A reply, with each of the views that rules read made once and only when it is needed."""

from datetime import datetime
from functools import cached_property
from typing import Any

from siterecon.extraction.linked_data import LinkedData, json_ld_documents
from siterecon.extraction.microdata import microdata_items
from siterecon.extraction.paths import DECODER
from siterecon.formats.html import Page
from siterecon.formats.json_replies import is_json, json_text
from siterecon.formats.languages import primary_language
from siterecon.formats.urls import resolve
from siterecon.model.exchange import Exchange


class HtmlSource:
    def __init__(self, page: Page, fetched_at: datetime | None = None) -> None:
        self.page = page
        self.url = page.url
        self.length = len(page.source)
        self.fetched_at = fetched_at
        self.resolve = page.resolve

    @cached_property
    def language(self) -> str:
        return primary_language(self.page.language)

    @cached_property
    def json_ld(self) -> LinkedData:
        return LinkedData(list(json_ld_documents(self.page.tree)))

    @cached_property
    def microdata(self) -> LinkedData:
        return LinkedData(microdata_items(self.page.tree))


class JsonSource:
    language = ""

    def __init__(self, url: str, text: str, fetched_at: datetime | None = None) -> None:
        self.url = url
        self.length = len(text)
        self.fetched_at = fetched_at
        self._text = text

    def resolve(self, reference: str) -> str | None:
        return resolve(self.url, reference)

    @cached_property
    def document(self) -> Any:
        """None if the reply is not valid JSON."""
        try:
            return DECODER.decode(self._text)
        except (ValueError, RecursionError):
            return None


Source = HtmlSource | JsonSource


def source_of(exchange: Exchange, page: Page | None, fetched_at: datetime) -> Source | None:
    if page:
        return HtmlSource(page, fetched_at)
    if is_json(exchange):
        return JsonSource(exchange.url, json_text(exchange), fetched_at)
    return None
