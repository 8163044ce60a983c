"""An HTML page, decoded and parsed once, with its links as a browser reads them."""

import copy
import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from msgspec import Struct
from turbohtml import Document, Element, Namespace

from siterecon.formats.decoding import decode_markup
from siterecon.formats.parsing import Parsed, parse_html
from siterecon.formats.urls import folder_of, origin_of, resolve
from siterecon.model.exchange import Exchange

HTML_TYPES = frozenset({"text/html", "application/xhtml+xml"})
MAX_LINKS = 100_000  # different ones on a page

_LOOKS_LIKE_HTML = re.compile(
    rb"(\xef\xbb\xbf)?\s*"
    rb"<(!--|(!doctype html|html|head|body|title|script|iframe|h1|div|font|table|a|style|br?|p)[\s>])",
    re.IGNORECASE,
)
_REFRESH = re.compile(r"""\s*[\d.]+\s*[;,\s]\s*(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.+))""", re.IGNORECASE | re.DOTALL)
_SETS_LOCATION = re.compile(
    r"""(?<![\w.])(?:(?:window|document|top|self|parent)\.)*location(?:(?:\.href)?\s*=|\.(?:replace|assign)\s*\()"""
    r"""\s*(["'])([^"'\\\n]+)\1(?!\s*\+)"""
)
_FORWARDING_TEXT = 200  # characters; more than "Redirecting, please wait" makes it a page of its own
_FORWARDING_LINKS = 2
_NEIGHBOURS = frozenset({"next", "prev", "previous"})
_HTML_SPACE = re.compile(r"[ \t\n\r\f]+")
_ONLY_QUERY = re.compile(r"[\x00-\x20]*+(?:https?:)?[\x00-\x20]*(?:[?#]|$)", re.IGNORECASE)
UNREAD_TAGS = frozenset({"script", "style", "noscript", "template", "title"})
UNREAD = ", ".join(sorted(UNREAD_TAGS))


def is_html(exchange: Exchange) -> bool:
    """By its declared type or, where there is none, by its first tag, as browsers sniff it."""
    media_type = exchange.media_type
    if media_type:
        return media_type in HTML_TYPES
    return bool(_LOOKS_LIKE_HTML.match(exchange.body))


def refresh_target(content: str) -> str | None:
    """The reference in a `Refresh` header or meta element."""
    found = _REFRESH.match(content)
    if found is None:
        return None
    single_quoted, double_quoted, bare = found.groups()
    return single_quoted or double_quoted or bare


def attributes_of(element: Element) -> dict[str, str | None]:
    """Each value as it was written. The parser's own mapping splits `class` and `rel` into lists."""
    return {name: element.attr(name) for name in element.attrs}


def without_unread(element: Element) -> Element:
    """As a visitor reads it. The page's own tree stays as it is."""
    if element.select_one(UNREAD):
        return copy.deepcopy(element).remove(UNREAD)
    return element


@lru_cache(maxsize=16_384)
def _resolve_shared(folder: str, reference: str, encoding: str) -> str | None:
    """None also for a reference that needs the whole of the page's address."""
    return None if _ONLY_QUERY.match(reference) else resolve(folder, reference, encoding)


class Anchor(Struct, frozen=True):
    url: str
    labels: list[str]  # its text or, for an icon, what stands in for that
    attributes: dict[str, str | None]


def _labels(element: Element, attributes: dict[str, str | None]) -> list[str]:
    text = " ".join(element.text.split())
    if len(text) > 2:
        return [text]
    labels = [text, attributes.get("aria-label"), attributes.get("title"), attributes.get("alt")]
    for icon in element.select("[alt], [title]"):
        labels += [icon.attr("alt"), icon.attr("title")]
    return [label.strip() for label in labels if label]


class Page:
    """Several readers share one `tree`, so none may change it. Use a page on one thread at a time."""

    def __init__(self, url: str, body: bytes, content_type: str | None = None) -> None:
        self.url = url
        self.encoding, self.source = decode_markup(content_type, body, url=url)

    @cached_property
    def tree(self) -> Document:
        return self._parsed.tree

    @property
    def is_whole(self) -> bool:
        """False for a page past the parser's limits. `tree` then holds only its start."""
        return self._parsed.is_whole

    @cached_property
    def _parsed(self) -> Parsed:
        return parse_html(self.source)

    @classmethod
    def of(cls, exchange: Exchange) -> "Page | None":
        if not is_html(exchange):
            return None
        return cls(exchange.url, exchange.body, exchange.header("content-type"))

    @cached_property
    def base(self) -> str:
        for element in self.tree.select("base"):
            if "href" in element.attrs:
                return resolve(self.url, element.attr("href") or "", self.encoding) or self.url
        return self.url

    def resolve(self, reference: str) -> str | None:
        """The canonical URL that a reference on this page names."""
        # Pages of one site repeat their links, so resolve against no more of the base than the reference needs.
        folder = self._root if reference.startswith("/") else self._folder
        shared = _resolve_shared(folder, reference, self.encoding)
        return shared or resolve(self.base, reference, self.encoding)

    @cached_property
    def _root(self) -> str:
        return origin_of(self.base) + "/"

    @cached_property
    def _folder(self) -> str:
        return folder_of(self.base)

    @cached_property
    def title(self) -> str | None:
        for element in self.tree.select("title"):
            if element.namespace is Namespace.HTML:
                return _HTML_SPACE.sub(" ", element.text).strip()
        return None

    @cached_property
    def language(self) -> str | None:
        return self.tree.root.attr("lang") if self.tree.root else None

    @cached_property
    def meta(self) -> list[tuple[str, str]]:
        """Each meta element's name, property or http-equiv in lower case, and its content."""
        found = []
        for element in self.tree.select("meta"):
            name = element.attr("name") or element.attr("property") or element.attr("http-equiv")
            if name:
                content = element.attr("content") or ""
                found.append((name.strip().lower(), content))
        return found

    def meta_values(self, name: str) -> list[str]:
        return [content for key, content in self.meta if key == name]

    def related(self, relation: str) -> list[tuple[str, dict[str, str | None]]]:
        """The URL and attributes of each `<link>` whose `rel` holds `relation`."""
        found = []
        for relations, element in self._link_elements:
            if relation in relations:
                attributes = attributes_of(element)
                url = self.resolve(attributes.get("href") or "")
                if url:
                    found.append((url, attributes))
        return found

    @cached_property
    def _link_elements(self) -> list[tuple[list[str], Element]]:
        """Each with the words of its `rel`."""
        found = []
        for element in self.tree.select("link"):
            relations = element.attr("rel") or ""
            found.append((relations.lower().split(), element))
        return found

    @cached_property
    def links(self) -> list[str]:
        """Where a visitor can go from here, each URL once: anchors, frames, the next page, and where it forwards."""
        return [url for url in dict.fromkeys(self._targets.values()) if url]

    @cached_property
    def first_unread_link(self) -> str | None:
        """`links` ends before this one, on a page with more than `MAX_LINKS`."""
        return next(filter(None, map(self.resolve, self._references[MAX_LINKS:])), None)

    @cached_property
    def forwards_to(self) -> str | None:
        """Where a page with nothing of its own sends the visitor, by a meta refresh or by setting `location`."""
        if not self._is_bare:
            return None
        for reference in self._refresh_references + self._script_references:
            url = self.resolve(reference)
            if url and url != self.url:
                return url
        return None

    def anchors_to(self, urls: Iterable[str]) -> Iterator[Anchor]:
        """Reads the labels of these links alone, since that is slow."""
        wanted = set(urls)
        references = {reference for reference, url in self._targets.items() if url in wanted}
        if not references:
            return
        for reference, element in zip(self._anchor_references, self._anchor_elements, strict=True):
            url = self._targets[reference] if reference in references else None
            if url:
                attributes = attributes_of(element)
                yield Anchor(url, _labels(element, attributes), attributes)

    @cached_property
    def _anchor_elements(self) -> list[Element]:
        return self.tree.select("a") + self.tree.select("area")

    @cached_property
    def _anchor_references(self) -> list[str | None]:
        references = [element.attr("href") for element in self._anchor_elements]
        return [reference.partition("#")[0] if reference else None for reference in references]

    @cached_property
    def _targets(self) -> dict[str, str | None]:
        """The URL of each distinct reference."""
        return {reference: self.resolve(reference) for reference in self._references[:MAX_LINKS]}

    @cached_property
    def _references(self) -> list[str]:
        frames = self.tree.select("frame") + self.tree.select("iframe")
        others = [frame.attr("src") for frame in frames]
        others += self._refresh_references + self._script_references
        for relations, element in self._link_elements:
            if not _NEIGHBOURS.isdisjoint(relations):
                others.append(element.attr("href"))
        references = self._anchor_references + [reference.partition("#")[0] for reference in others if reference]
        return [reference for reference in dict.fromkeys(references) if reference is not None]

    @property
    def _refresh_references(self) -> list[str]:
        return list(filter(None, map(refresh_target, self.meta_values("refresh"))))

    @cached_property
    def _script_references(self) -> list[str]:
        """A script that also sets a cookie is a challenge, and is not played along with."""
        if len(self._anchor_elements) > _FORWARDING_LINKS:
            return []
        scripts = [element.text for element in self.tree.select("script")]
        scripts += [element.attr("onload") or "" for element in self.tree.select("body")]
        code = "\n".join(scripts)
        if "location" not in code or "cookie" in code or not self._is_bare:
            return []
        return [found[2] for found in _SETS_LOCATION.finditer(code)]

    @cached_property
    def _is_bare(self) -> bool:
        if len(self._anchor_elements) > _FORWARDING_LINKS or self.tree.select_one("form, button, frame"):
            return False
        return sum(map(len, self.text_runs)) <= _FORWARDING_TEXT

    @cached_property
    def anchors(self) -> list[tuple[str, str]]:
        """Each anchor's URL and text. Slower than `links`."""
        found = []
        for element in self.tree.select("a"):
            reference = element.attr("href")
            url = self.resolve(reference) if reference else None
            if url:
                found.append((url, " ".join(element.text.split())))
        return found

    @cached_property
    def text_runs(self) -> list[str]:
        """The text nodes that a visitor reads, in order."""
        body = self.tree.select_one("body")
        return list(without_unread(body).stripped_strings) if body else []
