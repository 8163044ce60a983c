"""The parts of a listing that quote other pages: a heading that is a link, and the text below it."""

import zlib
from collections.abc import Iterable
from itertools import compress

from msgspec import Struct

from siterecon.content.outline import Block, Kind, Outline
from siterecon.formats.html import Page
from siterecon.formats.urls import target_of

_MAX_TITLE_LENGTH = 500
_OPENING_LENGTH = 40  # an excerpt is cut short, so only a paragraph's first characters are compared


class Teaser(Struct, frozen=True, array_like=True):
    url: str
    start: int  # the blocks below the heading
    end: int
    openings: frozenset[int]

    def clear(self, flags: list[bool]) -> None:
        """Given a flag for each of the page's blocks, set those of this teaser's to False."""
        flags[self.start : self.end] = [False] * (self.end - self.start)


def teasers_of(outline: Outline, page: Page) -> list[Teaser]:
    urls = {number: _linked_page(block, page) for number, block in enumerate(outline.blocks)}
    headings = {number: url for number, url in urls.items() if url}
    limits = [*headings, len(outline.blocks)][1:]
    teasers = []
    for (number, url), limit in zip(headings.items(), limits, strict=True):
        end = _end_of_teaser(outline, number, limit)
        openings = _openings(outline.blocks[number + 1 : end])
        if openings:
            teasers.append(Teaser(url, number + 1, end, openings))
    return teasers


def openings_of(outline: Outline, kept: list[bool], teasers: list[Teaser]) -> frozenset[int]:
    """The openings of the page's own paragraphs, as against those that it quotes."""
    is_own = list(kept)
    for teaser in teasers:
        teaser.clear(is_own)
    return _openings(compress(outline.blocks, is_own))


def _openings(blocks: Iterable[Block]) -> frozenset[int]:
    """A checksum of the start of each paragraph that is long enough."""
    openings = set()
    for block in blocks:
        if block.kind is not Kind.HEADING and len(block.text) >= _OPENING_LENGTH:
            start = block.text[:_OPENING_LENGTH]
            openings.add(zlib.crc32(start.encode(errors="replace")))
    return frozenset(openings)


def _linked_page(block: Block, page: Page) -> str | None:
    if block.kind is not Kind.HEADING or block.linked_length < 0.8 * block.length:
        return None
    if block.text in (page.title or "")[:_MAX_TITLE_LENGTH]:  # the site's name, or this page's own headline
        return None
    link = block.nodes[0].select_one("a[href]")
    if not link:
        return None
    reference = link.attr("href") or ""
    url = page.resolve(reference.partition("#")[0])
    if url is None or url == page.url:
        return None
    if target_of(url) == "/":  # a logo
        return None
    return url


def _end_of_teaser(outline: Outline, heading: int, limit: int) -> int:
    """The end of the smallest box that holds the heading and a paragraph, or else the next linked heading."""
    paragraph = _first_paragraph(outline, heading + 1, limit)
    body = outline.boxes[0]
    box = outline.boxes[outline.blocks[heading].box]
    while box.end <= paragraph and box is not body:
        box = outline.boxes[box.parent]
    return min(box.end, limit)


def _first_paragraph(outline: Outline, start: int, end: int) -> int:
    """The first long block in that range, or else its start."""
    for number in range(start, end):
        if len(outline.blocks[number].text) > 2 * _OPENING_LENGTH:
            return number
    return start
