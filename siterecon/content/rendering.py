"""The kept blocks as a tree of their own, and that tree as Markdown."""

import re
from collections.abc import Iterator
from itertools import accumulate

from turbohtml import Element, Markdown, Node, Text

from siterecon.content.outline import Outline, is_data_table
from siterecon.content.tables import flatten, spread_spans
from siterecon.formats.html import Page

MAX_URL_LENGTH = 2000
MAX_TOTAL_URL_LENGTH = 10_000_000

_STYLE = Markdown(tables=Markdown.Tables(cell_blocks="text"))
_LANGUAGE = re.compile(r"(?<!\S)(?:highlight|language)-(\w{1,20})(?!\S)")
_LAZY_SOURCES = ("data-src", "data-original", "data-lazy-src", "data-actualsrc", "src")


def prune(outline: Outline, kept: list[bool]) -> None:
    """Take all that is not kept out of the outline's body."""
    for table in outline.body.select("table"):
        if not is_data_table(table):
            flatten(table)
    for node in [*_unwanted_text(outline, kept), *_unwanted_decoration(outline, kept)]:
        node.extract()
    if not any(kept):
        outline.body.clear()


def _kept_counts(outline: Outline, kept: list[bool]) -> list[int]:
    """For each box, how many of its blocks are kept."""
    kept_before = [0, *accumulate(kept)]
    return [kept_before[box.end] - kept_before[box.start] for box in outline.boxes]


def _unwanted_text(outline: Outline, kept: list[bool]) -> Iterator[Node]:
    """The outermost boxes that have no kept block, and the other blocks that are not kept."""
    counts = _kept_counts(outline, kept)
    for box, count in zip(outline.boxes, counts, strict=True):
        has_text = box.end > box.start
        if has_text and not count and counts[box.parent]:
            yield box.element
    for block, is_kept in zip(outline.blocks, kept, strict=True):
        if not is_kept and counts[block.box]:
            yield from block.nodes


def _unwanted_decoration(outline: Outline, kept: list[bool]) -> Iterator[Node]:
    """An image or a rule stays if the text on both sides does, and so does an image in a box with only kept text."""
    for box in outline.boxes:
        if box.element.tag == "hr" and not _is_between_kept(box.start, kept):
            yield box.element
    counts = _kept_counts(outline, kept)
    is_all_kept = [True] * len(outline.boxes)
    for number, box in enumerate(outline.boxes):
        blocks = box.end - box.start
        if blocks:
            is_all_kept[number] = counts[number] == blocks
        else:  # a box without text is as its parent
            is_all_kept[number] = is_all_kept[box.parent]
    for picture in outline.pictures:
        stays = is_all_kept[picture.box] or _is_between_kept(picture.next_block, kept)
        if not stays:
            yield from picture.nodes


def _is_between_kept(next_block: int, kept: list[bool]) -> bool:
    if not 0 < next_block < len(kept):
        return False
    return kept[next_block - 1] and kept[next_block]


def tidy(body: Element, page: Page) -> None:
    """Make links absolute, and rewrite what Markdown would lose."""
    _make_urls_absolute(body, page)
    for table in body.select("table"):
        spread_spans(table)
    for formula in body.select("math"):
        tex = formula.select_one('annotation[encoding="application/x-tex"]')
        if tex:
            formula.replace_with(Element("code", children=[Text(f"${tex.text.strip()}$")]))
    for wrapper in body.select('div[class*="highlight-"], div[class*="language-"]'):
        _name_language(wrapper)


def markdown_of(body: Element) -> str:
    return body.to_markdown(_STYLE)


def _make_urls_absolute(body: Element, page: Page) -> None:
    """A link that has no usable URL becomes its text, and such an image is left out."""
    room = MAX_TOTAL_URL_LENGTH
    for element in body.select("a[href], img"):
        if element.tag == "a":
            name = "href"
            reference = element.attr("href")
        else:
            name = "src"
            reference = next(filter(None, map(element.attr, _LAZY_SOURCES)), None)
        element.attrs.pop("title", None)
        url = _absolute(reference, page) if reference and room > 0 else None
        if url:
            element.attrs[name] = url
            room -= len(url)
        else:
            element.unwrap()


def _absolute(reference: str, page: Page) -> str | None:
    """None for `javascript:`, `data:` and the like, which a reader of the Markdown should never be handed."""
    if max(len(reference), len(page.base)) > MAX_URL_LENGTH:
        return None
    if reference.startswith(("mailto:", "tel:")):
        return reference
    target, separator, fragment = reference.strip().partition("#")
    url = page.resolve(target)
    return url and url + separator + fragment


def _name_language(wrapper: Element) -> None:
    """Sphinx and Rouge name the language on a box around the code."""
    named = _LANGUAGE.search(wrapper.attr("class") or "")
    code = wrapper.select_one("pre")
    if named and code and named[1] not in ("default", "none"):
        code.attrs["class"] = f"language-{named[1]}"
