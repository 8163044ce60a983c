"""Finds and replaces the references in a page's source, and leaves the rest of it as it was.

A parsed tree would not do: written out again it can nest differently, and it hides what is in `<template>`.
"""

import re
from collections.abc import Callable
from html import escape, unescape
from html.entities import html5
from typing import NamedTuple

from siterecon.formats.css import rewrite_css
from siterecon.formats.html import Page, refresh_target
from siterecon.formats.js_modules import rewrite_import_map, rewrite_imports

# Given a reference without its fragment, and whether the page needs it in order to be shown. None keeps it.
Swap = Callable[[str, bool], str | None]

BASE_TAG = re.compile("<base", re.IGNORECASE | re.ASCII)
LAZY_SOURCES = ("data-src", "data-original", "data-lazy-src")  # where scripts that load images late keep them
_ASSETS = {
    "img": ("src", *LAZY_SOURCES),
    "script": ("src",),
    "input": ("src",),
    "embed": ("src",),
    "object": ("data",),
    "video": ("poster",),
    **dict.fromkeys(("image", "use"), ("href", "xlink:href")),
    **dict.fromkeys(("body", "table", "tr", "td", "th"), ("background",)),
}
# On any element. They may also hold a colour, a theme's name or the address of data, so the value decides.
_LAZY_BACKGROUNDS = frozenset(
    {*LAZY_SOURCES, "data-bg", "data-bg-hidpi", "data-bg-multi", "data-bg-image", "data-bg-src", "data-poster"}
    | {"data-background", "data-background-image", "data-image-src"}
)
_LINKS = frozenset({"href", "xlink:href", "src", "action", "formaction"})
_SOURCE_SETS = frozenset({"srcset", "imagesrcset", "data-srcset", "data-lazy-srcset", "data-bgset"})
_ASSET_RELATIONS = frozenset({"stylesheet", "icon", "apple-touch-icon", "mask-icon", "preload", "modulepreload"})
_BLOCKS_LOCAL_FILES = ("integrity", "crossorigin")
_MAX_NESTED_DOCUMENTS = 5  # through `srcdoc`
_EDITED = {"style", "charset", "http-equiv", "srcdoc"}.union(
    _LINKS, _SOURCE_SETS, _LAZY_BACKGROUNDS, _BLOCKS_LOCAL_FILES, *_ASSETS.values()
)

_FLAGS = re.IGNORECASE | re.DOTALL | re.VERBOSE | re.ASCII
# As in HTML's tokenizer, what is never closed runs to the end, so no text is scanned twice.
_NAME = r"[^\s/>][^\s/>=]*+"
_VALUE = r""" "[^"]*+"? | '[^']*+'? | [^\s>]*+ """
_ATTRIBUTES = rf"(?>[\s/]*+{_NAME}(?:\s*+=\s*+(?:{_VALUE}))?)*+"
# A run of attributes that need no edit, in their usual spelling. Tags with only these never reach Python.
_PLAIN = rf"""(?-i:(?>\ (?:class|title|(?!(?:{"|".join(sorted(_EDITED))})=)[a-z-]++)="[^"<]*+")*+)"""
# A link with only plain attributes beside its href, which is the one part that is captured.
_ANCHOR = rf"""(?P<anchor>a{_PLAIN}\ href=") (?P<href>[^"\#&<]*+) (?=(?:\#[^"<]*+)?"{_PLAIN}>)"""
# A comment, an element whose text is not markup, or any tag that has an attribute which is not plain.
_OTHER = rf"""
      !--(?:-?>|.*?(?:--!?>|\Z))
    | (?P<raw>script|style|textarea|title|xmp)(?=[\s/>]) (?P<raw_attributes>{_ATTRIBUTES})
      (?:(?P<close>\s*>) (?P<text>.*?) (?=</(?P=raw)[\s/>]|\Z))?
    | (?![a-z][a-z0-9]*+{_PLAIN}\ ?/?>) (?P<tag>[a-z][^\s/>]*+) (?P<attributes>{_ATTRIBUTES})"""
_COMMONEST = r"""/ | (?-i:span\ class="[^"<]*+">)"""  # tags that are passed over at once
_TOKEN = re.compile(rf"<(?!{_COMMONEST}) (?:{_ANCHOR} | {_OTHER})", _FLAGS)
_TOKEN_BUT_ANCHORS = re.compile(rf"""<(?!{_COMMONEST} | a{_PLAIN}\ href="[^"<]*+"{_PLAIN}>) (?:{_OTHER})""", _FLAGS)
_ATTRIBUTE = re.compile(rf"({_NAME})(?:\s*+=\s*+({_VALUE}))?", _FLAGS)
_ENTITY = re.compile(r"&(?:\#(?:[0-9]{1,8}|x[0-9a-f]{1,8});?|([a-z0-9]++(?:;|(?!=))))", _FLAGS)
_IMAGE_FILE = re.compile(r"[^?\#{]*\.(?:avif|gif|jpe?g|png|svg|webp)(?:[?\#@!]|\s*\Z)", _FLAGS)
_CANDIDATE = re.compile(r"([^\s,](?:\S*[^\s,])?)(,+|[^,]*)", re.ASCII)  # of a srcset: a URL, then its descriptor


class Place(NamedTuple):
    """Where a document stands."""

    base: str  # the URL that its references are relative to
    depth: int = 0  # the `srcdoc` attributes around it


def rewrite_html(source: str, swap: Swap, place: Place, with_links: bool = True) -> str:
    """For saving as UTF-8 and opening from a file. A caller that only wants the assets saves time without links."""
    anchors: dict[str, str] = {}

    def rewrite(token: re.Match[str]) -> str:
        kind = token.lastgroup
        if kind == "href":  # most of the tokens on any page
            lead, href = token.group("anchor", "href")
            if href not in anchors:
                anchors[href] = escape(swap(href, False) or href)
            return f"<{lead}{anchors[href]}"
        if kind == "attributes":
            tag, attributes = token.group("tag", "attributes")
            return f"<{tag}{rewrite_attributes(tag.lower(), attributes, _values(attributes), swap, place)}"
        tag, attributes, close, text = token.group("raw", "raw_attributes", "close", "text")
        if not tag:  # a comment
            return token[0]
        text = _rewrite_raw_text(tag.lower(), attributes, text or "", swap)
        attributes = rewrite_attributes(tag.lower(), attributes, _values(attributes), swap, place)
        return f"<{tag}{attributes}{close or ''}{text}"

    tokens = _TOKEN if with_links else _TOKEN_BUT_ANCHORS
    return tokens.sub(rewrite, source)


def rewrite_styles(source: str, swap: Swap) -> str:
    return rewrite_css(source, lambda reference: _swapped(reference, swap, True))


def rewrite_script(source: str, swap: Swap) -> str:
    return rewrite_imports(source, lambda reference: _swapped(reference, swap, True))


def _rewrite_raw_text(tag: str, attributes: str, text: str, swap: Swap) -> str:
    if tag == "style":
        return rewrite_styles(text, swap)
    if tag != "script" or not text:
        return text
    kind = _values(attributes).get("type", "").strip().lower()
    if kind == "module":
        return rewrite_script(text, swap)
    if kind == "importmap":
        return rewrite_import_map(text, lambda reference: _swapped(reference, swap, True))
    return text


def _values(attributes: str) -> dict[str, str]:
    """Of two with one name, the first counts."""
    pairs = _ATTRIBUTE.findall(attributes)
    return {name.lower(): _text_of(value) for name, value in reversed(pairs)}


def rewrite_attributes(tag: str, source: str, values: dict[str, str], swap: Swap, place: Place) -> str:
    """`source` is a tag's attributes as they are written, and `values` what they say."""
    changes = _changes(tag, values, swap)
    if tag == "iframe" and "srcdoc" in values:
        changes["srcdoc"] = _rewrite_inner_document(values["srcdoc"], swap, place)

    def rewrite(attribute: re.Match[str]) -> str:
        name = attribute[1].lower()
        if name not in changes:
            return attribute[0]
        new = changes[name]
        if new is None:
            return ""
        quote = "'" if (attribute[2] or "").startswith("'") else '"'
        return f"{attribute[1]}={quote}{escape(new)}{quote}"

    return _ATTRIBUTE.sub(rewrite, source) if changes else source


def _rewrite_inner_document(source: str, swap: Swap, outer: Place) -> str:
    depth = outer.depth + 1
    if depth > _MAX_NESTED_DOCUMENTS:
        return ""
    if not BASE_TAG.search(source):
        return rewrite_html(source, swap, Place(outer.base, depth))
    page = Page(outer.base, source.encode("utf-8", "replace"), "text/html; charset=utf-8")

    def swap_from_own_base(reference: str, is_asset: bool) -> str | None:
        if not reference and page.base == outer.base:  # such as `#top`
            return swap(reference, is_asset)
        return swap(page.resolve(reference) or reference, is_asset)

    return rewrite_html(source, swap_from_own_base, Place(page.base, depth))


def _changes(tag: str, values: dict[str, str], swap: Swap) -> dict[str, str | None]:
    """The attributes to set. None removes one."""
    if tag == "base":
        return {"href": None}
    if tag == "meta":
        return _meta_changes(values, swap)
    assets = _asset_attributes(tag, values)
    changes: dict[str, str | None] = {}
    for name, value in values.items():
        new = None
        if name in assets or name in _LINKS or (tag, name) == ("iframe", "data-src"):
            new = _swapped(value, swap, name in assets)
        elif name in _SOURCE_SETS:
            new = _rewrite_source_set(value, swap)
        elif name == "style":
            new = rewrite_styles(value, swap)
        elif name in _LAZY_BACKGROUNDS:
            new = _rewrite_lazy_background(name, value, swap)
        if new is not None and new != value:
            changes[name] = new
    rewritten = values | changes
    target = rewritten.get("src") or rewritten.get("href") or ""
    if not target.startswith(("http://", "https://")):
        changes.update((name, None) for name in _BLOCKS_LOCAL_FILES if name in values)
    return changes


def _asset_attributes(tag: str, values: dict[str, str]) -> tuple[str, ...]:
    if tag == "link":
        relations = values.get("rel", "").lower().split()
        if _ASSET_RELATIONS.intersection(relations):
            return ("href",)
    return _ASSETS.get(tag, ())


def _rewrite_source_set(source_set: str, swap: Swap) -> str:
    def rewrite(candidate: re.Match[str]) -> str:
        reference, descriptor = candidate.groups()
        return (_swapped(reference, swap, True) or reference) + descriptor

    return _CANDIDATE.sub(rewrite, source_set)


def _rewrite_lazy_background(attribute: str, value: str, swap: Swap) -> str | None:
    if "url(" in value:
        return rewrite_styles(value, swap)
    if _names_an_image(attribute, value):
        return _swapped(value, swap, True)
    return None


def _names_an_image(attribute: str, value: str) -> bool:
    if attribute not in LAZY_SOURCES and value.startswith(("/", "./", "../", "http://", "https://")):
        return True
    return bool(_IMAGE_FILE.match(value))


def _meta_changes(values: dict[str, str], swap: Swap) -> dict[str, str | None]:
    if "charset" in values:
        return {"charset": "utf-8"}
    content = values.get("content", "")
    match values.get("http-equiv", "").strip().lower():
        case "content-type":
            return {"content": "text/html; charset=utf-8"}
        case "content-security-policy":  # it names the site's hosts, so it would block the local files
            return {"http-equiv": None}
        case "refresh":
            target = refresh_target(content)
            new = _swapped(target, swap, False) if target else None
            if target and new:
                before, _, after = content.rpartition(target)
                return {"content": before + new + after}
    return {}


def _swapped(reference: str, swap: Swap, is_asset: bool) -> str | None:
    address, mark, fragment = reference.partition("#")
    if is_asset and not address.strip():  # such as `url(#gradient)`
        return None
    new = swap(address, is_asset)
    if new is None:
        return None
    return new + mark + fragment


def _text_of(value: str) -> str:
    """Unlike in text, `&copy=1` in an attribute is no entity."""
    if value.startswith(('"', "'")):
        value = value[1:].removesuffix(value[0])
    return _ENTITY.sub(_entity_text, value)


def _entity_text(entity: re.Match[str]) -> str:
    written, name = entity.group(0, 1)
    if name:
        return html5.get(name, written)
    return unescape(written)


def source_set_urls(source_set: str) -> list[str]:
    return [candidate[1] for candidate in _CANDIDATE.finditer(source_set)]
