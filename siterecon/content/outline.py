"""A page as a flat list of blocks of text, each in a box. Blocks are what is kept or left out.

Lengths are counted in UTF-8 bytes, since a Chinese character says about as much as three Latin letters.
"""

import copy
import zlib
from collections.abc import Iterator
from enum import IntEnum

from msgspec import Struct
from turbohtml import Document, Element, Node, Text

from siterecon.formats.blocks import BREAKING_TAGS, SKIPPED_TAGS

MAX_BLOCKS = 50_000
HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")

_BOX_TAGS = (BREAKING_TAGS - {"br", "button"}) | {"tbody", "thead", "tfoot", "hgroup"}
_NEVER_CONTENT = ", ".join(
    [
        *sorted(SKIPPED_TAGS - {"noscript"}),
        "svg, canvas, video, audio, object, embed, select, input, textarea, dialog",
        "button:not([aria-expanded], h2 *, h3 *, h4 *, dt *)",  # the others are the questions of an accordion
        ".sr-only, .screen-reader-text, .visually-hidden, .visuallyhidden, .skip-link, .printfooter",
        "a.headerlink, a.hash-link, a.header-anchor, a.anchorjs-link, a.permalink:is(h2 *, h3 *), .mw-editsection",
        "td.linenos, td.gutter, td.rouge-gutter, pre .linenos, pre .lineno, pre .lnt, ul.pre-numbering",
        'a[href^="javascript:"]:is([href*="print" i], [href*="close" i], [href*="history"], [onclick*="window."])',
        ".katex-html, .mwe-math-fallback-image-inline, .mwe-math-fallback-image-display",  # a formula's second copy
    ]
)
_LAYOUT_IN_TABLES = ("table", "pre", "h1", "h2", "form", "article")
_LAYOUT_IN_LISTS = ("table", "pre", "article", "section", *HEADING_TAGS)
_MAX_CELL_LENGTH = 500
_MIN_NOSCRIPT_LENGTH = 400


class Kind(IntEnum):
    LOOSE = 0  # text that lies directly in a `div` or the like
    PARAGRAPH = 1
    LIST = 2
    TABLE = 3
    CODE = 4
    HEADING = 5


_KINDS = {"p": Kind.PARAGRAPH, "blockquote": Kind.PARAGRAPH} | dict.fromkeys(HEADING_TAGS, Kind.HEADING)


class Box(Struct):
    """An element that holds blocks. They are `blocks[start:end]`."""

    element: Element
    parent: int  # the body is its own parent
    path: int  # a checksum of the tags from the body down to it
    start: int
    end: int = 0


class Block(Struct):
    """A paragraph or a heading, or a whole list, table or piece of code."""

    nodes: list[Node]
    box: int
    kind: Kind
    text: str
    length: int
    links: int
    linked_length: int
    mark: int  # the same for the same text in the same place on another page


class Picture(Struct):
    """Images that have no text beside them."""

    nodes: list[Node]
    box: int
    next_block: int


class Outline(Struct):
    body: Element  # a copy, which may be changed
    boxes: list[Box] = []  # parents first
    blocks: list[Block] = []
    pictures: list[Picture] = []
    is_whole: bool = True


def outline_of(tree: Document) -> Outline:
    original = tree.select_one("body") or Element("body")
    body = copy.deepcopy(original).remove(_NEVER_CONTENT)
    _settle_noscript(body)
    body.strip_tags("a a")  # or their text would be counted once for each level
    for line_break in body.select("br:not(pre *)"):
        line_break.insert_before(Text(" "))  # or the words on its two sides would read as one
    holders = _holders_of_boxes(body)
    outline = Outline(body, [Box(body, 0, 0, 0)])
    open_boxes: list[tuple[int, Iterator[Node]]] = [(0, iter(body.children))]
    while open_boxes:
        number, children = open_boxes[-1]
        box = outline.boxes[number]
        run, inner = _inline_run(children, holders)
        if run:
            _add_block(outline, run, number, _KINDS.get(box.element.tag, Kind.LOOSE))
        if inner is not None and len(outline.blocks) >= MAX_BLOCKS:
            outline.is_whole = False
            for node in [inner, *children]:
                node.extract()
            inner = None
        if inner is None:
            box.end = len(outline.blocks)
            open_boxes.pop()
            continue
        inner_number = len(outline.boxes)
        inner_box = Box(inner, number, zlib.crc32(inner.tag.encode(), box.path), len(outline.blocks))
        outline.boxes.append(inner_box)
        kind = _kind_as_a_whole(inner)
        if kind is None:
            open_boxes.append((inner_number, iter(inner.children)))
        else:
            _add_block(outline, [inner], inner_number, kind)
            inner_box.end = len(outline.blocks)
    return outline


def is_data_table(table: Element) -> bool:
    """As against one that lays out a page. A Markdown table cannot hold code, so one with code counts as layout."""
    if _holds(table, _LAYOUT_IN_TABLES) or table.attr("role") == "presentation":
        return False
    if _holds(table, ("th", "caption")):
        return True
    if table.select_one("li:nth-child(5), p:nth-of-type(3)"):
        return False
    cells = list(table.iter_elements("td"))
    rows = _count(table, "tr")
    if not 1 < rows < len(cells):
        return False
    return all(len(cell.text) < _MAX_CELL_LENGTH for cell in cells)


def _settle_noscript(body: Element) -> None:
    """Forums such as Discourse put the whole page there. Elsewhere it holds a notice."""
    least_length = max(_text_length(body) / 2, _MIN_NOSCRIPT_LENGTH)
    for element in body.select("noscript:not(noscript *)"):
        if _text_length(element) > least_length:
            element.tag = "div"
    body.remove("noscript")


def _text_length(element: Element) -> int:
    return len("".join(element.stripped_strings))


def _count(element: Element, tag: str) -> int:
    return len(list(element.iter_elements(tag)))


def _holds(element: Element, tags: tuple[str, ...]) -> bool:
    return next(element.iter_elements(tags), None) is not None


def _is_plain_list(element: Element) -> bool:
    """As against a list of cards or posts. Wikis wrap each item's text in one `div`."""
    if _holds(element, _LAYOUT_IN_LISTS):
        return False
    return _count(element, "div") <= _count(element, "li")


def _kind_as_a_whole(element: Element) -> Kind | None:
    tag = element.tag
    if tag == "pre":
        return Kind.CODE
    if tag in HEADING_TAGS and not _holds(element, ("p", "table", "pre")):
        return Kind.HEADING
    if tag in ("ul", "ol", "dl") and _is_plain_list(element):
        return Kind.LIST
    if tag == "table" and is_data_table(element):
        return Kind.TABLE
    return None


def _holders_of_boxes(body: Element) -> set[Node]:
    """The elements that break a line, and those around them, such as a link around a card."""
    holders: set[Node] = {body}
    for element in body.iter_elements(_BOX_TAGS):
        node: Node | None = element
        while node is not None and node not in holders:
            holders.add(node)
            node = node.parent
    return holders


def _inline_run(children: Iterator[Node], holders: set[Node]) -> tuple[list[Node], Element | None]:
    """The nodes up to the next box, and that box."""
    run: list[Node] = []
    for node in children:
        if isinstance(node, Element):
            if node in holders:
                return run, node
            run.append(node)
        elif isinstance(node, Text):
            is_leading_space = not run and node.data.isspace()
            if not is_leading_space:
                run.append(node)
    return run, None


def _add_block(outline: Outline, nodes: list[Node], box: int, kind: Kind) -> None:
    text = " ".join("".join([node.text for node in nodes]).split())
    if not text:
        outline.pictures.append(Picture(nodes, box, len(outline.blocks)))
        return
    links = [link.text for node in nodes for link in node.iter_elements("a", True) if link.attr("href")]
    encoded = text.encode(errors="replace")
    linked = " ".join("".join(links).split()).encode(errors="replace")
    mark = zlib.crc32(encoded, outline.boxes[box].path)
    block = Block(nodes, box, kind, text, len(encoded), len(links), len(linked), mark)
    outline.blocks.append(block)
