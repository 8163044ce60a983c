"""CSS selectors, with a test of an element's own text that CSS lacks, and XPath."""

import math
import re
import string
from collections.abc import Iterator
from typing import Any

from turbohtml import Document, Element, Node
from turbohtml.convert import css_to_xpath

from siterecon.extraction.values import PlainNumber
from siterecon.model.errors import InputError
from siterecon.model.messages import msg

_CONTAINS = re.compile(r""":(?:lexbor-)?contains\(\s*(?:"([^"]*)"|'([^']*)'|([\w-]+))(\s+i)?\s*\)""")
_STRING_OR_BRACKET = re.compile(r""""[^"]*"|'[^']*'|[\[\]]""")
_LOWER_CASE = f"translate(., '{string.ascii_uppercase}', '{string.ascii_lowercase}')"


class Selector:
    """Matches an element and what is inside it. Raises ValueError for what is no selector."""

    def __init__(self, css: str) -> None:
        self._css = css
        self._xpath: str | None = None
        self._texts: dict[str, str] = {}
        if _CONTAINS.search(css):
            self._xpath = self._as_xpath(css)
        self.all(Element("p"))

    def first(self, item: Element) -> Element | None:
        if self._xpath:
            return next(iter(self.all(item)), None)
        return item if item.matches(self._css) else item.select_one(self._css)

    def all(self, item: Element | Document) -> list[Element]:
        if self._xpath:
            found = item.xpath_iter(self._xpath, namespaces=None, smart_strings=False, extensions=None, **self._texts)
            return [node for node in found if isinstance(node, Element)]
        inside = item.select(self._css)
        if isinstance(item, Element) and item.matches(self._css):
            return [item, *inside]
        return inside

    def _as_xpath(self, css: str) -> str:
        """Each test of text passes through the translation as a test of an attribute, and is then put back."""
        tests: dict[str, str] = {}

        def stand_in(found: re.Match[str]) -> str:
            name = f"siterecon{len(tests)}text"
            text = found[1] or found[2] or found[3] or ""
            ignores_case = found[4]
            self._texts[name] = text.lower() if ignores_case else text
            tests[name] = f"text()[contains({_LOWER_CASE if ignores_case else '.'}, ${name})]"
            return f"[{name}]"

        xpath = css_to_xpath(_CONTAINS.sub(stand_in, css))
        for name, test in tests.items():
            xpath = xpath.replace(f"@{name}", test)
        return xpath


class XPath:
    """Starts at the item. Raises ValueError for what is no expression."""

    def __init__(self, expression: str) -> None:
        self._expression = expression
        # A predicate is only evaluated where something matches, so each is tried by itself.
        for part in (expression, *_predicates(expression)):
            _evaluated(part, Element("p"))

    def all(self, item: Element | Document) -> list[Element | str]:
        """Elements, and as text all else that an expression can give."""
        try:
            found = _evaluated(self._expression, item)
        except ValueError as error:
            raise InputError(
                msg("The XPath {xpath!r} fails on a page ({error}). Correct it.", xpath=self._expression, error=error)
            ) from None
        if isinstance(found, bool):
            return [str(found).lower()]
        if isinstance(found, float):
            return [PlainNumber(f"{found:.15g}")] if math.isfinite(found) else []
        if isinstance(found, str):
            return [found]
        return [_element_or_text(node) for node in found]


def _evaluated(expression: str, item: Element | Document) -> Any:
    try:
        return item.xpath(expression)
    except (TypeError, re.error) as error:
        raise ValueError(str(error)) from None


def _predicates(expression: str) -> Iterator[str]:
    starts = []
    for token in _STRING_OR_BRACKET.finditer(expression):
        if token[0] == "[":
            starts.append(token.end())
        elif token[0] == "]" and starts:
            yield expression[starts.pop() : token.start()]


def _element_or_text(found: Node | str) -> Element | str:
    return found if isinstance(found, Element | str) else found.text
