"""The main content of one HTML page."""

import re
from itertools import compress, islice

from msgspec import Struct

from siterecon.content.choosing import choose
from siterecon.content.credits import author_of, published_of
from siterecon.content.outline import Outline, outline_of
from siterecon.content.rendering import markdown_of, prune, tidy
from siterecon.content.teasers import Teaser, openings_of, teasers_of
from siterecon.formats.blocks import text_of
from siterecon.formats.html import Page
from siterecon.formats.parsing import parse_html
from siterecon.model.content import MainContent
from siterecon.model.messages import msg

MAX_TAGS = 300_000

_MAX_TITLE_LENGTH = 500
_LABEL_LENGTH = 60
_TAG = re.compile("<")


class Repeats(Struct, frozen=True):
    """What a crawl has found on other pages too."""

    template: frozenset[int] = frozenset()  # the marks of blocks
    teased: frozenset[str] = frozenset()  # URLs of pages whose text this one quotes under a link to them
    is_copy: bool = False  # its canonical URL has the same text


class Traits(Struct, frozen=True):
    """What a crawl compares between pages."""

    marks: frozenset[int]
    paragraphs: frozenset[int]  # the marks of the kept blocks that are longer than a label
    openings: frozenset[int]
    teasers: list[Teaser]
    is_canonical: bool


def read_page(page: Page, repeats: Repeats = Repeats()) -> tuple[MainContent, Traits]:  # noqa: B008  # it is frozen
    outline, is_whole = _bounded_outline(page)
    kept = choose(outline, (page.title or "")[:_MAX_TITLE_LENGTH], repeats.template)
    teasers = teasers_of(outline, page)
    traits = Traits(
        marks=frozenset(block.mark for block in outline.blocks),
        paragraphs=frozenset(block.mark for block in compress(outline.blocks, kept) if block.length > _LABEL_LENGTH),
        openings=openings_of(outline, kept, teasers),
        teasers=teasers,
        is_canonical=all(url == page.url for url, _ in page.related("canonical")),
    )
    nearby = _lines_around_start(outline, kept)
    for teaser in teasers:
        if teaser.url in repeats.teased:
            teaser.clear(kept)
    if repeats.is_copy:
        kept = [False] * len(kept)
    prune(outline, kept)
    tidy(outline.body, page)
    content = MainContent(
        markdown=markdown_of(outline.body),
        text=text_of(outline.body),
        title=_title_of(page, outline),
        author=author_of(page, nearby),
        published=published_of(page, nearby),
        error=None if is_whole else msg("it is too large, so its main content was taken from its start alone"),
    )
    return content, traits


def _bounded_outline(page: Page) -> tuple[Outline, bool]:
    """The work grows with the number of tags, so only so many are read."""
    if page.source.count("<") <= MAX_TAGS:
        outline = outline_of(page.tree)
        return outline, outline.is_whole and page.is_whole
    cut = next(islice(_TAG.finditer(page.source), MAX_TAGS, None)).start()
    return outline_of(parse_html(page.source[:cut]).tree), False


def _lines_around_start(outline: Outline, kept: list[bool]) -> list[str]:
    if not any(kept):
        return []
    first_kept = kept.index(True)
    start = max(first_kept - 6, 0)
    return [block.text for block in outline.blocks[start : first_kept + 5]]


def _title_of(page: Page, outline: Outline) -> str | None:
    """The headline, where the `title` element is that with the site's name added."""
    stated = [*page.meta_values("og:title")[:1], page.title or ""]
    headings = [block.text for block in outline.blocks if outline.boxes[block.box].element.tag in ("h1", "h2")]
    leading = [text for text in headings if any(title.startswith(text) for title in stated)]
    return max(leading, key=len, default=None) or page.title or next(iter(headings), None)
