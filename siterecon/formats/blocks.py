"""Readable text as blocks (paragraphs, list items, cells), each with its heading and the words that lead in to it."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec import Struct
from turbohtml import Element, Node, Text

from siterecon.formats.html import UNREAD_TAGS, Page

MAX_LIST_DEPTH = 8  # deeper lists count as this deep
_MAX_TITLE_LENGTH = 80
_MIN_WRAPPED_LENGTH = 50

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "summary"})
_BOLD = frozenset({"b", "strong"})
_ITEMS = frozenset({"li", "dd"})
_PREFORMATTED = frozenset({"pre", "textarea"})
BREAKING_TAGS = frozenset(
    _HEADINGS
    | _ITEMS
    | {"address", "article", "aside", "blockquote", "br", "button", "caption", "center", "details", "dialog", "div"}
    | {"dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "main", "menu"}
    | {"nav", "ol", "option", "p", "pre", "section", "table", "td", "textarea", "th", "tr", "ul"}
)
SKIPPED_TAGS = UNREAD_TAGS | {"iframe", "noembed", "noframes", "rp", "rt"}
_STOPS = tuple(".:;,!?。：；，！？")
_MARKER = re.compile(
    r"(?P<bullet>[-*•·●○■◆▪–・]|[①-⒛])"
    r"|(?P<bracketed_number>[(（]?\d{1,2}[)）])"
    r"|(?P<bracketed_letter>[(（]?(?:[a-zA-Z]|[ivx]{2,5}|[一二三四五六七八九十]{1,3})[)）])"
    r"|(?P<third_level>\d{1,2}(?:\.\d{1,2}){2})"
    r"|(?P<second_level>\d{1,2}\.\d{1,2})"
    r"|(?P<number>\d{1,2}[.、．])"
    r"|(?P<letter>(?:[a-zA-Z]|[ivx]{2,5})\.\s)"
    r"|(?P<article>第.{1,4}[条條章]|[一二三四五六七八九十]{1,3}、)"
)


class Block(Struct, frozen=True):
    text: str  # with white space collapsed
    heading: str | None = None
    lead_ins: tuple[str, ...] = ()  # for a list item, the block before each list that holds it, outermost first


class _Line(NamedTuple):
    text: str
    list_depth: int = 0
    is_heading: bool = False


class _OpenBlock(NamedTuple):
    """A block that later ones may be items of."""

    list_depth: int
    marker: str  # its kind; empty for an ordinary paragraph
    text: str


def readable_text(page: Page) -> str:
    body = page.tree.select_one("body")
    return text_of(body) if body else ""


def text_of(root: Element) -> str:
    """What a visitor reads, one block a line. Preformatted text keeps its own lines and indentation."""
    lines = []
    runs: list[str] = []
    preformatted = 0
    for tag, step, run in walk(root):
        if run:
            runs.append(run)
        elif preformatted and tag in BREAKING_TAGS and tag not in _PREFORMATTED:
            if _breaks_code_line(tag, step, runs):
                runs.append("\n")
        elif tag in BREAKING_TAGS or tag == root.tag:
            whole = "".join(runs)
            if preformatted:
                lines.append(whole.rstrip().lstrip("\n"))
            else:
                lines.append(" ".join(whole.split()))
            runs = []
            if tag in _PREFORMATTED:
                preformatted += step
    return "\n".join(filter(None, lines))


def _breaks_code_line(tag: str, step: int, runs: list[str]) -> bool:
    """Some highlighters end each line with a `br`, and others put it in a `div`."""
    if tag == "br":
        return step > 0
    if not runs:
        return False
    return not runs[-1].endswith("\n")


def page_blocks(page: Page) -> list[Block]:
    return list(_outline(_page_lines(page)))


def text_blocks(text: str) -> list[Block]:
    return list(_outline(map(_Line, _unwrapped(text))))


def _unwrapped(text: str) -> Iterator[str]:
    """The lines of plain text, with those that were only wrapped joined again."""
    held: list[str] = []
    for raw in [*text.splitlines(), ""]:
        line = " ".join(raw.split())
        if held and not _continues(held[-1], line):
            yield " ".join(held)
            held = []
        if line:
            held.append(line)


def _continues(previous: str, line: str) -> bool:
    if not line or _MARKER.match(line):
        return False
    ends_item = previous.endswith((":", ";", "：", "；"))
    return len(previous) >= _MIN_WRAPPED_LENGTH and not ends_item


def walk(root: Element) -> Iterator[tuple[str, int, str]]:
    """Each tag with +1 as it opens and -1 as it closes, and each text."""
    pending: list[Node | str] = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            yield node, -1, ""
        elif isinstance(node, Text):
            yield "", 0, node.data
        elif isinstance(node, Element) and node.tag not in SKIPPED_TAGS:
            yield node.tag, 1, ""
            pending += [node.tag, *reversed(node.children)]


def _page_lines(page: Page) -> Iterator[_Line]:
    body = page.tree.select_one("body")
    if body is None:
        return
    runs: list[str] = []
    items = headings = bold = preformatted = 0  # how many elements of each kind are open
    all_bold = True
    for tag, step, run in walk(body):
        if run:
            runs.append(run)
            all_bold = all_bold and (bold > 0 or run.isspace())
        elif tag in _BOLD:
            bold += step
        elif tag in BREAKING_TAGS or tag == "body":
            whole = "".join(runs)
            for text in _texts_in(whole, is_preformatted=preformatted > 0):
                # Pages pasted from a word processor mark their headings only with bold type.
                is_title = all_bold and not items and _reads_like_a_title(text)
                yield _Line(text, min(items, MAX_LIST_DEPTH), headings > 0 or is_title)
            runs = []
            all_bold = True
            if tag in _ITEMS:
                items += step
            elif tag in _HEADINGS:
                headings += step
            elif tag in _PREFORMATTED:
                preformatted += step


def _texts_in(whole: str, is_preformatted: bool) -> Iterator[str]:
    if is_preformatted:
        yield from _unwrapped(whole)
    elif whole.strip():
        yield " ".join(whole.split())


def _reads_like_a_title(text: str) -> bool:
    if text.endswith(_STOPS):
        return False
    return len(text) <= _MAX_TITLE_LENGTH


def _outline(lines: Iterable[_Line]) -> Iterator[Block]:
    """Find the lists, whether they are marked up, numbered by hand or only follow a colon."""
    heading = None
    above: list[_OpenBlock] = []  # outermost first
    for line in lines:
        if line.is_heading:
            heading = line.text
            above = []
        previous = above[-1].text if above else ""
        block = _OpenBlock(line.list_depth, _marker_kind(line.text, previous), line.text)
        for position, earlier in enumerate(above):
            if _closes(block, earlier):
                del above[position:]
                break
        yield Block(line.text, heading, tuple(earlier.text for earlier in above))
        above.append(block)


def _closes(block: _OpenBlock, earlier: _OpenBlock) -> bool:
    """A block ends those of deeper lists. At its own depth an item ends its sibling, and a paragraph ends all."""
    if block.list_depth != earlier.list_depth:
        return block.list_depth < earlier.list_depth
    return block.marker == earlier.marker or not block.marker


def _marker_kind(text: str, previous: str) -> str:
    marker = _MARKER.match(text)
    if marker:
        return marker.lastgroup or ""
    is_item = previous.endswith((":", "：", ";", "；", "; or", "; and")) or text[0].islower()
    return "unmarked" if is_item else ""
