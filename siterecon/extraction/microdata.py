"""A page's microdata, in the shape of JSON-LD.

The parser's own `microdata()` follows the HTML standard, which reads `content` only on `<meta>`. schema.org and the
shops that follow it put it on any element, and there it holds the exact price.
"""

import re
from typing import Any

from turbohtml import Document, Element

from siterecon.extraction.values import PlainNumber

_VALUE_ATTRIBUTES = {
    **dict.fromkeys(("audio", "embed", "iframe", "img", "source", "track", "video"), "src"),
    **dict.fromkeys(("a", "area", "link"), "href"),
    **dict.fromkeys(("data", "meter"), "value"),
    "object": "data",
    "time": "datetime",
}
_PLAIN_NUMBER = re.compile(r"-?[0-9]+\.[0-9]+")
_MAX_REFERRERS = 20  # of one element, through itemref


def microdata_items(tree: Document) -> list[dict[str, Any]]:
    """Those that are no other item's property. A value that is an element's text is given as the element."""
    scopes = tree.select("[itemscope]")
    items: dict[Element, dict[str, Any]] = {
        scope: {"@type": (scope.attr("itemtype") or "").split()} for scope in scopes
    }
    referrers: dict[str, list[Element]] = {}
    for scope in scopes:
        for name in (scope.attr("itemref") or "").split():
            referrers.setdefault(name, []).append(scope)
    owned = set()
    for element in tree.select("[itemprop]"):
        value = items.get(element) or _value(element)
        for owner in _owners(element, items, referrers):
            owned.add(element)
            for name in (element.attr("itemprop") or "").split():
                short_name = name.rpartition("/")[2]  # a property may be named by its whole URL
                items[owner].setdefault(short_name, []).append(value)
    return [item for scope, item in items.items() if scope not in owned]


def _owners(element: Element, items: dict[Element, Any], referrers: dict[str, list[Element]]) -> list[Element]:
    """The item around it, and those whose `itemref` names it or an element between the two."""
    owners = referrers.get(element.attr("id") or "", [])[:_MAX_REFERRERS]
    for ancestor in element.ancestors:
        if not isinstance(ancestor, Element):
            break
        if ancestor in items:
            return [ancestor, *owners]
        if referrers and not owners:
            owners = referrers.get(ancestor.attr("id") or "", [])[:_MAX_REFERRERS]
    return owners


def _value(element: Element) -> Element | str:
    value = element.attr("content") or element.attr(_VALUE_ATTRIBUTES.get(element.tag, "content"))
    if value and _PLAIN_NUMBER.fullmatch(value):
        return PlainNumber(value)
    return value or element
