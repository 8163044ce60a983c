"""What a page itself shows, without the parts that its markup names as the site's."""

import copy
import hashlib
import re
from typing import NamedTuple

from turbohtml import Element

from siterecon.formats.html import UNREAD, Page, attributes_of

_SITE_PARTS = (
    ":is(header, footer, nav, aside, [role=banner], [role=contentinfo], [role=navigation], .breadcrumbs):not(article *)"
)
_MEDIA = "img, video, audio, source, iframe, embed"
_SESSION_IN_PATH = re.compile(r";[^?]*")
_CACHE_BUSTER = re.compile(r"(?:_|r|t|v|cb|ts|ver|rnd|rand|random|time|timestamp|nocache|\w*sess\w*)=.*|[\d.]+", re.I)
_BEACON_WIDTHS = ("0", "1", "2")


class OwnContent(NamedTuple):
    title: str
    lines: list[str]  # the text nodes that a visitor reads, in order
    media: list[str]  # references as written, less what only defeats caches

    def digest(self) -> str:
        """Blind to scripts, hidden fields, attributes and white space."""
        words = " ".join([self.title, *self.lines, *self.media]).split()
        return hashlib.sha256(" ".join(words).encode(errors="replace")).hexdigest()


def own_content(page: Page) -> OwnContent:
    """The page's `main` elements, or else its body without header, footer, menus and sidebars."""
    title = page.title or ""
    content = _read(title, page.tree.select("main, [role=main]"), UNREAD)
    if content.lines or content.media:
        return content
    bodies = page.tree.select("body, frameset")
    content = _read(title, bodies, f"{UNREAD}, {_SITE_PARTS}")
    if content.lines or content.media:
        return content
    return _read(title, bodies, UNREAD)


def _read(title: str, parts: list[Element], left_out: str) -> OwnContent:
    lines: list[str] = []
    media: list[str] = []
    for part in parts:
        shown = part
        if part.select_one(left_out):
            shown = copy.deepcopy(part).remove(left_out)  # others read the page's tree too
        lines += shown.stripped_strings
        for element in shown.select(_MEDIA):
            media += _sources(element)
    return OwnContent(title, lines, media)


def _sources(element: Element) -> list[str]:
    """By `src`, and by the `data-` attributes of lazy loading."""
    if element.attr("width") in _BEACON_WIDTHS:
        return []
    attributes = attributes_of(element).items()
    return [_lasting(value) for name, value in attributes if value and name.endswith(("src", "-original"))]


def _lasting(reference: str) -> str:
    if reference.startswith("data:"):
        return reference
    path, _, query = reference.partition("?")
    kept = [part for part in query.split("&") if not _CACHE_BUSTER.fullmatch(part)]
    return _SESSION_IN_PATH.sub("", path) + "?" + "&".join(kept)
