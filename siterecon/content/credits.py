"""Who wrote a page, and when it was published. What a page does not state is None, never a guess."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import Any

from turbohtml import Element

from siterecon.formats.html import Page

_MAX_AUTHORS = 10
_MAX_NAME_LENGTH = 160
_MAX_ELEMENTS = 20  # that are looked at, of one selector
_MAX_LINE_LENGTH = 200

_AUTHOR_META = ("citation_author", "author", "article:author", "dc.creator", "dcterms.creator", "parsely-author")
_AUTHOR_ELEMENTS = (
    '[itemprop="author"] [itemprop="name"]',
    'a[rel~="author"]',
    ".byline .author, .author-name, .post-author-name, .wp-block-post-author__name, .author.vcard .fn",
)
_DATE_META = (
    *("article:published_time", "citation_publication_date", "citation_date", "dcterms.issued", "dc.date"),
    *("pubdate", "publishdate", "publish_date", "publish-date", "parsely-pub-date", "date"),
)
_DATE_ELEMENTS = ('[itemprop="datePublished"]', "time.published, time[pubdate]", ".wp-block-post-date time")
_ELSEWHERE = "aside, nav, #comments, .comments, .comment, .sidebar, .related, .wp-block-query"
_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?!\d)")
_LABELLED_AUTHOR = re.compile(r"(?:作者|撰稿|记者|記者) ?[:：] ?([^\s:：|/]{2,20})(?!\S*[:：])")
_LABELLED_DATE = re.compile(r"(?:发布|發布|發佈|发表|發表|(?<!\w))(?:时间|時間|日期|于|於) ?[:：]? ?(.{8,14})")
_NO_NAME = re.compile(r"https?:|www\.|@|^\W*$|^(admin|unknown|未知|佚名)$", re.IGNORECASE)


def author_of(page: Page, nearby: list[str]) -> str | None:
    """`nearby` are the lines around the start of the content."""
    for stated in _stated_authors(page, nearby):
        name = " ".join(stated.split()).removeprefix("By ").removeprefix("by ")
        is_short = len(name) <= _MAX_NAME_LENGTH
        if is_short and not _NO_NAME.search(name):
            return name
    return None


def published_of(page: Page, nearby: list[str]) -> str | None:
    for stated in _stated_dates(page, nearby):
        found = _DATE.search(stated[:_MAX_LINE_LENGTH])
        if found:
            with suppress(ValueError):
                return date(*map(int, found.groups())).isoformat()
    return None


def _stated_authors(page: Page, nearby: list[str]) -> Iterator[str]:
    nodes = _linked_data(page)
    by_id = {node["@id"]: node for node in nodes if isinstance(node.get("@id"), str)}
    for node in nodes:
        authors = _listed(node.get("author"))[:_MAX_AUTHORS]
        names = [_name_of(author, by_id) for author in authors]
        yield "; ".join(filter(None, names))
    yield from _labelled(_LABELLED_AUTHOR, nearby)
    for name in _AUTHOR_META:
        yield "; ".join(dict.fromkeys(page.meta_values(name)))
    yield from _element_values(page, _AUTHOR_ELEMENTS)


def _stated_dates(page: Page, nearby: list[str]) -> Iterator[str]:
    for node in _linked_data(page):
        yield str(node.get("datePublished"))
    for name in _DATE_META:
        yield from page.meta_values(name)
    yield from _element_values(page, _DATE_ELEMENTS)
    yield from _labelled(_LABELLED_DATE, nearby)
    yield from (line for line in _short(nearby) if "来源" in line)
    yield from _element_values(page, ("article time:not(.updated)",))


def _labelled(pattern: re.Pattern[str], lines: list[str]) -> list[str]:
    return [value for line in _short(lines) for value in pattern.findall(line)]


def _short(lines: list[str]) -> list[str]:
    return [line for line in lines if len(line) < _MAX_LINE_LENGTH]


def _element_values(page: Page, selectors: tuple[str, ...]) -> Iterator[str]:
    """A selector counts only if its elements agree, since a list of posts has a date and an author for each."""
    for selector in selectors:
        elements = page.tree.select(selector)[:_MAX_ELEMENTS]
        values = {_value_of(element) for element in elements if not element.closest(_ELSEWHERE)}
        values.discard("")
        if len(values) == 1:
            yield values.pop()


def _value_of(element: Element) -> str:
    return element.attr("datetime") or element.attr("content") or element.text.strip()


def _linked_data(page: Page) -> list[dict[str, Any]]:
    """The JSON-LD nodes at the top, which describe the page itself. Reviews and comments are somebody else's."""
    nodes = []
    with suppress(RecursionError, ValueError):
        for document in page.tree.json_ld():
            for node in _listed(document):
                if isinstance(node, dict):
                    nodes += [node, *_listed(node.get("@graph"))]
    objects = [node for node in nodes if isinstance(node, dict)]
    return [node for node in objects if node.get("@type") not in ("Review", "Comment")]


def _name_of(author: object, by_id: dict[str, dict[str, Any]]) -> str | None:
    if isinstance(author, dict):
        described = by_id.get(str(author.get("@id")), {})
        author = author.get("name") or described.get("name")
    return author[:_MAX_LINE_LENGTH] if isinstance(author, str) else None


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]
